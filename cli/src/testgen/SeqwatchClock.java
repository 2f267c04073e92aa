import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs a generated test. Written by seqwatch, and needs only the JDK.
 *
 * <p>One step starts in each tick, on its own thread. The clock ticks when every thread has finished its call or waits
 * on a monitor, a lock or a condition. A thread that computes or sleeps holds the clock up. After each tick, all that
 * has happened must be the start of one allowed trace.
 */
@SuppressWarnings("deprecation") // Thread.threadId() needs JDK 19.
abstract class SeqwatchClock {
    private static final ThreadMXBean JVM = ManagementFactory.getThreadMXBean();
    private static final int TRACES_SHOWN = 3;

    /** A woken thread can look asleep until it runs, so a call counts as left waiting only after this long. */
    private static final long DOUBT = TimeUnit.SECONDS.toNanos(2);

    /** The same where the system says which threads are runnable, and the subject has none of its own. */
    private static final long SLIGHT_DOUBT = TimeUnit.MILLISECONDS.toNanos(300);

    private final int patience;
    private final Map<String, Worker> workers = new LinkedHashMap<>();
    private final List<Step> steps = new ArrayList<>();
    private List<ClockEnd[]> allowed = new ArrayList<>();
    private long firstThread;
    private int tick;

    /** A tick that takes longer than {@code patience} seconds fails the test. */
    SeqwatchClock(int patience) {
        this.patience = patience;
    }

    interface ClockAction {
        void run() throws Throwable;
    }

    interface ClockQuery<T> {
        T get() throws Throwable;
    }

    /** How a step ends, and in which tick. Tick 0 is never. */
    static final class ClockEnd {
        final int tick;
        final String verb;
        final Object detail;

        ClockEnd(int tick, String verb, Object detail) {
            this.tick = tick;
            this.verb = verb;
            this.detail = detail;
        }
    }

    static final class ClockFailure extends AssertionError {
        private static final long serialVersionUID = 1;

        /** The step at fault, from 1, or 0 if the subject could not be built. */
        final int step;

        final boolean hangs;

        ClockFailure(int step, boolean hangs, String message, Throwable cause) {
            super(message, cause);
            this.step = step;
            this.hangs = hangs;
        }
    }

    /** Builds the subject, within the time limit. */
    @SuppressWarnings("unchecked")
    final <T> T build(ClockQuery<T> subject) {
        Step step = new Step("builder", "", subject);
        Thread builder = new Thread(step::perform, step.thread);
        builder.setDaemon(true);
        firstThread = builder.getId();
        builder.start();
        join(builder, TimeUnit.SECONDS.toMillis(patience));
        if (step.end == null) {
            builder.interrupt();
            throw new ClockFailure(0, true, "the subject was not built within " + patience + " s", null);
        }
        if (step.end.verb.equals("throws")) {
            Throwable thrown = (Throwable) step.end.detail;
            throw new ClockFailure(0, false, "building the subject threw " + thrown, thrown);
        }
        return (T) step.end.detail;
    }

    /** Adds a step whose result does not matter. */
    final void run(String thread, String text, ClockAction action) {
        Step step = new Step(thread, text, () -> {
            action.run();
            return null;
        });
        step.hasResult = false;
        steps.add(step);
    }

    /** Adds a step whose result is checked or passed on. */
    final void call(String thread, String text, ClockQuery<?> query) {
        steps.add(new Step(thread, text, query));
    }

    /** Adds a step that interrupts a waiting thread. */
    final void interrupt(String thread) {
        steps.add(new Step(thread, "interrupt", null));
    }

    /** Adds a legal trace, with an end for each step. */
    final void allow(ClockEnd... trace) {
        allowed.add(trace);
    }

    static ClockEnd ends(int tick) {
        return new ClockEnd(tick, "ends", null);
    }

    static ClockEnd returns(int tick, Object value) {
        return new ClockEnd(tick, "returns", value);
    }

    /** The type is a simple or qualified name, and covers its subclasses. */
    static ClockEnd raises(int tick, String type) {
        return new ClockEnd(tick, "throws", type);
    }

    static ClockEnd waits() {
        return new ClockEnd(0, "waits", null);
    }

    /** Expects a collection with these items in any order. */
    static Object anyOrder(Object... items) {
        return new Unordered(Arrays.asList(items));
    }

    /** Expects what an earlier step returned. */
    static Object sameAs(int step) {
        return new Earlier(step);
    }

    @SuppressWarnings("unchecked")
    final <T> T resultOf(int step) {
        return (T) steps.get(step - 1).end.detail;
    }

    /** The result of whichever of the steps ended in that tick. */
    final <T> T resultAt(int when, int... candidates) {
        var endedThen = Arrays.stream(candidates).filter(step -> steps.get(step - 1).endedAt == when);
        return resultOf(endedThen.findAny().orElseThrow());
    }

    /** Runs the steps. */
    final void check() {
        try {
            steps.forEach(step -> workers.computeIfAbsent(step.thread, Worker::new));
            for (tick = 1; tick <= steps.size(); tick++) {
                Step step = steps.get(tick - 1);
                workers.get(step.thread).begin(step);
                settle();
            }
        } finally {
            workers.values().forEach(Worker::dismiss);
            workers.values().forEach(worker -> join(worker.thread, 50));
        }
    }

    /** Waits for the end of the tick, and keeps the traces that agree with it. */
    private void settle() {
        long start = System.nanoTime();
        List<String> before = null;
        for (Long doubted = null; ; LockSupport.parkNanos(100_000)) {
            List<String> now = stillness();
            ClockEnd[] seen = steps.stream().map(step -> step.end).toArray(ClockEnd[]::new);
            boolean isLate = System.nanoTime() - start > TimeUnit.SECONDS.toNanos(patience);
            // Two like readings in a row show that there was a moment when nobody could run.
            if (now != null && now.equals(stillness())) {
                List<ClockEnd[]> agreeing = new ArrayList<>(allowed);
                agreeing.removeIf(trace -> firstMismatch(trace, seen, false) >= 0);
                if (!agreeing.isEmpty()) {
                    record(seen);
                    allowed = agreeing;
                    return;
                }
                if (doubted == null || !now.equals(before) && !isPolling()) doubted = System.nanoTime();
                before = now;
                boolean mayYetAgree = allowed.stream().anyMatch(trace -> firstMismatch(trace, seen, true) < 0);
                if (!mayYetAgree || isLate || System.nanoTime() - doubted > doubt()) throw mismatch(seen);
            } else if (isLate) {
                throw hang(seen);
            }
        }
    }

    /** A reading of every thread that is in a call, or null if one of them can run. */
    private List<String> stillness() {
        List<String> readings = new ArrayList<>();
        for (Worker worker : workers.values()) {
            readings.add(worker.isInCall() ? worker.rest() : "idle");
        }
        return readings.contains(null) ? null : readings;
    }

    /** A thread that waits with a timeout wakes by itself, which is no sign that anything will come of it. */
    private boolean isPolling() {
        return workers.values().stream().anyMatch(Worker::hasTimeout);
    }

    private long doubt() {
        // The model may say that the call gives up, as poll(timeout) does.
        Worker latest = workers.get(steps.get(tick - 1).thread);
        boolean mayEndAtOnce = allowed.stream().anyMatch(trace -> trace[tick - 1].tick == tick);
        if (mayEndAtOnce && latest.hasTimeout()) return Long.MAX_VALUE;
        boolean hasOwnThreads = Arrays.stream(JVM.getAllThreadIds()).anyMatch(id -> id > firstThread && !isOurs(id));
        return hasOwnThreads || latest.status == null ? DOUBT : SLIGHT_DOUBT;
    }

    private boolean isOurs(long id) {
        return workers.values().stream().anyMatch(worker -> worker.thread.getId() == id);
    }

    private void record(ClockEnd[] seen) {
        for (int at = 0; at < tick; at++) {
            if (seen[at] != null && steps.get(at).endedAt == 0) steps.get(at).endedAt = tick;
        }
    }

    /** The first step on which this tick and the trace differ, or -1. With {@code hope}, open calls may still end. */
    private int firstMismatch(ClockEnd[] trace, ClockEnd[] seen, boolean hope) {
        for (int at = 0; at < tick; at++) {
            if (steps.get(at).endedAt > 0) continue;
            boolean isDue = trace[at].tick == tick;
            if (seen[at] == null ? isDue && !hope : !isDue || !fits(trace[at], seen[at])) return at;
        }
        return -1;
    }

    private boolean fits(ClockEnd wanted, ClockEnd seen) {
        if (wanted.verb.equals("throws") != seen.verb.equals("throws")) return false;
        if (!wanted.verb.equals("throws")) return wanted.verb.equals("ends") || same(wanted.detail, seen.detail);
        for (Class<?> type = seen.detail.getClass(); type != null; type = type.getSuperclass()) {
            if (("." + type.getName().replace('$', '.')).endsWith("." + wanted.detail)) return true;
        }
        return false;
    }

    /** As OCL compares: numbers and text by value, whatever their class, and collections by what they hold. */
    private boolean same(Object wanted, Object seen) {
        if (wanted instanceof Earlier) return Objects.equals(resultOf(((Earlier) wanted).step), seen);
        if (wanted instanceof Number && seen instanceof Number) {
            double a = ((Number) wanted).doubleValue();
            if (wanted instanceof Double && seen instanceof Float) return (float) a == (Float) seen;
            if (wanted instanceof Double || !Double.isFinite(((Number) seen).doubleValue())) {
                return a == ((Number) seen).doubleValue();
            }
            return new BigDecimal(wanted.toString()).compareTo(new BigDecimal(seen.toString())) == 0;
        }
        if (wanted instanceof String && seen instanceof Character) return wanted.equals(seen.toString());
        if (!(wanted instanceof List || wanted instanceof Unordered)) return Objects.equals(wanted, seen);
        List<Object> left = items(seen);
        if (left == null) return false;
        for (Object item : wanted instanceof List ? (List<?>) wanted : ((Unordered) wanted).items) {
            int at = 0;
            while (wanted instanceof Unordered && at < left.size() && !same(item, left.get(at))) at++;
            if (at == left.size() || !same(item, left.remove(at))) return false;
        }
        return left.isEmpty();
    }

    private static List<Object> items(Object value) {
        List<Object> items = new ArrayList<>();
        if (value instanceof Iterable) {
            ((Iterable<?>) value).forEach(items::add);
        } else if (value instanceof Optional) {
            ((Optional<?>) value).ifPresent(items::add);
        } else if (value != null && value.getClass().isArray()) {
            for (int at = 0; at < Array.getLength(value); at++) items.add(Array.get(value, at));
        } else {
            return null;
        }
        return items;
    }

    private ClockFailure mismatch(ClockEnd[] seen) {
        // The trace that agrees longest explains best, and what did happen says more than what did not.
        allowed.sort((a, b) -> firstMismatch(b, seen, false) - firstMismatch(a, seen, false));
        boolean hope = allowed.stream().allMatch(trace -> firstMismatch(trace, seen, true) >= 0);
        int at = firstMismatch(allowed.get(0), seen, hope);
        ClockEnd wanted = allowed.get(0)[at];
        String happened = seen[at] == null ? "is left waiting" : words(seen[at]);
        String expected = wanted.tick == tick ? words(wanted) : "waits";
        Throwable cause = seen[at] != null && seen[at].verb.equals("throws") ? (Throwable) seen[at].detail : null;
        return failure(at, false, happened + " in tick " + tick + ", where in the model it " + expected, seen, cause);
    }

    private ClockFailure hang(ClockEnd[] seen) {
        Worker busy = workers.values().stream()
                .filter(worker -> worker.isInCall() && worker.rest() == null)
                .findFirst()
                .orElse(workers.get(steps.get(tick - 1).thread));
        Throwable where = new Throwable(busy.thread.getName() + " is here");
        where.setStackTrace(busy.thread.getStackTrace());
        String words = "hangs in tick " + tick + ": it neither ends nor waits within " + patience + " s";
        return failure(steps.indexOf(busy.step), true, words, seen, where);
    }

    private ClockFailure failure(int at, boolean hangs, String words, ClockEnd[] seen, Throwable cause) {
        record(seen);
        ClockEnd[] happened = new ClockEnd[tick];
        for (int step = 0; step < tick; step++) {
            ClockEnd end = seen[step];
            happened[step] = end == null ? waits() : new ClockEnd(steps.get(step).endedAt, end.verb, end.detail);
        }
        StringBuilder text = new StringBuilder(steps.get(at).thread + "." + steps.get(at).text + " " + words);
        text.append("\n\nwhat happened\n").append(table(happened));
        for (int trace = 0; trace < Math.min(allowed.size(), TRACES_SHOWN); trace++) {
            String which = allowed.size() == 1 ? "" : " (" + (trace + 1) + " of " + allowed.size() + ")";
            text.append("\nallowed").append(which).append('\n').append(table(allowed.get(trace)));
        }
        return new ClockFailure(at + 1, hangs, text.toString(), cause);
    }

    /** A row for each tick so far, and a column for each thread. */
    private String table(ClockEnd[] trace) {
        List<String> threads = new ArrayList<>(workers.keySet());
        String[][] cells = new String[tick + 1][threads.size()];
        for (String[] row : cells) Arrays.fill(row, "");
        threads.toArray(cells[0]);
        for (int at = 0; at < tick; at++) {
            Step step = steps.get(at);
            int column = threads.indexOf(step.thread);
            if (step.query == null) {
                cells[at + 1][column] = "interrupted, " + cells[at + 1][column];
                continue;
            }
            for (int row = at + 1; row <= tick && (row <= trace[at].tick || trace[at].tick == 0); row++) {
                String now = row == trace[at].tick ? words(trace[at]) : "waits";
                cells[row][column] = row == at + 1 ? step.text + " " + now : now;
            }
        }
        StringBuilder table = new StringBuilder();
        for (int row = 0; row <= tick; row++) {
            StringBuilder line = new StringBuilder(String.format("%4s", row == 0 ? "tick" : row));
            for (int column = 0; column < threads.size(); column++) {
                int width = 0;
                for (String[] other : cells) width = Math.max(width, other[column].length());
                line.append(String.format("  %-" + width + "s", cells[row][column]));
            }
            table.append(line.toString().stripTrailing()).append('\n');
        }
        return table.toString();
    }

    private static String words(ClockEnd end) {
        if (end.verb.equals("ends")) return "returns";
        if (end.detail instanceof Throwable) return end.verb + " " + end.detail.getClass().getSimpleName();
        return end.verb + " " + (end.verb.equals("throws") ? end.detail : show(end.detail));
    }

    /** Calls none of the subject's code, which might block. */
    private static String show(Object value) {
        if (value instanceof String) return "'" + ((String) value).replaceAll("\\p{Cntrl}", "?") + "'";
        boolean isBox = value instanceof Number || value instanceof Boolean || value instanceof Character;
        if (value == null || isBox || value instanceof Enum || value instanceof Earlier) return String.valueOf(value);
        if (value instanceof Unordered) return show(((Unordered) value).items) + " in any order";
        boolean isOwn = !value.getClass().isArray() && value.getClass().getClassLoader() != null;
        List<Object> items = isOwn ? null : items(value);
        if (items == null) return "an object of " + value.getClass().getSimpleName();
        items.replaceAll(SeqwatchClock::show);
        return items.toString();
    }

    private static void join(Thread thread, long millis) {
        try {
            thread.join(millis);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static final class Unordered {
        final List<Object> items;

        Unordered(List<Object> items) {
            this.items = items;
        }
    }

    private static final class Earlier {
        final int step;

        Earlier(int step) {
            this.step = step;
        }

        @Override
        public String toString() {
            return "the result of step " + step;
        }
    }

    private static final class Step {
        final String thread;
        final String text;
        final ClockQuery<?> query;
        boolean hasResult = true;
        volatile boolean hasStarted;
        volatile ClockEnd end;
        volatile int endedAt;

        Step(String thread, String text, ClockQuery<?> query) {
            this.thread = thread;
            this.text = text;
            this.query = query;
        }

        void perform() {
            ClockEnd outcome;
            hasStarted = true;
            try {
                Object result = query.get();
                outcome = hasResult ? returns(0, result) : ends(0);
            } catch (Throwable thrown) {
                outcome = new ClockEnd(0, "throws", thrown);
            }
            // A call may leave its interrupt set, which is not meant for the next.
            Thread.interrupted();
            end = outcome;
        }
    }

    /** A declared thread. It lives as long as the test, so a lock that it takes stays its own. */
    private final class Worker {
        final BlockingQueue<Step> due = new LinkedBlockingQueue<>();
        final Thread thread;
        Step step;
        volatile boolean isDismissed;

        /** Where Linux describes the thread, which knows at once when it has been woken. */
        volatile Path status;

        Worker(String name) {
            thread = new Thread(this::work, name);
            thread.setDaemon(true);
            thread.start();
        }

        private void work() {
            try {
                Path own = Path.of("/proc/thread-self/status");
                status = Files.isReadable(own) ? own.toRealPath() : null;
                while (!isDismissed) due.take().perform();
            } catch (IOException | InterruptedException dismissed) {
                isDismissed = true;
            }
        }

        void begin(Step next) {
            if (next.query == null) {
                thread.interrupt();
                next.end = ends(0);
            } else {
                step = next;
                due.add(next);
            }
        }

        void dismiss() {
            isDismissed = true;
            thread.interrupt();
        }

        boolean isInCall() {
            return step != null && step.end == null;
        }

        boolean hasTimeout() {
            return isInCall() && thread.getState() == Thread.State.TIMED_WAITING;
        }

        /** Null unless the thread waits. Otherwise text that changes whenever it has run. */
        String rest() {
            ThreadInfo info = step.hasStarted ? JVM.getThreadInfo(thread.getId()) : null;
            if (info == null) return null;
            long owner = info.getLockOwnerId();
            boolean waits;
            switch (info.getThreadState()) {
                case BLOCKED:
                    waits = isOurs(owner);
                    break;
                case TIMED_WAITING:
                    // A sleep is on nothing.
                    waits = info.getLockInfo() != null;
                    break;
                default:
                    waits = info.getThreadState() == Thread.State.WAITING;
            }
            if (!waits) return null;
            String reading = info.getWaitedCount() + " " + info.getBlockedCount();
            try {
                boolean isAsleep = status == null || Files.readString(status, ISO_8859_1).contains("\nState:\tS");
                return isAsleep && step.end == null ? reading : null;
            } catch (IOException ended) {
                return null;
            }
        }
    }
}
