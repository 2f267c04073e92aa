package java.lang;

import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import jdk.internal.misc.Unsafe;

/**
 * Gives a filter {@code items->size()}, which is how many elements the iterator yields, without iterating. That takes
 * trust in the class, so only arrays and the JDK's common collections qualify, and not their subclasses. Their methods
 * may have probes, so their fields are read.
 */
final class SeqwatchSizes {
    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long ARRAY_LIST = offset(ArrayList.class, "size");
    private static final long LINKED_LIST = offset(LinkedList.class, "size");
    private static final long PRIORITY_QUEUE = offset(PriorityQueue.class, "size");
    private static final long HASH_MAP = offset(HashMap.class, "size");
    private static final long TREE_MAP = offset(TreeMap.class, "size");
    private static final long HASH_SET = offset(HashSet.class, "map");
    private static final long TREE_SET = offset(TreeSet.class, "m");
    private static final long ELEMENTS = offset(ArrayDeque.class, "elements");
    private static final long HEAD = offset(ArrayDeque.class, "head");
    private static final long TAIL = offset(ArrayDeque.class, "tail");
    private static final boolean HAS_ALL_FIELDS =
        (ARRAY_LIST | LINKED_LIST | PRIORITY_QUEUE | HASH_MAP | TREE_MAP | HASH_SET | TREE_SET | ELEMENTS | HEAD | TAIL) > 0;

    private SeqwatchSizes() {}

    private static long offset(Class<?> owner, String field) {
        try {
            return MEMORY.objectFieldOffset(owner, field);
        } catch (InternalError notInThisJdk) {
            return -1;
        }
    }

    /** Negative for any other object. */
    static int of(Object collection) {
        Class<?> type = collection.getClass();
        if (!HAS_ALL_FIELDS) return -1;
        if (type == ArrayList.class) return MEMORY.getInt(collection, ARRAY_LIST);
        if (type == HashMap.class || type == LinkedHashMap.class) return MEMORY.getInt(collection, HASH_MAP);
        if (type == HashSet.class || type == LinkedHashSet.class) return ofField(collection, HASH_SET);
        if (type == ArrayDeque.class) return ofDeque(collection);
        if (type == LinkedList.class) return MEMORY.getInt(collection, LINKED_LIST);
        if (type == TreeMap.class) return MEMORY.getInt(collection, TREE_MAP);
        if (type == TreeSet.class) return ofField(collection, TREE_SET);
        if (type == PriorityQueue.class) return MEMORY.getInt(collection, PRIORITY_QUEUE);
        return type.isArray() ? Array.getLength(collection) : -1;
    }

    private static int ofField(Object set, long offset) {
        Object map = MEMORY.getReference(set, offset);
        return map == null ? -1 : of(map);
    }

    private static int ofDeque(Object deque) {
        int span = MEMORY.getInt(deque, TAIL) - MEMORY.getInt(deque, HEAD);
        return span < 0 ? span + SeqwatchReads.length(MEMORY.getReference(deque, ELEMENTS)) : span;
    }

    static boolean mayHoldElements(Object value) {
        if (value instanceof Enum || value instanceof String) return false;
        return value instanceof Iterable || value instanceof Map || value.getClass().isArray() || value instanceof Optional
            || value instanceof OptionalInt || value instanceof OptionalLong || value instanceof OptionalDouble;
    }
}
