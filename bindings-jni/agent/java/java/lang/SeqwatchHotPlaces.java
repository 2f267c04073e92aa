package java.lang;

import jdk.internal.vm.annotation.DontInline;

/**
 * Leaves out the calls that the bundled specs can do without, where a place makes them by the million. Those are no checks.
 * The core's {@code postponement} and {@code may_sample} have the rules.
 *
 * <p>Most such calls get no frame. The token is then null, or else the receiver of a call that may end an iterator, or the
 * link of a constructor.
 */
final class SeqwatchHotPlaces {
    /** Says that the call needs a frame. */
    static final Object FRAME = new Object();

    /** So many objects of a link are all followed. */
    private static final int HOT = 50_000;
    /** So many calls of a sampled link are all checked. After n times as many, one in n is. */
    private static final int UNTHINNED = 20_000;

    private static boolean hasLeftOutUnseen;

    private SeqwatchHotPlaces() {}

    /** The token of a call that is left out, for a link that {@link SeqwatchLink#mayBeSpared} or is sampled. */
    static Object spare(SeqwatchCalls calls, SeqwatchLink link, Object receiver) {
        if (link.isSampled) return sample(calls, link, receiver);
        if (link.uses < HOT) {
            link.uses++;
            return FRAME;
        }
        if (SeqwatchIdentities.find(receiver) != null || calls.expects(link)) return FRAME;
        if (link.isConstructor) return link.atCallee && !link.delegatesToOwn ? link : null;
        // Only the JDK's iterators are postponed, and their calls are reported where they are made.
        return link.mayEndIterator && !link.atCallee && link.mode == SeqwatchLink.REPORT ? receiver : null;
    }

    /** Thins out the calls, so that their cost grows with the logarithm of their number. */
    private static Object sample(SeqwatchCalls calls, SeqwatchLink link, Object receiver) {
        if (link.mode == SeqwatchLink.ANNOUNCE) {
            if (link.uses >= UNTHINNED) return null;
            link.uses++;
        }
        if (link.mode != SeqwatchLink.REPORT) return FRAME;
        // It may be part of an override's call that has no frame.
        if (link.isSuper) return hasLeftOutUnseen && !calls.expects(link) ? null : FRAME;
        SeqwatchFrame top = calls.top;
        if (link.uses + 1 >= link.nextSample || top.proxy != null || calls.expects(link)) return FRAME;
        if (!calls.channel.deferrals.filters.leaveOut(link, top.receiver == receiver ? 1 : 0)) return FRAME;
        if (!hasLeftOutUnseen) hasLeftOutUnseen = true;
        link.uses++;
        return null;
    }

    /** The same for a call that has a frame. */
    static boolean isLeftOut(SeqwatchFrame frame) {
        SeqwatchLink link = frame.link;
        long uses = ++link.uses;
        if (uses < link.nextSample) return frame.calls.channel.deferrals.filters.leaveOut(link, frame.outer.receiver == frame.receiver ? 1 : 0);
        link.nextSample = uses + uses / UNTHINNED;
        return false;
    }

    /** Says how a call that has a frame is kept from the core, if it is. */
    static int choose(SeqwatchFrame frame) {
        SeqwatchLink link = frame.link;
        if (link.uses < HOT) {
            if (!link.mayBeSpared) link.uses++;
            return SeqwatchFrame.NOT;
        }
        if (link.isPostponable) return SeqwatchFrame.POSTPONED;
        return SeqwatchIdentities.find(frame.receiver) == null ? SeqwatchFrame.SPARED : SeqwatchFrame.NOT;
    }

    /** Whether such a call that returns is over without the core. */
    static boolean pass(SeqwatchFrame frame, Object value) {
        SeqwatchDeferrals deferrals = frame.calls.channel.deferrals;
        if (frame.kept == SeqwatchFrame.POSTPONED) {
            if (value == null || SeqwatchIdentities.find(value) != null || !deferrals.filters.leaveOut(frame.link, 0)) return false;
            deferrals.postponed.add(frame, value);
        } else if (frame.link.isConstructor && !frame.chained) {
            deferrals.filters.leaveOut(frame.link, 0);
        }
        return true;
    }

    /** A call without a frame has returned false, or its constructor's object. One that a subclass's called is not counted. */
    @DontInline
    static void returned(Object token, Object made) {
        try {
            SeqwatchCalls calls = SeqwatchThreads.current();
            if (calls == null) return;
            if (!(token instanceof SeqwatchLink link)) calls.channel.deferrals.postponed.forget(token);
            else if (calls.typeOf(made) == link.type) calls.channel.deferrals.filters.leaveOut(link, 0);
        } catch (VirtualMachineError exhausted) {
            // The program keeps its own result.
        }
    }
}
