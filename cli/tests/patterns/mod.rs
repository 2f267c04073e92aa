//! Methods chosen by name and by annotation, `beneath`, and `duration` in a postcondition.

use seqwatch_testkit::{class_path, jdks, maven_class_path};

use crate::others::run_and_replay;
use crate::project::{Outcome, Project};

const READS: &str =
    "@startuml Reads\n[-> Web : @Mapping _(..)\ngroup neg\n  Web -> Books : <<indirect>> delete*(..)\nend\n@enduml\n";
const SAVES: &str = "context Books::save(copies)\n  pre inTransaction: beneath('@Transactional _(..)')\n";

fn library(specs: &[(&str, &str)]) -> Project {
    let project = Project::new(specs);
    project.write("Main.java", include_str!("Main.java"));
    project.compile(&jdks()[0], &[]);
    project
}

fn replay(project: &Project, spec: &str) -> Outcome {
    project.seqwatch(&["check", "--json", "report.json", "-s", spec, "run.trace"])
}

#[test]
fn annotations_count_through_other_annotations_classes_and_interfaces() {
    let project = library(&[("specs/reads.puml", READS), ("specs/saves.ocl", SAVES)]);
    for jdk in jdks() {
        for (fault, violated) in [("", &[][..]), ("deletes", &["Reads"]), ("inherited", &["Books::save"])] {
            let live = project.run_java(
                jdk,
                &["-s", "specs", "--strict", "--record", "run.trace"],
                &["-cp", "classes", "Main", fault],
            );
            assert_eq!(live.exits(violated.len() as i32).violations("spec"), violated);
            assert_eq!(live.report["specs"], replay(&project, "specs").report["specs"]);
        }
    }
}

#[test]
fn a_filter_does_not_hide_the_call_that_beneath_asks_about() {
    let spec = "context Service::placeOrder(copies)\n  pre: copies > 0\n\
        context Books::save(copies)\n  pre: beneath('place*(..)') xor beneath('Importer.load(..)')\n";
    let project = library(&[("saves.ocl", spec)]);
    for jdk in jdks() {
        assert_eq!(project.run(jdk, &["-s", "saves.ocl"]).exits(0).report["specs"][1]["checks"], 30_002);
    }
}

#[test]
fn a_trace_vouches_only_for_the_annotations_and_calls_that_it_has() {
    let other = "context Books::_(..)\n  pre: true\ncontext Web::_(..)\n  pre: true\n";
    let project = library(&[("reads.puml", READS), ("saves.ocl", SAVES), ("other.ocl", other)]);
    let record = |options: &[&str]| {
        let options = [options, &["-s", "other.ocl", "--record", "run.trace"]].concat();
        project.run_java(&jdks()[0], &options, &["-cp", "classes", "Main", "deletes"]).exits(0);
    };
    record(&[]);
    for spec in ["reads.puml", "saves.ocl"] {
        assert_eq!(replay(&project, spec).says("the annotations of methods").verdicts(), ["inconclusive"]);
    }
    record(&["--watch", "Web", "--watch", "Books"]);
    assert_eq!(replay(&project, "reads.puml").verdicts(), ["violated"]);
    assert_eq!(replay(&project, "saves.ocl").says("every call of @Transactional").verdicts(), ["inconclusive"]);
}

#[test]
fn a_mistake_is_refused_with_its_cause() {
    let project = library(&[]);
    let lint = |file: &str, text: &str| {
        project.write(file, text);
        project.finish(project.command(&["lint", "--classpath", "classes", file]).env("JAVA_HOME", &jdks()[0].home))
    };
    for (clause, cause) in [
        ("pre: beneath('@Transactional')", "is no call and no pattern"),
        ("pre: beneath('placeOrder')", "write `beneath('Type.method(..)')`"),
        ("pre: beneath('_(..)')", "needs a type"),
        ("pre: beneath('placeOrder(=1)')", "does not look at a call's arguments"),
        ("pre: beneath('Service.cancel*(..)')", "`Service` has no method `cancel*`"),
        ("post: duration <= 200", "needs a unit"),
        ("post: duration <= 2 fortnights", "`fortnights` is no unit of time"),
        ("post: duration = 2 s", "no call takes an exact time"),
        ("pre: duration <= 2 s", "only be used in a postcondition"),
    ] {
        lint("bad.ocl", &format!("context Books::save(copies)\n  {clause}\n")).exits(2).says(cause);
    }
    lint("bad.ocl", &SAVES.replace("@Transactional", "@Transactionl")).says("no method fits the pattern");
    lint("bad.puml", &READS.replace("delete*", "remove*")).says("`Books` has no method `remove*`");
    lint("bad.puml", &READS.replace("@Mapping", "@Mapping(\"/\")")).says("write it without values");
    lint("bad.puml", &READS.replace("@Mapping", "@Maping")).says("no method of `Web` fits `@Maping _(..)`");
    assert!(!lint("good.puml", READS).exits(0).stderr.contains("warning"));
}

#[test]
fn spring_beans_are_read_as_spring_reads_them() {
    let libraries = ["org.springframework.boot:spring-boot-starter-data-jdbc:3.5.7", "com.h2database:h2:2.3.232"];
    let reads = "@startuml Reads\nparticipant \"bean: @Component\" as bean\n[-> bean : @Query _(..)\n\
        group neg\n  bean -> Purchases : <<indirect>> delete*(..)\nend\n@enduml\n";
    let project = Project::new(&[
        ("Shop.java", include_str!("Shop.java")),
        ("specs/reads.puml", reads),
        ("specs/writes.ocl", "context Ledger::write()\n  pre: beneath('@Transactional _(..)')\n"),
        ("classes/schema.sql", "create table purchase (id bigint auto_increment primary key, quantity int)"),
        ("classes/application.properties", "spring.main.banner-mode=off\nlogging.level.root=error\n"),
    ]);
    let path = class_path([project.path().join("classes")].into_iter().chain(maven_class_path(&libraries)));
    project.compile(&jdks()[0], &["-parameters", "-proc:none", "-cp", &path]);
    for jdk in jdks() {
        let run = |more: &[&str]| {
            let java = [&["-XX:TieredStopAtLevel=1", "-cp", &path, "shop.Shop"], more].concat();
            project.run_java(jdk, &["-s", "specs", "--strict"], &java)
        };
        assert_eq!(run(&[]).exits(0).verdicts(), ["held", "held"]);
        assert_eq!(
            run(&["clears", "--spring.aop.proxy-target-class=false"]).exits(1).verdicts(),
            ["violated", "violated"]
        );
    }
}

#[test]
fn a_postcondition_s_deadline_is_reported_once_even_if_the_call_never_returns() {
    let main = "public class Main {
        static void quote(int millis) throws Exception { Thread.sleep(millis); }
        public static void main(String[] args) throws Exception {
            quote(0);
            Thread stuck = new Thread(() -> { try { quote(600_000); } catch (Exception e) {} });
            stuck.setDaemon(true);
            stuck.start();
            quote(1500);
        } }";
    let project = Project::new(&[
        ("Main.java", main),
        ("quote.ocl", "context Main::quote(millis)\n  post: duration <= 500 ms\n"),
    ]);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let live = project.run(jdk, &["-s", "quote.ocl", "--record", "run.trace"]);
        assert_eq!(live.exits(1).says("Main.quote took longer than 500 ms").report["violations"][0]["count"], 2);
        assert_eq!(live.report["specs"], replay(&project, "quote.ocl").report["specs"]);
    }
}

#[test]
fn methods_that_break_one_rule_have_a_finding_each() {
    let main = "public class Main {
        static class Db { void write() { throw new IllegalStateException(); } }
        static class Web {
            void getOne() throws Exception { work(); }
            void getAll() throws Exception { work(); }
            void work() throws Exception {
                Db db = new Db();
                for (int n = 0; n < 4; n++) try { db.write(); } catch (IllegalStateException again) {}
                Thread.sleep(50);
            }
            void getNothing() {}
        }
        public static void main(String[] args) throws Exception {
            Web web = new Web();
            web.getOne();
            web.getAll();
            if (args.length > 0) web.getNothing();
        } }";
    let diagram = |name, rest| format!("@startuml {name}\n[-> Web : get*(..){rest}\n@enduml\n");
    let timed = diagram("Late", " {<= 10 ms}") + &diagram("Early", " {>= 1 h}");
    let project = Project::new(&[
        ("Main.java", main),
        ("timed/web.puml", &timed),
        ("timed/web.ocl", "context Web::get*(..)\n  post: duration <= 10 ms\n"),
        ("reads.puml", &diagram("Reads", "\ngroup neg\nWeb -> Db : <<indirect>> write()\nend")),
        ("tries.puml", &diagram("Tries", "\nloop 0, 3\nWeb -> Db : write()\nend")),
    ]);
    project.compile(&jdks()[0], &[]);
    let run = |spec, more: &[&str]| {
        let outcome =
            run_and_replay(&project, &jdks()[0], &["-s", spec], &[&["-cp", "classes", "Main"], more].concat());
        let mut fingerprints = outcome.exits(1).violations("fingerprint");
        fingerprints.dedup();
        assert_eq!(fingerprints.len(), outcome.violations("code").len(), "{}", outcome.stderr);
        outcome
    };
    let ends = ["less than 1 h", "longer than 10 ms", "longer than 10 ms"];
    let expected = ["getAll", "getOne"].map(|method| ends.map(|end| format!("Web.{method} took {end}")));
    assert_eq!(run("timed", &[]).violations("message"), expected.concat());

    let reads = run("reads.puml", &["and one that holds"]);
    assert_eq!(reads.violations("method"), ["Web.getAll", "Web.getOne"]);
    assert!(!reads.stderr.contains("seqwatch: example"), "{}", reads.stderr);

    // The rounds after an exception that is not drawn are listed too.
    let tries = run("tries.puml", &[]);
    let notes = tries.report["violations"][0]["notes"].as_array().unwrap();
    let so_far = notes.iter().find(|note| note["title"] == "so far").unwrap();
    assert_eq!(so_far["lines"].as_array().map(Vec::len), Some(4), "{}", tries.stderr);
}

#[test]
fn a_method_may_throw_if_its_rule_asks_for_nothing_more() {
    let main = "public class Main {
        static class Db { void read() {} void write() {} }
        static class Web { void getOne() { new Db().read(); throw new IllegalStateException(); } }
        public static void main(String[] args) { try { new Web().getOne(); } catch (IllegalStateException refused) {} } }";
    let (rests, verdicts): (Vec<_>, Vec<_>) = [
        (" {<= 1 h}", "held"),
        ("\ngroup neg\nWeb -> Db : write()\nend", "held"),
        ("\nloop 0, 3\nWeb -> Db : read()\nend", "held"),
        ("\nWeb -> Db : read()\nWeb -> Db : write()", "inconclusive"),
        (" returns", "inconclusive"),
        ("\ngroup neg\nWeb -> Db : read()\nend", "violated"),
    ]
    .into_iter()
    .unzip();
    let diagrams =
        rests.iter().zip(1..).map(|(rest, n)| format!("@startuml D{n}\n[-> Web : get*(..){rest}\n@enduml\n"));
    let project = Project::new(&[("Main.java", main), ("web.puml", &String::from_iter(diagrams))]);
    project.compile(&jdks()[0], &[]);
    let outcome = run_and_replay(&project, &jdks()[0], &["-s", "web.puml"], &["-cp", "classes", "Main"]);
    assert_eq!(outcome.verdicts(), verdicts, "{}", outcome.stderr);
}

const REPOSITORY: &str = r#"public class Main {
    interface Crud { void save(String name); }

    static class Tickets implements Crud {
        public void save(String name) {}
    }

    static void inTransaction(String name) { new Tickets().save(name); }

    public static void main(String[] args) {
        inTransaction("fine");
        inTransaction(null);
        new Tickets().save("outside");
    }
}"#;

#[test]
fn a_rule_neither_excuses_a_precondition_nor_is_excused_by_one() {
    let project = Project::new(&[("Main.java", REPOSITORY)]);
    project.compile(&jdks()[0], &[]);
    let inside = "beneath('Main.inTransaction(..)')";
    for (plain, rule, violations) in [
        ("Crud", format!("Tickets::save(name)\n pre: {inside}"), 2),
        ("Tickets", format!("Crud::save(name)\n pre: {inside}"), 2),
        (
            "Crud",
            format!("Tickets::save(name)\n pre: safe\ncontext Tickets\n def: safe = open\n def: open = {inside}"),
            2,
        ),
        ("Crud", "Tickets::sav*(name)\n pre: name <> 'outside'".into(), 2),
        ("Crud", "Tickets::save(name)\n pre: name <> 'outside'".into(), 0),
    ] {
        project.write("a.ocl", format!("context {plain}::save(name)\n pre: name <> null\ncontext {rule}\n"));
        let live = project.run(&jdks()[0], &["-s", "a.ocl"]);
        assert_eq!(live.violations("code"), vec!["precondition"; violations], "{rule}");
    }
}

#[test]
fn a_beneath_that_fits_nothing_is_said_to_lack_a_method() {
    let project = library(&[("saves.ocl", "context Books::save(copies)\n  pre: not beneath('qoute(..)')\n")]);
    project.run(&jdks()[0], &["-s", "saves.ocl"]).says("this run has no method that fits `qoute(..)`");
}
