//! Machines whose state is a field, and states that must be left in time.

use seqwatch_testkit::{class_path, jdks, maven_class_path};

use crate::project::{Outcome, Project};

const ORDER: &str = "state Open {
  [*] --> New
  New --> Paid : the customer pays [within a week] / paidAt := now()
}
state \"In transit\" as Sent
[*] --> Open
Open --> Cancelled : admin.cancel()
";

const SHIP: &str = "Paid --> Sent : ship() [price > 0]\nPaid --> Sent : expedite(order)";

const PAGE: &str = "stateDiagram-v2
%% seqwatch: name Page
%% seqwatch: context Fields.Page
%% seqwatch: state-is stage
state verdict <<choice>>
Draft --> InReview : submitted
InReview --> verdict
verdict --> Published : [approved]
verdict --> Draft : no";

fn machine(class: &str, member: &str, body: &str) -> String {
    let name = class.rsplit('.').next().unwrap_or(class);
    format!("@startuml {name}\n' seqwatch: context {class}\n' seqwatch: state-is {member}\n{body}\n@enduml\n")
}

/// The violations are those that the source's comments announce, each once.
fn assert_marked(outcome: &Outcome, source: &str) {
    let marked = (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, text.split_once("; // ")?.1.into())));
    let violations = outcome.exits(1).report["violations"].as_array().into_iter().flatten();
    let reported = violations.map(|violation| {
        assert_eq!(violation["count"], 1, "{}", outcome.stderr);
        let stack = violation["stack"].as_array().into_iter().flatten().filter_map(|frame| frame.as_str());
        let line = stack.rev().find_map(|frame| frame.rsplit_once(':')?.1.strip_suffix(')')?.parse().ok());
        let [spec, code] = ["spec", "code"].map(|key| violation[key].as_str().unwrap_or_default());
        (line.unwrap_or(0), format!("{spec} {code}"))
    });
    let mut reported: Vec<(u32, String)> = reported.collect();
    reported.sort();
    assert_eq!(reported, Vec::from_iter(marked), "{}", outcome.stderr);
}

fn assert_replays(project: &Project, live: &Outcome) {
    let replayed = project.seqwatch(&["check", "-s", "specs", "--json", "report.json", "run.trace"]);
    assert_eq!(replayed.report["violations"], live.report["violations"]);
    assert_eq!(replayed.report["specs"], live.report["specs"]);
}

#[test]
fn each_wrong_change_is_one_violation_wherever_it_is_made() {
    let (source, any) = (include_str!("java/Fields.java"), format!("{ORDER}Paid --> Sent"));
    let specs = [
        machine("Fields.Ticket", "status", &format!("' seqwatch: exempt Fields.Mapper\n{ORDER}{SHIP}")),
        machine("Fields.Parcel", "status", &any),
        machine("Fields.Invoice", "getStatus()", &any),
        machine("Fields.Job", "status", &any),
        machine("Fields.Valve", "open", "[*] --> Open\nOpen --> Shut : for good"),
        machine("Fields.Latch", "open", "state True\nTrue --> False"),
    ];
    let project = Project::new(&[("Fields.java", source), ("specs/a.puml", &specs.concat()), ("specs/page.mmd", PAGE)]);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let live = project.run_java(jdk, &["-s", "specs", "--record", "run.trace"], &["-cp", "classes", "Fields"]);
        assert_marked(&live, source);
        live.says("went from New to LOST, which is no drawn state").says("went from Draft to 'in reveiw'");
        assert!(live.stdout.contains("Cannot assign field \"status\" because"), "{}", live.stdout);
        assert!(live.stdout.contains("is null at Fields.storeIntoNull"), "{}", live.stdout);
        assert_replays(&project, &live);
        assert_marked(&project.run_java(jdk, &["-s", "specs"], &["-cp", "classes", "Fields", "race"]), source);
    }
}

#[test]
fn hibernate_and_jackson_only_load() {
    let source = include_str!("java/Entities.java");
    let specs = [
        machine("Entities.Ticket", "status", &format!("{ORDER}Paid --> Sent : ship()")),
        machine("Entities.Parcel", "status", &format!("{ORDER}Paid --> Sent")),
    ];
    let project = Project::new(&[("Entities.java", source), ("specs/a.puml", &specs.concat())]);
    let jars = [
        "org.hibernate.orm:hibernate-core:7.1.0.Final",
        "com.h2database:h2:2.3.232",
        "com.fasterxml.jackson.core:jackson-databind:2.18.2",
    ];
    let path = class_path(maven_class_path(&jars).into_iter().chain(["classes".into()]));
    project.compile(&jdks()[0], &["-cp", &path]);
    for jdk in jdks() {
        let live = project.run_java(jdk, &["-s", "specs", "--record", "run.trace"], &["-cp", &path, "Entities"]);
        assert_marked(&live, source);
        assert_replays(&project, &live);
    }
}

const MAIN: &str = "public class Main {
    enum Status { NEW, PENDING, DONE; static final Status FIRST = NEW; }
    static class Task {
        Status status = Status.NEW;
        int step;
    }
    static final Task KEPT = new Task(), RELOADED = new Task();
    public static void main(String[] args) throws Exception {
        Task.class.getDeclaredField(\"status\").set(RELOADED, Status.DONE);
        KEPT.status = Status.PENDING;
        Thread.sleep(Long.parseLong(args[0]));
        KEPT.status = Status.DONE;
    }
}";

const TASK: &str = "[*] --> New\nNew --> Pending : queued\nPending --> Done : worked off";

#[test]
fn an_object_ends_in_the_state_that_it_has_last() {
    let spec = machine("Main.Task", "status", &format!("' seqwatch: must-end-in Done\n{TASK}"));
    let project = Project::new(&[("Main.java", MAIN), ("task.puml", &spec)]);
    project.compile(&jdks()[0], &[]);
    let run = || project.run_java(&jdks()[0], &["-s", "task.puml"], &["-cp", "classes", "Main", "0"]);
    assert_eq!(run().exits(0).verdicts(), ["held"]);
    project.edit("task.puml", "must-end-in Done", "must-end-in Pending");
    run().exits(1).says("ended the run in state Done");
}

#[test]
fn a_state_that_is_left_late_is_a_violation() {
    let spec = machine("Main.Task", "status", &format!("{TASK}\nPending : {{<= 500 ms}}"));
    let project = Project::new(&[("Main.java", MAIN), ("task.puml", &spec)]);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let run = |sleep| project.run_java(jdk, &["-s", "task.puml", "--strict"], &["-cp", "classes", "Main", sleep]);
        assert_eq!(run("0").exits(0).verdicts(), ["held"]);
        assert_eq!(run("1000").exits(1).violations("code"), ["too-late"]);
    }
}

#[test]
fn lint_compares_the_enum_with_the_states() {
    let project = Project::new(&[("Main.java", MAIN)]);
    project.compile(&jdks()[0], &[]);
    let lint = |spec: String, status, texts: &[&str]| {
        project.write("task.puml", spec);
        let outcome = project.seqwatch(&["lint", "--classpath", "classes", "task.puml"]);
        let said = format!("{}{}", outcome.exits(status).stdout, outcome.stderr);
        assert!(texts.iter().all(|text| said.contains(text)), "{said}");
        said
    };
    assert!(!lint(machine("Main.Task", "status", TASK), 0, &[]).contains("warning"));
    let differences =
        ["the constant `Status.DONE` is no drawn state", "the state `Finished` is no constant of `Status`"];
    lint(machine("Main.Task", "status", &TASK.replace("Done", "Finished")), 0, &differences);
    lint(format!("@startuml\n' seqwatch: context Main.Task\n{TASK}\n@enduml"), 0, &["add `seqwatch: state-is status`"]);
    lint(machine("Main.Task", "statsu", TASK), 2, &["`Task` has no field or getter `statsu`", "`status`"]);
    lint(machine("Main.Task", "step", TASK), 2, &["`step` is a number"]);
}

const SERVICE: &str = r#"import java.lang.reflect.Proxy;

public class Main {
    static class Task {
        String status = "new";
        void setStatus(String status) { this.status = status; }
    }

    public interface Tasks { void setStatus(Task task, String status); }

    public static void main(String[] args) throws Exception {
        Tasks target = (task, status) -> task.setStatus(status);
        Object bean = Proxy.newProxyInstance(Main.class.getClassLoader(), new Class<?>[] {Tasks.class}, (self, method, values) -> method.invoke(target, values));
        Tasks.class.getMethod("setStatus", Task.class, String.class).invoke(bean, new Task(), "done");
    }
}"#;

#[test]
fn a_service_s_proxy_with_a_method_like_the_setter_does_not_load() {
    let project = Project::new(&[("Main.java", SERVICE), ("task.puml", &machine("Main.Task", "status", TASK))]);
    project.compile(&jdks()[0], &[]);
    let live = project.run_java(&jdks()[0], &["-s", "task.puml"], &["-cp", "classes", "Main"]);
    assert_eq!(live.exits(1).violations("code"), ["undrawn-transition"]);
}

const HANDLES: &str = r#"import java.lang.invoke.*;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;

public class Main {
    enum Status { NEW, PENDING, DONE }

    static class Task {
        static final AtomicReferenceFieldUpdater<Task, Status> STATUS = AtomicReferenceFieldUpdater.newUpdater(Task.class, Status.class, "status");
        volatile Status status = Status.NEW;

        void run() {
            STATUS.compareAndSet(this, Status.NEW, Status.PENDING);
            status = Status.DONE;
        }

        void skip() { STATUS.set(this, Status.DONE); }
    }

    static class Latch {
        static VarHandle OPEN;
        boolean open;

        void set(boolean value) { OPEN.setVolatile(this, value); }

        static void prepare() throws Exception { OPEN = MethodHandles.lookup().findVarHandle(Latch.class, "open", boolean.class); }
    }

    public static void main(String[] args) throws Exception {
        Latch.prepare();
        new Task().run();
        new Task().skip(); // Task undrawn-transition
        Latch latch = new Latch();
        latch.open = true;
        latch.set(true);
        latch.set(false); // Latch undrawn-transition
    }
}"#;

#[test]
fn a_change_through_an_updater_or_a_handle_is_no_load() {
    let spec =
        machine("Main.Task", "status", TASK) + &machine("Main.Latch", "open", "[*] --> Shut\nShut --> Open : goes");
    let project = Project::new(&[("Main.java", HANDLES), ("task.puml", &spec)]);
    for jdk in jdks() {
        project.compile(jdk, &[]);
        let live = crate::others::run_and_replay(
            &project,
            jdk,
            &["-s", "task.puml"],
            &["-Xverify:all", "-cp", "classes", "Main"],
        );
        assert_marked(&live, HANDLES);
    }
}

const ONE_SETTER: &str = r#"public class Main {
    static class Task {
        private String status = "new";
        void apply(String next) { status = next; }
    }

    public static void main(String[] args) {
        for (String next : args) new Task().apply(next);
    }
}"#;

#[test]
fn each_target_of_an_undrawn_change_is_a_finding_of_its_own() {
    let spec = machine("Main.Task", "status", "[*] --> New\nNew --> Paid\nPaid --> Sent\nPaid --> Refunded");
    let project = Project::new(&[("Main.java", ONE_SETTER), ("task.puml", &spec)]);
    project.compile(&jdks()[0], &[]);
    let run = |options: &[&str], values: &[&str]| {
        let (options, java) =
            ([&["-s", "task.puml"], options].concat(), [&["-cp", "classes", "Main"], values].concat());
        project.run_java(&jdks()[0], &options, &java)
    };
    let all = run(&[], &["sent", "refunded", "sent", "lost", "gone"]);
    assert_eq!(std::collections::BTreeSet::from_iter(all.exits(1).violations("fingerprint")).len(), 4);
    let bounded = run(&["--limit", "findings=2"], &["a", "b", "c", "d", "e"]);
    assert_eq!(bounded.violations("code"), ["overflow", "undrawn-state", "undrawn-state"]);

    run(&["--baseline", "known.json", "--update-baseline"], &["sent", "lost"]);
    for (value, status) in [("sent", 0), ("lost", 0), ("refunded", 1), ("gone", 1)] {
        run(&["--baseline", "known.json"], &[value]).exits(status);
    }
}

const HOLDER: &str = r#"import java.util.concurrent.atomic.AtomicReference;

public class Main {
    enum Status { IDLE, RUNNING, DONE }

    static class Job {
        final AtomicReference<Status> status = new AtomicReference<>(Status.IDLE);
        void start() { status.set(Status.RUNNING); }
    }

    static Job job;

    public static void main(String[] args) throws Exception {
        job = new Job();
        java.util.function.Consumer<Status> setter = job.status::set;
        job.start();
        if (args[0].equals("leaves")) setter.accept(Status.DONE);
        Thread.sleep(900);
    }
}"#;

#[test]
fn a_state_in_a_holder_is_late_only_if_the_object_is_still_in_it() {
    let spec = machine("Main.Job", "status", "[*] --> Idle\nIdle --> Running\nRunning : {<= 300 ms}\nRunning --> Done");
    let project = Project::new(&[("Main.java", HOLDER), ("job.puml", &spec)]);
    project.compile(&jdks()[0], &[]);
    let run = |how| {
        crate::others::run_and_replay(&project, &jdks()[0], &["-s", "job.puml"], &["-cp", "classes", "Main", how])
    };
    assert_eq!(run("stays").violations("code"), ["too-late"]);
    assert_eq!(run("leaves").exits(0).report["specs"][0]["inconclusive"], 1);
}

const FIXTURES: &str = r#"public class Main {
    static class Task {
        private String status = "new";
        void setStatus(String status) { this.status = status; }
    }

    public static void main(String[] args) {
        Fixtures.Nested.make();
        if (args.length > 0) Fixtures.anonymous();
        FixturesToo.make();
    }
}

class Fixtures {
    static class Nested {
        static void make() { new Main.Task().setStatus("done"); }
    }

    static void anonymous() {
        new Runnable() { public void run() { new Main.Task().setStatus("done"); } }.run();
    }
}

class FixturesToo {
    static void make() { new Main.Task().setStatus("lost"); }
}"#;

#[test]
fn exempt_covers_nested_classes_even_if_the_outer_one_never_loads() {
    let project = Project::new(&[("Main.java", FIXTURES)]);
    project.compile(&jdks()[0], &[]);
    for (exempt, argument) in [("Fixtures", &[][..]), ("Fixtures", &["anonymous"]), ("*tures", &[])] {
        project.write("task.puml", machine("Main.Task", "status", &format!("' seqwatch: exempt {exempt}\n{TASK}")));
        let java = [&["-cp", "classes", "Main"], argument].concat();
        let live = crate::others::run_and_replay(&project, &jdks()[0], &["-s", "task.puml"], &java);
        assert_eq!(live.violations("code"), ["undrawn-state"], "{exempt} {argument:?}");
    }
}
