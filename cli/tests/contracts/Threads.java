import java.util.concurrent.CountDownLatch;

/** Calls that wait, and calls that overlap. Given an argument, the buffer miscounts after a wait. */
public class Threads {
    static final class Buffer {
        int held = 1;
        int fault;

        synchronized void put() throws InterruptedException {
            while (held == 1) wait();
            held += 1 + fault;
        }

        synchronized void take() {
            held--;
            notifyAll();
        }
    }

    static final class Counter {
        int count = 5;

        void add(CountDownLatch entered, CountDownLatch resume) throws InterruptedException {
            entered.countDown();
            resume.await();
            count++;
        }

        void reset() { count = 0; }
    }

    interface Work { void run() throws InterruptedException; }

    static Thread start(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (InterruptedException interrupted) {
                throw new IllegalStateException(interrupted);
            }
        });
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws InterruptedException {
        Buffer buffer = new Buffer();
        buffer.fault = args.length;
        Thread producer = start(buffer::put);
        while (producer.getState() != Thread.State.WAITING) Thread.sleep(1);
        buffer.take();
        producer.join();

        Counter counter = new Counter();
        CountDownLatch entered = new CountDownLatch(1);
        CountDownLatch resume = new CountDownLatch(1);
        Thread adder = start(() -> counter.add(entered, resume));
        entered.await();
        counter.reset();
        resume.countDown();
        adder.join();
    }
}
