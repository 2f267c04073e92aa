package shop;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Only the classes named Old… do anything wrong. */
public final class Main {
    private Main() {}

    static class Door {
        int width = 1;

        void open() {}

        void close() {}

        void widen(int by) { width += by; }
    }

    static final class OldDoor extends Door {
        @Override
        void widen(int by) { width = -1; }
    }

    static final class OldPorter {
        void close(Door door) { door.close(); }

        void blunder(Door door) {
            Runnable nested = () -> door.widen(0);
            nested.run();
            door.close();
            Iterator<Integer> numbers = new ArrayList<>(List.of(1)).iterator();
            try {
                numbers.remove();
            } catch (IllegalStateException expected) {
                System.out.println("refused");
            }
        }
    }

    public static void main(String[] args) {
        Door door = new Door();
        door.open();
        new OldPorter().close(door);
        door.open();
        door.widen(1);
        door.close();
        new OldPorter().blunder(door);
        if (args.length > 0) door.close();

        Door old = new OldDoor();
        old.close();
        old.widen(1);
    }
}
