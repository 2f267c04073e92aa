package java.lang;

/**
 * Knows the calls of a hot link that the bundled specs can do without, such as {@code next()} on a valid iterator.
 * Those are no checks. The core's {@code InstanceCounts}, {@code postponement} and {@code may_sample} have the rules.
 */
final class SeqwatchRoutines {
    static final int NEVER = 0;
    static final int ALWAYS = 1;
    static final int IF_TRUE = 2;
    /** It goes to {@link SeqwatchPostponed} if it returns a new object. */
    static final int BIRTH = 3;

    /** So many calls of a link are all reported, for coverage and for exact counts in short runs. */
    private static final int WARM = 10_000;
    /** So many objects of a link are all followed. */
    private static final int HOT = 50_000;
    /** So many calls of a sampled link are all checked. After n times as many, one in n is. */
    private static final int UNTHINNED = 20_000;

    private SeqwatchRoutines() {}

    /** Whether a routine call of a library's own iterator needs not even a frame. */
    static boolean isSpared(SeqwatchLink link, Object receiver) {
        if (link.uses >= HOT) return SeqwatchIdentities.find(receiver) == null;
        link.uses++;
        return false;
    }

    /** For a call that is about to begin. */
    static int kindOf(SeqwatchFrame frame) {
        SeqwatchLink link = frame.link;
        if (!link.isBirth && !link.isOptional && !link.isRoutine) return NEVER;
        if (link.uses < HOT && !link.mayBeSpared) link.uses++;
        boolean isHot = link.uses >= HOT;
        if (link.isBirth) return isHot ? BIRTH : NEVER;
        if (isHot && link.isOptional && SeqwatchIdentities.find(frame.receiver) == null) return ALWAYS;
        boolean isWarm = link.isRoutine && link.countMask != 0 && link.uses > WARM && !frame.inConstructor;
        if (!isWarm || !SeqwatchInstanceCounts.isAtHome(link, frame.receiver, isHot && link.isOptional)) return NEVER;
        return link.needsTrue ? IF_TRUE : ALWAYS;
    }

    /** Thins out the calls of a sampled link, so that their cost grows with the logarithm of their number. */
    static boolean isInSample(SeqwatchLink link) {
        long uses = ++link.uses;
        if (uses < link.nextSample) return false;
        link.nextSample = uses + uses / UNTHINNED;
        return true;
    }
}
