//! `seqwatch adopt`, and the baseline's record of what is checked.

use seqwatch_testkit::jdks;

use crate::project::{Outcome, Project};

const PROGRAM: &str = "
class Order {
    enum Status { NEW, IN_TRANSIT, DELIVERED }
    Status status = Status.NEW;
    void advance() { status = Status.values()[status.ordinal() + 1]; }
}
class Stock { void reserve(int item) {} void count() {} }
class Ledger { void book(int item) {} void refund(int item) {} }
class Shop {
    Stock stock = new Stock();
    Ledger ledger = new Ledger();
    void order(int item) { stock.reserve(item); ledger.book(item); }
    void cancel(int item) { if (item > 9) ledger.refund(item); }
    void audit() { stock.count(); }
    void close(String why) { stock.count(); }
}
public class Main {
    public static void main(String[] args) {
        if (args.length > 0) System.exit(Integer.parseInt(args[0]));
        Shop shop = new Shop();
        shop.order(7);
        shop.cancel(7);
        shop.cancel(12);
        shop.audit();
        shop.close(\"late\");
        Order order = new Order();
        order.advance();
        order.advance();
    }
}";

const DIAGRAMS: [(&str, &str); 8] = [
    ("order", "User -> Shop : order(item)\nShop -> Stock : reserve(item)\nShop -> Ledger : book"),
    ("cancel", "User -> Shop : cancel(item)\nShop -> Ledger : refund(item)"),
    ("audit", "User -> Shop : audit()\nShop -> Stock : countAll()"),
    ("close", "User -> Shop : close(\"early\")\nShop -> Stock : count()\nShop -> Ledger : book(item)"),
    ("life", "[*] --> New\nNew --> InTransit : ship\nInTransit --> Delivered"),
    ("deploy", "Browser -> Gateway : sends a request"),
    ("classes", "class Shop\nShop *-- Stock"),
    ("broken", "User -> Shop : order(=nothing)"),
];

const MAIN: [&str; 3] = ["-cp", "classes", "Main"];

fn repository() -> Project {
    let project = Project::new(&[("Main.java", PROGRAM), (".git/HEAD", ""), ("README.md", "# Shop\n")]);
    for (name, body) in DIAGRAMS {
        project.write(&format!("docs/{name}.puml"), format!("@startuml\n{body}\n@enduml\n"));
    }
    project.compile(&jdks()[0], &[]);
    project
}

fn adopted() -> Project {
    let project = repository();
    project.with_java(&jdks()[0], &["adopt", "--write"], &MAIN).exits(0);
    project
}

fn run_after(project: &Project, changes: &[(&str, &str)]) -> Outcome {
    changes.iter().for_each(|(old, new)| project.edit("Main.java", old, new));
    project.compile(&jdks()[0], &[]);
    project.run(&jdks()[0], &[])
}

#[test]
fn one_screen_says_how_each_diagram_stands() {
    let project = repository();
    for jdk in jdks() {
        let outcome = project.with_java(jdk, &["adopt"], &MAIN);
        assert_eq!(outcome.exits(0).stdout, include_str!("screen.txt"));
        assert!(outcome.stderr.lines().all(|line| line.starts_with("seqwatch: ")), "{}", outcome.stderr);
    }
    assert!(!project.path().join("seqwatch.toml").exists() && !project.path().join("seqwatch-baseline.json").exists());
}

#[test]
fn the_build_is_green_until_the_next_regression() {
    let project = adopted();
    let settings = "specs = [\"docs\"]\nskip = [\"docs/broken.puml\"]\nexamples = [\"cancel\"]\n\
        baseline = \"seqwatch-baseline.json\"\n\n[state-is]\nlife = \"Order.status\"\n";
    assert_eq!(project.read("seqwatch.toml"), settings);
    jdks().iter().for_each(|jdk| _ = project.run(jdk, &[]).exits(0));
    let baseline = project.read("seqwatch-baseline.json");
    project.with_java(&jdks()[0], &["adopt", "--write"], &MAIN).exits(0);
    assert_eq!((&*project.read("seqwatch.toml"), project.read("seqwatch-baseline.json")), (settings, baseline));

    let changes = [("ordinal() + 1", "ordinal() == 0 ? 2 : 0"), ("stock.reserve(item); ", "")];
    let regressed = run_after(&project, &changes);
    assert!(regressed.exits(1).violations("code").starts_with(&["undrawn-transition"]));
    assert!(regressed.violations("spec").contains(&"order"));
}

#[test]
fn a_lost_check_fails_a_run_of_all_the_tests_and_not_a_run_of_some() {
    let project = adopted();
    let lost =
        run_after(&project, &[("void book", "void post"), ("ledger.book", "ledger.post"), ("shop.cancel(12);", "")]);
    lost.says("order: no longer checked: `Shop -> Ledger : book`").says("cancel: a test confirmed this example");

    let project = adopted();
    run_after(&project, &[("shop.cancel(12);", "")]).exits(3).says("a check that the baseline records was lost");
    project.run_java(&jdks()[0], &[], &["-cp", "classes", "Main", "0"]).exits(0);
    project.run(&jdks()[0], &["--update-baseline"]).exits(0);
    project.run(&jdks()[0], &[]).exits(0);
    run_after(&project, &[("shop.order(7);", "")]).exits(3).says("order: the tests exercised this diagram");
}

#[test]
fn an_update_keeps_the_adopted_build_green() {
    let project = adopted();
    run_after(&project, &[("stock.reserve(item); ", "")]).exits(1);
    project.with_java(&jdks()[0], &["update", "--write"], &MAIN).exits(0).says("updated 2 diagrams");
    assert!(!project.read("seqwatch-baseline.json").contains("countAll"));
    project.run(&jdks()[0], &[]).exits(0);
}

#[test]
fn existing_settings_and_their_comments_stay() {
    let project = repository();
    let old = "\u{feff}# Ours\r\nspecs = \"jdk:protocols\" # for now\r\nskip = [\r\n  'deploy', # old\r\n]\r\n\r\n[limits] # more\r\nsteps = 50_000_000\r\n";
    project.write("seqwatch.toml", old);
    project.with_java(&jdks()[0], &["adopt", "--write"], &MAIN).exits(0);
    let new = project.read("seqwatch.toml");
    for kept in [
        "\u{feff}# Ours\r\nspecs = [\"jdk:protocols\", \"docs\"] # for now\r\n",
        "'deploy',",
        "# old\r\n",
        "[limits] # more\r\nsteps = 50_000_000\r\n",
    ] {
        assert!(new.contains(kept), "{new}");
    }
    project.run(&jdks()[0], &[]).exits(0);
}

#[test]
fn a_command_that_fails_writes_nothing() {
    let project = repository();
    project
        .with_java(&jdks()[0], &["adopt", "--write"], &["-cp", "classes", "Main", "1"])
        .exits(3)
        .says("nothing was written");
    project.seqwatch(&["adopt", "--write", "--", "true"]).exits(3).says("started no JVM");
    assert!(!project.path().join("seqwatch.toml").exists());
}

#[test]
fn a_baseline_of_version_2_opens_whole() {
    let project = adopted();
    let sample = include_str!("../reports/samples/baseline-v2.json");
    project.write("seqwatch-baseline.json", sample);
    project.run_java(&jdks()[0], &["--update-baseline"], &["-cp", "classes", "Main", "0"]).exits(0);
    assert_eq!(project.read("seqwatch-baseline.json"), sample);
}

#[test]
fn an_update_mends_a_name_that_has_turned_into_prose_and_accepts_no_other_loss() {
    let (project, update) = (adopted(), ["update", "--write"]);
    run_after(&project, &[("void book", "void post"), ("ledger.book", "ledger.post")]).says("no longer checked");
    project.write("docs/close.puml", "@startuml\nUser -> Shop : close(why)\n@enduml\n");
    project.with_java(&jdks()[0], &update, &MAIN).exits(0);
    assert!(project.read("docs/order.puml").contains("Shop -> Ledger : post\n"));
    project.run(&jdks()[0], &[]).exits(0);

    project.edit("docs/order.puml", ": post", ": puts it in the books");
    run_after(&project, &[("void reserve", "void reserveItem"), ("stock.reserve", "stock.reserveItem")]).exits(2);
    project
        .with_java(&jdks()[0], &update, &MAIN)
        .exits(1)
        .says("updated 1 diagram")
        .says("no longer checked: `Shop -> Ledger : post`");
    project.run(&jdks()[0], &[]).exits(3);
}

#[test]
fn options_are_saved_and_one_faulty_diagram_leaves_the_rest_of_its_page() {
    let project = repository();
    let page = |name: &str, body: &str| format!("```plantuml\n@startuml {name}\n{body}\n@enduml\n```\n");
    project.write("more/page.md", page("bad", DIAGRAMS[7].1) + &page("good", "!include calls.iuml"));
    project.write("parts/calls.iuml", DIAGRAMS[0].1);
    project.write("more/order.puml", project.read("docs/order.puml"));
    project.write("seqwatch.toml", "specs = [\"docs\"]\n");
    let adopt = ["adopt", "--write", "-s", "more", "-I", "parts", "--limit", "steps=5000", "--time-scale", "2"];
    let screen = project.with_java(&jdks()[0], &adopt, &MAIN);
    assert!(
        screen.exits(0).stdout.contains("true as a rule  good") && screen.stdout.contains("left out  bad"),
        "{}",
        screen.stdout
    );
    let settings = project.read("seqwatch.toml");
    assert!(settings.contains("time-scale = 2\n") && settings.contains("[limits]\nsteps = 5000\n"), "{settings}");
    project.run(&jdks()[0], &[]).exits(0);
    std::fs::remove_file(project.path().join("more/order.puml")).unwrap();
    project.run(&jdks()[0], &[]).exits(0);
}

#[test]
fn redacted_values_stay_hidden() {
    let project = repository();
    project.write(
        "docs/door.puml",
        "@startuml\n' seqwatch: context Shop\n[*] --> Shut\nShut --> Open : close(?why) [why = '']\n@enduml",
    );
    for (settings, is_shown) in [("", true), ("redact = [\"close\"]", false)] {
        project.write("seqwatch.toml", format!("specs = [\"docs/door.puml\"]\n{settings}"));
        for verb in ["adopt", "update"] {
            let outcome = project.with_java(&jdks()[0], &[verb], &MAIN);
            assert_eq!((outcome.stdout + &outcome.stderr).contains("'late'"), is_shown, "{verb}");
        }
    }
}

#[test]
fn a_namesake_class_and_a_diagram_that_is_put_first_in_a_page_do_no_harm() {
    let project = Project::new(&[
        ("Main.java", &PROGRAM.replace("class Main {", "class Main { static class Stock {}")),
        (".git/HEAD", ""),
    ]);
    let page = |diagrams: &[usize]| {
        String::from_iter(diagrams.iter().map(|&at| format!("```plantuml\n{}\n```\n", DIAGRAMS[at].1)))
    };
    project.write("docs/design.md", page(&[0, 4]));
    project.compile(&jdks()[0], &[]);
    assert!(
        project
            .with_java(&jdks()[0], &["adopt", "--write"], &MAIN)
            .exits(0)
            .stdout
            .ends_with("seqwatch: 2 true as a rule\n")
    );
    project.write("docs/design.md", page(&[5, 0, 4]));
    assert_eq!(project.run(&jdks()[0], &[]).exits(0).verdicts(), ["held"; 2]);
}
