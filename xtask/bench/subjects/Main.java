package subjects;

/** Makes the given number of rounds of one kind of work, spread over some objects and threads that take turns. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws InterruptedException {
        int rounds = Integer.parseInt(args[1]);
        int threads = Integer.parseInt(args[3]);
        Counter[] counters = new Counter[Integer.parseInt(args[2])];
        Door[] doors = new Door[counters.length];
        for (int index = 0; index < counters.length; index++) {
            if (args[0].equals("counter")) counters[index] = new Counter();
            else doors[index] = new Door();
        }
        for (int turn = 0; turn < threads; turn++) {
            int first = turn * (rounds / threads);
            Thread thread = new Thread() {
                @Override
                public void run() {
                    for (int round = first; round < first + rounds / threads; round++) {
                        if (counters[0] != null) counters[round % counters.length].add(1 + round % 100);
                        else Door.pass(doors[round % doors.length]);
                    }
                }
            };
            thread.start();
            thread.join();
        }
    }
}
