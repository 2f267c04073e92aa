package java.lang;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;

/**
 * A class's members as a dry run needs them, with the JVM's rules for finding them (JVMS 5.4.3 and 5.4.6). They come
 * from JVMTI, since reflection hides some and loads the types of all.
 */
final class SeqwatchDryClass {
    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    private static final long REDEFINITIONS = MEMORY.objectFieldOffset(Class.class, "classRedefinedCount");
    private static final ClassValue<SeqwatchDryClass> ALL = new ClassValue<>() {
        @Override
        protected SeqwatchDryClass computeValue(Class<?> type) {
            return new SeqwatchDryClass(type);
        }
    };

    final Class<?> type;
    final SeqwatchDryClass parent;
    /** Those that it declares, in order. */
    final List<Field> fields = new ArrayList<>();
    /** By the method that was asked of this class's objects. */
    final Map<SeqwatchDryMethod, SeqwatchDryRun.Account> accounts = new ConcurrentHashMap<>();
    /** By name and descriptor. */
    private final Map<String, SeqwatchDryMethod> methods = new HashMap<>();
    private final Map<Long, SeqwatchDryMethod> byId = new HashMap<>();
    /** Kept here and not at the call, where it would keep this class's loader alive. */
    private final Map<SeqwatchDryMethod, SeqwatchDryMethod> selected = new ConcurrentHashMap<>();
    private volatile SeqwatchDryPool pool;
    private boolean isInitialized;

    static final class Field {
        final SeqwatchDryClass owner;
        final String name;
        final String descriptor;
        /** The first letter of the descriptor, with {@code L} for arrays too. */
        final char kind;
        final int flags;
        /** A static field lies in its class's {@code Class}. */
        final long offset;
        final boolean isCollectors;

        Field(SeqwatchDryClass owner, String name, String descriptor, int flags) {
            this.owner = owner;
            this.name = name;
            this.descriptor = descriptor;
            this.flags = flags;
            kind = SeqwatchDryMethod.kind(descriptor.charAt(0));
            offset = MEMORY.objectFieldOffset(owner.type, name);
            isCollectors = owner.type.getPackageName().equals("java.lang.ref");
        }
    }

    private SeqwatchDryClass(Class<?> type) {
        this.type = type;
        Class<?> above = type.isInterface() ? Object.class : type.getSuperclass();
        parent = above == null ? null : of(above);
        if (type.isArray()) return;
        String[] words = list(true);
        for (int at = 0; at + 3 < words.length; at += 4) {
            SeqwatchDryMethod method = new SeqwatchDryMethod(
                this, words[at], words[at + 1], Integer.parseInt(words[at + 2]), Long.parseLong(words[at + 3]));
            methods.put(method.signature, method);
            byId.put(method.id, method);
        }
        words = list(false);
        for (int at = 0; at + 3 < words.length; at += 4) {
            // Offsets go by name, which an obfuscator may give to several fields.
            for (Field earlier : fields) {
                if (earlier.name.equals(words[at])) throw SeqwatchDryStop.OPAQUE;
            }
            fields.add(new Field(this, words[at], words[at + 1], Integer.parseInt(words[at + 2])));
        }
    }

    /** Each member's name, descriptor, flags and id, joined by dots. Null until the class is linked. */
    private static native String members(Class<?> type, boolean methods);

    static SeqwatchDryClass of(Class<?> type) {
        return ALL.get(type);
    }

    private String[] list(boolean methods) {
        String members = members(type, methods);
        if (members == null) {
            // This links the class, and does not initialize it.
            type.getFields();
            members = members(type, methods);
        }
        if (members == null) throw SeqwatchDryStop.OPAQUE;
        return members.split("\\.");
    }

    /** It rises whenever an agent changes the class's code. */
    int version() {
        return MEMORY.getIntVolatile(type, REDEFINITIONS);
    }

    SeqwatchDryPool pool(int version) {
        SeqwatchDryPool known = pool;
        return known != null && known.version == version ? known : (pool = new SeqwatchDryPool(this, version));
    }

    /** Initializes the class, unless that would run a static initializer other than one of {@code java.base}. */
    @DontInline
    void initialize() {
        if (isInitialized) return;
        if (!initializesQuietly()) throw SeqwatchDryStop.OPAQUE;
        MEMORY.ensureClassInitialized(type);
        isInitialized = true;
    }

    private boolean initializesQuietly() {
        if (!MEMORY.shouldBeInitialized(type) || type.getModule() == Object.class.getModule()) return true;
        if (methods.containsKey("<clinit>()V") || !parent.initializesQuietly()) return false;
        for (SeqwatchDryClass face : interfaces(new ArrayList<>())) {
            if (face.hasDefaults() && !face.initializesQuietly()) return false;
        }
        return true;
    }

    private boolean hasDefaults() {
        for (SeqwatchDryMethod method : methods.values()) {
            if (!method.is(Modifier.STATIC | Modifier.ABSTRACT)) return true;
        }
        return false;
    }

    Field field(String name, String descriptor) {
        for (Field field : fields) {
            if (field.name.equals(name) && field.descriptor.equals(descriptor)) return field;
        }
        for (Class<?> face : type.getInterfaces()) {
            Field constant = of(face).field(name, descriptor);
            if (constant != null) return constant;
        }
        return parent == null ? null : parent.field(name, descriptor);
    }

    SeqwatchDryMethod method(long id) {
        SeqwatchDryMethod own = byId.get(id);
        return own != null ? own : parent.method(id);
    }

    /** The method that a reference to this class means. */
    SeqwatchDryMethod resolve(String signature) {
        for (SeqwatchDryClass one = this; one != null; one = one.parent) {
            SeqwatchDryMethod method = one.methods.get(signature);
            if (method != null) return method;
        }
        return fromInterfaces(signature);
    }

    /** The method that a virtual call runs on an object of this class. */
    @DontInline
    SeqwatchDryMethod select(SeqwatchDryMethod called) {
        SeqwatchDryMethod method = selected.get(called);
        if (method == null) selected.put(called, method = override(called));
        return method;
    }

    private SeqwatchDryMethod override(SeqwatchDryMethod called) {
        if (!called.owner.type.isAssignableFrom(type)) throw SeqwatchDryStop.OPAQUE;
        for (SeqwatchDryClass one = this; one != null; one = one.parent) {
            SeqwatchDryMethod method = one.methods.get(called.signature);
            if (method == null || method.is(Modifier.STATIC | Modifier.PRIVATE)) continue;
            // From another package, whether it overrides depends on the classes between the two.
            if (!called.is(Modifier.PUBLIC | Modifier.PROTECTED) && !one.sharesPackage(called.owner.type)) {
                throw SeqwatchDryStop.OPAQUE;
            }
            return method;
        }
        return fromInterfaces(called.signature);
    }

    private boolean sharesPackage(Class<?> other) {
        return type.getClassLoader0() == other.getClassLoader0() && type.getPackageName().equals(other.getPackageName());
    }

    /** A maximally specific method, and one with code if there is any. */
    private SeqwatchDryMethod fromInterfaces(String signature) {
        List<SeqwatchDryMethod> candidates = new ArrayList<>();
        for (SeqwatchDryClass face : interfaces(new ArrayList<>())) {
            SeqwatchDryMethod method = face.methods.get(signature);
            if (method != null && !method.is(Modifier.STATIC | Modifier.PRIVATE)) candidates.add(method);
        }
        SeqwatchDryMethod best = null;
        for (SeqwatchDryMethod method : candidates) {
            boolean isOverridden = false;
            for (SeqwatchDryMethod other : candidates) {
                isOverridden |= other != method && method.owner.type.isAssignableFrom(other.owner.type);
            }
            if (!isOverridden && (best == null || best.is(Modifier.ABSTRACT))) best = method;
        }
        if (best == null) throw SeqwatchDryStop.OPAQUE;
        return best;
    }

    private List<SeqwatchDryClass> interfaces(List<SeqwatchDryClass> found) {
        for (Class<?> direct : type.getInterfaces()) {
            SeqwatchDryClass face = of(direct);
            if (found.contains(face)) continue;
            found.add(face);
            face.interfaces(found);
        }
        return parent == null ? found : parent.interfaces(found);
    }
}
