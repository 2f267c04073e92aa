package subjects;

public final class Counter {
    private long count;

    public void add(int amount) {
        count += Fault.PLANTED && count > 1000 ? 0 : amount;
    }

    public long total() {
        return count;
    }
}
