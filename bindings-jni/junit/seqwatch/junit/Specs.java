package seqwatch.junit;

import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.descriptor.ClassSource;

/** What holds the specs' tests. It poses as a class, since Surefire drops the result of a test whose parent has no class's name. */
final class Specs extends AbstractTestDescriptor {
    Specs(UniqueId engine) {
        super(engine.append("group", "specs"), Specs.class.getName(), ClassSource.from(Specs.class));
    }

    @Override
    public Type getType() {
        return Type.CONTAINER;
    }
}
