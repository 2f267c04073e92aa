package java.lang;

import static java.lang.SeqwatchDryPool.i32;
import static java.lang.SeqwatchDryPool.u16;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import jdk.internal.vm.annotation.DontInline;

/**
 * Interprets bytecode (JVMS 6.5) against a {@link SeqwatchDryHeap}. JVMTI does not give a method's exception table, so
 * anything that throws ends the run.
 *
 * <p>All frames share one stack. A slot has both bits and a reference, and a long or a double is in the first of its two.
 * A call finds its arguments from {@code base} on, and leaves its result there.
 *
 * <p>Each new kind of instruction has the JIT compiler compile the loop again, so little is inlined into it.
 */
final class SeqwatchDryInterpreter {
    private static final int MOST_FRAMES = 64;
    /** JVMTI does not give the depth of an operand stack either. A frame that overruns the whole stack ends the run. */
    private static final int OPERANDS = 24;
    private static final String ELEMENT_KINDS = "IJFDLBCS";
    private static final Class<?>[] PRIMITIVES =
        {boolean.class, char.class, float.class, double.class, byte.class, short.class, int.class, long.class};

    final SeqwatchDryHeap heap;
    long[] bits = new long[40];
    Object[] references = new Object[40];
    /** It runs a user's query, which a filter may come to copy. */
    boolean notesReceivers;
    private int frames;

    SeqwatchDryInterpreter(SeqwatchDryHeap heap) {
        this.heap = heap;
    }

    void reserve(int slots) {
        if (slots <= bits.length) return;
        bits = Arrays.copyOf(bits, 2 * slots);
        references = Arrays.copyOf(references, 2 * slots);
    }

    /** Calls exactly this method. */
    @DontInline
    void invoke(SeqwatchDryMethod method, int base) {
        if (method.isProbe) {
            bits[base] = 0;
            references[base] = null;
        } else if (method.builtIn != null) {
            SeqwatchDryNatives.call(this, method, base);
        } else {
            if (++frames > MOST_FRAMES) throw SeqwatchDryStop.COSTLY;
            boolean isStatic = method.is(Modifier.STATIC);
            if (isStatic) method.owner.initialize();
            if (method.is(Modifier.SYNCHRONIZED)) heap.enter(isStatic ? method.owner.type : references[base]);
            SeqwatchDryMethod.Body body = method.body();
            reserve(base + body.locals + OPERANDS);
            run(body, base);
            frames--;
        }
    }

    @DontInline
    private void run(SeqwatchDryMethod.Body body, int base) {
        byte[] code = body.code;
        SeqwatchDryPool pool = body.pool;
        int top = base + body.locals;
        for (int pc = 0; ; ) {
            heap.spend(1);
            int op = code[pc] & 0xff;
            switch (op) {
                case 0 -> pc++;
                // Constants
                case 1 -> { references[top++] = null; pc++; }
                case 2, 3, 4, 5, 6, 7, 8 -> { bits[top++] = op - 3; pc++; }
                case 9, 10 -> { bits[top] = op - 9; top += 2; pc++; }
                case 11, 12, 13 -> { bits[top++] = Float.floatToRawIntBits(op - 11); pc++; }
                case 14, 15 -> { bits[top] = Double.doubleToRawLongBits(op - 14); top += 2; pc++; }
                case 16 -> { bits[top++] = code[pc + 1]; pc += 2; }
                case 17 -> { bits[top++] = (short) u16(code, pc + 1); pc += 3; }
                case 18, 19 -> {
                    int index = op == 18 ? code[pc + 1] & 0xff : u16(code, pc + 1);
                    bits[top] = pool.bits(index);
                    references[top++] = pool.reference(index);
                    pc += op - 16;
                }
                case 20 -> { bits[top] = pool.wideBits(u16(code, pc + 1)); top += 2; pc += 3; }
                // Loads and stores of locals, `iinc` and `wide`
                case 21, 22, 23, 24, 25 -> { top = load(op - 21, base + (code[pc + 1] & 0xff), top); pc += 2; }
                case 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45 -> {
                    top = load(op - 26 >> 2, base + (op - 26 & 3), top);
                    pc++;
                }
                case 54, 55, 56, 57, 58 -> { top = store(op - 54, base + (code[pc + 1] & 0xff), top); pc += 2; }
                case 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78 -> {
                    top = store(op - 59 >> 2, base + (op - 59 & 3), top);
                    pc++;
                }
                case 132 -> { increment(base + (code[pc + 1] & 0xff), code[pc + 2]); pc += 3; }
                case 196 -> {
                    int widened = code[pc + 1] & 0xff;
                    int local = base + u16(code, pc + 2);
                    if (widened == 132) increment(local, (short) u16(code, pc + 4));
                    else if (widened <= 25) top = load(widened - 21, local, top);
                    else if (widened <= 58) top = store(widened - 54, local, top);
                    else throw SeqwatchDryStop.OPAQUE;
                    pc += widened == 132 ? 6 : 4;
                }
                // Elements of arrays
                case 46, 47, 48, 49, 50, 51, 52, 53 -> { top = loadElement(op - 46, top - 2); pc++; }
                case 79, 80, 81, 82, 83, 84, 85, 86 -> { top = storeElement(op - 79, top); pc++; }
                // `pop`, `dup` and `swap`
                case 87, 88 -> { top -= op - 86; pc++; }
                case 89 -> { move(top - 1, top++); pc++; }
                case 90, 91, 92, 93, 94 -> { top = duplicate(1 + (op - 89) / 3, (op - 89) % 3, top); pc++; }
                case 95 -> { duplicate(1, 1, top); pc++; }
                // Jumps
                case 153, 154, 155, 156, 157, 158 -> pc += jump(code, pc, holds(op - 153, (int) bits[--top], 0));
                case 159, 160, 161, 162, 163, 164 -> {
                    top -= 2;
                    pc += jump(code, pc, holds(op - 159, (int) bits[top], (int) bits[top + 1]));
                }
                case 165, 166 -> { top -= 2; pc += jump(code, pc, references[top] == references[top + 1] == (op == 165)); }
                case 198, 199 -> pc += jump(code, pc, references[--top] == null == (op == 198));
                case 167 -> pc += jump(code, pc, true);
                case 200 -> pc += i32(code, pc + 1);
                case 170, 171 -> pc += choose(code, pc + 4 & ~3, op == 170, (int) bits[--top]);
                // Returns
                case 172, 174, 176 -> { move(top - 1, base); return; }
                case 173, 175 -> { move(top - 2, base); return; }
                case 177 -> { return; }
                // Fields and calls
                case 178, 179, 180, 181 -> { top = access(pool.field(u16(code, pc + 1)), op < 180, op % 2 == 1, top); pc += 3; }
                case 182, 183, 184, 185 -> {
                    SeqwatchDryMethod method = pool.method(u16(code, pc + 1));
                    top -= method.argumentSlots;
                    if (notesReceivers && (op == 182 || op == 185)) body.noteReceiver(pc, references[top].getClass());
                    invoke(op == 183 ? special(method, pool.owner, references[top]) : method.on(references[top]), top);
                    top += SeqwatchDryMethod.slots(method.result);
                    pc += op == 185 ? 5 : 3;
                }
                case 186 -> { top = pool.site(u16(code, pc + 1)).call(this, top); pc += 5; }
                // Objects
                case 187 -> { references[top++] = heap.newObject(pool.type(u16(code, pc + 1))); pc += 3; }
                case 188, 189 -> {
                    Class<?> element = op == 188 ? PRIMITIVES[code[pc + 1] - 4] : pool.type(u16(code, pc + 1));
                    references[top - 1] = heap.newArray(element, (int) bits[top - 1]);
                    pc += op - 186;
                }
                case 190 -> { bits[top - 1] = java.lang.reflect.Array.getLength(references[top - 1]); pc++; }
                case 192, 193 -> {
                    Object object = references[top - 1];
                    boolean fits = object != null && pool.type(u16(code, pc + 1)).isInstance(object);
                    if (op == 192 && object != null && !fits) throw SeqwatchDryStop.OPAQUE;
                    bits[top - 1] = fits ? 1 : 0;
                    pc += 3;
                }
                case 194 -> { heap.enter(references[--top]); pc++; }
                case 195 -> { top--; pc++; }
                default -> { top = SeqwatchDryArithmetic.apply(op, bits, top); pc++; }
            }
        }
    }

    private void move(int from, int to) {
        bits[to] = bits[from];
        references[to] = references[from];
    }

    /** The types go int, long, float, double, reference. */
    private static int width(int type) {
        return 1 + (type & 1);
    }

    private int load(int type, int local, int top) {
        move(local, top);
        return top + width(type);
    }

    private int store(int type, int local, int top) {
        move(top - width(type), local);
        return top - width(type);
    }

    private void increment(int local, int by) {
        bits[local] = (int) bits[local] + by;
    }

    /** Copies the top {@code count} slots to beneath the {@code depth} slots under them. */
    private int duplicate(int count, int depth, int top) {
        for (int slot = top - 1; slot >= top - count - depth; slot--) move(slot, slot + count);
        for (int slot = 0; slot < count; slot++) move(top + slot, top - count - depth + slot);
        return top + count;
    }

    private static boolean holds(int comparison, int left, int right) {
        return switch (comparison) {
            case 0 -> left == right;
            case 1 -> left != right;
            case 2 -> left < right;
            case 3 -> left >= right;
            case 4 -> left > right;
            default -> left <= right;
        };
    }

    private static int jump(byte[] code, int pc, boolean isTaken) {
        return isTaken ? (short) u16(code, pc + 1) : 3;
    }

    private static int choose(byte[] code, int table, boolean isDense, int key) {
        int first = i32(code, table + 4);
        if (isDense) return i32(code, key < first || key > i32(code, table + 8) ? table : table + 12 + 4 * (key - first));
        for (int pair = table + 8; pair < table + 8 + 8 * first; pair += 8) {
            if (i32(code, pair) == key) return i32(code, pair + 4);
        }
        return i32(code, table);
    }

    /** A call of a superclass's method starts at the direct superclass, whichever one it names. */
    static SeqwatchDryMethod special(SeqwatchDryMethod named, SeqwatchDryClass caller, Object receiver) {
        if (receiver == null) throw SeqwatchDryStop.OPAQUE;
        boolean isExact = named.owner == caller || named.owner == caller.parent || named.owner.type.isInterface();
        return isExact || named.is(Modifier.PRIVATE) || named.name.equals("<init>") ? named : caller.parent.select(named);
    }

    @DontInline
    private int access(SeqwatchDryClass.Field field, boolean isStatic, boolean writes, int top) {
        if (isStatic) field.owner.initialize();
        int value = writes ? top - SeqwatchDryMethod.slots(field.kind) : top;
        int rest = isStatic ? value : value - 1;
        Object base = isStatic ? field.owner.type : references[rest];
        if (writes) {
            heap.write(base, field.offset, field.kind, bits[value], references[value]);
            return rest;
        }
        if (!isStatic && (field.isCollectors || Modifier.isVolatile(field.flags))) heap.readsUnsteady(base, field.isCollectors);
        return read(base, field.offset, field.kind, rest);
    }

    /** Reads into a slot, and gives the slot after the value. */
    int read(Object base, long offset, char kind, int slot) {
        if (kind == 'L') references[slot] = heap.readReference(base, offset);
        else bits[slot] = heap.read(base, offset, kind);
        return slot + SeqwatchDryMethod.slots(kind);
    }

    @DontInline
    private int loadElement(int type, int array) {
        return read(references[array], element(array), elementKind(type, array), array);
    }

    @DontInline
    private int storeElement(int type, int top) {
        int value = top - SeqwatchDryMethod.slots(ELEMENT_KINDS.charAt(type));
        int array = value - 2;
        heap.write(references[array], element(array), elementKind(type, array), bits[value], references[value]);
        return array;
    }

    private long element(int array) {
        int index = (int) bits[array + 1];
        if (index < 0) throw SeqwatchDryStop.OPAQUE;
        return ~index;
    }

    private char elementKind(int type, int array) {
        return references[array] instanceof boolean[] ? 'Z' : ELEMENT_KINDS.charAt(type);
    }
}
