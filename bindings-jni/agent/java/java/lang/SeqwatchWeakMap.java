package java.lang;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;

/** A map by identity that keeps no key alive. The JDK's code may hold probes, so the thread must be busy. */
final class SeqwatchWeakMap<V> {
    private final ConcurrentHashMap<Object, V> entries = new ConcurrentHashMap<>();
    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

    private static final class Key extends WeakReference<Object> {
        private final int hash;

        Key(Object key, ReferenceQueue<Object> queue) {
            super(key, queue);
            hash = System.identityHashCode(key);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            Object own = get();
            return this == other || own != null && other instanceof Key key && key.refersTo(own);
        }
    }

    /** Finds a key, and is no work for the garbage collector. */
    private static final class Lookup {
        private final Object key;

        Lookup(Object key) {
            this.key = key;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(key);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Key own && own.refersTo(key);
        }
    }

    V get(Object key) {
        return entries.isEmpty() ? null : entries.get(new Lookup(key));
    }

    V put(Object key, V value) {
        return entries.put(new Key(key, collected), value);
    }

    V putIfAbsent(Object key, V value) {
        return entries.putIfAbsent(new Key(key, collected), value);
    }

    V remove(Object key) {
        return entries.remove(new Lookup(key));
    }

    /** Removes an entry whose key is gone, and gives its value, or null if there is none. */
    V pollStale() {
        for (Object key; (key = collected.poll()) != null; ) {
            V value = entries.remove(key);
            if (value != null) return value;
        }
        return null;
    }

    List<V> values() {
        return new ArrayList<>(entries.values());
    }
}
