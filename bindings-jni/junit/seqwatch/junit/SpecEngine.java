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

    @Override
    public TestDescriptor discover(EngineDiscoveryRequest request, UniqueId id) {
        EngineDescriptor engine = new EngineDescriptor(id, "seqwatch");
        TestDescriptor group = new Specs(id);
        engine.addChild(group);
        List<Agent.Spec> specs = specs(false);
        for (int at = 0; at < specs.size(); at++) group.addChild(new SpecTest(group.getUniqueId(), at, specs.get(at)));
        return engine;
    }

    @Override
    public void execute(ExecutionRequest request) {
        TestDescriptor engine = request.getRootTestDescriptor();
        EngineExecutionListener listener = request.getEngineExecutionListener();
        listener.executionStarted(engine);
        List<Agent.Spec> specs = specs(true);
        boolean hasFailure = specs.stream().anyMatch(Agent.Spec::hasFailed);
        TestDescriptor group = child(engine, new Specs(engine.getUniqueId()), hasFailure, listener);
        if (group != null) {
            listener.executionStarted(group);
            for (int at = 0; at < specs.size(); at++) {
                Agent.Spec spec = specs.get(at);
                TestDescriptor test = child(group, new SpecTest(group.getUniqueId(), at, spec), spec.hasFailed(), listener);
                if (test != null) report(test, spec, listener);
            }
            listener.executionFinished(group, TestExecutionResult.successful());
        }
        listener.executionFinished(engine, TestExecutionResult.successful());
    }

    /** Null if a filter has taken the child out, unless it must show all the same, as a failure must. */
    private static TestDescriptor child(TestDescriptor parent, TestDescriptor child, boolean mustShow, EngineExecutionListener listener) {
        TestDescriptor planned = parent.findByUniqueId(child.getUniqueId()).orElse(null);
        if (planned != null || !mustShow) return planned;
        parent.addChild(child);
        listener.dynamicTestRegistered(child);
        return child;
    }

    private static List<Agent.Spec> specs(boolean areShown) {
        try {
            return Agent.specs(areShown);
        } catch (Refusal refusal) {
            return List.of(new Agent.Spec("the start of the agent", "", 0, "failed", refusal.getMessage()));
        }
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
        SpecTest(UniqueId group, int position, Agent.Spec spec) {
            super(group.append("spec", position + " " + spec.name()), spec.name(), source(spec));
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
