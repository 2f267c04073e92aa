package cofoja;

import com.google.java.contract.Ensures;
import com.google.java.contract.Invariant;
import com.google.java.contract.Requires;

@Invariant("count >= 0")
public final class CofojaCounter {
    private static final boolean PLANTED = Boolean.getBoolean("fault");

    private long count;

    @Requires("amount > 0")
    @Ensures("count == old(count) + amount")
    public void add(int amount) {
        count += PLANTED && count > 1000 ? 0 : amount;
    }
}
