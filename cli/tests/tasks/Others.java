import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Tasks that do something other than their scenario's next step. */
public class Others {
    static class Store {
        void load(int id) {}
        void save() {}
        void send() {}
        void sweep() {}
    }

    static class LongQueue {
        long poll() { return 1; }
        void add(double value) {}
    }

    static class Desk {
        final Store store = new Store();
        final ExecutorService pool = Executors.newSingleThreadExecutor();
        final BlockingQueue<String> connections = new ArrayBlockingQueue<>(1, false, List.of("only"));
        final List<Integer> outbox = new ArrayList<>();
        final ThreadPoolExecutor full = new ThreadPoolExecutor(
                1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(1), new ThreadPoolExecutor.DiscardPolicy());
        volatile boolean sweeps;
        final Runnable tidy = () -> { if (sweeps) store.sweep(); };

        void prefetch(int id) throws Exception {
            pool.submit(() -> store.load(id + 1)).get();
            store.load(id);
        }

        void misload(int id) throws Exception {
            pool.submit(() -> store.load(id + 1)).get();
        }

        void borrow() throws Exception {
            pool.submit(() -> {
                connections.put(connections.take());
                connections.take();
                store.save();
                return null;
            }).get();
        }

        void forget() {
            store.load(0);
            CompletableFuture.runAsync(() -> {}).join();
        }

        void post(int id) {
            synchronized (outbox) { outbox.add(id); }
            pool.execute(() -> {
                synchronized (outbox) {
                    outbox.forEach(letter -> store.send());
                    outbox.clear();
                }
            });
        }

        void discard() { full.execute(tidy); }

        void split() { ForkJoinPool.commonPool().invoke(new Half(3)); }

        Thread spin() {
            Thread loop = new Thread(() -> {
                for (int n = 0; n < 500_000; n++) CompletableFuture.completedFuture(n).thenCombine(new CompletableFuture<Integer>(), Integer::sum);
                System.out.println("spun");
            });
            loop.start();
            return loop;
        }

        class Half extends RecursiveAction {
            final int depth;

            Half(int depth) { this.depth = depth; }

            @Override
            protected void compute() {
                if (depth == 0) store.save();
                else invokeAll(new Half(depth - 1), new Half(depth - 1));
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Desk desk = new Desk();
        new LongQueue().add(new LongQueue().poll());
        desk.prefetch(1);
        desk.misload(1);
        desk.borrow();
        desk.split();
        desk.forget();
        desk.store.save();
        desk.spin().join();

        CountDownLatch go = new CountDownLatch(1);
        for (ExecutorService pool : List.of(desk.pool, desk.full)) pool.submit(() -> { go.await(); return null; });
        for (int id = 0; id < 3; id++) desk.post(id);
        for (int n = 0; n < 2; n++) desk.discard();
        go.countDown();
        for (ExecutorService pool : List.of(desk.pool, desk.full)) {
            pool.shutdown();
            pool.awaitTermination(1, TimeUnit.MINUTES);
        }
        desk.sweeps = true;
        desk.tidy.run();
    }
}
