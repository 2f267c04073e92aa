import java.util.ArrayList;
import java.util.List;

/** A shop with one fault for each kind of spec. */
public class Main {
    public static void main(String[] args) throws InterruptedException {
        Till till = new Till();
        buy(till, "tea", 12, 30);
        buy(till, "kettle", 80, 45);
        Thread warehouse = new Thread(() -> {
            Order late = buy(till, "cups", 8);
            new Warehouse().fulfil(late);
            late.cancel();
            new Warehouse().fulfil(buy(till, "glass teapot", 25));
        }, "warehouse");
        warehouse.start();
        warehouse.join();
        new Cart().add(-5);
    }

    static Order buy(Till till, String item, int... prices) {
        Cart cart = new Cart();
        for (int price : prices) cart.add(price);
        Order order = new Order(item);
        till.checkout(cart, order);
        return order;
    }
}

final class Cart {
    final List<Integer> prices = new ArrayList<>();

    void add(int price) { prices.add(price); }

    int total() { return prices.stream().mapToInt(price -> price).sum(); }
}

final class Order {
    final String item;

    Order(String item) { this.item = item; }

    void pay() {}

    void ship() {}

    void cancel() {}
}

final class Bank {
    boolean charge(int amount) { return amount < 500; }
}

final class Till {
    final Bank bank = new Bank();

    void checkout(Cart cart, Order order) {
        int total = cart.total();
        if (bank.charge(Math.min(total, 100))) order.pay();
        else order.cancel();
    }
}

final class Warehouse {
    void fulfil(Order order) {
        if (!pick(order.item)) {
            order.cancel();
            return;
        }
        label(order);
        if (!order.item.startsWith("glass")) pack(order);
        order.ship();
    }

    boolean pick(String item) { return !item.isEmpty(); }

    void pack(Order order) {}

    void label(Order order) {}
}
