package harness;

import cofoja.CofojaCounter;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import subjects.Bare;
import subjects.Counter;
import subjects.Door;
import subjects.HandCounter;
import subjects.Loop;
import subjects.Shop;

/** What is watched, and by whom, is up to the JVM's options. Each thread has objects of its own. */
@State(Scope.Thread)
public class Calls {
    static {
        Bare.load();
    }

    private final Bare bare = new Bare();
    private final Counter counter = new Counter();
    private final HandCounter byHand = new HandCounter();
    private final CofojaCounter cofoja = new CofojaCounter();
    private final Door[] doors = new Door[16];
    private final Loop loop = new Loop();
    private final Shop shop = new Shop();
    private int turn;

    public Calls() {
        for (int index = 0; index < doors.length; index++) doors[index] = new Door();
    }

    @Benchmark
    public void bare() {
        bare.add(1);
    }

    @Benchmark
    public void counter() {
        counter.add(1);
    }

    @Benchmark
    public void byHand() {
        byHand.add(1);
    }

    @Benchmark
    public void cofoja() {
        cofoja.add(1);
    }

    @Benchmark
    public void door() {
        Door.pass(doors[turn++ & doors.length - 1]);
    }

    @Benchmark
    public int loop() {
        return loop.sum();
    }

    @Benchmark
    public int search() {
        return loop.search();
    }

    @Benchmark
    public void order() {
        shop.order(turn++);
    }

    /** Tries a planted fault. A counter's comes late, when the checks are those that are timed. */
    public static void main(String[] args) throws ReflectiveOperationException {
        Calls calls = new Calls();
        for (int round = 0; round < 2000; round++) Calls.class.getMethod(args[0]).invoke(calls);
    }
}
