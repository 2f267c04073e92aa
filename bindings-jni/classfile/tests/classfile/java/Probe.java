/** Prints each event, and halts unless calls end in the order they began, each once. */
public final class Probe {
    private static final boolean LOGS = Boolean.getBoolean("log");
    private static final int[] OPEN = new int[1 << 16];
    private static int depth;
    private static int serial;

    /** Makes {@code threw} fail, as it may on a full stack. */
    public static boolean overflows;

    private static final class Token {
        final int site;
        final int id = ++serial;
        final StringBuilder line = LOGS ? new StringBuilder() : null;

        Token(int site) {
            this.site = site;
        }
    }

    public static Object enter(Object receiver, int site) {
        Token token = new Token(site);
        if (LOGS) token.line.append("enter `" + site + "` on " + show(receiver));
        return token;
    }

    public static Object call(Object receiver, Object sender, int site) {
        Token token = new Token(site);
        if (LOGS) token.line.append("call `" + site + "` on " + show(receiver) + " from " + show(sender));
        return token;
    }

    public static Object arg(Object token, int value) { return add(token, value); }
    public static Object arg(Object token, long value) { return add(token, value); }
    public static Object arg(Object token, float value) { return add(token, value); }
    public static Object arg(Object token, double value) { return add(token, value); }
    public static Object arg(Object token, Object value) { return add(token, value); }

    public static Object start(Object token) {
        if (LOGS) System.out.println(((Token) token).line);
        OPEN[depth++] = ((Token) token).id;
        return token;
    }

    public static void returned(Object token) { end("returned", "void", token); }
    public static void returned(int value, Object token) { end("returned", value, token); }
    public static void returned(long value, Object token) { end("returned", value, token); }
    public static void returned(float value, Object token) { end("returned", value, token); }
    public static void returned(double value, Object token) { end("returned", value, token); }
    public static void returned(Object value, Object token) { end("returned", value, token); }

    public static void threw(Throwable thrown, Object token) {
        end("threw", thrown, token);
        if (overflows) throw new StackOverflowError();
    }

    public static void delegating(Object token) { log("delegating", null, token); }
    public static void delegated(Object self, Object token) { log("delegated", self, token); }

    public static void left(Object iterator, int site) {
        if (Boolean.getBoolean("loops")) System.out.println("left at " + ((java.util.Iterator<?>) iterator).next());
    }

    private static Object add(Object token, Object value) {
        if (LOGS) ((Token) token).line.append(", " + show(value));
        return token;
    }

    private static void end(String how, Object value, Object token) {
        log(how, value, token);
        int id = ((Token) token).id;
        // Constructors that die in super(..) are never heard of again.
        while (how.equals("threw") && depth > 1 && OPEN[depth - 1] > id && Boolean.getBoolean("superThrows")) depth--;
        if (depth == 0 || OPEN[--depth] != id) {
            new AssertionError("out of order: " + how + " at site " + ((Token) token).site).printStackTrace();
            Runtime.getRuntime().halt(9);
        }
    }

    private static void log(String what, Object value, Object token) {
        if (LOGS) System.out.println(what + " `" + ((Token) token).site + "`" + (value == null ? "" : " " + show(value)));
    }

    private static String show(Object value) {
        boolean isScalar = value == null || value instanceof Number || value instanceof String;
        return isScalar ? String.valueOf(value) : value.getClass().getName();
    }
}
