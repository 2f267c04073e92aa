package seqwatch;

import java.util.Objects;
import java.util.function.Consumer;

/**
 * Lets a program or a test take part in its own checking. The JVM must have the agent, as under {@code seqwatch run}:
 * without it, every method but {@link #isWatching} throws an {@link IllegalStateException}. Any thread may call these.
 */
public final class Seqwatch {
    private Seqwatch() {}

    /**
     * Tells whether this JVM has the agent.
     *
     * @return whether the other methods can be used
     */
    public static boolean isWatching() {
        return Agent.isPresent();
    }

    /**
     * Lets a sequence diagram run one scenario, from the next call on any thread that can be its first message.
     *
     * @param diagram the name of a diagram among the run's specs
     * @param arguments one for each of its parameters, and then one for each of its positions
     * @return the monitor of that scenario
     * @throws IllegalArgumentException if there is no such diagram, or it takes another number of arguments
     */
    public static Monitor monitor(String diagram, Object... arguments) {
        return Switchboard.arm(Objects.requireNonNull(diagram), Objects.requireNonNull(arguments));
    }

    /**
     * Hears of every violation, error and signal from now on. The listener runs on the thread that caused it, and the
     * calls that it makes are not checked. What it throws is printed, and does not reach the program.
     *
     * @param listener gets each notice
     * @return what ends the listening
     */
    public static Subscription listen(Consumer<? super Notice> listener) {
        return Switchboard.subscribe(Objects.requireNonNull(listener));
    }

    /**
     * Starts a part of the run that gives its own report, such as one test. It has what this thread does from now on,
     * and what other threads do while no other thread has a scope open.
     *
     * @param name what findings call it
     * @return what ends the scope, and gives its report
     */
    public static Scope scope(String name) {
        return new Scope((Long) Agent.call("openScope", Objects.requireNonNull(name)));
    }

    /**
     * Gives the report so far. It has every finding, and the passed checks of this thread and of those known to have ended.
     *
     * @return the JSON that {@code --json} would write
     */
    public static String report() {
        return (String) Agent.call("report");
    }
}
