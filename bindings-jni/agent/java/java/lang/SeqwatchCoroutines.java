package java.lang;

import jdk.internal.misc.Unsafe;

/**
 * A Kotlin function that suspends returns a marker, and is later called again, with blank arguments, to go on. Neither
 * is a return or a call that a spec speaks of.
 */
final class SeqwatchCoroutines {
    private static final Unsafe MEMORY = Unsafe.getUnsafe();

    private SeqwatchCoroutines() {}

    /** The compiler's continuation says so with the sign of its field {@code label}. */
    static boolean resumes(SeqwatchFrame frame) {
        Object continuation = frame.references[frame.link.arity() - 1];
        frame.calls.channel.busy = true;
        try {
            return continuation != null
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
}
