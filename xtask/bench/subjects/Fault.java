package subjects;

/** Every subject breaks its spec when the system property {@code fault} is true. */
public final class Fault {
    public static final boolean PLANTED = Boolean.getBoolean("fault");

    private Fault() {}
}
