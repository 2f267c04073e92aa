package seqwatch;

/** Something that a spec found or signalled. */
public final class Notice {
    /** What a notice is of. Later releases may add kinds. */
    public enum Kind {
        /** A check failed. A repeat has the words of the first time. */
        VIOLATION,
        /** A check could not be made. Only the first of its kind and place is told. */
        ERROR,
        /** A {@code signal} statement ran. */
        SIGNAL
    }

    private final Kind kind;
    private final String spec;
    private final String message;
    private final String text;

    Notice(Kind kind, String spec, String message, String text) {
        this.kind = kind;
        this.spec = spec;
        this.message = message;
        this.text = text;
    }

    /**
     * Tells what happened.
     *
     * @return the kind
     */
    public Kind kind() {
        return kind;
    }

    /**
     * Tells where it came from.
     *
     * @return the name of the spec
     */
    public String spec() {
        return spec;
    }

    /**
     * Gives it in short.
     *
     * @return one line, or the name of the signal
     */
    public String message() {
        return message;
    }

    /** Gives a finding in full, as standard error shows it. */
    @Override
    public String toString() {
        return text;
    }
}
