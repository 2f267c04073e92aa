package java.lang;

import java.util.Arrays;
import jdk.internal.misc.Unsafe;

/**
 * Keeps from the core the calls of one thread that a {@link SeqwatchFilter} passes, which it counts, and those that
 * only machines watch and that reach no instance or, as {@link SeqwatchRoutines} tells, change none.
 *
 * <p>Such a call is deferred. It is reported after all, with the values that it began with, when its filter is not sure
 * at its end or when anything beneath it is reported. So the deferred calls are always the innermost ones.
 *
 * <p>The core cannot see that a deferred call overlaps another thread's. So only the first thread to visit an object
 * may defer, and only until another comes. What overlaps at that moment is worked out here.
 */
final class SeqwatchDeferrals {
    /** A filter takes a class of its own, which is not worth it for a method that is seldom called. */
    private static final int WARM = 100;
    private static final long NOBODY = 0;
    private static final long SHARED = -1;

    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long OWNER = MEMORY.objectFieldOffset(SeqwatchIdentity.class, "owner");

    final SeqwatchPostponed postponed;
    private final SeqwatchChannel channel;
    private final long thread;
    /** For each filter by its number, the outermost and the nested calls that it has passed. */
    private long[] passed = {};
    /** How many calls are deferred now. */
    int open;

    SeqwatchDeferrals(SeqwatchChannel channel, long thread) {
        this.channel = channel;
        this.thread = thread;
        postponed = new SeqwatchPostponed(channel);
    }

    /** Has the native side give the link its filter, if the core has one. False if the stack is nearly full. */
    private static native boolean equip(SeqwatchLink link, int id);

    /** A place among the counts of {@link #passed} for a link that has no filter, or -1 if the agent has failed. */
    private static native int counterFor(int link);

    private boolean count(SeqwatchLink link, int nested) {
        if (link.counter < 0 || passed.length <= link.counter) makeRoom(link);
        if (link.counter >= 0) passed[link.counter + nested]++;
        return link.counter >= 0;
    }

    private void makeRoom(SeqwatchLink link) {
        channel.busy = true;
        try {
            if (link.counter < 0) link.counter = counterFor(link.id);
            makeRoom(link.counter);
        } finally {
            channel.busy = false;
        }
    }

    /** Whether a call that is to be reported can wait. */
    boolean defer(SeqwatchFrame frame) {
        SeqwatchLink link = frame.link;
        if (link.suspends) {
            if (link.visits) visit(frame);
            return false;
        }
        if (link.isSampled && !SeqwatchRoutines.isInSample(link)) {
            frame.leftOut = count(link, frame.outer.receiver == frame.receiver ? 1 : 0);
            if (frame.leftOut) return true;
        }
        if (link.mayBeIdle && isIdle(frame)) return begin(frame);
        frame.routine = SeqwatchRoutines.kindOf(frame);
        if (frame.routine != SeqwatchRoutines.NEVER) return begin(frame);
        if (link.countMask != 0) return false;
        if (link.visits && !visit(frame)) return false;
        SeqwatchFilter filter = link.filter;
        if (filter == null) return warm(link);
        if (frame.inConstructor) return false;
        if (frame.bits.length < filter.width || passed.length <= filter.counter) makeRoom(frame, filter);
        frame.count = filter.width;
        if (filter.enter(frame.receiver, frame.bits, frame.references, frame.nested) != SeqwatchFilter.TRUE) return false;
        if (link.visits) {
            frame.identity.deferred++;
            MEMORY.storeStoreFence();
        }
        return begin(frame);
    }

    /** Beneath a constructor, machines go by the nearest open call to tell whether an object is finished. */
    private static boolean isIdle(SeqwatchFrame frame) {
        boolean isLenient = frame.link.isBirth || frame.link.isOptional;
        return (isLenient || !frame.inConstructor) && !SeqwatchInstanceCounts.mayReach(frame.link, frame.receiver);
    }

    private boolean begin(SeqwatchFrame frame) {
        frame.deferred = frame.wasDeferred = true;
        open++;
        return true;
    }

    /** Whether the thread owns the receiver, and the core takes it for a finished object of the link's class. */
    private boolean visit(SeqwatchFrame frame) {
        SeqwatchIdentity identity = frame.identity;
        if (identity == null || identity.get() != frame.receiver) identity = channel.identify(frame);
        if (identity.owner != thread && !claim(identity, frame)) return false;
        frame.owns = true;
        frame.nested = identity.visits++ == 0 ? 0 : 1;
        return !identity.unfinished && identity.type == frame.link.type;
    }

    private boolean claim(SeqwatchIdentity identity, SeqwatchFrame frame) {
        if (identity.owner == NOBODY && MEMORY.compareAndSetLong(identity, OWNER, NOBODY, thread)) return true;
        if (identity.owner != SHARED) identity.owner = SHARED;
        frame.stamp = identity.deferred;
        return false;
    }

    private boolean warm(SeqwatchLink link) {
        if (link.heat < 0 || ++link.heat < WARM) return false;
        channel.busy = true;
        try {
            if (equip(link, link.id)) link.heat = -1;
        } finally {
            channel.busy = false;
        }
        return false;
    }

    private void makeRoom(SeqwatchFrame frame, SeqwatchFilter filter) {
        channel.busy = true;
        try {
            frame.widen(filter.width);
            makeRoom(filter.counter);
        } finally {
            channel.busy = false;
        }
    }

    private void makeRoom(int counter) {
        if (passed.length > counter) return;
        // The end of the run may report the counts for this thread, and needs its native state for that.
        channel.peer();
        passed = Arrays.copyOf(passed, 2 * counter + 2);
    }

    /** Whether a deferred call that ends is over without the core. One with contracts must have kept them. */
    boolean pass(SeqwatchFrame frame, boolean threw, long bits, Object value) {
        if (frame.routine == SeqwatchRoutines.BIRTH) {
            if (threw || value == null || SeqwatchIdentities.find(value) != null || !count(frame.link, 0)) return false;
            postponed.add(frame, value);
        } else if (frame.routine != SeqwatchRoutines.NEVER) {
            if (threw || frame.routine == SeqwatchRoutines.IF_TRUE && bits == 0) return false;
            if (frame.link.isConstructor && !frame.chained) count(frame.link, 0);
        } else if (!frame.link.mayBeIdle) {
            if (threw) return false;
            SeqwatchFilter filter = frame.link.filter;
            long holds = filter.exit(frame.receiver, frame.bits, frame.references, frame.nested, bits, value);
            if (holds != SeqwatchFilter.TRUE) return false;
            passed[filter.counter + frame.nested]++;
        }
        end(frame);
        return true;
    }

    private void end(SeqwatchFrame frame) {
        frame.deferred = false;
        open--;
        if (!frame.link.visits || frame.routine != SeqwatchRoutines.NEVER) return;
        MEMORY.storeStoreFence();
        frame.identity.deferred += (1L << 32) - 1;
    }

    /** Reports the deferred calls, outermost first. None of them is beneath {@code frame}. */
    void catchUp(SeqwatchFrame frame) {
        for (int left = open; left > 0; frame = frame.outer) {
            if (frame.deferred) left--;
        }
        while (open > 0) {
            frame = frame.inner;
            if (!frame.deferred) continue;
            // Nothing was kept from the start of a routine call, so it is reported like one that begins now.
            boolean isRoutine = frame.routine != SeqwatchRoutines.NEVER;
            frame.deferred = !isRoutine;
            try {
                if (!frame.reported) reportLate(frame);
            } finally {
                frame.deferred = true;
            }
            end(frame);
        }
    }

    /** A constructor begins without its object, however far it has got by now. */
    private void reportLate(SeqwatchFrame frame) {
        Object built = frame.link.isConstructor ? frame.receiver : null;
        if (built != null) frame.receiver = null;
        channel.call(frame);
        if (built != null) channel.constructing(frame, built);
    }

    /** Whether another thread has been in the receiver during this call, in a way that the core could not see. */
    boolean overlapped(SeqwatchFrame frame) {
        if (!frame.link.visits || frame.identity == null) return false;
        MEMORY.loadFence();
        if (frame.owns) return frame.wasDeferred && frame.identity.owner != thread;
        return (int) frame.stamp != 0 || frame.identity.deferred != frame.stamp;
    }

    /** Tells the core, through a busy thread's channel, what has been counted since the last time. */
    void reportPassed(SeqwatchChannel by) {
        long[] counts = passed;
        for (int counter = 0; counter < counts.length; counter += 2) {
            long outermost = counts[counter];
            long nested = counts[counter + 1];
            counts[counter] = counts[counter + 1] = 0;
            if (outermost + nested > 0) by.passed(channel, counter / 2, outermost, nested);
        }
    }
}
