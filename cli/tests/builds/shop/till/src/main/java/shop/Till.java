package shop;

public class Till {
    public int checkout(Cart cart, int discount) {
        if (discount > 0) cart.add(-discount);
        return cart.total();
    }
}
