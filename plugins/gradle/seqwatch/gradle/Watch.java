package seqwatch.gradle;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.gradle.api.Action;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.file.Directory;
import org.gradle.api.provider.Provider;
import org.gradle.api.specs.Spec;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.testing.Test;
import seqwatch.command.Command;

/**
 * Gives the agent to the JVMs of a test task. The specs become inputs of the task and its reports an output, so a task that is up
 * to date, or comes from the build cache, still has its part in the verdicts.
 *
 * <p>Gradle tells actions apart by their classes and stores them in the configuration cache, so none is a lambda.
 */
final class Watch {
    private Watch() {}

    static Provider<Directory> reports(Test test) {
        return test.getProject().getLayout().getBuildDirectory().dir("seqwatch-reports/" + test.getName());
    }

    static void add(Test test, Project root, Provider<List<String>> verb, Provider<TestRuns> runs) {
        File folder = root.getProjectDir();
        Provider<List<String>> inputs = root.getProviders().of(SpecInputs.class, it -> it.getParameters().getRoot().set(folder));
        test.getInputs().property("seqwatch.verb", verb);
        test.getInputs().property("seqwatch.inputs", inputs);
        test.getInputs().files(inputs.map(new SpecInputs.Files(folder))).withPropertyName("seqwatch.specs").withPathSensitivity(PathSensitivity.NONE);
        test.getOutputs().dir(reports(test)).withPropertyName("seqwatch.reports");
        test.getOutputs().doNotCacheIf("a trace holds the program's values", new Records(verb, inputs));
        test.usesService(runs);
        test.onlyIf(new Turn(runs, false));
        test.doFirst(new Begin(folder, verb, reports(test), runs));
        test.doLast(new End(runs));
    }

    /** A condition that always holds, and notes how far Gradle has got through the task's conditions. */
    static final class Turn implements Spec<Task> {
        private final Provider<TestRuns> runs;
        private final boolean isReached;

        /** {@code isReached} is for the last of the conditions. */
        Turn(Provider<TestRuns> runs, boolean isReached) {
            this.runs = runs;
            this.isReached = isReached;
        }

        @Override
        public boolean isSatisfiedBy(Task task) {
            runs.get().consider(task.getPath(), isReached);
            return true;
        }
    }

    private static final class Records implements Spec<Task> {
        private final Provider<List<String>> verb;
        private final Provider<List<String>> inputs;

        Records(Provider<List<String>> verb, Provider<List<String>> inputs) {
            this.verb = verb;
            this.inputs = inputs;
        }

        @Override
        public boolean isSatisfiedBy(Task task) {
            return !verb.get().get(0).equals("run") || Command.isRecorded(inputs.get());
        }
    }

    private static final class Begin implements Action<Task> {
        private final File root;
        private final Provider<List<String>> verb;
        private final Provider<Directory> reports;
        private final Provider<TestRuns> runs;

        Begin(File root, Provider<List<String>> verb, Provider<Directory> reports, Provider<TestRuns> runs) {
            this.root = root;
            this.verb = verb;
            this.reports = reports;
            this.runs = runs;
        }

        @Override
        public void execute(Task task) {
            try {
                Test test = (Test) task;
                // They come only now, since a build script may have replaced all that the task had before.
                test.jvmArgs(new Command(root, verb.get()).before(reports.get().getAsFile(), test.getAllJvmArgs()));
                // `seqwatch lsp` finds the libraries by this, as it does by Surefire's reports in a Maven build.
                Files.writeString(test.getTemporaryDir().toPath().resolve("seqwatch.classpath"), test.getClasspath().getAsPath());
                runs.get().begin(task.getPath());
            } catch (IOException unable) {
                runs.get().refuse(task.getPath());
                throw Judge.unchecked(unable);
            }
        }
    }

    private static final class End implements Action<Task> {
        private final Provider<TestRuns> runs;

        End(Provider<TestRuns> runs) {
            this.runs = runs;
        }

        @Override
        public void execute(Task task) {
            runs.get().pass(task.getPath());
        }
    }
}
