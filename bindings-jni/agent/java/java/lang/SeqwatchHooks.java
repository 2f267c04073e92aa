package java.lang;

import java.lang.reflect.Method;

/**
 * What the probes in JUnit, in mocking libraries and wherever objects are copied call, by the same protocol as
 * {@link SeqwatchProbe}. An object of this class is the token. Those libraries cannot be seen from here, hence the reflection.
 */
public final class SeqwatchHooks {
    private static final int PLATFORM_NODE = 0;
    private static final int JUNIT4_CLASS = 1;
    private static final int JUNIT4_STARTED = 2;
    private static final int JUNIT4_FINISHED = 3;
    private static final int PLATFORM_COMPLETION = 4;
    private static final int PLATFORM_ENGINES = 5;
    private static final int TESTNG_METHOD = 6;
    private static final int MOCK_CREATION = 7;
    private static final int EASYMOCK_CREATION = 8;
    private static final int SPOCK_CREATION = 9;
    private static final int GUICE_CREATION = 10;
    private static final int MOCK_CALL = 11;
    private static final int EASYMOCK_CALL = 12;
    private static final int SPOCK_CALL = 13;
    /** The three sites from here on are where a spy passes a call on to the real method. */
    private static final int REAL_CALL = 14;
    /** From here on, the result is an object that no constructor has made. */
    private static final int COPY = 17;

    /** Ends a query before it gets to a mock, which would count the call and use up an answer. */
    static final class Refusal extends Error {
        private static final long serialVersionUID = 1;
    }

    private final int site;
    private final Object receiver;
    /** The receiver, or the argument where that says more. */
    private Object subject;
    /** The test or class that runs until the method ends. */
    private String running;

    private SeqwatchHooks(Object receiver, int site) {
        this.receiver = subject = receiver;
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

    /** An argument. The last is kept, but for Spock and TestNG the first. */
    public static Object arg(Object token, Object value) {
        SeqwatchHooks hook = (SeqwatchHooks) token;
        boolean keepsFirst = hook.site == SPOCK_CREATION || hook.site == TESTNG_METHOD;
        if (hook.site != JUNIT4_CLASS && !(keepsFirst && hook.subject != null)) hook.subject = value;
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
        if (hook.site < MOCK_CREATION) returned(token);
        else if (made != null && (hook.site < MOCK_CALL || hook.site >= COPY)) hook.act(made);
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
        boolean mayFail = (site == PLATFORM_COMPLETION || site == JUNIT4_FINISHED) && SeqwatchTests.prepareToFail();
        calls.channel.busy = true;
        try {
            long thread = SeqwatchThreads.currentId();
            if (site == PLATFORM_NODE) running = SeqwatchTests.nameOfNode(subject);
            if (site == JUNIT4_CLASS) running = SeqwatchTests.nameOfRunner(subject);
            if (site == TESTNG_METHOD) running = SeqwatchTests.nameOfMethod((Method) subject);
            if (running != null) begin(thread, running);
            if (site == JUNIT4_STARTED) begin(thread, SeqwatchTests.nameOfDescription(subject));
            if (site == JUNIT4_FINISHED) end(thread, SeqwatchTests.nameOfDescription(subject));
            if (mayFail && site == JUNIT4_FINISHED) SeqwatchTests.failDescription(receiver, subject);
            if (mayFail && site == PLATFORM_COMPLETION) SeqwatchTests.failNode(receiver);
            if (site == PLATFORM_ENGINES) SeqwatchTests.putSpecsLast(subject);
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

    static Object get(Object object, String getter) throws ReflectiveOperationException {
        Method method = object.getClass().getMethod(getter);
        method.setAccessible(true);
        return method.invoke(object);
    }
}
