package java.lang;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;

/** The number by which the core knows an object. It keeps the object alive only while that is pinned. */
final class SeqwatchIdentity extends WeakReference<Object> implements Comparable<SeqwatchIdentity> {
    final long id;
    final int hash;
    int type;
    /** Its constructor is running, or has thrown. */
    boolean unfinished;
    /** The core has heard of it, and so must hear of its death. */
    boolean wasSent;
    /** It is the iterator of a loop, and dies with it. */
    boolean confined;
    /** The last routine method that was called on it, and that would start an instance. */
    int met = -1;
    /** The thread that may defer calls on it, as {@link SeqwatchDeferrals} explains. */
    volatile long owner;
    /** How many calls the owner has open on it. */
    int visits;
    /** The low half counts the deferred calls that are open, and the high half those that have been. */
    long deferred;
    /** The thread whose calls those are, and when it ended the last, by the clock of {@link SeqwatchChanges}. */
    long deferrer;
    long deferredUntil;
    volatile SeqwatchChanges.Log changes;
    /** It is a clone, or was deserialized. */
    boolean isCopy;
    /** It is a mock with no real code behind it. */
    boolean isMock;
    /** It is of a generated class, and its maker is known to run the real code on it. */
    boolean runsRealCode;
    SeqwatchIdentity nextByHash;
    SeqwatchIdentity nextById;
    private int pins;
    private Object pinned;

    SeqwatchIdentity(Object object, ReferenceQueue<Object> queue, long id, int hash, int type) {
        super(object, queue);
        this.id = id;
        this.hash = hash;
        this.type = type;
    }

    /** One thread's unpin may overtake another's pin, so the count can be negative for a moment. */
    synchronized void pin(int change) {
        pins += change;
        pinned = pins > 0 ? get() : null;
    }

    SeqwatchChanges.Log changes() {
        if (changes != null) return changes;
        synchronized (this) {
            if (changes == null) changes = new SeqwatchChanges.Log();
            return changes;
        }
    }

    boolean isPinned() {
        return pinned != null;
    }

    @Override
    public int compareTo(SeqwatchIdentity other) {
        return Long.compare(id, other.id);
    }
}
