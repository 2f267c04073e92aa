//! Duration constraints on a live JVM. Every margin is wide, since the machine may be busy.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use seqwatch_testkit::jdks;

use crate::others::run_and_replay;
use crate::project::Project;

const PROGRAM: &str = r#"
import java.util.concurrent.CountDownLatch;

public class Main {
    static class Rates {
        boolean isWarm() throws InterruptedException {
            Thread.sleep(1500);
            return true;
        }

        void load() {}
    }

    static class Api {
        final Rates rates = new Rates();

        int quote(long millis) throws InterruptedException {
            if (millis < 0) new CountDownLatch(1).await();
            Thread.sleep(millis);
            rates.load();
            return 7;
        }
    }

    public static void main(String[] arguments) throws Exception {
        long millis = Long.parseLong(arguments[0]);
        Thread caller = new Thread(() -> {
            try {
                System.out.println(new Api().quote(millis));
            } catch (AssertionError | InterruptedException failure) {
                System.out.println("thrown");
            }
        }, "caller");
        caller.setDaemon(true);
        caller.start();
        // One that never returns is left behind, once the test has seen it reported.
        for (int n = 0; n < 600 && caller.isAlive() && !new java.io.File("seen").exists(); n++) caller.join(100);
    }
}
"#;

fn api(arrows: &str) -> Project {
    let project =
        Project::new(&[("Main.java", PROGRAM), ("quote.puml", &format!("@startuml Quote\n{arrows}\n@enduml\n"))]);
    project.compile(&jdks()[0], &["--release", "17"]);
    project
}

fn lines_of(child: &mut Child) -> impl Iterator<Item = String> + use<> {
    BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap)
}

const BOUNDED: &str = "[-> Api : quote(..)\n[<-- Api : returns {<= 100 ms}";

#[test]
fn a_late_call_is_one_violation_live_and_in_its_trace() {
    let project = api(BOUNDED);
    for jdk in jdks() {
        let late = run_and_replay(&project, jdk, &["-s", "quote.puml"], &["-cp", "classes", "Main", "400"]);
        assert_eq!(late.exits(1).violations("message"), ["Api.quote took longer than 100 ms"]);
        assert_eq!([&late.report["specs"][0]["checks"], &late.report["violations"][0]["count"]], [1, 1]);
    }
}

#[test]
fn a_call_that_never_returns_is_reported_while_the_program_runs() {
    let project = api(BOUNDED);
    for jdk in jdks() {
        let _ = fs::remove_file(project.path().join("seen"));
        let mut command = project.command(&["run", "-s", "quote.puml", "--"]);
        command.arg(jdk.home.join("bin/java")).args(["-cp", "classes", "Main", "-1"]);
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = lines_of(&mut child);
        // The stack is that of the thread that is stuck, which no report at the end of the run has.
        assert!(lines.any(|line| line.contains("CountDownLatch.await")));
        project.write("seen", "");
        assert!(lines.any(|line| line.contains("1 check, 1 violation")));
        assert_eq!(child.wait().unwrap().code(), Some(1));
    }
}

#[test]
fn the_late_call_throws_when_it_ends() {
    let options = ["-s", "quote.puml", "--on-violation", "throw"];
    let late = api(BOUNDED).run_java(&jdks()[0], &options, &["-cp", "classes", "Main", "400"]);
    assert_eq!(late.exits(1).stdout, "thrown\n");
}

#[test]
fn a_slow_query_counts_for_a_lower_bound_and_no_upper_one() {
    let project = api(
        "participant \"api: Api\" as api\n[-> api : quote(..) {1..1.4 s}\nnote over api : {api.rates.isWarm()}\napi -> Rates : load()",
    );
    let outcome =
        run_and_replay(&project, &jdks()[0], &["-s", "quote.puml", "--strict"], &["-cp", "classes", "Main", "0"]);
    assert_eq!(outcome.exits(0).verdicts(), ["held"]);
}

#[test]
fn the_time_scale_comes_from_a_flag_or_the_settings() {
    let (project, java) = (api(BOUNDED), ["-cp", "classes", "Main", "200"]);
    project.run_java(&jdks()[0], &["-s", "quote.puml", "--time-scale", "100", "--record", "run.trace"], &java).exits(0);
    project
        .seqwatch(&["check", "-s", "quote.puml", "--time-scale", "1.5", "run.trace"])
        .exits(1)
        .says("at most 150 ms");
    project.seqwatch(&["check", "-s", "quote.puml", "--time-scale", "0", "run.trace"]).exits(2).says("from 0.001");
    project.write("seqwatch.toml", "specs = [\"quote.puml\"]\ntime-scale = 100\n");
    project.seqwatch(&["check", "run.trace"]).exits(0);
    let agent = format!("-agentpath:{}", project.seqwatch(&["agent-path"]).stdout.trim());
    project.finish(jdks()[0].tool("java").arg(agent).args(java)).exits(0);
}

#[test]
fn a_trace_has_times_only_if_its_specs_need_them() {
    let project = api("[-> Api : quote(..)");
    project
        .run_java(&jdks()[0], &["-s", "quote.puml", "--record", "run.jsonl"], &["-cp", "classes", "Main", "0"])
        .exits(0);
    project.edit("quote.puml", "quote(..)", "quote(..) {<= 1 min}");
    let replayed = project.seqwatch(&["check", "-s", "quote.puml", "--json", "report.json", "run.jsonl"]);
    assert_eq!(replayed.says("no times").verdicts(), ["inconclusive"]);
}

#[cfg(unix)]
#[test]
fn a_stop_of_the_console_does_not_count() {
    let project = api("[-> Api : quote(..) {<= 1 s}");
    let mut command = project.command(&["debug", "-s", "quote.puml", "--"]);
    command.arg(jdks()[0].home.join("bin/java")).args(["-cp", "classes", "Main", "0"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) = (child.stdin.take().unwrap(), lines_of(&mut child));
    writeln!(input, "on enter Rates.load\ncontinue").unwrap();
    assert!(lines.any(|line| line.contains("Stopped on enter")));
    std::thread::sleep(std::time::Duration::from_millis(1500));
    writeln!(input, "continue").unwrap();
    drop(input);
    assert!(lines.any(|line| line.contains("1 spec: 1 held")));
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

const BESIDE: &str = r#"
public class Main {
    static class Api {
        void quote() throws InterruptedException { Thread.sleep(1000); }
    }

    static class Rates {
        boolean isWarm() throws InterruptedException {
            Thread.sleep(2500);
            return true;
        }

        void load() {}
    }

    public static void main(String[] arguments) throws Exception {
        Thread other = new Thread(new Rates()::load);
        other.start();
        while (other.getState() != Thread.State.TIMED_WAITING) Thread.sleep(5);
        new Api().quote();
        other.join();
    }
}
"#;

#[test]
fn a_bound_that_holds_only_because_another_thread_is_being_checked_is_inconclusive() {
    let contracts = "context Api::quote()\n  post: duration <= 500 ms\ncontext Rates::load()\n  pre: self.isWarm()\n";
    let diagram = "@startuml Quote\n[-> Api : quote() {<= 500 ms}\n@enduml\n";
    let project = Project::new(&[("Main.java", BESIDE), ("a.ocl", contracts), ("b.puml", diagram)]);
    project.compile(&jdks()[0], &[]);
    let outcome = run_and_replay(&project, &jdks()[0], &["-s", "a.ocl", "-s", "b.puml"], &["-cp", "classes", "Main"]);
    assert_eq!(outcome.says("other threads").verdicts(), ["inconclusive", "held", "inconclusive"]);
}
