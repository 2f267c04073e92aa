package seqwatch;

/**
 * A part of the run that gives its own report. Any thread may close it. The report has every finding, but only the
 * passed checks of the thread that closes it and of those that began and ended inside it.
 */
public final class Scope implements AutoCloseable {
    private final long handle;
    private String report;

    Scope(long handle) {
        this.handle = handle;
    }

    /**
     * Closes the scope, if it is open, and tells what was checked and found in it.
     *
     * @return JSON of the form that {@code --json} writes, or null if the run had ended before the scope did
     */
    public synchronized String report() {
        close();
        return report;
    }

    /** Ends the scope. A second call does nothing. */
    @Override
    public synchronized void close() {
        if (report == null) report = (String) Agent.call("closeScope", handle);
    }
}
