final class Pile {
    int size;

    void pop() {
        if (size == 0) throw new IllegalStateException();
        size--;
    }

    static void swallow() {
        try {
            new Pile().pop();
        } catch (IllegalStateException ignored) {
            System.out.println("empty");
        }
        refuse();
    }

    static void wrap() {
        try {
            new Pile().pop();
        } catch (IllegalStateException cause) {
            throw new IllegalArgumentException(cause);
        }
    }

    static void tolerate() {
        Pile pile = new Pile();
        pile.size = -1;
        pile.pop();
        refuse();
    }

    private static void refuse() {
        throw new UnsupportedOperationException();
    }
}
