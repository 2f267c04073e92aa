//! What is offered in half-typed text.

use serde_json::Value;

use super::editor::Editor;
use super::shop;

const HEADS: &str = "@startuml\nparticipant \"till : Till\" as till\nparticipant \"cart : Cart\" as cart\n\
    [-> till : checkout(cart)\ntill -> cart : total()\ncart --> till : ?sum\n";

fn items(editor: &mut Editor, name: &str, text: &str) -> Vec<Value> {
    editor.set(name, &text.replace('▌', ""));
    editor.ask_at("completion", name, text)["items"].as_array().cloned().unwrap_or_default()
}

/// A wanted label with `-` before it must not be offered.
#[track_caller]
fn assert_offers(editor: &mut Editor, name: &str, text: &str, wanted: &str) {
    let labels = Vec::from_iter(items(editor, name, text).iter().map(|it| it["label"].as_str().unwrap().to_owned()));
    let is_met = |word: &str| labels.iter().any(|label| label == word.trim_start_matches('-')) != word.starts_with('-');
    assert!(
        wanted.split(' ').all(is_met) || (wanted.is_empty() && labels.is_empty()),
        "{text}\nwants {wanted:?}, and has {labels:?}"
    );
}

#[test]
fn a_sequence_diagram_offers_types_methods_roles_variables_and_directives() {
    let project = shop();
    let mut editor = Editor::start(&project);
    for (line, wanted) in [
        ("till -> cart : ▌", "add total close -checkout -hashCode"),
        ("till -> cart : cl▌()", "close"),
        ("till -> Ledger : re▌", "refund book"),
        ("till -> ▌", "cart till Ledger"),
        ("participant Le▌", "Ledger"),
        ("participant \"l : shop.▌\"", "Ledger Cart"),
        ("till -> cart : add(_, =▌)", "sum cart till"),
        ("till -> cart : add(_, =cart.▌", "lines open total size"),
        ("opt {cart.lines->▌", "size forAll isEmpty"),
        ("ref over till : ▌", "checkout"),
        ("' seqwatch: ▌", "rule ignore var -context"),
        ("' seqwatch: ignore ▌", "cart till"),
        ("' seqwatch: ignore cart.▌", "add close"),
        ("till -> cart : hands over ▌", ""),
        ("' a remark on ▌", ""),
    ] {
        assert_offers(&mut editor, "docs/new.puml", &format!("{HEADS}{line}\n@enduml\n"), wanted);
    }
    let page = "# Till\n\n```mermaid\nsequenceDiagram\n  Till->>Cart: to▌\n```\n";
    assert_offers(&mut editor, "docs/new.md", page, "total");
    assert_offers(&mut editor, "docs/new.md", &page.replace("▌", "").replace("# Till", "# Ti▌"), "");
    editor.finish();
}

#[test]
fn machines_and_activities_offer_their_context() {
    let project = shop();
    let mut editor = Editor::start(&project);
    let machine = "@startuml\n' seqwatch: context Cart\n[*] --> Open\nOpen --> Closed : close()\n";
    let ledger = "@startuml\n' seqwatch: context Ledger\n' seqwatch: state-is standing()\n[*] --> InCredit\n";
    let activity = "@startuml\n' seqwatch: context Till.checkout(..)\nstart\n|Cart|\n";
    for (start, line, wanted) in [
        (machine, "Open --> Open : ▌", "add total"),
        (machine, "Open --> Open : add(..) [▌", "open lines self"),
        (machine, "Closed --> ▌", "Open Closed"),
        (machine, "' seqwatch: state-is ▌", "open"),
        (ledger, "InCredit --> ▌", "InCredit OVERDRAWN -IN_CREDIT"),
        (ledger, "' seqwatch: state-is ▌", "standing -balance"),
        (activity, ":to▌;", "total"),
    ] {
        assert_offers(&mut editor, "docs/new.puml", &format!("{start}{line}\n@enduml\n"), wanted);
    }
    editor.finish();
}

#[test]
fn a_contract_offers_members_and_the_operations_of_ocl() {
    let project = shop();
    let mut editor = Editor::start(&project);
    for (text, wanted) in [
        ("▌", "context"),
        ("context ▌", "Cart Till Line"),
        ("context ArrayL▌", "ArrayList"),
        ("context Cart::▌", "add total open"),
        ("context Cart\n  inv: ▌", "open lines size self"),
        ("context Cart\n  inv: open\n  ▌", "inv def and"),
        ("context Cart\n  inv: lines->forAll(l | l.▌", "cents item -open"),
        ("context Cart\n  inv: lines->first().item.▌", "size toUpperCase"),
        ("context Cart\n  inv: lines->▌\n  inv: open", "select includes"),
        ("context Cart::add(item : String, cents : Integer)\n  pre: ▌", "item cents -result"),
        ("context Cart::total() : Integer\n  post: ▌", "result"),
        ("context Cart\n  inv: 'a string ▌'", ""),
    ] {
        assert_offers(&mut editor, "docs/new.ocl", text, wanted);
    }
    assert_offers(&mut editor, "docs/new.md", "```ocl\ncontext Cart inv: self.▌\n```\n", "open");
    editor.finish();
}

#[test]
fn an_offer_replaces_the_word_with_text_that_is_read_as_meant() {
    let project = shop();
    let mut editor = Editor::rich(&project);
    let mut take = |name, text: &str, label: &str| {
        let item = items(&mut editor, name, text).into_iter().find(|item| item["label"] == label).expect("the offer");
        editor.edited(name, &[item["textEdit"].clone()])
    };
    assert_eq!(take("docs/a.ocl", "context Cart::a▌d", "add"), "context Cart::add(item : String, cents : int)");
    assert_eq!(
        take("docs/a.ocl", "context Cart inv: '😀' = lines->f▌", "forAll"),
        "context Cart inv: '😀' = lines->forAll($1)"
    );
    assert_eq!(take("docs/a.ocl", "context Socket▌", "Socket"), "context java.net.Socket");
    assert!(
        take("docs/a.puml", &format!("{HEADS}till -> cart : a▌\n@enduml"), "add").contains("cart : add(item, cents)\n")
    );
    editor.finish();
}
