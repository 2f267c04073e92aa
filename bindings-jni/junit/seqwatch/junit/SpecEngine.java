package seqwatch.junit;

import java.io.File;
import java.util.List;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.ExecutionRequest;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.reporting.ReportEntry;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.descriptor.EngineDescriptor;
import org.junit.platform.engine.support.descriptor.FilePosition;
import org.junit.platform.engine.support.descriptor.FileSource;

/**
 * Checks the JVM against the specs of {@code seqwatch.toml}, and shows each spec as a test after the other engines' tests.
 * JUnit's launcher finds it on the class path.
 */
public final class SpecEngine implements TestEngine {
    /** Loads the agent. The launcher makes its engines before it does anything else. */
    public SpecEngine() {
        Agent.connect();
    }

    @Override
    public String getId() {
        return "seqwatch";
    }

    /** It finds nothing, so that a build still notices when its filters leave no test. The specs are added as it runs. */
    @Override
    public TestDescriptor discover(EngineDiscoveryRequest request, UniqueId id) {
        return new EngineDescriptor(id, "seqwatch");
    }

    @Override
    public void execute(ExecutionRequest request) {
        TestDescriptor engine = request.getRootTestDescriptor();
        EngineExecutionListener listener = request.getEngineExecutionListener();
        listener.executionStarted(engine);
        // A suite runs every engine once more inside itself.
        List<Agent.Spec> specs = engine.getUniqueId().getSegments().size() == 1 ? Agent.news() : List.of();
        if (!specs.isEmpty()) {
            TestDescriptor group = add(engine, new Specs(engine.getUniqueId()), listener);
            listener.executionStarted(group);
            for (Agent.Spec spec : specs) report(add(group, new SpecTest(group, spec), listener), spec, listener);
            listener.executionFinished(group, TestExecutionResult.successful());
        }
        listener.executionFinished(engine, TestExecutionResult.successful());
    }

    private static TestDescriptor add(TestDescriptor parent, TestDescriptor child, EngineExecutionListener listener) {
        parent.addChild(child);
        listener.dynamicTestRegistered(child);
        return child;
    }

    private static void report(TestDescriptor test, Agent.Spec spec, EngineExecutionListener listener) {
        if (spec.result().equals("skipped")) {
            listener.executionSkipped(test, spec.text());
            return;
        }
        listener.executionStarted(test);
        if (spec.result().equals("passed")) {
            if (!spec.text().isBlank()) listener.reportingEntryPublished(test, ReportEntry.from("coverage", spec.text()));
            listener.executionFinished(test, TestExecutionResult.successful());
        } else {
            AssertionError failure = new AssertionError(spec.text());
            failure.setStackTrace(new StackTraceElement[0]);
            listener.executionFinished(test, TestExecutionResult.failed(failure));
        }
    }

    private static final class SpecTest extends AbstractTestDescriptor {
        /** Surefire would take a spec that held in one fork and failed in another for a flaky test, if it had one name. */
        SpecTest(TestDescriptor group, Agent.Spec spec) {
            super(group.getUniqueId().append("spec", String.valueOf(group.getChildren().size())),
                spec.hasFailed() ? spec.name() + " fails" : spec.name(), source(spec));
        }

        /** Null for a bundled spec. */
        private static TestSource source(Agent.Spec spec) {
            File file = new File(spec.file());
            return file.isFile() && spec.line() > 0 ? FileSource.from(file, FilePosition.from(spec.line())) : null;
        }

        @Override
        public Type getType() {
            return Type.TEST;
        }
    }
}
