import java.util.*;
import java.util.concurrent.locks.StampedLock;

/** Correct classes whose reads have effects. It prints the same whether or not it is watched. */
public class Unnoticed {
    static final class Recent extends LinkedHashMap<String, Integer> {
        Recent() { super(16, 0.75f, true); }
    }

    static final class Drain extends AbstractCollection<String> {
        final Queue<String> queue = new ArrayDeque<>(List.of("a", "b", "c"));

        @Override public int size() { return queue.size(); }
        @Override public Iterator<String> iterator() {
            return new Iterator<>() {
                @Override public boolean hasNext() { return !queue.isEmpty(); }
                @Override public String next() { return queue.remove(); }
            };
        }
    }

    /** An argument, whose effects are two calls away from any clause. */
    static final class Key {
        static int hits;

        static int hit() { return ++hits; }
        @Override public int hashCode() { return hit() * 0; }
        @Override public boolean equals(Object other) { return other instanceof Key; }
    }

    static final class Loud {
        @Override public int hashCode() {
            System.out.print("hashed ");
            return 0;
        }
        @Override public boolean equals(Object other) { return other instanceof Loud; }
    }

    static final class Keys extends HashSet<Object> {}

    /** Its lock is not reentrant. */
    static final class Guarded extends ArrayList<String> {
        final StampedLock lock = new StampedLock();

        @Override public int size() {
            long stamp = lock.readLock();
            try {
                return super.size();
            } finally {
                lock.unlockRead(stamp);
            }
        }
    }

    public static void main(String[] args) {
        Recent recent = new Recent();
        for (String key : List.of("c", "b", "a")) recent.put(key, 1);
        System.out.println(recent.equals(new TreeMap<>(recent)) + " " + recent.keySet());

        Drain drain = new Drain();
        drain.iterator();
        System.out.println(drain.size() + " " + drain);

        Keys keys = new Keys();
        for (Object key : List.of(new Key(), new Key(), new Loud())) keys.add(key);
        System.out.println(Key.hits);

        Guarded guarded = new Guarded();
        long stamp = guarded.lock.writeLock();
        guarded.add("a");
        guarded.lock.unlockWrite(stamp);
        System.out.println(guarded.get(0));
    }
}
