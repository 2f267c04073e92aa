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

    int confinedBeforeElse(List<String> names) {
        if (leaked == null) {
            for (String name : names) {
                if (name.isEmpty()) return 1;
            }
        } else {
            int other = names.size();
            return other;
        }
        return 0;
    }

    public static void main(String[] args) {
        Loops loops = new Loops();
        loops.confinedPlain(List.of("to", "the", "end"));
        loops.confinedWithWaysOut(9, List.of("", "a break"));
        loops.confinedWithWaysOut(1, List.of("long", "a return"));
        loops.confinedBeforeElse(List.of("", "a branch"));
        loops.leaked = null;
        loops.confinedBeforeElse(List.of("", "a return before an else"));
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
