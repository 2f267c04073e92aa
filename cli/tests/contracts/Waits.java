import java.util.concurrent.locks.ReentrantLock;

/** Calls {@code use} while another thread holds the locks of its queries, and goes on only when that call is over. */
public class Waits {
    final Object monitor = new Object();
    final ReentrantLock lock = new ReentrantLock();
    int amount = 1;

    int inBlock() {
        synchronized (monitor) {
            return amount;
        }
    }

    int inLock() {
        lock.lock();
        try {
            return amount;
        } finally {
            lock.unlock();
        }
    }

    int indirectly() { return inBlock(); }

    int politely() {
        Thread.yield();
        return amount;
    }

    void use() {}

    public static void main(String[] args) throws InterruptedException {
        Waits waits = new Waits();
        waits.indirectly();
        waits.use();
        Thread user = new Thread(waits::use);
        waits.lock.lock();
        synchronized (waits.monitor) {
            user.start();
            user.join(20_000);
            System.out.println(user.isAlive() ? "stuck" : "done");
            waits.use();
        }
        waits.lock.unlock();
    }
}
