package com.shop;

/** Sells a cart. Nobody pays for goods that turn out to be sold out. */
public final class Till {
    private final Stock stock;
    private final Payments payments;
    private final Log log = new Log();

    public Till(Stock stock, Payments payments) {
        this.stock = stock;
        this.payments = payments;
    }

    public void checkout(Cart cart) {
        for (String item : cart.items()) stock.take(item);
        payments.charge(cart.total());
        log.note("sold");
    }
}
