import static com.google.common.collect.testing.features.CollectionFeature.ALLOWS_NULL_QUERIES;
import static com.google.common.collect.testing.features.CollectionFeature.ALLOWS_NULL_VALUES;
import static com.google.common.collect.testing.features.CollectionFeature.GENERAL_PURPOSE;
import static com.google.common.collect.testing.features.CollectionFeature.KNOWN_ORDER;
import static com.google.common.collect.testing.features.CollectionFeature.SUPPORTS_ADD;
import static com.google.common.collect.testing.features.CollectionFeature.SUPPORTS_ITERATOR_REMOVE;
import static com.google.common.collect.testing.features.CollectionFeature.SUPPORTS_REMOVE;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.*;
import com.google.common.collect.testing.*;
import com.google.common.collect.testing.features.*;
import com.google.common.collect.testing.google.*;
import java.util.*;
import java.util.Map.Entry;
import java.util.function.Function;
import java.util.function.Supplier;
import junit.framework.Test;
import junit.framework.TestFailure;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** Runs guava-testlib's suites over Guava's collections. With the argument `short`, only a few of them. */
public class GuavaSuites {
    private static final Feature<?>[] MUTABLE_MAP = {
        MapFeature.GENERAL_PURPOSE, MapFeature.ALLOWS_NULL_KEYS, MapFeature.ALLOWS_NULL_VALUES,
        MapFeature.ALLOWS_ANY_NULL_QUERIES, SUPPORTS_ITERATOR_REMOVE,
    };
    private static final TestSuite ALL = new TestSuite();
    private static CollectionSize size = CollectionSize.ANY;

    public static void main(String[] args) {
        if (args.length > 0) size = CollectionSize.SEVERAL;
        list("ImmutableList", ImmutableList::copyOf, ALLOWS_NULL_QUERIES);
        multiset("HashMultiset", all -> HashMultiset.create(Arrays.asList(all)), GENERAL_PURPOSE, ALLOWS_NULL_VALUES);
        map("Maps.filterKeys", () -> Maps.filterKeys(new HashMap<>(), key -> true),
            MapFeature.GENERAL_PURPOSE, MapFeature.ALLOWS_NULL_KEYS, MapFeature.ALLOWS_NULL_VALUES);
        if (args.length == 0) addTheRest();

        TestResult result = new TestResult();
        ALL.run(result);
        for (TestFailure failure : Collections.list(result.failures())) System.out.println(failure);
        for (TestFailure error : Collections.list(result.errors())) System.out.println(error);
        System.out.println(result.runCount() + " tests, " + (result.failureCount() + result.errorCount()) + " failed");
    }

    private static void addTheRest() {
        list("Lists.reverse", all -> Lists.reverse(new ArrayList<>(Lists.reverse(Arrays.asList(all)))),
            ListFeature.GENERAL_PURPOSE, ALLOWS_NULL_VALUES);
        list("Lists.transform", all -> Lists.transform(new ArrayList<>(Arrays.asList(all)), same -> same),
            ListFeature.REMOVE_OPERATIONS, ALLOWS_NULL_VALUES);
        set("ImmutableSet", ImmutableSet::copyOf, ALLOWS_NULL_QUERIES, KNOWN_ORDER);
        set("Sets.filter", all -> Sets.filter(Sets.newHashSet(all), any -> true),
            SUPPORTS_ADD, SUPPORTS_REMOVE, ALLOWS_NULL_VALUES);
        set("Sets.union", all -> Sets.union(Sets.newHashSet(all), new HashSet<>()), ALLOWS_NULL_VALUES);
        add("ImmutableSortedSet", NavigableSetTestSuiteBuilder.using(new SetGenerators.ImmutableSortedSetCopyOfGenerator()),
            KNOWN_ORDER, ALLOWS_NULL_QUERIES);
        queue("EvictingQueue", () -> EvictingQueue.create(100), GENERAL_PURPOSE, KNOWN_ORDER);
        queue("MinMaxPriorityQueue", MinMaxPriorityQueue::create, GENERAL_PURPOSE);
        multiset("ImmutableMultiset", ImmutableMultiset::copyOf, ALLOWS_NULL_QUERIES);
        multiset("LinkedHashMultiset", all -> LinkedHashMultiset.create(Arrays.asList(all)),
            GENERAL_PURPOSE, ALLOWS_NULL_VALUES);
        multiset("TreeMultiset", all -> TreeMultiset.create(Arrays.asList(all)), GENERAL_PURPOSE, ALLOWS_NULL_QUERIES);
        multiset("ConcurrentHashMultiset", all -> ConcurrentHashMultiset.create(Arrays.asList(all)),
            GENERAL_PURPOSE, ALLOWS_NULL_QUERIES);
        add("ImmutableMap", MapTestSuiteBuilder.using(new MapGenerators.ImmutableMapGenerator()),
            KNOWN_ORDER, MapFeature.REJECTS_DUPLICATES_AT_CREATION, ALLOWS_NULL_QUERIES);
        add("ImmutableBiMap", BiMapTestSuiteBuilder.using(new BiMapGenerators.ImmutableBiMapGenerator()),
            KNOWN_ORDER, MapFeature.REJECTS_DUPLICATES_AT_CREATION, MapFeature.ALLOWS_ANY_NULL_QUERIES);
        add("HashBiMap", BiMapTestSuiteBuilder.using(new TestStringBiMapGenerator() {
            @Override protected BiMap<String, String> create(Entry<String, String>[] entries) {
                return filled(HashBiMap.create(), entries);
            }
        }), MUTABLE_MAP);
        map("Table.row", () -> HashBasedTable.<Integer, String, String>create().row(1),
            MapFeature.GENERAL_PURPOSE, SUPPORTS_ITERATOR_REMOVE);
        map("Table.column", () -> HashBasedTable.<String, Integer, String>create().column(1), MapFeature.GENERAL_PURPOSE);
        map("Cache.asMap", () -> CacheBuilder.newBuilder().<String, String>build().asMap(),
            MapFeature.GENERAL_PURPOSE, SUPPORTS_ITERATOR_REMOVE);
        listMultimap("ArrayListMultimap", ArrayListMultimap::create);
        listMultimap("LinkedListMultimap", LinkedListMultimap::create);
        setMultimap("HashMultimap", HashMultimap::create);
        setMultimap("LinkedHashMultimap", LinkedHashMultimap::create);
    }

    private static void list(String name, Function<String[], List<String>> maker, Feature<?>... features) {
        add(name, ListTestSuiteBuilder.using(new TestStringListGenerator() {
            @Override protected List<String> create(String[] all) { return maker.apply(all); }
        }), features);
    }

    private static void set(String name, Function<String[], Set<String>> maker, Feature<?>... features) {
        add(name, SetTestSuiteBuilder.using(new TestStringSetGenerator() {
            @Override protected Set<String> create(String[] all) { return maker.apply(all); }
        }), features);
    }

    private static void multiset(String name, Function<String[], Multiset<String>> maker, Feature<?>... features) {
        add(name, MultisetTestSuiteBuilder.using(new TestStringMultisetGenerator() {
            @Override protected Multiset<String> create(String[] all) { return maker.apply(all); }
        }), features);
    }

    private static void queue(String name, Supplier<Queue<String>> empty, Feature<?>... features) {
        add(name, QueueTestSuiteBuilder.using(new TestStringQueueGenerator() {
            @Override protected Queue<String> create(String[] all) {
                Queue<String> queue = empty.get();
                Collections.addAll(queue, all);
                return queue;
            }
        }), features);
    }

    private static void map(String name, Supplier<Map<String, String>> empty, Feature<?>... features) {
        add(name, MapTestSuiteBuilder.using(new TestStringMapGenerator() {
            @Override protected Map<String, String> create(Entry<String, String>[] entries) {
                return filled(empty.get(), entries);
            }
        }), features);
    }

    private static void listMultimap(String name, Supplier<ListMultimap<String, String>> empty) {
        add(name, ListMultimapTestSuiteBuilder.using(new TestStringListMultimapGenerator() {
            @Override protected ListMultimap<String, String> create(Entry<String, String>[] entries) {
                return grouped(empty.get(), entries);
            }
        }), MUTABLE_MAP);
    }

    private static void setMultimap(String name, Supplier<SetMultimap<String, String>> empty) {
        add(name, SetMultimapTestSuiteBuilder.using(new TestStringSetMultimapGenerator() {
            @Override protected SetMultimap<String, String> create(Entry<String, String>[] entries) {
                return grouped(empty.get(), entries);
            }
        }), MUTABLE_MAP);
    }

    private static <M extends Map<String, String>> M filled(M map, Entry<String, String>[] entries) {
        for (Entry<String, String> entry : entries) map.put(entry.getKey(), entry.getValue());
        return map;
    }

    private static <M extends Multimap<String, String>> M grouped(M map, Entry<String, String>[] entries) {
        for (Entry<String, String> entry : entries) map.put(entry.getKey(), entry.getValue());
        return map;
    }

    private static void add(String name, FeatureSpecificTestSuiteBuilder<?, ?> builder, Feature<?>... features) {
        Test suite = builder.named(name).withFeatures(features).withFeatures(size).createTestSuite();
        ALL.addTest(suite);
    }
}
