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
            System.out.println(ignored);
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

    static int handOn() {
        try {
            new Pile().pop();
            return 1;
        } catch (IllegalStateException failure) {
            handle(failure);
            return -1;
        }
    }

    private static void handle(RuntimeException failure) {
        throw failure;
    }

    static void throwLater() {
        RuntimeException failure = null;
        try {
            new Pile().pop();
        } catch (IllegalStateException caught) {
            failure = caught;
        }
        if (failure != null) throw failure;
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
