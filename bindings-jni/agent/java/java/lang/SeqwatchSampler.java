package java.lang;

/**
 * Thins out the calls of one method on one class that only bundled contracts watch, so that their cost grows with the
 * logarithm of their number. It passes the calls that are left out, and the core counts them as that.
 */
final class SeqwatchSampler extends SeqwatchFilter {
    /** So many calls are all checked. After n times as many, one in n is. */
    private static final int UNTHINNED = 20_000;

    /** Threads race for these, which only moves the sample. */
    private long calls;
    private long next;

    @Override
    long enter(Object receiver, long[] bits, Object[] references, long nested) {
        if (++calls < next) return TRUE;
        next = calls + calls / UNTHINNED;
        return 0;
    }

    @Override
    long exit(Object receiver, long[] bits, Object[] references, long nested, long result, Object reference) {
        return TRUE;
    }
}
