package com.shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class TillTest {
    private final Stock stock = new Stock(List.of("tea", "jam", "rye"));
    private final Payments payments = new Payments();
    private final Till till = new Till(stock, payments);

    @Test
    void chargesForTheCart() {
        till.checkout(new Cart(List.of("tea")));
        assertEquals(250, payments.takings());
    }

    @Test
    void takesTheGoodsFromStock() {
        till.checkout(new Cart(List.of("tea", "jam", "rye")));
        assertEquals(0, stock.size());
    }
}
