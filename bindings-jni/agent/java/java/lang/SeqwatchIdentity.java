package java.lang;

import java.lang.ref.ReferenceQueue;
import jdk.internal.misc.Unsafe;

/** The number by which the core knows an object. It keeps the object alive only while that is pinned. */
final class SeqwatchIdentity extends SeqwatchTrack implements Comparable<SeqwatchIdentity> {
    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long NOTES = MEMORY.objectFieldOffset(SeqwatchIdentity.class, "notes");

    final long id;
    final int hash;
    int type;
    /** Its constructor is running, or has thrown. */
    boolean unfinished;
    /** The core has heard of it, and so must hear of its death. */
    boolean wasSent;
    /** It is the iterator of a loop, and dies with it. */
    boolean confined;
    /** For reading. Most objects share a blank one. */
    SeqwatchNotes notes = SeqwatchNotes.BLANK;
    SeqwatchIdentity nextByHash;
    SeqwatchIdentity nextById;

    SeqwatchIdentity(Object object, ReferenceQueue<Object> queue, long id, int hash, int type) {
        super(object, queue);
        this.id = id;
        this.hash = hash;
        this.type = type;
    }

    /** The id, for the core. */
    long send() {
        if (!wasSent) SeqwatchIdentities.send(this);
        return id;
    }

    /** For writing. */
    SeqwatchNotes ownNotes() {
        if (notes == SeqwatchNotes.BLANK) MEMORY.compareAndSetReference(this, NOTES, SeqwatchNotes.BLANK, new SeqwatchNotes());
        return notes;
    }

    void pin(int change) {
        ownNotes().pin(get(), change);
    }

    @Override
    public int compareTo(SeqwatchIdentity other) {
        return Long.compare(id, other.id);
    }
}
