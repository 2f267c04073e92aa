package java.lang;

import jdk.internal.misc.Unsafe;

/** Knows without a native call that no machine's instance holds an object. The core's {@code census} has the rules. */
final class SeqwatchCensus {
    /** The halves of a counter. */
    static final long LOW = -1L >>> 32;
    static final long HIGH = ~LOW;

    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long COUNTERS = address();
    private static final long LENGTH = length();

    private SeqwatchCensus() {}

    private static native long address();

    private static native long length();

    /** Whether a call may reach an instance. Like {@link SeqwatchIdentities#find}, it needs no busy thread. */
    static boolean mayReach(SeqwatchLink link, Object receiver) {
        SeqwatchIdentity identity = SeqwatchIdentities.find(receiver);
        if (identity == null || link.census == 0) return identity != null;
        return (counter(identity) & link.census) != 0;
    }

    static long counter(SeqwatchIdentity identity) {
        return MEMORY.getLongVolatile(null, COUNTERS + identity.id % LENGTH * Long.BYTES);
    }
}
