package java.lang;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;

/** What the JDK's native methods do in a dry run. One that is not here, such as a clock or a write to a file, ends it. */
final class SeqwatchDryNatives {
    private static final String WAIT = "wait";
    private static final String SPIN = "spin";
    private static final String MEMORY = "memory";

    private SeqwatchDryNatives() {}

    /** The name that {@link #call} knows a method of the JDK by, or null if its bytecode will do. */
    static String nameOf(Class<?> owner, String name, String descriptor, boolean isNative) {
        if (owner == LockSupport.class && name.startsWith("park") || owner == Object.class && name.equals("wait")) return WAIT;
        if (owner == Unsafe.class && isNative && descriptor.startsWith("(Ljava/lang/Object;J")) return MEMORY;
        String qualified = owner.getName().substring(owner.getName().lastIndexOf('.') + 1).concat(".").concat(name);
        if (!owner.getPackageName().startsWith("java.lang") && owner != Unsafe.class) return null;
        return switch (qualified) {
            case "Thread.onSpinWait", "Thread.yield" -> SPIN;
            // These have bytecode, which is slow to interpret or ends in a native that differs between JDKs.
            case "String.equals", "String.hashCode", "Class.getName", "Reference.refersTo" -> qualified;
            default -> isNative ? qualified : null;
        };
    }

    @SuppressWarnings("unchecked")
    @DontInline
    static void call(SeqwatchDryInterpreter run, SeqwatchDryMethod method, int base) {
        long[] bits = run.bits;
        Object[] references = run.references;
        Object first = references[base];
        Object second = references[base + 1];
        SeqwatchDryHeap heap = run.heap;
        switch (method.builtIn) {
            case WAIT -> throw SeqwatchDryStop.WAITS;
            case SPIN -> {
                if (heap.isLocking) throw SeqwatchDryStop.WAITS;
            }
            case MEMORY -> access(run, method, base);
            case "Object.getClass" -> references[base] = first.getClass();
            case "Object.hashCode", "System.identityHashCode" -> bits[base] = System.identityHashCode(first);
            case "Object.clone" -> references[base] = copy(heap, first);
            case "String.equals", "String.hashCode" -> {
                heap.spendOn(((String) first).length() / 8);
                bits[base] = method.result == 'I' ? first.hashCode() : bit(first.equals(second));
            }
            case "String.intern" -> references[base] = ((String) first).intern();
            case "StringUTF16.isBigEndian" -> bits[base] = bit(Unsafe.getUnsafe().isBigEndian());
            case "System.arraycopy" -> heap.copy(
                first, (int) bits[base + 1], references[base + 2], (int) bits[base + 3], (int) bits[base + 4]);
            case "Array.newArray" -> references[base] = heap.newArray((Class<?>) first, (int) bits[base + 1]);
            case "Array.getLength" -> bits[base] = Array.getLength(first);
            case "Class.getName" -> references[base] = ((Class<?>) first).getName();
            case "Class.getSuperclass" -> references[base] = ((Class<?>) first).getSuperclass();
            case "Class.getModifiers" -> bits[base] = ((Class<?>) first).getModifiers();
            case "Class.isInstance" -> bits[base] = bit(((Class<?>) first).isInstance(second));
            case "Class.isAssignableFrom" -> bits[base] = bit(((Class<?>) first).isAssignableFrom((Class<?>) second));
            case "Class.isArray" -> bits[base] = bit(((Class<?>) first).isArray());
            case "Class.isInterface" -> bits[base] = bit(((Class<?>) first).isInterface());
            case "Class.isPrimitive" -> bits[base] = bit(((Class<?>) first).isPrimitive());
            case "Class.isHidden" -> bits[base] = bit(((Class<?>) first).isHidden());
            case "Thread.currentThread" -> references[base] = Thread.currentThread();
            case "Thread.holdsLock" -> bits[base] = bit(Thread.holdsLock(first) || heap.holds(first));
            case "Reference.refersTo" -> {
                heap.readsUnsteady(first, true);
                bits[base] = bit(((Reference<Object>) first).refersTo(second));
            }
            case "StrictMath.sqrt" -> bits[base] = Double.doubleToRawLongBits(Math.sqrt(Double.longBitsToDouble(bits[base])));
            case "Float.floatToRawIntBits", "Float.intBitsToFloat", "Double.doubleToRawLongBits", "Double.longBitsToDouble",
                "Unsafe.loadFence", "Unsafe.storeFence", "Unsafe.fullFence" -> {}
            default -> throw SeqwatchDryStop.OPAQUE;
        }
    }

    private static int bit(boolean value) {
        return value ? 1 : 0;
    }

    private static Object copy(SeqwatchDryHeap heap, Object original) {
        Class<?> type = original.getClass();
        if (type.isArray()) {
            int length = Array.getLength(original);
            Object copy = heap.newArray(type.getComponentType(), length);
            heap.copy(original, 0, copy, 0, length);
            return copy;
        }
        if (!(original instanceof Cloneable)) throw SeqwatchDryStop.OPAQUE;
        Object copy = heap.newObject(type);
        for (SeqwatchDryClass one = SeqwatchDryClass.of(type); one != null; one = one.parent) {
            for (SeqwatchDryClass.Field field : one.fields) {
                if (Modifier.isStatic(field.flags)) continue;
                if (field.kind == 'L') heap.write(copy, field.offset, 'L', 0, heap.readReference(original, field.offset));
                else heap.write(copy, field.offset, field.kind, heap.read(original, field.offset, field.kind), null);
            }
        }
        return copy;
    }

    /** The accesses of {@code Unsafe}, which locks and concurrent collections are made of. */
    private static void access(SeqwatchDryInterpreter run, SeqwatchDryMethod method, int base) {
        SeqwatchDryHeap heap = run.heap;
        Object object = run.references[base + 1];
        long offset = run.bits[base + 2];
        int value = base + 4;
        if (offset < 0) throw SeqwatchDryStop.OPAQUE;
        if (method.name.startsWith("get")) {
            if (method.name.endsWith("Volatile")) heap.readsUnsteady(object, false);
            run.read(object, offset, method.result, base);
        } else if (method.name.startsWith("put")) {
            heap.write(object, offset, method.parameters.charAt(2), run.bits[value], run.references[value]);
        } else if (method.name.startsWith("compareAnd")) {
            char kind = method.parameters.charAt(2);
            int next = value + SeqwatchDryMethod.slots(kind);
            heap.readsUnsteady(object, false);
            heap.isLocking = true;
            run.read(object, offset, kind, base);
            boolean isExpected = kind == 'L' ? run.references[base] == run.references[value] : run.bits[base] == run.bits[value];
            if (isExpected) heap.write(object, offset, kind, run.bits[next], run.references[next]);
            if (method.result == 'Z') run.bits[base] = bit(isExpected);
        } else {
            throw SeqwatchDryStop.OPAQUE;
        }
    }
}
