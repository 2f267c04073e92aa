package java.lang;

/**
 * An instance's last five transitions, in two {@code long}s. A <em>move</em> is the core's number for a transition at a place.
 *
 * <p>The <em>older</em> has the four earlier moves, the oldest highest. From its lowest bit, the <em>latest</em> has how often
 * in a row the last move was made, that move, how often each earlier one was, and whether there were more before those.
 */
final class SeqwatchHistory {
    /** How many numbers {@link #describe} gives. */
    static final int DESCRIBED = 6;

    private static final int EARLIER = 4;
    private static final int TIMES_BITS = 23;
    private static final int EARLIER_TIMES_BITS = 6;
    private static final int EARLIER_TIMES_SHIFT = TIMES_BITS + Character.SIZE;
    private static final int MOST_TIMES = (1 << TIMES_BITS) - 1;
    private static final int MOST_EARLIER_TIMES = (1 << EARLIER_TIMES_BITS) - 1;
    private static final long GAP = Long.MIN_VALUE;

    private SeqwatchHistory() {}

    private static int move(long latest) {
        return (char) (latest >>> TIMES_BITS);
    }

    private static long times(long latest) {
        return latest & MOST_TIMES;
    }

    static boolean fits(long latest, int move) {
        return move == 0 || times(latest) <= (move == move(latest) ? MOST_TIMES - 1 : MOST_EARLIER_TIMES);
    }

    static long older(long older, long latest, int move) {
        return move == move(latest) ? older : older << Character.SIZE | move(latest);
    }

    static long latest(long older, long latest, int move) {
        if (move == move(latest)) return latest + 1;
        long earlier = (latest >>> EARLIER_TIMES_SHIFT << EARLIER_TIMES_BITS | times(latest)) << EARLIER_TIMES_SHIFT;
        long gap = older >>> (EARLIER - 1) * Character.SIZE != 0 ? GAP : 0;
        return gap | earlier & ~GAP | (long) move << TIMES_BITS | 1;
    }

    /** Gives 1 if there was a gap, and then each move above its number of times, oldest first. A move of 0 is none. */
    static void describe(long older, long latest, long[] into, int at) {
        into[at++] = latest < 0 ? 1 : 0;
        for (int age = EARLIER - 1; age >= 0; age--) {
            long times = latest >>> EARLIER_TIMES_SHIFT + age * EARLIER_TIMES_BITS & MOST_EARLIER_TIMES;
            into[at++] = (long) (char) (older >>> age * Character.SIZE) << Integer.SIZE | times;
        }
        into[at] = (long) move(latest) << Integer.SIZE | times(latest);
    }
}
