package java.lang;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import jdk.internal.vm.annotation.DontInline;

/**
 * Answers a question by interpreting the program's bytecode, so that nothing is changed and no lock is taken.
 *
 * <p>Take {@code get(key)} on a {@code LinkedHashMap}. The run follows the call into the key's own {@code hashCode} and
 * {@code equals}, and reads the real table. In a map with insertion order it ends with the value. In one with access
 * order it has also noted writes to the entries, so the clause that asked is left out.
 *
 * <p>A bundled clause gets only what a dry run gives. So does a user's query that takes a lock or changes an object,
 * unless it loads something lazily or returns what it changes. Any other is called for real, as is one that cannot be followed.
 *
 * <p>The native side calls the entry points on a busy thread. They give the address of the slots with the answer, or
 * {@link #CALL}, {@link #ALWAYS_CALL} or the code of a {@link SeqwatchDryStop}.
 */
final class SeqwatchDryRun {
    static final String EQUALS = "equals(Ljava/lang/Object;Ljava/lang/Object;)Z";
    static final String HASH_CODE = "hashCode(Ljava/lang/Object;)I";

    private static final int CALL = 0;
    /** On an object of this class, the method never needs a dry run. */
    private static final int ALWAYS_CALL = 1;

    // The core's `Caution`.
    private static final int NO_WAITING = 0;
    private static final int STEADY = 2;

    /** The most instructions for one answer. */
    private static final int MOST_STEPS = 100_000;
    /** What one method of one class may spend at a stretch, and what each question adds to that. */
    private static final int MOST_CREDIT = 5_000_000;
    private static final int ALLOWANCE = 250;
    /** What it costs, in instructions, to unwind a run and to hand an element to the core. */
    private static final int STOP_COST = 1000;
    private static final int ELEMENT_COST = 100;

    private final SeqwatchDryHeap heap;
    private final SeqwatchDryInterpreter run;

    /** Bounds the work that is spent on one method of one class. Threads race for it, which only blurs the bound. */
    static final class Account {
        int credit = MOST_CREDIT;
        /** A user's query that has met a lock or changed an object is always tried first. */
        boolean isNoticeable;
    }

    private SeqwatchDryRun(int caution) {
        heap = new SeqwatchDryHeap(MOST_STEPS, caution == STEADY);
        run = new SeqwatchDryInterpreter(heap);
    }

    /** The arrays have an entry for each parameter, and are null if no parameter needs them. */
    static long query(SeqwatchSlots slots, int caution, Class<?> owner, long id, Object receiver, Object[] references, long[] bits) {
        try {
            SeqwatchDryMethod method = SeqwatchDryClass.of(owner).method(id).on(receiver);
            if (caution == NO_WAITING && method.isLeaf()) return ALWAYS_CALL;
            return answer(slots, caution, method, receiver, references, bits, -1);
        } catch (RuntimeException | LinkageError | InternalError unreadable) {
            return caution == NO_WAITING ? CALL : SeqwatchDryStop.OPAQUE.code;
        }
    }

    /** {@code Objects.equals}, or {@code Objects.hashCode} if there is no other object. */
    static long compare(SeqwatchSlots slots, int caution, Object one, Object other) {
        long id = SeqwatchDryClass.of(Objects.class).resolve(other == null ? HASH_CODE : EQUALS).id;
        return query(slots, caution, Objects.class, id, null, new Object[] {one, other}, null);
    }

    static long contents(SeqwatchSlots slots, int caution, Object object, int limit) {
        int otherwise = caution == NO_WAITING ? CALL : SeqwatchDryStop.OPAQUE.code;
        if (!(object instanceof Map || object instanceof Collection)) return object instanceof Iterable ? otherwise : CALL;
        try {
            SeqwatchDryMethod method = object instanceof Map ? method(Map.class, "entrySet()Ljava/util/Set;") : iterator();
            return answer(slots, caution, method, object, null, null, limit);
        } catch (RuntimeException | LinkageError | InternalError unreadable) {
            return otherwise;
        }
    }

    /** With a {@code limit} that is not negative, the answer is the receiver's contents. */
    @DontInline
    private static long answer(
        SeqwatchSlots slots, int caution, SeqwatchDryMethod method, Object receiver, Object[] references, long[] bits, int limit) {
        Account account = account(method, receiver != null || references == null ? receiver : references[0]);
        boolean isUsers = caution == NO_WAITING;
        account.credit = Math.min(account.credit + ALLOWANCE, MOST_CREDIT);
        if (account.credit < 0 && !(isUsers && account.isNoticeable)) return isUsers ? CALL : SeqwatchDryStop.COSTLY.code;
        SeqwatchDryRun dry = new SeqwatchDryRun(caution);
        dry.run.notesReceivers = isUsers && limit < 0;
        List<Object> values;
        long result;
        try {
            values = limit < 0 ? dry.call(method, receiver, references, bits) : dry.elements(receiver, limit);
            result = dry.run.bits[0];
            dry.heap.validate();
            if (isUsers && limit < 0 && dry.heap.hasFilledNumber()) {
                long[] first = dry.heap.writtenBits();
                dry.call(method, receiver, references, bits);
                dry.heap.markCounters(first);
            }
            boolean changes = dry.heap.hasChanges(false);
            if (changes && !isUsers) return SeqwatchDryStop.CHANGES.code;
            if (isUsers && (changes ? dry.heap.hasLoaded() || dry.heap.showsChanges(values) : dry.isBetterCalled())) return CALL;
            account.isNoticeable |= changes;
        } catch (RuntimeException | LinkageError | InternalError thrown) {
            SeqwatchDryStop stop = thrown instanceof SeqwatchDryStop own ? own : SeqwatchDryStop.OPAQUE;
            dry.heap.steps -= STOP_COST;
            boolean isNoticeable = stop == SeqwatchDryStop.WAITS || stop == SeqwatchDryStop.CHANGES;
            account.isNoticeable |= isNoticeable;
            return isUsers && !isNoticeable ? CALL : stop.code;
        } finally {
            account.credit = Math.max(account.credit - (MOST_STEPS - Math.max(dry.heap.steps, 0)), -MOST_STEPS);
            account.isNoticeable |= dry.heap.isLocking;
        }
        slots.reserve(values.size() + 1);
        slots.putValue(0, values.size());
        for (int index = 0; index < values.size(); index++) slots.putValue(index + 1, values.get(index));
        if (limit < 0 && method.result != 'L' && method.result != 'V') {
            if (method.result == 'F') result = Double.doubleToRawLongBits(Float.intBitsToFloat((int) result));
            slots.put(1, (byte) method.result, result, null);
        }
        return slots.address;
    }

    /** For a query that changes nothing but caches, which should be filled, and so may be called unless it locks. */
    private boolean isBetterCalled() {
        return !heap.isLocking || heap.hasChanges(true);
    }

    private static Account account(SeqwatchDryMethod method, Object subject) {
        // A class that kept a method of another loader would keep that loader alive.
        boolean mayKeep = subject != null && (method.owner.type.getClassLoader0() == null || !method.is(Modifier.STATIC));
        Map<SeqwatchDryMethod, Account> accounts = (mayKeep ? SeqwatchDryClass.of(subject.getClass()) : method.owner).accounts;
        Account account = accounts.get(method);
        if (account == null) accounts.put(method, account = new Account());
        return account;
    }

    /** A primitive result stays on the stack. */
    @DontInline
    private List<Object> call(SeqwatchDryMethod method, Object receiver, Object[] references, long[] bits) {
        run.reserve(method.argumentSlots + 2);
        int slot = 0;
        if (!method.is(Modifier.STATIC)) run.references[slot++] = receiver;
        for (int nth = 0; nth < method.parameters.length(); nth++) {
            char kind = method.parameters.charAt(nth);
            if (kind == 'L') run.references[slot] = references[nth];
            else run.bits[slot] = bits[nth];
            slot += SeqwatchDryMethod.slots(kind);
        }
        run.invoke(method, 0);
        return Collections.singletonList(method.result == 'L' ? run.references[0] : null);
    }

    /** A map gives each key and then its value. */
    @DontInline
    private List<Object> elements(Object container, int limit) {
        boolean isMap = container instanceof Map;
        SeqwatchDryMethod hasNext = method(Iterator.class, "hasNext()Z");
        SeqwatchDryMethod next = method(Iterator.class, "next()Ljava/lang/Object;");
        SeqwatchDryMethod getKey = method(Map.Entry.class, "getKey()Ljava/lang/Object;");
        SeqwatchDryMethod getValue = method(Map.Entry.class, "getValue()Ljava/lang/Object;");
        Object iterator = get(isMap ? get(container, method(Map.class, "entrySet()Ljava/util/Set;")) : container, iterator());
        List<Object> values = new ArrayList<>();
        for (int count = 0; count < limit; count++) {
            get(iterator, hasNext);
            if (run.bits[0] == 0) break;
            heap.spend(ELEMENT_COST);
            Object element = get(iterator, next);
            values.add(isMap ? get(element, getKey) : element);
            if (isMap) values.add(get(element, getValue));
        }
        return values;
    }

    private Object get(Object receiver, SeqwatchDryMethod method) {
        run.references[0] = receiver;
        run.invoke(method.on(receiver), 0);
        return run.references[0];
    }

    private static SeqwatchDryMethod iterator() {
        return method(Iterable.class, "iterator()Ljava/util/Iterator;");
    }

    private static SeqwatchDryMethod method(Class<?> type, String signature) {
        return SeqwatchDryClass.of(type).resolve(signature);
    }
}
