package java.lang;

import jdk.internal.vm.annotation.DontInline;

/** The instructions from {@code iadd} to {@code dcmpg}, and boxing, on the bits of a dry run's stack. */
final class SeqwatchDryArithmetic {
    /** What each conversion from {@code i2l} on takes and gives. */
    private static final String FROM = "IIIJJJFFFDDDIII";
    private static final String TO = "JFDIFDIJDIJFBCS";

    private SeqwatchDryArithmetic() {}

    /** Gives the new top of the stack. Any other instruction is one that a dry run cannot follow. */
    @DontInline
    static int apply(int op, long[] bits, int top) {
        if (op < 96 || op > 152) throw SeqwatchDryStop.OPAQUE;
        if (op >= 148) return compare(op, bits, top);
        if (op >= 133) {
            int at = top - SeqwatchDryMethod.slots(FROM.charAt(op - 133));
            bits[at] = convert(bits[at], FROM.charAt(op - 133), TO.charAt(op - 133));
            return at + SeqwatchDryMethod.slots(TO.charAt(op - 133));
        }
        int width = 1 + (op & 1);
        int right = top - (op >= 120 ? op < 126 ? 1 : width : op >= 116 ? 0 : width);
        int left = right - width;
        long a = bits[left];
        long b = bits[right];
        if (op >= 120 || (op & 2) == 0) {
            long result = op >= 120 ? bitwise(op, a, b) : whole(op - 96 >> 2, a, b);
            bits[left] = width == 1 ? (int) result : result;
        } else if (width == 1) {
            // A double has room enough that rounding twice gives what float arithmetic does.
            bits[left] = Float.floatToRawIntBits((float) real(op - 96 >> 2, asFloat(a), asFloat(b)));
        } else {
            bits[left] = Double.doubleToRawLongBits(real(op - 96 >> 2, asDouble(a), asDouble(b)));
        }
        return right;
    }

    private static long whole(int operator, long a, long b) {
        return switch (operator) {
            case 0 -> a + b;
            case 1 -> a - b;
            case 2 -> a * b;
            case 3 -> a / b;
            case 4 -> a % b;
            default -> -a;
        };
    }

    private static double real(int operator, double a, double b) {
        return switch (operator) {
            case 0 -> a + b;
            case 1 -> a - b;
            case 2 -> a * b;
            case 3 -> a / b;
            case 4 -> a % b;
            default -> -a;
        };
    }

    private static long bitwise(int op, long a, long b) {
        return switch (op) {
            case 120 -> (int) a << (int) b;
            case 121 -> a << (int) b;
            case 122 -> (int) a >> (int) b;
            case 123 -> a >> (int) b;
            case 124 -> (int) a >>> (int) b;
            case 125 -> a >>> (int) b;
            case 126, 127 -> a & b;
            case 128, 129 -> a | b;
            default -> a ^ b;
        };
    }

    private static int compare(int op, long[] bits, int top) {
        int width = op == 149 || op == 150 ? 1 : 2;
        int left = top - 2 * width;
        long a = bits[left];
        long b = bits[left + width];
        double x = width == 1 ? asFloat(a) : asDouble(a);
        double y = width == 1 ? asFloat(b) : asDouble(b);
        int unordered = op % 2 == 0 ? 1 : -1;
        bits[left] = op == 148 ? Long.compare(a, b) : x < y ? -1 : x > y ? 1 : x == y ? 0 : unordered;
        return left + 1;
    }

    private static long convert(long bits, char from, char to) {
        boolean isWhole = from == 'I' || from == 'J';
        double real = from == 'F' ? asFloat(bits) : asDouble(bits);
        return switch (to) {
            case 'B' -> (byte) bits;
            case 'C' -> (char) bits;
            case 'S' -> (short) bits;
            case 'I' -> isWhole ? (int) bits : (int) real;
            case 'J' -> isWhole ? bits : (long) real;
            case 'F' -> Float.floatToRawIntBits(isWhole ? (float) bits : (float) real);
            default -> Double.doubleToRawLongBits(isWhole ? (double) bits : real);
        };
    }

    private static float asFloat(long bits) {
        return Float.intBitsToFloat((int) bits);
    }

    private static double asDouble(long bits) {
        return Double.longBitsToDouble(bits);
    }

    static Object box(char kind, long bits) {
        return kind == 'F' ? Float.valueOf(asFloat(bits)) : SeqwatchAnswers.box(kind, bits);
    }
}
