package java.lang;

import java.lang.ref.WeakReference;
import java.util.Arrays;

/** An open call of one thread, and its probes' token. There is one for each depth, used again and again. */
final class SeqwatchFrame {
    // How a call is kept from the core.
    static final int NOT = 0;
    /** A filter has passed its start. */
    static final int FILTERED = 1;
    /** It can reach no instance. */
    static final int IDLE = 2;
    // For SeqwatchMachines.
    static final int STEP = 3;
    static final int BIRTH = 4;
    /** Its machines are in a call on its object already. */
    static final int INNER = 5;
    /** It is on the thread's path. */
    static final int MESSAGE = 6;
    // For SeqwatchHotPlaces.
    static final int SPARED = 7;
    static final int POSTPONED = 8;

    private static final long[] NO_BITS = {};
    private static final Object[] NO_REFERENCES = {};

    final SeqwatchCalls calls;
    final SeqwatchFrame outer;
    final int depth;
    SeqwatchFrame inner;

    SeqwatchLink link;
    Object receiver;
    /** The identity of the receiver, or of an earlier one at this depth. */
    SeqwatchIdentity identity;
    /** The link of the call site, if the call was seen there. */
    SeqwatchLink origin;
    Object sender;
    long[] bits = NO_BITS;
    Object[] references = NO_REFERENCES;
    /** How many of the values are in use: the arguments, and then a filter's snapshot. */
    int count;

    /** The nearest call of a proxy that a call beneath this one could be the forwarding of. */
    SeqwatchFrame proxy;
    /** How many objects the thread held before this call. */
    int heldBefore;
    /** The core has heard of the call, and has yet to hear of its end. */
    boolean reported;
    /** A later probe has taken the call over: the callee's, or that of a proxy's target. */
    boolean passedOn;
    /** It is a call site's, and its callee has not been entered. */
    boolean isAnnounced;
    /** It was that, and is now the callee's. */
    boolean isTakenOver;
    boolean throughProxy;
    /** How many calls mocks had answered when it began. */
    long mockedBefore;
    /** When it began, by the clock of {@link SeqwatchChanges}. */
    long since;
    /** A constructor that is in its {@code super(..)} or {@code this(..)}, unless that has thrown. */
    boolean delegating;
    /** A constructor that the outer frame's delegated to. */
    boolean chained;
    /** The call is over, but there was no stack or heap left to say so. */
    boolean abandoned;
    /** It had returned then, with this result, which the compiled tier could not take. */
    boolean hasReturned;
    long resultBits;
    Object result;
    /** It is a constructor, or beneath one. */
    boolean inConstructor;
    /** It or a call around it is one in which tasks matter. */
    boolean handsOn;
    /** It is the call of a proxy with no target, and no mock's. */
    boolean hasNoTarget;
    /** A proxy has handed a task on in this call, and has not forwarded it. */
    boolean isPutOff;
    /** For a function that may suspend, what is given its outcome, and its coroutine unless that cannot be followed. */
    Object continuation;
    SeqwatchCoroutine coroutine;
    /** The same continuation once the call has suspended. A coroutine that the program drops must be collected. */
    WeakReference<Object> awaited;

    // For SeqwatchDeferrals.
    boolean deferred;
    /** How it was deferred, also once it is no longer. */
    int kept;
    /** It is never reported, and is open only so that a {@code super} call continues it. */
    boolean leftOut;
    /** The track of its {@link #identity} is open for it, with this step. */
    boolean claims;
    SeqwatchStep step;
    /** The thread owned the receiver when the call began, and counts the call among its visits. */
    boolean owns;
    /** 1 if that visit is inside another. */
    int nested;
    /** If the thread did not own the receiver, what its identity said then of deferred calls. */
    long stamp;

    SeqwatchFrame(SeqwatchCalls calls, SeqwatchFrame outer) {
        this.calls = calls;
        this.outer = outer;
        depth = outer == null ? 0 : outer.depth + 1;
    }

    void open(SeqwatchLink link, Object receiver, Object sender) {
        if (link.arity > bits.length) {
            references = new Object[link.arity];
            bits = new long[link.arity];
        }
        // Storing a reference costs a barrier, and a loop brings the same link each time.
        if (this.link != link) this.link = link;
        this.receiver = receiver;
        if (sender != null && link.hasSender) this.sender = sender;
        else this.sender = null;
        if (link.atCallee) origin = null;
        else if (origin != link) origin = link;
        count = 0;
        reported = passedOn = throughProxy = delegating = chained = abandoned = leftOut = false;
        inConstructor = outer.inConstructor | link.isConstructor;
        handsOn = outer.handsOn | link.handsOn;
        hasNoTarget = isPutOff = isAnnounced = isTakenOver = false;
        nested = 0;
        kept = NOT;
    }

    /** For the callee of an announced call. */
    SeqwatchFrame reopen(SeqwatchLink callee) {
        link = callee;
        count = 0;
        isAnnounced = false;
        isTakenOver = true;
        handsOn |= callee.handsOn;
        return this;
    }

    /** Whether a later probe of the same call has nothing to do. */
    boolean isTaken() {
        return reported || deferred || leftOut;
    }

    /** Whether it is reported or on a path, so that it has the identity of its receiver. */
    boolean isKnown() {
        return reported || deferred && kept == MESSAGE;
    }

    void widen(int width) {
        if (width <= bits.length) return;
        references = Arrays.copyOf(references, width);
        bits = Arrays.copyOf(bits, width);
    }

    void add(long value) {
        bits[count++] = value;
    }

    void add(Object value) {
        if (link.tag(count) != SeqwatchSlots.UNKNOWN) references[count] = value;
        count++;
    }

    /** Takes what an earlier probe of the same call knew of the caller. */
    void takeOver(SeqwatchFrame earlier) {
        earlier.passedOn = true;
        earlier.isAnnounced = false;
        origin = earlier.origin;
        sender = earlier.sender;
    }

    boolean awaits(Object resumed) {
        return continuation == resumed || awaited != null && awaited.refersTo(resumed);
    }

    /** Lets go of the program's objects. */
    void clear() {
        if (owns) identity.notes.visits--;
        owns = false;
        if (continuation != null) {
            if (coroutine != null && coroutine.base == this) coroutine.release();
            continuation = coroutine = null;
        }
        if (awaited != null) awaited = null;
        if (hasReturned) result = null;
        hasReturned = false;
        receiver = sender = null;
        for (int index = 0; index < count; index++) references[index] = null;
    }
}
