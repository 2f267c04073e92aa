package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;

/**
 * Sends one thread's events to the native side. Slot 0 has the receiver, slot 1 the sender or the outcome, and the
 * arguments follow. A call that is only recorded goes on the thread's {@link SeqwatchTape} instead, if it can.
 */
final class SeqwatchChannel {
    private static final int CALL = 0;
    private static final int RETURN = 1;
    private static final int THROW = 2;
    private static final int CONSTRUCTING = 3;
    private static final int WAITING = 4;
    private static final int WOKE = 5;
    private static final int COLLECTED = 6;
    private static final int THREAD_END = 7;
    private static final int RUN_END = 8;
    private static final int PASSED = 9;
    private static final int TICK = 10;
    private static final int HAND_ON = 11;
    private static final int DROP_TASK = 12;
    private static final int SUSPEND = 13;
    private static final int CHAINED = 1 << 8;
    private static final int THROUGH_PROXY = 1 << 9;
    private static final int DEFERRED = 1 << 10;
    /** The call is over already. */
    private static final int LATE = 1 << 11;
    /** The call may have begun on the tape, and so without a look at the stack. */
    private static final int NEEDS_ROOM = 1 << 12;
    private static final long NO_ROOM = -1;

    private static final Unsafe MEMORY = Unsafe.getUnsafe();

    /** The thread is running our code or a spec's query, so its calls are not events. */
    boolean busy;
    /** The thread is busy only because it runs a listener, which may use the API. */
    boolean listening;
    /** The task that the thread is running, if any. */
    SeqwatchTask task;
    /** What it has last handed on, if nothing has happened since. Further work belongs to the same. */
    SeqwatchTask handed;
    final SeqwatchSlots slots = new SeqwatchSlots();
    final SeqwatchDeferrals deferrals;
    private final long threadId;
    /** The native side's state for the thread. It is made at the first event. */
    private volatile long peer;
    private SeqwatchTape tape;
    /** What the class of the last sender is to the core. */
    private SeqwatchLink lastSender;
    /** The id of a collected object that has been taken from the queue and not reported, or 0. */
    private long dead;

    SeqwatchChannel(long threadId) {
        this.threadId = threadId;
        deferrals = new SeqwatchDeferrals(this, threadId);
    }

    private static native long open(long threadId);

    private static native void close(long peer);

    /**
     * Feeds an event of the thread {@code subject}. It gives the address of the ids to pin, negated for those to unpin
     * and ending in 0, or else 0. A call is not fed if the stack is nearly full, and gives {@code NO_ROOM}.
     */
    private static native long feed(
        long peer, long subject, int event, int link, int origin, long task, long address, int held,
        SeqwatchSlots slots, Object receiver);

    /** Does the native side's {@code work} with the thread's state. It gives what {@link #feed} does. */
    private static native long serve(long peer, long work, int held, SeqwatchSlots slots);

    /** Lets the console or the API work on this thread between two events. */
    void withCurrentThread(long work) {
        boolean inListener = listening;
        if (busy && !inListener) return;
        int held = slots.heldCount;
        busy = true;
        listening = false;
        try {
            deferrals.reportPassed(this);
            slots.reserve(2);
            pin(serve(peer(), work, held, slots));
        } finally {
            busy = listening = inListener;
            slots.release(held);
        }
    }

    @DontInline
    SeqwatchLink link(int site, Class<?> type) {
        busy = true;
        try {
            return SeqwatchLinks.find(site, type);
        } finally {
            busy = false;
        }
    }

    SeqwatchIdentity identify(SeqwatchFrame frame) {
        busy = true;
        try {
            // While a filter passes every call, there is no event at which to do this.
            reportCollected();
            return frame.identity = SeqwatchIdentities.of(frame.receiver);
        } finally {
            busy = false;
        }
    }

    /** Only {@link SeqwatchDeferrals#call} may use this. */
    @DontInline
    void call(SeqwatchFrame frame) {
        byte[] tags = frame.link.tags;
        int held = frame.heldBefore = slots.heldCount;
        busy = true;
        try {
            if (SeqwatchTape.mayBeOn() && frame.origin != null && tapes(frame)) return;
            slots.reserve(2 + frame.count);
            putSender(frame);
            for (int index = 0; index < tags.length - 1; index++) {
                slots.put(2 + index, tags[index], frame.bits[index], frame.references[index]);
            }
            for (int index = tags.length - 1; frame.deferred && index < frame.count; index++) {
                byte tag = frame.link.filter.tags[index - (tags.length - 1)];
                slots.put(2 + index, tag, frame.bits[index], frame.references[index]);
            }
            int withArguments = slots.heldCount;
            boolean isOver = frame.link.mode == SeqwatchLink.DEFER ? !frame.hasNoTarget : frame.link.isForMocks;
            send(frame.deferred ? CALL | lateness(frame) : isOver ? CALL | LATE | (frame.isPutOff ? CHAINED : 0) : CALL, frame);
            held = withArguments;
        } finally {
            busy = false;
            slots.release(held);
        }
    }

    private boolean tapes(SeqwatchFrame frame) {
        if (tape == null) tape = new SeqwatchTape(this);
        if (!tape.call(frame)) return false;
        frame.reported = true;
        if (handed != null) handed = null;
        return true;
    }

    /** Collected objects are reported after a call's end, which must then be fed, for that makes sure of the stack. */
    @DontInline
    private boolean tapesReturn(SeqwatchFrame frame, long bits, Object value) {
        busy = true;
        try {
            if (!tape.hasOpenCall() || dead != 0 || (dead = SeqwatchIdentities.nextCollected()) != 0) return false;
            if (!tape.returned(frame, bits, value)) return false;
            frame.reported = false;
            if (handed != null) handed = null;
            return true;
        } finally {
            busy = false;
        }
    }

    /** An instance that another thread has made since an idle call began is not for it. Machines skip a chained call. */
    private static int lateness(SeqwatchFrame frame) {
        if (!frame.link.mayBeIdle) return DEFERRED;
        return SeqwatchInstanceCounts.mayReach(frame.link, frame.receiver) ? CHAINED : 0;
    }

    /** From here on the mock has a type of its own, which contracts and machines skip. A static call has none. */
    void callMock(SeqwatchFrame frame, Object mock) {
        SeqwatchLink link = frame.link;
        busy = true;
        try {
            if (link.forMocks == null) link.forMocks = SeqwatchLinks.make(link.site, link.get(), true);
            link.forMocks.isForMocks = true;
            if (frame.receiver == null && link.forMocks.mode == SeqwatchLink.IGNORE) return;
            if (mock != null) SeqwatchIdentities.of(mock).type = link.forMocks.type;
        } finally {
            busy = false;
        }
        if (link.forMocks.mode == SeqwatchLink.IGNORE || link.stubs) return;
        frame.link = link.forMocks;
        deferrals.call(frame);
    }

    private void putSender(SeqwatchFrame frame) {
        if (frame.sender == null) {
            slots.put(1, SeqwatchSlots.NULL, 0, null);
            return;
        }
        SeqwatchIdentity sender = identityOfSender(frame);
        if (sender != null) slots.putObject(1, sender, -1);
        else slots.putType(1, typeOf(frame.sender).type);
    }

    /** A sender gets an id only if a spec may cover its class, and may care which object it is. */
    SeqwatchIdentity identityOfSender(SeqwatchFrame frame) {
        SeqwatchFrame caller = frame.outer;
        if (!caller.isKnown() && caller.outer != null) caller = caller.outer;
        if (caller.isKnown() && caller.receiver == frame.sender) return caller.identity;
        boolean needsId = !frame.link.onlyMachines || frame.sender == frame.receiver;
        return needsId && typeOf(frame.sender).mode != SeqwatchLink.IGNORE ? SeqwatchIdentities.of(frame.sender) : null;
    }

    SeqwatchLink typeOf(Object sender) {
        if (lastSender == null || !lastSender.isFor(sender.getClass())) lastSender = SeqwatchLinks.typeOf(sender);
        return lastSender;
    }

    /** The frame must have a receiver. */
    static SeqwatchIdentity identityOf(SeqwatchFrame frame) {
        boolean isCached = frame.identity != null && frame.identity.get() == frame.receiver;
        return isCached ? frame.identity : (frame.identity = SeqwatchIdentities.of(frame.receiver));
    }

    void constructing(SeqwatchFrame frame, Object self) {
        frame.receiver = self;
        signal(CONSTRUCTING, frame, SeqwatchSlots.NULL, 0, null);
        frame.identity.unfinished = true;
    }

    /** An exception that was not seen is null. */
    void exit(SeqwatchFrame frame, boolean threw, long bits, Object value) {
        SeqwatchLink link = frame.link;
        if (threw) {
            Object thrown = SeqwatchCoroutines.isSuspension(value) ? null : value;
            signal(THROW, frame, value == null ? SeqwatchSlots.UNKNOWN : SeqwatchSlots.REFERENCE, 0, thrown);
        } else if (tape == null || !tapesReturn(frame, bits, value)) {
            if (link.isConstructor && frame.receiver == null) constructing(frame, value);
            if (link.isConstructor) frame.identity.unfinished = frame.chained;
            signal(RETURN, frame, link.resultTag, bits, value);
        }
        slots.release(frame.heldBefore);
    }

    void waiting(SeqwatchFrame frame) {
        frame.receiver = null;
        signal(WAITING, frame, SeqwatchSlots.NULL, 0, null);
    }

    void woke(SeqwatchFrame frame) {
        signal(WOKE, frame, SeqwatchSlots.NULL, 0, null);
    }

    @DontInline
    private void signal(int event, SeqwatchFrame frame, byte tag, long bits, Object value) {
        int held = slots.heldCount;
        busy = true;
        try {
            slots.reserve(2);
            slots.put(1, tag, bits, value);
            send(event, frame);
        } finally {
            busy = false;
            slots.release(held);
        }
    }

    private void send(int event, SeqwatchFrame frame) {
        Object receiver = frame.receiver;
        if (receiver == null) {
            slots.put(0, SeqwatchSlots.NULL, 0, null);
        } else {
            identityOf(frame);
            // A call that a spy answers is a proxy's, however real the object is otherwise.
            if (frame.link.mode == SeqwatchLink.DEFER) slots.putObjectAs(0, frame.identity, typeOfProxy(frame));
            else slots.putObject(0, frame.identity, -1);
        }
        long own = peer();
        int flagged = event | (frame.chained ? CHAINED : 0) | (frame.throughProxy ? THROUGH_PROXY : 0);
        if (tape != null && (event == RETURN || event == THROW) && tape.mayHave(frame)) flagged |= NEEDS_ROOM;
        int origin = frame.origin == null ? -1 : frame.origin.id;
        if (handed != null) handed = null;
        long pins = feed(own, own, flagged, frame.link.id, origin, taskId(), slots.address, slots.heldCount, slots, receiver);
        if (pins == NO_ROOM) throw new StackOverflowError();
        // No call may come before this line, for it could overflow the stack.
        frame.reported = event != RETURN && event != THROW && event != WOKE;
        pin(pins);
        if (event == RETURN || event == THROW) reportCollected();
    }

    private static int typeOfProxy(SeqwatchFrame frame) {
        return frame.hasNoTarget ? frame.link.type : frame.link.mockType;
    }

    long taskId() {
        return task == null ? 0 : task.id;
    }

    /** The thread's innermost calls go on as a thread with this id. */
    void suspend(int calls, long thread) {
        busy = true;
        try {
            slots.reserve(3);
            slots.put(2, (byte) 'J', calls, null);
            sendNumber(SUSPEND, thread);
        } finally {
            busy = false;
        }
    }

    /** The thread must be busy, here and below. */
    void reportCollected() {
        long first = dead;
        dead = 0;
        if (first != 0) collected(first);
        for (long id; (id = SeqwatchIdentities.nextCollected()) != 0; ) collected(id);
    }

    @DontInline
    void collected(long id) {
        sendNumber(COLLECTED, id);
    }

    void handOn(SeqwatchTask task) {
        sendNumber(HAND_ON, task.id);
        handed = task;
    }

    void dropTask(long id) {
        sendNumber(DROP_TASK, id);
    }

    void tick() {
        sendBare(TICK, peer(), null);
    }

    private void sendNumber(int event, long number) {
        handed = null;
        slots.reserve(2);
        slots.put(1, (byte) 'J', number, null);
        sendBare(event, peer(), null);
    }

    /** Ends another thread, which is dead or which the end of the run has overtaken. */
    void endThread(SeqwatchChannel other, String name) {
        if (other.peer == 0) return;
        other.deferrals.reportPassed(this);
        sendBare(THREAD_END, other.peer, name);
    }

    /** Counts the calls that a filter has passed on this or another thread. */
    void passed(SeqwatchChannel on, int filter, long outermost, long nested) {
        slots.reserve(4);
        slots.put(1, (byte) 'J', filter, null);
        slots.put(2, (byte) 'J', outermost, null);
        slots.put(3, (byte) 'J', nested, null);
        sendBare(PASSED, on.peer, null);
    }

    void endRun() {
        sendBare(RUN_END, peer(), null);
    }

    /** Frees what a dead thread left. */
    void dispose() {
        tape = null;
        if (peer != 0) close(peer);
        peer = 0;
        slots.free();
    }

    private void sendBare(int event, long subject, String threadName) {
        int held = slots.heldCount;
        slots.reserve(2);
        slots.put(0, SeqwatchSlots.NULL, 0, null);
        pin(feed(peer(), subject, event, -1, -1, event == HAND_ON ? taskId() : 0, slots.address, held, slots, threadName));
        slots.release(held);
    }

    long peer() {
        if (peer == 0) peer = open(threadId);
        return peer;
    }

    private static void pin(long address) {
        if (address == 0) return;
        for (long id; (id = MEMORY.getLong(address)) != 0; address += Long.BYTES) {
            SeqwatchIdentity identity = SeqwatchIdentities.withId(Math.abs(id));
            if (identity != null) identity.pin(Long.signum(id));
        }
    }
}
