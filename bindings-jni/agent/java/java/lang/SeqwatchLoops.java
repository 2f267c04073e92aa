package java.lang;

import jdk.internal.vm.annotation.DontInline;

/**
 * Lets go of a loop's iterator when the loop ends, as the collector might. Left to the real collector, millions of them
 * would fill the identity map and the machines' tables. A loop that is left early is still left to it.
 */
final class SeqwatchLoops {
    private SeqwatchLoops() {}

    @DontInline
    static void opened(SeqwatchChannel channel, Object iterator) {
        channel.busy = true;
        try {
            channel.reportCollected();
            SeqwatchIdentities.of(iterator).confined = true;
        } finally {
            channel.busy = false;
        }
    }

    @DontInline
    static void ended(SeqwatchChannel channel, Object iterator) {
        SeqwatchIdentity identity = SeqwatchIdentities.find(iterator);
        if (identity == null || !identity.confined || identity.isPinned()) return;
        long instances = SeqwatchInstanceCounts.counter(identity);
        // An instance that a trigger created may have other objects, whose calls are still to be counted.
        if ((instances & SeqwatchInstanceCounts.LOW) != 0) return;
        channel.busy = true;
        try {
            if (instances != 0) channel.collected(identity.id);
            SeqwatchIdentities.forget(identity);
        } finally {
            channel.busy = false;
        }
    }
}
