//! Files as people keep them, and those that must be left alone.

use std::fs;

use seqwatch_testkit::jdks;

use super::{ORDER, RENAME, SHOP, changed, shop, update};

const MERMAID: &str = "sequenceDiagram
    actor Customer
    participant L as Ledger
    Customer->>Shop: order(?item)
    Shop->>+L: 2. book(item)
    Note right of L: book it
    L-->>-Shop: done
";

#[test]
fn every_other_byte_stays_in_every_kind_of_file() {
    let project = changed(SHOP, &RENAME);
    let quoted = String::from_iter(format!("```mermaid\n{MERMAID}```\n").lines().map(|line| format!("> {line}\r\n")));
    let javadoc = String::from_iter(ORDER.lines().map(|line| format!(" * {line}\n")));
    let utf16 = |text: &str| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let files = |name: &str| {
        let named = |text: &str| text.replace("book(item)", &format!("{name}(item)"));
        let (order, mermaid) = (named(ORDER), named(MERMAID));
        [
            ("marked.puml", format!("\u{feff}{}", order.replace('\n', "\r\n")).into_bytes()),
            ("wide.puml", utf16(&order)),
            ("styled.puml", order.replace(&format!(": {name}("), &format!(": <b>{name}</b>(")).into_bytes()),
            ("plain.mmd", mermaid.trim_end().into()),
            ("quoted.md", format!("We `book` it.\n\n{}", named(&quoted)).into_bytes()),
            (
                "latin.md",
                [
                    b"Gr\xf6\xdfe\n\n```mermaid\n",
                    mermaid.as_bytes(),
                    b"```\n\n```mermaid\n",
                    mermaid.as_bytes(),
                    b"```\n",
                ]
                .concat(),
            ),
            ("page.adoc", format!("[plantuml]\n----\n{order}----\n").into_bytes()),
            ("package-info.java", format!("/**\n{} */\n", named(&javadoc)).into_bytes()),
        ]
    };
    files("book").into_iter().for_each(|(name, bytes)| project.write(&format!("docs/{name}"), bytes));
    let outcome = update(&project);
    for (name, bytes) in files("post") {
        assert!(fs::read(project.path().join("docs").join(name)).unwrap() == bytes, "{name}\n{}", outcome.stderr);
    }
    outcome.exits(0);
    assert_eq!(fs::read_dir(project.path().join("docs")).unwrap().count(), 8);
}

#[test]
fn a_macro_a_model_and_a_read_only_file_are_left_with_the_reason() {
    let project = shop(&RENAME);
    let with_macro = ORDER.replace("actor", "!define SALE book(item)\nactor").replace(": book(item)", ": SALE");
    project.write("docs/macro.puml", &with_macro);
    project.write("docs/model.uml", include_str!("order.uml"));
    let file = project.path().join("docs/order.puml");
    let mut permissions = file.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    update(&project)
        .exits(1)
        .says("a macro makes this line")
        .says("a model in XMI")
        .says("docs/order.puml is read-only");
    let texts = ["macro.puml", "model.uml", "order.puml"].map(|name| project.read(&format!("docs/{name}")));
    assert_eq!(texts, [&with_macro, include_str!("order.uml"), ORDER]);
}

#[cfg(unix)]
#[test]
fn a_file_that_changes_during_the_run_keeps_the_change() {
    let project = shop(&RENAME);
    let script = format!("'{}/bin/java' -cp classes Main; echo >> docs/order.puml", jdks()[0].home.display());
    project
        .seqwatch(&["update", "--write", "-s", "docs", "--", "sh", "-c", &script])
        .exits(1)
        .says("changed during the run");
    assert_eq!(project.read("docs/order.puml"), format!("{ORDER}\n"));
}
