package subjects;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Prints the bytes that each of many doors or of many parked virtual threads takes, in the heap and outside it. */
public final class Crowd {
    private static Object kept;

    private Crowd() {}

    static final class Gate {
        void await(CountDownLatch arrived, CountDownLatch opened) throws InterruptedException {
            arrived.countDown();
            opened.await();
        }
    }

    static final class Visitor {
        void visit(Gate gate, CountDownLatch arrived, CountDownLatch opened) throws InterruptedException {
            gate.await(arrived, opened);
        }
    }

    /** The heap must be touched from the start, so that it adds nothing to the resident memory. */
    private static long used() throws IOException {
        System.gc();
        long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        String resident = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(line -> line.startsWith("VmRSS")).findAny().orElseThrow();
        return heap + 1024 * Long.parseLong(resident.replaceAll("\\D", ""));
    }

    private static Runnable doors(int count) {
        Door[] doors = new Door[count];
        for (int index = 0; index < count; index++) Door.pass(doors[index] = new Door());
        kept = doors;
        return () -> {};
    }

    private static Runnable visitors(int count) throws InterruptedException, ReflectiveOperationException {
        ExecutorService threads = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        CountDownLatch arrived = new CountDownLatch(count);
        CountDownLatch opened = new CountDownLatch(1);
        Gate gate = new Gate();
        Visitor visitor = new Visitor();
        for (int index = 0; index < count; index++) {
            threads.submit(() -> {
                visitor.visit(gate, arrived, opened);
                return null;
            });
        }
        arrived.await();
        return opened::countDown;
    }

    public static void main(String[] args) throws IOException, InterruptedException, ReflectiveOperationException {
        int count = Integer.parseInt(args[1]);
        boolean areDoors = args[0].equals("doors");
        // The first crowd stays, and has the code compiled.
        Runnable first = areDoors ? doors(count) : visitors(count);
        Object earlier = kept;
        long before = used();
        Runnable second = areDoors ? doors(count) : visitors(count);
        System.out.println((used() - before) / count);
        kept = earlier;
        first.run();
        second.run();
    }
}
