package java.lang;

import static java.lang.SeqwatchHooks.get;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.Set;

/** Names the tests of JUnit and TestNG for {@link SeqwatchHooks}, and makes those of JUnit fail. */
final class SeqwatchTests {
    private static final String SPEC_ENGINE = "seqwatch.junit.SpecEngine";

    private static volatile boolean failsTests;

    private SeqwatchTests() {}

    private static native void wantFailures();

    /** Null unless the test has caused a violation. */
    private static native String takeFailure(String test);

    static void beginToFail() {
        wantFailures();
        failsTests = true;
    }

    /** Says whether tests are to fail. What is due at the end of a thread that the test started is its fault too. */
    static boolean prepareToFail() {
        if (failsTests) SeqwatchThreads.endDeadThreads();
        return failsTests;
    }

    /** For a {@code NodeTestTask} that is about to report its result. */
    static void failNode(Object task) throws ReflectiveOperationException {
        Object skip = field(task, "skipResult");
        // The class of a disabled test is still instantiated.
        if (skip != null && (Boolean) get(skip, "isSkipped")) return;
        Object collector = field(task, "throwableCollector");
        Class<?> type = task.getClass().getDeclaredField("throwableCollector").getType();
        Method add = type.getDeclaredMethod("add", Throwable.class);
        add.setAccessible(true);
        AssertionError failure = failureOf(nameOfNode(task));
        if (failure != null) add.invoke(collector, failure);
    }

    /** For a {@code RunNotifier} that is about to say that a test has finished. */
    static void failDescription(Object notifier, Object description) throws ReflectiveOperationException {
        Class<?> type = Class.forName("org.junit.runner.notification.Failure", true, description.getClass().getClassLoader());
        Method fire = notifier.getClass().getMethod("fireTestFailure", type);
        AssertionError failure = failureOf(nameOfDescription(description));
        if (failure != null) fire.invoke(notifier, type.getConstructor(description.getClass(), Throwable.class).newInstance(description, failure));
    }

    private static AssertionError failureOf(String test) {
        String message = test == null ? null : takeFailure(test);
        if (message == null) return null;
        AssertionError failure = new AssertionError(message);
        // The message has the frames of the violation. These are the test framework's.
        failure.setStackTrace(new StackTraceElement[0]);
        return failure;
    }

    /** The launcher runs its engines in the order of the class path, and the specs' results are known only after the tests. */
    @SuppressWarnings("unchecked")
    static void putSpecsLast(Object engines) {
        if (!(engines instanceof Set<?> all)) return;
        for (Object engine : all.toArray()) {
            if (engine.getClass().getName().equals(SPEC_ENGINE) && all.remove(engine)) ((Set<Object>) all).add(engine);
        }
    }

    static String nameOfMethod(Method method) {
        return join(method.getDeclaringClass().getName(), method.getName());
    }

    /** Null for an engine. Methods and invocations are named as in Surefire's and Gradle's XML reports. */
    static String nameOfNode(Object task) throws ReflectiveOperationException {
        Object node = field(task, "testDescriptor");
        if (present(node, "getParent") == null) return null;
        String name = (String) get(node, "getLegacyReportingName");
        for (; node != null; node = present(node, "getParent")) {
            Object source = present(node, "getSource");
            String kind = source == null ? "" : source.getClass().getSimpleName();
            if (kind.equals("ClassSource") || kind.equals("MethodSource")) {
                String owner = (String) get(source, "getClassName");
                return name.startsWith(owner) ? name : join(owner, name.replace("()", ""));
            }
        }
        return name;
    }

    /** Null for a suite without a class. */
    static String nameOfRunner(Object runner) throws ReflectiveOperationException {
        return get(get(runner, "getTestClass"), "getJavaClass") instanceof Class<?> type ? type.getName() : null;
    }

    static String nameOfDescription(Object description) throws ReflectiveOperationException {
        return join((String) get(description, "getClassName"), (String) get(description, "getMethodName"));
    }

    private static String join(String owner, String method) {
        return method == null ? owner : owner.concat(".").concat(method);
    }

    private static Object present(Object object, String getter) throws ReflectiveOperationException {
        return ((Optional<?>) get(object, getter)).orElse(null);
    }

    private static Object field(Object object, String name) throws ReflectiveOperationException {
        Field field = object.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(object);
    }
}
