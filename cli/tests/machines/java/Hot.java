import java.util.*;

/** One place makes more iterators than are followed, and then the rules are kept and broken at that very place. */
class Main {
    static final class Wrapper implements Iterator<Integer> {
        final Iterator<Integer> inner;
        Wrapper(Collection<Integer> all) { inner = all.iterator(); }
        public boolean hasNext() { return inner.hasNext(); }
        public Integer next() { return inner.next(); }
    }

    static void walk(Collection<Integer> all, int steps, java.util.function.Consumer<Iterator<Integer>> atFirst) {
        Iterator<Integer> each = all.iterator();
        try {
            for (int step = 0; step < steps && each.hasNext(); step++) {
                each.next();
                if (step == 0) atFirst.accept(each);
            }
        } catch (ConcurrentModificationException | IllegalStateException broken) {
            System.out.println(broken.getClass().getSimpleName());
        }
    }

    static List<Integer> list() { return new ArrayList<>(List.of(1, 2)); }

    static Map<Integer, Integer> map() { return new HashMap<>(Map.of(1, 1, 2, 2)); }

    public static void main(String[] args) {
        List<Integer> many = list();
        Map<Integer, Integer> pairs = map();
        for (int round = 0; round < 60_000; round++) {
            walk(many, 1, each -> new Wrapper(many).next());
            walk(pairs.keySet(), 1, each -> {});
        }

        walk(list(), 9, Iterator::remove);
        walk(pairs.keySet(), 9, each -> pairs.put(1, 0));
        walk(pairs.keySet(), 9, Iterator::remove);
        List<Integer> finished = list();
        walk(finished, 9, each -> {});
        finished.add(3);

        List<Integer> skipping = list();
        walk(skipping, 9, each -> {
            for (int inner = 0; inner < 100; inner++) new Wrapper(many).next();
            skipping.remove(0);
        });
        List<Integer> byTheJdk = list();
        walk(byTheJdk, 9, each -> Collections.addAll(byTheJdk, 3));
        Map<Integer, Integer> growing = map();
        walk(growing.keySet(), 9, each -> growing.put(3, 3));
        walk(list(), 9, each -> {
            each.remove();
            each.remove();
        });
    }
}
