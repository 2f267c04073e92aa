//! `seqwatch update`, and the fixes that it gives to findings.

mod files;
mod machines;
mod seeded;

use seqwatch_testkit::jdks;

use crate::project::{Outcome, Project};

const SHOP: &str = "
class Stock { boolean reserve(int item) { return item > 0; } }
class Ledger { void book(int item) {} }
class Mail { void send(int item) {} }
class Shop {
    Stock stock = new Stock();
    Ledger ledger = new Ledger();
    Mail mail = new Mail();
    void order(int item) {
        stock.reserve(item);
        ledger.book(item);
        mail.send(item);
    }
}
public class Main {
    public static void main(String[] args) {
        new Shop().order(7);
        new Shop().order(12);
        System.out.println(\"ordered\");
        System.exit(args.length);
    }
}";

const ORDER: &str = "@startuml
actor Customer
participant \":Shop\" as shop
participant \":Stock\" as stock
participant \":Ledger\" as ledger #gold
participant \":Mail\" as mail
Customer -> shop : order(?item)
shop -> stock  : reserve(=item)
' für die Prüfer: book stays in this comment
shop -> ledger : book(item)
activate ledger
ledger --> shop
deactivate ledger
shop -> mail   : send(item)
@enduml
";

const MAIN: [&str; 3] = ["-cp", "classes", "Main"];
const RENAME: [(&str, &str); 2] = [("void book(", "void post("), (".book(item)", ".post(item)")];

/// The program, compiled after the changes.
fn changed(program: &str, changes: &[(&str, &str)]) -> Project {
    let project = Project::new(&[("Main.java", program)]);
    changes.iter().for_each(|(old, new)| project.edit("Main.java", old, new));
    project.compile(&jdks()[0], &[]);
    project
}

fn shop(changes: &[(&str, &str)]) -> Project {
    let project = changed(SHOP, changes);
    project.write("docs/order.puml", ORDER);
    project
}

fn update(project: &Project) -> Outcome {
    project.with_java(&jdks()[0], &["update", "--write", "-s", "docs"], &MAIN)
}

#[test]
fn only_write_changes_a_file_and_standard_output_is_the_diff() {
    for jdk in jdks() {
        let project = shop(&RENAME);
        let shown = project.with_java(jdk, &["update", "-s", "docs"], &MAIN);
        shown.exits(1).says("edit: order: rename `book` to `post`").says("ordered");
        assert!(shown.stdout.starts_with("--- docs/order.puml\n+++ docs/order.puml\n@@ "), "{}", shown.stdout);
        assert!(shown.stdout.contains("\n-shop -> ledger : book(item)\n+shop -> ledger : post(item)\n"));
        assert_eq!(project.read("docs/order.puml"), ORDER);

        assert_eq!(project.with_java(jdk, &["update", "--write", "-s", "docs"], &MAIN).exits(0).stdout, shown.stdout);
        assert_eq!(project.read("docs/order.puml"), ORDER.replace("book(item)", "post(item)"));
        project.run(jdk, &["-s", "docs"]).exits(0);
    }
}

#[test]
fn a_call_that_is_gone_takes_its_bar_and_its_return_along() {
    let project = shop(&[("ledger.book(item);", "")]);
    update(&project).exits(0);
    let call = "shop -> ledger : book(item)\nactivate ledger\nledger --> shop\ndeactivate ledger\n";
    assert_eq!(project.read("docs/order.puml"), ORDER.replace(call, ""));
}

#[test]
fn a_call_that_moves_to_a_new_class_gets_a_lifeline() {
    let audit = "class Audit { void book(int item) {} }\nclass Ledger { void open() {} }";
    let project = shop(&[
        ("class Ledger { void book(int item) {} }", audit),
        ("ledger.book(item);", "ledger.open(); new Audit().book(item);"),
    ]);
    project.edit("docs/order.puml", "shop -> ledger : book", "shop -> ledger : open()\nshop -> ledger : book");
    update(&project).exits(0);
    let text = project.read("docs/order.puml");
    assert!(text.contains("#gold\nparticipant \":Audit\" as audit\n"), "{text}");
    assert!(
        text.contains("open()\nshop -> audit : book(item)\nactivate audit\naudit --> shop\ndeactivate audit\n"),
        "{text}"
    );
}

#[test]
fn two_edits_that_fit_equally_are_both_shown_and_neither_is_made() {
    let both = "void post(int item) {} void enter(int item) {}";
    let project =
        shop(&[("void book(int item) {}", both), ("ledger.book(item);", "ledger.post(item); ledger.enter(item);")]);
    let outcome = update(&project);
    outcome
        .exits(1)
        .says("2 edits fit equally")
        .says("+shop -> ledger : post(item)")
        .says("+shop -> ledger : enter(item)");
    assert_eq!((&*outcome.stdout, &*project.read("docs/order.puml")), ("", ORDER));
}

#[test]
fn a_call_that_no_test_makes_is_not_gone() {
    let project = shop(&[("mail.send(item);", "if (item > 99) mail.send(item);")]);
    update(&project).exits(1).says("its sender still has this call");
    assert_eq!(project.read("docs/order.puml"), ORDER);
}

#[test]
fn without_a_scenario_that_gets_there_only_what_is_sure_is_edited() {
    let note =
        [("void send(int item)", "void send(int item, String note)"), ("mail.send(item)", "mail.send(item, \"\")")];
    let project = shop(&[
        note[0],
        note[1],
        RENAME[0],
        RENAME[1],
        ("stock.reserve(item);", "if (item > 99) stock.reserve(item);"),
    ]);
    update(&project).exits(1).says("no test follows the diagram after the likeliest edit (rename `book` to `post`)");
    assert_eq!(project.read("docs/order.puml"), ORDER.replace("send(item)", "send(item, note)"));
}

#[test]
fn a_class_that_is_yet_to_be_written_is_not_renamed_to_a_sibling_or_its_supertype() {
    let program = "
        interface Command { void execute(); }
        class Add implements Command { public void execute() {} }
        class Clear implements Command { public void execute() { new Model().wipe(); } }
        class Model { void wipe() {} }
        class Shop { void order(Command command) { command.execute(); } }
        public class Main { public static void main(String[] args) { new Shop().order(new Add()); new Shop().order(new Clear()); } }";
    let (project, diagram) = (
        changed(program, &[]),
        "@startuml\n[-> Shop : order(c)\nShop -> UndoCommand : execute()\nUndoCommand -> Model : undo()\n@enduml\n",
    );
    project.write("docs/undo.puml", diagram);
    update(&project).exits(1);
    assert_eq!(project.read("docs/undo.puml"), diagram);
}

#[test]
fn what_the_design_checks_is_left_failing() {
    let mail = "shop -> mail   : send(item)\n";
    let checks = [
        (format!("opt {{item > 9}}\n{mail}end\n"), "mail.send(item);"),
        (format!("opt {{item > 9}}\n{mail}end\n"), ""),
        (format!("group neg\n{mail}end\n"), "mail.send(item);"),
        (format!("loop 1, 2\n{mail}end\n"), "for (int at = 0; at < 3; at++) mail.send(item);"),
        (format!("loop 1, 2\n{mail}end\n"), ""),
        (mail.replace("item", "=item"), "mail.send(-item);"),
        (mail.replace("(item)", "(item) {>= 10 s}"), "mail.send(item);"),
    ];
    for (drawn, code) in checks {
        let project = shop(&[("mail.send(item);", code), RENAME[0], RENAME[1]]);
        project.edit("docs/order.puml", mail, &drawn);
        update(&project).exits(1);
        assert_eq!(project.read("docs/order.puml"), ORDER.replace(mail, &drawn).replace("book(item)", "post(item)"));
        project.run(&jdks()[0], &["-s", "docs"]).exits(1);
    }
}

#[test]
fn a_failed_or_cut_run_takes_nothing_out_and_says_so() {
    let project = shop(&[("mail.send(item);", ""), RENAME[0], RENAME[1]]);
    let failed =
        project.with_java(&jdks()[0], &["update", "--write", "-s", "docs"], &["-cp", "classes", "Main", "fail"]);
    failed.exits(3).says("the command ended with status 1, so what the run did not reach was left");
    let renamed = ORDER.replace("book(item)", "post(item)");
    assert_eq!(project.read("docs/order.puml"), renamed);

    project.run(&jdks()[0], &["--record", "run.jsonl", "--watch", "Shop", "--watch", "Mail", "-s", "docs"]).exits(1);
    let trace = project.read("run.jsonl");
    project.write("cut.jsonl", &trace[..=trace.trim_end().rfind('\n').unwrap()]);
    project.seqwatch(&["update", "--write", "-s", "docs", "cut.jsonl"]).exits(3).says("cut short");
    assert_eq!(project.read("docs/order.puml"), renamed);
    project.seqwatch(&["update", "--write", "-s", "docs", "run.jsonl"]).exits(0);
    assert_eq!(project.read("docs/order.puml"), renamed.replace("shop -> mail   : send(item)\n", ""));
}

#[test]
fn the_edits_are_the_fixes_of_the_findings() {
    let project = shop(&[("mail.send(item);", ""), ("stock.reserve(item);", "mail.send(item); stock.reserve(item);")]);
    let live = project.run(&jdks()[0], &["-s", "docs", "--record", "run.trace", "--sarif", "out.sarif"]);
    live.exits(1).says("fix: order: put `send` before `reserve`\n--- docs/order.puml");
    let fixes = &live.report["violations"][0]["fixes"];
    assert_eq!(fixes[0]["edits"][0]["text"], "shop -> mail   : send(item)\n");
    let sarif: serde_json::Value = serde_json::from_str(&project.read("out.sarif")).unwrap();
    let changes = sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"].as_array().unwrap();
    assert_eq!(
        (changes.len(), changes[0]["replacements"].as_array().unwrap().len()),
        (1, fixes[0]["edits"].as_array().unwrap().len())
    );
    assert_eq!(project.seqwatch(&["check", "-s", "docs", "--json", "report.json", "run.trace"]).report, live.report);
    project.run(&jdks()[0], &["-s", "docs"]).exits(1).says("`seqwatch update` shows the edits");
}

#[test]
fn block_comments_and_the_text_of_notes_stay_as_they_are() {
    let prose = "note over Ledger\nCreate a Ledger entry\nend note\n/'\nactivate Ledger, some day\n'/\n";
    let diagram = |class: &str, calls: [&str; 2]| {
        let prose = prose.replace("over Ledger", &format!("over {class}"));
        format!("@startuml\n[-> Shop : order(?item)\n{}\n{prose}{}\n@enduml\n", calls[0], calls[1])
            .replace("-> Ledger", &format!("-> {class}"))
    };
    let (book, reserve) = ("Shop -> Ledger : book(=item)", "Shop -> Stock : reserve(item)");
    let project = changed(
        SHOP,
        &[("class Ledger", "class Journal"), ("Ledger ledger = new Ledger", "Journal ledger = new Journal")],
    );
    project.write("docs/order.puml", diagram("Ledger", [book, reserve]));
    update(&project).exits(0);
    assert_eq!(project.read("docs/order.puml"), diagram("Journal", [reserve, book]));
}

#[test]
fn a_prohibition_beneath_a_call_keeps_that_call() {
    let project = shop(&[("ledger.book(item);", "")]);
    project.edit(
        "docs/order.puml",
        "activate ledger\nledger",
        "activate ledger\ngroup neg\nledger -> stock : reserve(..)\nend\nledger",
    );
    let drawn = project.read("docs/order.puml");
    update(&project).exits(1).says("would take a check with it");
    assert_eq!(project.read("docs/order.puml"), drawn);
}

#[test]
fn a_value_does_not_choose_its_own_place_among_the_arguments() {
    let project = shop(&[
        ("reserve(int item) { return item", "reserve(int id, int copies) { return id"),
        ("stock.reserve(item)", "stock.reserve(item + 1, item)"),
    ]);
    update(&project).exits(1).says("2 edits fit equally");
    assert_eq!(project.read("docs/order.puml"), ORDER);
}

#[test]
fn a_method_much_like_the_old_one_is_not_taken_if_the_run_speaks_against_it() {
    let methods = ("void book(int item) {}", "void post(int item) {} void bookLater(int item) {}");
    let project = shop(&[methods, RENAME[1], ("mail.send(item);", "mail.send(item); ledger.bookLater(item);")]);
    update(&project).exits(0);
    assert_eq!(project.read("docs/order.puml"), ORDER.replace("book(item)", "post(item)"));
}
