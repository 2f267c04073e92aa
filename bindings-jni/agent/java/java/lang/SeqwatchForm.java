package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;

/** How the calls of one call site on one class go on a {@link SeqwatchTape}: their kinds of value, and where their fields lie. */
final class SeqwatchForm {
    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    /** For calls that the core must see. */
    private static final SeqwatchForm NONE = new SeqwatchForm();

    /** By the id of the call site's link. Reading takes no lock: a reader that races with a writer just asks again. */
    private static SeqwatchForm[] byOrigin = new SeqwatchForm[256];

    /** The core's number for it. */
    final int number;
    /** The id of the link that reports the calls. */
    private final int link;
    /** A kind of {@link SeqwatchTape} for each parameter, and then one for the result. {@code OBJECT} is any reference. */
    final int[] kinds;
    final int[] fieldKinds;
    final long[] offsets;
    /** The board's epoch when the core last gave this number. */
    private long epoch;

    private SeqwatchForm() {
        number = link = -1;
        kinds = fieldKinds = null;
        offsets = null;
    }

    private SeqwatchForm(int number, SeqwatchLink link, Object[] fields) {
        this.number = number;
        this.link = link.id;
        kinds = new int[link.tags.length];
        for (int index = 0; index < kinds.length; index++) kinds[index] = kindOf(link.tags[index]);
        fieldKinds = new int[fields.length / 2];
        offsets = new long[fields.length / 2];
        for (int index = 0; index < offsets.length; index++) {
            String field = (String) fields[2 * index + 1];
            fieldKinds[index] = kindOf(field.charAt(0));
            offsets[index] = MEMORY.objectFieldOffset((Class<?>) fields[2 * index], field.substring(1));
        }
    }

    /** The number of a form, {@code NEVER} or {@code NOT_NOW}. */
    private static native int number(int link, int origin);

    /** For each field its class, and then its tag and name as one text. Null if they cannot be had. */
    private static native Object[] fields(int number);

    /** Null unless the call was seen where it was made, and is only recorded. The thread must be busy. */
    static SeqwatchForm of(SeqwatchFrame frame, long epoch) {
        SeqwatchLink origin = frame.origin;
        if (origin == null || frame.throughProxy) return null;
        SeqwatchForm[] all = byOrigin;
        SeqwatchForm form = origin.id < all.length ? all[origin.id] : null;
        if (form == NONE) return null;
        return form != null && form.epoch == epoch && form.link == frame.link.id ? form : renew(frame, form, epoch);
    }

    /** Whether calls from the frame's call site have had a form. */
    static boolean isKnown(SeqwatchFrame frame) {
        SeqwatchForm[] all = byOrigin;
        SeqwatchForm form = frame.origin != null && frame.origin.id < all.length ? all[frame.origin.id] : null;
        return form != null && form != NONE;
    }

    @DontInline
    private static SeqwatchForm renew(SeqwatchFrame frame, SeqwatchForm known, long epoch) {
        SeqwatchLink link = frame.link;
        if (link.isForMocks) return null;
        boolean isPlain = link.mode == SeqwatchLink.REPORT && !link.isConstructor && !link.suspends;
        int number = isPlain ? number(link.id, frame.origin.id) : SeqwatchTape.NEVER;
        if (number == SeqwatchTape.NOT_NOW) return null;
        boolean isSame = known != null && known.number == number && known.link == link.id;
        SeqwatchForm form = number == SeqwatchTape.NEVER ? NONE : isSame ? known : make(number, link);
        form.epoch = epoch;
        if (form != known) keep(frame.origin.id, form);
        return form == NONE ? null : form;
    }

    private static SeqwatchForm make(int number, SeqwatchLink link) {
        Object[] fields = fields(number);
        if (fields == null || fields.length / 2 + link.tags.length > SeqwatchTape.MOST_VALUES) return NONE;
        try {
            return new SeqwatchForm(number, link, fields);
        } catch (InternalError missing) {
            // Another agent has taken a field out of the class.
            return NONE;
        }
    }

    private static synchronized void keep(int origin, SeqwatchForm form) {
        if (origin >= byOrigin.length) {
            SeqwatchForm[] more = new SeqwatchForm[2 * origin];
            System.arraycopy(byOrigin, 0, more, 0, byOrigin.length);
            byOrigin = more;
        }
        byOrigin[origin] = form;
    }

    private static int kindOf(int tag) {
        return switch (tag) {
            case SeqwatchSlots.NULL -> SeqwatchTape.NULL;
            case 'Z' -> SeqwatchTape.BOOL;
            case 'B' -> SeqwatchTape.INT_8;
            case 'S' -> SeqwatchTape.INT_16;
            case 'I' -> SeqwatchTape.INT_32;
            case 'J' -> SeqwatchTape.INT_64;
            case 'F' -> SeqwatchTape.REAL_32;
            case 'D' -> SeqwatchTape.REAL_64;
            case 'C' -> SeqwatchTape.CHAR;
            default -> SeqwatchTape.OBJECT;
        };
    }
}
