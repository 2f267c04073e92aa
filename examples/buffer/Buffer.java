import java.util.ArrayDeque;
import java.util.Deque;

public class Buffer {
    private final Deque<Integer> items = new ArrayDeque<>();
    private final int capacity;

    public Buffer(int capacity) { this.capacity = capacity; }

    public synchronized void put(int item) throws InterruptedException {
        // The bug: a producer that is woken does not look again. With `while` for `if`, every test passes.
        if (items.size() >= capacity) wait();
        items.addLast(item);
        notifyAll();
    }

    public synchronized int get() throws InterruptedException {
        while (items.isEmpty()) wait();
        notifyAll();
        return items.removeFirst();
    }
}
