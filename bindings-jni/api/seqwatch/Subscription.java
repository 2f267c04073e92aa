package seqwatch;

/** A listener's place, from {@link Seqwatch#listen}. */
public interface Subscription extends AutoCloseable {
    /** Ends the listening. */
    @Override
    void close();
}
