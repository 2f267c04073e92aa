package java.lang;

import jdk.internal.misc.Unsafe;

/** Knows without a native call that no machine's instance holds an object. The core's {@code InstanceCounts} has the rules. */
final class SeqwatchInstanceCounts {
    /** The halves of a counter. */
    static final long LOW = -1L >>> 32;
    static final long HIGH = ~LOW;
    /** The part of the high half that counts the instances that are not in their usual state. */
    private static final long AWAY = -1L << 48;

    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long COUNTERS = address();
    private static final long LENGTH = length();

    private SeqwatchInstanceCounts() {}

    private static native long address();

    private static native long length();

    /** Whether a call may reach an instance. Like {@link SeqwatchIdentities#find}, it needs no busy thread. */
    static boolean mayReach(SeqwatchLink link, Object receiver) {
        SeqwatchIdentity identity = SeqwatchIdentities.find(receiver);
        if (identity == null || link.countMask == 0) return identity != null;
        return (counter(identity) & link.countMask) != 0;
    }

    /**
     * Whether a routine call would find each instance that it reaches in the state that it leaves as it is, and would
     * start none or need not.
     */
    static boolean isAtHome(SeqwatchLink link, Object receiver, boolean needNotStart) {
        SeqwatchIdentity identity = SeqwatchIdentities.find(receiver);
        if (identity == null) return false;
        long counter = counter(identity);
        if ((link.countMask & HIGH) != 0 && !needNotStart) {
            // The call starts an instance if there is none, and the counter may be another object's too.
            boolean hasMet = identity.met == link.method;
            if (!hasMet) identity.met = link.method;
            if (!hasMet || (counter & HIGH) == 0) return false;
        }
        return (counter & AWAY) == 0;
    }

    /** Whether an instance may hold an object whose id is after the first of these, up to the second. */
    static boolean holdsAny(long after, long last) {
        for (long id = Math.max(after, 0) + 1; id <= last; id++) {
            if (MEMORY.getLongVolatile(null, COUNTERS + id % LENGTH * Long.BYTES) != 0) return true;
        }
        return false;
    }

    static long counter(SeqwatchIdentity identity) {
        return MEMORY.getLongVolatile(null, COUNTERS + identity.id % LENGTH * Long.BYTES);
    }
}
