import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;

/** Keeps every contract of design.ocl or, given an argument, breaks each. */
public class Design {
    static int fault;

    record Range(int low, int high) {
        int width() { return high - low + fault; }
    }

    interface Rule {
        int apply(int x);

        default int twice(int x) { return fault > 0 ? x : apply(apply(x)); }
    }

    interface Meter { int read(); }

    enum Grade {
        LOW(1 - fault);

        Grade(int rank) {}
    }

    static class Tank {
        final List<Integer> pours = new ArrayList<>();
        int level;

        Tank(int start) { fill(start); }

        void fill(int amount) {
            if (amount > 100) {
                level += fault;
                throw new IllegalArgumentException("too much");
            }
            level += amount;
            audit();
            pours.add(amount);
        }

        void audit() {}

        class Tap {
            Tap(int width) {}
        }
    }

    static final class Cistern extends Tank {
        final int top;

        Cistern(int start, int top) {
            super(start);
            this.top = top;
        }

        @Override void fill(int amount) { super.fill(amount); }
    }

    static final class Names extends ArrayList<String> {
        private static final long serialVersionUID = 1;
    }

    static int serial;

    static int next() { return serial += 1 + fault; }

    private static int half(int even) { return even / 2; }

    public static void main(String[] args) {
        fault = args.length;
        new Range(1, 3).width();
        new Range(fault, 0);
        Rule lambda = x -> x + 1 - 2 * fault;
        lambda.apply(1);
        lambda.twice(1);
        Meter reference = fault > 0 ? () -> -1 : "abc"::length;
        reference.read();
        Meter mock = (Meter) Proxy.newProxyInstance(Design.class.getClassLoader(), new Class<?>[] {Meter.class}, (p, m, a) -> -7);
        mock.read();
        Grade.values();
        Tank tank = new Tank(5);
        tank.new Tap(1 - fault);
        try {
            tank.fill(500);
        } catch (IllegalArgumentException refused) {
            System.out.println(refused.getMessage());
        }
        Tank cistern = new Cistern(3, 9 - 8 * fault);
        cistern.fill(-fault);
        Names names = new Names();
        for (int n = 0; n < 2 + fault; n++) names.add("name");
        Stack<String> stack = new Stack<>();
        stack.push(fault > 0 ? "" : "top");
        System.out.println(next() + half(4 + fault) + Math.max(1, -fault));
    }
}
