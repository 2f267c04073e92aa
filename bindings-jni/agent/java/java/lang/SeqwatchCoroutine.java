package java.lang;

import java.util.concurrent.atomic.AtomicReference;

/**
 * A coroutine that has made a watched call which may suspend. Once one has, it is a thread of its own to the core, and the
 * thread that runs it <em>mounts</em> it: that thread's probes then find the coroutine's calls in place of its own.
 */
final class SeqwatchCoroutine {
    /** The thread that it leaves runs none of its code any more, so this is for one that is stopped or starved. */
    private static final long PATIENCE_NANOS = 2_000_000_000L;

    /** Its outermost call, until that has ended or suspended. */
    SeqwatchFrame base;
    /** From its first suspension on. */
    SeqwatchCalls own;
    /** The thread that runs it now. */
    private final AtomicReference<Thread> carrier = new AtomicReference<>(Thread.currentThread());
    /** What that thread's probes found before. */
    private SeqwatchCalls displaced;

    SeqwatchCoroutine(SeqwatchFrame base) {
        this.base = base;
    }

    /**
     * Another thread may resume a coroutine before the one that it leaves has returned from its calls, and must wait for
     * that. False if this thread is running it already, or it has no calls of its own.
     */
    boolean mount() {
        Thread thread = Thread.currentThread();
        if (carrier.get() == thread) return false;
        for (long start = System.nanoTime(); !carrier.compareAndSet(null, thread); Thread.yield()) {
            if (System.nanoTime() - start > PATIENCE_NANOS) return false;
        }
        if (own == null) {
            release();
            return false;
        }
        displaced = SeqwatchThreads.mount(own);
        return true;
    }

    void unmount() {
        SeqwatchThreads.mount(displaced);
        displaced = null;
        release();
    }

    void release() {
        base = null;
        carrier.set(null);
    }
}
