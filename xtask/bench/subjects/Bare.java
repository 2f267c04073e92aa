package subjects;

/** The unit of cost: a call whose entry and exit each cross into native code that does nothing. */
public final class Bare {
    private long count;

    private static native void cross(int value);

    @SuppressWarnings("restricted")
    public static void load() {
        System.load(System.getProperty("bare"));
    }

    public void add(int amount) {
        cross(amount);
        count += amount;
        cross((int) count);
    }
}
