//! Hovers, and going to what a name means.

use super::editor::Editor;
use super::{CART, CHECKOUT, shop};

#[track_caller]
fn hover(editor: &mut Editor, name: &str, words: &str) -> String {
    editor.ask_at("hover", name, words)["contents"]["value"].as_str().unwrap_or_default().into()
}

#[track_caller]
fn go(editor: &mut Editor, name: &str, words: &str) -> String {
    let all = editor.ask_at("definition", name, words);
    Vec::from_iter(all.as_array().unwrap().iter().map(|it| editor.place(it))).join(", ")
}

#[test]
fn a_hover_gives_the_signature_and_how_the_label_was_read() {
    let project = shop();
    let mut editor = Editor::start(&project);
    editor.open(CHECKOUT);
    editor.open(CART);
    for (name, words, wanted) in [
        (CHECKOUT, "bo▌ok", "void Ledger.book(int cents)\nRead as a call of `book(_)` on `ledger`"),
        (CHECKOUT, "bo▌ok", "Argument 1 is compared."),
        (CHECKOUT, "till ▌: ?sum", "Read as the return of `total`. Its result is stored."),
        (CHECKOUT, "hands ▌over", "Prose: drawn, and not checked. `Customer` is no class."),
        (CHECKOUT, "cart : Ca▌rt", "class shop.Cart"),
        (CHECKOUT, "seqwatch: ru▌le", "Every scenario must follow the diagram."),
        (CART, "line.ce▌nts", "int Line.cents"),
        (CART, "for▌All", "Whether the condition holds for each element."),
        (CART, "Cart::a▌dd", "void Cart.add(String item, int cents)"),
    ] {
        let text = hover(&mut editor, name, words);
        assert!(text.contains(wanted), "{words}: {text}");
    }
    editor.finish();
}

#[test]
fn the_words_of_a_diagram_are_no_markup_in_a_hover() {
    let project = shop();
    let mut editor = Editor::rich(&project);
    editor.replace(CHECKOUT, "till -> Customer", "till -> \"x` ![a](b) <i>\"");
    assert!(hover(&mut editor, CHECKOUT, "bo▌ok").starts_with("```java\nvoid Ledger.book(int cents)\n```\n\n"));
    let text = hover(&mut editor, CHECKOUT, "hands ▌over");
    assert!(text.contains(r"`x` \!\[a\](b)"), "{text}");
    editor.finish();
}

#[test]
fn an_arrow_and_a_clause_lead_to_the_java_and_a_ref_to_its_diagram() {
    let project = shop();
    let mut editor = Editor::start(&project);
    let (sale, small) = ("docs/sale.md", "docs/small.ocl");
    editor.open(CHECKOUT);
    editor.open(CART);
    editor.write(sale, "```plantuml\n[-> Cart : add(..)\nref over Cart, Till, Ledger : checkout\n```\n");
    editor.write(small, "context Cart inv: size < 9");
    for (name, words, wanted) in [
        (CHECKOUT, "bo▌ok", "Ledger.java:10 book"),
        (CHECKOUT, "till -▌> cart : total", "Cart.java:16 total"),
        (CHECKOUT, "ledger : Led▌ger", "Ledger.java:3 Ledger"),
        (CHECKOUT, "hands ▌over", ""),
        (CART, "p▌re: open", "Cart.java:12 add"),
        (CART, "pre: op▌en", "Cart.java:10 open"),
        (CART, "line.ce▌nts", "Cart.java:7 cents"),
        (small, "si▌ze", "cart.ocl:2 size"),
        (sale, "check▌out", "checkout.puml:1 @startuml checkout"),
    ] {
        assert_eq!(go(&mut editor, name, words), wanted, "{words}");
    }
    let ledger = "src/main/java/shop/Ledger.java";
    editor.set(ledger, &format!("// 😀\r\n{}", editor.text(ledger).replace("void book(int", "/*😀*/ void book(int")));
    assert_eq!(go(&mut editor, CHECKOUT, "bo▌ok"), "Ledger.java:11 book");
    editor.finish();
}
