package java.lang;

import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;

/**
 * A concurrent weak identity map from objects to ids, and back. It is split into stripes with a lock each. A search
 * goes without the lock first, and takes it only after a miss. The thread must be busy.
 */
final class SeqwatchIdentities {
    private static final int STRIPE_BITS = 5;
    private static final Stripe[] BY_HASH = stripes(false);
    private static final Stripe[] BY_ID = stripes(true);
    private static final ReferenceQueue<Object> COLLECTED = new ReferenceQueue<>();
    private static final AtomicLong LAST_ID = new AtomicLong();

    private SeqwatchIdentities() {}

    static SeqwatchIdentity of(Object object) {
        int hash = System.identityHashCode(object);
        Stripe stripe = stripe(BY_HASH, hash);
        SeqwatchIdentity identity = stripe.find(hash, object);
        return identity != null ? identity : make(object, hash, stripe);
    }

    @DontInline
    private static SeqwatchIdentity make(Object object, int hash, Stripe stripe) {
        int type = SeqwatchLinks.typeOf(object).type;
        if (LAST_ID.get() % SeqwatchPressure.INTERVAL == 0) SeqwatchPressure.relieve(LAST_ID.get());
        synchronized (stripe) {
            SeqwatchIdentity identity = stripe.find(hash, object);
            if (identity != null) return identity;
            identity = new SeqwatchIdentity(object, COLLECTED, LAST_ID.incrementAndGet(), hash, type);
            stripe.add(identity);
            return identity;
        }
    }

    /** Null if the object has no id. This alone may be called on a thread that is not busy. */
    static SeqwatchIdentity find(Object object) {
        if (object == null || SeqwatchHeaders.lacksHash(object)) return null;
        int hash = System.identityHashCode(object);
        Stripe stripe = stripe(BY_HASH, hash);
        int changes = stripe.changes;
        SeqwatchIdentity identity = stripe.find(hash, object);
        if (identity != null) return identity;
        Unsafe.getUnsafe().loadFence();
        if (changes % 2 == 0 && changes == stripe.changes) return null;
        synchronized (stripe) {
            return stripe.find(hash, object);
        }
    }

    /** The core is about to hear of the object, and may then ask for it by its id. */
    @DontInline
    static void send(SeqwatchIdentity identity) {
        Stripe stripe = stripe(BY_ID, (int) identity.id);
        synchronized (stripe) {
            if (!identity.wasSent) stripe.add(identity);
            identity.wasSent = true;
        }
    }

    /** Null once the object is known to be collected. */
    static SeqwatchIdentity withId(long id) {
        Stripe stripe = stripe(BY_ID, (int) id);
        SeqwatchIdentity identity = stripe.find(id);
        if (identity != null) return identity;
        synchronized (stripe) {
            return stripe.find(id);
        }
    }

    /** Forgets collected objects up to one that the core has heard of, and gives its id, or gives 0. */
    static long nextCollected() {
        for (SeqwatchIdentity identity; (identity = (SeqwatchIdentity) COLLECTED.poll()) != null; ) {
            SeqwatchLoans.bury(identity);
            forget(identity);
            if (identity.wasSent) return identity.id;
        }
        return 0;
    }

    static void forget(SeqwatchIdentity identity) {
        stripe(BY_HASH, identity.hash).remove(identity);
        if (identity.wasSent) stripe(BY_ID, (int) identity.id).remove(identity);
    }

    /** About how many objects the core has heard of that are not known to be collected. */
    static long count() {
        long count = 0;
        for (Stripe stripe : BY_ID) count += stripe.size;
        return count;
    }

    /** The constructed objects of this class that have an id, oldest first. */
    static List<SeqwatchIdentity> instancesOf(Class<?> type) {
        List<SeqwatchIdentity> found = new ArrayList<>();
        for (Stripe stripe : BY_HASH) stripe.collect(type, found);
        found.sort(null);
        return found;
    }

    private static Stripe stripe(Stripe[] stripes, int key) {
        return stripes[key & stripes.length - 1];
    }

    private static Stripe[] stripes(boolean byId) {
        Stripe[] stripes = new Stripe[1 << STRIPE_BITS];
        for (int index = 0; index < stripes.length; index++) stripes[index] = new Stripe(byId);
        return stripes;
    }

    /** A hash table whose chains run through the identities themselves. */
    private static final class Stripe {
        private static final int LEAST = 16;

        private final boolean byId;
        private SeqwatchIdentity[] buckets = new SeqwatchIdentity[LEAST];
        private int size;
        /** How many there have been while it was nearly empty. */
        private int removals;
        /** Odd while chains are being cut, when a search without the lock can miss what is there. */
        private volatile int changes;

        Stripe(boolean byId) {
            this.byId = byId;
        }

        SeqwatchIdentity find(int hash, Object object) {
            SeqwatchIdentity[] all = buckets;
            SeqwatchIdentity identity = all[bucket(hash, all)];
            while (identity != null && !(identity.hash == hash && identity.get() == object)) {
                identity = identity.nextByHash;
            }
            return identity;
        }

        SeqwatchIdentity find(long id) {
            SeqwatchIdentity[] all = buckets;
            SeqwatchIdentity identity = all[bucket((int) id, all)];
            while (identity != null && identity.id != id) identity = identity.nextById;
            return identity;
        }

        synchronized void add(SeqwatchIdentity identity) {
            if (size >= (byId ? 2 : 1) * buckets.length) resize(2 * buckets.length);
            push(identity, buckets);
            size++;
        }

        synchronized void remove(SeqwatchIdentity identity) {
            int bucket = bucket(key(identity), buckets);
            SeqwatchIdentity before = null;
            SeqwatchIdentity at = buckets[bucket];
            for (; at != null && at != identity; at = next(at)) before = at;
            if (at == null) return;
            beginChange();
            if (before == null) buckets[bucket] = next(identity);
            else chain(before, next(identity));
            // A frame may still cache this identity, and must not keep a chain of dead ones.
            chain(identity, null);
            changes++;
            size--;
            // It is emptied after each collection, and is soon as full again.
            removals = size < buckets.length / 16 ? removals + 1 : 0;
            if (removals > buckets.length / 4 && buckets.length > LEAST) resize(buckets.length / 2);
        }

        synchronized void collect(Class<?> type, List<SeqwatchIdentity> found) {
            for (SeqwatchIdentity identity : buckets) {
                for (; identity != null; identity = next(identity)) {
                    if (!identity.unfinished && type.isInstance(identity.get())) found.add(identity);
                }
            }
        }

        private void resize(int length) {
            SeqwatchIdentity[] resized = new SeqwatchIdentity[length];
            beginChange();
            for (SeqwatchIdentity identity : buckets) {
                while (identity != null) {
                    SeqwatchIdentity next = next(identity);
                    push(identity, resized);
                    identity = next;
                }
            }
            buckets = resized;
            changes++;
        }

        private void beginChange() {
            changes |= 1;
            Unsafe.getUnsafe().storeFence();
        }

        private void push(SeqwatchIdentity identity, SeqwatchIdentity[] all) {
            int bucket = bucket(key(identity), all);
            chain(identity, all[bucket]);
            all[bucket] = identity;
        }

        private static int bucket(int key, SeqwatchIdentity[] all) {
            return key >>> STRIPE_BITS & all.length - 1;
        }

        private int key(SeqwatchIdentity identity) {
            return byId ? (int) identity.id : identity.hash;
        }

        private SeqwatchIdentity next(SeqwatchIdentity identity) {
            return byId ? identity.nextById : identity.nextByHash;
        }

        private void chain(SeqwatchIdentity identity, SeqwatchIdentity next) {
            if (byId) identity.nextById = next;
            else identity.nextByHash = next;
        }
    }
}
