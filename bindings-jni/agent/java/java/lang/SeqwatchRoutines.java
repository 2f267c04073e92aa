package java.lang;

import java.util.Arrays;
import jdk.internal.vm.annotation.DontInline;

/**
 * Knows the calls that leave the bundled protocols as they are, such as {@code next()} on a valid iterator. Those can be
 * deferred, and are then never counted. The core's {@code census} has the rules.
 */
final class SeqwatchRoutines {
    static final int NEVER = -1;
    static final int ALWAYS = -2;
    static final int IF_TRUE = -3;

    /** So many calls of a link are all reported, for coverage and for exact counts in short runs. */
    private static final int WARM = 10_000;

    /** By the id of a link, about how many calls it has had, and then its kind. A lost update only costs time. */
    private static int[] links = {};

    private SeqwatchRoutines() {}

    private static native int classify(int link);

    /** When a call that only machines watch, and that is about to begin, would change nothing. */
    static int kindOf(SeqwatchFrame frame) {
        SeqwatchLink link = frame.link;
        int[] all = links;
        int known = link.id < all.length ? all[link.id] : WARM;
        if (known >= WARM) settle(frame.calls.channel, link.id);
        else if (known >= 0) all[link.id] = known + 1;
        return known < NEVER && !frame.inConstructor && SeqwatchCensus.isAtHome(link, frame.receiver) ? known : NEVER;
    }

    @DontInline
    private static void settle(SeqwatchChannel channel, int link) {
        channel.busy = true;
        try {
            int[] all = links;
            if (link < all.length) all[link] = classify(link);
            else links = Arrays.copyOf(all, 2 * link + 2);
        } finally {
            channel.busy = false;
        }
    }
}
