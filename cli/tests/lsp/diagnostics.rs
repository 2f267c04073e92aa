//! What is marked as one types, and the quick fixes.

use std::fs;

use seqwatch_testkit::{class_path, jdks, maven_jar};

use super::editor::Editor;
use super::{CART, CHECKOUT, PROSE, assert_marks, build_into, compile, problems, shop, unbuilt};
use crate::project::Project;

const MISSPELT: &str = "error `totl`: `Cart` has no method `totl";

#[test]
fn a_misspelt_method_is_marked_and_mended_and_prose_is_dimmed() {
    let project = shop();
    for (mut editor, edits) in [(Editor::start(&project), "changes"), (Editor::rich(&project), "documentChanges")] {
        assert_marks(&editor.open(CHECKOUT), &PROSE);
        let text = editor.text(CHECKOUT);
        assert_marks(&problems(editor.replace(CHECKOUT, "total()", "totl()")), &[MISSPELT]);
        let actions = editor.ask_at("codeAction", CHECKOUT, "to▌tl");
        let edits = &actions[0]["edit"][edits];
        let edits = edits.get(editor.uri(CHECKOUT)).unwrap_or(&edits[0]["edits"]);
        assert_eq!(editor.edited(CHECKOUT, edits.as_array().unwrap()), text);
        assert_eq!(editor.ask_at("codeAction", CHECKOUT, "clo▌se"), serde_json::json!([]));
        editor.finish();
    }
}

#[test]
fn each_notation_and_each_kind_of_page_is_checked() {
    let project = shop();
    let mut editor = Editor::start(&project);
    let mermaid = "sequenceDiagram\n  Till->>Cart: totl()\n  Till->>Cart: close()\n";
    let plantuml = "@startuml\nTill -> Cart : totl()\nTill -> Cart : close()\n@enduml\n";
    for (name, text) in [
        ("docs/a.mmd", mermaid.to_owned()),
        ("docs/a.md", format!("# Till\n\n```mermaid\n{mermaid}```\n")),
        ("docs/a.adoc", format!("= Till\n\n[plantuml]\n----\n{plantuml}----\n")),
        ("docs/A.java", format!("/**\n * {}\n */\nclass A {{}}\n", plantuml.replace('\n', "\n * "))),
        ("docs/b.md", "```ocl\ncontext Cart inv: self.totl() > 0\n```\n".into()),
        ("docs/a.puml", "@startuml\n' seqwatch: context Cart\n[*] --> Open\nOpen --> Open : totl()\n@enduml\n".into()),
    ] {
        assert_marks(&editor.write(name, &text), &["error `totl`"]);
    }
    editor.finish();
}

#[test]
fn classes_are_found_where_gradle_or_the_settings_have_them() {
    for (folder, settings) in [("app/build/classes/java/main", ""), ("out", "classpath = [\"out\"]")] {
        let project = unbuilt();
        build_into(&project, folder);
        project.write("seqwatch.toml", settings);
        let mut editor = Editor::start(&project);
        assert_marks(&problems(editor.replace(CHECKOUT, "total()", "totl()")), &[MISSPELT]);
        editor.finish();
    }
}

#[test]
fn a_build_is_read_again_and_a_method_that_is_only_written_is_no_error() {
    let project = shop();
    let mut editor = Editor::start(&project);
    assert_marks(&problems(editor.replace(CHECKOUT, "close()", "seal()")), &["error `seal`"]);
    project.edit("src/main/java/shop/Cart.java", "int total()", "void seal() {}\n int total()");
    editor.until(CHECKOUT, |marks| marks.contains("hint `seal`: `Cart.seal` is in the source and not built yet"));
    let ledger = "context Ledger::refund(cents : long) pre: true\ncontext Cart inv: open + 1 > 2\ncontext Ledger::getOpen() pre: true";
    assert_marks(&editor.write("docs/ledger.ocl", ledger), &["error `refund", "error", "error `getOpen`"]);
    project.edit("src/main/java/shop/Ledger.java", "void refund(int", "int open; void refund(long");
    editor.until("docs/ledger.ocl", |marks| marks.starts_with("hint `refund"));
    assert!(editor.marks("docs/ledger.ocl")[1].starts_with("error"));
    assert!(editor.marks("docs/ledger.ocl")[2].starts_with("hint `getOpen`"));
    compile(&project);
    editor.until(CHECKOUT, |marks| marks == PROSE.join("\n"));
    editor.finish();
}

#[test]
fn a_library_is_not_missed_before_a_run_of_the_tests_has_named_its_jar() {
    let project = shop();
    let mut editor = Editor::start(&project);
    let spec = "context org::junit::Test::timeot() pre: true\ncontext org::junit::Assert::fial() pre: true\n";
    let marks = editor.write("docs/library.ocl", spec);
    assert_marks(
        &marks,
        &["hint `org::junit::Test::timeot`: `org.junit.Test` is not built yet, or is in a library", "hint `org::junit"],
    );
    let path = class_path([maven_jar("junit:junit:4.13.2")]);
    let property = format!("<property name=\"surefire.test.class.path\" value=\"{path}\"/>");
    let report = format!("<testsuite>\n  <properties>\n    {property}\n  </properties>\n</testsuite>\n");
    project.write("target/surefire-reports/TEST-shop.TillTest.xml", report);
    editor.until("docs/library.ocl", |marks| marks.contains("error `timeot`") && marks.contains("error `fial`"));
    editor.finish();
}

#[test]
fn a_file_is_checked_with_what_other_files_define_as_they_are_in_the_editor() {
    let project = shop();
    project.write("docs/part.iuml", "Till -> Cart : total()\n");
    project.write("docs/whole.puml", "@startuml\n[-> Till : checkout(..)\n!include part.iuml\n@enduml\n");
    let mut editor = Editor::start(&project);
    assert_marks(&editor.write("docs/small.ocl", "context Cart inv: size < 9"), &[]);
    editor.replace(CART, "def: size", "def: count");
    editor.until("docs/small.ocl", |marks| marks.starts_with("error `size`"));
    editor.close(CART);
    editor.until("docs/small.ocl", str::is_empty);
    editor.write("docs/unsaved.ocl", "context Cart def: fresh : Integer = 1");
    assert_marks(&editor.write("docs/small.ocl", "context Cart inv: fresh < 9"), &[]);
    assert_marks(&editor.replace("docs/part.iuml", "total", "totl"), &[MISSPELT]);
    editor.finish();
}

#[test]
fn the_specs_of_the_settings_are_checked_while_they_are_closed() {
    let project = shop();
    project.edit(CHECKOUT, "total()", "totl()");
    project.write("notes/other.ocl", "context Cart inv: opn");
    let mut editor = Editor::start(&project);
    assert!(editor.until(CHECKOUT, |marks| !marks.is_empty()).starts_with(MISSPELT));
    assert_eq!(editor.marks(CHECKOUT).len(), 1, "prose is no problem of the project");
    fs::remove_file(project.path().join(CHECKOUT)).unwrap();
    editor.until(CHECKOUT, str::is_empty);

    assert_marks(
        &editor.open("notes/other.ocl"),
        &["note `context Cart inv: opn`: no run checks this file", "warning `opn`"],
    );
    project.write("seqwatch.toml", "specs = [\"docs\"]\nspex = 1\n");
    editor.until("seqwatch.toml", |marks| marks.contains("there is no setting `spex`"));
    project.write("seqwatch.toml", "specs = [\"docs\", \"notes\", \"gone\"]\n");
    editor.until("seqwatch.toml", |marks| marks.contains("cannot read gone"));
    editor.until("notes/other.ocl", |marks| marks.starts_with("error `opn`"));
    editor.finish();
}

#[test]
fn a_diagram_of_whole_systems_has_no_errors() {
    let project = shop();
    let mut editor = Editor::start(&project);
    let marks = editor.write("docs/systems.puml", "@startuml\nBrowser -> Gateway : login(user)\n@enduml\n");
    assert!(marks.contains(&"dim `login(user)`".into()), "{marks:#?}");
    assert!(marks.iter().all(|mark| mark.starts_with("dim") || mark.starts_with("hint")), "{marks:#?}");
    editor.finish();
}

#[test]
fn patterns_are_tried_on_the_project() {
    let project = shop();
    let mut editor = Editor::start(&project);
    let spec = |pattern: &str| format!("@startuml\nparticipant \"{pattern}\" as any\n[-> any : close()\n@enduml\n");
    assert_marks(&editor.write("docs/a.puml", &spec("shop.*")), &[]);
    assert_marks(&editor.write("docs/a.puml", &spec("shpo.*")), &["warning `shpo.*`: no type fits"]);
    editor.finish();
}

#[test]
fn no_code_of_the_project_is_run() {
    let project = unbuilt();
    let trap = "static { try { new java.io.File(\"ran\").createNewFile(); } catch (Exception e) {} }";
    let source = format!("public class Trap {{ {trap} int count; }}");
    jdks()[0].compile_text(&[("Trap.java", &source)], &project.path().join("target/classes"), &[]);
    let mut editor = Editor::start(&project);
    assert_marks(&editor.write("docs/a.ocl", "context Trap inv: cont > 0"), &["error `cont`"]);
    editor.finish();
    assert!(!project.path().join("ran").exists());
}

#[test]
fn a_closed_file_is_checked_again_when_an_edit_is_thrown_away_or_its_folder_is_closed() {
    let project = shop();
    let mut editor = Editor::start(&project);
    editor.replace(CART, "def: size", "def: count");
    project.write("docs/small.ocl", "context Cart inv: size < 9");
    project.write("docs/wrong.ocl", "context Cart inv: opn");
    editor.until("docs/small.ocl", |marks| marks.starts_with("error `size`"));
    editor.until("docs/wrong.ocl", |marks| marks.starts_with("error `opn`"));
    editor.close(CART);
    editor.until("docs/small.ocl", str::is_empty);
    let removed =
        serde_json::json!({ "event": { "added": [], "removed": [{ "uri": editor.uri(""), "name": "shop" }] } });
    editor.tell("workspace/didChangeWorkspaceFolders", removed);
    editor.until("docs/wrong.ocl", str::is_empty);
    editor.finish();
}

#[test]
fn a_spec_means_the_class_of_its_own_module() {
    let project = Project::new(&[("pom.xml", ""), ("shared.ocl", "context App inv: a + b > 0")]);
    for module in ["a", "b"] {
        let source = format!("package demo; class App {{ int {module}; }} class Of{module} {{}}");
        project.write(&format!("{module}/src/App.java"), &source);
        project.write(&format!("{module}/seqwatch.toml"), "specs = [\"app.ocl\"]");
        project.write(&format!("{module}/app.ocl"), "context App inv: b > 0");
        jdks()[0].compile_text(&[("App.java", &source)], &project.path().join(module).join("target/classes"), &[]);
    }
    let mut editor = Editor::start(&project);
    editor.until("a/app.ocl", |marks| marks.starts_with("error `b`"));
    assert_marks(&editor.open("b/app.ocl"), &[]);
    assert_eq!(editor.ask_at("definition", "b/app.ocl", "▌b >")[0]["uri"], editor.uri("b/src/App.java"));
    assert_marks(&editor.open("shared.ocl"), &["hint `App`"]);
    jdks()[0].compile_text(&[("Ofc.java", "class Ofc {}")], &project.path().join("c/target/classes"), &[]);
    editor.set("b/app.ocl", "context App inv: b > 0\ncontext Ofc inv: c > 0");
    editor.until("b/app.ocl", |marks| marks.starts_with("error `c`"));
    assert_marks(&editor.write("shared.ocl", "context Ofb inv: true\ncontext App inv: a > 0"), &["error `a`"]);
    editor.finish();
}

#[test]
fn a_class_that_is_not_built_is_not_taken_for_another_of_its_name() {
    let project = shop();
    project.write("web/src/Cart.java", "package web; class Cart {}");
    let mut editor = Editor::start(&project);
    assert_marks(&editor.write("docs/a.ocl", "context web::Cart inv: true"), &["hint"]);
    editor.finish();

    // The JDK has a `ModuleLayer.Controller`.
    let project = unbuilt();
    let mut editor = Editor::start(&project);
    assert_marks(&editor.write("docs/a.puml", "@startuml\n[-> Controller : handle(p)\n@enduml"), &["note"]);
    editor.finish();
}

#[test]
fn a_module_that_is_used_or_named_is_no_rival() {
    let project = Project::new(&[("pom.xml", "")]);
    let used = project.path().join("core/target/classes");
    for (module, text) in [
        ("core", "public interface Metrics { void record(); }"),
        ("other", "public interface Metrics { void reset(); }"),
        ("app", "class Breaker { interface Metrics {} void trip(long at, core.Metrics metrics) {} }"),
    ] {
        let file = if module == "app" { "Breaker.java" } else { "Metrics.java" };
        let (source, classes) =
            (format!("package {module}; {text}"), project.path().join(module).join("target/classes"));
        project.write(&format!("{module}/src/{file}"), &source);
        jdks()[0].compile_text(&[(file, &source)], &classes, &["-cp", used.to_str().unwrap()]);
    }
    let (other, tests) = (project.path().join("other/target/classes"), project.path().join("core/target/test-classes"));
    let test = ("MetricsTest.java", "class MetricsTest { other.Metrics other; }");
    jdks()[0].compile_text(&[test], &tests, &["-cp", other.to_str().unwrap()]);
    let mut editor = Editor::start(&project);
    let drawn = |arrow: &str| format!("@startuml\n[-> Breaker : trip(..)\nBreaker -> {arrow}\n@enduml\n");
    assert_marks(&editor.write("a.puml", &drawn("Metrics : record()")), &[]);
    assert_marks(&editor.write("a.puml", &drawn("core.Metrics : recrd()")), &["error `recrd`"]);
    assert_marks(
        &editor.write("a.puml", &drawn("Metrics : reset()\nnote right : the other one comes later")),
        &["error `reset`"],
    );
    assert_marks(&editor.write("a.puml", &drawn("other.Metrics : reset()")), &[]);
    let contract = "import other.*\ncontext Metrics::rset() pre: true\ncontext Breaker inv: true";
    assert_marks(&editor.write("a.ocl", contract), &["error `rset`"]);
    editor.finish();
}

#[test]
fn a_class_that_is_named_in_full_is_checked_whatever_else_has_its_name() {
    let project = shop();
    project.write("src/test/java/Waits.java", "import org.waiting.Duration; class Waits {}");
    let mut editor = Editor::start(&project);
    let drawn = "@startuml\n[-> Till : checkout(..)\nTill -> java.time.Duration : toMilis()\n@enduml\n";
    assert_marks(&editor.write("docs/a.puml", drawn), &["error `toMilis`"]);
    for import in ["java.time.Duration", "java.time.*"] {
        let contract = format!("import {import}\ncontext Duration::toMilis() pre: true");
        assert_marks(&editor.write("docs/a.ocl", &contract), &["error `toMilis`"]);
    }
    assert_marks(&editor.write("docs/a.ocl", "context Cart inv: not self.oclIsKindOf(java.util.Map)"), &[]);
    assert_marks(&editor.write("docs/a.ocl", "context Duration::toMilis() pre: true"), &["hint `Duration"]);
    editor.finish();
}
