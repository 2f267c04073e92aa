//! Work that a scenario or an activity hands to other threads.

use seqwatch_testkit::{Jdk, jdks};
use serde_json::Value;

use crate::others::run_and_replay;
use crate::project::{Outcome, Project};

const STRICT: &str = "[-> Flow : place(..)\ngroup strict\nFlow ->> Stock : reserve()\nFlow ->> Billing : charge()\nend";
const SOLID: &str = "[-> Flow : place(..)\nFlow -> Stock : <<indirect>> reserve()\nFlow -> Billing : charge()";
const ACTIVITY: &str = "' seqwatch: context Flow.place(..)\nstart\n:Stock.reserve();\n:Billing.charge();\nstop";

fn ways(jdk: &Jdk) -> Vec<&'static str> {
    let all = ["execute", "submit", "schedule", "fork", "steal", "future", "stage", "nested", "own", "thread"];
    let virtual_threads = ["virtual", "each"].into_iter().filter(|_| jdk.feature >= 21);
    all.into_iter().chain(virtual_threads).collect()
}

fn shop(jdk: &Jdk, diagram: &str) -> Project {
    let spec = format!("@startuml Place\n{diagram}\n@enduml\n");
    let project = Project::new(&[("Main.java", include_str!("Main.java")), ("place.puml", &spec)]);
    project.compile(jdk, &[]);
    project
}

fn orders(project: &Project, jdk: &Jdk, pace: &str, fault: &str) -> Outcome {
    let java = Vec::from_iter(["-Xverify:all", "-cp", "classes", "Main", pace, fault].into_iter().chain(ways(jdk)));
    run_and_replay(project, jdk, &["-s", "place.puml", "--strict"], &java)
}

/// How many checks there were, how many were inconclusive, and how many violated.
fn counts(outcome: &Outcome) -> [u64; 3] {
    let number = |value: &Value| value.as_u64().unwrap_or_default();
    let (spec, violations) =
        (&outcome.report["specs"][0], outcome.report["violations"].as_array().into_iter().flatten());
    [number(&spec["checks"]), number(&spec["inconclusive"]), violations.map(|found| number(&found["count"])).sum()]
}

#[track_caller]
fn assert_one_fault_for_each_way(outcome: &Outcome, jdk: &Jdk) {
    let ways = ways(jdk).len() as u64;
    assert_eq!(counts(outcome), [20 * ways, 0, ways], "{}", outcome.stderr);
}

#[test]
fn concurrent_orders_are_not_mixed_up() {
    for jdk in jdks() {
        let project = shop(jdk, STRICT);
        assert_eq!(counts(orders(&project, jdk, "at once", "none").exits(0)), [20 * ways(jdk).len() as u64, 0, 0]);
        let reversed = orders(&project, jdk, "at once", "reversed");
        assert_one_fault_for_each_way(reversed.says("Billing.charge was called while Stock.reserve was due"), jdk);
        assert_one_fault_for_each_way(orders(&project, jdk, "at once", "unpaid").says("no thread called"), jdk);
    }
}

#[test]
fn solid_arrows_take_the_calls_of_a_task_that_is_waited_for() {
    for jdk in jdks() {
        let project = shop(jdk, SOLID);
        assert_eq!(orders(&project, jdk, "joined", "none").exits(0).verdicts(), ["held"]);
        assert_one_fault_for_each_way(&orders(&project, jdk, "joined", "reversed"), jdk);
    }
}

#[test]
fn an_activity_goes_on_in_its_tasks() {
    for jdk in jdks() {
        let project = shop(jdk, ACTIVITY);
        assert_eq!(counts(orders(&project, jdk, "at once", "none").exits(0)), [20 * ways(jdk).len() as u64, 0, 0]);
        assert_one_fault_for_each_way(&orders(&project, jdk, "at once", "reversed"), jdk);
    }
}

#[test]
fn a_neg_reaches_into_tasks_only_by_an_asynchronous_arrow() {
    let jdk = &jdks()[0];
    for opening in ["[-> Flow : place(..)\n", ""] {
        let forbidding =
            |arrow| shop(jdk, &format!("{opening}group neg\nFlow {arrow} Billing : <<indirect>> charge()\nend"));
        let run = |project: Project| {
            run_and_replay(
                &project,
                jdk,
                &["-s", "place.puml"],
                &["-cp", "classes", "Main", "at once", "none", "execute"],
            )
        };
        run(forbidding("->")).exits(0);
        assert_eq!(counts(run(forbidding("->>")).exits(1).says("must not happen"))[2], 20);
    }
}

const BACKGROUND: &str = r#"
import java.util.concurrent.*;
import java.util.stream.IntStream;

public class Main {
    static class Cache { void put() {} }
    static class Mailer { void send() {} }

    static class Shop {
        final Cache cache = new Cache();
        final Mailer mailer = new Mailer();
        final ConcurrentLinkedQueue<Runnable> mail = new ConcurrentLinkedQueue<>();
        final CountDownLatch queued = new CountDownLatch(1);
        Thread postman;

        void refresh() throws Exception {
            Thread warmer = new Thread(() -> { cache.put(); cache.put(); });
            warmer.start();
            warmer.join();
            cache.put();
        }

        void fill() { IntStream.range(0, 200).parallel().forEach(n -> cache.put()); }

        void retry() {
            for (int n = 0; n < 4; n++) CompletableFuture.runAsync(() -> cache.put(), task -> new Thread(task).start()).join();
        }

        void order() {
            mail.add(() -> mailer.send());
            if (postman != null) return;
            postman = new Thread(() -> {
                try { queued.await(); } catch (InterruptedException stop) { return; }
                for (Runnable letter; (letter = mail.poll()) != null; ) letter.run();
            });
            postman.start();
        }
    }

    public static void main(String[] arguments) throws Exception {
        Shop shop = new Shop();
        shop.refresh();
        shop.fill();
        shop.retry();
        for (int n = 0; n < 5; n++) shop.order();
        shop.queued.countDown();
        shop.postman.join();
    }
}
"#;

#[test]
fn a_task_that_cleans_a_weak_cache_is_no_worker_and_a_wrapped_call_is_one_violation() {
    let main = "public class Main {
        static class Db { void write() {} }
        static class Pooled extends Db { void write() { new Db().write(); } }
        static class Web {
            void show() throws Exception {
                Thread task = new Thread(() -> { new java.lang.ref.ReferenceQueue<>().poll(); new Pooled().write(); });
                task.start();
                task.join();
            }
        }
        public static void main(String[] args) throws Exception { new Web().show(); } }";
    let spec = "@startuml Reads\n[-> Web : show()\ngroup neg\nWeb ->> Db : <<indirect>> write()\nend\n@enduml\n";
    let project = Project::new(&[("Main.java", main), ("reads.puml", spec)]);
    project.compile(&jdks()[0], &[]);
    let outcome = project.run(&jdks()[0], &["-s", "reads.puml"]);
    assert_eq!(counts(outcome.exits(1).says("Pooled.write was called, which must not happen"))[2], 1);
}

#[test]
fn work_in_the_background_raises_no_alarm_but_counts_against_a_bound() {
    let diagrams = [
        "[-> Shop : refresh()\nShop -> Cache : put()",
        "[-> Shop : fill()\nloop\nShop -> Cache : put()\nend",
        "[-> Shop : order()\nShop ->> Mailer : send()",
        "[-> Shop : retry()\nloop 1, 3\nShop -> Cache : put()\nend",
    ];
    let spec = String::from_iter(diagrams.iter().zip(1..).map(|(it, n)| format!("@startuml D{n}\n{it}\n@enduml\n")));
    let project = Project::new(&[("Main.java", BACKGROUND), ("shop.puml", &spec)]);
    for jdk in jdks() {
        project.compile(jdk, &[]);
        let outcome = run_and_replay(&project, jdk, &["-s", "shop.puml"], &["-cp", "classes", "Main"]);
        assert_eq!(
            outcome.says("once too often").verdicts(),
            ["held", "held", "held", "violated"],
            "{}",
            outcome.stderr
        );
        assert_eq!(outcome.report["specs"][2]["checks"], 5);
    }
}

#[test]
fn a_task_s_call_is_held_against_a_scenario_only_if_it_surely_is_its_work() {
    let diagrams = [
        ("[-> Desk : prefetch(?id)\nDesk -> Store : load(=id)", "held", 0),
        ("[-> Desk : misload(?id)\nopt\nDesk -> Store : load(=id)\nend", "inconclusive", 1),
        ("[-> Desk : borrow()\nDesk -> Store : save()", "held", 0),
        ("[-> Desk : split()\ngroup neg\nDesk ->> Store : save()\nend", "violated", 0),
        ("' seqwatch: context Desk.forget()\nstart\n:Store.load(..);\n:Store.save();\nstop", "violated", 0),
        ("[-> Desk : spin()", "held", 0),
        ("[-> Desk : post(..)\nDesk ->> Store : send()", "held", 2),
        ("[-> Desk : discard()\ngroup neg\nDesk ->> Store : sweep()\nend", "held", 0),
    ];
    let spec = diagrams.iter().zip(1..).map(|((it, ..), n)| format!("@startuml D{n}\n{it}\n@enduml\n"));
    let project =
        Project::new(&[("Others.java", include_str!("Others.java")), ("desk.puml", &String::from_iter(spec))]);
    for jdk in jdks() {
        project.compile(jdk, &[]);
        // The heap is too small to keep anything for each of the futures that `spin` drops.
        let outcome = run_and_replay(&project, jdk, &["-s", "desk.puml"], &["-Xmx24m", "-cp", "classes", "Others"]);
        assert_eq!(outcome.stdout, "spun\n");
        for ((diagram, verdict, open), n) in diagrams.into_iter().zip(1..) {
            let spec =
                outcome.report["specs"].as_array().unwrap().iter().find(|it| it["name"] == format!("D{n}")).unwrap();
            assert!(spec["verdict"] == verdict && spec["inconclusive"] == open, "{diagram}\n{}", outcome.stderr);
        }
    }
}

#[test]
fn a_watched_run_has_its_tasks_and_a_trace_without_them_passes_no_neg() {
    let (jdk, java) = (&jdks()[0], ["-cp", "classes", "Main", "at once", "none", "execute"]);
    let project =
        shop(jdk, "[-> Main.Flow : place(..)\ngroup neg\nMain.Flow ->> Main.Billing : <<indirect>> charge()\nend");
    project.run_java(jdk, &["--watch", "Main.*", "--record", "run.jsonl"], &java).exits(0);
    let check = || project.seqwatch(&["check", "-s", "place.puml", "--json", "report.json", "run.jsonl"]);
    assert_eq!(counts(check().exits(1))[2], 20);

    let trace = std::fs::read_to_string(project.path().join("run.jsonl")).unwrap();
    let lines = trace.lines().map(|line| serde_json::from_str::<serde_json::Map<_, _>>(line).unwrap());
    let kept = lines.filter(|line| !line.contains_key("hand_on") && !line.contains_key("drop_task")).map(|mut line| {
        line.retain(|key, _| key != "task" && key != "tasks");
        format!("{}\n", Value::Object(line))
    });
    project.write("run.jsonl", String::from_iter(kept));
    assert_eq!(check().says("handed on").verdicts(), ["inconclusive"]);
}

const PUT_OFF: &str = r#"
import java.lang.reflect.Proxy;
import java.util.concurrent.*;

public class Main {
    public interface Mailer { void send(); }

    static class Smtp { void deliver() {} }

    static class Job { void work() {} }

    static class Post implements Mailer {
        boolean forgets;
        public void send() { if (!forgets) new Smtp().deliver(); }
    }

    static class Desk {
        final ExecutorService pool = Executors.newSingleThreadExecutor();
        final Post post = new Post();
        boolean drops;
        final Mailer mailer = (Mailer) Proxy.newProxyInstance(Main.class.getClassLoader(), new Class<?>[] {Mailer.class}, (self, method, values) -> {
            pool.submit(() -> drops ? null : method.invoke(post, values)).get();
            return null;
        });

        void pay() { mailer.send(); }

        void twice(boolean again) throws Exception {
            pool.submit(() -> new Smtp().deliver()).get();
            if (again) new Smtp().deliver();
        }

        void lose(Job job) {}
    }

    public static void main(String[] arguments) throws Exception {
        Desk desk = new Desk();
        desk.pay();
        desk.post.forgets = true;
        desk.pay();
        desk.drops = true;
        desk.pay();
        desk.twice(false);
        desk.twice(true);
        desk.lose(new Job());
        desk.pool.submit(() -> new Job().work()).get();
        desk.pool.shutdown();
    }
}
"#;

#[test]
fn an_asynchronous_message_is_the_one_call_that_reaches_its_receiver() {
    let diagrams = [
        ("[-> Desk : pay()\nDesk ->> Mailer : send()\nMailer -> Smtp : deliver()", [3, 0, 2]),
        ("[-> Desk : pay()\nDesk -> Mailer : send()", [3, 0, 0]),
        ("[-> Desk : pay()\ngroup neg\nDesk -> Mailer : <<indirect>> send()\nend", [3, 0, 0]),
        ("' seqwatch: context Desk.pay()\nstart\n:Mailer.send();\nstop", [3, 0, 0]),
        ("[-> Desk : twice(..)\nDesk ->> Smtp : deliver()\ngroup neg\nDesk ->> Smtp : deliver()\nend", [2, 0, 1]),
        ("participant \"job: Job\" as job\n[-> Desk : lose(?job)\nDesk ->> job : work()", [1, 0, 1]),
    ];
    let (jdk, project) = (&jdks()[0], Project::new(&[("Main.java", PUT_OFF)]));
    project.compile(jdk, &[]);
    for (diagram, expected) in diagrams {
        project.write("desk.puml", format!("@startuml\n{diagram}\n@enduml\n"));
        let outcome = run_and_replay(&project, jdk, &["-s", "desk.puml"], &["-cp", "classes", "Main"]);
        assert_eq!(counts(&outcome), expected, "{diagram}\n{}", outcome.stderr);
    }
}
