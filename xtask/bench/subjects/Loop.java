package subjects;

import java.util.ArrayList;
import java.util.List;

public final class Loop {
    private final List<Integer> numbers = new ArrayList<>(List.of(1, 2, 3, 4));

    /** Removing the last element but one ends the loop early, and the JDK does not notice. */
    public int sum() {
        int sum = 0;
        for (Integer number : numbers) {
            sum += number;
            if (Fault.PLANTED && number == 3) numbers.remove(number);
        }
        return sum;
    }

    /** It leaves its loop early, at the last element. */
    public int search() {
        for (Integer number : numbers) {
            if (number == 4) return number;
            if (Fault.PLANTED && number == 3) numbers.remove(number);
        }
        return 0;
    }
}
