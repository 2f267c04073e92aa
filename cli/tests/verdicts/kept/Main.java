import java.io.*;
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;

public class Main {
    static final List<Object> KEPT = new ArrayList<>();
    static final ThreadLocal<Reader> OWN = new ThreadLocal<>();
    static final Map<Object, Reader> BY_KEY = new WeakHashMap<>();
    static Writer log;

    static Thread daemon(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        return thread;
    }

    static ExecutorService used(ExecutorService pool) throws Exception {
        pool.submit(() -> 1).get();
        return pool;
    }

    /** It is still reading when the JVM exits. */
    static void tail(Semaphore opened) {
        try (InputStream in = new FileInputStream("log")) {
            in.read();
            OWN.set(new FileReader("log"));
            opened.release();
            new Semaphore(0).acquireUninterruptibly();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static void main(String[] args) throws Exception {
        log = new BufferedWriter(new FileWriter("log"));
        Semaphore opened = new Semaphore(0);
        daemon(() -> tail(opened)).start();
        opened.acquire();
        BY_KEY.put(Main.class, new FileReader("log"));
        for (int round = 0; round < 2; round++) KEPT.add(new FileReader("log"));
        new FileReader("log").read(); // FileStream
        KEPT.add(new WeakReference<>(new FileInputStream("log"))); // FileStream
        InputStream local = new FileInputStream("log"); // FileStream
        local.read();

        KEPT.add(used(Executors.newSingleThreadExecutor(Main::daemon)));
        KEPT.add(Executors.newCachedThreadPool());
        used(Executors.newFixedThreadPool(1, Main::daemon));
        for (int round = 0; round < 3; round++) used(Executors.newFixedThreadPool(1, Main::daemon)); // CustomExecutorShutdown
        KEPT.add(used(Executors.newFixedThreadPool(1, Thread::new))); // CustomExecutorShutdown
        KEPT.add(used(Executors.newFixedThreadPool(1))); // ExecutorShutdown
        ThreadPoolExecutor shrinking = new ScheduledThreadPoolExecutor(1, (ThreadFactory) Thread::new);
        shrinking.allowCoreThreadTimeOut(true);
        used(shrinking);
        System.out.println("done");
        System.exit(0);
    }
}
