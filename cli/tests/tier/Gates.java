import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Makes seeded calls on objects that machines follow. Its threads take turns, so that two runs make the same calls. */
public class Gates {
    abstract static class Part {
        int level;

        void a() {}

        boolean b() {
            return ++level % 4 != 0;
        }

        void c() {}

        void d(Runnable inside) {
            inside.run();
        }

        void e(boolean fails) {
            if (fails) throw new IllegalStateException();
        }
    }

    static final class Gate extends Part {}

    static final class Cursor extends Part {
        final Box box;

        Cursor(Box box) {
            this.box = box;
        }
    }

    static final class Box {
        Cursor cursor() {
            return new Cursor(this);
        }

        void change() {}
    }

    static final class Shelf {
        final Box box = new Box();
        int uses;

        Box box() {
            return box;
        }

        void tilt() {}
    }

    static final Shelf[] SHELVES = new Shelf[3];
    static final Part[] PARTS = new Part[6];
    /** When an object is collected would differ between runs. */
    static Object[] kept;
    static Random random;

    static <T> T keep(T object) {
        kept = new Object[] {object, kept};
        return object;
    }

    static void elsewhere(Runnable work) {
        Thread thread = new Thread(work, "other");
        thread.start();
        try {
            thread.join();
        } catch (InterruptedException stopped) {
            throw new AssertionError(stopped);
        }
    }

    static Part make() {
        int index = random.nextInt(SHELVES.length);
        // The core counts a call once for a crowd of like instances, and who is in one depends on when it heard of each.
        Shelf shelf = SHELVES[index].uses++ < 2 ? SHELVES[index] : (SHELVES[index] = keep(new Shelf()));
        return keep(switch (random.nextInt(4)) {
            case 0 -> new Gate();
            case 1 -> shelf.box().cursor();
            default -> keep(new Box()).cursor();
        });
    }

    static void act(Part part) {
        int choice = random.nextInt(400);
        if (choice < 70) part.a();
        else if (choice < 130) part.a();
        else if (choice < 190) part.b();
        else if (choice < 240) part.b();
        else if (choice < 290) part.c();
        else if (choice < 320) part.c();
        else if (choice < 335) part.d(() -> act(part));
        else if (choice < 350) part.d(() -> act(PARTS[random.nextInt(PARTS.length)]));
        else if (choice < 352) part.d(() -> elsewhere(() -> act(part)));
        else if (choice < 354) part.d(() -> elsewhere(() -> disturb(part)));
        else if (choice < 357) part.d(() -> disturb(part));
        else if (choice < 360) elsewhere(() -> act(part));
        else if (choice < 366) disturb(part);
        else if (choice < 367) repeat(part);
        else if (choice < 375) fail(part);
        else PARTS[random.nextInt(PARTS.length)] = make();
    }

    static void disturb(Part part) {
        if (part instanceof Cursor cursor && random.nextBoolean()) cursor.box.change();
        else if (random.nextInt(4) == 0) SHELVES[random.nextInt(SHELVES.length)] = keep(new Shelf());
        else SHELVES[random.nextInt(SHELVES.length)].tilt();
    }

    static void repeat(Part part) {
        for (int times = random.nextInt(130); times > 0; times--) part.a();
    }

    static void fail(Part part) {
        try {
            part.e(random.nextBoolean());
        } catch (IllegalStateException meant) {
            part.level--;
        }
    }

    static void walk(long seed, int rounds) throws InterruptedException {
        random = new Random(seed);
        for (int index = 0; index < SHELVES.length; index++) SHELVES[index] = keep(new Shelf());
        for (int index = 0; index < PARTS.length; index++) PARTS[index] = make();
        for (int round = 0; round < rounds; round++) act(PARTS[random.nextInt(PARTS.length)]);
        CountDownLatch entered = new CountDownLatch(1);
        Thread stuck = new Thread(() -> make().d(() -> {
            entered.countDown();
            for (;;) java.util.concurrent.locks.LockSupport.park();
        }), "stuck");
        stuck.setDaemon(true);
        stuck.start();
        entered.await();
        make().d(() -> System.exit(0));
    }

    /** Threads swap gates through an array, and change boxes whose cursors others have dropped. */
    static void race(int rounds) throws InterruptedException {
        AtomicReferenceArray<Gate> gates = new AtomicReferenceArray<>(4);
        AtomicReferenceArray<Box> boxes = new AtomicReferenceArray<>(4);
        AtomicLong calls = new AtomicLong();
        Thread[] threads = new Thread[8];
        for (int index = 0; index < threads.length; index++) {
            Random own = new Random(index);
            threads[index] = new Thread(() -> {
                for (int round = 0; round < rounds; round++) {
                    Gate gate = gates.getAndSet(own.nextInt(4), null);
                    if (gate == null) gate = new Gate();
                    for (int times = own.nextInt(12); times > 0; times--, calls.addAndGet(2)) {
                        gate.a();
                        gate.c();
                    }
                    gates.set(own.nextInt(4), gate);
                    Box box = new Box();
                    box.cursor().a();
                    box = boxes.getAndSet(own.nextInt(4), box);
                    if (box != null && own.nextBoolean()) box.change();
                    if (own.nextInt(2000) == 0) System.gc();
                }
            });
            threads[index].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(calls);
    }

    static void descend(Box box) {
        Cursor cursor = box.cursor();
        cursor.a();
        cursor.c();
        descend(box);
    }

    public static void main(String[] args) throws InterruptedException {
        int rounds = Integer.parseInt(args[1]);
        if (args[0].equals("race")) race(rounds);
        else if (!args[0].equals("overflow")) walk(Long.parseLong(args[0]), rounds);
        for (int round = 0; args[0].equals("overflow") && round < rounds; round++) {
            Box box = new Box();
            try {
                descend(box);
            } catch (StackOverflowError full) {
                box.change();
            }
        }
    }
}
