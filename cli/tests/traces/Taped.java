import java.lang.ref.WeakReference;
import java.lang.reflect.AccessibleObject;
import java.util.concurrent.SynchronousQueue;

/** Calls of classes named `W…`, many enough for their threads to get tapes. */
public class Taped {
    enum WColour { RED, GREEN }

    static class WBase {
        private short inherited = -3;
    }

    static class WThing extends WBase {
        boolean flag;
        byte small = -128;
        char letter = 'ж';
        int count;
        long large = Long.MIN_VALUE;
        float ratio = 0.1f;
        double exact = Double.NaN;
        String password = "hunter2";
        Integer boxed;
        WColour colour;
        Object other = new Object();

        long mix(boolean flag, byte small, char letter, short middle, int count, long large, float ratio, double exact) {
            this.flag = flag;
            this.count += count;
            this.boxed = count;
            return this.large = large;
        }

        Object echo(Object value) {
            return value;
        }

        int down(int depth) {
            return depth == 0 ? 0 : 1 + down(depth - 1);
        }

        void paint() {
            colour = WColour.GREEN;
        }

        void fail() {
            echo("before");
            throw new IllegalStateException();
        }

        static double half(int number) {
            return number / 2.0;
        }

        void sayIfOnTape() throws ReflectiveOperationException {
            Object calls = open(Class.forName("java.lang.SeqwatchThreads").getDeclaredMethod("current")).invoke(null);
            Object tape = field(field(calls, "channel"), "tape");
            System.out.println(tape != null && (Boolean) open(tape.getClass().getDeclaredMethod("hasOpenCall")).invoke(tape));
        }
    }

    static class WDoor {
        boolean isOpen;

        void open() {
            isOpen = true;
        }

        void close() {
            isOpen = false;
        }
    }

    static class WCounter {
        int begun;
        int ended;

        synchronized void raise() {
            begun++;
            ended++;
        }

        synchronized void reset() {
            begun = ended = 0;
        }
    }

    static class WShop {
        int orders;

        void order(WClerk clerk, WDoor door) {
            orders++;
            clerk.fetch(door);
        }

        void lock(WDoor door) {
            door.close();
        }
    }

    static class WClerk {
        void fetch(WDoor door) {
            door.open();
        }
    }

    static <T extends AccessibleObject> T open(T member) {
        member.setAccessible(true);
        return member;
    }

    static Object field(Object object, String name) throws ReflectiveOperationException {
        return open(object.getClass().getDeclaredField(name)).get(object);
    }

    void values(WThing thing) throws ReflectiveOperationException {
        Object[] values = {
            null, "", "plain", "a\0😀\ud800", 1, -2L, true, 0.5, 1.5f, 'c', (short) -4, (byte) 5, thing, new int[0],
        };
        for (int round = 0; round < 60; round++) {
            thing.mix(round % 2 == 0, (byte) -round, (char) (1000 * round), (short) -round, round, 1L << round, round, -0.0);
            for (Object value : values) thing.echo(value);
            thing.echo("long".repeat(round * round * 3));
            WThing.half(round);
            if (round == 30) thing.paint();
            if (round % 20 == 10) thing.down(100);
            if (round % 7 == 0) WThing.class.getDeclaredMethod("echo", Object.class).invoke(thing, "reflected");
            try {
                thing.fail();
            } catch (IllegalStateException expected) {
                new WThing().echo(round);
            }
        }
    }

    interface Work {
        void run() throws InterruptedException;
    }

    static void together(Work... works) throws InterruptedException {
        Thread[] threads = new Thread[works.length];
        for (int index = 0; index < works.length; index++) {
            Work work = works[index];
            threads[index] = new Thread(() -> {
                try {
                    work.run();
                } catch (InterruptedException unexpected) {
                    throw new AssertionError(unexpected);
                }
            });
            threads[index].start();
        }
        for (Thread thread : threads) thread.join();
    }

    static void handOver() throws InterruptedException {
        SynchronousQueue<WDoor> opened = new SynchronousQueue<>();
        SynchronousQueue<WDoor> closed = new SynchronousQueue<>();
        together(() -> {
            WDoor door = new WDoor();
            for (int round = 0; round < 2000; round++) {
                door.open();
                opened.put(door);
                closed.take();
            }
        }, () -> {
            for (int round = 0; round < 2000; round++) {
                WDoor door = opened.take();
                door.close();
                closed.put(door);
            }
        });
    }

    static void race() throws InterruptedException {
        WCounter counter = new WCounter();
        Work work = () -> {
            WDoor own = new WDoor();
            for (int round = 0; round < 3000; round++) {
                counter.raise();
                own.open();
                if (round % 10 == 0) counter.reset();
                own.close();
            }
        };
        together(work, work, work, work);
    }

    /** The first calls at a place are fed if they may pass objects, so the scenarios share one that is past those. */
    static Object echo(WThing thing, Object value) {
        return thing.echo(value);
    }

    static void overflow(WThing thing) {
        try {
            thing.down(Integer.MAX_VALUE);
        } catch (StackOverflowError expected) {
            echo(thing, "survived");
        }
    }

    static void drop(WThing thing) throws InterruptedException {
        Object dropped = new WDoor[0];
        WeakReference<Object> reference = new WeakReference<>(echo(thing, dropped));
        dropped = null;
        while (reference.get() != null) System.gc();
        // The JVM queues the agent's reference a moment after it has cleared it.
        for (int round = 0; round < 100; round++) {
            Thread.sleep(10);
            echo(thing, round);
        }
    }

    public static void main(String[] args) throws Exception {
        WThing thing = new WThing();
        for (int round = 0; round < 80; round++) echo(thing, round);
        thing.sayIfOnTape();
        switch (args[0]) {
            case "values" -> new Taped().values(thing);
            case "hand over" -> handOver();
            case "race" -> race();
            case "overflow" -> overflow(thing);
            case "drop" -> drop(thing);
            case "nest" -> {
                WShop shop = new WShop();
                for (int round = 0; round < 80; round++) {
                    WDoor door = new WDoor();
                    shop.order(new WClerk(), door);
                    if (round < 79) shop.lock(door);
                    else shop.order(new WClerk(), door);
                }
            }
            case "no board" -> {
                // This is what a thread does that asked whether there are tapes just before another learnt that there are none.
                Class<?> tape = Class.forName("java.lang.SeqwatchTape");
                Object own = open(tape.getDeclaredConstructors()[0]).newInstance((Object) null);
                var call = open(tape.getDeclaredMethod("call", Class.forName("java.lang.SeqwatchFrame")));
                for (int turn = 0; turn < 2; turn++) System.out.println(call.invoke(own, (Object) null));
            }
            case "daemon" -> {
                Thread daemon = new Thread(() -> {
                    while (true) thing.echo("on and on");
                });
                daemon.setDaemon(true);
                daemon.start();
                Thread.sleep(50);
            }
            default -> {
                echo(thing, "the last");
                Thread.sleep(60_000);
            }
        }
    }
}
