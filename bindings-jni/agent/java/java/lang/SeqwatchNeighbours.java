package java.lang;

import jdk.internal.vm.annotation.DontInline;

/**
 * The other objects that a filtered call may change: its parameters, and what its postconditions read with {@code @pre}.
 * The core would count the call as a visit to each, so that another thread's clause about one of them is inconclusive and
 * not violated. While a call is kept from the core, its visits go into those objects' {@link SeqwatchChanges.Log}s.
 */
final class SeqwatchNeighbours {
    private SeqwatchNeighbours() {}

    /** The neighbours are at the given places of the call's values. Their logs are kept there too, from {@code logs} on. */
    static void enter(int[] places, Object[] values, int logs) {
        for (int nth = 0; nth < places.length; nth++) values[logs + nth] = logOf(values[places[nth]]);
        long thread = SeqwatchThreads.currentId();
        for (int nth = 0; nth < places.length; nth++) {
            if (values[logs + nth] instanceof SeqwatchChanges.Log log) log.visit(thread);
        }
    }

    static void leave(int count, Object[] values, int logs) {
        long thread = SeqwatchThreads.currentId();
        for (int nth = 0; nth < count; nth++) {
            if (values[logs + nth] instanceof SeqwatchChanges.Log log) log.leave(thread);
        }
    }

    /** The native side calls this once the core has been told of the call, and has begun a visit of its own. */
    static void handOver(long id) {
        SeqwatchIdentity identity = SeqwatchIdentities.withId(id);
        if (identity != null) identity.ownNotes().changes().leave(SeqwatchThreads.currentId());
    }

    private static SeqwatchChanges.Log logOf(Object object) {
        if (object == null || isValue(object)) return null;
        SeqwatchIdentity identity = SeqwatchIdentities.find(object);
        return (identity != null ? identity : meet(object)).ownNotes().changes();
    }

    /** As in {@link SeqwatchSlots#putValue}. */
    private static boolean isValue(Object object) {
        return object instanceof String || object instanceof Integer || object instanceof Long || object instanceof Boolean
            || object instanceof Double || object instanceof Float || object instanceof Character || object instanceof Short
            || object instanceof Byte;
    }

    @DontInline
    private static SeqwatchIdentity meet(Object object) {
        SeqwatchChannel channel = SeqwatchThreads.current().channel;
        channel.busy = true;
        try {
            return SeqwatchIdentities.of(object);
        } finally {
            channel.busy = false;
        }
    }
}
