package java.lang;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import jdk.internal.misc.Unsafe;

/**
 * The instances of machines that the compiled tier has of one object: a node of the core's tables, and the last transitions.
 *
 * <p>One thread, the holder, takes all their steps. Any thread may {@link SeqwatchLoans#recall} them, so all is changed
 * under a lock in the {@link #word}. It is a spin lock, since a virtual thread must not be unmounted while it holds it.
 */
abstract class SeqwatchTrack extends WeakReference<Object> {
    /** The holder is in a call on the object, and the node is that from before it. */
    static final int OPEN = 1;
    static final int LOCKED = 2;
    /** The instances were recalled during such a call, which its thread has yet to notice. */
    static final int RECALLED = 3;
    static final int STATUS = 3;
    // The parts of the core's `Node`.
    static final int DISPOSABLE = 4;
    static final int HAS_PARENT = 8;
    static final int LENT_SHIFT = 4;
    static final int ID_SHIFT = 7;
    static final int INSTANCES = 4;

    private static final int PATIENT_TURNS = 10_000;
    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long WORD = MEMORY.objectFieldOffset(SeqwatchTrack.class, "word");
    private static final long KIN = MEMORY.objectFieldOffset(SeqwatchTrack.class, "kin");

    /** The node and the status. A plain store frees the lock, after a {@link #fence}: a call could overflow the stack. */
    int word;
    SeqwatchMachines.Holder holder;
    /** So many more calls go to the core before the instances are borrowed again. */
    byte patience;
    SeqwatchKin kin;
    /** The first instance's {@link SeqwatchHistory}. */
    private long latest;
    private long older;

    SeqwatchTrack(Object object, ReferenceQueue<Object> queue) {
        super(object, queue);
    }

    static int lent(int word) {
        return word >>> LENT_SHIFT & (1 << ID_SHIFT - LENT_SHIFT) - 1;
    }

    static void fence() {
        MEMORY.storeFence();
    }

    /** Lets the system run another thread, but keeps a virtual one mounted. */
    private static native void pause();

    /** Waits for a spin lock. If that takes long, its holder may be a virtual thread that needs this one's carrier. */
    static void await(int turn) {
        if (turn < PATIENT_TURNS) pause();
        else Thread.yield();
    }

    final int currentWord() {
        return MEMORY.getIntVolatile(this, WORD);
    }

    final boolean tryLock(int expected) {
        return MEMORY.compareAndSetInt(this, WORD, expected, LOCKED);
    }

    /** Gives the word as it was. */
    final int lock() {
        for (int turn = 0; ; await(turn++)) {
            int seen = currentWord();
            if (seen != LOCKED && tryLock(seen)) return seen;
        }
    }

    final SeqwatchKin ownKin() {
        if (kin == null) MEMORY.compareAndSetReference(this, KIN, null, new SeqwatchKin());
        return kin;
    }

    /** Whether the tier has an instance that holds the object, its own or another object's. */
    final boolean isHeld() {
        return word != 0 || kin != null && kin.firstChild != null;
    }

    /** Whether the histories have room for a move of 16 bits for each instance. */
    final boolean fits(long moves) {
        if (!SeqwatchHistory.fits(latest, (char) moves)) return false;
        long[] further = kin == null ? null : kin.histories;
        for (int at = 0; further != null && at < further.length && (moves >>>= Character.SIZE) != 0; at += 2) {
            if (!SeqwatchHistory.fits(further[at], (char) moves)) return false;
        }
        return true;
    }

    final void remember(long moves) {
        long[] further = moves >>> Character.SIZE == 0 ? null : ownKin().historiesFor(moves >>> Character.SIZE);
        if ((char) moves != 0) {
            long before = latest;
            latest = SeqwatchHistory.latest(older, before, (char) moves);
            older = SeqwatchHistory.older(older, before, (char) moves);
        }
        for (int at = 0; (moves >>>= Character.SIZE) != 0; at += 2) {
            if ((char) moves == 0) continue;
            long before = further[at];
            further[at] = SeqwatchHistory.latest(further[at + 1], before, (char) moves);
            further[at + 1] = SeqwatchHistory.older(further[at + 1], before, (char) moves);
        }
    }

    final boolean isUnmoved() {
        return latest == 0 && (kin == null || kin.histories == null);
    }

    /** Lists the history of each instance. */
    final void describe(long[] into, int at) {
        SeqwatchHistory.describe(older, latest, into, at);
        long[] further = kin == null ? null : kin.histories;
        for (int index = 0; further != null && index < further.length; index += 2) {
            SeqwatchHistory.describe(further[index + 1], further[index], into, at += SeqwatchHistory.DESCRIBED);
        }
    }

    /** For an object that is left without instances. */
    final void forget() {
        latest = older = 0;
        if (kin != null) kin.forget(this);
    }
}
