package java.lang;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Optional;

/**
 * What the probes in JUnit, in mocking libraries and wherever objects are copied call, by the same protocol as
 * {@link SeqwatchProbe}. An object of this class is the token. Those libraries cannot be seen from here, hence the reflection.
 */
public final class SeqwatchHooks {
    private static final int PLATFORM_NODE = 0;
    private static final int JUNIT4_CLASS = 1;
    private static final int JUNIT4_STARTED = 2;
    private static final int JUNIT4_FINISHED = 3;
    private static final int MOCK_CREATION = 4;
    private static final int EASYMOCK_CREATION = 5;
    private static final int SPOCK_CREATION = 6;
    private static final int GUICE_CREATION = 7;
    private static final int MOCK_CALL = 8;
    private static final int EASYMOCK_CALL = 9;
    private static final int SPOCK_CALL = 10;
    /** The three sites from here on are where a spy passes a call on to the real method. */
    private static final int REAL_CALL = 11;
    /** From here on, the result is an object that no constructor has made. */
    private static final int COPY = 14;

    /** Ends a query before it gets to a mock, which would count the call and use up an answer. */
    static final class Refusal extends Error {
        private static final long serialVersionUID = 1;
    }

    private final int site;
    /** The receiver, or the argument where that says more. */
    private Object subject;
    /** The test or class that runs until the method ends. */
    private String running;

    private SeqwatchHooks(Object subject, int site) {
        this.subject = subject;
        this.site = site;
    }

    private static native void begin(long thread, String test);

    private static native void end(long thread, String test);

    /** A method is entered. */
    public static Object enter(Object receiver, int site) {
        return new SeqwatchHooks(site == SPOCK_CREATION ? null : receiver, site);
    }

    /** A call is about to be made. */
    public static Object call(Object receiver, Object sender, int site) {
        return enter(receiver, site);
    }

    /** An argument that says nothing. */
    public static Object arg(Object token, int value) {
        return token;
    }

    /** An argument. The last is kept, but for Spock the first. */
    public static Object arg(Object token, Object value) {
        SeqwatchHooks hook = (SeqwatchHooks) token;
        if (hook.site != JUNIT4_CLASS && (hook.site != SPOCK_CREATION || hook.subject == null)) hook.subject = value;
        return token;
    }

    /** The arguments are complete. */
    public static Object start(Object token) {
        SeqwatchHooks hook = (SeqwatchHooks) token;
        if (hook.site < MOCK_CALL) hook.act(null);
        else if (hook.site < COPY) hook.countCall();
        return token;
    }

    /** The method returns nothing. */
    public static void returned(Object token) {
        String running = ((SeqwatchHooks) token).running;
        if (running != null) end(SeqwatchThreads.currentId(), running);
    }

    /** The method returns an object. */
    public static void returned(Object made, Object token) {
        SeqwatchHooks hook = (SeqwatchHooks) token;
        if (made != null && (hook.site < MOCK_CALL || hook.site >= COPY)) hook.act(made);
    }

    /** The method throws. */
    public static void threw(Throwable thrown, Object token) {
        returned(token);
    }

    private void countCall() {
        SeqwatchCalls calls = SeqwatchThreads.current();
        if (calls == null) return;
        if (!calls.channel.busy) calls.channel.deferrals.catchUpWithPath();
        if (!calls.channel.busy && site == MOCK_CALL) reportToContracts(calls);
        if (!calls.channel.busy) calls.mocked += site < REAL_CALL ? 1 : -1;
        else if (!calls.channel.listening && site < REAL_CALL && isCallOfMock()) throw new Refusal();
    }

    /** Lets contracts count the call among those that they could not check. */
    private void reportToContracts(SeqwatchCalls calls) {
        Object mock;
        SeqwatchLink link;
        calls.channel.busy = true;
        try {
            mock = get(subject, "getMock");
            SeqwatchIdentity identity = SeqwatchIdentities.find(mock);
            if (identity == null || !identity.notes.isMock || SeqwatchLinks.typeOf(mock).mode == SeqwatchLink.IGNORE) return;
            Method method = (Method) get(subject, "getMethod");
            link = linkOfMocked(identity.type, mock.getClass(), method);
            if (link == null || isStubbing(method.getName())) return;
        } catch (ReflectiveOperationException | RuntimeException unlikeAnyKnown) {
            return;
        } finally {
            calls.channel.busy = false;
        }
        calls.reportMocked(link, mock);
    }

    private static native SeqwatchLink linkOfMocked(int type, Class<?> receiver, Method method);

    private static native boolean isStubbing(String method);

    private boolean isCallOfMock() {
        if (site == EASYMOCK_CALL) return true;
        try {
            Object called = site == MOCK_CALL ? get(subject, "getMock") : get(get(subject, "getMockObject"), "getInstance");
            SeqwatchIdentity identity = SeqwatchIdentities.find(called);
            return identity != null && identity.notes.isMock;
        } catch (ReflectiveOperationException | RuntimeException unlikeAnyKnown) {
            return false;
        }
    }

    private void act(Object made) {
        SeqwatchCalls calls = SeqwatchThreads.current();
        if (calls == null || calls.channel.busy) return;
        calls.channel.busy = true;
        try {
            long thread = SeqwatchThreads.currentId();
            if (site == PLATFORM_NODE) running = nameOfNode(subject);
            if (site == JUNIT4_CLASS) running = nameOfRunner(subject);
            if (running != null) begin(thread, running);
            if (site == JUNIT4_STARTED) begin(thread, nameOfDescription(subject));
            if (site == JUNIT4_FINISHED) end(thread, nameOfDescription(subject));
            if (made != null) mark(made);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError | StackOverflowError unlikeAnyKnown) {
            // The test goes unnamed, or the mock is found out at its first watched call.
        } finally {
            calls.channel.busy = false;
        }
    }

    private void mark(Object made) throws ReflectiveOperationException {
        if (site < MOCK_CALL) SeqwatchReads.hasMocks = true;
        if (!runsRealCode()) {
            SeqwatchIdentity identity = SeqwatchIdentities.of(made);
            identity.type = SeqwatchLinks.typeOfMocks(made.getClass());
            identity.ownNotes().isMock = true;
        } else if (SeqwatchLinks.typeOf(made).mode != SeqwatchLink.IGNORE) {
            if (site >= COPY) SeqwatchIdentities.of(made).ownNotes().isCopy = true;
            else SeqwatchIdentities.of(made).ownNotes().runsRealCode = true;
        }
    }

    /** Null for an engine. Methods and invocations are named as in Surefire's and Gradle's XML reports. */
    private static String nameOfNode(Object task) throws ReflectiveOperationException {
        Field field = task.getClass().getDeclaredField("testDescriptor");
        field.setAccessible(true);
        Object node = field.get(task);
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
    private static String nameOfRunner(Object runner) throws ReflectiveOperationException {
        return get(get(runner, "getTestClass"), "getJavaClass") instanceof Class<?> type ? type.getName() : null;
    }

    private static String nameOfDescription(Object description) throws ReflectiveOperationException {
        return join((String) get(description, "getClassName"), (String) get(description, "getMethodName"));
    }

    private static String join(String owner, String method) {
        return method == null ? owner : owner.concat(".").concat(method);
    }

    /** A spy has real state, and runs real code until it is stubbed. */
    private boolean runsRealCode() throws ReflectiveOperationException {
        return switch (site) {
            case MOCK_CREATION -> isConstant(get(subject, "getDefaultAnswer"), "CALLS_REAL_METHODS");
            case SPOCK_CREATION -> isConstant(get(subject, "getNature"), "SPY");
            // A partial mock is given the methods that it answers.
            case EASYMOCK_CREATION -> subject != null;
            default -> true;
        };
    }

    private static boolean isConstant(Object value, String name) {
        return value instanceof Enum<?> constant && constant.name().equals(name);
    }

    private static Object present(Object object, String getter) throws ReflectiveOperationException {
        return ((Optional<?>) get(object, getter)).orElse(null);
    }

    private static Object get(Object object, String getter) throws ReflectiveOperationException {
        Method method = object.getClass().getMethod(getter);
        method.setAccessible(true);
        return method.invoke(object);
    }
}
