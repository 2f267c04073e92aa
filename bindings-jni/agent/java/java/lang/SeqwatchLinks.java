package java.lang;

/** Remembers the links of each site by class. Reading takes no lock: a reader that races with a writer just misses. */
final class SeqwatchLinks {
    /** The site whose links only tell a class's type. Their mode is {@code IGNORE} unless a spec may cover it. */
    static final int TYPES = 0;

    /** By site, its first link, which is mostly its only one. */
    private static SeqwatchLink[] firsts = new SeqwatchLink[256];
    /** By site, a hash table of the further links that is at most half full. */
    private static SeqwatchLink[][] sites = new SeqwatchLink[256][];
    private static int[] sizes = new int[256];

    private SeqwatchLinks() {}

    /** Declares the class to the core if need be. A call without a receiver has the class {@code Void}. */
    static SeqwatchLink make(int site, Class<?> type, boolean asMock) {
        SeqwatchLink link = resolve(site, type, asMock);
        if (link == null) throw new StackOverflowError();
        return link;
    }

    /** Null if the stack is nearly full. */
    private static native SeqwatchLink resolve(int site, Class<?> type, boolean asMock);

    static SeqwatchLink known(int site, Class<?> type) {
        SeqwatchLink[] all = firsts;
        SeqwatchLink first = site < all.length ? all[site] : null;
        return first == null || first.isFor(type) ? first : further(site, type);
    }

    private static SeqwatchLink further(int site, Class<?> type) {
        SeqwatchLink[][] all = sites;
        SeqwatchLink[] links = site < all.length ? all[site] : null;
        if (links == null) return null;
        int mask = links.length - 1;
        int first = System.identityHashCode(type);
        for (int step = 0; step <= mask; step++) {
            SeqwatchLink link = links[first + step & mask];
            if (link == null || link.isFor(type)) return link;
        }
        return null;
    }

    /** The thread must be busy. */
    static SeqwatchLink find(int site, Class<?> type) {
        SeqwatchLink link = known(site, type);
        return link != null ? link : add(site, type, make(site, type, false));
    }

    static SeqwatchLink typeOf(Object object) {
        return find(TYPES, object.getClass());
    }

    /** Has every probe decide again what it does, because the console has changed the specs. */
    static synchronized void forget() {
        firsts = new SeqwatchLink[sites.length];
        sizes = new int[sites.length];
        sites = new SeqwatchLink[sites.length][];
    }

    /** The same for one site. */
    static synchronized void forget(int site) {
        if (site >= sites.length) return;
        firsts[site] = null;
        sizes[site] = 0;
        sites[site] = null;
    }

    static int typeOfMocks(Class<?> type) {
        return make(TYPES, type, true).type;
    }

    private static synchronized SeqwatchLink add(int site, Class<?> type, SeqwatchLink link) {
        SeqwatchLink raced = known(site, type);
        if (raced != null) return raced;
        if (site >= sites.length) grow(2 * site);
        if (firsts[site] == null || firsts[site].get() == null) return firsts[site] = link;
        if (sites[site] == null) sites[site] = new SeqwatchLink[4];
        if (2 * (sizes[site] + 1) > sites[site].length) rehash(site);
        insert(sites[site], type, link);
        sizes[site]++;
        return link;
    }

    private static void grow(int length) {
        SeqwatchLink[] moreFirsts = new SeqwatchLink[length];
        SeqwatchLink[][] moreSites = new SeqwatchLink[length][];
        int[] moreSizes = new int[length];
        System.arraycopy(firsts, 0, moreFirsts, 0, sites.length);
        System.arraycopy(sites, 0, moreSites, 0, sites.length);
        System.arraycopy(sizes, 0, moreSizes, 0, sites.length);
        firsts = moreFirsts;
        sizes = moreSizes;
        sites = moreSites;
    }

    /** Makes room, and drops the links of classes that were unloaded. */
    private static void rehash(int site) {
        int live = 0;
        for (SeqwatchLink link : sites[site]) {
            if (link != null && link.get() != null) live++;
        }
        SeqwatchLink[] links = new SeqwatchLink[4 * Integer.highestOneBit(live + 1)];
        for (SeqwatchLink link : sites[site]) {
            Class<?> type = link == null ? null : link.get();
            if (type != null) insert(links, type, link);
        }
        sites[site] = links;
        sizes[site] = live;
    }

    private static void insert(SeqwatchLink[] links, Class<?> type, SeqwatchLink link) {
        int index = System.identityHashCode(type);
        while (links[index & links.length - 1] != null) index++;
        links[index & links.length - 1] = link;
    }
}
