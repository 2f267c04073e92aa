package java.lang;

import java.util.Arrays;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;

/**
 * Runs one thread's calls with contracts through their {@link SeqwatchFilter}s, and counts those that pass or are left out.
 *
 * <p>The core cannot see that a deferred call overlaps another thread's. So only the first thread to visit an object
 * may defer, and only until another comes. What overlaps at that moment is worked out here.
 */
final class SeqwatchFilters {
    /** A filter takes a class of its own, which is not worth it for a method that is seldom called. */
    private static final int WARM = 100;
    private static final long NOBODY = 0;
    private static final long SHARED = -1;
    private static final long[] NONE = {};
    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long OWNER = MEMORY.objectFieldOffset(SeqwatchNotes.class, "owner");

    private final SeqwatchChannel channel;
    private final long thread;
    /** For each filter by its number, the outermost and the nested calls that it has passed. */
    private long[] passed = NONE;

    SeqwatchFilters(SeqwatchChannel channel, long thread) {
        this.channel = channel;
        this.thread = thread;
    }

    /** Has the native side give the link its filter, if the core has one. False if the stack is nearly full. */
    private static native boolean equip(SeqwatchLink link, int id);

    /** A place among a thread's counts for a link that has no filter, or -1 if the agent has failed. */
    private static native int counterFor(int link);

    /** Counts a call that is left out, unless the agent has failed. */
    boolean leaveOut(SeqwatchLink link, int nested) {
        if (link.counter < 0 || passed.length <= link.counter) makeRoom(link);
        if (link.counter >= 0) passed[link.counter + nested]++;
        return link.counter >= 0;
    }

    @DontInline
    private void makeRoom(SeqwatchLink link) {
        channel.busy = true;
        try {
            if (link.counter < 0) link.counter = counterFor(link.id);
            makeRoom(link.counter);
        } finally {
            channel.busy = false;
        }
    }

    /** Whether a call that begins has kept its contracts so far. */
    boolean enter(SeqwatchFrame frame) {
        SeqwatchLink link = frame.link;
        if (link.visits && !visit(frame)) return false;
        SeqwatchFilter filter = link.filter;
        if (filter == null) return link.heat >= 0 && warm(link);
        if (frame.inConstructor) return false;
        if (frame.bits.length < filter.width || passed.length <= filter.counter) makeRoom(frame, filter);
        frame.count = filter.width;
        if (filter.enter(frame.receiver, frame.bits, frame.references, frame.nested) != SeqwatchFilter.TRUE) return false;
        if (link.visits) {
            SeqwatchNotes notes = frame.identity.notes;
            notes.deferred++;
            notes.deferrer = thread;
            MEMORY.storeStoreFence();
        }
        return true;
    }

    /** Whether the thread owns the receiver, and the core takes it for a finished object of the link's class. */
    boolean visit(SeqwatchFrame frame) {
        SeqwatchIdentity identity = frame.identity;
        if (identity == null || identity.get() != frame.receiver) identity = channel.identify(frame);
        if (identity.notes.owner != thread && !claim(identity.ownNotes(), frame)) return false;
        frame.owns = true;
        frame.nested = identity.notes.visits++ == 0 ? 0 : 1;
        return !identity.unfinished && identity.type == frame.link.type;
    }

    private boolean claim(SeqwatchNotes notes, SeqwatchFrame frame) {
        if (notes.owner == NOBODY && MEMORY.compareAndSetLong(notes, OWNER, NOBODY, thread)) return true;
        if (notes.owner != SHARED) notes.owner = SHARED;
        frame.stamp = notes.deferred;
        return false;
    }

    /** For a call that suspends, and may go on in any thread. */
    static void share(SeqwatchIdentity receiver) {
        receiver.notes.owner = SHARED;
    }

    @DontInline
    private boolean warm(SeqwatchLink link) {
        if (++link.heat < WARM) return false;
        channel.busy = true;
        try {
            if (equip(link, link.id)) link.heat = -1;
        } finally {
            channel.busy = false;
        }
        return false;
    }

    @DontInline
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

    /** Whether a deferred call that ends has kept its contracts. */
    boolean leave(SeqwatchFrame frame, boolean threw, long bits, Object value) {
        if (frame.owns) frame.identity.notes.deferredUntil = SeqwatchChanges.stamp();
        if (threw) return false;
        SeqwatchFilter filter = frame.link.filter;
        if (filter.exit(frame.receiver, frame.bits, frame.references, frame.nested, bits, value) != SeqwatchFilter.TRUE) return false;
        passed[filter.counter + frame.nested]++;
        return true;
    }

    /** The call is over, or the core has heard of it. */
    void end(SeqwatchFrame frame) {
        if (!frame.link.visits) return;
        MEMORY.storeStoreFence();
        frame.identity.notes.deferred += (1L << 32) - 1;
    }

    /** Whether another thread has been in the receiver during this call, in a way that the core could not see. */
    boolean overlapped(SeqwatchFrame frame) {
        if (!frame.link.visits || frame.identity == null) return false;
        MEMORY.loadFence();
        SeqwatchNotes notes = frame.identity.notes;
        if (frame.owns) return frame.kept != SeqwatchFrame.NOT && notes.owner != thread;
        return (int) frame.stamp != 0 || notes.deferred != frame.stamp;
    }

    /** Tells the core, through a busy thread's channel, what has been counted since the last time. */
    void report(SeqwatchChannel by) {
        long[] counts = passed;
        for (int counter = 0; counter < counts.length; counter += 2) {
            long outermost = counts[counter];
            long nested = counts[counter + 1];
            counts[counter] = counts[counter + 1] = 0;
            if (outermost + nested > 0) by.passed(channel, counter / 2, outermost, nested);
        }
    }
}
