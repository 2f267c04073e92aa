package seqwatch.junit;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** The JVM's one agent, which is loaded now unless the JVM has it already. */
final class Agent {
    private static final String API = "java.lang.SeqwatchApi";
    private static final int TEXTS = 5;

    /** A spec, and how it stands. The result is {@code passed}, {@code skipped} or {@code failed}. */
    record Spec(String name, String file, int line, String result, String text) {
        boolean hasFailed() {
            return result.equals("failed");
        }
    }

    private static Method specs;
    private static Refusal refusal;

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
            specs = api.getMethod("specs", boolean.class);
        } catch (ReflectiveOperationException lacking) {
            refusal = mismatch(own, "an earlier one");
        } catch (Refusal refused) {
            refusal = refused;
        }
    }

    /** With {@code areShown}, the caller reports the results, so they need not fail the JVM when it ends. */
    static synchronized List<Spec> specs(boolean areShown) throws Refusal {
        if (refusal != null) throw refusal;
        String[] texts;
        try {
            texts = (String[]) specs.invoke(null, areShown);
        } catch (ReflectiveOperationException failed) {
            throw new Refusal("the agent gave no report: " + failed.getCause());
        }
        List<Spec> all = new ArrayList<>();
        for (int at = 0; at < texts.length; at += TEXTS) {
            all.add(new Spec(texts[at], texts[at + 1], Integer.parseInt(texts[at + 2]), texts[at + 3], texts[at + 4]));
        }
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
