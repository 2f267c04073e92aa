import java.lang.reflect.Field;
import java.nio.file.Path;

/** Breaks its precondition, says so, and then ends as it is told. */
public final class Main {
    private Main() {}

    static void add(int amount) {}

    public static void main(String[] args) throws Exception {
        add(0);
        System.out.println(ProcessHandle.current().pid() + " " + System.getProperty("own"));
        switch (args[0]) {
            case "exit" -> System.exit(7);
            case "halt" -> Runtime.getRuntime().halt(7);
            case "wait" -> Thread.sleep(120_000);
            case "crash" -> crash();
            case "fork" -> {
                String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
                String path = System.getProperty("java.class.path");
                new ProcessBuilder(java, "-cp", path, "Main", "return").inheritIO().start().waitFor();
            }
            default -> {}
        }
    }

    private static void crash() throws ReflectiveOperationException {
        Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        field.setAccessible(true);
        field.getType().getMethod("putAddress", long.class, long.class).invoke(field.get(null), 0L, 0L);
    }
}
