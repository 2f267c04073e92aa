package seqwatch;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/** Calls the class that the agent defines in {@code java.lang}, which a JVM without the agent does not have. */
final class Agent {
    private static final Map<String, Method> METHODS = find();

    private Agent() {}

    static boolean isPresent() {
        return !METHODS.isEmpty();
    }

    static Object call(String name, Object... arguments) {
        if (!isPresent()) {
            throw new IllegalStateException("this JVM has no seqwatch agent: start it with `seqwatch run -- java ...`");
        }
        try {
            return METHODS.get(name).invoke(null, arguments);
        } catch (InvocationTargetException failed) {
            if (failed.getCause() instanceof Error error) throw error;
            throw (RuntimeException) failed.getCause();
        } catch (IllegalAccessException refused) {
            throw new IllegalStateException(refused);
        }
    }

    private static Map<String, Method> find() {
        Map<String, Method> methods = new HashMap<>();
        try {
            for (Method method : Class.forName("java.lang.SeqwatchApi").getMethods()) {
                methods.put(method.getName(), method);
            }
            return methods;
        } catch (ClassNotFoundException noAgent) {
            return Map.of();
        }
    }
}
