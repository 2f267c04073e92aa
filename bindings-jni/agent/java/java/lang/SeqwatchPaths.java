package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Contended;
import jdk.internal.vm.annotation.DontInline;

/**
 * Follows one thread's messages of sequence diagrams through the core's tree of paths. Each method gives false to fall back. The thread must be busy.
 *
 * <p>A path runs from an outermost watched call to its end. Where it is and what its registers hold is all that the core
 * needs to {@link #catchUp}.
 */
final class SeqwatchPaths {
    // The events.
    static final int CALL = 0;
    static final int CHAINED_CALL = 1;
    static final int CONSTRUCTING = 2;
    static final int RETURN = 3;
    // The answers that are no path.
    static final int REFUSED = -1;
    static final int UNKNOWN = -2;

    /** Paths are not worth it for a method that begins fewer. */
    private static final int WARM = 100;
    private static final Unsafe MEMORY = Unsafe.getUnsafe();

    /** Counts the uses of the API, any of which may have armed a diagram. */
    private static volatile int requests;

    private final SeqwatchCalls calls;
    private final SeqwatchCounts counts;
    private final SeqwatchRegisters registers;
    /** The last step of the path, or null if it is empty. */
    private Step at;
    /** How many of its calls are open. */
    private int open;
    /** Tells the paths apart, for the end of the run. */
    private int serial;
    private volatile boolean hasEnded;
    /** The event's values: a call's receiver, sender and arguments, or else its one. */
    private int[] operands = new int[4];
    /** A bit for each diagram that has work left over on the thread, and the number of requests when that was known. */
    private long unsettled;
    private int requestsSeen;
    /** The core has been fed a message since then. */
    private boolean isStale;

    /** An event, and where it leads. It is padded as a link is. */
    @Contended
    static final class Step {
        private final int event;
        private final int link;
        private final SeqwatchLink origin;
        private final int[] operands;
        /** Copies of the first four, or 0 for those that it lacks. */
        private final long firstPair;
        private final long secondPair;
        /** Another from the same path. */
        private final Step sibling;
        private final int to;
        private final int pinned;
        /** At the end of a path, the core's number for what it counts. */
        private final int counts;
        private Step next;

        private Step(int event, SeqwatchFrame frame, int[] operands, Step sibling, int from) {
            this.event = event;
            link = frame.link.id;
            origin = frame.origin;
            this.operands = operands;
            firstPair = pair(operands, 0, operands.length);
            secondPair = pair(operands, 2, operands.length);
            this.sibling = sibling;
            int[] parts = new int[2];
            to = extend(from, event, link, origin == null ? -1 : origin.id, operands, parts);
            pinned = parts[0];
            counts = parts[1];
        }
    }

    SeqwatchPaths(SeqwatchCalls calls, SeqwatchCounts counts, boolean isStale) {
        this.calls = calls;
        this.counts = counts;
        this.isStale = isStale;
        registers = new SeqwatchRegisters(calls.channel);
    }

    /** Gives the path that an event leads to, which is 0 at its end. */
    private static native int extend(int from, int event, int link, int origin, int[] operands, int[] parts);

    /** Feeds the events of a path, and leaves in {@code values} how often each register's object is pinned. False if the stack is nearly full. */
    private static native boolean feed(long peer, int path, long[] values, String[] texts, long mocked);

    private static native long unsettled(long peer);

    static boolean isWarm(SeqwatchLink link) {
        if (link.outermostCalls >= WARM) return true;
        link.outermostCalls++;
        return false;
    }

    static synchronized void noteRequest() {
        requests++;
    }

    boolean isEmpty() {
        return at == null;
    }

    /** {@code deferred} is how many of the thread's open calls the core has not heard of. */
    boolean enter(SeqwatchFrame frame, int deferred) {
        SeqwatchLink link = frame.link;
        if (deferred != open || (at == null ? !begin(frame) : requestsSeen != requests)) return false;
        if ((link.diagrams & unsettled) != 0) return false;
        int count = 2 + link.arity;
        if (operands.length < count) operands = new int[count];
        int receiver = frame.receiver == null ? SeqwatchRegisters.plain(SeqwatchSlots.NULL, 0) : registers.object(frame.receiver);
        int unfit = receiver == SeqwatchRegisters.UNFIT ? 1 : 0;
        operands[0] = receiver;
        if ((operands[1] = sender(frame)) == SeqwatchRegisters.UNFIT) unfit++;
        for (int index = 2; index < count; index++) {
            operands[index] = registers.operand(link.tag(index - 2), frame.bits[index - 2], frame.references[index - 2]);
            if (operands[index] == SeqwatchRegisters.UNFIT) unfit++;
        }
        if (unfit > 0 || !take(frame.chained ? CHAINED_CALL : CALL, frame, count)) return giveUp();
        if (receiver >= 0 && frame.identity != registers.identity(receiver)) frame.identity = registers.identity(receiver);
        open++;
        return true;
    }

    private boolean begin(SeqwatchFrame frame) {
        if (calls.channel.task != null) return false;
        for (SeqwatchFrame outer = frame.outer; outer.depth > 0; outer = outer.outer) {
            if (outer.reported) return false;
        }
        if (isStale || requestsSeen != requests) refresh();
        serial++;
        MEMORY.storeStoreFence();
        registers.clear();
        return true;
    }

    @DontInline
    private void refresh() {
        requestsSeen = requests;
        unsettled = unsettled(calls.channel.peer());
        isStale = false;
    }

    /** The registers of a path that never began must not hold anything. */
    private boolean giveUp() {
        if (at == null) registers.clear();
        return false;
    }

    private int sender(SeqwatchFrame frame) {
        if (frame.sender == null) return SeqwatchRegisters.plain(SeqwatchSlots.NULL, 0);
        if (calls.channel.identityOfSender(frame) != null) return registers.object(frame.sender);
        return calls.channel.typeOf(frame.sender).type << Byte.SIZE | SeqwatchRegisters.TYPE_ALONE;
    }

    boolean constructing(SeqwatchFrame frame, Object self) {
        int made = operands[0] = registers.object(self);
        if (made == SeqwatchRegisters.UNFIT || !take(CONSTRUCTING, frame, 1)) return false;
        frame.identity = registers.identity(made);
        frame.identity.unfinished = true;
        return true;
    }

    /** A call returns. */
    boolean leave(SeqwatchFrame frame, long bits, Object value) {
        SeqwatchLink link = frame.link;
        if (link.isConstructor && frame.receiver == null || requestsSeen != requests) return false;
        operands[0] = registers.operand(link.resultTag, bits, value);
        if (operands[0] == SeqwatchRegisters.UNFIT || !take(RETURN, frame, 1)) return false;
        if (link.isConstructor) frame.identity.unfinished = frame.chained;
        open--;
        return true;
    }

    private boolean take(int event, SeqwatchFrame frame, int count) {
        Step step = at == null ? frame.link.paths : at.next;
        while (step != null && !isIt(step, event, frame, count)) step = step.sibling;
        if (step == null) step = learn(event, frame, count);
        if (step.to < 0) return false;
        if (step.to == 0) {
            int place = counts.placeOf(step.counts);
            counts.table[place]++;
            at = null;
            try {
                MEMORY.storeStoreFence();
                registers.clear();
            } catch (StackOverflowError full) {
                // The path has been counted, and the next one clears them.
            }
        } else {
            registers.pin(step.pinned);
            MEMORY.storeStoreFence();
            at = step;
        }
        return true;
    }

    private boolean isIt(Step step, int event, SeqwatchFrame frame, int count) {
        if (step.event != event || step.link != frame.link.id || step.origin != frame.origin) return false;
        if (step.firstPair != pair(operands, 0, count) || step.secondPair != pair(operands, 2, count)) return false;
        for (int index = 4; index < count; index++) {
            if (step.operands[index] != operands[index]) return false;
        }
        return true;
    }

    private static long pair(int[] operands, int first, int count) {
        long low = first < count ? Integer.toUnsignedLong(operands[first]) : 0;
        return first + 1 < count ? (long) operands[first + 1] << Integer.SIZE | low : low;
    }

    /** Threads may lose each other's steps, which are then asked for again. */
    @DontInline
    private Step learn(int event, SeqwatchFrame frame, int count) {
        int[] own = new int[count];
        System.arraycopy(operands, 0, own, 0, count);
        Step step = at == null ? new Step(event, frame, own, frame.link.paths, 0) : new Step(event, frame, own, at.next, at.to);
        if (step.to == UNKNOWN) return step;
        return at == null ? (frame.link.paths = step) : (at.next = step);
    }

    /** The core is about to be fed a message. That must not come between the end of the run's two steps. */
    void noteFeeding() {
        isStale = true;
        MEMORY.fullFence();
        if (hasEnded) {
            synchronized (this) {
                at = null;
            }
        }
    }

    /** Feeds the core the path, which is then empty. */
    synchronized void catchUp() {
        long[] values = new long[SeqwatchRegisters.REGISTERS];
        String[] texts = new String[SeqwatchRegisters.REGISTERS];
        registers.copy(values, texts);
        if (!hasEnded && !feed(calls.channel.peer(), at.to, values, texts, calls.mocked)) throw new StackOverflowError();
        // No call may come before these lines, for it could overflow the stack.
        at = null;
        open = 0;
        isStale = true;
        calls.channel.handed = null;
        for (SeqwatchFrame frame = calls.top; frame.depth > 0; frame = frame.outer) {
            if (!frame.deferred || frame.kept != SeqwatchFrame.MESSAGE) continue;
            frame.deferred = false;
            frame.reported = true;
            frame.heldBefore = calls.channel.slots.heldCount;
            calls.channel.deferrals.open--;
        }
        for (int register = 0; !hasEnded && register < values.length; register++) {
            if (values[register] != 0) registers.identity(register).pin((int) values[register]);
        }
        registers.clear();
    }

    /** Feeds the core the path of a thread that may still be running, and ends that thread. */
    synchronized void end(SeqwatchChannel by, String name) {
        hasEnded = true;
        int before = serial;
        MEMORY.loadFence();
        Step last = at;
        MEMORY.loadFence();
        long[] values = new long[SeqwatchRegisters.REGISTERS];
        String[] texts = new String[SeqwatchRegisters.REGISTERS];
        if (last != null) registers.copy(values, texts);
        MEMORY.loadFence();
        if (last != null && last == at && before == serial) feed(calls.channel.peer(), last.to, values, texts, calls.mocked);
        by.endThread(calls.channel, name);
    }
}
