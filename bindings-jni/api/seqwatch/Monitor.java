package seqwatch;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** One scenario of a sequence diagram, from {@link Seqwatch#monitor}. It keeps its arguments alive until it is over. */
public final class Monitor implements AutoCloseable {
    private final long handle;
    private final List<Consumer<? super String>> listeners = new CopyOnWriteArrayList<>();
    private volatile boolean ended;
    private volatile boolean violated;

    Monitor(long handle) {
        this.handle = handle;
    }

    /**
     * Hears of the scenario's signals: its own, {@code error} at a violation, and last {@code end}. The listener runs
     * as those of {@link Seqwatch#listen} do.
     *
     * @param listener gets the name of each signal
     * @return this monitor
     */
    public Monitor onSignal(Consumer<? super String> listener) {
        listeners.add(Objects.requireNonNull(listener));
        return this;
    }

    /**
     * Tells whether the scenario is over. One that has not started, or that may still go on, is not.
     *
     * @return whether it has held, been violated, or ended without a verdict
     */
    public boolean hasEnded() {
        return ended;
    }

    /**
     * Tells whether a check of the scenario has failed.
     *
     * @return whether it has signalled {@code error}
     */
    public boolean isViolated() {
        return violated;
    }

    /**
     * Draws the diagram as text.
     *
     * @return the drawing, with the position reached and the bindings
     * @throws IllegalStateException if the monitor is closed
     */
    public String display() {
        String text = (String) Agent.call("display", handle);
        if (text == null) throw new IllegalStateException("the monitor is closed");
        return text;
    }

    /** Forgets the scenario. If it has not ended, it gets no verdict. */
    @Override
    public void close() {
        Switchboard.disarm(handle);
    }

    void signal(String name) {
        if (name.equals("error")) violated = true;
        if (name.equals("end")) ended = true;
        for (Consumer<? super String> listener : listeners) Switchboard.tell(listener, name);
    }
}
