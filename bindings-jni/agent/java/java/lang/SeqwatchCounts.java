package java.lang;

import jdk.internal.vm.annotation.DontInline;

/** How often a thread has taken the steps of the core's tables, by the number of what they count. Most threads take few. */
final class SeqwatchCounts {
    private final SeqwatchChannel channel;
    /** Open addressing, at most half full: a number plus 1, and then its times. */
    long[] table = new long[2];
    private int size;

    SeqwatchCounts(SeqwatchChannel channel) {
        this.channel = channel;
    }

    private static native void count(long peer, int counts, long times);

    /** Where in the table to count a step. Making room may fail, so that comes before the step is taken. */
    int placeOf(int counts) {
        long[] all = table;
        int at = 2 * counts & all.length - 2;
        return all[at] == counts + 1 ? at + 1 : furtherPlaceOf(counts);
    }

    @DontInline
    private int furtherPlaceOf(int counts) {
        int at = find(table, counts + 1);
        if (table[at] == 0) {
            grow();
            table[at = find(table, counts + 1)] = counts + 1;
            size++;
        }
        return at + 1;
    }

    private static int find(long[] all, long key) {
        int at = 2 * ((int) key - 1) & all.length - 2;
        while (all[at] != key && all[at] != 0) at = at + 2 & all.length - 2;
        return at;
    }

    private void grow() {
        // Which scope the counts belong to depends on when the core first heard of the thread.
        channel.peer();
        if (4 * (size + 1) <= table.length) return;
        long[] more = new long[4 * table.length];
        for (int at = 0; at < table.length; at += 2) {
            if (table[at] != 0) System.arraycopy(table, at, more, find(more, table[at]), 2);
        }
        table = more;
    }

    /** Tells the core what has been counted since the last time. Any busy thread may. */
    void report() {
        long[] all = table;
        for (int at = 0; at < all.length; at += 2) {
            long times = all[at + 1];
            all[at + 1] = 0;
            if (times > 0 && all[at] != 0) count(channel.peer(), (int) all[at] - 1, times);
        }
    }
}
