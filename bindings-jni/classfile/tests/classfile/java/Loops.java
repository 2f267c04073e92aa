import java.util.Iterator;
import java.util.List;

/** The methods whose names start with `confined` show their loops' iterators to no other code. */
class Loops {
    Object leaked;

    void confinedPlain(List<String> names) {
        for (String name : names) leaked = name;
    }

    int confinedWithWaysOut(long wide, List<String> names) {
        try {
            for (String name : names) {
                if (name.isEmpty()) break;
                if (name.length() > wide) return 1;
            }
        } catch (RuntimeException e) {
            return 2;
        }
        return 0;
    }

    void confinedByHand(List<String> names) {
        for (Iterator<String> all = names.iterator(); all.hasNext(); ) {
            if (all.next().isEmpty()) all.remove();
        }
    }

    void stored(List<String> names) {
        for (Iterator<String> all = names.iterator(); all.hasNext(); all.next()) leaked = all;
    }

    void passed(List<String> names) {
        for (Iterator<String> all = names.iterator(); all.hasNext(); ) all.forEachRemaining(String::length);
    }

    void usedAfterwards(List<String> names) {
        Iterator<String> all = names.iterator();
        while (all.hasNext()) all.next();
        all.remove();
    }
}
