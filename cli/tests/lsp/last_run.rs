//! The violations and the coverage of a real run, at their arrows.

use seqwatch_testkit::{class_path, jdks, maven_class_path};
use serde_json::json;

use super::editor::Editor;
use super::{CART, CHECKOUT, assert_marks, compile, files, problems, shop};
use crate::project::Project;

/// One of the two tests books nothing. The run starts in `folder`.
pub(super) fn run_tests(project: &Project, folder: &str) {
    run_tests_to(1, project, folder);
}

fn run_tests_to(status: i32, project: &Project, folder: &str) {
    let (jdk, own) = (&jdks()[0], ["target/classes", "target/test-classes"].map(|it| project.path().join(it)));
    let path = class_path(own.iter().chain(&maven_class_path(&["junit:junit:4.13.2"])));
    jdk.compile(files(project, "src/test"), &own[1], &["-cp", &path]);
    let mut command = project.command(&["run", "--"]);
    command.arg(jdk.home.join("bin/java")).args(["-cp", &path, "org.junit.runner.JUnitCore", "shop.TillTest"]);
    let output = command.current_dir(project.path().join(folder)).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{output:?}");
}

pub(super) const SETTINGS: &str = "specs = [\"docs\"]\njson = \"target/report.json\"\n";

fn counts(editor: &mut Editor) -> Vec<String> {
    let text = editor.text(CHECKOUT);
    let line = |at: &serde_json::Value| {
        text.lines().nth(at["line"].as_u64().unwrap() as usize).unwrap().rsplit(": ").next().unwrap()
    };
    let hints = editor.ask_of("inlayHint", CHECKOUT);
    hints.iter().map(|it| format!("{} {}", line(&it["position"]), it["label"].as_str().unwrap())).collect()
}

fn lenses(editor: &mut Editor, name: &str) -> Vec<String> {
    editor.ask_of("codeLens", name).iter().map(|it| it["command"]["title"].as_str().unwrap().into()).collect()
}

#[test]
fn a_run_shows_at_the_arrows_and_follows_them_until_they_change() {
    let project = shop();
    project.write("seqwatch.toml", SETTINGS);
    let mut editor = Editor::rich(&project);
    editor.open(CHECKOUT);
    assert_eq!((counts(&mut editor), lenses(&mut editor, CHECKOUT)), (vec![], vec!["6 of 7 arrows checked".into()]));

    run_tests(&project, "src/main");
    let marks = editor.until(CHECKOUT, |marks| marks.contains("error"));
    assert!(
        marks.contains("error `till -> ledger : book(=sum)`")
            && marks.contains("in the test shop.TillTest.takesAnEmptyCart"),
        "{marks}"
    );
    let related = editor.published(CHECKOUT).unwrap()["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .find_map(|it| it["relatedInformation"].as_array());
    let lines = Vec::from_iter(related.unwrap().iter().map(|it| editor.place(&it["location"])));
    assert_eq!(lines, ["Till.java:11", "TillTest.java:15"]);
    let reached = counts(&mut editor);
    assert!(
        ["total() 2×", "book(=sum) 1×", "refund(cents) not reached"].iter().all(|it| reached.contains(&it.to_string())),
        "{reached:?}"
    );
    assert_eq!(lenses(&mut editor, CHECKOUT), ["6 of 7 arrows checked · last run: violated, 2 checks"]);
    assert!(editor.heard.iter().any(|it| it["method"] == "workspace/inlayHint/refresh"));

    let moved = editor.replace(CHECKOUT, "till -> cart : total", "' a remark\n\n   till -> cart : total");
    assert!(problems(moved)[0].starts_with("error `till -> ledger : book(=sum)`"));
    assert_eq!(counts(&mut editor), reached);
    let edited = problems(editor.replace(CHECKOUT, "refund(cents)", "refund(=sum)"));
    assert!(edited[0].starts_with("warning") && edited[0].ends_with("so this may be mended"), "{edited:?}");
    assert_eq!(problems(editor.replace(CHECKOUT, "book(=sum)", "book(_, =sum)")), [""; 0]);
    assert!(!counts(&mut editor).iter().any(|it| it.starts_with("book")));
    assert!(lenses(&mut editor, CHECKOUT)[0].ends_with("edited since"));
    editor.finish();
}

#[test]
fn the_editor_is_asked_to_show_the_replay_page() {
    let project = shop();
    project.write("seqwatch.toml", "specs = [\"docs\"]\nhtml = \"target/run 1.html\"\n");
    let mut editor = Editor::rich(&project);
    editor.open(CHECKOUT);
    let command = json!({ "command": "seqwatch.replay", "arguments": [editor.uri(CHECKOUT)] });
    let refusal = editor.request("workspace/executeCommand", command.clone());
    assert!(refusal["error"]["message"].as_str().unwrap().starts_with("there is no replay page yet"));
    project.write("target/run 1.html", "");
    editor.ask("workspace/executeCommand", command);
    let shown = editor.heard.iter().find(|it| it["method"] == "window/showDocument").expect("the request");
    assert_eq!(shown["params"]["uri"], editor.uri("target/run 1.html"));
    editor.finish();
}

#[test]
fn a_fix_that_a_run_found_is_offered_only_while_its_lines_stand() {
    let project = shop();
    project.write("seqwatch.toml", format!("{SETTINGS}record = \"target/run.trace\"\nwatch = [\"shop.*\"]\n"));
    project.edit(CHECKOUT, "till -> cart : close()", "till -> cart : close()\ntill -> cart : add(..)");
    project.edit("src/test/java/shop/TillTest.java", "new Till().checkout(new Cart());", "");
    run_tests(&project, "");
    let fixes = |editor: &mut Editor| {
        editor.open(CHECKOUT);
        editor.ask_at("codeAction", CHECKOUT, "a▌dd").as_array().unwrap().clone()
    };
    let mut editor = Editor::start(&project);
    let edits = fixes(&mut editor)[0]["edit"]["changes"][editor.uri(CHECKOUT)].as_array().unwrap().clone();
    assert!(editor.edited(CHECKOUT, &edits).ends_with("close()\n@enduml\n"));
    editor.finish();

    // As if it had been saved while the tests ran.
    project.edit(CHECKOUT, "actor Customer", "actor Customer\n");
    project.write("target/report.json", project.read("target/report.json"));
    let mut editor = Editor::start(&project);
    assert_eq!(fixes(&mut editor).len(), 0);
    assert!(editor.marks(CHECKOUT).iter().any(|mark| mark.starts_with("error")));
    editor.finish();
}

#[test]
fn a_verdict_stays_with_its_spec_and_says_when_anything_in_that_is_edited() {
    const PAGE: &str = "docs/page.md";
    let block = |arrows: &str| format!("```plantuml\n@startuml\n' seqwatch: rule\n{arrows}\n@enduml\n```\n\n");
    let held = block("[-> Till : checkout(..)\nref over Till : closing\nnote over Till : {1 > 0}");
    let violated = block("[-> Till : checkout(..)\nTill -> Ledger : book(..)");
    let project = shop();
    project.write("seqwatch.toml", SETTINGS);
    project.write(PAGE, format!("{held}{violated}"));
    project.write("docs/closing.puml", "@startuml closing\nTill -> Cart : close()\n@enduml\n");
    run_tests(&project, "");
    let mut editor = Editor::rich(&project);
    let mut verdicts = |name: &str, text: &str| {
        let marks = problems(editor.write(name, text));
        let short = |it: &String| {
            let verdict = it.split_once("last run: ").map_or("none", |(_, rest)| rest.split(',').next().unwrap());
            format!("{verdict}{}", if it.ends_with("edited since") { "?" } else { "" })
        };
        let levels = marks.iter().map(|it| it.split(' ').next().unwrap().to_owned());
        Vec::from_iter(lenses(&mut editor, name).iter().map(short).chain(levels)).join(" ")
    };
    assert_eq!(verdicts(PAGE, &format!("{held}{violated}").replace('\n', "\r\n")), "held violated error");
    let new = block("[-> Cart : add(..)\nCart -> Cart : total()");
    assert_eq!(verdicts(PAGE, &format!("{new}{held}{violated}")), "none held violated error");
    assert_eq!(verdicts(PAGE, &violated), "violated error");
    assert_eq!(verdicts(PAGE, &format!("{new}{violated}")), "none violated error");
    assert_eq!(verdicts(PAGE, &held.replace("note", "Till -> Ledger : book(..)\nnote")), "held?");
    assert_eq!(verdicts(PAGE, &held.replace("1 > 0", "1 < 0")), "held?");
    verdicts("docs/closing.puml", &project.read("docs/closing.puml").replace("close", "total"));
    assert_eq!(verdicts(PAGE, &held), "held?");

    assert_eq!(verdicts(CART, &format!("-- The cart\n{}", project.read(CART))), "held held");
    assert_eq!(verdicts(CART, &project.read(CART).replace("lines->size()", "0")), "held? held?");
    assert_eq!(verdicts(CART, &project.read(CART).replace("pre: open", "pre: not open")), "held held?");
    editor.finish();
}

#[test]
fn a_fault_that_only_the_run_had_the_classes_for_is_shown_until_an_edit_or_a_build() {
    let project = shop();
    project.write("seqwatch.toml", SETTINGS);
    project.write("docs/a.ocl", "context org::junit::runner::Result\n  inv: getRunCont() >= 0\n");
    project.write("docs/a.puml", "@startuml\n[-> Till : checkout(..)\nTill -> org.junit.Assert : fial()\n@enduml\n");
    run_tests_to(2, &project, "");
    let mut editor = Editor::start(&project);
    assert_marks(&editor.open("docs/a.ocl"), &["hint", "error `getRunCont`: in the last run: "]);
    assert_marks(&editor.replace("docs/a.ocl", "Cont", "Count"), &["hint"]);
    assert_marks(&editor.open("docs/a.puml"), &["hint", "error `fial`: in the last run: "]);
    compile(&project);
    editor.until("docs/a.puml", |marks| !marks.contains("error"));
    editor.finish();
}

#[test]
fn a_fault_of_the_run_goes_when_another_file_mends_it() {
    let project = shop();
    project.write("seqwatch.toml", SETTINGS);
    project.write("docs/a.ocl", "context Cart inv: count < 9");
    run_tests_to(2, &project, "");
    let mut editor = Editor::start(&project);
    assert_marks(&editor.open("docs/a.ocl"), &["error `count`"]);
    editor.replace(CART, "def: size", "def: count");
    editor.until("docs/a.ocl", str::is_empty);
    editor.finish();
}
