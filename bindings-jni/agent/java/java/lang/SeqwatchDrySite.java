package java.lang;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;

/**
 * An {@code invokedynamic} in a dry run. Making a lambda, joining strings and choosing a {@code case} by type run none of
 * the program's code, so those are linked a second time and called. A record's methods go through its fields.
 */
final class SeqwatchDrySite {
    private static final String CONCATENATION = "java.lang.invoke.StringConcatFactory";
    private static final String LAMBDA = "java.lang.invoke.LambdaMetafactory";
    private static final String SWITCH = "java.lang.runtime.SwitchBootstraps";

    private final SeqwatchDryClass owner;
    private final String parameters;
    private final char result;
    private final boolean isRecords;
    private final String bootstrap;
    /** Null if the site cannot be followed. */
    private final MethodHandle target;

    SeqwatchDrySite(SeqwatchDryClass owner, SeqwatchDryBootstraps bootstraps, int index, String name, String descriptor) {
        this.owner = owner;
        parameters = SeqwatchDryMethod.parameters(descriptor);
        result = SeqwatchDryMethod.result(descriptor);
        isRecords = owner.type.isRecord() && (name.equals("equals") && result == 'Z' || name.equals("hashCode") && result == 'I');
        String factory = "";
        MethodHandle linked = null;
        try {
            if (!isRecords) {
                Constructor<MethodHandles.Lookup> make = MethodHandles.Lookup.class.getDeclaredConstructor(Class.class);
                make.setAccessible(true);
                MethodHandles.Lookup lookup = make.newInstance(owner.type);
                List<Object> arguments = bootstraps.resolve(index, name, descriptor, lookup);
                MethodHandle link = (MethodHandle) arguments.remove(0);
                factory = lookup.revealDirect(link).getDeclaringClass().getName();
                if (factory.equals(CONCATENATION) || factory.equals(LAMBDA) || factory.equals(SWITCH)) {
                    MethodType type = MethodType.fromMethodDescriptorString(descriptor, owner.type.getClassLoader0());
                    // Objects are turned into strings before they are joined.
                    if (factory.equals(CONCATENATION)) type = type.erase().changeReturnType(String.class);
                    arguments.addAll(0, List.of(lookup, name, type));
                    linked = ((CallSite) link.invokeWithArguments(arguments)).dynamicInvoker();
                }
            }
        } catch (VirtualMachineError exhausted) {
            throw exhausted;
        } catch (Throwable unlinkable) {
            linked = null;
        }
        bootstrap = factory;
        target = linked;
    }

    /** Gives the new top of the stack. */
    int call(SeqwatchDryInterpreter run, int top) {
        int base = top - SeqwatchDryMethod.slots(parameters);
        if (isRecords) {
            int value = result == 'Z' ? recordEquals(run, base) ? 1 : 0 : recordHash(run, base);
            run.bits[base] = value;
            return base + 1;
        }
        if (target == null) throw SeqwatchDryStop.OPAQUE;
        Object[] arguments = new Object[parameters.length()];
        for (int nth = 0, slot = base; nth < arguments.length; slot += SeqwatchDryMethod.slots(parameters.charAt(nth++))) {
            char kind = parameters.charAt(nth);
            arguments[nth] = kind == 'L' ? run.references[slot] : SeqwatchDryArithmetic.box(kind, run.bits[slot]);
            if (kind == 'L' && bootstrap.equals(CONCATENATION)) arguments[nth] = text(run, arguments[nth], top);
        }
        run.heap.spend(50);
        Object value;
        try {
            value = target.invokeWithArguments(arguments);
        } catch (VirtualMachineError exhausted) {
            throw exhausted;
        } catch (Throwable thrown) {
            throw SeqwatchDryStop.OPAQUE;
        }
        if (result == 'L') run.references[base] = value;
        else run.bits[base] = (Integer) value;
        return base + 1;
    }

    /** A part of a concatenation, whose {@code toString} must not be the program's. */
    private static Object text(SeqwatchDryInterpreter run, Object part, int free) {
        if (part instanceof String text) run.heap.spendOn(text.length());
        boolean isBox = part instanceof Number && part.getClass().getPackageName().equals("java.lang");
        if (part == null || part instanceof String || part instanceof Character || part instanceof Boolean || isBox) return part;
        run.references[free] = part;
        run.invoke(SeqwatchDryClass.of(part.getClass()).resolve("toString()Ljava/lang/String;"), free);
        return run.references[free];
    }

    private boolean recordEquals(SeqwatchDryInterpreter run, int base) {
        Object one = run.references[base];
        Object other = run.references[base + 1];
        if (!owner.type.isInstance(other)) return false;
        for (SeqwatchDryClass.Field field : owner.fields) {
            if (Modifier.isStatic(field.flags)) continue;
            component(run, one, field, base);
            component(run, other, field, base + 1);
            run.invoke(SeqwatchDryClass.of(Objects.class).resolve(SeqwatchDryRun.EQUALS), base);
            if (run.bits[base] == 0) return false;
        }
        return true;
    }

    private int recordHash(SeqwatchDryInterpreter run, int base) {
        Object record = run.references[base];
        int hash = 0;
        for (SeqwatchDryClass.Field field : owner.fields) {
            if (Modifier.isStatic(field.flags)) continue;
            component(run, record, field, base);
            run.invoke(SeqwatchDryClass.of(Objects.class).resolve(SeqwatchDryRun.HASH_CODE), base);
            hash = 31 * hash + (int) run.bits[base];
        }
        return hash;
    }

    /** A primitive component is compared and hashed as its box is. */
    private static void component(SeqwatchDryInterpreter run, Object record, SeqwatchDryClass.Field field, int slot) {
        run.read(record, field.offset, field.kind, slot);
        if (field.kind != 'L') run.references[slot] = SeqwatchDryArithmetic.box(field.kind, run.bits[slot]);
    }
}
