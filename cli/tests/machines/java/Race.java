import java.lang.ref.WeakReference;
import java.util.*;

/** Threads that misuse one gate under its lock, and use one counter rightly outside any. */
public class Race {
    static final class Gate {
        synchronized void open(Object key) {}

        synchronized void shut() {}
    }

    static final class Counter {
        private int held;

        void raise() {
            synchronized (this) {
                held++;
            }
        }

        void lower() {
            synchronized (this) {
                held--;
            }
        }

        int level() {
            synchronized (this) {
                return held;
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Gate gate = new Gate();
        Counter counter = new Counter();
        List<Thread> threads = new ArrayList<>();
        for (int index = 0; index < 4; index++) {
            threads.add(new Thread(() -> {
                for (int round = 0; round < 300; round++) {
                    gate.open(counter);
                    counter.raise();
                    Thread.yield();
                    counter.lower();
                    gate.shut();
                }
            }, "racer " + index));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();

        // A machine's variable holds this key, which must not keep it alive.
        Object key = new Object();
        gate.open(key);
        WeakReference<Object> weak = new WeakReference<>(key);
        key = null;
        System.gc();
        System.out.println(weak.get() == null ? "collected" : "kept alive");
    }
}
