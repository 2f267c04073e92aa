import java.io.Closeable;
import java.io.IOException;
import java.util.AbstractList;
import java.util.List;
import java.util.Optional;

/** Calls of one name through many static types. Each callee says if the instruction that called it was moved by a probe. */
public class Sites {
    interface Door extends Closeable {
        @Override
        void close();

        default void close(int force) {
            tell();
        }
    }

    static class Gate implements Door {
        @Override
        public void close() {
            tell();
        }
    }

    static class Window {
        public void close() {
            tell();
        }
    }

    static final class Lid {
        void close() {
            tell();
        }
    }

    static class Shop {
        static void close() {
            tell();
        }
    }

    static class Names extends AbstractList<String> {
        @Override
        public String get(int index) {
            return "";
        }

        @Override
        public int size() {
            tell();
            return 0;
        }

        @Override
        public void clear() {
            tell();
        }
    }

    interface Hatch {
        void close();
    }

    static class FrenchWindow extends Window implements Door {}

    interface Trapdoor extends Hatch, Door {
        @Override
        void close();
    }

    /** Only these load the classes that join two types, since verifying `Sites` would. */
    static class Later {
        static Window window() {
            return new FrenchWindow();
        }

        static Hatch hatch() {
            return (Trapdoor) () -> {};
        }
    }

    /** Unprobed, each method here loads at most two values before its call. */
    static void tell() {
        Optional<StackWalker.StackFrame> caller = StackWalker.getInstance().walk(frames -> frames.skip(2).findFirst());
        if (caller.get().getByteCodeIndex() > 2) System.out.print(caller.get().getMethodName() + " ");
    }

    static void named(Door door) {
        door.close();
    }

    static void subtype(Gate gate) {
        gate.close();
    }

    static void supertype(Closeable closeable) throws IOException {
        closeable.close();
    }

    static void overload(Door door) {
        door.close(1);
    }

    static void unrelated(Window window) {
        window.close();
    }

    static void isFinal(Lid lid) {
        lid.close();
    }

    static void isStatic() {
        Shop.close();
    }

    static void size(List<String> list) {
        list.size();
    }

    static void clear(List<String> list) {
        list.clear();
    }

    public static void main(String[] args) throws IOException {
        switch (args[0]) {
            case "each" -> {
                named(new Gate());
                subtype(new Gate());
                supertype(new Gate());
                overload(new Gate());
                unrelated(new Window());
                isFinal(new Lid());
                isStatic();
                size(new Names());
                clear(new Names());
            }
            case "class" -> {
                unrelated(new Window());
                System.out.print("then ");
                Window window = Later.window();
                unrelated(window);
                unrelated(window);
            }
            default -> {
                Hatch hatch = Later.hatch();
                hatch.close();
                hatch.close();
            }
        }
    }
}
