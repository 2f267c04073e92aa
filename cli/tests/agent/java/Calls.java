import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Each scenario makes calls that several probes see, or none would without care. Types named W… are watched. */
public final class Calls {
    private Calls() {}

    static final class WValues {
        void all(boolean z, byte b, char c, short s, int i, long j, float f, double d) {}

        Object echo(Object value) { return value; }

        static long twice(long value) { return 2 * value; }

        void fail() { throw new IllegalStateException(); }
    }

    static void values() {
        WValues values = new WValues();
        values.all(true, (byte) -1, 'c', (short) -2, -3, 1L << 40, 1.5f, -2.5);
        for (Object value : new Object[] {null, "a\0\uD83D\uDE00", 7L, 'x', new int[0], values}) values.echo(value);
        WValues.twice(4);
        try {
            values.fail();
        } catch (IllegalStateException expected) {
            values.echo(1);
        }
    }

    static class WBase<T> {
        int put(T item) { return 1; }

        int count(int depth) { return depth == 0 ? 0 : count(depth - 1); }
    }

    static final class WDerived extends WBase<String> {
        @Override int put(String item) { return super.put(item) + 1; }

        @Override int count(int depth) { return super.count(depth); }

        int aside() { return super.put("aside"); }
    }

    static void overrides() {
        WBase<String> base = new WDerived();
        base.put("bridged");
        base.count(1);
        ((WDerived) base).aside();
    }

    interface WSized { int size(); }

    static class Plain { public int size() { return 3; } }

    static final class Late extends Plain implements WSized {}

    static void inherited() {
        new Plain().size();
        new Late().size();
        new Plain().size();
    }

    static class WParent {
        WParent(int size) { if (size < 0) throw new IllegalArgumentException(); }
    }

    static final class WChild extends WParent {
        WChild() { this(1); }

        WChild(int size) { super(size); }
    }

    @SuppressWarnings("serial")
    static final class WList extends ArrayList<String> {
        WList(int size) { super(size); }
    }

    static void constructors() throws ReflectiveOperationException {
        new WChild();
        try {
            new WChild(-1);
        } catch (IllegalArgumentException expected) {
            WValues.twice(1);
        }
        // No call site sees these end.
        for (int size : new int[] {-1, -2, 0}) {
            try {
                WList.class.getDeclaredConstructor(int.class).newInstance(size);
            } catch (java.lang.reflect.InvocationTargetException expected) {
                continue;
            }
        }
        try {
            new WList(-3);
        } catch (IllegalArgumentException expected) {
            return;
        }
    }

    interface WOrders { int place(int id); }

    static final class Service implements WOrders {
        @Override public int place(int id) { return id + 1; }
    }

    static final class WClient {
        int order(WOrders orders, int id) { return orders.place(id); }
    }

    static WOrders proxy(InvocationHandler handler) {
        return (WOrders) Proxy.newProxyInstance(Calls.class.getClassLoader(), new Class<?>[] {WOrders.class}, handler);
    }

    static WOrders forwarding(WOrders target) {
        return proxy((proxy, method, arguments) -> method.invoke(target, arguments));
    }

    static void proxies() {
        WClient client = new WClient();
        Service service = new Service();
        client.order(forwarding(forwarding(service)), 1);
        client.order(proxy((proxy, method, arguments) -> 9), 2);
    }

    static void lambdas() {
        WClient client = new WClient();
        client.order(id -> id * 2, 3);
        client.order(Math::negateExact, 4);
        Function<Long, Long> twice = WValues::twice;
        List.of(5L).forEach(twice::apply);
    }

    static final class WWaiter {
        synchronized void pause() throws InterruptedException { wait(1); }
    }

    static void waits() throws InterruptedException {
        new WWaiter().pause();
    }

    public static void main(String[] args) throws Exception {
        Calls.class.getDeclaredMethod(args[0]).invoke(null);
    }
}
