package shop;

import java.util.List;

public class Main {
    interface Payments {
        String charge(long cents);
    }

    static final class Item {
        final long cents;

        Item(long cents) { this.cents = cents; }

        long price() { return cents; }
    }

    static final class Cart {
        final List<Item> items;
        boolean closed;

        Cart(List<Item> items) { this.items = items; }

        long total() {
            long sum = 0;
            for (Item item : items) sum += item.price();
            return sum;
        }

        void touch() {}

        void close() { closed = true; }
    }

    static final class Receipt {
        Receipt(String reference) {}

        void send() {}
    }

    static final class Log {
        static void refused(long cents) {}
    }

    static final class Till {
        final Payments payments = new Payments() {
            @Override
            public String charge(long cents) { return cents > 900 ? null : "paid " + cents; }
        };

        void checkout(Cart cart) {
            long due = cart.total();
            String reference = payments.charge(due);
            if (reference == null) Log.refused(due);
            else confirm(reference);
            cart.close();
        }

        private void confirm(String reference) { new Receipt(reference).send(); }
    }

    public static void main(String[] args) {
        Till till = new Till();
        for (int size = 1; size <= 5; size++) {
            Item[] items = new Item[size];
            for (int at = 0; at < size; at++) items[at] = new Item(200 + at);
            Cart cart = new Cart(List.of(items));
            cart.touch();
            till.checkout(cart);
        }
    }
}
