package java.lang;

import jdk.internal.misc.Unsafe;

/**
 * Tells from an object's header that it has no identity hash, and so no identity. Asking for the hash would make one, which
 * is a call into the JVM.
 *
 * <p>HotSpot keeps the hash in the first word of an object that is not locked. Where in it differs between versions, so that is
 * found by trial, and on a JVM where the trial fails no object is known to lack one.
 */
final class SeqwatchHeaders {
    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long LOCK = 3;
    private static final long UNLOCKED = 1;
    private static final long HASH_AND_LOCK = findMask();

    private SeqwatchHeaders() {}

    private static long findMask() {
        Object object = new Object();
        long before = MEMORY.getLongVolatile(object, 0);
        int hash = System.identityHashCode(object);
        long after = MEMORY.getLongVolatile(object, 0);
        for (int shift = 2; shift <= Integer.SIZE; shift++) {
            long mask = (long) Integer.MAX_VALUE << shift | LOCK;
            if ((before & mask) == UNLOCKED && (after & mask) == ((long) hash << shift | UNLOCKED)) return mask;
        }
        return 0;
    }

    static boolean lacksHash(Object object) {
        return (MEMORY.getLongVolatile(object, 0) & HASH_AND_LOCK) == UNLOCKED;
    }
}
