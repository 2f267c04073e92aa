import java.util.concurrent.Semaphore;

/** A call that a filter has deferred, and another thread's call during or after it. */
public class Overlaps {
    static final class Pair {
        int left;
        int right;

        void raise(Runnable between, int slip) {
            left++;
            between.run();
            right += 1 + slip;
        }
    }

    static final Runnable NOTHING = () -> {};

    static void elsewhere(Runnable work) {
        Semaphore done = new Semaphore(0);
        new Thread(() -> {
            work.run();
            done.release();
        }).start();
        done.acquireUninterruptibly();
    }

    public static void main(String[] args) throws Exception {
        Pair pair = new Pair();
        for (int i = 0; i < 1000; i++) pair.raise(NOTHING, 0);
        switch (args[0]) {
            case "during" -> pair.raise(() -> elsewhere(() -> pair.raise(NOTHING, 0)), 0);
            case "after" -> elsewhere(() -> pair.raise(NOTHING, 1));
            case "alone" -> pair.raise(NOTHING, 1);
            default -> {
                Pair[] shared = new Pair[300];
                java.util.Arrays.setAll(shared, index -> new Pair());
                Thread[] threads = new Thread[3];
                for (int t = 0; t < threads.length; t++) {
                    threads[t] = new Thread(() -> {
                        for (Pair one : shared) {
                            for (int i = 0; i < 10; i++) one.raise(Thread::yield, 0);
                        }
                    });
                    threads[t].start();
                }
                for (Thread thread : threads) thread.join();
            }
        }
    }
}
