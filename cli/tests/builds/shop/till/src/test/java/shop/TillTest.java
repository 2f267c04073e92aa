package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class TillTest {
    @Test
    void takesOffADiscount() {
        Cart cart = new Cart();
        cart.add(5);
        assertEquals(3, new Till().checkout(cart, 2));
    }

    @Test
    void hasTheBuildsOwnOptions() { assertEquals("corner", System.getProperty("shop.name")); }
}
