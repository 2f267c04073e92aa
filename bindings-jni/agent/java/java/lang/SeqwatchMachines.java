package java.lang;

import jdk.internal.vm.annotation.DontInline;

/**
 * Follows one thread's calls of state machines by the core's tables. Each method gives false to fall back.
 *
 * <p>A call claims its object as it begins, and takes its step only as it ends. Until then the core can be given the
 * instances as they were, and be fed the call late.
 */
final class SeqwatchMachines {
    /** Tables are not worth it for a run with fewer calls. */
    private static final int WARM = 1000;

    private static int heat;

    private final Holder holder;
    private final SeqwatchCounts counts;

    /** A thread, as the objects that it holds know it. They may outlive it. */
    static final class Holder {
        final long thread;
        final String name = Thread.currentThread().getName();
        /** Null once the thread has ended. */
        SeqwatchCalls calls;

        private Holder(SeqwatchCalls calls) {
            thread = SeqwatchThreads.currentId();
            this.calls = calls;
        }
    }

    SeqwatchMachines(SeqwatchCalls calls, SeqwatchCounts counts) {
        holder = new Holder(calls);
        this.counts = counts;
    }

    static boolean isWarm() {
        if (heat >= WARM) return true;
        heat++;
        return false;
    }

    /** For a thread that has ended. */
    void dispose() {
        holder.calls = null;
    }

    /** Says how the call is kept from the core, if it is. */
    int enter(SeqwatchFrame frame) {
        SeqwatchLink link = frame.link;
        if (frame.chained) return SeqwatchFrame.INNER;
        long around = frame.depth == 1 || frame.receiver == null ? 0 : machinesAround(frame, frame.receiver);
        if (around != 0) return around == link.machines ? SeqwatchFrame.INNER : SeqwatchFrame.NOT;
        if (link.isStep) return claim(frame) ? SeqwatchFrame.STEP : SeqwatchFrame.NOT;
        return mayBeCopied(frame) ? SeqwatchFrame.NOT : SeqwatchFrame.BIRTH;
    }

    /**
     * The call's machines that are in a call on the object already, and so pass this one over. It is -1 beneath the
     * object's constructor, for the core notes that.
     */
    private static long machinesAround(SeqwatchFrame frame, Object object) {
        long around = 0;
        for (SeqwatchFrame outer = frame.outer; outer.depth > 0; outer = outer.outer) {
            if (outer.receiver != object || !outer.reported && !outer.deferred) continue;
            if (outer.link.isConstructor) return -1;
            around |= outer.link.machines & frame.link.machines;
        }
        return around;
    }

    private static boolean mayBeCopied(SeqwatchFrame frame) {
        if (frame.link.isConstructor) return false;
        SeqwatchIdentity receiver = SeqwatchIdentities.find(frame.receiver);
        return receiver != null && (SeqwatchInstanceCounts.counter(receiver) & SeqwatchInstanceCounts.HIGH) != 0;
    }

    private boolean claim(SeqwatchFrame frame) {
        SeqwatchIdentity self = frame.identity;
        if (self == null || self.get() != frame.receiver) self = SeqwatchIdentities.find(frame.receiver);
        if (self == null) self = frame.calls.channel.identify(frame);
        if (self.type != frame.link.type || !isOwn(self, self.word) && !borrow(self, frame.calls.channel)) return false;
        int word = self.word;
        if ((word & SeqwatchTrack.STATUS) != 0 || word == 0 && frame.inConstructor && mayBeUnborn(frame)) return false;
        SeqwatchStep step = SeqwatchStep.of(frame, word, SeqwatchStep.OPEN);
        if (step.counts < 0 || frame.depth > 1 && self.kin != null && isInsideKin(frame, self.kin)) return false;
        if (!self.tryLock(word)) return false;
        int next = word;
        try {
            // Another thread may have come to the same node in the meantime.
            if (word != 0 && self.holder != holder) return false;
            if (self.holder != holder) self.holder = holder;
            if (frame.identity != self) frame.identity = self;
            if (frame.step != step) frame.step = step;
            frame.claims = true;
            SeqwatchTrack.fence();
            next = word | SeqwatchTrack.OPEN;
            return true;
        } finally {
            self.word = next;
        }
    }

    /** Whether this thread holds all the instances that the object is in. */
    private boolean isOwn(SeqwatchIdentity self, int word) {
        return (word == 0 || self.holder == holder) && SeqwatchInstanceCounts.counter(self) == SeqwatchTrack.lent(word);
    }

    @DontInline
    private boolean borrow(SeqwatchIdentity self, SeqwatchChannel channel) {
        channel.busy = true;
        try {
            return SeqwatchLoans.borrow(self, holder);
        } finally {
            channel.busy = false;
        }
    }

    /** A superclass's constructor may call an object before it is known to be the one under construction. */
    private static boolean mayBeUnborn(SeqwatchFrame frame) {
        for (SeqwatchFrame outer = frame.outer; outer.inConstructor; outer = outer.outer) {
            if (outer.link.isConstructor && outer.receiver == null) return true;
        }
        return false;
    }

    private static boolean isInsideKin(SeqwatchFrame frame, SeqwatchKin kin) {
        return isInside(frame, kin.first) || isInside(frame, kin.second);
    }

    private static boolean isInside(SeqwatchFrame frame, SeqwatchIdentity other) {
        Object object = other == null ? null : other.get();
        return object != null && machinesAround(frame, object) != 0;
    }

    /** A call that has claimed its object returns. */
    boolean returned(SeqwatchFrame frame, long result) {
        return take(frame, frame.step.end(frame, result));
    }

    /** It throws instead. An exception that was not seen is null. */
    @DontInline
    boolean threw(SeqwatchFrame frame, Object thrown) {
        return thrown != null && take(frame, SeqwatchStep.of(frame, frame.step.from, SeqwatchStep.THREW - frame.calls.typeOf(thrown)));
    }

    private boolean take(SeqwatchFrame frame, SeqwatchStep step) {
        SeqwatchIdentity self = frame.identity;
        int next = step.from | SeqwatchTrack.OPEN;
        if (step.counts < 0) return false;
        int place = counts.placeOf(step.counts);
        if (!self.fits(step.moves) || !self.tryLock(next)) return false;
        try {
            if (step.retires) SeqwatchLoans.retire(self, step);
            if (step.to == 0) self.forget();
            else self.remember(step.moves);
            if ((step.from & ~step.to & SeqwatchTrack.HAS_PARENT) != 0) self.kin.leave(self);
            SeqwatchTrack.fence();
            frame.claims = false;
            next = step.to;
        } finally {
            self.word = next;
        }
        counts.table[place]++;
        return true;
    }

    /** A call that may start instances returns. */
    @DontInline
    boolean bear(SeqwatchFrame frame, Object made) {
        if (made == null || made instanceof String || made instanceof Number || made instanceof Boolean) return false;
        if (made instanceof Character || made == frame.receiver && !frame.link.isConstructor || mayBeCopied(frame)) return false;
        SeqwatchChannel channel = frame.calls.channel;
        SeqwatchIdentity self = SeqwatchIdentities.find(made);
        if (self != null && (self.word != 0 || SeqwatchInstanceCounts.counter(self) != 0)) return false;
        SeqwatchStep step = SeqwatchStep.of(frame, 0, self != null ? self.type : frame.calls.typeOf(made));
        if (step.counts < 0) return false;
        int place = counts.placeOf(step.counts);
        channel.busy = true;
        try {
            channel.reportCollected();
            if (step.to != 0 && !start(SeqwatchIdentities.of(made), step, frame)) return false;
        } finally {
            channel.busy = false;
        }
        counts.table[place]++;
        return true;
    }

    private boolean start(SeqwatchIdentity self, SeqwatchStep step, SeqwatchFrame frame) {
        SeqwatchIdentity parent = (step.to & SeqwatchTrack.HAS_PARENT) == 0 ? null : SeqwatchIdentities.of(frame.receiver);
        if (parent != null && parent.type != frame.link.type || !self.tryLock(0)) return false;
        int next = 0;
        try {
            self.forget();
            self.holder = holder;
            self.remember(step.moves);
            SeqwatchTrack.fence();
            if (parent != null) self.ownKin().join(self, parent);
            next = step.to;
            return true;
        } finally {
            self.word = next;
        }
    }
}
