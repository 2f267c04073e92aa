import java.util.ArrayList;
import java.util.List;

/** Prints the nanoseconds for a call that a machine watches, while as many instances are alive as it is told. */
public class Instances {
    static final class Bag {
        Cursor cursor() {
            return new Cursor();
        }

        void add() {}
    }

    static final class Cursor {
        void next() {}
    }

    public static void main(String[] args) {
        Bag changing = new Bag();
        List<Cursor> stale = new ArrayList<>();
        for (int count = Integer.parseInt(args[0]); count > 0; count--) stale.add(changing.cursor());
        Cursor valid = new Bag().cursor();
        int rounds = 200_000;
        long best = Long.MAX_VALUE;
        for (int trial = 0; trial < 8; trial++) {
            long start = System.nanoTime();
            for (int round = 0; round < rounds; round++) {
                changing.add();
                valid.next();
            }
            best = Math.min(best, System.nanoTime() - start);
        }
        System.out.println(best / (2.0 * rounds));
        if (args.length > 1) stale.get(stale.size() / 2).next();
    }
}
