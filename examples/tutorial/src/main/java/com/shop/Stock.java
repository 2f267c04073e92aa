package com.shop;

import java.util.ArrayList;
import java.util.List;

/** The goods on the shelves. */
public final class Stock {
    private final List<String> items;

    public Stock(List<String> items) { this.items = new ArrayList<>(items); }

    public void take(String item) {
        if (!items.remove(item)) throw new IllegalStateException("out of " + item);
    }

    public int size() { return items.size(); }
}
