//! Blocks, macros and includes in AsciiDoc pages.

use base::limits::Limits;
use base::source::Source;

use super::outline::{Folder, Read};
use super::pages::{in_folder, messages, names, with_files};

pub(super) const PAGE: &str = r#"Old title
---------
[plantuml, order, svg]
.A title
[[anchor]]
[#id.wide]
----
a -> b : one()
----

["mermaid",format="svg"]
....
sequenceDiagram

a->>b: two()
....
====
[plantuml#id%opt,target=third]
--
a -> b : three()
--
====

[source,plantuml]
-----
a -> b : four() <1>
-----

|===
a|[plantuml]
a -> b : five()
|===

```plantuml
a -> b : six()
```
----
@startuml Own
a -> b : seven()
@enduml
----

////
[plantuml]
----
a -> b : commented()
----
////
[comment]
--
[plantuml]
a -> b : commented()
--
[source,asciidoc]
------
[plantuml]
----
a -> b : quoted()
----
------
// plantuml::commented.puml[]
"#;

#[test]
fn every_form_of_block_is_read_where_it_stands() {
    let expected =
        ["8:10 one()", "15:8 two()", "20:10 three()", "26:10 four()", "31:10 five()", "35:10 six()", "39:10 seven()"];
    assert_eq!(messages("a.adoc", PAGE), expected);
    assert_eq!(names(&Read::file("a.adoc", PAGE)), ["order", "a", "third", "a-2", "a-3", "a-4", "Own"]);
    assert_eq!(Read::file("a.adoc", "[,ocl]\n----\ncontext A inv: true\n----").contracts.len(), 1);
}

#[test]
fn conditions_and_attributes_in_a_block_follow_the_page() {
    let page = ":call: m()\n[plantuml,subs=+attributes]\n----\nifdef::other[]\nifndef::x[]\na -> x\nendif::[]\na -> y\n\
                endif::[]\nifdef::call[a -> c]\na -> b : {call} {guard}\n----";
    assert_eq!(Read::file("a.adoc", page).outline(), ["a -> c", "a -> b: m() {guard}"]);
}

#[test]
fn a_whole_diagram_file_is_left_to_be_read_by_itself() {
    let files = [("uml/a.puml", "@startuml\na -> b\n@enduml"), ("../examples/b.mmd", "sequenceDiagram\na->>b: m()")];
    let page = ":dir: uml\nplantuml::{dir}/a.puml[svg]\n\n[plantuml]\n----\nskinparam monochrome true\n\
                include::uml/a.puml[]\n----\n\n[mermaid]\ninclude::example$b.mmd[]\n";
    assert_eq!(with_files("a.adoc", page, &files).outline(), [""; 0]);
    let shown = crate::shown_files(&Source::new("a.adoc", page), &Limits::default(), &mut Folder(&files));
    assert_eq!(shown, ["../examples/b.mmd", "uml/a.puml"]);
}

#[test]
fn any_other_file_is_pasted_in() {
    let files = [("bare.puml", "a -> b\nwrong"), ("parts.txt", "x -> y\n' tag::t[]\nb -> c\n' end::t[]\nc -> d")];
    let read = with_files("a.adoc", "\n\n\nplantuml::bare.puml[]", &files);
    assert_eq!(read.outline(), ["a -> b", "2: error: cannot read this line of a PlantUML sequence diagram"]);
    let page = "[plantuml]\n----\na -> b\ninclude::parts.txt[tag=t]\ninclude::parts.txt[lines=5..-1;1]\n----";
    assert_eq!(with_files("a.adoc", page, &files).outline(), ["a -> b", "b -> c", "x -> y", "c -> d"]);
}

#[test]
fn a_file_that_cannot_be_included_is_an_error_only_in_a_named_page() {
    let (page, cause) = ("plantuml::gone.puml[]", "cannot include `gone.puml`: there is no such file");
    assert_eq!(Read::file("a.adoc", page).outline(), [format!("1: error: {cause}")]);
    assert_eq!(in_folder("a.adoc", page), [format!("1: note: skipped: {cause}")]);
    assert!(in_folder("a.adoc", "plantuml::https://example.org/a.puml[]")[0].ends_with("a remote file is never read"));
}

#[test]
fn includes_stop_at_the_limit() {
    let mut limits = Limits::default();
    limits.set("expansion=10").unwrap();
    let page = Source::new("a.adoc", "plantuml::a.txt[]\nplantuml::a.txt[]");
    let expected = ["a -> b", "2: error: cannot include `a.txt`: the page's includes come to more than 10 bytes"];
    assert_eq!(Read::with(&page, &mut Folder(&[("a.txt", "a -> b")]), &limits).outline(), expected);
}
