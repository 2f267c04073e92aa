package java.lang;

import java.lang.ref.Reference;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;

/**
 * Records the calls of one thread that no spec has work at, without leaving Java. The core's {@code recorder/tape.rs}
 * has the layout and the protocol. An event that cannot go on the tape is simply fed instead. The thread must be busy.
 */
final class SeqwatchTape {
    // Words of the board.
    private static final int NEXT_PLACE = 16;
    private static final int BOARD_EPOCH = 32;
    private static final int READERS = 48;
    private static final int CELLS = 256;
    // Words of a tape.
    private static final int END = 0;
    private static final int EPOCH = 1;
    private static final int OPEN = 2;
    private static final int OPEN_CALLS = 8;
    private static final int MOST_OPEN = 80;
    private static final int CAPACITY = 8192;
    // Kinds of value.
    static final int NULL = 0;
    static final int BOOL = 1;
    static final int INT_8 = 2;
    static final int INT_16 = 3;
    static final int INT_32 = 4;
    static final int INT_64 = 5;
    static final int REAL_32 = 6;
    static final int REAL_64 = 7;
    static final int CHAR = 8;
    static final int TEXT = 9;
    static final int OBJECT = 10;
    static final int TYPE = 11;
    // What the native side gives for the number of a form that there is none of.
    static final int NEVER = -1;
    static final int NOT_NOW = -2;

    /** The most values in one entry. */
    static final int MOST_VALUES = 250;
    /** The words that those and a heading take, without the characters of texts. */
    private static final int LARGEST = 4 + 2 * MOST_VALUES;
    /** A tape with less room than this is written out. What is beyond {@link #LARGEST} is for texts. */
    private static final int RESERVE = 1024;
    /** How often a thread may lose the race for a place before it feeds the event, which cannot lose. */
    private static final int TRIES = 32;
    /** A thread gets a tape at this many calls that could have gone on one, so that short-lived threads need none. */
    private static final int WARM = 16;
    /** If there was none to be had, it asks again after this many. */
    private static final int RETRY = 1024;
    private static final long UNKNOWN = -1;
    private static final long WORD = 8;

    private static final Unsafe MEMORY = Unsafe.getUnsafe();

    /** The address of the board, or 0 in a run without tapes. */
    private static long board = UNKNOWN;

    private final SeqwatchChannel channel;
    /** Of the tape, or 0 while there is none. */
    private long address;
    private int untilOpen = WARM;

    SeqwatchTape(SeqwatchChannel channel) {
        this.channel = channel;
    }

    private static native long findBoard();

    /** Only the first answer counts, since a thread may be using it already. */
    private static synchronized void settleBoard() {
        if (board == UNKNOWN) board = findBoard();
    }

    /** Gives the address, or 0. */
    private static native long open(long peer);

    /** Has the tape written out and emptied. False if the stack is nearly full, or the thread's run is over. */
    private static native boolean rewind(long peer);

    /** False once it is known that the run has no tapes. */
    static boolean mayBeOn() {
        return board != 0;
    }

    /** Whether the innermost call is on the tape, and may end there. */
    boolean hasOpenCall() {
        return address != 0 && MEMORY.getLong(address + OPEN * WORD) > 0;
    }

    /** Whether the call may have begun on the tape, where nothing made sure that the stack has room to feed its end. */
    boolean mayHave(SeqwatchFrame frame) {
        return address != 0 && SeqwatchForm.isKnown(frame);
    }

    /** Says whether the call has been recorded. */
    boolean call(SeqwatchFrame frame) {
        if (board == UNKNOWN) settleBoard();
        // Another thread may have found that there is none since the caller asked.
        if (board == 0) return false;
        long epoch = epoch();
        SeqwatchForm form = SeqwatchForm.of(frame, epoch);
        if (form == null || address == 0 && !open()) return false;
        long entry = nextEntry(epoch);
        long depth = MEMORY.getLong(address + OPEN * WORD);
        long receiver = idOfReceiver(frame);
        if (entry == 0 || depth == MOST_OPEN || receiver < 0) return false;
        long task = channel.taskId();
        long open = address + (OPEN_CALLS + 3 * depth) * WORD;
        MEMORY.putLong(put(open, form.number, task), receiver);
        long at = putSender(put(put(entry, 0, 2L * form.number), task, receiver), frame);
        for (int index = 0; at != 0 && index < form.kinds.length - 1; index++) {
            at = putValue(at, form.kinds[index], frame.bits[index], frame.references[index]);
        }
        return at != 0 && commit(entry, at, form, frame.receiver, receiver, depth + 1, null);
    }

    /** The same for the return of a call that {@link #hasOpenCall} is true of. */
    boolean returned(SeqwatchFrame frame, long bits, Object value) {
        long epoch = epoch();
        SeqwatchForm form = SeqwatchForm.of(frame, epoch);
        long entry = form == null ? 0 : nextEntry(epoch);
        long receiver = idOfReceiver(frame);
        if (entry == 0 || receiver < 0) return false;
        long at = put(put(entry, 0, 2L * form.number + 1), channel.taskId(), receiver);
        at = putValue(at, form.kinds[form.kinds.length - 1], bits, value);
        long depth = MEMORY.getLong(address + OPEN * WORD);
        return at != 0 && commit(entry, at, form, frame.receiver, receiver, depth - 1, value);
    }

    private static long epoch() {
        return MEMORY.getLongVolatile(null, board + BOARD_EPOCH * WORD);
    }

    @DontInline
    private boolean open() {
        if (--untilOpen > 0) return false;
        untilOpen = RETRY;
        return (address = open(channel.peer())) != 0;
    }

    /** The address for an entry, or 0 if the event must be fed. */
    private long nextEntry(long epoch) {
        if (MEMORY.getLongVolatile(null, address + EPOCH * WORD) != epoch) return 0;
        if (MEMORY.getLong(address + END * WORD) > CAPACITY - RESERVE && !rewind(channel.peer())) return 0;
        return address + MEMORY.getLong(address + END * WORD) * WORD;
    }

    /** 0 for a static method, and -1 for an object that has turned out to be a mock, whose type is not the form's. */
    private static long idOfReceiver(SeqwatchFrame frame) {
        if (frame.receiver == null) return 0;
        SeqwatchIdentity identity = SeqwatchChannel.identityOf(frame);
        return identity.type == frame.link.type ? identity.send() : -1;
    }

    /** Adds the fields and takes a place. {@code result} must not be collected until the entry that names it has one. */
    private boolean commit(long entry, long fields, SeqwatchForm form, Object receiver, long id, long depth, Object result) {
        long counter = board + NEXT_PLACE * WORD;
        long readers = board + (READERS + (id & CELLS - 1)) * WORD;
        for (int tries = 0; tries < TRIES; tries++) {
            long place = MEMORY.getLongVolatile(null, counter);
            if (MEMORY.getLongVolatile(null, readers) != 0) return false;
            long at = fields;
            for (int index = 0; index < form.offsets.length; index++) {
                at = putField(at, form.fieldKinds[index], receiver, form.offsets[index]);
                if (at == 0) return false;
            }
            MEMORY.putLong(entry, place);
            if (MEMORY.compareAndSetLong(null, counter, place, place + 1)) {
                // The swap is the fence before these. They cannot overflow the stack, for earlier stores have gone deeper.
                MEMORY.putLong(null, address + END * WORD, (at - address) / WORD);
                MEMORY.putLong(null, address + OPEN * WORD, depth);
                Reference.reachabilityFence(result);
                return true;
            }
        }
        return false;
    }

    private long putSender(long at, SeqwatchFrame frame) {
        if (frame.sender == null) return put(at, NULL, 0);
        SeqwatchIdentity sender = channel.identityOfSender(frame);
        return sender != null ? putObject(at, sender) : put(at, TYPE | (long) channel.typeOf(frame.sender).type << 8, 0);
    }

    private long putField(long at, int kind, Object receiver, long offset) {
        if (kind == OBJECT) return putReference(at, MEMORY.getReference(receiver, offset));
        return put(at, kind, switch (kind) {
            case INT_32 -> MEMORY.getInt(receiver, offset);
            case INT_16 -> MEMORY.getShort(receiver, offset);
            case BOOL, INT_8 -> MEMORY.getByte(receiver, offset);
            case CHAR -> MEMORY.getChar(receiver, offset);
            case REAL_32 -> Double.doubleToRawLongBits(MEMORY.getFloat(receiver, offset));
            default -> MEMORY.getLong(receiver, offset);
        });
    }

    /** Like the others, it gives the address after the value, or 0 if there is no room for it. */
    private long putValue(long at, int kind, long bits, Object reference) {
        return kind == OBJECT ? putReference(at, reference) : put(at, kind, bits);
    }

    /** Strings and boxes are values, as in {@link SeqwatchSlots#putValue}. */
    private long putReference(long at, Object value) {
        if (value == null) return put(at, NULL, 0);
        if (value instanceof String text) return putText(at, text);
        if (value instanceof Integer box) return put(at, INT_32, box);
        if (value instanceof Long box) return put(at, INT_64, box);
        if (value instanceof Boolean box) return put(at, BOOL, box ? 1 : 0);
        if (value instanceof Double box) return put(at, REAL_64, Double.doubleToRawLongBits(box));
        if (value instanceof Float box) return put(at, REAL_32, Double.doubleToRawLongBits(box));
        if (value instanceof Character box) return put(at, CHAR, box);
        if (value instanceof Short box) return put(at, INT_16, box);
        if (value instanceof Byte box) return put(at, INT_8, box);
        return putObject(at, SeqwatchIdentities.of(value));
    }

    private long putText(long at, String text) {
        int length = text.length();
        if ((at - address) / WORD + length / 4 + 1 + LARGEST > CAPACITY) return 0;
        at = put(at, TEXT, length);
        for (int first = 0; first < length; first += 4, at += WORD) {
            long word = 0;
            for (int unit = 0; unit < 4 && first + unit < length; unit++) {
                word |= (long) text.charAt(first + unit) << 16 * unit;
            }
            MEMORY.putLong(at, word);
        }
        return at;
    }

    private static long putObject(long at, SeqwatchIdentity identity) {
        return put(at, OBJECT | (long) identity.type << 8, identity.send());
    }

    private static long put(long at, long first, long second) {
        MEMORY.putLong(at, first);
        MEMORY.putLong(at + WORD, second);
        return at + 2 * WORD;
    }
}
