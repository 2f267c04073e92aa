package shop;

import java.util.AbstractList;
import java.util.List;
import java.util.Map;

@Deprecated(since = "1")
@Shop.Audited(tags = {"a", "b"}, inner = @Deprecated)
public abstract class Shop<T extends Number & Comparable<T>> extends AbstractList<T> implements Comparable<Shop<T>> {
    @interface Audited {
        String[] tags();

        Deprecated inner();
    }

    enum Size {
        SMALL,
        LARGE {}
    }

    record Item(String name, List<Integer> prices) {}

    class Till<U> {
        Till(List<U> coins) {}
    }

    static int opened;
    Map<String, ? extends List<T>> stock;
    List<? super Long>[] shelves;
    T[] best;
    Shop<T>.Till<Character> till;
    Shop<T> other;
    int größe𝒳;

    @Override
    public abstract T get(int index);

    @Override
    public int compareTo(Shop<T> shop) {
        return 0;
    }

    private synchronized <T> T hides(T value, double weight) {
        return value;
    }

    int reads() {
        return größe𝒳 + opened;
    }

    void writes() {
        größe𝒳++;
    }

    void writesStatic() {
        opened++;
    }

    void writesInTurn(int n) {
        if (n > 0) writesInTurn(n - 1);
        else writes();
    }

    static class Cell {
        long value;
        java.util.Queue<Long> queue;

        Long writesByPolling() {
            return queue.poll();
        }

        java.util.List<Long> copiesInALoop() {
            var copy = new java.util.ArrayList<Long>();
            for (Long each : queue) copy.add(each);
            return copy;
        }

        void writesValue() {
            value = 1;
        }

        Cell fillsNew() {
            Cell copy = new Cell();
            copy.value += value;
            copy.writesValue();
            return copy;
        }

        void writesEither(boolean fresh) {
            (fresh ? new Cell() : this).value = 2;
        }
    }
}
