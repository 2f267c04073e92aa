//! A recursion goes as deep when it is watched as when it is not.

use seqwatch_testkit::jdks;

use crate::project::{Outcome, Project};

/// It prints the depth that it reaches on the main thread, an ordinary one, and one with a size of its own.
const PROGRAM: &str = "public class Main {
    int depth;
    void descend() { depth++; descend(); }

    static void measure() {
        Main main = new Main();
        try { main.descend(); } catch (StackOverflowError expected) { System.out.println(main.depth); }
    }

    public static void main(String[] args) throws Exception {
        measure();
        for (long size : new long[] {0, 200_000}) {
            Thread thread = new Thread(null, Main::measure, \"deep\", size);
            thread.start();
            thread.join();
        }
    }
}";
/// No filter spares a machine's calls the stack that the core needs.
const MACHINE: &str = "@startuml\n' seqwatch: context Main\n[*] --> Deep\nDeep --> Deep : descend()\n@enduml\n";

fn depths(outcome: &Outcome) -> Vec<u32> {
    outcome.exits(0).stdout.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn on_every_kind_of_thread_however_the_jvm_is_started() {
    let project = Project::new(&[("Main.java", PROGRAM), ("deep.puml", MACHINE)]);
    project.compile(&jdks()[0], &[]);
    let agent = format!("-agentpath:{}=spec=deep.puml", project.seqwatch(&["agent-path"]).stdout.trim());
    // In the interpreter, a frame's size does not depend on when a compiler finishes.
    let java = ["-Xint", "-Xss300k", "-Xcheck:jni", "-cp", "classes", "Main"];
    for jdk in jdks() {
        let unwatched = depths(&project.finish(jdk.tool("java").args(java)));
        let assert_as_deep = |outcome: Outcome, first: usize| {
            let watched = depths(outcome.says("1 held"));
            assert!((first..3).all(|at| watched[at] >= unwatched[at]), "{watched:?} against {unwatched:?}");
            assert!(!outcome.stderr.contains("inconclusive"), "{}", outcome.stderr);
        };
        for through in [None, Some("env")] {
            let mut command = project.command(&["run", "-s", "deep.puml", "--"]);
            assert_as_deep(project.finish(command.args(through).arg(jdk.home.join("bin/java")).args(java)), 0);
        }
        // The main thread is older than an agent that the user loads.
        assert_as_deep(project.finish(jdk.tool("java").arg(&agent).args(java)), 1);
    }
}

#[test]
fn an_endless_recursion_overflows_a_large_stack_before_it_fills_a_small_heap() {
    let project = Project::new(&[("Main.java", PROGRAM), ("deep.puml", MACHINE)]);
    project.compile(&jdks()[0], &[]);
    let outcome = project.run_java(&jdks()[0], &["-s", "deep.puml"], &["-Xss16m", "-Xmx8m", "-cp", "classes", "Main"]);
    assert_eq!(depths(&outcome).len(), 3, "{}", outcome.stderr);
}
