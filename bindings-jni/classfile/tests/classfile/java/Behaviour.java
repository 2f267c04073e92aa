import java.lang.annotation.ElementType;
import java.lang.annotation.Target;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Prints what probes must not change. */
public class Behaviour {
    @Target(ElementType.TYPE_USE)
    @interface Marked {}

    static Behaviour none;
    Behaviour next;
    int[] numbers;

    Behaviour() {}

    Behaviour(boolean flag, long wide) {
        this(flag ? new Behaviour(new Behaviour()) : null);
    }

    Behaviour(Behaviour next) {
        this.next = next;
    }

    Behaviour next(int unused, String also) {
        return next;
    }

    static int index() {
        return 0;
    }

    static void nulls(int which, Behaviour parameter, Behaviour reassigned) {
        Behaviour local = null;
        Behaviour[] array = {null};
        reassigned = which < 0 ? reassigned : null;
        switch (which) {
            case 0: parameter.next(1, "a"); break;
            case 1: local.next(1, "a"); break;
            case 2: reassigned.next(1, "a"); break;
            case 3: none.next(index(), "a"); break;
            case 4: new Behaviour().next(1, "a").next(2, "b"); break;
            case 5: new Behaviour(true, 1).next.next.next.next(1, "a"); break;
            case 6: array[index()].next(1, "a"); break;
            case 7: new Behaviour().next(1, "a").numbers[0]++; break;
            case 8: new Behaviour().own(null); break;
            case 9: synchronized (new Behaviour().next(1, "a")) { break; }
            default:
                try {
                    parameter.next(1, "a");
                } catch (NullPointerException first) {
                    local.next(1, "a");
                }
        }
    }

    void own(Behaviour parameter) {
        try {
            next.next(1, "a");
        } catch (NullPointerException first) {
            System.out.println(first.getMessage());
            parameter.next(1, "a");
        }
    }

    static int switches(int n, String word) {
        index();
        switch (n) {
            case -1000: n = index() + 1; break;
            case 7: n = index() + 2; // falls through
            case 1000: n += index() + 3; break;
            default: n = -n;
        }
        switch (word) {
            case "a": return n + index();
            case "b": return n * 2;
            default: return 0;
        }
    }

    static int unwinding(int n, List<String> log) {
        do {
            try {
                try {
                    log.add("quotient " + 6 / n + " " + Integer.parseInt(n == 2 ? "x" : "1"));
                    if (n == 1) return n;
                } catch (NumberFormatException inner) {
                    log.add("inner");
                    log.get(-1);
                } finally {
                    log.add("finally");
                }
            } catch (ArithmeticException | IndexOutOfBoundsException outer) {
                log.add(outer.getClass().getName());
            }
        } while (--n >= 0);
        return n;
    }

    static Object annotated(Object value) {
        index();
        @Marked String text = (@Marked String) value;
        try {
            return new @Marked StringBuilder(text);
        } catch (@Marked RuntimeException thrown) {
            return thrown;
        }
    }

    static boolean isCollected() {
        WeakReference<Object> weak = new WeakReference<>(new Object());
        List<Object> list = new ArrayList<>();
        list.add(0, weak.get());
        list.clear();
        System.gc();
        return weak.get() == null;
    }

    public static void main(String[] args) {
        for (int which = 0; which <= 10; which++) {
            try {
                nulls(which, null, null);
            } catch (NullPointerException thrown) {
                thrown.printStackTrace(System.out);
            }
        }
        for (int n : new int[] {-1000, 7, 1000, 3}) {
            System.out.println(switches(n, "a") + " " + switches(n, "b") + " " + switches(n, "c"));
        }
        List<String> log = new ArrayList<>();
        System.out.println(unwinding(3, log) + " " + unwinding(0, log) + " " + log);
        System.out.println(annotated("text") + " collected " + isCollected());
    }
}
