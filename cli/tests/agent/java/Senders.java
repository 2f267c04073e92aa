import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.concurrent.TimeUnit;

/** Calls that the JDK, a nested class or the compiler makes. It is compiled for Java 8. */
public final class Senders {
    private Senders() {}

    interface Job extends Runnable {}

    static final class Store {
        private Store(int size) {}

        void load() {}
    }

    static final class Late {
        static void touch() {}
    }

    static final class Web {
        final Store store = new Store(0);

        final class Page {
            void fill() { store.load(); }

            void clear() { new ArrayList<String>().clear(); }
        }

        void tick(InputStream in, boolean blocks) throws Exception {
            Late.touch();
            if (!blocks) return;
            TimeUnit.MILLISECONDS.sleep(1);
            new BufferedInputStream(in).read();
        }

        void export(int closes) throws IOException {
            FileOutputStream out = new FileOutputStream("export.bin");
            if (closes > 0) new BufferedOutputStream(out).close();
            if (closes > 1) out.close();
        }

        Thread order() {
            Job job = () -> store.load();
            Thread thread = new Thread(job);
            thread.start();
            return thread;
        }

        Store build() { return new Store(3); }

        void nest() {
            new Page().fill();
            new Page().clear();
            new Runnable() {
                @Override
                public void run() { store.load(); }
            }.run();
        }
    }

    public static void main(String[] args) throws Exception {
        Web web = new Web();
        try (InputStream in = new FileInputStream("spec.puml")) {
            if (args[0].equals("tick")) web.tick(in, args[1].equals("blocks"));
        }
        if (args[0].equals("export")) web.export(Integer.parseInt(args[1]));
        if (args[0].equals("order")) web.order().join();
        if (args[0].equals("build")) web.build();
        if (args[0].equals("nest")) web.nest();
    }
}
