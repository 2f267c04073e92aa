package java.lang;

import java.util.Arrays;
import jdk.internal.misc.Unsafe;

/**
 * Hands values to the native side, in memory that it reads without a JNI call. A slot is 64 bits, a tag and an index.
 * An object's slot has its id, its type as the tag, and its index in {@link #held}. The thread must be busy.
 */
final class SeqwatchSlots {
    // Primitives have the letters of their descriptors. In a slot, a letter is negated.
    static final byte UNKNOWN = '?';
    static final byte NULL = 'V';
    static final byte REFERENCE = 'L';
    private static final byte STRING = 'T';
    /** A sender that is known by its type alone. */
    private static final byte TYPE = 'Y';

    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final int SLOT = 16;
    private static final int SMALL = 1024;
    private static final Object[] NOTHING = {};

    long address;
    private int capacity;
    /** The objects of open calls and of the current event, which keeps them alive and near at hand. */
    private Object[] held = NOTHING;
    int heldCount;
    /** What the native side has left for the thread to act on once its event is over. Nearly always null. */
    SeqwatchNews news;
    /** At a tick, the stack of the thread that is late. */
    StackTraceElement[] lateStack;

    void reserve(int slots) {
        if (slots <= capacity) return;
        int more = Math.max(slots, 2 * capacity + 4);
        address = MEMORY.reallocateMemory(address, (long) more * SLOT);
        capacity = more;
    }

    void free() {
        capacity = 0;
        MEMORY.freeMemory(address);
        address = 0;
    }

    /** Lets go of all objects but the first {@code count}, and of the room that a large collection took. */
    void release(int count) {
        while (heldCount > count) held[--heldCount] = null;
        if (held.length > SMALL && count < held.length / 8) held = Arrays.copyOf(held, held.length / 4);
        if (capacity > SMALL) free();
    }

    void put(int slot, byte tag, long bits, Object reference) {
        if (tag == REFERENCE) putValue(slot, reference);
        else write(slot, bits, -tag, -1);
    }

    /** Strings and boxes are values, and anything else is an object. All are held, for a query to get the very one. */
    void putValue(int slot, Object value) {
        if (value == null) write(slot, 0, -NULL, -1);
        else if (value instanceof String) write(slot, 0, -STRING, hold(value));
        else if (value instanceof Integer box) write(slot, box, -'I', hold(value));
        else if (value instanceof Long box) write(slot, box, -'J', hold(value));
        else if (value instanceof Boolean box) write(slot, box ? 1 : 0, -'Z', -1);
        else if (value instanceof Double box) write(slot, Double.doubleToRawLongBits(box), -'D', hold(value));
        else if (value instanceof Float box) write(slot, Double.doubleToRawLongBits(box), -'F', hold(value));
        else if (value instanceof Character box) write(slot, box, -'C', hold(value));
        else if (value instanceof Short box) write(slot, box, -'S', hold(value));
        else if (value instanceof Byte box) write(slot, box, -'B', hold(value));
        else putObject(slot, SeqwatchIdentities.of(value), hold(value));
    }

    void putObject(int slot, SeqwatchIdentity identity, int index) {
        write(slot, identity.send(), identity.type, index);
    }

    void putObjectAs(int slot, SeqwatchIdentity identity, int type) {
        write(slot, identity.send(), type, -1);
    }

    void putType(int slot, int type) {
        write(slot, type, -TYPE, -1);
    }

    private int hold(Object object) {
        if (heldCount == held.length) held = Arrays.copyOf(held, 2 * heldCount + 8);
        held[heldCount] = object;
        return heldCount++;
    }

    private void write(int slot, long bits, int tag, int index) {
        long at = address + (long) slot * SLOT;
        MEMORY.putLong(at, bits);
        MEMORY.putInt(at + 8, tag);
        MEMORY.putInt(at + 12, index);
    }
}
