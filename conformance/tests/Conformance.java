import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The JNI driver. Its arguments are the agent's library and then, for each case, the agent's options, the trace, and
 * the file that the options send the report to.
 */
final class Conformance {
    private static final Pattern END = Pattern.compile("\"end\"\\s*:\\s*true");
    private static final Pattern PARTIAL = Pattern.compile("\"(scope|watched|survey)\"\\s*:");
    /** A JVM's calls nest, and the agent has its own clock, tasks and coroutines. A replay checks cases that bring theirs. */
    private static final Pattern CONTEXT =
            Pattern.compile("\"(id|parent|in|time|paused|elsewhere|task|hand_on|drop_task|suspend)\"\\s*:\\s*\\d");

    private Conformance() {}

    private static native void start(String options);

    private static native void feed(String line);

    private static native String replay(String options, byte[] trace);

    public static void main(String[] arguments) throws IOException {
        System.load(arguments[0]);
        for (int index = 1; index < arguments.length; index += 3) {
            Path report = Path.of(arguments[index + 2]);
            try {
                run(arguments[index], Files.readAllBytes(Path.of(arguments[index + 1])), report);
            } catch (IllegalStateException refusal) {
                Files.writeString(report, refusal.getMessage());
            }
        }
    }

    private static void run(String options, byte[] trace, Path report) throws IOException {
        String text = new String(trace, StandardCharsets.UTF_8);
        List<String> lines = text.lines().filter(line -> !line.isBlank()).toList();
        boolean isCut = !END.matcher(lines.get(lines.size() - 1)).find();
        if (isCut || PARTIAL.matcher(text).find() || CONTEXT.matcher(text).find()) {
            Files.writeString(report, replay(options, trace));
            return;
        }
        start(options);
        lines.stream().skip(1).forEach(Conformance::feed);
    }
}
