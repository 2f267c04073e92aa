package java.lang;

import jdk.internal.vm.annotation.Contended;
import jdk.internal.vm.annotation.DontInline;

/** Where a call leads from a node of the machines' tables, as the core has said. A link keeps those of its calls, and is padded alike. */
@Contended
final class SeqwatchStep {
    // The outcomes that are no type of a new object.
    static final int OPEN = -1;
    static final int UNWANTED = -2;
    static final int FALSE = -3;
    static final int TRUE = -4;
    /** Less the type of the exception. */
    static final int THREW = -5;
    /** The answer for a step that is left to the core. */
    static final int REFUSED = -1;
    /** The answer if the stack is nearly full. */
    static final int UNKNOWN = -2;

    /** A link has more only if its objects are in very many states, and then it asks again for some. */
    private static final int MOST = 512;

    final int from;
    final int outcome;
    /** The id of the link that takes the call, which the one at its site need not be. */
    final int callee;
    /** The word of the next node. */
    final int to;
    /** The core's number for what it counts, or less than 0 for no step. */
    final int counts;
    final long moves;
    final boolean retires;
    /** For an open call, the steps at its end. The first is also for a result that is not wanted. */
    private SeqwatchStep ifFalse;
    private SeqwatchStep ifTrue;

    private SeqwatchStep(SeqwatchFrame frame, int from, int outcome) {
        this.from = from;
        this.outcome = outcome;
        callee = frame.link.id;
        long[] parts = new long[3];
        SeqwatchChannel channel = frame.calls.channel;
        channel.busy = true;
        try {
            counts = lower(callee, frame.origin == null ? -1 : frame.origin.id, from >>> SeqwatchTrack.ID_SHIFT, outcome, parts);
        } finally {
            channel.busy = false;
        }
        to = (int) parts[0];
        moves = parts[1];
        retires = parts[2] != 0;
    }

    private static native int lower(int link, int origin, int node, int outcome, long[] parts);

    /** For a call that begins or throws, or a birth that has ended. */
    static SeqwatchStep of(SeqwatchFrame frame, int from, int outcome) {
        SeqwatchLink keeper = frame.origin != null ? frame.origin : frame.link;
        SeqwatchStep step = keeper.firstStep;
        if (step != null && step.isFor(frame, from, outcome)) return step;
        SeqwatchStep[] known = keeper.steps;
        step = known[place(from, outcome, known)];
        return step != null && step.isFor(frame, from, outcome) ? step : learn(keeper, frame, from, outcome);
    }

    private boolean isFor(SeqwatchFrame frame, int from, int outcome) {
        return this.from == from && this.outcome == outcome && callee == frame.link.id;
    }

    private static int place(int from, int outcome, SeqwatchStep[] table) {
        return (from >>> SeqwatchTrack.ID_SHIFT) + outcome & table.length - 1;
    }

    /** Threads may lose each other's steps, which are then asked for again. */
    @DontInline
    private static SeqwatchStep learn(SeqwatchLink keeper, SeqwatchFrame frame, int from, int outcome) {
        SeqwatchStep step = new SeqwatchStep(frame, from, outcome);
        if (step.counts == UNKNOWN) return step;
        if (keeper.firstStep == null) return keeper.firstStep = step;
        SeqwatchStep[] known = keeper.steps;
        if (known == SeqwatchLink.NO_STEPS || known[place(step.from, step.outcome, known)] != null && known.length < MOST) {
            SeqwatchStep[] more = new SeqwatchStep[2 * known.length];
            for (SeqwatchStep kept : known) {
                if (kept != null) more[place(kept.from, kept.outcome, more)] = kept;
            }
            keeper.steps = known = more;
        }
        return known[place(step.from, step.outcome, known)] = step;
    }

    /** The step that ends this open one. */
    SeqwatchStep end(SeqwatchFrame frame, long result) {
        boolean isWanted = frame.link.resultTag == 'Z';
        boolean isTrue = isWanted && result != 0;
        SeqwatchStep step = isTrue ? ifTrue : ifFalse;
        if (step != null) return step;
        step = new SeqwatchStep(frame, from, isTrue ? TRUE : isWanted ? FALSE : UNWANTED);
        return step.counts == UNKNOWN ? step : isTrue ? (ifTrue = step) : (ifFalse = step);
    }
}
