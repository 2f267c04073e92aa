import java.util.*;
import java.util.concurrent.SynchronousQueue;

/** Calls that reach no instance, and loops that lose their iterators, beside those that only look so. */
class Main {
    static class Latch {
        void set() {}

        void clear() {}

        void open() {}

        void clearAgain() {
            clear();
        }

        void reset() {
            set();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Latch latch = new Latch();
        // This reaches no instance, and still hides the call inside, which would start one.
        latch.reset();
        latch.clear();
        latch.clear();
        latch.set();
        latch.clear();
        latch.clear();
        // An object's call on itself never violates.
        latch.clearAgain();

        // The taker is in its call before there is any instance, and finds one at its end.
        SynchronousQueue<Latch> queue = new SynchronousQueue<>();
        Thread taker = new Thread() {
            @Override
            public void run() {
                try {
                    queue.take();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
        };
        taker.start();
        while (taker.getState() != Thread.State.WAITING) Thread.sleep(1);
        queue.put(latch);
        taker.join();
        latch.open();

        // The instance goes on with its collection after the loop.
        Deque<Integer> drained = new ArrayDeque<>();
        for (int none : drained) throw new AssertionError(none);
        drained.clear();

        List<Integer> list = new ArrayList<>();
        Map<Integer, Integer> map = new HashMap<>();
        for (int round = 0; round < 5; round++) {
            list.add(round);
            map.put(round, round);
            for (int outer : list) {
                for (int inner : list) if (inner > outer) break;
                for (int key : map.keySet()) map.put(key, outer);
            }
            for (int none : Collections.<Integer>emptyList()) throw new AssertionError(none);
            for (int each : Collections.unmodifiableList(list)) map.remove(-1 - each);
        }
        for (Iterator<Integer> all = list.iterator(); all.hasNext(); ) {
            if (all.next() == 0) all.remove();
        }

        // The loop's iterator is also the program's, which may go on with it.
        Iterator<Integer> kept = list.iterator();
        Iterable<Integer> once = new Iterable<>() {
            @Override
            public Iterator<Integer> iterator() {
                return kept;
            }
        };
        for (int each : once) map.remove(-1 - each);
        kept.remove();
        try {
            kept.remove();
        } catch (IllegalStateException expected) {
            // There was no `next` since the last one.
        }

        for (Integer each : list) {
            if (each == 2) list.remove(each);
        }
        List<Integer> shared = new ArrayList<>(List.of(1, 2));
        for (Integer each : shared) {
            Thread other = new Thread() {
                @Override
                public void run() {
                    shared.remove(each);
                }
            };
            other.start();
            other.join();
        }
        for (int key : map.keySet()) {
            if (key == 4) map.remove(0);
        }
    }
}
