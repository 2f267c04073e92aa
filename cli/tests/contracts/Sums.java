import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Each sum is worked out by the JVM for one object and by a dry run for an equal one, and must hash the same. */
public class Sums {
    record Row(int x, double d, String s, boolean b, float f, long l) {}

    record Sum(Supplier<Object> work, Integer known) {
        @Override public boolean equals(Object other) { return other instanceof Sum; }
        @Override public int hashCode() { return known != null ? known : work.get().hashCode(); }
    }

    public static void main(String[] args) {
        var map = new HashMap<>(Map.of("a", 1, "b", 2));
        var shared = new ConcurrentHashMap<>(map);
        var vector = new Vector<>(List.of(1, 2, 3));
        long[] n = {-77777777777L, 13};
        double[] d = {1.5, -2.25e10};
        List<Supplier<Object>> sums = List.of(
            () -> map.equals(shared),
            () -> new TreeMap<>(map).toString(),
            () -> new Row(1, 2, "s", true, 1.5f, n[0]),
            () -> new Row(1, 2, "s", true, 1, 2).equals(new Row(1, 2, "s", true, 1, 3)),
            () -> n[0] >>> 3 ^ n[0] << n[1] | n[0] % n[1] & -n[0] / 7,
            () -> (float) d[0] * (int) n[0] % 7f - d[1] / (short) n[0] + (long) d[1],
            () -> new BigDecimal("123456789012345678901234.5").pow(2),
            () -> LocalDate.of(2020, 2, 28).plusDays(400),
            () -> "n is " + n[0] + vector + 'c' + d[0],
            () -> map.values().stream().mapToInt(Integer::intValue).map(one -> one * (int) n[1]).sum(),
            () -> Arrays.equals(n, n.clone()),
            () -> switch (vector.toString()) { case "[]" -> 1; case "[1, 2, 3]" -> 2; default -> 3; });
        int error = args.length;
        for (Supplier<Object> sum : sums) new Sum(sum, sum.get().hashCode() + error).equals(new Sum(sum, null));
    }
}
