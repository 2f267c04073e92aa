import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Ways out of a loop. One that a `finally` turns back leaves the iterator alive. */
class Main {
    @SuppressWarnings("finally")
    static int search(List<Integer> list, int sought, boolean removes) {
        for (int each : list) {
            for (int other : list) {
                if (other == each) break;
            }
            try {
                if (each >= sought) return each;
            } finally {
                if (each == sought) {
                    if (removes) list.remove(0);
                    continue;
                }
            }
        }
        return -1;
    }

    static void drain(List<Integer> list, boolean isWanted) {
        if (isWanted) {
            Iterator<Integer> all = null;
            if (list != null) {
                all = list.iterator();
                while (all.hasNext()) all.next();
            } else {
                return;
            }
        }
    }

    public static void main(String[] args) {
        drain(null, true);
        // The compiled tier has taken the loops by the last round. The JDK misses a removal at the last element but one.
        for (int round = 0; round <= 2002; round++) search(new ArrayList<>(List.of(0, 1, 2, 3)), round % 5, round == 2002);
    }
}
