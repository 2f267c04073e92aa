package java.lang;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Asks for a garbage collection when objects with ids pile up, as the JDK does for direct buffers.
 *
 * <p>What machines keep for an object is outside the heap, and several times its size, so the collector sees no need to
 * run. Worse, a weak reference that it has promoted keeps its object until the old generation is collected.
 */
final class SeqwatchPressure {
    /** How many ids are given out between two looks. */
    static final int INTERVAL = 4096;
    /** So many of the latest ids show whether machines are keeping anything. */
    private static final int SAMPLE = 256;
    /** How many objects may pile up, beyond twice those that the last collection left. */
    private static final long SLACK = 150_000;
    /**
     * The program runs this many times as long as a collection took before it is asked for another, unless twice as many
     * pile up. Among hundreds of threads, the one that asks may wait seconds for a processor.
     */
    private static final long REST = 10;

    /** 1 while a thread looks. An {@code AtomicBoolean} would have every JVM set up {@code java.lang.invoke} as it starts. */
    private static final AtomicInteger LOOKERS = new AtomicInteger();
    /** The lowest count since the last collection, whose dead are forgotten only by and by. */
    private static long least;
    private static long restsUntil = System.nanoTime();

    private SeqwatchPressure() {}

    /** The thread must be busy. */
    static void relieve(long lastId) {
        if (!SeqwatchInstanceCounts.holdsAny(lastId - SAMPLE, lastId) || !LOOKERS.compareAndSet(0, 1)) return;
        try {
            long count = SeqwatchIdentities.count();
            least = Math.min(least, count);
            long start = System.nanoTime();
            long piled = count - 2 * least;
            if (piled < SLACK || start - restsUntil < 0 && piled < 2 * SLACK) return;
            System.gc();
            long end = System.nanoTime();
            least = count;
            restsUntil = end + REST * (end - start);
        } finally {
            LOOKERS.set(0);
        }
    }
}
