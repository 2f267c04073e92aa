import java.util.Arrays;

/** Prints the nanoseconds that one round of the named work takes. With "faulty", it runs one round with a fault. */
public final class Calls {
    private static final int ROUNDS = 200_000;
    private static boolean faulty;

    private Calls() {}

    static final class Counter {
        int count;

        void add(int amount) { count += faulty ? 0 : amount; }
    }

    /** The same as a counter, but no spec names it. */
    static final class Unwatched {
        int count;

        void add(int amount) { count += amount; }
    }

    /** The unit of cost: a call whose entry and exit each cross into native code that does nothing. */
    static final class Bare {
        int count;

        void add(int amount) {
            cross(amount);
            count += amount;
            cross(count);
        }
    }

    static final class Stock {
        int reserve(int item) { return item + 1; }

        void ship(int ticket) {}
    }

    static final class Shop {
        final Stock stock = new Stock();

        void order(int item) { stock.ship(stock.reserve(item) + (faulty ? 1 : 0)); }
    }

    private static native void cross(int value);

    private static Runnable work(String name, int rounds) {
        Counter counter = new Counter();
        Unwatched unwatched = new Unwatched();
        Bare bare = new Bare();
        Shop shop = new Shop();
        return switch (name) {
            case "contract" -> () -> { for (int i = 0; i < rounds; i++) counter.add(1); };
            case "unwatched" -> () -> { for (int i = 0; i < rounds; i++) unwatched.add(1); };
            case "bare" -> () -> { for (int i = 0; i < rounds; i++) bare.add(1); };
            case "sequence" -> () -> { for (int i = 0; i < rounds; i++) shop.order(i); };
            default -> throw new IllegalArgumentException(name);
        };
    }

    @SuppressWarnings("restricted")
    public static void main(String[] args) {
        String mode = args.length > 1 ? args[1] : "";
        if (args[0].equals("bare")) System.load(mode);
        faulty = mode.equals("faulty");
        if (faulty || mode.equals("once")) {
            work(args[0], 1).run();
            return;
        }
        Runnable work = work(args[0], ROUNDS);
        double[] times = new double[15];
        for (int i = -5; i < times.length; i++) {
            long start = System.nanoTime();
            work.run();
            if (i >= 0) times[i] = (System.nanoTime() - start) / (double) ROUNDS;
        }
        Arrays.sort(times);
        System.out.println(times[times.length / 2]);
    }
}
