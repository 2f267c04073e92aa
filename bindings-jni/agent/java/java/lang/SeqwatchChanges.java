package java.lang;

import java.util.Arrays;
import jdk.internal.misc.Unsafe;

/**
 * Remembers when threads change objects in calls that the core never hears of, so that a clause which fails meanwhile is
 * not held against its own call. Those are the calls that a filter passes, and those that no contract watches.
 *
 * <p>A call that ends stamps its object with the clock. A call that has clauses notes the clock as it begins, after
 * moving it on if it has been used for a stamp. So a stamp is at least that time only if it came later.
 *
 * <p>The methods that no contract watches call this class by the same protocol as {@link SeqwatchProbe}. Their token is
 * their object's {@link Log}, or the object itself if no check had met it when they began.
 */
public final class SeqwatchChanges {
    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long TIME = MEMORY.objectFieldOffset(SeqwatchChanges.class, "time");
    private static final long VISITOR = MEMORY.objectFieldOffset(Log.class, "visitor");
    private static final SeqwatchChanges CLOCK = new SeqwatchChanges();

    /** By site, the offset of the field that has the object around an inner class's, or 0 until it is known. */
    private static long[] offsets = {};

    private volatile long time = 1;
    private volatile long stamped;

    private SeqwatchChanges() {}

    /** One object's unwatched calls, and the filtered calls that have it as a neighbour. */
    static final class Log {
        private int open;
        /** The thread whose calls are open, or 0 if they are those of several. */
        private long inside;
        private long lastThread;
        private long lastTime;
        /** The same for all threads but that one. */
        private long othersTime;
        /** The first thread to visit it as a neighbour. Its visits take no lock, since they are on a filter's path. */
        private volatile long visitor;
        private int visits;
        private long visitedUntil;

        void visit(long thread) {
            if (visitor == thread || visitor == 0 && MEMORY.compareAndSetLong(this, VISITOR, 0, thread)) visits++;
            else begin(thread);
            MEMORY.storeStoreFence();
        }

        void leave(long thread) {
            if (visitor != thread) {
                end();
                return;
            }
            visitedUntil = stamp();
            MEMORY.storeStoreFence();
            if (visits > 0) visits--;
        }

        synchronized void begin(long thread) {
            inside = open++ == 0 || inside == thread ? thread : 0;
        }

        synchronized void end() {
            long thread = SeqwatchThreads.currentId();
            open--;
            if (thread != lastThread) othersTime = lastTime;
            lastThread = thread;
            lastTime = stamp();
        }

        synchronized boolean hasOther(long thread, long since) {
            boolean isVisited = visitor != thread && visits != 0;
            MEMORY.loadFence();
            if (isVisited || visitor != thread && visitedUntil >= since) return true;
            return open > 0 && inside != thread || since <= (lastThread == thread ? othersTime : lastTime);
        }
    }

    static long stamp() {
        long now = CLOCK.time;
        if (CLOCK.stamped < now) CLOCK.stamped = now;
        return now;
    }

    /** It costs less than {@link #tick}, but a stamp of the same time may have come earlier. */
    static long now() {
        return CLOCK.time;
    }

    static long tick() {
        long now = CLOCK.time;
        if (CLOCK.stamped < now) return now;
        MEMORY.compareAndSetLong(CLOCK, TIME, now, now + 1);
        return now + 1;
    }

    /** Whether another thread is in a call on the object that a filter may pass, or has left one since a time. */
    static boolean hasDeferred(SeqwatchIdentity identity, long since) {
        SeqwatchNotes notes = identity.notes;
        long counts = notes.deferred;
        MEMORY.loadFence();
        return notes.deferrer != SeqwatchThreads.currentId() && ((int) counts != 0 || notes.deferredUntil >= since);
    }

    /** The same for the calls that no contract watches. */
    static boolean hasUnwatched(SeqwatchIdentity identity, long since) {
        Log log = identity.notes.changes;
        return log != null && log.hasOther(SeqwatchThreads.currentId(), since);
    }

    /** A method is entered. With a site other than 0, it counts as a change of the object around its own. */
    public static Object enter(Object receiver, int site) {
        Object changed = site == 0 ? receiver : outer(receiver, site);
        SeqwatchIdentity identity = SeqwatchIdentities.find(changed);
        if (identity == null) return changed;
        Log log = identity.ownNotes().changes();
        log.begin(SeqwatchThreads.currentId());
        return log;
    }

    private static Object outer(Object inner, int site) {
        long[] known = offsets;
        long offset = site < known.length && known[site] != 0 ? known[site] : locate(site);
        return offset == 0 ? null : MEMORY.getReference(inner, offset);
    }

    /** Threads may lose each other's entries, which are then found again. */
    private static long locate(int site) {
        SeqwatchCalls calls = SeqwatchThreads.current();
        if (calls == null || calls.channel.busy) return 0;
        calls.channel.busy = true;
        try {
            long[] known = offsets;
            if (site >= known.length) offsets = known = Arrays.copyOf(known, 2 * site);
            return known[site] = offsetOf(site);
        } finally {
            calls.channel.busy = false;
        }
    }

    /** 0 if it cannot be found now. */
    private static native long offsetOf(int site);

    /** The next argument. */
    public static Object arg(Object token, int value) {
        return token;
    }

    /** The next argument. */
    public static Object arg(Object token, long value) {
        return token;
    }

    /** The next argument. */
    public static Object arg(Object token, float value) {
        return token;
    }

    /** The next argument. */
    public static Object arg(Object token, double value) {
        return token;
    }

    /** The next argument. */
    public static Object arg(Object token, Object value) {
        return token;
    }

    /** The arguments are complete. */
    public static Object start(Object token) {
        return token;
    }

    /** The method returns nothing. */
    public static void returned(Object token) {
        try {
            if (token != null && (token instanceof Log ? token : enter(token, 0)) instanceof Log log) log.end();
        } catch (VirtualMachineError exhausted) {
            // The call counts as open for good, which can only make a failure inconclusive.
        }
    }

    /** The method returns. */
    public static void returned(int value, Object token) {
        returned(token);
    }

    /** The method returns. */
    public static void returned(long value, Object token) {
        returned(token);
    }

    /** The method returns. */
    public static void returned(float value, Object token) {
        returned(token);
    }

    /** The method returns. */
    public static void returned(double value, Object token) {
        returned(token);
    }

    /** The method returns. */
    public static void returned(Object value, Object token) {
        returned(token);
    }

    /** The method throws. */
    public static void threw(Throwable thrown, Object token) {
        returned(token);
    }
}
