package seqwatch;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Passes what the agent tells to the listeners and monitors that it is for. */
final class Switchboard {
    private static final List<Consumer<Notice>> LISTENERS = new CopyOnWriteArrayList<>();
    /** By handle, until they end. Arming holds the class's lock, so no signal comes before its monitor is here. */
    private static final Map<Long, Monitor> MONITORS = new HashMap<>();
    private static boolean connected;

    private Switchboard() {}

    static synchronized Monitor arm(String diagram, Object[] arguments) {
        connect();
        long handle = (Long) Agent.call("arm", diagram, arguments);
        Monitor monitor = new Monitor(handle);
        MONITORS.put(handle, monitor);
        return monitor;
    }

    static synchronized void disarm(long handle) {
        MONITORS.remove(handle);
        Agent.call("disarm", handle);
    }

    static Subscription subscribe(Consumer<? super Notice> listener) {
        connect();
        // An entry of its own, so that closing one subscription twice leaves another of the same listener.
        Consumer<Notice> entry = listener::accept;
        LISTENERS.add(entry);
        return () -> LISTENERS.remove(entry);
    }

    static <T> void tell(Consumer<? super T> listener, T news) {
        try {
            listener.accept(news);
        } catch (Throwable thrown) {
            thrown.printStackTrace();
        }
    }

    private static synchronized void connect() {
        if (!connected) Agent.call("listen", (Consumer<String[]>) Switchboard::receive);
        connected = true;
    }

    private static void receive(String[] item) {
        switch (item[0]) {
            case "violation" -> publish(new Notice(Notice.Kind.VIOLATION, item[1], item[2], item[3]));
            case "error" -> publish(new Notice(Notice.Kind.ERROR, item[1], item[2], item[3]));
            case "signal" -> publish(new Notice(Notice.Kind.SIGNAL, item[1], item[2], item[3]));
            case "armed" -> {
                Monitor monitor = monitor(Long.parseLong(item[1]), item[2].equals("end"));
                if (monitor != null) monitor.signal(item[2]);
            }
            default -> {
                // A later agent may tell of more.
            }
        }
    }

    private static void publish(Notice notice) {
        for (Consumer<Notice> listener : LISTENERS) tell(listener, notice);
    }

    private static synchronized Monitor monitor(long handle, boolean ends) {
        return ends ? MONITORS.remove(handle) : MONITORS.get(handle);
    }
}
