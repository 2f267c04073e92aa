package java.lang;

import static java.lang.SeqwatchDryPool.u16;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.misc.Unsafe;

/**
 * Tells the native side what the instructions of a query mean in this JVM, while it copies the query into a filter. It
 * finds members as a dry run does, and takes a virtual call's receivers to be those that dry runs have met there.
 *
 * <p>An answer is a line of words, which {@code probe/filter/inliner.rs} reads, or null for what cannot be copied.
 */
final class SeqwatchInliner {
    private static final int GETSTATIC = 178;
    private static final int GETFIELD = 180;
    private static final int INVOKESPECIAL = 183;
    private static final int INVOKEINTERFACE = 185;
    private static final int ALOAD_0 = 42;

    private final List<SeqwatchReads.Known> classes = new ArrayList<>();
    private final List<Copy> copies = new ArrayList<>();

    /** A method, for objects of one class if that is known. */
    private static final class Copy {
        SeqwatchDryMethod method;
        SeqwatchDryMethod.Body body;
        Class<?> self;
    }

    /** What the filter's code is handed. */
    Object[] classes() {
        return classes.toArray();
    }

    int number(Class<?> type) {
        return number(type, -1);
    }

    /** A version that is negative fits any. */
    private int number(Class<?> type, int version) {
        for (int index = 0; index < classes.size(); index++) {
            SeqwatchReads.Known known = classes.get(index);
            if (known.refersTo(type) && (version < 0 || known.version == version)) return index;
        }
        classes.add(new SeqwatchReads.Known(type, version));
        return classes.size() - 1;
    }

    /** Reading a static member in Java would initialize its class, which a filter must not. */
    static boolean isInitialized(Class<?> type) {
        return !Unsafe.getUnsafe().shouldBeInitialized(type);
    }

    /** The number of the method that runs for the one with this {@code jmethodID}, or -1. */
    int select(Class<?> owner, long id, Class<?> receiver) {
        try {
            return copy(on(SeqwatchDryClass.of(owner).method(id), receiver), receiver);
        } catch (RuntimeException | LinkageError | InternalError unreadable) {
            return -1;
        }
    }

    private static boolean isExact(SeqwatchDryMethod method) {
        return method.is(Modifier.STATIC | Modifier.PRIVATE | Modifier.FINAL)
            || Modifier.isFinal(method.owner.type.getModifiers());
    }

    private static SeqwatchDryMethod on(SeqwatchDryMethod method, Class<?> receiver) {
        return isExact(method) ? method : SeqwatchDryClass.of(receiver).select(method);
    }

    private int copy(SeqwatchDryMethod method, Class<?> receiver) {
        if (method.is(Modifier.SYNCHRONIZED | Modifier.NATIVE | Modifier.ABSTRACT) || method.builtIn != null) return -1;
        if (method.is(Modifier.STATIC) && !isInitialized(method.owner.type)) return -1;
        Class<?> self = method.is(Modifier.STATIC) ? null : receiver;
        for (int index = 0; index < copies.size(); index++) {
            if (copies.get(index).method == method && copies.get(index).self == self) return index;
        }
        Copy copy = new Copy();
        copy.method = method;
        copy.body = method.body();
        copy.self = self;
        copies.add(copy);
        return copies.size() - 1;
    }

    byte[] code(int number) {
        return copies.get(number).body.code;
    }

    /** The method's signature, its number of locals, and the class that must stay as it is. */
    String heading(int number) {
        Copy copy = copies.get(number);
        int owner = number(copy.method.owner.type, copy.body.pool.version);
        return signature(copy.method).append(' ').append(copy.body.locals).append(' ').append(owner).toString();
    }

    /** The kinds of the result, of the receiver and of the parameters. */
    private static StringBuilder signature(SeqwatchDryMethod method) {
        return new StringBuilder().append(method.result).append(method.is(Modifier.STATIC) ? "" : "L").append(method.parameters);
    }

    /** For an instruction that refers to the constant pool. */
    String operand(int number, int pc) {
        Copy copy = copies.get(number);
        SeqwatchDryPool pool = copy.body.pool;
        int op = copy.body.code[pc] & 0xff;
        int index = op == 18 ? copy.body.code[pc + 1] & 0xff : u16(copy.body.code, pc + 1);
        try {
            if (op <= 20) return pool.number(index);
            if (op == GETSTATIC || op == GETFIELD) return field(pool.field(index), op == GETSTATIC);
            if (op <= INVOKEINTERFACE) return call(copy, pc, pool.method(index));
            return "class ".concat(Integer.toString(number(pool.type(index))));
        } catch (RuntimeException | LinkageError | InternalError unreadable) {
            return null;
        }
    }

    private String field(SeqwatchDryClass.Field field, boolean isStatic) {
        if (field.isCollectors || isStatic != Modifier.isStatic(field.flags)) return null;
        if (isStatic && !isInitialized(field.owner.type)) return null;
        return new StringBuilder("field ").append(field.kind).append(' ').append(field.offset).append(' ')
            .append(isStatic ? number(field.owner.type) : -1).toString();
    }

    /** The signature, and then pairs of a receiver's class, or -1 for any, and the method that runs. */
    private String call(Copy caller, int pc, SeqwatchDryMethod called) {
        StringBuilder line = new StringBuilder(called.isProbe ? "probe " : "call ").append(signature(called).toString());
        if (called.isProbe) return line.toString();
        byte[] code = caller.body.code;
        // This only guesses which classes are worth a test.
        boolean isOnSelf = caller.self != null && called.argumentSlots == 1 && pc > 0 && code[pc - 1] == ALOAD_0;
        if ((code[pc] & 0xff) == INVOKESPECIAL) {
            if (called.name.equals("<init>")) return null;
            target(line, null, copy(SeqwatchDryInterpreter.special(called, caller.method.owner, this), null));
        } else if (isOnSelf && called.owner.type.isAssignableFrom(caller.self) && !called.is(Modifier.STATIC)) {
            target(line, caller.self, copy(on(called, caller.self), caller.self));
        } else if (isExact(called)) {
            target(line, null, copy(called, null));
        } else {
            for (Class<?> type : caller.body.receiversAt(pc)) target(line, type, copy(on(called, type), type));
        }
        return line.toString();
    }

    private void target(StringBuilder line, Class<?> receiver, int method) {
        if (method >= 0) line.append(' ').append(receiver == null ? -1 : number(receiver)).append(' ').append(method);
    }
}
