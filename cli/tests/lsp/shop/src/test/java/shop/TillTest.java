package shop;

import org.junit.Test;

public class TillTest {
    @Test
    public void booksASale() {
        Cart cart = new Cart();
        cart.add("tea", 250);
        new Till().checkout(cart);
    }

    @Test
    public void takesAnEmptyCart() {
        new Till().checkout(new Cart());
    }
}
