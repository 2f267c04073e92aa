package depot;

import java.util.List;

public class Depot {
    static final class Spoilt extends RuntimeException {}

    static final class Item {
        final String name;

        Item(String name) { this.name = name; }

        String name() { return name; }

        void pack() {}

        void inspect() { if (name.isEmpty()) throw new Spoilt(); }
    }

    static final class Store {
        enum Status { NEW, IN_USE, SHUT }

        Status status = Status.NEW;
        int refusals;

        void open() { status = Status.IN_USE; }

        void put(String name) {}

        void put(int count) {}

        void flush() { if (refusals-- > 0) throw new IllegalStateException(); }

        void shut() { status = Status.SHUT; }
    }

    static final class Clerk {
        final Store store = new Store();

        void admit(List<Item> items) {
            store.open();
            try {
                if (items.isEmpty()) throw new IllegalArgumentException();
                for (Item item : items) {
                    item.inspect();
                    store.put(item.name());
                }
                store.flush();
            } finally {
                store.shut();
            }
        }

        void pack(List<Item> items) { items.forEach(item -> { item.pack(); store.put(1); }); }

        void swap(Item one, Item other) {
            one.pack();
            other.pack();
        }

        void retry() {
            while (true) {
                try {
                    store.flush();
                    return;
                } catch (IllegalStateException refusal) {
                    store.put(0);
                }
            }
        }

        void refuse() { store.put(0); throw new Spoilt(); }

        void save(String name) { store.put(name); }

        void save(int count) { store.put(count); store.flush(); }

        void both() { store.put("a"); store.put(1); }

        void twice(List<Item> items) {
            for (Item item : items) item.pack();
            for (Item item : items) store.put(item.name());
        }

        /** Too many items for a lifeline each, and no loop to share one in. */
        void sample(List<Item> items) {
            items.get(0).pack();
            items.get(1).inspect();
            items.get(2).inspect();
            items.get(3).name();
        }
    }

    static List<Item> items(String... names) { return List.of(names).stream().map(Item::new).toList(); }

    static void fails(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException expected) {
            return;
        }
        throw new AssertionError();
    }

    public static void main(String[] args) {
        new Clerk().admit(items("a", "b"));
        new Clerk().admit(items("c", "d", "e"));
        fails(() -> new Clerk().admit(items()));
        fails(() -> new Clerk().admit(items("f", "")));
        Clerk clerk = new Clerk();
        clerk.store.open();
        clerk.pack(items("g", "h"));
        clerk.swap(new Item("i"), new Item("j"));
        clerk.retry();
        clerk.store.refusals = 2;
        clerk.retry();
        fails(clerk::refuse);
        clerk.save("k");
        clerk.save(3);
        clerk.both();
        clerk.twice(items("l", "m"));
        clerk.sample(items("n", "o", "p", "q"));
    }
}
