//! Recording real JVMs, and `check` and `convert` on what they leave.

mod tapes;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use seqwatch_testkit::jdks;

use crate::project::{Outcome, Project, checkout};

const BANK: &str = r#"
package bank;

public class Main {
    static class Account {
        int balance;
        String password = "hunter2";
        char[] key = {'ж'};
        java.util.List<Integer> history = new java.util.ArrayList<>();
        synchronized void deposit(int amount) { balance += amount; }
        synchronized void freeze() {}
        synchronized void thaw() {}
        void enter() { balance++; Thread.yield(); }
        void leave() { balance--; }
        boolean admits(String guess) { return password.equals(guess); }
    }

    static class Teller {
        void pay(Account account, String guess, int amount) {
            if (account.admits(guess)) account.deposit(amount);
        }
    }

    public static void main(String[] args) throws Exception {
        Account account = new Account();
        int count = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "pay" -> new Teller().pay(account, "hunter2", count);
            case "many" -> { for (int i = 0; i < count; i++) account.deposit(1 + i * 7919 % 1000); }
            case "hang" -> {
                account.deposit(-1);
                account.freeze();
                for (int i = 0; i < count; i++) account.deposit(1);
                System.out.println(ProcessHandle.current().pid());
                Thread.sleep(60_000);
            }
            case "race" -> {
                Thread[] threads = new Thread[4];
                var unguarded = new java.util.concurrent.atomic.AtomicReference<>(new Account());
                for (int t = 0; t < threads.length; t++) {
                    threads[t] = new Thread(() -> {
                        for (int i = 0; i < count; i++) {
                            account.freeze();
                            Thread.yield();
                            account.thaw();
                            account.deposit(i % 3 - 1);
                            Account shared = unguarded.get();
                            shared.enter();
                            shared.leave();
                            if (i % 2 == 0) unguarded.set(new Account());
                            if (i % 300 == 0) { shared.enter(); System.gc(); }
                        }
                        account.freeze();
                    });
                    threads[t].start();
                }
                for (Thread thread : threads) thread.join();
            }
            default -> {}
        }
        System.out.println("done");
    }
}"#;
const DEPOSIT: &str = "context Account::deposit(amount : Integer)
  pre: amount > 0
  post: balance = balance@pre + amount";
const FROZEN: &str = "@startuml
' seqwatch: context Account
' seqwatch: must-end-in Open
[*] --> Open
Open --> Frozen : freeze()
Frozen --> Open : thaw()
@enduml";
const PAYMENT: &str = r#"@startuml
actor user
participant "t: Teller" as t
participant "a: Account" as a
user -> t : pay(?a, ?guess, ?amount)
t -> a : admits(=guess)
t -> a : deposit(=amount)
@enduml"#;

fn bank() -> Project {
    let project = Project::new(&[("Main.java", BANK), ("deposit.ocl", DEPOSIT), ("frozen.puml", FROZEN)]);
    project.write("payment.puml", PAYMENT);
    project.compile(&jdks()[0], &["--release", "17"]);
    project
}

fn words(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

fn run(project: &Project, options: &str, arguments: &str) -> Outcome {
    project.run_java(&jdks()[0], &words(options), &words(&format!("-cp classes bank.Main {arguments}")))
}

fn check(project: &Project, arguments: &str) -> Outcome {
    project.seqwatch(&words(&format!("check --json report.json {arguments}")))
}

/// `seqwatch run OPTIONS -- sh -c SCRIPT`, in which `$JAVA` starts the bank.
fn run_script(project: &Project, options: &str, script: &str) -> Command {
    let mut command = project.command(&words(&format!("run --json report.json {options} -- sh -c")));
    let java = jdks()[0].home.join("bin/java");
    command.arg(script).env("JAVA", format!("{} -XX:-UsePerfData -cp classes bank.Main", java.display()));
    command
}

#[test]
fn racing_threads_replay_to_the_very_same_report() {
    let project = bank();
    project.write("room.puml", FROZEN.replace("freeze", "enter").replace("thaw", "leave"));
    project.write("enter.ocl", "context Account::enter() post: balance = balance@pre + 1");
    for (jdk, trace) in jdks().iter().zip(["run.trace", "run.jsonl"].into_iter().cycle()) {
        let specs = "-s deposit.ocl -s frozen.puml -s room.puml -s enter.ocl";
        let live = project.run_java(
            jdk,
            &words(&format!("{specs} --record {trace}")),
            &words("-cp classes bank.Main race 500"),
        );
        live.exits(1).says("violation: Account::deposit").says("violation: frozen");
        assert_eq!(check(&project, &format!("{specs} {trace}")).exits(1).report, live.report);
    }
}

#[test]
fn a_killed_jvm_leaves_its_findings_and_raises_no_false_alarm() {
    let project = bank();
    let mut command = run_script(&project, "-s deposit.ocl -s frozen.puml --record run.trace", "exec $JAVA hang 50");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let pid = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    // Fifty calls do not fill a frame, so only the clock gets them into the file.
    let flushed = (0..200).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        check(&project, "-s deposit.ocl run.trace").report["specs"][0]["checks"] == 101
    });
    assert!(Command::new("sh").args(["-c", &format!("kill -9 {pid}")]).status().unwrap().success());
    child.wait().unwrap();
    assert!(flushed);
    let replayed = check(&project, "-s deposit.ocl -s frozen.puml run.trace");
    assert_eq!(replayed.exits(1).says("was cut short").says("run.trace").verdicts(), ["violated", "held"]);
    check(&project, "-s frozen.puml run.trace").exits(3);
}

#[test]
fn a_full_disk_stops_the_recording_and_nothing_else() {
    let project = bank();
    let live = project.finish(&mut run_script(
        &project,
        "-s deposit.ocl --record run.trace",
        "ulimit -f 100; $JAVA many 20000",
    ));
    assert_eq!(live.exits(3).says("the recording is incomplete").stdout, "done\n");
    assert_eq!(live.report["specs"][0]["checks"], 40_000);
    let replayed = check(&project, "-s deposit.ocl run.trace");
    assert_eq!(replayed.exits(3).says("was cut short").verdicts(), ["held"]);
    run(&project, "-s deposit.ocl --record run.trace/below", "pay 1").exits(2).says("cannot write run.trace/below");
}

#[test]
fn a_call_with_a_field_takes_under_16_bytes_an_event() {
    let project = bank();
    run(&project, "-s deposit.ocl --record run.trace", "many 20000").exits(0);
    assert!(fs::metadata(project.path().join("run.trace")).unwrap().len() < 16 * 40_000);
    assert_eq!(check(&project, "-s deposit.ocl run.trace").exits(0).report["specs"][0]["checks"], 40_000);
}

#[test]
fn each_jvm_of_a_command_has_its_own_trace_and_check_reads_them_all() {
    let project = bank();
    project.write("run.jvm7.trace", "from an earlier run");
    let script = "$JAVA idle 0; $JAVA pay 1; $JAVA pay -1 & $JAVA pay -2; wait";
    let live = project.finish(&mut run_script(&project, "-s deposit.ocl --record run.trace", script));
    live.exits(1).says("recorded run.trace, run.jvm2.trace, run.jvm3.trace;");
    for traces in ["run.trace", "run.jvm2.trace ./run.trace run.jvm3.trace"] {
        let replayed = check(&project, &format!("-s deposit.ocl {traces}"));
        assert_eq!(replayed.exits(1).report["specs"], live.report["specs"]);
    }
}

#[test]
fn specs_written_after_a_watch_are_checked_or_say_what_is_missing() {
    let project = bank();
    run(&project, "--record run.trace --watch bank.*", "pay 5").exits(0);
    fs::remove_dir_all(project.path().join("classes")).unwrap();
    assert_eq!(check(&project, "-s deposit.ocl -s payment.puml run.trace").exits(0).verdicts(), ["held", "held"]);
    project.edit("payment.puml", "=amount", "=amount + 1");
    check(&project, "-s payment.puml run.trace").exits(1).says("expected 6, got 5").says("Teller.pay(Main.java:");

    project.write("history.ocl", "context Account inv: history->size() < 9");
    project.write("list.ocl", "context java.util.ArrayList::clear() post: isEmpty()");
    let replayed = check(&project, "--strict -s history.ocl -s list.ocl run.trace");
    assert_eq!(replayed.exits(3).verdicts(), ["inconclusive", "inconclusive"]);
    replayed.says("history").says("not recorded: the ").says("ArrayList");
}

#[test]
fn a_call_that_was_not_watched_is_not_taken_for_one_that_was_not_made() {
    let project = bank();
    run(&project, "--record run.trace --watch Teller --watch shop.*", "pay 5")
        .exits(0)
        .says("no type that `shop.*` watches");
    let replayed = check(&project, "-s payment.puml run.trace");
    assert_eq!(replayed.exits(3).says("not recorded: ").says("Account").verdicts(), ["inconclusive"]);
}

#[test]
fn a_gap_in_a_trace_is_held_against_the_spec_that_has_it_and_no_other() {
    let project = bank();
    run(&project, "-s payment.puml --record run.trace", "pay 5").exits(0);
    project.write("defs.ocl", "context Teller def: limit : Integer = 9");
    project.write("more.puml", PAYMENT.replace("@enduml", "t -> a : freeze()\n@enduml"));
    let replayed = check(&project, "-s defs.ocl -s payment.puml -s more.puml run.trace");
    assert_eq!(replayed.says("the calls that Teller makes").verdicts(), ["held", "inconclusive"]);

    run(&project, "--record run.trace --watch bank.*", "pay 5").exits(0);
    let rule = "participant \":Account\" as a\nparticipant \":Teller\" as t\ngroup neg\na -> t : _(..)\nend";
    project.write("rule.puml", format!("@startuml\n{rule}\n@enduml"));
    assert_eq!(check(&project, "--strict -s rule.puml run.trace").exits(0).verdicts(), ["held"]);
}

#[test]
fn redacted_values_are_checked_in_the_run_and_absent_from_the_trace() {
    let project = bank();
    project.write("secret.ocl", "context Account inv: password.toUpperCase().size() > 3 inv: key->notEmpty()");
    let options = "-s secret.ocl --record run.jsonl --watch bank.*";
    let trace = || fs::read_to_string(project.path().join("run.jsonl")).unwrap();
    run(&project, options, "pay 5").exits(0);
    assert!(trace().contains("hunter2") && trace().contains('ж'));
    let live = run(&project, &format!("{options} --redact password --redact Account.key --redact Teller.pay"), "pay 5");
    assert_eq!(live.exits(0).verdicts(), ["held"]);
    assert!(!trace().to_lowercase().contains("hunter2") && !trace().contains('ж'), "{}", trace());
    assert_eq!(check(&project, "-s secret.ocl run.jsonl").says("password").verdicts(), ["inconclusive"]);
}

#[test]
fn convert_goes_both_ways_and_a_damaged_trace_is_refused_with_its_offset() {
    let samples = checkout().join("core/trace/src/tests/samples");
    let (project, mut binary) =
        (Project::new(&[("deposit.ocl", DEPOSIT)]), fs::read(samples.join("v1.trace")).unwrap());
    project.write("a.trace", &binary);
    for step in ["a.trace b.jsonl", "b.jsonl c.trace", "c.trace d.json"] {
        project.seqwatch(&words(&format!("convert {step}"))).exits(0);
    }
    let lines = project.seqwatch(&["convert", "c.trace"]).stdout;
    assert!(lines.lines().skip(1).eq(fs::read_to_string(samples.join("v1.jsonl")).unwrap().lines().skip(1)));
    let chrome: serde_json::Value = serde_json::from_slice(&fs::read(project.path().join("d.json")).unwrap()).unwrap();
    assert_eq!(chrome[0]["name"], "Stack.new");
    project.seqwatch(&words("convert a.trace ./a.trace")).exits(2).says("would overwrite");

    binary[100] ^= 1;
    project.write("a.trace", &binary);
    check(&project, "-s deposit.ocl a.trace").exits(2).says("a.trace: byte offset 12: the trace is corrupt");
    check(&project, "-s deposit.ocl deposit.ocl").exits(2).says("not a seqwatch trace");
    check(&project, "-s deposit.ocl none.trace").exits(2).says("cannot read none.trace");
}

#[test]
fn the_example_in_the_manual_is_a_trace() {
    let manual = fs::read_to_string(checkout().join("docs/trace-format.md")).unwrap();
    let example = manual.split("```json\n").nth(1).unwrap().split("```").next().unwrap();
    let project =
        Project::new(&[("run.jsonl", example), ("a.ocl", "context Stack::push(x : String) post: items->last() = x")]);
    assert_eq!(check(&project, "-s a.ocl run.jsonl").exits(0).verdicts(), ["held"]);
}

#[test]
fn a_thread_is_named_even_if_nothing_goes_wrong_on_it() {
    let project = bank();
    run(&project, "-s payment.puml --record run.jsonl", "pay 1").exits(0);
    let trace = fs::read_to_string(project.path().join("run.jsonl")).unwrap();
    assert_eq!(trace.matches(r#"{"ask":"thread_name","is":"main"}"#).count(), 1, "{trace}");
}

#[test]
fn recording_hides_no_fault_and_invents_none_where_a_query_makes_objects() {
    let java = "import java.util.*;
        class Row { Row(int id) {} }
        class Rows extends AbstractList<Row> {
            List<Integer> ids = new ArrayList<>(List.of(1, 2));
            public int size() { return ids.size(); }
            public Row get(int at) { return new Row(ids.get(at)); }
            public Row remove(int at) { return new Row(ids.remove(at)); }
        }
        class Miscounted extends AbstractCollection<String> {
            public int size() { return 3; }
            public Iterator<String> iterator() { return List.of(\"a\").iterator(); }
        }
        class Main { public static void main(String[] args) { new Rows().remove(0); new Miscounted().size(); } }";
    let project = Project::new(&[("Main.java", java)]);
    project.compile(&jdks()[0], &[]);
    let plain = project.run(&jdks()[0], &["-s", "jdk:contracts"]);
    assert_eq!(plain.exits(1).says("countsElements").violations("message").len(), 1);
    for trace in ["run.trace", "run.jsonl"] {
        let recorded = project.run(&jdks()[0], &["-s", "jdk:contracts", "--record", trace]);
        assert_eq!(recorded.violations("spec"), plain.violations("spec"));
        assert_eq!(check(&project, &format!("-s jdk:contracts {trace}")).report, recorded.report);
    }
}

#[test]
fn watched_threads_raise_no_false_alarm_in_a_later_contract() {
    let java = "class Counter { int n; void raise() { synchronized (this) { n++; } } }
        class Main { public static void main(String[] args) {
            Counter counter = new Counter();
            for (int t = 0; t < 3; t++) new Thread(() -> { for (int i = 0; i < 5000; i++) counter.raise(); }).start();
        } }";
    let project = Project::new(&[("Main.java", java), ("a.ocl", "context Counter::raise() post: n = n@pre + 1")]);
    project.compile(&jdks()[0], &[]);
    project.run(&jdks()[0], &words("--record run.trace --watch Counter")).exits(0);
    assert!(check(&project, "-s a.ocl run.trace").exits(0).report["specs"][0]["checks"].as_u64() > Some(0));
}

#[test]
fn no_trace_or_report_is_written_over_a_spec() {
    let project = Project::new(&[("deposit.ocl", DEPOSIT)]);
    for line in ["run --record deposit.ocl -s ./deposit.ocl -- java", "check --json deposit.ocl -s deposit.ocl a.trace"]
    {
        project.seqwatch(&words(line)).exits(2).says("would be overwritten");
        assert_eq!(fs::read_to_string(project.path().join("deposit.ocl")).unwrap(), DEPOSIT);
    }
}
