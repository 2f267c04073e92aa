package java.lang;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import jdk.internal.vm.annotation.DontInline;

/** One version of a class's constant pool (JVMS 4.4). Each entry is resolved when a dry run first needs it. */
final class SeqwatchDryPool {
    /** The bytes after each tag. A text's length is its own. */
    private static final byte[] SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    private static final int TEXT = 1;
    private static final int INT = 3;
    private static final int FLOAT = 4;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int STRING = 8;
    private static final int INTERFACE_METHOD = 11;
    private static final int METHOD_HANDLE = 15;
    private static final int METHOD_TYPE = 16;
    private static final int DYNAMIC = 17;
    private static final int INVOKE_DYNAMIC = 18;

    final SeqwatchDryClass owner;
    final int version;
    /** Where the pool ends in the bytes that it was read from. */
    final int end;
    private final byte[] bytes;
    /** Where each entry's contents begin, just after its tag. */
    private final int[] offsets;
    /** Threads race to fill it, with objects whose fields are final. */
    private final Object[] resolved;
    private SeqwatchDryBootstraps bootstraps;

    SeqwatchDryPool(SeqwatchDryClass owner, int version) {
        this(owner, version, constants(owner.type));
    }

    SeqwatchDryPool(SeqwatchDryClass owner, int version, byte[] bytes) {
        if (bytes == null) throw SeqwatchDryStop.OPAQUE;
        this.owner = owner;
        this.version = version;
        this.bytes = bytes;
        offsets = new int[u16(bytes, 0)];
        resolved = new Object[offsets.length];
        int at = 2;
        for (int index = 1; index < offsets.length; index++) {
            int tag = bytes[at++];
            offsets[index] = at;
            at += SIZES[tag] + (tag == TEXT ? u16(bytes, at) : 0);
            if (tag == LONG || tag == DOUBLE) index++;
        }
        end = at;
    }

    /** The pool as a class file has it, with its count. */
    private static native byte[] constants(Class<?> type);

    static int u16(byte[] bytes, int at) {
        return (bytes[at] & 0xff) << 8 | bytes[at + 1] & 0xff;
    }

    static int i32(byte[] bytes, int at) {
        return u16(bytes, at) << 16 | u16(bytes, at + 2);
    }

    /** The bits of an int or a float, and 0 for any other constant. */
    int bits(int index) {
        int at = offsets[index];
        return bytes[at - 1] == INT || bytes[at - 1] == FLOAT ? i32(bytes, at) : 0;
    }

    long wideBits(int index) {
        int at = offsets[index];
        if (bytes[at - 1] == DYNAMIC) throw SeqwatchDryStop.OPAQUE;
        return (long) i32(bytes, at) << 32 | i32(bytes, at + 4) & 0xffffffffL;
    }

    /** A number as {@link SeqwatchInliner} words it, and null for any other constant. */
    String number(int index) {
        int tag = bytes[offsets[index] - 1];
        if (tag < INT || tag > DOUBLE) return null;
        long bits = tag < LONG ? bits(index) : wideBits(index);
        return new StringBuilder("number ").append("IFJD".charAt(tag - INT)).append(' ').append(bits).toString();
    }

    /** What {@code ldc} gives, and null for a number. */
    @DontInline
    Object reference(int index) {
        if (resolved[index] != null) return resolved[index];
        switch (bytes[offsets[index] - 1]) {
            case INT, FLOAT:
                return null;
            case CLASS:
                return type(index);
            case STRING:
                return resolved[index] = text(part(index, 0)).intern();
            case DYNAMIC:
                // JaCoCo marks in this array what has run. A dry run gets one that nobody reads.
                if (name(index).equals("$jacocoData")) return SeqwatchDryHeap.UNREAD;
                throw SeqwatchDryStop.OPAQUE;
            default:
                throw SeqwatchDryStop.OPAQUE;
        }
    }

    Class<?> type(int index) {
        if (resolved[index] instanceof Class<?> known) return known;
        String name = text(part(index, 0)).replace('/', '.');
        Class<?> type = owner.type;
        try {
            if (!isOwnHiddenName(name)) type = Class.forName(name, false, type.getClassLoader0());
        } catch (ClassNotFoundException missing) {
            throw SeqwatchDryStop.OPAQUE;
        }
        resolved[index] = type;
        return type;
    }

    /** No loader knows a hidden class, whose pool has its name with or without the JVM's suffix. */
    private boolean isOwnHiddenName(String name) {
        if (!owner.type.isHidden()) return false;
        String own = owner.type.getName();
        return name.equals(own.replace('/', '+')) || name.equals(own.substring(0, own.indexOf('/')));
    }

    @DontInline
    SeqwatchDryClass.Field field(int index) {
        if (resolved[index] instanceof SeqwatchDryClass.Field known) return known;
        SeqwatchDryClass.Field field = SeqwatchDryClass.of(type(part(index, 0))).field(name(index), descriptor(index));
        resolved[index] = field;
        return field;
    }

    @DontInline
    SeqwatchDryMethod method(int index) {
        if (resolved[index] instanceof SeqwatchDryMethod known) return known;
        String signature = name(index).concat(descriptor(index));
        SeqwatchDryMethod method = SeqwatchDryClass.of(type(part(index, 0))).resolve(signature);
        resolved[index] = method;
        return method;
    }

    /** Whether a method is one of the runtime's. This loads no class. */
    boolean isProbe(int method) {
        return text(part(part(method, 0), 0)).startsWith("java/lang/Seqwatch");
    }

    @DontInline
    SeqwatchDrySite site(int index) {
        if (resolved[index] instanceof SeqwatchDrySite known) return known;
        if (bootstraps == null) bootstraps = new SeqwatchDryBootstraps(owner);
        SeqwatchDrySite site = new SeqwatchDrySite(owner, bootstraps, part(index, 0), name(index), descriptor(index));
        resolved[index] = site;
        return site;
    }

    /** Whether some {@code invokedynamic} has that bootstrap method, name and descriptor. */
    boolean hasSite(int bootstrap, String name, String descriptor) {
        for (int index = 1; index < offsets.length; index++) {
            boolean isSite = offsets[index] != 0 && bytes[offsets[index] - 1] == INVOKE_DYNAMIC && part(index, 0) == bootstrap;
            if (isSite && name(index).equals(name) && descriptor(index).equals(descriptor)) return true;
        }
        return false;
    }

    /** A bootstrap method or one of its arguments. */
    Object argument(int index, MethodHandles.Lookup lookup) throws ReflectiveOperationException {
        int at = offsets[index];
        return switch (bytes[at - 1]) {
            case INT -> Integer.valueOf(bits(index));
            case CLASS, STRING -> reference(index);
            case METHOD_TYPE -> MethodTypeDesc.ofDescriptor(text(part(index, 0))).resolveConstantDesc(lookup);
            case METHOD_HANDLE -> handle(bytes[at], u16(bytes, at + 1)).resolveConstantDesc(lookup);
            default -> throw SeqwatchDryStop.OPAQUE;
        };
    }

    private DirectMethodHandleDesc handle(int kind, int member) {
        boolean isInterface = bytes[offsets[member] - 1] == INTERFACE_METHOD;
        ClassDesc declarer = ClassDesc.ofDescriptor(type(part(member, 0)).descriptorString());
        return MethodHandleDesc.of(DirectMethodHandleDesc.Kind.valueOf(kind, isInterface), declarer, name(member), descriptor(member));
    }

    private String name(int member) {
        return text(part(part(member, 1), 0));
    }

    private String descriptor(int member) {
        return text(part(part(member, 1), 1));
    }

    private int part(int index, int nth) {
        return u16(bytes, offsets[index] + 2 * nth);
    }

    private String text(int index) {
        try {
            return new DataInputStream(new ByteArrayInputStream(bytes, offsets[index], bytes.length)).readUTF();
        } catch (IOException malformed) {
            throw SeqwatchDryStop.OPAQUE;
        }
    }
}
