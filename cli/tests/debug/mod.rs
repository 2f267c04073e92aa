//! `seqwatch debug`, with commands from a script or a pipe.

mod deaths;
#[cfg(target_os = "linux")]
mod terminal;

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use seqwatch_testkit::{Jdk, jdks};

use crate::project::{Outcome, Project, checkout};

const POSITIVE: &str = "context Account::deposit(amount : Integer)\n  pre positive: amount > 0\n";
const DEPOSIT: &str = r#"@startuml Deposit
participant "account: Account" as account
participant "entries: List" as entries
[-> account : deposit(?amount)
account -> entries : add(=amount)
note over account : do: if amount = 20 then signal twenty endif
@enduml
"#;
const LIFE: &str = "@startuml Life
' seqwatch: context Account
[*] --> Closed
Closed --> Open : open()
Open --> Open : deposit(..)
@enduml
";

/// The program is compiled once, for every JDK to run.
fn bank() -> Project {
    static CLASSES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
        let project = Project::new(&[("Main.java", include_str!("Main.java"))]);
        project.compile(&jdks()[0], &["-g", "--release", "17"]);
        let read = |name: &str| (name.to_owned(), fs::read(project.path().join(name)).expect("a class"));
        ["classes/Main.class", "classes/Main$Account.class"].map(read).into()
    });
    let project = Project::new(&[("positive.ocl", POSITIVE), ("deposit.puml", DEPOSIT), ("life.puml", LIFE)]);
    CLASSES.iter().for_each(|(name, bytes)| project.write(name, bytes));
    project
}

fn debug(project: &Project, jdk: &Jdk, options: &[&str]) -> Command {
    let mut command = project.command(&["debug", "--json", "report.json"]);
    command.args(options).arg("--").arg(jdk.home.join("bin/java")).args(["-cp", "classes", "Main"]);
    command
}

fn script(project: &Project, jdk: &Jdk, options: &[&str], commands: &str) -> Outcome {
    project.write("script.txt", commands);
    project.finish(&mut debug(project, jdk, &[options, &["--script", "script.txt"]].concat()))
}

#[track_caller]
fn says_in_order(outcome: &Outcome, texts: &[&str]) {
    texts.iter().fold(&*outcome.stderr, |rest, text| match rest.split_once(text) {
        Some((_, rest)) => rest,
        None => panic!("standard error lacks {text:?} in its place:\n{}", outcome.stderr),
    });
}

#[test]
fn runs_the_example_session() {
    let project = Project::example("console");
    for jdk in jdks() {
        jdk.compile([checkout().join("examples/login/Main.java")], &project.path().join("classes"), &["-g"]);
        let outcome = project.finish(&mut debug(&project, jdk, &["--script", "session.txt"]));
        assert_eq!(outcome.exits(1).stdout, "admitted: false\n".repeat(3));
        assert_eq!(outcome.report["violations"][0]["count"], 1);
        let (hit, stopped) = ("Hit breakpoint at Main.10.", "Stopped on catch $X.error.\n  at Authorizer.verify");
        let drawing = ["Login: violated", "\n> ", "verify(=user, =passwd)", "auth = Authorizer#", "user = 'ada'"];
        says_in_order(
            &outcome,
            &[&["Class Main loaded.", "Login diagram loaded.", hit], &drawing[..], &[stopped]].concat(),
        );
    }
}

#[test]
fn stops_at_lines_and_methods_and_shows_live_objects() {
    let commands = "
        on reach Account.15: { print 'adding', @amount, @half, balance }
        on exit Account.deposit(String): { print 'left with', @words }
        on reach Main.28
        continue
        $kept = @account
        print $kept.entries->select(entry | entry > 10)->sum(), account.balance + 1
        print let a = 1, b = 2 in a + b
        delete 1
        on enter Account.deposit(long)
        monitors
        continue
        where
        print @this.oclIsSame($kept), @amount";
    for jdk in jdks() {
        let outcome = script(&bank(), jdk, &[], commands);
        assert_eq!(outcome.exits(0).stdout, "refused\nbalance 59\n");
        says_in_order(
            &outcome,
            &[
                "adding 10 5.0 0\nadding 20 10.0 10\nadding 30 15.0 30\nHit breakpoint at Main.28.",
                "\n50 61\n3\n",
                "$kept = Account#",
                "Rule 2: on exit Account.deposit(String)\nRule 3: on reach Main.28\nRule 4:",
                "left with ten\nStopped on enter Account.deposit(long).",
                "  at Main$Account.deposit(Main.java:13)\n  at Main.lambda$main$0(Main.java:32)",
                "true -1\n",
            ],
        );
        assert!(!outcome.stderr.contains("adding -1"));
    }
}

#[test]
fn a_mistake_gives_a_message_and_leaves_the_program_stopped() {
    let mistakes = [
        ("contineu", "there is no command `contineu`"),
        ("print @acount", "there is no local `@acount` here; in scope: @args, @account"),
        ("print @this", "there is no `@this` in a static method"),
        ("print $none", "`$none` has no value yet"),
        ("print @account.balanse", "did you mean `balance`?"),
        ("print 1 +", "cannot evaluate `1 +`"),
        ("create $X Deposti()", "did you mean `Deposit`?"),
        ("create $X Deposit(1)", "cannot take 1 argument"),
        ("on enter Account.withdraw", "the class declares no such method"),
        ("on catch Nobody.error", "there is no spec `Nobody`"),
        ("load program Nowhere", "the program has no class `Nowhere`"),
        ("load diagram Nothing", "there is no diagram `Nothing`"),
        ("load spec broken.ocl", "the specs do not compile, so the earlier ones stay"),
        ("load spec unfit.ocl", "the specs do not fit the classes, so the earlier ones stay"),
        ("delete 9", "there is no rule 9"),
        ("print 'still at', @account.open", "still at false"),
        ("on reach Main.25: { $a = @nothing }\ncontinue", "Rule 2 failed"),
        ("print 'round', @round\ndelete 2", "round 1"),
    ];
    let project = bank();
    project.write("broken.ocl", "context Account inv: (");
    project.write("unfit.ocl", "context Account inv: debt = 0");
    let commands = format!("on reach Main.23\ncontinue\n{}", mistakes.map(|(command, _)| command).join("\n"));
    let outcome = script(&project, &jdks()[0], &["-s", "deposit.puml"], &commands);
    says_in_order(outcome.exits(0), &mistakes.map(|(_, message)| message));
    assert_eq!(outcome.verdicts(), ["held"]);
}

#[test]
fn steps_through_watched_events_and_catches_signals() {
    let commands = "step; display; step; step; on catch Deposit.twenty; continue; print @amount; quit; print 1";
    for jdk in jdks() {
        let outcome = script(&bank(), jdk, &["-s", "deposit.puml"], commands);
        assert_eq!(outcome.exits(0).stdout, "");
        says_in_order(
            &outcome,
            &[
                "Account.deposit(10) is called",
                "Deposit: open",
                "\n> ",
                "add(=amount)",
                "ArrayList.add(10) is called",
                "ArrayList.add returns",
                "Stopped on catch Deposit.twenty",
                "\n20\n",
                "The program has ended before the command `print 1`",
            ],
        );
        assert_eq!(outcome.verdicts(), ["held"]);
    }
}

#[test]
fn takes_and_drops_specs_in_the_middle_of_a_run() {
    let commands = "
        on reach Main.25; continue; continue
        load spec deposit.puml; load diagram Life; load spec positive.ocl
        continue; delete 1; continue
        print 'wrong', @amount
        delete spec positive.ocl";
    for jdk in jdks() {
        let outcome = script(&bank(), jdk, &["--on-violation", "break"], commands);
        says_in_order(outcome.exits(1), &["Life diagram loaded", "Account::deposit is violated.", "wrong -1"]);
        // The account was opened before its machine came, which must not take it for a closed one.
        assert_eq!(outcome.verdicts(), ["held", "unexercised", "violated"], "{}", outcome.stderr);
        assert_eq!(outcome.report["violations"].as_array().map(Vec::len), Some(1));
    }
}

#[test]
fn new_specs_wait_for_the_end_of_a_call_that_they_did_not_see_start() {
    let project = bank();
    project.write("sum.ocl", "context Account inv: balance = entries->sum()");
    for (trigger, is_inside) in [("reach Account.15", true), ("enter Account.deposit", false)] {
        let outcome =
            script(&project, &jdks()[0], &[], &format!("on {trigger}; continue; load spec sum.ocl; delete 1"));
        assert_eq!(outcome.exits(0).verdicts(), ["held"]);
        assert_eq!(outcome.stderr.contains("checked again once its open call"), is_inside, "{}", outcome.stderr);
    }
}

#[test]
fn reads_commands_from_a_pipe_and_through_a_launcher() {
    let project = bank();
    project.write("commands", "\u{feff}on reach Main.25: {\r\n  print 'round', @round\r\n}\r\nhelp step\r\n");
    let mut command = project.command(&[
        "debug",
        "-s",
        "life.puml",
        "--",
        "sh",
        "-c",
        "\"$0\" -cp classes Main; \"$0\" -cp classes Main",
    ]);
    command.arg(jdks()[0].home.join("bin/java"));
    let outcome = project.finish(command.stdin(fs::File::open(project.path().join("commands")).expect("the commands")));
    assert_eq!(outcome.exits(0).stdout, "refused\nbalance 59\n".repeat(2));
    says_in_order(&outcome, &["Run to the next call", "round 1\nround 2\nround 3\n"]);
    assert_eq!(outcome.stderr.matches("round 1").count(), 1);
}

#[test]
fn a_rule_whose_class_loads_without_its_method_is_called_out() {
    let outcome = script(&bank(), &jdks()[0], &[], "on enter Account.depsit\non enter Account.open: { }\ncontinue");
    outcome.exits(0).says("rule 1 cannot apply to Main$Account, which declares no such `depsit`");
    assert!(!outcome.stderr.contains("rule 2 cannot"), "{}", outcome.stderr);
}

#[test]
fn a_print_does_not_wait_for_a_lock_that_another_thread_holds() {
    let program = "public class Main {
        int count = 7;
        synchronized int size() { return count; }
        static void pause(Main main) {}
        public static void main(String[] args) throws Exception {
            Main main = new Main();
            Thread other = new Thread(() -> pause(main));
            synchronized (main) { other.start(); other.join(); }
        }
    }";
    let (project, jdk) = (Project::new(&[("Main.java", program)]), &jdks()[0]);
    project.compile(jdk, &["-g"]);
    let outcome = script(&project, jdk, &[], "on enter Main.pause\ncontinue\nprint @main.size()\ncontinue\n");
    outcome.exits(0).says("would have to wait for a lock");
}
