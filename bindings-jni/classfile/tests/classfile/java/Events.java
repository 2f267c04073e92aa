public class Events {
    static class Base {
        Base(int size) {
            if (size < 0) throw new IllegalArgumentException();
        }

        int size() {
            return 1;
        }
    }

    static class Box extends Base {
        Box(int size) {
            super(twice(size));
        }

        static int twice(int n) {
            return 2 * n;
        }

        @Override
        int size() {
            return super.size() + 1;
        }

        double mix(boolean z, long j, char c, float f, String s, double d) {
            return j + d;
        }

        void fail() {
            throw new IllegalStateException();
        }

        long recover() {
            try {
                fail();
                return 0;
            } catch (IllegalArgumentException wrong) {
                return 1;
            } catch (IllegalStateException right) {
                return 2;
            }
        }
    }

    public static void main(String[] args) {
        Box box = new Box(3);
        box.size();
        box.mix(true, 1L << 40, 'A', 1.5f, "s", 0.25);
        box.recover();
        try {
            new Box(-1);
        } catch (IllegalArgumentException expected) {
            box = null;
        }
        try {
            box.size();
        } catch (NullPointerException expected) {
            return;
        }
    }
}
