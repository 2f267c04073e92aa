package java.lang;

import java.lang.ref.WeakReference;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** One thread's open calls. It turns what several probes see of one call into one pair of events. */
final class SeqwatchCalls {
    /** Frames deeper than this are not kept for the next call, or one overflow would hold megabytes for good. */
    private static final int KEPT = 1024;
    /** Four times what an open call takes of the heap. */
    private static final int HEAP_PER_FRAME = 768;

    final long threadId;
    final SeqwatchChannel channel;
    private final SeqwatchDeferrals deferrals;
    final SeqwatchFrame root = new SeqwatchFrame(this, null);
    SeqwatchFrame top = root;
    /** How many calls mocks have answered, watched or not. */
    long mocked;
    /** The object that an executor is being given. */
    Object handing;
    /** Its task, until the executor has refused it. */
    SeqwatchTask handingTask;
    /** The queue that the thread's task has taken from, and has put nothing into since. */
    Object takenFrom;
    /** The depth of the innermost call that was open as the thread entered its task. */
    private int taskDepth;

    SeqwatchCalls(long threadId) {
        this.threadId = threadId;
        channel = new SeqwatchChannel(threadId);
        deferrals = channel.deferrals;
    }

    /** Whether the thread's real stack holds that many activations of the constructor of this site. */
    private static native boolean isRunning(int site, int activations);

    /** Whether the second type is a proper supertype of the first. */
    private static native boolean inherits(int type, int supertype);

    /** Whether an object of the type {@code target} can be what a proxy's call, given by its link's id, is meant for. */
    private static native boolean standsFor(int link, int proxy, int target);

    /** Whether the JDK's code on top of the stack is loading, linking or initialising a class. */
    private static native boolean servesTheJvm();

    /** Whether a call is an event, for the links that cannot tell from the receiver's class alone. */
    @DontInline
    boolean admits(SeqwatchLink link, Object receiver) {
        channel.busy = true;
        try {
            return link.inPlatform ? !servesTheJvm() : isReal(link, receiver);
        } finally {
            channel.busy = false;
        }
    }

    /**
     * An object of a proxy class is a real one from the first time that it runs the program's code on itself when it
     * could have forwarded the call. While it is being constructed, even a proxy that has a target does that. A final
     * method says nothing either way, so it counts only if the object's maker has told what it is.
     */
    private boolean isReal(SeqwatchLink link, Object receiver) {
        SeqwatchIdentity identity = SeqwatchIdentities.of(receiver);
        if (identity.type == link.type) return true;
        if (link.isNotOverridable && !identity.notes.runsRealCode || top.inConstructor && (identity.unfinished || isBuilding(receiver))) return false;
        if (identity.type != SeqwatchLinks.typeOf(receiver).type) return false;
        identity.type = link.type;
        return true;
    }

    /** A deferred constructor leaves no mark on its object. */
    private boolean isBuilding(Object object) {
        SeqwatchFrame frame = top;
        while (frame.inConstructor && !(frame.link.isConstructor && frame.receiver == object)) frame = frame.outer;
        return frame.inConstructor;
    }

    int depth() {
        return top.depth;
    }

    /** Whether a call that has begun in the thread's present task may be part of a scenario or an activity. */
    boolean isInScenario() {
        return top.handsOn && top.depth > taskDepth;
    }

    /** Whether work that the thread hands on now belongs to anything. */
    boolean hasCause() {
        return isInScenario() || channel.task != null && channel.task != SeqwatchTask.NONE;
    }

    void noteHandingOn() {
        if (top.proxy != null && !isMock(top.proxy)) top.proxy.isPutOff = true;
    }

    /** Gives the depth of the task that it was in. */
    int enterTask(SeqwatchTask task, int depth) {
        int before = taskDepth;
        taskDepth = depth;
        channel.task = task;
        channel.handed = null;
        takenFrom = null;
        return before;
    }

    /** Whether the innermost call may be on its way into this link's method. */
    boolean expects(SeqwatchLink link) {
        return top != root && (top.delegating || top.link.method == link.method && !top.link.atCallee);
    }

    /** Whether the call may reach an instance, now or once the thread's postponed calls are reported. */
    boolean mayReach(SeqwatchLink link, Object receiver) {
        return SeqwatchInstanceCounts.mayReach(link, receiver) || link.isBarrier && deferrals.postponed.holds(receiver);
    }

    /** The link that tells the type of an object's class, and whether a spec may cover it. */
    SeqwatchLink linkOfClass(Object object) {
        SeqwatchLink known = SeqwatchLinks.known(SeqwatchLinks.TYPES, object.getClass());
        return known != null ? known : channel.link(SeqwatchLinks.TYPES, object.getClass());
    }

    int typeOf(Object object) {
        return linkOfClass(object).type;
    }

    /** The call that has claimed an object. Another thread may ask, with the object's track locked. */
    SeqwatchFrame claimOf(SeqwatchIdentity object) {
        SeqwatchFrame frame = root.inner;
        while (frame != null && !(frame.claims && frame.identity == object)) frame = frame.inner;
        return frame;
    }

    /**
     * The frame that takes the arguments. It is not open until {@link #start}, unless it only announces a call. The callee then
     * takes it over, and the call site's probe finds it closed.
     */
    SeqwatchFrame prepare(SeqwatchLink link, Object receiver, Object sender) {
        SeqwatchFrame site = top;
        if (site.isAnnounced && link.mayTakeOver && site.receiver == receiver && site.link.method == link.method) {
            return site.reopen(link);
        }
        boolean chained = (top.delegating || top.abandoned) && settle(link);
        SeqwatchFrame frame = top.inner;
        if (frame == null) frame = top.inner = newFrame();
        frame.open(link, receiver, sender);
        frame.chained = chained;
        if (link.onlyAnnounces) {
            frame.isAnnounced = true;
            push(frame, top.proxy);
        }
        return frame;
    }

    private void push(SeqwatchFrame frame, SeqwatchFrame proxy) {
        frame.mockedBefore = mocked;
        frame.since = SeqwatchChanges.now();
        if (frame.proxy != proxy) frame.proxy = proxy;
        if (top != frame) top = frame;
    }

    /** An endless recursion must end as it does unwatched, and not by filling a small heap with these. */
    @DontInline
    private SeqwatchFrame newFrame() {
        if (top.depth >= KEPT && top.depth > Runtime.getRuntime().maxMemory() / HEAP_PER_FRAME) throw new StackOverflowError();
        return new SeqwatchFrame(this, top);
    }

    /** Closes the calls that ended unseen, and says whether the new one is the top constructor's delegate. */
    @DontInline
    private boolean settle(SeqwatchLink link) {
        boolean constructs = link.isConstructor && link.atCallee;
        while (top.delegating || top.abandoned) {
            if (!top.abandoned) {
                if (constructs && link.method == top.link.delegate) return true;
                // A constructor without a probe lies between, and it may have thrown.
                if (isTopRunning(link)) return constructs && link.type != top.link.type && topInherits(link);
            }
            closeThrowing(null);
        }
        return false;
    }

    private boolean isTopRunning(SeqwatchLink entering) {
        int site = top.link.site;
        int activations = entering.site == site ? 1 : 0;
        for (SeqwatchFrame frame = top; frame != root; frame = frame.outer) {
            if (frame.link.site == site) activations++;
        }
        channel.busy = true;
        try {
            return isRunning(site, activations);
        } finally {
            channel.busy = false;
        }
    }

    private boolean topInherits(SeqwatchLink link) {
        channel.busy = true;
        try {
            return inherits(top.link.type, link.type);
        } finally {
            channel.busy = false;
        }
    }

    /** Opens the call, and gives its token: null if it only continues the call around it. */
    @DontInline
    SeqwatchFrame start(SeqwatchFrame frame) {
        if (!frame.link.isPlain || frame.outer.proxy != null || !frame.isTakenOver && mayContinue(frame)) return startInFull(frame);
        push(frame, null);
        // Should reporting overflow the stack, the program never gets the token.
        frame.abandoned = true;
        if (!deferrals.defer(frame)) report(frame);
        frame.abandoned = false;
        return frame;
    }

    /** The same for a call that may be part of another, or needs more than to be deferred or reported. */
    @DontInline
    private SeqwatchFrame startInFull(SeqwatchFrame frame) {
        top = frame.outer;
        SeqwatchLink link = frame.link;
        if (link.suspends && SeqwatchCoroutines.resumes(frame) || !frame.isTakenOver && continues(frame)) {
            frame.clear();
            return null;
        }
        if (link.isBarrier && link.mode != SeqwatchLink.ANNOUNCE) deferrals.postponed.reportBefore(frame);
        SeqwatchFrame proxy = top.proxy;
        if (proxy != null && link.mode != SeqwatchLink.ANNOUNCE && link.shape == proxy.link.shape
                && forwards(proxy.link, link)) {
            // One proxy with no target may stand in front of another.
            if (proxy.hasNoTarget && link.mode == SeqwatchLink.DEFER) {
                frame.clear();
                return null;
            }
            // Its target's class has loaded only now.
            if (proxy.hasNoTarget) SeqwatchLinks.forget(proxy.link.site);
            frame.takeOver(proxy);
            frame.throughProxy = true;
            proxy = null;
        }
        push(frame, link.mode == SeqwatchLink.DEFER ? frame : proxy);
        frame.abandoned = true;
        if (link.mode == SeqwatchLink.WAIT) report(frame);
        else if (link.isSampled && link.mode == SeqwatchLink.REPORT && SeqwatchHotPlaces.isLeftOut(frame)) frame.leftOut = true;
        else if (link.mode == SeqwatchLink.REPORT && !deferrals.defer(frame)) report(frame);
        if (link.hasNoTarget && !isMock(frame)) {
            frame.hasNoTarget = true;
            report(frame);
        }
        if (link.suspends) SeqwatchCoroutines.begin(frame);
        frame.abandoned = false;
        return frame;
    }

    private static boolean isMock(SeqwatchFrame frame) {
        SeqwatchIdentity identity = SeqwatchIdentities.find(frame.receiver);
        return identity != null && (identity.notes.isMock || identity.notes.runsRealCode);
    }

    /** Moves the calls from {@code base} on, which suspend, to a new thread of this id. */
    SeqwatchCalls split(SeqwatchFrame base, long id) {
        SeqwatchCalls moved = new SeqwatchCalls(id);
        moved.root.handsOn = base.outer.handsOn;
        moved.enterTask(channel.task, base.depth - 1 > taskDepth ? -1 : 0);
        moved.mocked = mocked;
        for (SeqwatchFrame frame = base; frame != top.inner; frame = frame.inner) {
            // A proxy that has yet to forward its call may never do so.
            if (frame == top && frame.link.mode == SeqwatchLink.DEFER && !frame.reported) report(frame);
            if (frame.reported) moved.adopt(frame);
        }
        int count = moved.top.depth;
        while (top != base.outer) {
            SeqwatchFrame frame = top;
            if (frame.reported) channel.slots.release(frame.heldBefore);
            if (frame.owns) SeqwatchFilters.share(frame.identity);
            top = frame.outer;
            frame.clear();
        }
        if (count > 0) channel.suspend(count, id);
        // Its state must not wait in the core for an event that may never come.
        moved.channel.peer();
        return moved;
    }

    private void adopt(SeqwatchFrame original) {
        SeqwatchFrame frame = top = prepare(original.link, original.receiver, null);
        frame.identity = original.identity;
        frame.origin = original.origin;
        frame.hasNoTarget = original.hasNoTarget;
        frame.awaited = new WeakReference<>(original.continuation);
        frame.reported = true;
    }

    /** Ends the calls of a coroutine whose outcome a continuation is being given. */
    void endWaiting(Object continuation, boolean threw, Object outcome) {
        while (top != root && top.awaits(continuation)) close(threw, 0, outcome);
    }

    /** Reports a call that a mock is answering, unless a probe has seen it. */
    void reportMocked(SeqwatchLink link, Object mock) {
        if (top.receiver == mock) return;
        SeqwatchFrame frame = top = prepare(link, mock, null);
        try {
            frame.count = link.arity;
            report(frame);
        } finally {
            close(false, 0, null);
        }
    }

    @DontInline
    private boolean forwards(SeqwatchLink proxy, SeqwatchLink target) {
        if (proxy.forwardsTo == target.type) return true;
        channel.busy = true;
        try {
            if (!standsFor(proxy.id, proxy.type, target.type)) return false;
        } finally {
            channel.busy = false;
        }
        proxy.forwardsTo = target.type;
        return true;
    }

    @DontInline
    private void report(SeqwatchFrame frame) {
        frame.since = SeqwatchChanges.tick();
        deferrals.catchUp(frame);
        if (frame.link.mode != SeqwatchLink.WAIT) deferrals.call(frame);
        else if (frame.outer != root) channel.waiting(frame);
    }

    /** For the call whose event the core is judging. A static method's class has no identity. */
    boolean overlapped(SeqwatchIdentity object) {
        if (top == root) return false;
        if (object == null) return deferrals.filters.overlapped(top);
        long since = top.since;
        return (object.get() == top.receiver ? deferrals.filters.overlapped(top) : SeqwatchChanges.hasDeferred(object, since))
            || SeqwatchChanges.hasUnwatched(object, since);
    }

    /** A mock's own call is reported when it is over, and is not yet among these at its first event. */
    long mockedSoFar() {
        return top == root || top.reported ? mocked : top.mockedBefore;
    }

    private boolean mayContinue(SeqwatchFrame frame) {
        return top != root && top.link.method == frame.link.method && top.receiver == frame.receiver;
    }

    /** Joins a callee's probe to its call site's. True if the call has been reported, there or by an override. */
    private boolean continues(SeqwatchFrame frame) {
        SeqwatchLink link = frame.link;
        if (!mayContinue(frame)) return false;
        if (link.atCallee && !top.link.atCallee && !top.passedOn) {
            frame.takeOver(top);
            return top.isTaken();
        }
        return link.isSuper && top.isTaken();
    }

    @DontInline
    void constructing(SeqwatchFrame frame, Object self) {
        if (frame.depth > top.depth) return;
        frame.delegating = false;
        while (top != frame) closeUnseen(null);
        if (frame.deferred && !deferrals.constructing(frame, self)) deferrals.catchUp(frame);
        if (frame.deferred) frame.receiver = self;
        else channel.constructing(frame, self);
    }

    /** The frame must be open. */
    @ForceInline
    void end(SeqwatchFrame frame, boolean threw, long bits, Object value) {
        if (frame != top || threw || !frame.link.endsPlainly(bits)) unwind(frame, threw, bits, value);
        else close(false, bits, value);
    }

    @DontInline
    private void unwind(SeqwatchFrame frame, boolean threw, long bits, Object value) {
        if (frame.coroutine != null && !threw && SeqwatchCoroutines.isSuspension(value)) {
            SeqwatchCoroutines.suspend(frame);
            return;
        }
        while (top != frame) closeUnseen(threw ? value : null);
        if (threw) closeThrowing(value);
        else if (!frame.link.suspends || !SeqwatchCoroutines.isSuspension(value)) closeReturning(bits, value);
        else close(true, 0, value);
    }

    private void closeReturning(long bits, Object value) {
        SeqwatchLink link = top.link;
        Object receiver = top.receiver;
        // A mock of a collection has the class of a real one, and gives null or an iterator that the program holds.
        boolean isFresh = link.opensLoop && SeqwatchIdentities.find(value) == null;
        close(false, bits, value);
        if (isFresh) SeqwatchLoops.opened(value);
        if (link.mayEndIterator && bits == 0) deferrals.postponed.forget(receiver);
        if (link.testsLoop && bits == 0) SeqwatchLoops.ended(channel, receiver);
    }

    /** No handler can catch what a constructor's delegate throws, so the constructor ends with it. */
    private void closeThrowing(Object thrown) {
        boolean chained;
        do {
            chained = top.chained && !top.hasReturned;
            closeUnseen(thrown);
        } while (chained);
    }

    /** Closes a call whose end had no probe, or no room to be reported. */
    private void closeUnseen(Object thrown) {
        if (top.hasReturned) close(false, top.resultBits, top.result);
        else close(true, 0, thrown);
    }

    private void close(boolean threw, long bits, Object value) {
        SeqwatchFrame frame = top;
        if (frame.deferred ? !deferrals.pass(frame, threw, bits, value) : !frame.leftOut) reportEnd(frame, threw, bits, value);
        top = frame.outer;
        if (frame.depth % KEPT == 0) frame.inner = null;
        frame.clear();
    }

    @DontInline
    private void reportEnd(SeqwatchFrame frame, boolean threw, long bits, Object value) {
        if (frame.deferred) deferrals.catchUp(frame);
        if (!frame.reported && !frame.passedOn) reportUnclaimed(frame, threw, value);
        if (frame.reported && frame.link.mode == SeqwatchLink.WAIT) channel.woke(frame);
        // A call that was taken for one without a target has no known end, so its checks are left open.
        else if (frame.hasNoTarget && frame.passedOn) channel.exit(frame, true, 0, null);
        else if (frame.reported) deferrals.exit(frame, threw, bits, value);
    }

    /**
     * Reports, now that it is over, a call that no code of the program took: a proxy had no target, or a mocking
     * library that rewrites classes answered ahead of the callee's probe.
     */
    private void reportUnclaimed(SeqwatchFrame frame, boolean threw, Object value) {
        if (frame.link.mode == SeqwatchLink.DEFER) {
            if (frame.origin == null || !frame.origin.stubs) report(frame);
        } else if (frame.link.mode == SeqwatchLink.ANNOUNCE && (!threw || value instanceof Exception)) {
            deferrals.catchUp(frame);
            channel.callMock(frame, frame.link.isConstructor && !threw ? value : frame.receiver);
        }
    }
}
