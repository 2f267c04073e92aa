package seqwatch.junit;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The JVM's one agent, which is loaded now unless the JVM has it already. */
final class Agent {
    private static final String API = "java.lang.SeqwatchApi";
    private static final int TEXTS = 5;
    private static final int UNCHECKED = 3;
    private static final Set<List<Object>> SHOWN = new HashSet<>();

    /** A spec, and how it stands. The result is {@code passed}, {@code skipped} or {@code failed}. */
    record Spec(String name, String file, int line, String result, String text) {
        boolean hasFailed() {
            return result.equals("failed");
        }
    }

    private static Method specs;
    private static Refusal refusal;
    private static volatile boolean isRefusalShown;

    private Agent() {}

    /** Does its work once. */
    static synchronized void connect() {
        if (specs != null || refusal != null) return;
        String own = Agent.class.getPackage().getImplementationVersion();
        try {
            if (!isPresent()) Loader.load();
            Class<?> api = Class.forName(API);
            Object other = api.getMethod("version").invoke(null);
            // A jar that has been merged into another has lost its version.
            if (own != null && !own.equals(other)) throw mismatch(own, other);
            api.getMethod("failTests").invoke(null);
            specs = api.getMethod("specs");
        } catch (ReflectiveOperationException lacking) {
            refuse(mismatch(own, "an earlier one"));
        } catch (Refusal refused) {
            refuse(refused);
        }
    }

    /** A filter may keep the engine from running, and the tests must not pass unchecked then either. */
    private static void refuse(Refusal why) {
        refusal = why;
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (isRefusalShown) return;
            System.err.println(why.getMessage());
            Runtime.getRuntime().halt(UNCHECKED);
        }));
    }

    /** The results that the caller is to show. A build may start the launcher for each class, and each is given once. */
    static synchronized List<Spec> news() {
        String[] texts = {};
        try {
            if (refusal == null) texts = (String[]) specs.invoke(null);
        } catch (ReflectiveOperationException failed) {
            refusal = new Refusal("the agent gave no report: " + failed.getCause());
        }
        List<Spec> all = new ArrayList<>();
        for (int at = 0; at < texts.length; at += TEXTS) {
            all.add(new Spec(texts[at], texts[at + 1], Integer.parseInt(texts[at + 2]), texts[at + 3], texts[at + 4]));
        }
        if (refusal != null) all.add(new Spec("the start of the agent", "", 0, "failed", refusal.getMessage()));
        isRefusalShown = refusal != null;
        all.removeIf(spec -> !SHOWN.add(List.of(spec.name, spec.file, spec.line, spec.hasFailed() ? spec.text : spec.result)));
        return all;
    }

    private static Refusal mismatch(String own, Object other) {
        return new Refusal("seqwatch-junit is release " + own + ", and the JVM's agent is " + other + ": use one release for both");
    }

    private static boolean isPresent() {
        try {
            return Class.forName(API) != null;
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }
}
