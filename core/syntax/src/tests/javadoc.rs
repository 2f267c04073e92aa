//! Diagrams in the comments of Java files.

use super::outline::Read;
use super::pages::{in_folder, messages, names};

pub(super) const FILE: &str = r#"/**
 * Starts with {@code @startuml}.
 * <pre>{@code @startuml
 * a -> b : one()
 * @enduml}</pre>
 * <pre>
 * &#64;startuml Second
 * a -&gt; b : two('&lt; x')
 * {@literal @}enduml
 * </pre>
 * <!-- @startuml doc-files/third.png
 a -> b : three()
 * @enduml -->
 * <pre class="mermaid">
 * sequenceDiagram
 * a->>b: four()
 * </pre>
 */
class A {
    char quote = '"'; String open = "\"/*"; // /*
    String block = """
        /** \"""
        @startuml
        a -> b : string()
        @enduml
        */""";
    /// ```mermaid
    /// sequenceDiagram
    ///
    /// a->>b: five()
    /// ```
    int half = 1 / 2; /**/

    /*@startuml
    a -> b : six()
    @enduml*/

    /* String old = """
        @startuml
        a -> b : string()
        @enduml
        """; */
    // @startuml
    // a -> b : commented()
    // @enduml
}
"#;

#[test]
fn comments_are_read_and_strings_are_not() {
    let expected = ["4:13 one()", "8:16 two('< x')", "12:11 three()", "16:11 four()", "30:16 five()", "35:14 six()"];
    assert_eq!(messages("A.java", FILE), expected);
    assert_eq!(names(&Read::file("A.java", FILE)), ["A", "Second", "doc-files/third", "A-2", "A-3", "A-4"]);
}

#[test]
fn the_diagram_of_a_package_has_its_name() {
    let read = Read::file("com/shop/package-info.java", "/** @startuml\na -> b\n@enduml */ package com.shop;");
    assert_eq!(names(&read), ["shop"]);
}

#[test]
fn a_file_without_a_diagram_is_refused_only_if_it_was_named() {
    for bytes in [&b""[..], b"class A {}", b"/** caf\xe9 uml */", b"c\0l\0", b"String s = \"@startuml\\n@enduml\";"] {
        assert_eq!(in_folder("A.java", bytes), [""; 0]);
    }
    let refusal = "1: error: nothing to check: no Javadoc comment has a diagram between `@startuml` and `@enduml`";
    assert_eq!(Read::file("A.java", "class A {}").outline(), [refusal]);
}

#[test]
fn a_diagram_ends_with_its_comment() {
    let found = in_folder("A.java", "/**\n * @startuml\n * a -> b : m()\n */\nclass A {}\n/** @enduml */");
    assert_eq!(found, ["a -> b: m()", "2: error: this is never closed with `@enduml`"]);
}
