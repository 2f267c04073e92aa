package java.lang;

import jdk.internal.vm.annotation.DontInline;

/**
 * Lets go of a loop's iterator when the loop ends, as the collector might. An identity that is left to the real collector
 * costs more than all the steps of a short loop. One of a loop that an exception ends is still left to it.
 */
final class SeqwatchLoops {
    private SeqwatchLoops() {}

    static void opened(Object iterator) {
        SeqwatchIdentity identity = SeqwatchIdentities.find(iterator);
        if (identity != null) identity.confined = true;
    }

    /** The site is that of the loop's test. */
    static void left(Object iterator, int site) {
        // The jump that ends a loop may pass over an `else`, where a variable of the program's has no iterator yet.
        SeqwatchLink test = iterator == null ? null : SeqwatchLinks.known(site, iterator.getClass());
        SeqwatchCalls calls = test != null && test.testsLoop ? SeqwatchThreads.current() : null;
        if (calls != null && !calls.channel.busy) ended(calls.channel, iterator);
    }

    @DontInline
    static void ended(SeqwatchChannel channel, Object iterator) {
        SeqwatchIdentity identity = SeqwatchIdentities.find(iterator);
        if (identity == null || !identity.confined || identity.notes != SeqwatchNotes.BLANK) return;
        channel.busy = true;
        try {
            if (SeqwatchLoans.discard(identity) && SeqwatchInstanceCounts.counter(identity) == 0) SeqwatchIdentities.forget(identity);
        } finally {
            channel.busy = false;
        }
    }
}
