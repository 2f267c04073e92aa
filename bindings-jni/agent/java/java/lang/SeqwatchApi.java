package java.lang;

import java.util.Arrays;
import java.util.function.Consumer;

/**
 * What the Java API's jar calls, by reflection, so that it needs nothing to compile or to load. The jar and the agent
 * may be of different releases, so the public methods here must stay as they are.
 */
public final class SeqwatchApi {
    /** One for each copy of the jar. */
    private static volatile Consumer<?>[] listeners = {};

    private SeqwatchApi() {}

    /** Lets a diagram run one scenario, and gives its handle. */
    public static native long arm(String diagram, Object[] arguments);

    /** Drops a scenario. */
    public static native void disarm(long handle);

    /** The scenario as text, or null if it has been dropped. */
    public static native String display(long handle);

    /** The report so far, as JSON. */
    public static native String report();

    /** Opens a scope on this thread, and gives its handle. */
    public static native long openScope(String name);

    /** Gives the scope's report as JSON, or null if it has been closed before. */
    public static String closeScope(long handle) {
        // A thread hands in its passed checks as it ends, and that is otherwise noticed only later.
        SeqwatchThreads.endDeadThreads();
        return endScope(handle);
    }

    private static native String endScope(long handle);

    /** The agent's release. */
    public static native String version();

    /** From now on, a violation fails the test that caused it. */
    public static void failTests() {
        SeqwatchTests.beginToFail();
    }

    /** Five texts for each spec, as the agent's {@code failures.rs} has them. The caller is to show them as tests. */
    public static String[] specs() {
        SeqwatchThreads.endDeadThreads();
        return describeSpecs();
    }

    private static native String[] describeSpecs();

    private static native void wantNews();

    /** The listener gets items of four texts: a kind, a spec or a handle, a message or a signal, and the details. */
    public static synchronized void listen(Consumer<String[]> listener) {
        Consumer<?>[] more = Arrays.copyOf(listeners, listeners.length + 1);
        more[listeners.length] = listener;
        listeners = more;
        wantNews();
    }

    @SuppressWarnings("unchecked")
    static void tell(String[] item) {
        for (Consumer<?> listener : listeners) ((Consumer<String[]>) listener).accept(item);
    }

    /** The native side calls this to get at the current thread's state. */
    static void withCurrentThread(long work) {
        SeqwatchCalls calls = SeqwatchThreads.current();
        if (calls == null) return;
        if (!calls.channel.busy) calls.channel.deferrals.catchUpWithPath();
        try {
            calls.channel.withCurrentThread(work);
        } finally {
            SeqwatchPaths.noteRequest();
        }
    }
}
