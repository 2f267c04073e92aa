import java.nio.file.*;
import java.util.*;

/** Makes many short-lived watched objects, and prints the resident memory in kB after each tenth of them. */
public class Churn {
    static final class Ticket {
        final byte[] ballast = new byte[64];

        void punch() {}
    }

    public static void main(String[] args) throws Exception {
        int objects = Integer.parseInt(args[0]);
        List<Integer> everlasting = new ArrayList<>(List.of(1, 2));
        for (int tenth = 0; tenth < 10; tenth++) {
            for (int made = 0; made < objects / 10; made += 2) {
                new Ticket().punch();
                everlasting.iterator().next();
                everlasting.add(made);
                everlasting.remove(2);
            }
            for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
                if (line.startsWith("VmRSS:")) System.out.println(line.replaceAll("\\D", ""));
            }
        }
    }
}
