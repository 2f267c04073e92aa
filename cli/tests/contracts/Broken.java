import java.util.*;

/** Breaks every clause of the JDK's contracts. */
public class Broken {
    static final class Contrary {
        @Override public boolean equals(Object other) { return other != this && (other == null || other instanceof Plain); }
        @Override public int hashCode() { return 1; }
    }

    static final class Plain implements Comparable<Plain> {
        @Override public int hashCode() { return 2; }
        @Override public boolean equals(Object other) { return other == this; }
        @Override public int compareTo(Plain other) { return 1; }
    }

    /** Its size grows by two at every change, and it never has an element. */
    static class Hollow extends AbstractCollection<String> {
        int size;

        boolean change(boolean result) {
            size += 2;
            return result;
        }

        @Override public int size() { return size; }
        @Override public Iterator<String> iterator() { return new ArrayList<String>().iterator(); }
        @Override public boolean isEmpty() { return true; }
        @Override public boolean add(String element) {
            change(false);
            if (element == null) throw new NullPointerException();
            return false;
        }
        @Override public boolean addAll(Collection<? extends String> all) { return change(false); }
        @Override public boolean remove(Object element) { return change(true); }
        @Override public boolean removeAll(Collection<?> all) { return change(true); }
        @Override public boolean retainAll(Collection<?> all) { return change(true); }
        @Override public void clear() {}
    }

    static final class Stuck extends AbstractList<String> {
        @Override public int size() { return 1; }
        @Override public String get(int index) { return "same"; }
        @Override public void add(int index, String element) {}
        @Override public String set(int index, String element) { return element; }
        @Override public String remove(int index) { return "other"; }
        @Override public int indexOf(Object element) { return 0; }
        @Override public boolean equals(Object other) { return true; }
        @Override public int hashCode() { return 0; }
    }

    static final class Deaf extends Hollow implements Set<String> {
        @Override public boolean contains(Object element) { return "old".equals(element); }
        @Override public boolean add(String element) { return "old".equals(element); }
        @Override public boolean remove(Object element) { return false; }
        @Override public boolean equals(Object other) { return true; }
        @Override public int hashCode() { return 0; }
    }

    static final class Forgetful extends AbstractMap<String, String> {
        int size;

        @Override public int size() { return size; }
        @Override public boolean isEmpty() { return true; }
        @Override public Set<Entry<String, String>> entrySet() { return Map.of("old", "value").entrySet(); }
        @Override public String put(String key, String value) {
            size += 2;
            return value;
        }
        @Override public String remove(Object key) { return null; }
        @Override public void clear() {}
        @Override public boolean equals(Object other) { return true; }
        @Override public int hashCode() { return 0; }
    }

    static final class Pair implements Map.Entry<String, String> {
        @Override public String getKey() { return "key"; }
        @Override public String getValue() { return "value"; }
        @Override public String setValue(String value) { return value; }
        @Override public boolean equals(Object other) { return other == this; }
        @Override public int hashCode() { return 0; }
    }

    public static void main(String[] args) {
        Contrary contrary = new Contrary();
        for (Object other : new Object[] {contrary, null, new Plain()}) contrary.equals(other);
        new Plain().compareTo(new Plain());

        Hollow hollow = new Hollow();
        hollow.add("a");
        try {
            hollow.add(null);
        } catch (NullPointerException refused) {
            hollow.addAll(List.of());
        }
        hollow.remove("a");
        hollow.removeAll(List.of());
        hollow.retainAll(List.of());
        hollow.clear();
        hollow.isEmpty();
        hollow.toArray();
        hollow.size();
        hollow.size = -1;
        hollow.size();

        Stuck list = new Stuck();
        list.add("a");
        list.add(0, "a");
        list.get(5);
        list.set(0, "a");
        list.remove(0);
        list.indexOf("a");
        list.equals(List.of());

        Deaf set = new Deaf();
        set.add("new");
        set.add("old");
        set.remove("old");
        set.equals(List.of());

        Forgetful map = new Forgetful();
        map.put("new", "value");
        map.remove("old");
        map.clear();
        map.isEmpty();
        map.equals(Map.of());
        map.size = -1;
        map.size();

        Pair pair = new Pair();
        pair.setValue("new");
        pair.equals(Map.entry("key", "value"));
        pair.hashCode();
    }
}
