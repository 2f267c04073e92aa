package subjects;

public final class Counter {
    private long count;

    public void add(int amount) {
        count += Fault.PLANTED ? 0 : amount;
    }

    public long total() {
        return count;
    }
}
