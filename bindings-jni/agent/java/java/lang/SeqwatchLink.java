package java.lang;

import java.lang.ref.WeakReference;
import jdk.internal.loader.BuiltinClassLoader;
import jdk.internal.vm.annotation.Contended;

/**
 * What one probe does for one class of receiver, as the native side decided. It does not keep the class from being unloaded.
 *
 * <p>All threads read it at each call, and it may lie next to what one thread writes at each call. So it is padded, and what
 * most calls need is in its own fields and not in an array or its superclass.
 */
@Contended
final class SeqwatchLink extends WeakReference<Class<?>> {
    /** No spec is interested. */
    static final int IGNORE = 0;
    /** This probe reports the call. */
    static final int REPORT = 1;
    /** A call site whose callee has a probe, which reports the call with what the call site knows. */
    static final int ANNOUNCE = 2;
    /** A call of a proxy, which is reported only if it turns out not to be forwarded. */
    static final int DEFER = 3;
    /** A call that waits on a monitor or condition. */
    static final int WAIT = 4;

    private static final int AT_CALLEE = 1;
    private static final int SUPER = 2;
    private static final int CONSTRUCTOR = 4;
    private static final int NO_SENDER = 8;
    private static final int ONLY_KNOWN = 16;
    private static final int STUBS = 32;
    private static final int SUSPENDS = 64;
    private static final int VISITS = 128;
    private static final int MAY_FILTER = 256;
    private static final int ONLY_MACHINES = 512;
    private static final int LOW_COUNT = 1024;
    private static final int HIGH_COUNT = 2048;
    private static final int MAY_BE_IDLE = 4096;
    private static final int STEP = 8192;
    private static final int MAY_START = 16384;
    private static final int MESSAGE = 1 << 15;
    private static final int DELEGATES_TO_OWN = 1 << 16;
    private static final int BIRTH = 1 << 17;
    private static final int OPTIONAL = 1 << 18;
    private static final int BARRIER = 1 << 19;
    private static final int IN_PLATFORM = 1 << 20;
    private static final int REAL_CODE = 1 << 21;
    private static final int NOT_OVERRIDABLE = 1 << 22;
    private static final int SAMPLED = 1 << 23;
    private static final int HANDS_ON = 1 << 24;
    private static final int NO_TARGET = 1 << 25;
    private static final int OPENS_LOOP = 1 << 26;
    private static final int TESTS_LOOP = 1 << 27;

    static final SeqwatchStep[] NO_STEPS = {null};

    final int mode;
    final boolean atCallee;
    /** The method is not the one that a virtual call on the receiver would run. */
    final boolean isSuper;
    final boolean isConstructor;
    /** In a method reference's class, {@code this} is no object that the program's code runs on. */
    final boolean hasSender;
    /** Unless the program makes the call, it matters only if it may reach an instance of a machine. */
    final boolean onlyKnown;
    /** The calling method uses a mocking library, so a call that a mock answers is stubbing or verifying. */
    final boolean stubs;
    /** A Kotlin function that may suspend. */
    final boolean suspends;
    /** Contracts keep track of the threads that are in such calls, and some of the class's calls may be deferred. */
    final boolean visits;
    /** Only machines hear of the call, which ask of its sender only its class and whether it is the receiver. */
    final boolean onlyMachines;
    /** The bits of the receiver's {@link SeqwatchInstanceCounts} that count what the call can reach, or 0 if none do. */
    final long countMask;
    /** It starts no instance, so it has no work if it reaches none. */
    final boolean mayBeIdle;
    // The core's `Lowering`.
    final boolean isStep;
    final boolean mayStart;
    final boolean isMessage;
    // The core's `Concerns`, which are 0 if the compiled tier is off.
    final long machines;
    final long diagrams;
    /** A constructor that calls {@code this(..)}. */
    final boolean delegatesToOwn;
    /** It gives a new iterator, which nothing but one loop will ever see. */
    final boolean opensLoop;
    /** If it gives false, a loop ends that may have such an iterator. */
    final boolean testsLoop;
    /** It is a call site's, and has nothing to do but leave a frame for the callee. */
    final boolean onlyAnnounces;
    /** No call of it is dropped for its receiver or its caller. */
    final boolean isAlwaysEvent;
    /** Unless a proxy or an earlier probe has seen a call of it, that is simply deferred or reported as it begins. */
    final boolean isPlain;
    /** It is a callee's, and can go on in the frame of its call site. */
    final boolean mayTakeOver;
    /** If it gives false, its receiver is an iterator that has come to its end. */
    final boolean mayEndIterator;
    // The core's `Postponement`.
    final boolean isPostponable;
    final boolean isOptional;
    final boolean isBarrier;
    /** Once it is hot, a call on an object without an identity needs not even a frame. */
    final boolean mayBeSpared;
    /** It only observes, and only bundled contracts watch it. */
    final boolean isSampled;
    /** The call site is in the JDK's own code. */
    final boolean inPlatform;
    /** The program's own method runs on an object of a proxy class, and {@link #type} is that of such objects. */
    final boolean isRealCode;
    /** No proxy could have forwarded that method, so its running says nothing of the object. */
    final boolean isNotOverridable;
    /** The tasks that are handed on during the call matter. */
    final boolean handsOn;
    /** It is a proxy's, and no class is known that it could forward to. So a call is reported as it begins, unless on a mock. */
    final boolean hasNoTarget;
    /** For a proxy, the {@link #type} of its objects that are mocks. */
    final int mockType;
    /** The native side's number for this link. */
    final int id;
    final int site;
    /** The core's number for the class. */
    final int type;
    /** Equal for the methods that are one method to this receiver. */
    final int method;
    /** Equal for methods of one name and number of parameters, which is all that a proxy and its target share. */
    final int shape;
    /** The {@link #method} of the constructor that this one delegates to. */
    final int delegate;
    /** A tag of {@link SeqwatchSlots} for each parameter, and then one for the result. */
    final byte[] tags;
    final int arity;
    final byte resultTag;
    /** The first of the tags, lowest first. */
    private final long firstTags;
    /** The class, if it is never unloaded. */
    private final Class<?> permanent;
    /** The link to use instead for a receiver that turns out to be a mock. */
    SeqwatchLink forMocks;
    /** It is such a link, so its calls are reported when they are over. */
    boolean isForMocks;
    /** For a proxy, the type of the last target that it forwarded to. */
    int forwardsTo = -1;
    SeqwatchFilter filter;
    /** The steps of machines that are known for its calls: the first, and the others by their node. */
    SeqwatchStep firstStep;
    SeqwatchStep[] steps = NO_STEPS;
    /** The steps with which its calls begin a path. */
    SeqwatchPaths.Step paths;
    /** About how many paths it could have begun, until that is enough. */
    int outermostCalls;
    /** About how many calls it has had, or -1 once it is settled whether it has a filter. */
    int heat;
    /** About how many calls it has had, for {@link SeqwatchHotPlaces}. Threads race for it, which only moves the sample. */
    long uses;
    /** If it is sampled, the next of those that is checked. */
    long nextSample;
    /** Where the threads count the calls of it that are left out, or -1 before the first. */
    int counter = -1;

    SeqwatchLink(Class<?> receiver, int[] numbers, byte[] tags) {
        super(receiver);
        mode = numbers[0];
        atCallee = (numbers[1] & AT_CALLEE) != 0;
        isSuper = (numbers[1] & SUPER) != 0;
        isConstructor = (numbers[1] & CONSTRUCTOR) != 0;
        hasSender = (numbers[1] & NO_SENDER) == 0;
        onlyKnown = (numbers[1] & ONLY_KNOWN) != 0;
        stubs = (numbers[1] & STUBS) != 0;
        suspends = (numbers[1] & SUSPENDS) != 0;
        visits = (numbers[1] & VISITS) != 0;
        onlyMachines = (numbers[1] & ONLY_MACHINES) != 0;
        countMask = ((numbers[1] & LOW_COUNT) != 0 ? SeqwatchInstanceCounts.LOW : 0)
            | ((numbers[1] & HIGH_COUNT) != 0 ? SeqwatchInstanceCounts.HIGH : 0);
        mayBeIdle = (numbers[1] & MAY_BE_IDLE) != 0;
        isStep = (numbers[1] & STEP) != 0;
        mayStart = (numbers[1] & MAY_START) != 0;
        isMessage = (numbers[1] & MESSAGE) != 0;
        machines = (long) numbers[9] << Integer.SIZE | Integer.toUnsignedLong(numbers[10]);
        diagrams = (long) numbers[11] << Integer.SIZE | Integer.toUnsignedLong(numbers[12]);
        delegatesToOwn = (numbers[1] & DELEGATES_TO_OWN) != 0;
        opensLoop = (numbers[1] & OPENS_LOOP) != 0;
        testsLoop = (numbers[1] & TESTS_LOOP) != 0;
        onlyAnnounces = mode == ANNOUNCE && !suspends && !isSuper;
        mayTakeOver = atCallee && mode == REPORT && !suspends;
        isPostponable = (numbers[1] & BIRTH) != 0;
        isOptional = (numbers[1] & OPTIONAL) != 0;
        isBarrier = (numbers[1] & BARRIER) != 0;
        mayBeSpared = (isOptional && (isStep || isConstructor) || isPostponable && mayBeIdle) && !onlyKnown;
        mayEndIterator = isOptional && isStep && tags[tags.length - 1] == 'Z';
        isSampled = (numbers[1] & SAMPLED) != 0;
        inPlatform = (numbers[1] & IN_PLATFORM) != 0;
        isRealCode = (numbers[1] & REAL_CODE) != 0;
        isNotOverridable = (numbers[1] & NOT_OVERRIDABLE) != 0;
        isAlwaysEvent = mode != IGNORE && !onlyKnown && !inPlatform && !isRealCode && !mayBeSpared && !isSampled;
        heat = (numbers[1] & MAY_FILTER) != 0 && !isConstructor && !suspends ? 0 : -1;
        handsOn = (numbers[1] & HANDS_ON) != 0;
        if (handsOn) SeqwatchThreads.hasScenarios = true;
        hasNoTarget = (numbers[1] & NO_TARGET) != 0;
        mockType = numbers[8];
        id = numbers[2];
        site = numbers[3];
        type = numbers[4];
        method = numbers[5];
        shape = numbers[6];
        delegate = numbers[7];
        this.tags = tags;
        arity = tags.length - 1;
        resultTag = arity < 0 ? SeqwatchSlots.NULL : tags[arity];
        long first = 0;
        for (int index = 0; index < arity && index < Long.BYTES; index++) first |= (long) tags[index] << Byte.SIZE * index;
        firstTags = first;
        ClassLoader loader = receiver.getClassLoader0();
        permanent = (loader == null || loader instanceof BuiltinClassLoader) && !receiver.isHidden() ? receiver : null;
        isPlain = mode == REPORT && !suspends && !isBarrier && !isSampled && !hasNoTarget;
    }

    boolean isFor(Class<?> receiver) {
        return permanent == receiver || permanent == null && get() == receiver;
    }

    byte tag(int parameter) {
        return parameter < Long.BYTES ? (byte) (firstTags >>> Byte.SIZE * parameter) : tags[parameter];
    }

    /** Whether a return with this result only closes the call. */
    boolean endsPlainly(long bits) {
        return !suspends && !opensLoop && (bits != 0 || !mayEndIterator && !testsLoop);
    }
}
