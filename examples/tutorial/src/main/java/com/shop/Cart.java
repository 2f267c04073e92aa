package com.shop;

import java.util.List;

/** What a customer has chosen. */
public final class Cart {
    private final List<String> items;

    public Cart(List<String> items) { this.items = List.copyOf(items); }

    public List<String> items() { return items; }

    public int total() { return items.size() * 250; }
}
