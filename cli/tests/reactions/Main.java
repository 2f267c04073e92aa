public class Main {
    static class Base {
        Base(int size) {}
    }

    static class Tank extends Base {
        int level;

        Tank(int size) { super(size); }

        synchronized void fill(int amount) { level += amount; }

        int drain() { return level = -1; }

        void burst() { throw new IllegalStateException("burst"); }
    }

    static void attempt(String name, Runnable action) {
        try {
            action.run();
            System.out.println(name + " passed");
        } catch (AssertionError error) {
            String first = error.getMessage().lines().findFirst().orElseThrow();
            System.out.println(name + " at " + error.getStackTrace()[0].getMethodName() + ", "
                + first.startsWith("violation: ") + ", " + error.getCause());
        } catch (IllegalStateException own) {
            System.out.println(name + " threw its own");
        }
    }

    public static void main(String[] args) {
        Tank tank = new Tank(1);
        for (int round = 0; round < 2; round++) attempt("pre", () -> tank.fill(-5));
        System.out.println("level " + tank.level + ", locked " + Thread.holdsLock(tank));
        attempt("post", tank::drain);
        attempt("throws", tank::burst);
        attempt("super", () -> new Tank(0));
        attempt("right", () -> new Tank(2).fill(5));
    }
}
