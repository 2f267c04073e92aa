package java.lang;

import jdk.internal.misc.Unsafe;

/** Knows without a native call that no machine's instance holds an object. The core's {@code InstanceCounts} has the rules. */
final class SeqwatchInstanceCounts {
    /** The halves of a counter. */
    static final long LOW = -1L >>> 32;
    static final long HIGH = ~LOW;

    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long COUNTERS = address();
    /** A power of two. */
    private static final long LENGTH = length();

    private SeqwatchInstanceCounts() {}

    private static native long address();

    private static native long length();

    /** Whether a call may reach an instance. Like {@link SeqwatchIdentities#find}, it needs no busy thread. */
    static boolean mayReach(SeqwatchLink link, Object receiver) {
        SeqwatchIdentity identity = SeqwatchIdentities.find(receiver);
        if (identity == null || link.countMask == 0) return identity != null;
        return (counter(identity) & link.countMask) != 0 || (link.countMask & LOW) != 0 && identity.isHeld();
    }

    /** Whether an instance may hold an object whose id is after the first of these, up to the second. */
    static boolean holdsAny(long after, long last) {
        for (long id = Math.max(after, 0) + 1; id <= last; id++) {
            if (MEMORY.getLongVolatile(null, COUNTERS + (id & LENGTH - 1) * Long.BYTES) != 0) return true;
        }
        return false;
    }

    static long counter(SeqwatchIdentity identity) {
        return identity.wasSent ? MEMORY.getLongVolatile(null, COUNTERS + (identity.id & LENGTH - 1) * Long.BYTES) : 0;
    }
}
