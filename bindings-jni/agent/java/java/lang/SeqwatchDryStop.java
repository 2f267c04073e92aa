package java.lang;

/** Ends a dry run that has no result. {@code host/dry_run.rs} words the codes. */
final class SeqwatchDryStop extends RuntimeException {
    private static final long serialVersionUID = 1;

    static final SeqwatchDryStop WAITS = new SeqwatchDryStop(2);
    static final SeqwatchDryStop CHANGES = new SeqwatchDryStop(3);
    /** It reads what the collector or another thread may change between two questions. */
    static final SeqwatchDryStop UNSTEADY = new SeqwatchDryStop(4);
    static final SeqwatchDryStop COSTLY = new SeqwatchDryStop(5);
    /** It throws, or runs native code or a static initializer. */
    static final SeqwatchDryStop OPAQUE = new SeqwatchDryStop(6);

    final int code;

    private SeqwatchDryStop(int code) {
        super(null, null, false, false);
        this.code = code;
    }
}
