/** Constructors of Java 25: statements, handlers and early stores before super(..). */
public class Modern {
    record Point(int x, int y) {
        Point {
            if (x < 0) throw new IllegalArgumentException("negative");
        }
    }

    static class Base {
        Base(Object value) {
            System.out.println("base " + value);
        }
    }

    static class Flexible extends Base {
        final int size;

        Flexible(String text) {
            int parsed;
            try {
                parsed = Integer.parseInt(text);
            } catch (NumberFormatException thrown) {
                parsed = text.length();
            }
            for (int i = 0; i < 2; i++) System.out.println(new Point(parsed, i));
            size = parsed;
            // A try inside a switch makes javac keep the unfinished objects in locals.
            super(new StringBuilder(switch (parsed) {
                case 1 -> "one";
                default -> {
                    try {
                        yield text.substring(3);
                    } catch (IndexOutOfBoundsException thrown) {
                        yield "short";
                    }
                }
            }));
        }
    }

    public static void main(String[] args) {
        for (String text : new String[] {"1", "22", "four", "-1"}) {
            try {
                System.out.println(new Flexible(text).size);
            } catch (IllegalArgumentException thrown) {
                thrown.printStackTrace(System.out);
            }
        }
    }
}
