import java.util.*;

/** Long loops, and abandoned iterators by the thousand, before each rule is broken once. */
class Main {
    static void walk(Iterator<Integer> all, int at, Runnable midway) {
        try {
            for (int step = 0; all.hasNext(); step++) {
                all.next();
                if (step == at) midway.run();
            }
        } catch (ConcurrentModificationException | IllegalStateException broken) {
            System.out.println(broken.getClass().getSimpleName());
        }
    }

    public static void main(String[] args) {
        List<Integer> list = new ArrayList<>(Collections.nCopies(500, 1));
        Map<Integer, Integer> map = new HashMap<>();
        for (int key = 0; key < 500; key++) map.put(key, key);
        for (int round = 0; round < 100; round++) {
            walk(list.iterator(), -1, null);
            walk(map.values().iterator(), -1, null);
        }
        Iterator<Integer> abandoned = map.values().iterator();
        for (int round = 0; round < 2000; round++) map.put(map.keySet().iterator().next(), round);

        Iterator<Integer> removing = list.iterator();
        walk(removing, 100, removing::remove);
        // This skips the last element, and throws nothing.
        walk(list.iterator(), list.size() - 2, () -> list.remove(0));
        walk(map.values().iterator(), 100, () -> map.put(-1, 0));
        walk(abandoned, -1, null);
        Iterator<Integer> twice = list.iterator();
        walk(twice, 100, () -> {
            twice.remove();
            twice.remove();
        });
    }
}
