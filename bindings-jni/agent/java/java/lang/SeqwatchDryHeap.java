package java.lang;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;

/**
 * The heap as one dry run sees it. Objects that the run made are written to. A write to any other is only noted, and
 * found again by the run's later reads.
 *
 * <p>No lock is taken. From the first one that the code asks for, reads are noted too. If at the end the locks are free
 * and all that was read is unchanged, the run has seen what it would have seen holding them.
 *
 * <p>A place is an object with a field's offset, or an array with the complement of an index. Numbers are their bits.
 */
final class SeqwatchDryHeap {
    /** Writes to it are dropped. */
    static final boolean[] UNREAD = new boolean[0];

    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final int MOST_WRITES = 256;
    /** How many objects around a result are looked at, nearest first. */
    private static final int MOST_NEAR = 256;
    /** So many comparisons or copied elements count as one step. */
    private static final int PER_STEP = 8;
    private static final int LOCK_BITS = 7;
    private static final int UNLOCKED = 1;

    int steps;
    /** The code has asked for a monitor that the thread does not hold, or has used a compare-and-set. */
    boolean isLocking;
    private final boolean mustBeSteady;
    private final List<Object> fresh = new ArrayList<>();
    private final List<Object> monitors = new ArrayList<>();
    private final List<Note> writes = new ArrayList<>();
    private final List<Note> reads = new ArrayList<>();

    private static final class Note {
        final Object base;
        final long offset;
        final char kind;
        final long oldBits;
        final Object oldReference;
        long bits;
        Object reference;
        /** Whether asking again changes the number again, if that has been tried. */
        Boolean isCounter;

        Note(Object base, long offset, char kind) {
            this.base = base;
            this.offset = offset;
            this.kind = kind;
            bits = oldBits = kind == 'L' ? 0 : load(base, offset, kind);
            reference = oldReference = kind == 'L' ? loadReference(base, offset) : null;
        }

        /** A lock that is taken and given back may keep a count of that. */
        boolean isChange() {
            return (bits != oldBits || reference != oldReference)
                && !base.getClass().getPackageName().equals("java.util.concurrent.locks");
        }

        /** As a lazy getter does. A step from 0 to 1 is likely a counter's, and an element is a collection's own. */
        boolean fillsCache() {
            boolean counts = isCounter != null ? isCounter : bits == 1 && (kind == 'I' || kind == 'J');
            return oldBits == 0 && oldReference == null && !counts && !(base instanceof Object[]);
        }
    }

    SeqwatchDryHeap(int steps, boolean mustBeSteady) {
        this.steps = steps;
        this.mustBeSteady = mustBeSteady;
    }

    /** Whether a thread is inside the object's monitor. It stops the JVM for a moment. */
    private static native boolean isOwned(Object monitor);

    void spend(int cost) {
        if ((steps -= cost) < 0) throw SeqwatchDryStop.COSTLY;
    }

    void spendOn(int elements) {
        spend(Math.max(elements, 0) / PER_STEP);
    }

    <T> T made(T object) {
        fresh.add(object);
        return object;
    }

    @DontInline
    Object newObject(Class<?> type) {
        SeqwatchDryClass.of(type).initialize();
        try {
            return made(MEMORY.allocateInstance(type));
        } catch (InstantiationException refused) {
            throw SeqwatchDryStop.OPAQUE;
        }
    }

    @DontInline
    Object newArray(Class<?> element, int length) {
        spendOn(length);
        return made(Array.newInstance(element, length));
    }

    private boolean isFresh(Object object) {
        int at = fresh(object);
        spendOn(fresh.size() - at);
        return at >= 0;
    }

    private int fresh(Object object) {
        int at = fresh.size() - 1;
        while (at >= 0 && fresh.get(at) != object) at--;
        return at;
    }

    /** Call before reading what the collector may change, or another thread without a lock. */
    void readsUnsteady(Object base, boolean isCollectors) {
        if (mustBeSteady && (isCollectors || !SeqwatchThreads.isAlone()) && !isFresh(base)) throw SeqwatchDryStop.UNSTEADY;
    }

    long read(Object base, long offset, char kind) {
        Note note = find(base, offset, kind);
        return note != null ? note.bits : load(base, offset, kind);
    }

    Object readReference(Object base, long offset) {
        Note note = find(base, offset, 'L');
        return note != null ? note.reference : loadReference(base, offset);
    }

    private Note find(Object base, long offset, char kind) {
        if (base == null) throw SeqwatchDryStop.OPAQUE;
        Note note = writes.isEmpty() ? null : written(base, offset, kind);
        if (note == null && isLocking && !isFresh(base)) reads.add(note = new Note(base, offset, kind));
        return note;
    }

    private Note written(Object base, long offset, char kind) {
        spendOn(writes.size());
        for (int at = 0; at < writes.size(); at++) {
            Note note = writes.get(at);
            if (note.base != base) continue;
            // Through Unsafe, one place can go by another offset or width.
            boolean mayOverlap = note.offset == offset || base.getClass().isArray();
            if (mayOverlap && (note.kind != kind || note.offset < 0 != offset < 0)) throw SeqwatchDryStop.OPAQUE;
            if (note.offset == offset) return note;
        }
        return null;
    }

    @DontInline
    void write(Object base, long offset, char kind, long bits, Object reference) {
        if (base == null) throw SeqwatchDryStop.OPAQUE;
        if (base == UNREAD) return;
        if (isFresh(base)) {
            store(base, offset, kind, bits, reference);
            return;
        }
        Note note = written(base, offset, kind);
        if (note == null) {
            if (writes.size() == MOST_WRITES) throw SeqwatchDryStop.CHANGES;
            writes.add(note = new Note(base, offset, kind));
        }
        if (kind == 'L') note.reference = reference;
        else note.bits = bits;
    }

    void copy(Object from, int start, Object to, int at, int length) {
        boolean isPlain = isFresh(to) && (!isLocking || isFresh(from));
        for (Note note : writes) isPlain &= note.base != from;
        spendOn(length);
        if (isPlain) {
            System.arraycopy(from, start, to, at, length);
            return;
        }
        boolean fits = length >= 0 && start >= 0 && at >= 0 && length <= Array.getLength(to) - at;
        if (!fits) throw SeqwatchDryStop.OPAQUE;
        char kind = SeqwatchDryMethod.kind(from.getClass().getName().charAt(1));
        boolean backwards = from == to && start < at;
        for (int step = 0; step < length; step++) {
            spend(1);
            int index = backwards ? length - 1 - step : step;
            if (kind == 'L') write(to, ~(at + index), kind, 0, readReference(from, ~(start + index)));
            else write(to, ~(at + index), kind, read(from, ~(start + index), kind), null);
        }
    }

    @DontInline
    void enter(Object monitor) {
        if (Thread.holdsLock(monitor) || isFresh(monitor)) return;
        isLocking = true;
        if (holds(monitor)) return;
        if (isTaken(monitor)) throw SeqwatchDryStop.WAITS;
        monitors.add(monitor);
    }

    /** Whether the run has entered the monitor. */
    boolean holds(Object monitor) {
        spendOn(monitors.size());
        for (Object entered : monitors) {
            if (entered == monitor) return true;
        }
        return false;
    }

    /** HotSpot's mark word tells, unless the monitor is inflated or biased. */
    private boolean isTaken(Object monitor) {
        int state = (int) MEMORY.getLongVolatile(monitor, 0L) & LOCK_BITS;
        if (state == UNLOCKED) return false;
        if ((state & 3) == 0) return true;
        spend(2000);
        return isOwned(monitor);
    }

    /** Stops the run if another thread has been at work under one of its locks. */
    @DontInline
    void validate() {
        if (!isLocking) return;
        MEMORY.loadFence();
        for (Object monitor : monitors) {
            if (isTaken(monitor)) throw SeqwatchDryStop.WAITS;
        }
        for (Note read : reads) {
            MEMORY.loadFence();
            boolean isSame = read.kind == 'L'
                ? loadReference(read.base, read.offset) == read.oldReference
                : load(read.base, read.offset, read.kind) == read.oldBits;
            if (!isSame) throw SeqwatchDryStop.WAITS;
        }
    }

    /** Whether the code, run for real, would have left the program's objects changed. */
    @DontInline
    boolean hasChanges(boolean countingCaches) {
        for (int at = 0; at < writes.size(); at++) {
            if (writes.get(at).isChange() && (countingCaches || !writes.get(at).fillsCache())) return true;
        }
        return false;
    }

    /** Whether a number has left 0, as both a cache and a sum do. */
    boolean hasFilledNumber() {
        for (Note write : writes) {
            if (write.kind != 'L' && write.kind != 'Z' && write.oldBits == 0 && write.isChange()) return true;
        }
        return false;
    }

    long[] writtenBits() {
        long[] bits = new long[writes.size()];
        for (int at = 0; at < bits.length; at++) bits[at] = writes.get(at).bits;
        return bits;
    }

    /** Tells those apart once the code has run a second time, which leaves a cache as the first left it. */
    void markCounters(long[] first) {
        for (int at = 0; at < first.length; at++) writes.get(at).isCounter = writes.get(at).bits != first[at];
    }

    /** Whether an object whose changes are dropped is among these or near them, so that they would give it away. */
    boolean showsChanges(List<Object> results) {
        List<Object> near = new ArrayList<>(results);
        for (int at = 0; at < near.size() && at < MOST_NEAR; at++) {
            Object object = near.get(at);
            if (object == null || object instanceof String || object instanceof Class) continue;
            for (Note write : writes) {
                if (write.base == object && write.isChange()) return true;
            }
            if (object instanceof Object[] elements) {
                for (int index = 0; index < elements.length && near.size() < MOST_NEAR; index++) near.add(elements[index]);
            }
            for (SeqwatchDryClass one = SeqwatchDryClass.of(object.getClass()); one != null; one = one.parent) {
                for (SeqwatchDryClass.Field field : one.fields) {
                    boolean isLink = field.kind == 'L' && !Modifier.isStatic(field.flags) && !field.isCollectors;
                    if (isLink) near.add(loadReference(object, field.offset));
                }
            }
        }
        return false;
    }

    /**
     * Whether the code has loaded something, which later questions may rely on finding. Code that only counts, reorders
     * or takes out has not. The JDK's linked entries fill an empty field whenever one of them moves.
     */
    boolean hasLoaded() {
        for (Note write : writes) {
            if (!write.isChange()) continue;
            boolean isArray = write.base instanceof Object[];
            if (write.reference != null && (isArray && write.oldReference == null || fresh(write.reference) >= 0)) return true;
            if (write.fillsCache() && write.base.getClass().getClassLoader0() != null) return true;
        }
        return false;
    }

    private static Object loadReference(Object base, long offset) {
        return offset < 0 ? ((Object[]) base)[(int) ~offset] : MEMORY.getReference(base, offset);
    }

    private static long load(Object base, long offset, char kind) {
        int index = (int) ~offset;
        boolean isField = offset >= 0;
        return switch (kind) {
            case 'Z' -> (isField ? MEMORY.getBoolean(base, offset) : ((boolean[]) base)[index]) ? 1 : 0;
            case 'B' -> isField ? MEMORY.getByte(base, offset) : ((byte[]) base)[index];
            case 'C' -> isField ? MEMORY.getChar(base, offset) : ((char[]) base)[index];
            case 'S' -> isField ? MEMORY.getShort(base, offset) : ((short[]) base)[index];
            case 'I' -> isField ? MEMORY.getInt(base, offset) : ((int[]) base)[index];
            case 'J' -> isField ? MEMORY.getLong(base, offset) : ((long[]) base)[index];
            case 'F' -> isField ? MEMORY.getInt(base, offset) : Float.floatToRawIntBits(((float[]) base)[index]);
            default -> isField ? MEMORY.getLong(base, offset) : Double.doubleToRawLongBits(((double[]) base)[index]);
        };
    }

    private static void store(Object base, long offset, char kind, long bits, Object reference) {
        if (offset < 0) {
            storeElement(base, (int) ~offset, kind, bits, reference);
            return;
        }
        switch (kind) {
            case 'L' -> MEMORY.putReference(base, offset, reference);
            case 'Z', 'B' -> MEMORY.putByte(base, offset, (byte) bits);
            case 'C', 'S' -> MEMORY.putShort(base, offset, (short) bits);
            case 'I', 'F' -> MEMORY.putInt(base, offset, (int) bits);
            default -> MEMORY.putLong(base, offset, bits);
        }
    }

    private static void storeElement(Object array, int index, char kind, long bits, Object reference) {
        switch (kind) {
            case 'L' -> ((Object[]) array)[index] = reference;
            case 'Z' -> ((boolean[]) array)[index] = (bits & 1) != 0;
            case 'B' -> ((byte[]) array)[index] = (byte) bits;
            case 'C' -> ((char[]) array)[index] = (char) bits;
            case 'S' -> ((short[]) array)[index] = (short) bits;
            case 'I' -> ((int[]) array)[index] = (int) bits;
            case 'J' -> ((long[]) array)[index] = bits;
            case 'F' -> ((float[]) array)[index] = Float.intBitsToFloat((int) bits);
            default -> ((double[]) array)[index] = Double.longBitsToDouble(bits);
        }
    }
}
