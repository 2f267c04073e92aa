package java.lang;

/** A probe class that does nothing, and so can run from the JVM's first instruction. */
public final class Quiet {
    public static Object enter(Object receiver, int site) { return null; }
    public static Object call(Object receiver, Object sender, int site) { return null; }
    public static Object arg(Object token, int value) { return token; }
    public static Object arg(Object token, long value) { return token; }
    public static Object arg(Object token, float value) { return token; }
    public static Object arg(Object token, double value) { return token; }
    public static Object arg(Object token, Object value) { return token; }
    public static Object start(Object token) { return token; }
    public static void returned(Object token) {}
    public static void returned(int value, Object token) {}
    public static void returned(long value, Object token) {}
    public static void returned(float value, Object token) {}
    public static void returned(double value, Object token) {}
    public static void returned(Object value, Object token) {}
    public static void threw(Throwable thrown, Object token) {}
    public static void left(Object iterator, int site) {}
    public static void delegating(Object token) {}
    public static void delegated(Object self, Object token) {}
}
