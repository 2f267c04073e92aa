package com.shop;

/** Takes the customer's money. */
public final class Payments {
    private int takings;

    public void charge(int cents) { takings += cents; }

    public int takings() { return takings; }
}
