import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** Each scenario is a way in which watching could miss a call or change the program. */
public final class Traps {
    private Traps() {}

    /** Any call of its {@code Object} methods is one too many. */
    static final class Counter {
        int count;

        void add(int amount) {
            Thread.yield();
            count += amount;
        }

        int peek() { return count; }

        int viaPeek() { return peek(); }

        int descend(int depth) { return descend(depth + 1) + 1; }

        int length(String text) { return text.length(); }

        @Override public int hashCode() { return forbidden(); }

        @Override public boolean equals(Object other) { return forbidden() == 0; }

        @Override public String toString() { return "" + forbidden(); }
    }

    static int forbidden() {
        Runtime.getRuntime().halt(99);
        return 0;
    }

    static void count() {
        Counter counter = new Counter();
        counter.add(1);
        counter.add(1);
    }

    static void violate() {
        new Counter().add(0);
    }

    static void halt() {
        violate();
        Runtime.getRuntime().halt(0);
    }

    static void intrinsic() {
        int most = 0;
        for (int index = 0; index < 100_000; index++) most = Math.max(most, index);
        System.out.println(most);
    }

    static final class OddThread extends Thread {
        @Override public void run() { count(); }

        @Override public int hashCode() { return forbidden(); }

        @Override public boolean equals(Object other) { return forbidden() == 0; }

        @Override public String toString() { return "" + forbidden(); }
    }

    /** Virtual threads where there are any. They change carrier in the middle of {@code add}. */
    static void threads() throws Exception {
        for (int index = 0; index < 100; index++) {
            Thread thread = new OddThread();
            thread.start();
            thread.join();
        }
        ExecutorService pool = Runtime.version().feature() < 21
            ? Executors.newFixedThreadPool(8)
            : (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (var done : pool.invokeAll(Collections.nCopies(900, Executors.callable(Traps::count)))) done.get();
        pool.shutdown();
    }

    static void daemon() throws InterruptedException {
        Counter counter = new Counter();
        Thread thread = new Thread(() -> {
            while (true) counter.add(1);
        });
        thread.setDaemon(true);
        thread.start();
        while (counter.peek() < 10) Thread.sleep(1);
        System.exit(0);
    }

    static void traces() {
        try {
            new Counter().length(null);
        } catch (NullPointerException expected) {
            expected.printStackTrace(System.out);
        }
        try {
            Counter none = null;
            none.add(1);
        } catch (NullPointerException expected) {
            expected.printStackTrace(System.out);
        }
        try {
            Stream.of(new Counter()).map(Counter::peek).forEach(zero -> System.out.println(1 / zero));
        } catch (ArithmeticException expected) {
            expected.printStackTrace(System.out);
        }
        Thread.getAllStackTraces().keySet().stream().map(Thread::getName).filter(name -> !name.contains("Compiler"))
            .sorted().forEach(System.out::println);
    }

    static void overflow() {
        for (int round = 0; round < 3; round++) {
            try {
                new Counter().descend(0);
            } catch (StackOverflowError expected) {
                System.out.println("overflowed");
            }
        }
        count();
    }

    static void garbage() {
        for (int index = 0; index < 150_000; index++) new Counter().peek();
    }

    static void references() {
        Stream.of(new Object(), new Object()).forEach(Object::hashCode);
    }

    enum Colour { RED, GREEN }

    static final class Shelf {
        private static final long LIMIT = 1L << 40;
        private final Map<Long, String> byLong = new HashMap<>(Map.of(1L, "long"));
        private final Map<Object, String> byAnything = new HashMap<>(Map.of(2, "int", 2L, "long", 'c', "char"));
        private final double[] weights = {0.5, 1.5};
        private final Optional<String> label = Optional.of("top");
        private final List<Integer> sizes = List.of(1, 2);
        private final List<Integer> sameSizes = new ArrayList<>(sizes);
        private final Colour colour = Colour.GREEN;
        private final Iterator<String> names = List.of("only").iterator();
        private final Iterable<String> once = () -> names;

        void look(long key, char letter) {}

        String label(short width, Long key, CharSequence text) { return width + byLong.get(key) + text; }

        int broken() { throw new IllegalStateException("not now"); }
    }

    static void shelf() {
        Shelf shelf = new Shelf();
        shelf.look(2, 'c');
        System.out.println(shelf.names.next());
    }

    /** The folders {@code one} and {@code two} each hold a class {@code Plugin}. */
    static void loaders() throws Exception {
        List<WeakReference<ClassLoader>> loaders = List.of(runPlugin("one"), runPlugin("two"));
        for (int round = 0; round < 5; round++) System.gc();
        loaders.forEach(loader -> System.out.println(loader.get() == null ? "unloaded" : "pinned"));
    }

    private static WeakReference<ClassLoader> runPlugin(String folder) throws Exception {
        try (URLClassLoader loader = new URLClassLoader(new URL[] {Path.of(folder).toUri().toURL()}, null)) {
            ((Runnable) loader.loadClass("Plugin").getConstructor().newInstance()).run();
            return new WeakReference<>(loader);
        }
    }

    public static void main(String[] args) throws Exception {
        Traps.class.getDeclaredMethod(args[0]).invoke(null);
    }
}
