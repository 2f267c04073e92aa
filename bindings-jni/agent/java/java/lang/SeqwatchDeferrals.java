package java.lang;

import jdk.internal.vm.annotation.DontInline;

/**
 * Keeps the calls of one thread from the core, and has the one way to fall back.
 *
 * <p>A call is <em>deferred</em> if the compiled tier takes it, if it can reach no instance, or if {@link SeqwatchHotPlaces}
 * spares it. It is reported after all, as it began, when its end is not sure to pass or when anything beneath it is reported.
 * So the deferred calls are always the innermost ones.
 */
final class SeqwatchDeferrals {
    final SeqwatchPostponed postponed;
    final SeqwatchFilters filters;
    /** How many calls are deferred now. */
    int open;

    private final SeqwatchChannel channel;
    /** A coroutine may be left at any time, so only a real thread keeps instances and paths. */
    private final boolean isThread;
    private SeqwatchCounts counts;
    private SeqwatchMachines machines;
    private SeqwatchPaths paths;
    private boolean hasFedMessage;

    SeqwatchDeferrals(SeqwatchChannel channel, long thread) {
        this.channel = channel;
        isThread = thread == SeqwatchThreads.currentId();
        filters = new SeqwatchFilters(channel, thread);
        postponed = new SeqwatchPostponed(channel);
    }

    /** Whether a call that is to be reported can wait. */
    boolean defer(SeqwatchFrame frame) {
        int kept = frame.kept = choose(frame);
        if (kept == SeqwatchFrame.NOT) return false;
        frame.deferred = true;
        open++;
        return true;
    }

    private int choose(SeqwatchFrame frame) {
        SeqwatchLink link = frame.link;
        if (link.suspends) {
            if (link.visits) filters.visit(frame);
            return SeqwatchFrame.NOT;
        }
        if (link.isMessage) return enterPath(frame) ? SeqwatchFrame.MESSAGE : SeqwatchFrame.NOT;
        if (link.mayBeIdle && isIdle(frame)) return SeqwatchFrame.IDLE;
        int spared = link.isPostponable || link.isOptional ? SeqwatchHotPlaces.choose(frame) : SeqwatchFrame.NOT;
        if (spared != SeqwatchFrame.NOT) return spared;
        if (link.isStep || link.mayStart) {
            return isThread && SeqwatchMachines.isWarm() ? machines(frame.calls).enter(frame) : SeqwatchFrame.NOT;
        }
        return link.countMask == 0 && filters.enter(frame) ? SeqwatchFrame.FILTERED : SeqwatchFrame.NOT;
    }

    private boolean enterPath(SeqwatchFrame frame) {
        if ((paths == null || paths.isEmpty()) && !(isThread && SeqwatchPaths.isWarm(frame.link))) return false;
        channel.busy = true;
        try {
            return paths(frame.calls).enter(frame, open);
        } finally {
            channel.busy = false;
        }
    }

    private boolean leavePath(SeqwatchFrame frame, long bits, Object value) {
        channel.busy = true;
        try {
            return paths.leave(frame, bits, value);
        } finally {
            channel.busy = false;
        }
    }

    /** Beneath a constructor, machines go by the nearest open call to tell whether an object is finished. */
    private static boolean isIdle(SeqwatchFrame frame) {
        boolean isLenient = frame.link.isPostponable || frame.link.isOptional;
        return (isLenient || !frame.inConstructor) && !SeqwatchInstanceCounts.mayReach(frame.link, frame.receiver);
    }

    private SeqwatchMachines machines(SeqwatchCalls calls) {
        return machines != null ? machines : (machines = new SeqwatchMachines(calls, counts()));
    }

    private SeqwatchPaths paths(SeqwatchCalls calls) {
        return paths != null ? paths : (paths = new SeqwatchPaths(calls, counts(), hasFedMessage));
    }

    private SeqwatchCounts counts() {
        return counts != null ? counts : (counts = new SeqwatchCounts(channel));
    }

    /** Whether a deferred constructor whose object now exists can wait further. */
    boolean constructing(SeqwatchFrame frame, Object self) {
        if (frame.kept != SeqwatchFrame.MESSAGE) return true;
        channel.busy = true;
        try {
            return paths.constructing(frame, self);
        } finally {
            channel.busy = false;
        }
    }

    /** Whether a deferred call that ends is over without the core. */
    boolean pass(SeqwatchFrame frame, boolean threw, long bits, Object value) {
        boolean passes = switch (frame.kept) {
            case SeqwatchFrame.FILTERED -> filters.leave(frame, threw, bits, value);
            case SeqwatchFrame.STEP -> threw ? machines.threw(frame, value) : machines.returned(frame, bits);
            case SeqwatchFrame.BIRTH -> !threw && machines.bear(frame, value);
            case SeqwatchFrame.MESSAGE -> !threw && leavePath(frame, bits, value);
            case SeqwatchFrame.SPARED, SeqwatchFrame.POSTPONED -> !threw && SeqwatchHotPlaces.pass(frame, value);
            default -> true;
        };
        if (passes) end(frame);
        return passes;
    }

    private void end(SeqwatchFrame frame) {
        frame.deferred = false;
        open--;
        if (frame.kept == SeqwatchFrame.FILTERED) filters.end(frame);
    }

    /** Reports the deferred calls, outermost first. None of them is beneath {@code frame}. */
    @DontInline
    void catchUp(SeqwatchFrame frame) {
        catchUpWithPath();
        for (int left = open; left > 0; frame = frame.outer) {
            if (frame.deferred) left--;
        }
        while (open > 0) {
            frame = frame.inner;
            if (!frame.deferred) continue;
            // Nothing was kept from the start of any other, so it is reported like one that begins now.
            frame.deferred = frame.kept == SeqwatchFrame.FILTERED || frame.kept == SeqwatchFrame.IDLE;
            try {
                if (!frame.reported) reportLate(frame);
            } finally {
                frame.deferred = true;
            }
            end(frame);
        }
    }

    /** Reports only the messages, before something happens that a scenario would take note of. */
    void catchUpWithPath() {
        if (paths == null || paths.isEmpty()) return;
        channel.busy = true;
        try {
            paths.catchUp();
        } finally {
            channel.busy = false;
        }
    }

    /** A constructor begins without its object, however far it has got by now. */
    private void reportLate(SeqwatchFrame frame) {
        Object built = frame.link.isConstructor ? frame.receiver : null;
        if (built != null) frame.receiver = null;
        call(frame);
        if (built != null) channel.constructing(frame, built);
    }

    /** Reports the start of a call, once the core has the instances that it may reach. */
    void call(SeqwatchFrame frame) {
        if (frame.link.diagrams != 0) {
            hasFedMessage = true;
            if (paths != null) paths.noteFeeding();
        }
        if (frame.link.machines != 0) surrender(frame, null);
        channel.call(frame);
    }

    /** The same for its end. */
    void exit(SeqwatchFrame frame, boolean threw, long bits, Object value) {
        if (frame.link.machines != 0) surrender(frame, threw ? null : value);
        channel.exit(frame, threw, bits, value);
    }

    private void surrender(SeqwatchFrame frame, Object result) {
        channel.busy = true;
        try {
            if (frame.claims) SeqwatchLoans.giveUp(frame);
            // A birth reaches no instance that the tier has through its receiver.
            if (!frame.link.mayStart) SeqwatchLoans.surrender(frame.receiver);
            for (int index = 0; index < frame.link.arity; index++) SeqwatchLoans.surrender(frame.references[index]);
            SeqwatchLoans.surrender(result);
        } finally {
            channel.busy = false;
        }
    }

    /** Tells the core, through a busy thread's channel, what has been counted since the last time. */
    void reportPassed(SeqwatchChannel by) {
        filters.report(by);
        if (counts != null) counts.report();
    }

    /** Ends the thread, which is dead or which the end of the run has overtaken, through a busy thread's channel. */
    void endThread(SeqwatchCalls calls, SeqwatchChannel by, String name) {
        if (machines != null) {
            for (SeqwatchFrame frame = calls.root.inner; frame != null; frame = frame.inner) {
                SeqwatchIdentity claimed = frame.identity;
                if (frame.claims && claimed != null) SeqwatchLoans.recall(claimed);
            }
        }
        if (paths != null) paths.end(by, name);
        else by.endThread(channel, name);
    }

    /** Frees what a dead thread left. */
    void dispose() {
        if (machines != null) machines.dispose();
        channel.dispose();
    }
}
