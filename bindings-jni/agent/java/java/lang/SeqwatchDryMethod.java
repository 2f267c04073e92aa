package java.lang;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.vm.annotation.DontInline;

/** A method for a dry run, with the bytecode that the JVM has for it now. */
final class SeqwatchDryMethod {
    final SeqwatchDryClass owner;
    final String name;
    /** The name and the descriptor. */
    final String signature;
    /** Its {@code jmethodID}. */
    final long id;
    /** The kind of each parameter, as in {@link SeqwatchDryClass.Field#kind}. */
    final String parameters;
    final char result;
    /** What the receiver and the arguments take of the operand stack. */
    final int argumentSlots;
    /** Probes do nothing while a query runs. */
    final boolean isProbe;
    /** Its name in {@link SeqwatchDryNatives}, if it is not to be interpreted. */
    final String builtIn;
    private final int flags;
    private Body body;

    static final class Body {
        private static final int MOST_RECEIVERS = 4;

        final byte[] code;
        final int locals;
        final SeqwatchDryPool pool;
        private final boolean isLeaf;
        /** By the place of a virtual call, the classes that it has last met. Threads may lose each other's entries. */
        private SeqwatchReads.Known[][] receivers;

        private Body(byte[] fetched, SeqwatchDryPool pool) {
            code = java.util.Arrays.copyOfRange(fetched, 2, fetched.length);
            locals = SeqwatchDryPool.u16(fetched, 0);
            this.pool = pool;
            isLeaf = callsOnlyProbes();
        }

        void noteReceiver(int pc, Class<?> type) {
            SeqwatchReads.Known[][] all = receivers;
            if (all == null) receivers = all = new SeqwatchReads.Known[code.length][];
            SeqwatchReads.Known[] met = all[pc];
            if (met == null) all[pc] = met = new SeqwatchReads.Known[MOST_RECEIVERS];
            for (SeqwatchReads.Known known : met) {
                if (known != null && known.get() == type) return;
            }
            System.arraycopy(met, 0, met, 1, met.length - 1);
            met[0] = new SeqwatchReads.Known(type, -1);
        }

        List<Class<?>> receiversAt(int pc) {
            List<Class<?>> types = new ArrayList<>();
            SeqwatchReads.Known[][] all = receivers;
            SeqwatchReads.Known[] met = all == null ? null : all[pc];
            for (int nth = 0; met != null && nth < met.length; nth++) {
                SeqwatchReads.Known known = met[nth];
                Class<?> type = known == null ? null : known.get();
                if (type != null) types.add(type);
            }
            return types;
        }

        private boolean callsOnlyProbes() {
            for (int pc = 0; pc < code.length; ) {
                int op = code[pc] & 0xff;
                int length = op == 184 && pool.isProbe(SeqwatchDryPool.u16(code, pc + 1)) ? 3 : length(op);
                if (length == 0) return false;
                pc += length;
            }
            return true;
        }

        /** 0 for calls, stores to the heap, {@code monitorenter}, and the instructions that are rare or vary in length. */
        private static int length(int op) {
            if (op == 16 || op == 18 || op >= 21 && op <= 25 || op >= 54 && op <= 58) return 2;
            if (op == 17 || op == 19 || op == 20 || op == 132 || op >= 153 && op <= 167 || op == 178 || op == 180) return 3;
            if (op >= 79 && op <= 86) return 0;
            if (op == 192 || op == 193 || op == 198 || op == 199) return 3;
            return op < 153 || op >= 172 && op <= 177 || op == 190 || op == 191 ? 1 : 0;
        }
    }

    SeqwatchDryMethod(SeqwatchDryClass owner, String name, String descriptor, int flags, long id) {
        this.owner = owner;
        this.name = name;
        this.flags = flags;
        this.id = id;
        signature = name.concat(descriptor);
        parameters = parameters(descriptor);
        result = result(descriptor);
        argumentSlots = slots(parameters) + (is(Modifier.STATIC) ? 0 : 1);
        boolean isJdks = owner.type.getClassLoader0() == null;
        isProbe = isJdks && owner.type.getName().startsWith("java.lang.Seqwatch");
        builtIn = isJdks ? SeqwatchDryNatives.nameOf(owner.type, name, descriptor, is(Modifier.NATIVE)) : null;
    }

    /** The number of locals in two bytes, and then the bytecode. Null for a method that has none. */
    private static native byte[] code(long id);

    static char kind(char letter) {
        return letter == '[' ? 'L' : letter;
    }

    static char result(String descriptor) {
        return kind(descriptor.charAt(descriptor.lastIndexOf(')') + 1));
    }

    static String parameters(String descriptor) {
        StringBuilder kinds = new StringBuilder();
        for (int at = 1; descriptor.charAt(at) != ')'; at++) {
            kinds.append(kind(descriptor.charAt(at)));
            while (descriptor.charAt(at) == '[') at++;
            if (descriptor.charAt(at) == 'L') at = descriptor.indexOf(';', at);
        }
        return kinds.toString();
    }

    static int slots(char kind) {
        return kind == 'V' ? 0 : kind == 'J' || kind == 'D' ? 2 : 1;
    }

    static int slots(String kinds) {
        int slots = 0;
        for (int at = 0; at < kinds.length(); at++) slots += slots(kinds.charAt(at));
        return slots;
    }

    /** Whether it has any of the modifiers. */
    boolean is(int modifiers) {
        return (flags & modifiers) != 0;
    }

    /** The method that a call of this one runs. */
    @DontInline
    SeqwatchDryMethod on(Object receiver) {
        if (is(Modifier.STATIC)) return this;
        Class<?> type = receiver.getClass();
        return type == owner.type || is(Modifier.PRIVATE | Modifier.FINAL) ? this : SeqwatchDryClass.of(type).select(this);
    }

    /** Whether it takes no lock, changes nothing and calls nothing. */
    boolean isLeaf() {
        return !is(Modifier.SYNCHRONIZED | Modifier.NATIVE) && body().isLeaf;
    }

    @DontInline
    Body body() {
        Body known = body;
        int version = owner.version();
        if (known != null && known.pool.version == version) return known;
        byte[] fetched = is(Modifier.NATIVE | Modifier.ABSTRACT) ? null : code(id);
        SeqwatchDryPool pool = owner.pool(version);
        if (fetched == null || owner.version() != version) throw SeqwatchDryStop.OPAQUE;
        return body = new Body(fetched, pool);
    }

    /** An identity hash code would change those that the program's objects get. */
    @Override
    public int hashCode() {
        return signature.hashCode();
    }

    @Override
    public boolean equals(Object other) {
        return this == other;
    }
}
