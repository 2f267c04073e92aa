package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * A method's contracts as bytecode. The native side writes the subclasses, whose code reads through {@link SeqwatchReads}
 * and computes with the static methods here. The core's {@code filter} module says what each must do. Only {@link #TRUE}
 * lets a call pass unreported.
 *
 * <p>A filter holds for the classes that it was made for, as their code was then. It <em>misses</em> on any other, and
 * after enough misses its link gets a new one. That has the same snapshot, so it can end the calls that the old one began.
 *
 * <p>A call's values are its arguments, the snapshot, the core's clock at entry, and the logs of its neighbours.
 */
abstract class SeqwatchFilter {
    static final long TRUE = 1;
    private static final long FALSE = 0;
    /** It is also the least whole number and the bits of -0.0, which are then left to the core. */
    private static final long UNSURE = Long.MIN_VALUE;
    private static final long EXACT_IN_DOUBLE = 1L << 53;
    /** The core counts a step for each part of a longer string, and might reach its limit. */
    private static final int SHORT_TEXT = 256;

    private static final int FIRST_RENEWAL = 100;
    /** A miss costs an exception. After this many in a row, only one call in this many tries the filter. */
    private static final int LOSING_STREAK = 32;

    private static final Unsafe MEMORY = Unsafe.getUnsafe();

    /** Where the threads count the calls that it passes. */
    int counter;
    /** A tag of {@link SeqwatchSlots} for each value after the arguments. */
    byte[] tags;
    /** The number of values. */
    int width;

    private SeqwatchLink link;
    private Object[] classes;
    /** The address of the clock by which the core orders visits, or 0 if no clause needs it. */
    private long clock;
    /** Which of the values are neighbours. */
    private int[] neighbours;
    /** Where their logs begin. */
    private int logs;

    // Threads race for these, which only moves a renewal.
    private int streak;
    private long misses;
    /** It grows fourfold each time, since a renewal may take a class that stays for good. */
    private long renewal;

    final void attach(SeqwatchLink link, int number, byte[] tags, SeqwatchInliner inliner, long clock, int[] neighbours) {
        this.link = link;
        this.tags = tags;
        this.clock = clock;
        this.neighbours = neighbours;
        counter = 2 * number;
        width = link.arity + tags.length;
        logs = width - neighbours.length;
        classes = inliner.classes();
        renewal = link.filter == null ? FIRST_RENEWAL : link.filter.renewal;
        MEMORY.storeStoreFence();
        link.filter = this;
    }

    /** Has the native side make the link's filter again, from the classes and the code that there are now. */
    private static native void renew(SeqwatchLink link, int id);

    /** Takes the snapshot, which follows the arguments in the arrays, and evaluates what is due at entry. */
    @ForceInline
    final long enter(Object receiver, long[] bits, Object[] references, long nested) {
        if (streak >= LOSING_STREAK && misses % LOSING_STREAK != 0) return missed();
        if (clock != 0) bits[logs - 1] = MEMORY.getLongVolatile(null, clock);
        long holds;
        try {
            holds = atEntry(receiver, bits, references, classes, nested);
        } catch (SeqwatchDryStop miss) {
            return missed();
        }
        if (logs != width && holds == TRUE) SeqwatchNeighbours.enter(neighbours, references, logs);
        return holds;
    }

    @ForceInline
    final long exit(Object receiver, long[] bits, Object[] references, long nested, long result, Object reference) {
        long holds;
        try {
            holds = atExit(receiver, bits, references, classes, nested, result, reference);
        } catch (SeqwatchDryStop miss) {
            return missed();
        }
        if (streak != 0) streak = 0;
        if (logs != width && holds == TRUE) SeqwatchNeighbours.leave(width - logs, references, logs);
        return holds;
    }

    abstract long atEntry(Object receiver, long[] bits, Object[] references, Object[] classes, long nested);

    abstract long atExit(
        Object receiver, long[] bits, Object[] references, Object[] classes, long nested, long result, Object reference);

    @DontInline
    private long missed() {
        if (streak < LOSING_STREAK) streak++;
        if (++misses < renewal) return UNSURE;
        renewal = 4 * misses;
        SeqwatchChannel channel = SeqwatchThreads.current().channel;
        channel.busy = true;
        try {
            renew(link, link.id);
        } finally {
            channel.busy = false;
        }
        return UNSURE;
    }

    static long offset(Class<?> owner, String field) {
        return MEMORY.objectFieldOffset(owner, field);
    }

    /** OCL's {@code =}, where that needs nobody's {@code equals}. A box may hold NaN, which is not equal to itself. */
    static long same(Object a, Object b) {
        if (a == null || b == null || a instanceof Enum && b instanceof Enum) return truth(a == b);
        if (a instanceof String text && b instanceof String) return text.length() > SHORT_TEXT ? UNSURE : sameText(text, b);
        return a == b && !(a instanceof Double || a instanceof Float) ? TRUE : UNSURE;
    }

    private static long sameText(String a, Object b) {
        return truth(a == b || a.equals(b));
    }

    static long unless(long isAbsent, long a) {
        return isAbsent == FALSE ? a : UNSURE;
    }

    static long isUnsure(long a) {
        return truth(a == UNSURE);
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

    static long greater(long a, long b) {
        return less(b, a);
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

    static long realGreater(long a, long b) {
        return realLess(b, a);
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
