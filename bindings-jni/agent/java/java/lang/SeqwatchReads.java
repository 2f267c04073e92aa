package java.lang;

import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.ForceInline;

/**
 * How a filter's code looks at the program's objects. That code may name none of the program's classes, so all its
 * references are {@code Object}s, a field is an offset, and a class is an index into an array of {@link Known}s.
 *
 * <p>Whatever a filter cannot do ends in a {@link #miss}, and the call goes to the core. None of the program's code runs
 * here, and none of the JDK's that could have probes.
 */
final class SeqwatchReads {
    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long REDEFINITIONS = MEMORY.objectFieldOffset(Class.class, "classRedefinedCount");

    /** Whether the program has made a mock. Until then no object needs to be looked up. */
    static volatile boolean hasMocks;

    private SeqwatchReads() {}

    /** A class, and which version of its code the filter has copied. A filter must not keep a class loader alive. */
    static final class Known extends WeakReference<Class<?>> {
        final int version;

        Known(Class<?> type, int version) {
            super(type);
            this.version = version;
        }
    }

    /** It has no stack trace, so throwing it is cheap. */
    static RuntimeException miss() {
        return SeqwatchDryStop.OPAQUE;
    }

    @ForceInline
    static Object present(Object object) {
        if (object == null) throw miss();
        return object;
    }

    @ForceInline
    static boolean isPresent(Object object) {
        return object != null;
    }

    /** A mock may have the class of a real object, and the core asks it nothing. */
    @ForceInline
    static void real(Object object) {
        if (!hasMocks) return;
        SeqwatchIdentity identity = SeqwatchIdentities.find(object);
        if (identity != null && (identity.notes.isMock || identity.notes.runsRealCode)) throw miss();
    }

    /** The class itself, which is also where its static fields lie. */
    @ForceInline
    static Object type(Object[] classes, int index) {
        return present(((Known) classes[index]).get());
    }

    /** A debugger's hot swap, an inline mock and the agent's own new probes all count as a change. */
    @ForceInline
    static void unchanged(Object[] classes, int index) {
        Known known = (Known) classes[index];
        if (MEMORY.getIntVolatile(present(known.get()), REDEFINITIONS) != known.version) throw miss();
    }

    @ForceInline
    static boolean isExactly(Object object, Object[] classes, int index) {
        return present(object).getClass() == ((Known) classes[index]).get();
    }

    @ForceInline
    static boolean isInstance(Object object, Object[] classes, int index) {
        return ((Class<?>) type(classes, index)).isInstance(object);
    }

    @ForceInline
    static Object cast(Object object, Object[] classes, int index) {
        if (object != null && !isInstance(object, classes, index)) throw miss();
        return object;
    }

    @ForceInline
    static long bits(double value) {
        return Double.doubleToRawLongBits(value);
    }

    // Some of these fields are volatile, and on common processors it costs nothing to read all as if they were.

    @ForceInline
    static int fieldZ(Object object, long offset) {
        return MEMORY.getBooleanVolatile(present(object), offset) ? 1 : 0;
    }

    @ForceInline
    static int fieldB(Object object, long offset) {
        return MEMORY.getByteVolatile(present(object), offset);
    }

    @ForceInline
    static int fieldC(Object object, long offset) {
        return MEMORY.getCharVolatile(present(object), offset);
    }

    @ForceInline
    static int fieldS(Object object, long offset) {
        return MEMORY.getShortVolatile(present(object), offset);
    }

    @ForceInline
    static int fieldI(Object object, long offset) {
        return MEMORY.getIntVolatile(present(object), offset);
    }

    @ForceInline
    static long fieldJ(Object object, long offset) {
        return MEMORY.getLongVolatile(present(object), offset);
    }

    @ForceInline
    static float fieldF(Object object, long offset) {
        return MEMORY.getFloatVolatile(present(object), offset);
    }

    @ForceInline
    static double fieldD(Object object, long offset) {
        return MEMORY.getDoubleVolatile(present(object), offset);
    }

    @ForceInline
    static Object fieldL(Object object, long offset) {
        return MEMORY.getReferenceVolatile(present(object), offset);
    }

    @ForceInline
    static int length(Object array) {
        return Array.getLength(present(array));
    }

    /** The JVM's own exception would run constructors, which may have probes. */
    @ForceInline
    private static Object having(Object array, int index) {
        if (index < 0 || index >= length(array)) throw miss();
        return array;
    }

    static int elementB(Object array, int index) {
        return having(array, index) instanceof byte[] bytes ? bytes[index] : ((boolean[]) array)[index] ? 1 : 0;
    }

    static int elementC(Object array, int index) {
        return ((char[]) having(array, index))[index];
    }

    static int elementS(Object array, int index) {
        return ((short[]) having(array, index))[index];
    }

    static int elementI(Object array, int index) {
        return ((int[]) having(array, index))[index];
    }

    static long elementJ(Object array, int index) {
        return ((long[]) having(array, index))[index];
    }

    static float elementF(Object array, int index) {
        return ((float[]) having(array, index))[index];
    }

    static double elementD(Object array, int index) {
        return ((double[]) having(array, index))[index];
    }

    static Object elementL(Object array, int index) {
        return ((Object[]) having(array, index))[index];
    }

    static int divisor(int value) {
        if (value == 0) throw miss();
        return value;
    }

    static long divisor(long value) {
        if (value == 0) throw miss();
        return value;
    }

    /** The characters of a string, or 0 for null. With a surrogate pair there are two ways to count them. */
    static long characters(Object text, long most) {
        if (text == null) return 0;
        int length = ((String) text).length();
        if (length > most || ((String) text).codePointCount(0, length) != length) throw miss();
        return length;
    }

    /** The elements of a collection, or 0 for null. */
    @ForceInline
    static long size(Object collection, long most) {
        if (collection == null) return 0;
        real(collection);
        int size = SeqwatchSizes.of(collection);
        if (size < 0 || size > most) throw miss();
        return size;
    }

    /** For a value that {@code @pre} takes. Of a collection the core would keep a copy. */
    static Object uncopied(Object value) {
        if (value != null && SeqwatchSizes.mayHoldElements(value)) throw miss();
        return value;
    }
}
