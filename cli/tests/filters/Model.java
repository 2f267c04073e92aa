import java.util.*;

/** What the random contracts read: fields of every sort, and queries with each kind of instruction that a filter copies. */
class Base {
    enum Status { NEW, OPEN, SHUT { @Override int rank() { return -1; } }; int rank() { return ordinal() * 2; } }

    interface Aged { int getAge(); default boolean isAdult() { return getAge() >= 2; } }

    static class Person implements Aged {
        int age = (int) Main.whole();
        Person friend;

        public int getAge() { return age; }
        int friendsAge() { return friend.getAge(); }
    }

    static class Child extends Person { @Override public int getAge() { return super.getAge() / 2; } }

    /** No filter can copy its query. */
    static class Elder extends Person { @Override public int getAge() { return new int[] {age}[0]; } }

    static final int LIMIT = 3;
    static long shared;

    byte b; short s; private int i; volatile long l; float f; double d; boolean z; Object o;
    Status status = Status.NEW;
    Person owner = new Person();
    String name = "";
    List<Object> items = new ArrayList<>();
    Collection<Integer> bag = new HashSet<>();
    Map<Integer, Integer> map = new HashMap<>();
    int[] numbers = {1, 2, 3};
    private final char[] letters = {'a', '\uffff'};

    int size() { return items.size(); }
    boolean isEmpty() { return size() == 0; }
    long getBalance() { return l; }
    int wrapped() { return i * 31 + (b << 28) - (s >>> 3); }
    long mixed() { return l * 3_000_000_000L ^ 100_000 + letters[z ? 1 : 0]; }
    int ratio() { return i / b + (int) (l % (s | 1)); }
    int picked() { return numbers[b] + numbers.length; }
    short narrowed() { return (short) clamp(l, -70_000, d); }
    float scaled() { return f * 0.3f + i; }
    double mean() { return (d + 2.5) / Math.max(1, size()); }
    boolean isOwn() { return o instanceof Base other && other.i > 0; }
    int cast() { return ((Base) o).s; }
    Person getKeeper() { return z ? owner : null; }
    static long twice() { return 2 * shared; }
    int total() { int sum = 0; for (int number : numbers) sum += number; return sum; }
    int caught() { try { return 6 / b; } catch (ArithmeticException e) { return 7; } }

    int switched() {
        switch (b) { case -1: return 4; case 0: case 1: return 5; case 2: break; default: return status.rank(); }
        switch (s) { case -7: return 1; case 1000: return 2; default: return 3; }
    }

    private static long clamp(long value, int least, double most) { return value < least ? least : value > most ? (long) most : value; }

    private static Person person() {
        return switch (Main.RANDOM.nextInt(12)) { case 0 -> null; case 1, 2 -> new Child(); case 3 -> new Elder(); default -> new Person(); };
    }

    /** No contract is about it, but an invariant makes it a visit. */
    private void change() {
        switch (Main.RANDOM.nextInt(24)) {
            case 0 -> b = (byte) Main.whole();
            case 1 -> s = (short) Main.whole();
            case 2 -> i = (int) Main.whole();
            case 3 -> l = Main.whole();
            case 4 -> f = (float) Main.real();
            case 5 -> d = Main.real();
            case 6 -> z = Main.flip();
            case 7 -> o = Main.flip() ? null : Main.flip() ? this : "x";
            case 8 -> status = Main.RANDOM.nextInt(9) == 0 ? null : Status.values()[Main.RANDOM.nextInt(3)];
            case 9 -> owner = person();
            case 10 -> { if (owner != null) { owner.age = (int) Main.whole(); owner.friend = person(); } }
            case 11 -> name = new String[] {"", "x", new String("x"), "\u0416\u0416", "\ud83d\ude00", null}[Main.RANDOM.nextInt(6)];
            case 12, 13 -> items.add("x");
            case 14 -> items = Main.flip() ? new ArrayList<>() : Main.flip() ? new LinkedList<>() : new Vector<>();
            case 15, 16 -> { if (bag != null && !bag.remove(b & 3)) bag.add(b & 3); }
            case 17 -> bag = switch (Main.RANDOM.nextInt(6)) {
                case 0 -> null; case 1 -> new TreeSet<>(); case 2 -> new PriorityQueue<>(); case 3 -> new LinkedHashSet<>();
                default -> { ArrayDeque<Integer> wrapped = new ArrayDeque<>(); wrapped.addFirst(9); yield wrapped; }
            };
            case 18 -> { if (map.put(s & 3, 0) != null) map = Main.flip() ? new TreeMap<>() : new LinkedHashMap<>(); }
            case 19 -> numbers = new int[Main.RANDOM.nextInt(4)];
            case 20 -> shared = Main.whole();
            default -> {}
        }
    }

    static void run(Base object, Runnable call) {
        object.change();
        if (Main.RANDOM.nextInt(20) == 0) call.run();
        if (Main.RANDOM.nextInt(50) == 0) throw new IllegalStateException();
    }
}
