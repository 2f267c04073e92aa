//! Text and projects in the states that they pass through.

use std::fs;

use serde_json::{Value, json};

use super::editor::{Editor, position};
use super::{CART, CHECKOUT, PROSE, assert_marks, build_into, problems, shop, unbuilt};

#[test]
fn every_request_is_answered_in_half_typed_text() {
    let project = shop();
    let (mut editor, mut random) = (Editor::rich(&project), fastrand::Rng::with_seed(23));
    let (diagram, contract) = (editor.text(CHECKOUT), editor.text(CART));
    let page = format!("# 😀\r\n```plantuml\n{diagram}```\n> ```ocl\n> context Cart inv: open\n> ```\n");
    let machine =
        "stateDiagram-v2\n%% seqwatch: context Cart\n[*] --> A\nA --> B : add(..) [open] / n := 1\n".to_owned();
    for (name, whole) in [(CHECKOUT, diagram), (CART, contract), ("docs/a.md", page), ("docs/a.mmd", machine)] {
        for _ in 0..40 {
            let cut = whole.floor_char_boundary(random.usize(..whole.len()));
            let rest = whole.ceil_char_boundary(cut + [0, 3, 30, 999][random.usize(..4)]);
            let before =
                [&whole[..cut], random.choice(["", "", "😀", "(", ".", "\"", "{", "\r\n", "'", "é"]).unwrap()].concat();
            editor.set(name, &[&before, &whole[rest..]].concat());
            let astray = json!({ "line": random.u32(..30), "character": random.choice([1, 17, 200, u32::MAX]) });
            for (method, at) in ["completion", "hover", "definition"]
                .into_iter()
                .flat_map(|it| [(it, position(&before)), (it, astray.clone())])
            {
                editor.ask(
                    &format!("textDocument/{method}"),
                    json!({ "textDocument": { "uri": editor.uri(name) }, "position": at }),
                );
            }
            editor.ask_of("codeLens", name);
        }
    }
    editor.finish();
}

#[test]
fn positions_are_right_with_emoji_crlf_and_a_byte_order_mark() {
    let project = shop();
    let mut editor = Editor::start(&project);
    let text = "\u{feff}context Cart inv: '😀é' <> self.opn\r\n\r\ncontext Cart inv: '😀😀' <> '' and open and lins->isEmpty()\r\n";
    assert_marks(&editor.write("docs/größe 1.ocl", text), &["error `opn`", "error `lins`"]);
    let hover = editor.ask_at("hover", "docs/größe 1.ocl", "and ▌open");
    assert_eq!(editor.words("docs/größe 1.ocl", &hover["range"]), "open");
    let actions = editor.ask_at("codeAction", "docs/größe 1.ocl", "li▌ns");
    let edits = actions[0]["edit"]["changes"][editor.uri("docs/größe 1.ocl")].as_array().unwrap();
    assert_eq!(editor.edited("docs/größe 1.ocl", edits), text.replace("lins", "lines"));
    editor.finish();
}

#[test]
fn a_project_that_is_not_built_has_only_its_faults_of_syntax_until_it_is() {
    let project = unbuilt();
    build_into(&project, "out/production/shop");
    let mut editor = Editor::start(&project);
    let note = "note `@startuml checkout`: names are not checked until the project is built";
    assert_marks(&problems(editor.replace(CHECKOUT, "total()", "totl()")), &[note]);
    assert!(editor.replace(CART, "pre: open", "pre: open and").iter().any(|mark| mark.starts_with("error")));
    assert_eq!(editor.ask_of("codeLens", CHECKOUT), [Value::Null; 0]);
    editor.until("seqwatch.toml", |marks| marks.contains("names are not checked until the project is built"));
    build_into(&project, "target/classes");
    editor.until(CHECKOUT, |marks| marks.contains("error `totl`"));
    fs::remove_dir_all(project.path().join("target")).unwrap();
    editor.until(CHECKOUT, |marks| marks.starts_with(note) && !marks.contains("error"));
    editor.finish();
}

#[test]
fn class_files_that_change_while_they_are_read_raise_no_alarm() {
    let project = shop();
    let file = project.path().join("target/classes/shop/Cart.class");
    let (whole, mut random) = (fs::read(&file).unwrap(), fastrand::Rng::with_seed(23));
    fs::write(&file, &whole[..whole.len() / 2]).unwrap();
    let mut editor = Editor::start(&project);
    assert!(editor.open(CART)[0].starts_with("hint `Cart`: `Cart` is not built yet"));
    for _ in 0..60 {
        match random.u8(..3) {
            0 => drop(fs::remove_file(&file)),
            1 => fs::write(&file, &whole[..random.usize(..whole.len())]).unwrap(),
            _ => fs::write(&file, &whole).unwrap(),
        }
        editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
        for mark in [editor.open(CHECKOUT), editor.open(CART)].concat() {
            assert!(mark.starts_with("dim") || mark.starts_with("hint"), "{mark}");
        }
    }
    fs::write(&file, &whole).unwrap();
    editor.until(CHECKOUT, |marks| marks == PROSE.join("\n"));
    editor.finish();
}

#[test]
fn files_without_a_diagram_get_not_a_word() {
    let project = shop();
    let mut editor = Editor::start(&project);
    editor.write("docs/z.ocl", "context Cart inv: size < 9");
    let page = "# Notes\n\n```java\nTill -> Cart : totl()\n```\n\ncontext Cart inv: opn\n";
    let plain = ["README.md", "docs/notes.md", "docs/empty.md", "docs/Notes.java", "docs/notes.txt", "docs/beans.xml"];
    for name in plain {
        editor.set(
            name,
            if name.ends_with("xml") {
                "<beans/>"
            } else if name.contains("empty") {
                ""
            } else {
                page
            },
        );
        for method in ["hover", "completion", "definition", "codeAction", "codeLens", "inlayHint"] {
            assert_eq!(editor.ask_at(method, name, "▌"), Value::Null, "{method} in {name}");
        }
    }
    // The open files are looked at in the order of their names.
    editor.replace(CART, "def: size", "def: count");
    editor.until("docs/z.ocl", |marks| !marks.is_empty());
    assert_eq!(plain.map(|name| editor.published(name)), [None; 6]);
    editor.finish();
}

#[test]
fn a_faulty_request_gets_an_error_and_the_server_ends_with_its_editor() {
    let project = shop();
    let mut command = project.command(&["lsp", "--stdio"]);
    command.env("JAVA_HOME", project.path());
    let mut editor = Editor::with(command, project.path(), Value::Null);
    assert_eq!(editor.request("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.request("textDocument/hover", json!({ "position": 7 }))["error"]["code"], -32602);
    editor.tell(
        "textDocument/didOpen",
        json!({ "textDocument": { "uri": "untitled:1", "version": 1, "languageId": "ocl", "text": "x" } }),
    );
    editor.tell("textDocument/didChange", json!(7));
    editor.send("{ no JSON");
    let half = json!({ "uri": editor.uri("docs/half.ocl"), "version": 1, "languageId": "ocl", "text": "context Cart inv: 'HALF😀' <" });
    let opening = json!({ "method": "textDocument/didOpen", "params": { "textDocument": half } });
    editor.send(opening.to_string().replace("HALF", r"\ud83d"));
    editor.until_published("docs/half.ocl");
    assert_marks(
        &editor.open(CART),
        &["note `context Cart`: names are not checked: cannot read the classes of the JDK"],
    );
    assert_eq!(editor.vanish(), Some(1));
}

#[cfg(unix)]
#[test]
fn a_project_behind_a_link_keeps_the_editors_paths() {
    let (project, outside) = (shop(), crate::project::Project::new(&[]));
    std::os::unix::fs::symlink(project.path(), outside.path().join("link")).unwrap();
    fs::rename(project.path().join("target"), outside.path().join("disk")).unwrap();
    std::os::unix::fs::symlink(outside.path().join("disk"), project.path().join("target")).unwrap();
    let mut editor = Editor::with(project.command(&["lsp"]), &outside.path().join("link"), json!({}));
    assert_marks(&editor.open(CHECKOUT), &PROSE);
    let found = editor.ask_at("definition", CHECKOUT, "bo▌ok");
    assert_eq!(editor.place(&found[0]), "Ledger.java:10 book");
    editor.finish();
}
