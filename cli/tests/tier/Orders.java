import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** Takes seeded orders, of which a few go wrong in each way that {@code orders.md} can tell. */
public class Orders {
    static Random random;

    static boolean rarely() {
        return random.nextInt(150) == 0;
    }

    record Address(int street) {}

    static final class Receipt {
        Receipt(String customer) {}

        void print(double price) {}
    }

    static final class Stock {
        boolean has(int item) {
            return item % 5 != 0;
        }

        long reserve(int item) {
            if (rarely()) throw new IllegalStateException();
            return random.nextInt(3) + item;
        }

        void ship(long ticket, Address to) {}

        void wipe() {}
    }

    static final class Till {
        boolean isOpen;

        void open() {
            isOpen = true;
        }

        void close() {
            isOpen = false;
        }
    }

    static final class Ledger {
        long total;

        void post(int amount) {
            total += rarely() ? 0 : amount;
        }
    }

    static final class Courier {
        void deliver(int parcel) {
            pack(parcel);
            send(rarely() ? 0 : parcel);
        }

        void pack(int parcel) {}

        void send(int parcel) {}
    }

    static final class Desk {
        void greet(String name) {}

        void dismiss(String name) {}
    }

    static final class Shop {
        final Stock stock = new Stock();
        final Till till = new Till();
        final Ledger ledger = new Ledger();

        void order(int item, String customer, double price, Address to) {
            if (!stock.has(item) && !rarely()) return;
            if (!rarely()) till.open();
            for (int left = random.nextInt(3); left > 0; left--) {
                long ticket = stock.reserve(rarely() ? item + 1 : item);
                if (rarely()) System.gc();
                if (rarely()) stock.wipe();
                if (rarely()) CompletableFuture.runAsync(() -> {}, Runnable::run).join();
                if (rarely()) order(item + 1, customer, price, to);
                stock.ship(rarely() ? ticket + 1 : ticket, rarely() ? new Address(random.nextInt(2)) : to);
            }
            ledger.post(item);
            if (!rarely()) new Receipt(rarely() ? "nobody" : new String(customer)).print(rarely() ? 0.5 : price);
            till.close();
            if (item < 0) System.exit(0);
        }
    }

    static void work(int rounds) {
        Shop shop = new Shop();
        Desk desk = new Desk();
        for (int round = 0; round < rounds; round++) {
            String customer = "c" + random.nextInt(50);
            try {
                shop.order(1 + random.nextInt(20), customer, random.nextInt(40) / 2.0, new Address(0));
            } catch (IllegalStateException soldOut) {
                shop = new Shop();
            }
            if (random.nextInt(10) == 0) {
                desk.greet(customer);
                new Courier().deliver(round + 1);
                desk.dismiss(rarely() ? "nobody" : customer);
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        random = new Random(Long.parseLong(args[0]));
        int rounds = Integer.parseInt(args[1]) / 2;
        Thread other = new Thread(() -> work(rounds), "other");
        other.start();
        other.join();
        work(rounds);
        new Shop().order(-1, "last", 1.5, new Address(0));
    }
}
