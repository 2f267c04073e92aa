//! What is left of a label or a head once its styling is gone.

use super::outline::Read;

fn mermaid(lines: &str) -> Read {
    Read::file("a.mmd", format!("sequenceDiagram\n{lines}"))
}

/// The lines of the first head, and then its stereotypes.
fn head(read: &Read) -> String {
    let lifeline = &read.interaction().lifelines[0];
    let lines: Vec<_> = lifeline.head.text.split('\n').map(str::trim).collect();
    let stereotypes: Vec<_> = lifeline.stereotypes.iter().map(|words| words.as_str()).collect();
    format!("{} [{}]", lines.join("|"), stereotypes.join("|"))
}

#[test]
fn markup_goes_from_any_part_of_a_label() {
    for written in [
        "**book**(item)",
        "\"\"book(item)\"\"",
        "bo**ok**(it\"\"em\"\")",
        "//book//(item)",
        "__book__(item)",
        "~~book~~(item)",
        "**//book//**(__item__)",
        "<size:18><b>book</b></size>(<u>item</u>)",
        "== book(item)",
        "==book(item)==",
        "----\\n** book(item) **\\n====",
        "%autonumber% book(item)",
        "%autonumber%. book(item)",
        "<b>[%autonumber%]</b> book(item)",
    ] {
        assert_eq!(Read::plantuml(&format!("a -> b : {written}")).outline(), ["a -> b: book(item)"], "{written}");
    }
    for written in ["`book`(item)", "`book(item)`", "**book**(`item`)", "<b>book</b>(item)"] {
        assert_eq!(mermaid(&format!("a->>b: {written}")).outline(), ["a -> b: book(item)"], "{written}");
    }
}

#[test]
fn signs_that_are_no_markup_stay() {
    for label in [
        "=total",
        "m(=x --1 --2)",
        "m(__a, __b)",
        "run(\"git --force --quiet\")",
        "m(\"\", \"\")",
        "GET http://a//b",
        "m(='a **b** --c--')",
        "find(a/**/b/**)",
        "m(..)",
        "...",
    ] {
        assert_eq!(Read::plantuml(&format!("a -> b : {label}")).outline(), [format!("a -> b: {label}")]);
    }
    assert_eq!(mermaid("a->>b: m(='a `b` c')").outline(), ["a -> b: m(='a `b` c')"]);
}

#[test]
fn a_struck_call_is_cancelled_and_a_correction_is_not() {
    for (written, read) in [
        ("<s>old()</s>", "a ->x b: old()"),
        ("<strike>old</strike>", "a ->x b: old"),
        ("<del>old</del>(item)", "a ->x b: old(item)"),
        ("--old()--", "a ->x b: old()"),
        ("<s:red>old()", "a ->x b: old()"),
        ("2: **--old--**", "a ->x b: 2: old"),
        ("--old()-- gone (see 2.0)", "a ->x b: old() gone (see 2.0)"),
        ("<s>old()</s> fresh()", "a -> b: fresh()"),
        ("--old-- fresh", "a -> b: fresh"),
        ("<s>old()\\nfresh()", "a -> b: fresh()"),
        ("book(<s>of(x), </s>item)", "a -> b: book(item)"),
    ] {
        assert_eq!(Read::plantuml(&format!("a -> b : {written}")).outline(), [read], "{written}");
    }
    let read = mermaid("a-xb: m()\na--xb: n\na->>b: <s>o()</s>\na->>b: <del>o()</del> p()");
    assert_eq!(read.outline(), ["a ->x b: m()", "a -->x b: n", "a ->x b: o()", "a -> b: p()"]);
}

#[test]
fn a_head_is_parted_into_its_lines_and_stereotypes() {
    for (written, read) in [
        ("x <<Ledger>>", "x [Ledger]"),
        ("x << (C,#ADD1B2) Ledger >> <<**Bean**>> #red", "x [Ledger|Bean]"),
        ("x <<(C,#ADD1B2)>> <<position>>", "x []"),
        ("x \u{ab}Ledger\u{bb}", "x [Ledger]"),
        ("\"<<A>> <<B>>\\nx: X\" as x <<C>>", "x: X [A|B|C]"),
        ("\"x:\\n\u{ab}Bean\u{bb}\\nLedger\" as x", "x:|Ledger [Bean]"),
        ("\"<<List<T>>>\" as x", "<<List<T>>> [List<T>]"),
        ("\"**x**:__Ledger__\\n//the books//\" as x", "x:Ledger|the books []"),
        ("\"==Ledger\\n<size:10>main</size>\" as x", "Ledger|main []"),
        ("x [\n=Ledger\n----\n\"\":main\"\"\n]", "Ledger|:main []"),
    ] {
        assert_eq!(head(&Read::plantuml(&format!("participant {written}"))), read, "{written}");
    }
    assert_eq!(head(&mermaid("participant x as #lt;#lt;Bean#gt;#gt;<br/>`Ledger`<br>main")), "Ledger|main [Bean]");
}
