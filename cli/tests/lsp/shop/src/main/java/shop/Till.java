package shop;

public class Till {
    private final Ledger ledger = new Ledger();

    public int checkout(Cart cart) {
        int sum = cart.total();
        if (sum > 0) {
            ledger.book(sum);
        }
        cart.close();
        return sum;
    }
}
