import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Runs generated tests with no JUnit: FOLDER CLASS TEST…. It leaves a file in the folder for each test that ran. */
final class SeqwatchRunner {
    /** Each failure takes a moment to confirm, and more of them say little more. */
    private static final int MOST_FAILURES = 5;

    private static final int MOST_FRAMES = 30;

    public static void main(String[] words) throws Exception {
        // Should the command be killed, this JVM must not stay behind.
        ProcessHandle.current().parent().ifPresent(parent -> parent.onExit().thenRun(SeqwatchRunner::halt));
        int failures = 0;
        for (int at = 2; at < words.length && failures < MOST_FAILURES; at++) {
            Class<?> tests = Class.forName(words[1]);
            String outcome = "passed";
            try {
                tests.getDeclaredMethod(words[at]).invoke(tests.getDeclaredConstructor().newInstance());
            } catch (InvocationTargetException thrown) {
                if (!(thrown.getCause() instanceof SeqwatchClock.ClockFailure)) throw thrown;
                SeqwatchClock.ClockFailure failure = (SeqwatchClock.ClockFailure) thrown.getCause();
                outcome = failure.step + "\n" + failure.getMessage().strip() + stack(failure.getCause());
                failures += failure.hangs || failure.step == 0 ? MOST_FAILURES : 1;
            }
            Files.write(Path.of(words[0], words[at]), outcome.getBytes("UTF-8"));
        }
        halt();
    }

    private static String stack(Throwable cause) {
        if (cause == null) return "";
        StringBuilder text = new StringBuilder("\n\nstack\n");
        text.append(cause.getClass() == Throwable.class ? cause.getMessage() : cause);
        Arrays.stream(cause.getStackTrace())
                .takeWhile(frame -> !frame.getMethodName().startsWith("lambda$sequence"))
                .limit(MOST_FRAMES)
                .forEach(frame -> text.append("\nat ").append(frame));
        return text.toString();
    }

    /** A hung subject could keep an orderly exit from ever ending. */
    private static void halt() {
        System.out.flush();
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        Runtime.getRuntime().halt(0);
    }
}
