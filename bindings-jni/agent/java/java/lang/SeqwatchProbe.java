package java.lang;

import jdk.internal.vm.annotation.DontInline;

/**
 * What spliced code calls; the class-file crate documents the protocol. A token is a {@link SeqwatchFrame}, or null
 * for a call that is not watched, or one of {@link SeqwatchHotPlaces}.
 *
 * <p>The runtime lives in {@code java.lang} because every module and class loader can see that package. JDK classes
 * may hold probes too, so until a thread is marked busy the runtime uses none but those that are never spliced.
 *
 * <p>A program can have thousands of probes, and compiling the runtime into each costs more than calling it.
 */
public final class SeqwatchProbe {
    private SeqwatchProbe() {}

    /** The native side calls this once, for the sake of two frames of the JDK's on the stack. */
    private static void rebind() {
        rebindNatives();
    }

    private static native void rebindNatives();

    /** A method is entered. */
    public static Object enter(Object receiver, int site) {
        return call(receiver, null, site);
    }

    /** A call is about to be made. */
    @DontInline
    public static Object call(Object receiver, Object sender, int site) {
        Class<?> type = receiver == null ? Void.class : receiver.getClass();
        SeqwatchLink link = SeqwatchLinks.known(site, type);
        if (link != null && link.mode == SeqwatchLink.IGNORE) return null;
        SeqwatchCalls calls = SeqwatchThreads.current();
        if (calls == null || calls.channel.busy) return null;
        if (link == null) link = calls.channel.link(site, type);
        if (link.isAlwaysEvent) return calls.prepare(link, receiver, sender);
        if (link.onlyKnown && !calls.expects(link) && !calls.mayReach(link, receiver)) return null;
        if (link.mode == SeqwatchLink.IGNORE) return null;
        if ((link.inPlatform || link.isRealCode) && !calls.admits(link, receiver)) return null;
        if (link.mayBeSpared || link.isSampled) {
            Object token = SeqwatchHotPlaces.spare(calls, link, receiver);
            if (token != SeqwatchHotPlaces.FRAME) return token;
        }
        return calls.prepare(link, receiver, sender);
    }

    /** The next argument. */
    public static Object arg(Object token, int value) {
        return arg(token, (long) value);
    }

    /** The next argument. */
    public static Object arg(Object token, long value) {
        if (token instanceof SeqwatchFrame frame) frame.add(value);
        return token;
    }

    /** The next argument. */
    public static Object arg(Object token, float value) {
        return arg(token, (double) value);
    }

    /** The next argument. */
    public static Object arg(Object token, double value) {
        return arg(token, Double.doubleToRawLongBits(value));
    }

    /** The next argument. */
    public static Object arg(Object token, Object value) {
        if (token instanceof SeqwatchFrame frame) frame.add(value);
        return token;
    }

    /** The arguments are complete. */
    public static Object start(Object token) {
        if (!(token instanceof SeqwatchFrame prepared) || prepared.isAnnounced) return token;
        SeqwatchCalls calls = prepared.calls;
        SeqwatchFrame frame = calls.start(prepared);
        if (calls.channel.slots.news != null) SeqwatchNews.beforeCall(calls, frame);
        return frame;
    }

    /** The call returns nothing. */
    public static void returned(Object token) {
        returned(0L, token);
    }

    /** The call returns. */
    public static void returned(int value, Object token) {
        returned((long) value, token);
    }

    /** The call returns. */
    public static void returned(long value, Object token) {
        if (token != null) end(token, false, value, null);
    }

    /** The call returns. */
    public static void returned(float value, Object token) {
        returned((double) value, token);
    }

    /** The call returns. */
    public static void returned(double value, Object token) {
        returned(Double.doubleToRawLongBits(value), token);
    }

    /** The call returns. */
    public static void returned(Object value, Object token) {
        if (token != null) end(token, false, 0, value);
    }

    /** The call throws. */
    public static void threw(Throwable thrown, Object token) {
        if (token != null) end(token, true, 0, thrown);
    }

    /** A constructor is about to call {@code super(..)} or {@code this(..)}. */
    public static void delegating(Object token) {
        if (token instanceof SeqwatchFrame frame) frame.delegating = true;
    }

    /** That call has returned. */
    public static void delegated(Object self, Object token) {
        if (token instanceof SeqwatchFrame frame) frame.calls.constructing(frame, self);
    }

    /** A loop that has kept its iterator to itself is left early. */
    @DontInline
    public static void left(Object iterator, int site) {
        try {
            SeqwatchLoops.left(iterator, site);
        } catch (VirtualMachineError exhausted) {
            // The collector takes it.
        }
    }

    @DontInline
    private static void end(Object token, boolean threw, long bits, Object value) {
        if (!(token instanceof SeqwatchFrame frame)) {
            if (!threw && bits == 0) SeqwatchHotPlaces.returned(token, value);
            return;
        }
        try {
            // A call site's frame is closed already if its callee has taken it over.
            if (frame.depth > frame.calls.top.depth) return;
            frame.calls.end(frame, threw, bits, value);
        } catch (VirtualMachineError exhausted) {
            // The program keeps its own result or exception. The frame is closed once there is room.
            frame.abandoned = true;
            // The tier lets a call begin with less room than falling back takes. A contract must not be judged late.
            int kept = frame.kept;
            if (!threw && frame.depth <= frame.calls.top.depth && kept != SeqwatchFrame.NOT && kept != SeqwatchFrame.FILTERED) {
                frame.hasReturned = true;
                frame.resultBits = bits;
                frame.result = value;
            }
            return;
        }
        SeqwatchChannel channel = frame.calls.channel;
        if (channel.slots.news != null) SeqwatchNews.afterCall(channel, threw ? (Throwable) value : null);
    }
}
