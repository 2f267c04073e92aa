package java.lang;

import jdk.internal.misc.Unsafe;

/**
 * A method's contracts as bytecode. The native side writes the subclasses, whose code calls the static methods here.
 * The core's {@code filter} module says what each must do. Only {@link #TRUE} lets a call pass unreported.
 */
abstract class SeqwatchFilter {
    static final long TRUE = 1;
    private static final long FALSE = 0;
    /** It is also the least whole number and the bits of -0.0, which are then left to the core. */
    private static final long UNSURE = Long.MIN_VALUE;
    private static final long EXACT_IN_DOUBLE = 1L << 53;

    private static final Unsafe MEMORY = Unsafe.getUnsafe();

    /** Where the threads count the calls that it passes. */
    int counter;
    /** A tag of {@link SeqwatchSlots} for each field of the snapshot. */
    byte[] tags;
    /** The number of arguments and of those fields. */
    int width;

    final void attach(SeqwatchLink link, int number, byte[] snapshot) {
        counter = 2 * number;
        tags = snapshot;
        width = link.arity + snapshot.length;
        MEMORY.storeStoreFence();
        link.filter = this;
    }

    /** Takes the snapshot, which follows the arguments in the arrays, and evaluates what is due at entry. */
    abstract long enter(Object receiver, long[] bits, Object[] references, long nested);

    abstract long exit(Object receiver, long[] bits, Object[] references, long nested, long result, Object reference);

    static long offset(Class<?> owner, String field) {
        return MEMORY.objectFieldOffset(owner, field);
    }

    static long readZ(Object object, long offset) {
        return truth(MEMORY.getBoolean(object, offset));
    }

    static long readB(Object object, long offset) {
        return MEMORY.getByte(object, offset);
    }

    static long readS(Object object, long offset) {
        return MEMORY.getShort(object, offset);
    }

    static long readI(Object object, long offset) {
        return MEMORY.getInt(object, offset);
    }

    static long readJ(Object object, long offset) {
        return MEMORY.getLong(object, offset);
    }

    static long readF(Object object, long offset) {
        return Double.doubleToRawLongBits(MEMORY.getFloat(object, offset));
    }

    static long readD(Object object, long offset) {
        return MEMORY.getLong(object, offset);
    }

    static Object readL(Object object, long offset) {
        return MEMORY.getReference(object, offset);
    }

    static long isNull(Object object) {
        return truth(object == null);
    }

    static long not(long a) {
        return a == TRUE ? FALSE : a == FALSE ? TRUE : UNSURE;
    }

    static long and(long a, long b) {
        return a == TRUE ? b : a == FALSE || b == FALSE ? FALSE : UNSURE;
    }

    static long or(long a, long b) {
        return a == FALSE ? b : a == TRUE || b == TRUE ? TRUE : UNSURE;
    }

    static long choose(long condition, long a, long b) {
        return condition == TRUE ? a : condition == FALSE ? b : UNSURE;
    }

    static long equal(long a, long b) {
        return sure(a, b) ? truth(a == b) : UNSURE;
    }

    static long less(long a, long b) {
        return sure(a, b) ? truth(a < b) : UNSURE;
    }

    static long add(long a, long b) {
        return sure(a, b) && ((a ^ a + b) & (b ^ a + b)) >= 0 ? a + b : UNSURE;
    }

    static long subtract(long a, long b) {
        return add(a, -b);
    }

    static long multiply(long a, long b) {
        double product = (double) a * b;
        return sure(a, b) && -9e18 < product && product < 9e18 ? a * b : UNSURE;
    }

    static long quotient(long a, long b) {
        return sure(a, b) && b != 0 ? a / b : UNSURE;
    }

    static long remainder(long a, long b) {
        return sure(a, b) && b != 0 ? a % b : UNSURE;
    }

    static long abs(long a) {
        return a < 0 ? -a : a;
    }

    static long min(long a, long b) {
        return a < b ? a : b;
    }

    static long max(long a, long b) {
        return -min(-a, -b);
    }

    static long toReal(long a) {
        return -EXACT_IN_DOUBLE <= a && a <= EXACT_IN_DOUBLE ? bits(a) : UNSURE;
    }

    static long toSingle(long a) {
        return bits((float) real(a));
    }

    static long realEqual(long a, long b) {
        return ordered(real(a), real(b)) ? truth(real(a) == real(b)) : UNSURE;
    }

    static long realLess(long a, long b) {
        return ordered(real(a), real(b)) ? truth(real(a) < real(b)) : UNSURE;
    }

    static long realAdd(long a, long b) {
        return bits(real(a) + real(b));
    }

    static long realSubtract(long a, long b) {
        return bits(real(a) - real(b));
    }

    static long realMultiply(long a, long b) {
        return bits(real(a) * real(b));
    }

    static long realDivide(long a, long b) {
        return bits(real(a) / real(b));
    }

    private static long truth(boolean holds) {
        return holds ? TRUE : FALSE;
    }

    private static boolean sure(long a, long b) {
        return a != UNSURE && b != UNSURE;
    }

    private static boolean ordered(double a, double b) {
        return a <= b || a > b;
    }

    /** NaN for a value that is unsure or not finite. */
    private static double real(long bits) {
        double value = Double.longBitsToDouble(bits);
        return bits != UNSURE && value - value == 0 ? value : Double.NaN;
    }

    private static long bits(double value) {
        return value - value == 0 ? Double.doubleToRawLongBits(value) : UNSURE;
    }
}
