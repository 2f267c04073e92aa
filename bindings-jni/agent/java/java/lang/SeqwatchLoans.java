package java.lang;

import jdk.internal.vm.annotation.DontInline;

/** Moves an object's instances between the core and its {@link SeqwatchTrack}. The thread must be busy. */
final class SeqwatchLoans {
    /** The object's id and those of its two others, which the histories follow. */
    static final int OBJECTS = 3;

    /** A loan costs about as much as three calls in the core, so an object that ends one soon does not get the next at once. */
    private static final byte PATIENCE = 16;

    private SeqwatchLoans() {}

    /** Gives the word of the node, and the ids of the other objects, or else gives 0. */
    private static native int lend(long object, long[] others);

    /** The call that the thread is in has a link, or else that is -1. */
    private static native void giveBack(int node, long[] description, long thread, String name, int link, int origin);

    private static native void retire(int from, int to, long object, long first, long second);

    /** Has a thread hold all the object's instances. */
    static boolean borrow(SeqwatchIdentity self, SeqwatchMachines.Holder holder) {
        if (self.patience > 0) {
            self.patience--;
            return false;
        }
        if (self.word != 0 && self.holder != holder) self.patience = PATIENCE;
        recall(self);
        long[] others = new long[OBJECTS - 1];
        if (!self.tryLock(0)) return false;
        int word = 0;
        try {
            self.holder = holder;
            SeqwatchKin kin = self.kin;
            word = lend(self.id, others);
            if (word == 0) self.patience = PATIENCE;
            if (others[0] != 0) (kin = self.ownKin()).first = identity(others[0], self.type);
            if (others[1] != 0) kin.second = identity(others[1], self.type);
            SeqwatchTrack.fence();
            return word != 0;
        } finally {
            self.word = word;
        }
    }

    /** Another thread may have just found the object collected, and then only its id is of use. */
    private static SeqwatchIdentity identity(long id, int type) {
        SeqwatchIdentity known = SeqwatchIdentities.withId(id);
        return known != null ? known : new SeqwatchIdentity(null, null, id, 0, type);
    }

    /** For an event that the core is about to be fed: gives it the instances that it may reach through this object. */
    static void surrender(Object object) {
        SeqwatchIdentity self = SeqwatchIdentities.find(object);
        if (self == null) return;
        recall(self);
        releaseChildren(self.kin);
    }

    /** The same for an object that has been collected. */
    static void bury(SeqwatchIdentity self) {
        release(self);
        releaseChildren(self.kin);
    }

    /** Those that other threads make meanwhile come after the event, or it might wait for ever. */
    private static void releaseChildren(SeqwatchKin family) {
        if (family == null || family.firstChild == null) return;
        for (int left = family.children; left > 0; left--) {
            if (family.firstChild instanceof SeqwatchIdentity child) release(child);
        }
    }

    /** Recalls the instances, unless their object is gone and the core would only drop them. */
    private static void release(SeqwatchIdentity self) {
        if (self.get() != null || !discard(self)) recall(self);
    }

    /** Drops the instances of an object that will never be called again, unless the core must hear of that. */
    static boolean discard(SeqwatchIdentity self) {
        int word = self.currentWord();
        if (word == 0) return true;
        if ((word & (SeqwatchTrack.DISPOSABLE | SeqwatchTrack.STATUS)) != SeqwatchTrack.DISPOSABLE || !self.tryLock(word)) return false;
        try {
            self.forget();
            word = 0;
            return true;
        } finally {
            self.word = word;
        }
    }

    /** The core has met an instance that is lent to the object with this id. */
    static void recall(long id) {
        SeqwatchIdentity self = SeqwatchIdentities.withId(id);
        if (self == null) return;
        self.patience = PATIENCE;
        recall(self);
    }

    static void recall(SeqwatchIdentity self) {
        int word = self.currentWord();
        if (word != 0 && word != SeqwatchTrack.RECALLED) recallHeld(self);
    }

    @DontInline
    private static void recallHeld(SeqwatchIdentity self) {
        long[] description = new long[OBJECTS + SeqwatchTrack.INSTANCES * SeqwatchHistory.DESCRIBED];
        // That may wait for a monitor, which must not be done with the track locked.
        self.send();
        SeqwatchKin kin = self.kin;
        if (kin != null) send(kin.first);
        int word = self.lock();
        try {
            if (word == 0 || word == SeqwatchTrack.RECALLED) return;
            SeqwatchMachines.Holder holder = self.holder;
            SeqwatchCalls calls = (word & SeqwatchTrack.OPEN) == 0 ? null : holder.calls;
            SeqwatchFrame open = calls == null ? null : calls.claimOf(self);
            description[0] = send(self);
            description[1] = self.kin == null ? 0 : send(self.kin.first);
            description[2] = self.kin == null ? 0 : send(self.kin.second);
            self.describe(description, OBJECTS);
            if (SeqwatchTrack.lent(word) > 0 && self.isUnmoved()) self.patience = PATIENCE;
            int origin = open == null || open.origin == null ? -1 : open.origin.id;
            giveBack(word >>> SeqwatchTrack.ID_SHIFT, description, holder.thread, holder.name, open == null ? -1 : open.link.id, origin);
            word = open == null ? 0 : SeqwatchTrack.RECALLED;
            self.forget();
            SeqwatchTrack.fence();
        } finally {
            self.word = word;
        }
    }

    private static long send(SeqwatchIdentity identity) {
        return identity == null ? 0 : identity.send();
    }

    /** For a call that falls back after it has claimed its object. The core has then been fed its start early. */
    static void giveUp(SeqwatchFrame frame) {
        recall(frame.identity);
        frame.identity.lock();
        frame.claims = false;
        frame.identity.word = 0;
    }

    /** The track must be locked. The thread need not be busy. */
    static void retire(SeqwatchIdentity self, SeqwatchStep step) {
        SeqwatchKin kin = self.kin;
        long first = kin == null || kin.first == null ? 0 : kin.first.id;
        long second = kin == null || kin.second == null ? 0 : kin.second.id;
        retire(step.from >>> SeqwatchTrack.ID_SHIFT, step.to >>> SeqwatchTrack.ID_SHIFT, self.id, first, second);
    }
}
