package java.lang;

import static java.lang.SeqwatchDryPool.u16;

import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;

/** A class's bootstrap methods (JVMS 4.7.23). JVMTI does not give them, so they come from the class file. */
final class SeqwatchDryBootstraps {
    /** Null for a class whose file the agent never saw. */
    private final byte[] bytes;
    private final SeqwatchDryPool pool;

    SeqwatchDryBootstraps(SeqwatchDryClass owner) {
        bytes = read(owner.type);
        pool = bytes == null ? null : new SeqwatchDryPool(owner, 0, bytes);
    }

    /** The file's own constant pool, and then the attribute. */
    private static native byte[] read(Class<?> type);

    /** The handle of a site's bootstrap method, and then its arguments. */
    List<Object> resolve(int bootstrap, String name, String descriptor, MethodHandles.Lookup lookup)
            throws ReflectiveOperationException {
        // Another agent may have added the site, or numbered the methods anew.
        if (pool == null || !pool.hasSite(bootstrap, name, descriptor)) throw SeqwatchDryStop.OPAQUE;
        int at = pool.end + 2;
        for (int earlier = 0; earlier < bootstrap; earlier++) at += 4 + 2 * u16(bytes, at + 2);
        List<Object> constants = new ArrayList<>();
        constants.add(pool.argument(u16(bytes, at), lookup));
        for (int nth = 0; nth < u16(bytes, at + 2); nth++) constants.add(pool.argument(u16(bytes, at + 4 + 2 * nth), lookup));
        return constants;
    }
}
