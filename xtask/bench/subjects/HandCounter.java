package subjects;

/** A counter with its contract written out by hand. */
public final class HandCounter {
    private long count;

    public void add(int amount) {
        if (count < 0 || amount <= 0) throw new AssertionError("violation at entry");
        long before = count;
        count += Fault.PLANTED && count > 1000 ? 0 : amount;
        if (count != before + amount || count < 0) throw new AssertionError("violation at exit");
    }
}
