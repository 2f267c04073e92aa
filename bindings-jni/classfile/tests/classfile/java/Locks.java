/** Calls and returns while holding monitors, which the JIT compiles only if every path releases them. */
public class Locks {
    static final Object OUTER = new Object();
    static final Object INNER = new Object();

    static int work(int n) {
        if (n == 1) throw new IllegalStateException();
        if (n == 2) throw new IllegalArgumentException();
        return n;
    }

    static int lockedOnce(int n) {
        synchronized (OUTER) {
            return work(n);
        }
    }

    static int lockedTwice(int n) {
        synchronized (OUTER) {
            work(0);
            try {
                synchronized (INNER) {
                    if (n == 3) return work(n);
                    try {
                        work(n);
                    } catch (IllegalArgumentException thrown) {
                        return work(4);
                    }
                }
            } catch (IllegalStateException thrown) {
                work(0);
            } finally {
                work(0);
            }
        }
        return work(5);
    }

    static synchronized int lockedMethod(int n) {
        try {
            return work(n);
        } finally {
            synchronized (INNER) {
                work(0);
            }
        }
    }

    public static void main(String[] args) {
        Probe.overflows = args.length > 0;
        int sum = 0;
        int overflows = 0;
        for (int n = 0; n < 12; n++) {
            try {
                sum += n < 4 ? lockedOnce(n) : n < 8 ? lockedTwice(n - 4) : lockedMethod(n - 8);
            } catch (IllegalStateException | IllegalArgumentException thrown) {
                sum += 100;
            } catch (StackOverflowError thrown) {
                overflows++;
            }
        }
        System.out.println("sum " + sum + ", overflows " + overflows + ", holds " + (Thread.holdsLock(OUTER) || Thread.holdsLock(INNER)));
    }
}
