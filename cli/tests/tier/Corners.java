import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import seqwatch.Monitor;
import seqwatch.Seqwatch;

public class Corners {
    static volatile Cursor polled;
    static volatile int polls;
    static volatile boolean isInside;
    static volatile boolean isArmed;
    static Object[] ballast;
    static Lid lid;

    static class Cursor {
        void poll() {}

        void even() {}

        void odd() {}
    }

    static class Box {
        Cursor cursor() {
            return new Cursor();
        }

        void flip() {}
    }

    public static class Door {
        int knocks;
        boolean fillsHeap;

        public Door() {
            if (getClass() != Door.class) knock();
        }

        public void knock() {
            knocks++;
        }

        public void open() {}

        public final void pass() {}

        public void close() {
            for (int size = fillsHeap ? 1 << 16 : 0; size > 0; size /= 2) {
                try {
                    while (true) {
                        Object[] more = new Object[size];
                        more[0] = ballast;
                        ballast = more;
                    }
                } catch (OutOfMemoryError full) {
                    // Smaller ones may still fit.
                }
            }
        }
    }

    static class Lid {
        boolean isUp;

        void lift() {
            isUp = true;
        }

        void drop() {
            isUp = false;
        }
    }

    public static class Db {
        public void begin() {}

        public void commit() {}
    }

    static class Log {
        void write() {}
    }

    static class Shop {
        final Log log = new Log();

        void browse() {
            log.write();
        }

        void order(Db db) {
            db.begin();
            log.write();
            db.commit();
        }
    }

    static class Store {
        void save() {}
    }

    static class Worker {
        final Store store = new Store();

        void work(boolean idles) {
            if (!idles) store.save();
            isInside = idles;
            while (idles && !isArmed) Thread.yield();
        }
    }

    static class Bank {
        void charge(String who, double sum) {}
    }

    static class Till {
        final Bank bank = new Bank();

        void pay(String who, double sum) {
            bank.charge(who, sum == 500.5 ? 0.25 : sum);
        }
    }

    static void swing(int times, int fillAt) {
        Door door = new Door();
        for (int turn = 0; turn < times; turn++) {
            door.fillsHeap = turn == fillAt;
            door.open();
            door.close();
            ballast = null;
        }
    }

    /** One thread keeps borrowing a cursor's instance while another changes it through the box. */
    static void race() throws InterruptedException {
        for (int round = 0; round < 40; round++) {
            Box box = new Box();
            Cursor cursor = polled = box.cursor();
            Thread poller = new Thread(() -> {
                while (polled != null) {
                    cursor.poll();
                    polls++;
                }
            });
            poller.start();
            for (int flip = 0; flip < 21; flip++) {
                for (int seen = polls; polls - seen < 25; ) Thread.yield();
                box.flip();
            }
            polled = null;
            poller.join();
            cursor.odd();
            box.flip();
        }
    }

    static void descend() {
        lid = new Lid();
        lid.lift();
        lid.drop();
        descend();
    }

    static void arm() throws InterruptedException {
        Worker worker = new Worker();
        Thread other = new Thread(() -> {
            for (int turn = 0; turn <= 500; turn++) worker.work(turn == 500);
        });
        other.start();
        while (!isInside) Thread.yield();
        try (Monitor monitor = Seqwatch.monitor("Job", worker)) {
            isArmed = true;
            other.join();
            worker.work(false);
        }
    }

    static Db mock() {
        return org.mockito.Mockito.mock(Db.class);
    }

    public static void main(String[] args) throws Exception {
        swing(1000, -1);
        switch (args[0]) {
            case "race" -> race();
            case "arm" -> arm();
            case "mock" -> {
                Shop shop = new Shop();
                Db db = mock();
                for (int turn = 0; turn < 200; turn++) shop.browse();
                shop.order(db);
            }
            case "proxy" -> {
                Class<?> lazy = MethodHandles.lookup().defineClass(Files.readAllBytes(Path.of("Lazy.bytes")));
                Door door = (Door) lazy.getConstructor().newInstance();
                lazy.getField("target").set(door, new Door());
                door.open();
                door.pass();
                door.close();
            }
            case "loaded" -> {
                Door door = lib.Maker.make(Door.class);
                door.knock();
                door.close();
            }
            case "stack" -> {
                for (int turn = 0; turn < 4; turn++) {
                    try {
                        descend();
                    } catch (StackOverflowError full) {
                        if (lid.isUp) lid.drop();
                    }
                }
            }
            case "heap" -> {
                for (int fillAt : new int[] {0, 1, 2}) {
                    Thread fresh = new Thread(() -> swing(3, fillAt));
                    fresh.start();
                    fresh.join();
                }
            }
            default -> {
                Till till = new Till();
                for (int turn = 0; turn < 1000; turn++) till.pay("ann", Math.abs(turn + 0.5));
            }
        }
    }
}
