package java.lang;

import java.lang.reflect.Field;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.concurrent.ThreadPoolExecutor;

/** Looks into the JDK's thread pools as the run ends. It takes no lock, since a thread that holds one may never go on. */
final class SeqwatchPools {
    // The native side has the same numbers.
    private static final int NO_POOL = 0;
    private static final int NO_THREADS = 1;
    private static final int ONLY_DAEMONS = 2;
    private static final int HOLDS_UP_EXIT = 3;

    private static final String WRAPPER = "java.util.concurrent.Executors$DelegatedExecutorService";

    private SeqwatchPools() {}

    static int threadsOf(Object object) throws ReflectiveOperationException {
        for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().equals(WRAPPER)) return threadsOf(read(type, "e", object));
        }
        if (!(object instanceof ThreadPoolExecutor)) return NO_POOL;
        Object[] workers = null;
        while (workers == null) {
            try {
                workers = ((Collection<?>) read(ThreadPoolExecutor.class, "workers", object)).toArray();
            } catch (ConcurrentModificationException | ArrayIndexOutOfBoundsException stillChanging) {
                Thread.onSpinWait();
            }
        }
        int threads = NO_THREADS;
        for (Object worker : workers) {
            if (worker == null) continue;
            if (!((Thread) read(worker.getClass(), "thread", worker)).isDaemon()) return HOLDS_UP_EXIT;
            threads = ONLY_DAEMONS;
        }
        return threads;
    }

    private static Object read(Class<?> owner, String name, Object object) throws ReflectiveOperationException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(object);
    }
}
