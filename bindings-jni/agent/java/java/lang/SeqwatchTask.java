package java.lang;

import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What work belongs to, by the number that the core knows it under, and the objects that carry such work from one thread to
 * another. The thread must be busy.
 */
final class SeqwatchTask {
    /** For a thread that has begun to serve others. The core has never heard of it. */
    static final SeqwatchTask NONE = new SeqwatchTask(-1);
    /** Spares a program that hands nothing on all the rest. */
    static volatile boolean hasAny;

    final long id;

    private SeqwatchTask(long id) {
        this.id = id;
    }

    /** Made at first use, since most programs need none of it. */
    private static final class Tables {
        /** A task, or for an object that was given to an executor as it is, a queue with one for each time. */
        final SeqwatchWeakMap<Object> byCarrier = new SeqwatchWeakMap<>();
        final SeqwatchWeakMap<Long> ids = new SeqwatchWeakMap<>();
        final AtomicLong count = new AtomicLong();
    }

    private static Tables tables;

    private static synchronized void makeTables() {
        if (tables == null) tables = new Tables();
        hasAny = true;
    }

    /** What work that the thread hands on now belongs to. It must be {@link SeqwatchCalls#hasCause in something}. */
    static SeqwatchTask cause(SeqwatchCalls calls) {
        SeqwatchChannel channel = calls.channel;
        if (!calls.isInScenario()) return channel.task;
        if (channel.handed != null) return channel.handed;
        if (!hasAny) makeTables();
        for (Long dropped; (dropped = tables.ids.pollStale()) != null; ) channel.dropTask(dropped);
        SeqwatchTask task = new SeqwatchTask(tables.count.incrementAndGet());
        tables.ids.put(task, task.id);
        channel.handOn(task);
        return task;
    }

    /** For an object that is made for one piece of work, and may be run in several steps. */
    void attachTo(Object carrier) {
        purge();
        tables.byCarrier.put(carrier, this);
    }

    /** For an object that is to be run once more. One that does not capture anything is the same for every scenario. */
    void queueOn(Object runnable) {
        purge();
        Object known = tables.byCarrier.get(runnable);
        if (known == null) {
            Object fresh = new ArrayDeque<SeqwatchTask>(1);
            known = tables.byCarrier.putIfAbsent(runnable, fresh);
            if (known == null) known = fresh;
        }
        if (known instanceof SeqwatchTask) return;
        synchronized (known) {
            queue(known).add(this);
        }
    }

    /** Takes back what {@link #queueOn} did. */
    void withdrawFrom(Object runnable) {
        Object known = tables.byCarrier.get(runnable);
        if (known == null || known instanceof SeqwatchTask) return;
        synchronized (known) {
            queue(known).removeLastOccurrence(this);
        }
    }

    private static void purge() {
        while (tables.byCarrier.pollStale() != null) continue;
    }

    /** The task of an object that is about to run, perhaps for the last time, or null. There must be {@link #hasAny some}. */
    static SeqwatchTask of(Object carrier, boolean isLast) {
        Object known = tables.byCarrier.get(carrier);
        if (isLast && known instanceof SeqwatchTask) tables.byCarrier.remove(carrier);
        if (known == null || known instanceof SeqwatchTask) return (SeqwatchTask) known;
        synchronized (known) {
            return queue(known).poll();
        }
    }

    @SuppressWarnings("unchecked")
    private static ArrayDeque<SeqwatchTask> queue(Object known) {
        return (ArrayDeque<SeqwatchTask>) known;
    }
}
