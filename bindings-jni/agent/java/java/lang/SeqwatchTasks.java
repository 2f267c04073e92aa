package java.lang;

import java.lang.ref.ReferenceQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RunnableScheduledFuture;
import jdk.internal.misc.Unsafe;

/**
 * What the probes in executors, futures and coroutines call, by the same protocol as {@link SeqwatchProbe}. An object of
 * this class is the token, and a thread that has no part in any scenario gets none.
 */
public final class SeqwatchTasks {
    /** An executor is given a runnable. */
    private static final int EXECUTE = 0;
    /** A future or a stage of one is constructed. It belongs to what makes it, whoever comes to run it. */
    private static final int CARRIER = 1;
    /** A thread is started. */
    private static final int START = 2;
    /** A virtual thread is made, which the JDK starts in code that takes no probes. */
    private static final int MADE = 3;
    /** A continuation of Kotlin's is constructed, which may be the first of a coroutine. */
    private static final int BEGIN = 4;
    /** A fork/join task is constructed. Only the JDK's own are carriers, as many of the program's are never forked. */
    private static final int TASK = 5;
    /** A fork/join task is forked. */
    private static final int FORK = 6;
    /** A pool is given one. */
    private static final int SUBMIT = 7;
    /** An executor refuses a runnable, though perhaps without throwing. */
    private static final int REJECT = 8;
    /** An object is run. */
    private static final int RUN = 9;
    /** A stage of a future is tried, which may happen again. */
    private static final int FIRE = 10;
    /**
     * Something is taken from a queue between threads. A task that does so twice in a row is a worker, and does the work of
     * others. One that borrows from a pool gives back in between.
     */
    private static final int TAKE = 11;
    /** Something is put into a queue. */
    private static final int GIVE = 12;
    /** A coroutine goes on in one of its continuations. */
    private static final int RESUME = 13;
    /** A coroutine's result is passed to what waits for it. */
    private static final int COMPLETE = 14;

    /** The offset of a stage's field for its future, once it is known. */
    private static long dependent;

    private final SeqwatchCalls calls;
    private final int site;
    private final Object receiver;
    /** The first argument. */
    private Object argument;
    private boolean hasArgument;
    /** What was queued, or the task that the thread was in before. */
    private SeqwatchTask task;
    /** That task's depth, or -2 if the thread has not entered another. */
    private int depth = -2;
    private Object outerHanding;
    private SeqwatchCoroutine mounted;

    private SeqwatchTasks(SeqwatchCalls calls, int site, Object receiver) {
        this.calls = calls;
        this.site = site;
        this.receiver = receiver;
    }

    /** A method is entered. */
    public static Object enter(Object receiver, int site) {
        boolean mayMatter = site < RUN
                ? SeqwatchThreads.hasScenarios
                : site != COMPLETE && SeqwatchTask.hasAny || site >= RESUME && SeqwatchCoroutines.hasAny;
        if (!mayMatter || site == START && !(receiver instanceof Thread)) return null;
        if ((site == TAKE || site == GIVE) && !isBetweenThreads(receiver)) return null;
        SeqwatchCalls calls = SeqwatchThreads.current();
        if (calls == null || calls.channel.busy || site < RUN && !calls.hasCause()) return null;
        if (site == GIVE && calls.takenFrom == receiver) calls.takenFrom = null;
        if (site == GIVE || site == TAKE && (calls.isInScenario() || !calls.hasCause())) return null;
        return new SeqwatchTasks(calls, site, receiver);
    }

    /** A call is about to be made. */
    public static Object call(Object receiver, Object sender, int site) {
        return receiver == null ? null : enter(receiver, site);
    }

    /** A weak cache, such as Spring's of annotations, polls a reference queue in passing, and finds nobody's work there. */
    private static boolean isBetweenThreads(Object queue) {
        return queue.getClass().getPackageName() != "java.util" && !(queue instanceof ReferenceQueue);
    }

    /** An argument that says nothing. */
    public static Object arg(Object token, int value) {
        return token;
    }

    /** An argument that says nothing. */
    public static Object arg(Object token, long value) {
        return token;
    }

    /** An argument. */
    public static Object arg(Object token, Object value) {
        if (token instanceof SeqwatchTasks hook && !hook.hasArgument) {
            hook.argument = value;
            hook.hasArgument = true;
        }
        return token;
    }

    /** The arguments are complete. */
    public static Object start(Object token) {
        if (!(token instanceof SeqwatchTasks hook)) return null;
        if (hook.site >= RESUME && SeqwatchCoroutines.hasAny) {
            hook.mounted = SeqwatchCoroutines.resume(hook.calls, hook.receiver, hook.argument, hook.site == RESUME);
        }
        if (!hook.needsResult() && hook.site != COMPLETE && hook.mounted == null) hook.act(null);
        return token;
    }

    /** A constructor is about to call {@code super(..)}. */
    public static void delegating(Object token) {}

    /** That call has returned. */
    public static void delegated(Object self, Object token) {}

    /** The method returns nothing. */
    public static void returned(Object token) {
        if (!(token instanceof SeqwatchTasks hook)) return;
        if (hook.mounted != null) hook.mounted.unmount();
        if (hook.site == EXECUTE && hook.task != null) {
            hook.calls.handing = hook.outerHanding;
            hook.calls.handingTask = null;
        }
        if (hook.depth != -2) hook.calls.enterTask(hook.task, hook.depth);
        if (hook.depth != -2 && hook.site == FIRE) hook.act(hook.receiver);
    }

    /** The method returns a number. */
    public static void returned(int value, Object token) {
        if (token instanceof SeqwatchTasks hook && hook.site == TAKE && value > 0) hook.act(null);
        returned(token);
    }

    /** The method returns an object, or a constructor its own. */
    public static void returned(Object made, Object token) {
        if (token instanceof SeqwatchTasks hook && hook.needsResult() && made != null) hook.act(made);
        returned(token);
    }

    /** The method throws. */
    public static void threw(Throwable thrown, Object token) {
        if (token instanceof SeqwatchTasks hook && hook.site == EXECUTE && hook.task != null) hook.act(thrown);
        returned(token);
    }

    private boolean needsResult() {
        return site == CARRIER || site == MADE || site == TASK || site == TAKE;
    }

    private void act(Object outcome) {
        try {
            calls.channel.deferrals.catchUpWithPath();
            calls.channel.busy = true;
            switch (site) {
                case EXECUTE -> {
                    if (outcome == null) execute();
                    else withdraw();
                }
                case REJECT -> withdraw();
                case TASK -> {
                    if (isJdks(outcome) && !wrapsRunnable(outcome)) SeqwatchTask.cause(calls).attachTo(outcome);
                }
                case FORK, SUBMIT -> {
                    Object forked = site == FORK ? receiver : argument;
                    if (forked != null && !isJdks(forked)) SeqwatchTask.cause(calls).attachTo(forked);
                }
                case TAKE -> {
                    if (calls.takenFrom == receiver) calls.channel.task = SeqwatchTask.NONE;
                    calls.takenFrom = calls.hasCause() ? receiver : null;
                }
                case START -> SeqwatchTask.cause(calls).attachTo(receiver);
                case BEGIN -> {
                    if (SeqwatchCoroutines.isRoot(argument)) SeqwatchTask.cause(calls).attachTo(argument);
                }
                case RUN -> run(receiver);
                case FIRE -> {
                    if (outcome == null) run(receiver);
                    else if (hasFired(receiver)) SeqwatchTask.of(receiver, true);
                }
                case RESUME -> {
                    if (SeqwatchTask.hasAny) run(SeqwatchCoroutines.rootOf(receiver));
                }
                default -> SeqwatchTask.cause(calls).attachTo(outcome);
            }
        } catch (VirtualMachineError exhausted) {
            // The work then belongs to nothing, as that of a way which is not followed does.
        } finally {
            calls.channel.busy = false;
        }
    }

    /** One executor may pass the very same object on to another, and it runs only once. */
    private void execute() {
        if (!(receiver instanceof Executor) || argument == null || argument == calls.handing) return;
        // The scheduler of virtual threads is given one each time that a thread is woken.
        if (argument.getClass().getName().startsWith("java.lang.VirtualThread")) return;
        task = SeqwatchTask.cause(calls);
        task.queueOn(argument);
        calls.noteHandingOn();
        outerHanding = calls.handing;
        calls.handing = argument;
        calls.handingTask = task;
    }

    /** What the executor then does with the runnable is a new handing on, or a call on this thread. */
    private void withdraw() {
        if (calls.handingTask == null || calls.handing != argument) return;
        calls.handingTask.withdrawFrom(argument);
        calls.handing = calls.handingTask = null;
    }

    /** A stage lets go of the future that it completes. Leaving its entry to the garbage collector would cost far more. */
    private static boolean hasFired(Object stage) {
        Class<?> type = stage.getClass();
        while (type != null && type.getName() != "java.util.concurrent.CompletableFuture$UniCompletion") type = type.getSuperclass();
        if (type == null) return false;
        if (dependent == 0) dependent = Unsafe.getUnsafe().objectFieldOffset(type, "dep");
        return Unsafe.getUnsafe().getReference(stage, dependent) == null;
    }

    private static boolean isJdks(Object task) {
        return task.getClass().getPackageName() == "java.util.concurrent";
    }

    /** The pool was given the runnable inside, unless the task only wakes a virtual thread. */
    private static boolean wrapsRunnable(Object carrier) {
        String name = carrier.getClass().getName();
        return name.startsWith("java.util.concurrent.ForkJoinTask$") && name.endsWith("Action");
    }

    /** A task that runs again and again outlives what started it. The program's own class is not asked. */
    private static boolean isPeriodic(Object carrier) {
        return carrier.getClass().getClassLoader() == null && carrier instanceof RunnableScheduledFuture<?> it && it.isPeriodic();
    }

    private void run(Object carrier) {
        SeqwatchTask own = carrier == null ? null : SeqwatchTask.of(carrier, site == RUN);
        if (own == null || isPeriodic(carrier)) return;
        task = calls.channel.task;
        depth = calls.enterTask(own, calls.depth());
    }
}
