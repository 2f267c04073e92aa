package java.lang;

import java.util.Arrays;

/**
 * The distinct numbers, texts and objects of a thread's path. An <em>operand</em> says which of them a value is: its low
 * byte is the register, and above that is an object's type, or else a tag of {@link SeqwatchSlots} with the sign bit.
 */
final class SeqwatchRegisters {
    /** For a value that no register can have. */
    static final int UNFIT = -1;
    /** In place of a register, for a sender that is known by its type alone. */
    static final int TYPE_ALONE = 0xff;
    static final int REGISTERS = 16;

    /** Comparing a longer text might take the core more steps than its limit allows. */
    private static final int LONGEST = 1000;

    private final SeqwatchChannel channel;
    private long[] bits = new long[4];
    /** An identity or a text. It stays after the path, as the next is likely to have the same objects. */
    private Object[] references = new Object[4];
    /** The objects that the core would keep alive. */
    private Object[] pinned;
    private int size;
    // A bit for each register of the kind.
    private int wholes;
    private int reals;
    private int texts;
    private int objects;
    private int pins;

    SeqwatchRegisters(SeqwatchChannel channel) {
        this.channel = channel;
    }

    void clear() {
        for (int left = texts; left != 0; left &= left - 1) references[Integer.numberOfTrailingZeros(left)] = null;
        pin(0);
        size = wholes = reals = texts = objects = 0;
    }

    void pin(int mask) {
        if (mask == pins) return;
        if (pinned == null) pinned = new Object[bits.length];
        if (pinned.length < size) pinned = Arrays.copyOf(pinned, REGISTERS);
        for (int at = 0; at < size; at++) pinned[at] = (mask >> at & 1) == 0 ? null : identity(at).get();
        pins = mask;
    }

    SeqwatchIdentity identity(int operand) {
        return (SeqwatchIdentity) references[operand & 0xff];
    }

    static int plain(int tag, int register) {
        return Integer.MIN_VALUE | tag << Byte.SIZE | register;
    }

    int operand(byte tag, long value, Object reference) {
        return switch (tag) {
            case SeqwatchSlots.UNKNOWN, SeqwatchSlots.NULL -> plain(tag, 0);
            case SeqwatchSlots.REFERENCE -> reference(reference);
            case 'Z' -> plain(tag, value != 0 ? 1 : 0);
            case 'F', 'D' -> real(tag, Double.longBitsToDouble(value));
            // It would equal a text.
            case 'C' -> UNFIT;
            default -> whole(tag, value);
        };
    }

    private int reference(Object value) {
        if (value == null) return plain(SeqwatchSlots.NULL, 0);
        if (value instanceof String text) return text(text);
        if (value instanceof Boolean box) return plain('Z', box ? 1 : 0);
        if (value instanceof Integer box) return whole('I', box);
        if (value instanceof Long box) return whole('J', box);
        if (value instanceof Double box) return real('D', box);
        if (value instanceof Float box) return real('F', box);
        return value instanceof Character || value instanceof Short || value instanceof Byte ? UNFIT : object(value);
    }

    private int whole(int tag, long value) {
        return reals != 0 && find(reals, Double.doubleToRawLongBits(value)) >= 0 ? UNFIT : number(tag, value, false);
    }

    /** Bits tell whether two are equal, but for NaN, for -0.0, and for one that a whole number equals. */
    private int real(int tag, double value) {
        long raw = Double.doubleToRawLongBits(value);
        boolean isUnfit = value != value || raw == Long.MIN_VALUE || Math.abs(value) >= 1L << 53;
        return isUnfit || value == (long) value && find(wholes, (long) value) >= 0 ? UNFIT : number(tag, raw, true);
    }

    private int find(int kind, long value) {
        for (int at = 0; at < size; at++) {
            if (bits[at] == value && (kind >> at & 1) != 0) return at;
        }
        return -1;
    }

    private int number(int tag, long value, boolean isReal) {
        int at = find(isReal ? reals : wholes, value);
        if (at >= 0) return plain(tag, at);
        if (!hasRoom()) return UNFIT;
        bits[size] = value;
        if (isReal) reals |= 1 << size;
        else wholes |= 1 << size;
        return plain(tag, size++);
    }

    private int text(String text) {
        if (text.length() > LONGEST) return UNFIT;
        for (int at = 0; at < size; at++) {
            if ((texts >> at & 1) != 0 && text.equals(references[at])) return plain('T', at);
        }
        if (!hasRoom()) return UNFIT;
        references[size] = text;
        texts |= 1 << size;
        return plain('T', size++);
    }

    int object(Object object) {
        int at = 0;
        while (at < size && ((objects >> at & 1) == 0 || identity(at).get() != object)) at++;
        if (at == size) {
            if (!hasRoom()) return UNFIT;
            if (!(references[at] instanceof SeqwatchIdentity last) || last.get() != object) references[at] = identify(object);
            objects |= 1 << size++;
        }
        return identity(at).type << Byte.SIZE | at;
    }

    private SeqwatchIdentity identify(Object object) {
        channel.reportCollected();
        return SeqwatchIdentities.of(object);
    }

    private boolean hasRoom() {
        if (size < bits.length) return true;
        if (size == REGISTERS) return false;
        long[] moreBits = new long[REGISTERS];
        Object[] moreReferences = new Object[REGISTERS];
        System.arraycopy(bits, 0, moreBits, 0, size);
        System.arraycopy(references, 0, moreReferences, 0, size);
        references = moreReferences;
        bits = moreBits;
        return true;
    }

    /** Copies them out, each object as its id. Another thread may, and then checks that the path is still the same. */
    void copy(long[] values, String[] strings) {
        long[] numbers = bits;
        Object[] others = references;
        for (int at = 0; at < numbers.length && at < others.length; at++) {
            values[at] = numbers[at];
            if (others[at] instanceof String text) strings[at] = text;
            if ((objects >> at & 1) != 0 && others[at] instanceof SeqwatchIdentity identity) values[at] = identity.send();
        }
    }
}
