package java.lang;

import jdk.internal.misc.Unsafe;

/**
 * The part of a {@link SeqwatchTrack} that only an object with several instances needs, or one whose instances hold others.
 *
 * <p>A new instance of a list and its iterator is the iterator's, and the core has not heard of it. So the iterator is a
 * <em>child</em> of the list, which has it recalled before the core hears of a change.
 */
final class SeqwatchKin {
    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long LOCK = MEMORY.objectFieldOffset(SeqwatchKin.class, "lock");

    /** The other objects of its instances, or null. The first is the parent, if it has one. */
    SeqwatchIdentity first;
    SeqwatchIdentity second;
    /** The latest and the older part of each further instance's history. */
    long[] histories;
    /** The oldest. */
    volatile SeqwatchTrack firstChild;
    int children;

    /** Guards the list of its children. */
    private int lock;
    private SeqwatchTrack lastChild;
    private boolean isChild;
    private SeqwatchTrack previous;
    private SeqwatchTrack next;

    /** With room for the instances of these moves. */
    long[] historiesFor(long moves) {
        int length = 0;
        for (; moves != 0; moves >>>= Character.SIZE) length += 2;
        if (histories != null && histories.length >= length) return histories;
        long[] more = new long[length];
        if (histories != null) System.arraycopy(histories, 0, more, 0, histories.length);
        return histories = more;
    }

    /** The track that this is part of must be locked, here and below. */
    void join(SeqwatchTrack self, SeqwatchIdentity parent) {
        SeqwatchKin family = parent.ownKin();
        family.lock();
        first = parent;
        isChild = true;
        previous = family.lastChild;
        if (previous != null) previous.kin.next = self;
        family.lastChild = self;
        family.children++;
        // The store is also the fence that freeing the lock needs, here and below.
        family.firstChild = previous == null ? self : family.firstChild;
        family.lock = 0;
    }

    void leave(SeqwatchTrack self) {
        if (!isChild) return;
        SeqwatchKin family = first.kin;
        family.lock();
        if (next != null) next.kin.previous = previous;
        else family.lastChild = previous;
        family.children--;
        if (previous != null) previous.kin.next = next;
        family.firstChild = family.firstChild == self ? next : family.firstChild;
        family.lock = 0;
        previous = next = null;
        isChild = false;
    }

    void forget(SeqwatchTrack self) {
        leave(self);
        first = second = null;
        histories = null;
    }

    private void lock() {
        for (int turn = 0; !MEMORY.compareAndSetInt(this, LOCK, 0, 1); turn++) SeqwatchTrack.await(turn);
    }
}
