package seqwatch.junit;

/** Why the JVM cannot be watched, with the remedy. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    Refusal(String message) {
        super("seqwatch checked nothing: " + message, null, false, false);
    }
}
