import java.util.*;

/** Correct classes that a careless check would break. */
public class Fragile {
    static final class Words extends AbstractCollection<String> {
        private final Scanner scanner = new Scanner("a b");

        @Override public int size() { return 2; }
        @Override public Iterator<String> iterator() { return scanner.tokens().iterator(); }
    }

    static Collection<String> over(Iterator<String> rows) {
        return new AbstractCollection<>() {
            @Override public int size() { return 2; }
            @Override public Iterator<String> iterator() { return rows; }
        };
    }

    /** Takes only its own lock. Two threads that each took the other's as well would deadlock. */
    static final class Money implements Comparable<Money> {
        static final Money A = new Money();
        static final Money B = new Money();
        static int nested;

        synchronized int cents() {
            if (Thread.holdsLock(A) && Thread.holdsLock(B)) nested++;
            return 0;
        }

        @Override public synchronized boolean equals(Object other) { return other instanceof Money && cents() == 0; }
        @Override public int hashCode() { return cents(); }
        @Override public synchronized int compareTo(Money other) { return cents(); }
    }

    public static void main(String[] args) {
        for (Collection<String> once : List.of(new Words(), over(List.of("a", "b").iterator()))) {
            System.out.println(once.size() + " " + once);
        }
        System.out.print(Money.A.equals(Money.B) + " " + Money.A.compareTo(Money.B));
        System.out.println(", with " + Money.nested + " locks taken inside another");
    }
}
