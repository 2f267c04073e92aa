package java.lang;

import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.Map;
import jdk.internal.vm.annotation.DontInline;

/**
 * The latest iterators that hot places have made on one thread, of which the bundled protocols have not been told.
 * The core's {@code postponement} says why. They are reported when the thread makes a call that could move their
 * instances. Each place keeps its own few, so an inner loop does not push out the iterator of the loop around it.
 */
final class SeqwatchPostponed {
    private static final int CAPACITY = 32;
    private static final int PER_PLACE = 4;

    private final SeqwatchChannel channel;
    /** Oldest first. */
    private Birth[] births;
    private int size;

    /** Refers to the object that the call returned. */
    private static final class Birth extends WeakReference<Object> {
        final SeqwatchLink link;
        final SeqwatchLink origin;
        final WeakReference<Object> receiver;

        Birth(SeqwatchFrame frame, Object made) {
            super(made);
            link = frame.link;
            origin = frame.origin;
            receiver = new WeakReference<>(frame.receiver);
        }
    }

    SeqwatchPostponed(SeqwatchChannel channel) {
        this.channel = channel;
    }

    void add(SeqwatchFrame frame, Object made) {
        if (births == null) births = new Birth[CAPACITY];
        // `holds` goes by that.
        System.identityHashCode(frame.receiver);
        int alike = 0;
        int oldest = 0;
        for (int at = size - 1; at >= 0 && alike < PER_PLACE; at--) {
            if (births[at].link == frame.link && births[at].origin == frame.origin && ++alike == PER_PLACE) oldest = at;
        }
        if (alike == PER_PLACE || size == CAPACITY) remove(oldest);
        channel.busy = true;
        try {
            births[size] = new Birth(frame, made);
            size++;
        } finally {
            channel.busy = false;
        }
    }

    /** For an iterator that has come to its end. */
    void forget(Object made) {
        for (int at = size - 1; at >= 0; at--) {
            if (births[at].get() != made) continue;
            remove(at);
            return;
        }
    }

    private void remove(int at) {
        for (size--; at < size; at++) births[at] = births[at + 1];
        births[size] = null;
    }

    /** Whether the object is one of the iterators, or what one of them iterates over. */
    boolean holds(Object object) {
        if (object == null || SeqwatchHeaders.lacksHash(object) && isCollection(object)) return false;
        for (int at = size - 1; at >= 0; at--) {
            if (births[at].get() == object || births[at].receiver.get() == object) return true;
        }
        return false;
    }

    /** The iterators get no hash, which would cost more than all the rest. */
    private static boolean isCollection(Object object) {
        return object instanceof Collection || object instanceof Map;
    }

    /** A map is not among the objects that are held, but it has an instance for the view that is. */
    void reportBefore(SeqwatchFrame barrier) {
        if (size > 0 && (holds(barrier.receiver) || SeqwatchInstanceCounts.mayReach(barrier.link, barrier.receiver))) report(barrier);
    }

    @DontInline
    private void report(SeqwatchFrame barrier) {
        SeqwatchFrame frame = new SeqwatchFrame(barrier.calls, barrier.outer);
        while (size > 0) {
            Birth birth = births[0];
            Object made = birth.get();
            Object receiver = birth.receiver.get();
            remove(0);
            if (made == null || receiver == null) continue;
            frame.open(birth.link, receiver, null);
            frame.origin = birth.origin;
            channel.deferrals.call(frame);
            channel.deferrals.exit(frame, false, 0, made);
        }
    }
}
