package java.lang;

import jdk.internal.misc.Unsafe;

/**
 * Follows Kotlin's suspending functions to their real ends.
 *
 * <p>Such a function takes a continuation as its last argument. When it suspends it returns a marker, and it is later called
 * again, with blank arguments, to go on. Neither is a return or a call that a spec speaks of. It really ends when that
 * continuation is resumed with its result, on whichever thread. Each continuation leads to its caller's, and so to a root,
 * which stands for the coroutine.
 */
final class SeqwatchCoroutines {
    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final String COMPILED = "kotlin.coroutines.jvm.internal.BaseContinuationImpl";
    /** The block of a {@code coroutineScope}, {@code withContext} or {@code withTimeout}, for all of which its caller waits. */
    private static final String SCOPE = "kotlinx.coroutines.internal.ScopeCoroutine";
    /** Spares other programs the rest. */
    static volatile boolean hasAny;
    private static SeqwatchWeakMap<SeqwatchCoroutine> byRoot;
    /** No real thread has an id that high. */
    private static long lastId = 1L << 32;
    /** The offset of a continuation's field for its caller's, once it is known. */
    private static long completion;

    private SeqwatchCoroutines() {}

    /** The compiler's continuation says so with the sign of its field {@code label}. */
    static boolean resumes(SeqwatchFrame frame) {
        Object continuation = frame.references[frame.link.arity - 1];
        frame.calls.channel.busy = true;
        try {
            Class<?> link = linkClassOf(continuation);
            return link != null && link.getName() == COMPILED
                    && MEMORY.getInt(continuation, MEMORY.objectFieldOffset(continuation.getClass(), "label")) < 0;
        } catch (InternalError noSuchField) {
            return false;
        } finally {
            frame.calls.channel.busy = false;
        }
    }

    static boolean isSuspension(Object result) {
        return result instanceof Enum<?> marker && marker.name() == "COROUTINE_SUSPENDED";
    }

    static boolean isRoot(Object continuation) {
        return continuation != null && linkClassOf(continuation) == null;
    }

    static Object rootOf(Object continuation) {
        for (Class<?> link; (link = linkClassOf(continuation)) != null; ) {
            boolean isScope = link.getName() == SCOPE;
            if (!isScope && completion == 0) completion = MEMORY.objectFieldOffset(link, "completion");
            continuation = MEMORY.getReference(continuation, isScope ? MEMORY.objectFieldOffset(link, "uCont") : completion);
        }
        return continuation;
    }

    /** Of a continuation that leads to its caller's, the class that has the field for it. */
    private static Class<?> linkClassOf(Object continuation) {
        Class<?> type = continuation == null ? null : continuation.getClass();
        while (type != null && type.getName() != COMPILED && type.getName() != SCOPE) type = type.getSuperclass();
        return type;
    }

    private static synchronized void makeTables() {
        if (byRoot != null) return;
        byRoot = new SeqwatchWeakMap<>();
        hasAny = true;
    }

    private static synchronized long nextId() {
        return ++lastId;
    }

    /** A call has begun that may suspend. It is noted now, since it may be resumed before it has returned its marker. */
    static void begin(SeqwatchFrame frame) {
        SeqwatchCalls calls = frame.calls;
        calls.channel.busy = true;
        try {
            frame.continuation = frame.references[frame.link.arity - 1];
            Object root = rootOf(frame.continuation);
            if (root == null) return;
            if (!hasAny) makeTables();
            SeqwatchCoroutine known = byRoot.get(root);
            SeqwatchFrame base = known == null ? null : known.base;
            if (known != null && known.own == calls || base != null && base.calls == calls) {
                frame.coroutine = known;
                return;
            }
            // A caller that gives one continuation to several calls at once leaves no way to tell their ends apart.
            if (known != null && (base != null || known.own != null)) return;
            for (SeqwatchCoroutine abandoned; (abandoned = byRoot.pollStale()) != null; ) end(abandoned, calls.channel);
            byRoot.put(root, frame.coroutine = new SeqwatchCoroutine(frame));
        } finally {
            calls.channel.busy = false;
        }
    }

    /** A call has returned its marker. The thread is about to leave all the calls of its coroutine. */
    static void suspend(SeqwatchFrame frame) {
        SeqwatchCoroutine coroutine = frame.coroutine;
        if (coroutine.own != null) return;
        SeqwatchFrame base = coroutine.base;
        // Leaving that call must not count as its end.
        coroutine.base = null;
        try {
            coroutine.own = frame.calls.split(base, nextId());
        } finally {
            coroutine.release();
        }
    }

    /**
     * A continuation is given the outcome of the calls that it waits for, which end here. If it {@code goesOn} with code of
     * the coroutine, the result is mounted, unless it is null.
     */
    static SeqwatchCoroutine resume(SeqwatchCalls carrier, Object continuation, Object outcome, boolean goesOn) {
        SeqwatchCoroutine coroutine;
        Object root;
        Object thrown;
        carrier.channel.busy = true;
        try {
            root = rootOf(continuation);
            coroutine = root == null ? null : byRoot.get(root);
            if (coroutine == null || !coroutine.mount()) return null;
            thrown = exceptionIn(outcome);
        } finally {
            carrier.channel.busy = false;
        }
        boolean staysMounted = false;
        try {
            coroutine.own.endWaiting(continuation, thrown != null, thrown != null ? thrown : outcome);
            AssertionError error = SeqwatchNews.deliver(coroutine.own.channel, null);
            if (error != null && goesOn) throw error;
            staysMounted = goesOn;
        } finally {
            if (!staysMounted) coroutine.unmount();
        }
        if (goesOn) return coroutine;
        if (continuation != root) return null;
        carrier.channel.busy = true;
        try {
            if (byRoot.remove(root) != null) end(coroutine, carrier.channel);
        } finally {
            carrier.channel.busy = false;
        }
        return null;
    }

    private static Object exceptionIn(Object outcome) {
        if (outcome == null || outcome.getClass().getName() != "kotlin.Result$Failure") return null;
        return MEMORY.getReference(outcome, MEMORY.objectFieldOffset(outcome.getClass(), "exception"));
    }

    /** The lock keeps the end of the run from passing one that is half ended. */
    private static synchronized void end(SeqwatchCoroutine coroutine, SeqwatchChannel by) {
        if (coroutine.own == null) return;
        by.endThread(coroutine.own.channel, "coroutine");
        coroutine.own.channel.dispose();
    }

    /** Ends the coroutines that the end of the run has overtaken. */
    static synchronized void endAll(SeqwatchChannel by) {
        if (byRoot == null) return;
        for (SeqwatchCoroutine coroutine : byRoot.values()) {
            if (coroutine.own != null) by.endThread(coroutine.own.channel, "coroutine");
        }
    }
}
