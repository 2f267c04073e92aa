/** Each test breaks the precondition on a line of its own, so that no violation is a repeat. */
public final class Counter {
    private int count;

    void add(int amount) { count += amount; }

    void open() {}

    void close() {}
}
