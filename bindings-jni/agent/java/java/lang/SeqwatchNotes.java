package java.lang;

/** What is known of only some objects, and so is kept apart from their identities. */
final class SeqwatchNotes {
    static final SeqwatchNotes BLANK = new SeqwatchNotes();

    /** The thread that may defer the calls of its contracts, as {@link SeqwatchFilters} explains. */
    volatile long owner;
    /** How many calls the owner has open on it. */
    int visits;
    /** The low half counts the deferred calls that are open, and the high half those that have been. */
    long deferred;
    /** The thread whose calls those are, and when it ended the last, by the clock of {@link SeqwatchChanges}. */
    long deferrer;
    long deferredUntil;
    volatile SeqwatchChanges.Log changes;
    /** It is a clone, or was deserialized. */
    boolean isCopy;
    /** It is a mock with no real code behind it. */
    boolean isMock;
    /** It is of a generated class, and its maker is known to run the real code on it. */
    boolean runsRealCode;
    private int pins;
    /** It is only there to keep the object alive. */
    private Object pinned;

    /** One thread's unpin may overtake another's pin, so the count can be negative for a moment. */
    synchronized void pin(Object object, int change) {
        pins += change;
        pinned = pins > 0 ? object : null;
    }

    SeqwatchChanges.Log changes() {
        if (changes != null) return changes;
        synchronized (this) {
            if (changes == null) changes = new SeqwatchChanges.Log();
            return changes;
        }
    }
}
