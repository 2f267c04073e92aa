//! Fenced blocks in Markdown pages, and what is passed over in a folder.

use super::outline::Read;
use super::pages::{in_folder, messages, with_files};

#[test]
fn blocks_keep_the_lines_of_the_page() {
    let page = "# T\n\n> ```mermaid\n> sequenceDiagram\n>\n> a->>b: m()\n> wrong\n> ```\n\n1. x\n\n   ~~~{.plantuml}\n\
                \x20  a -> c\n\twrong\n   ~~~\n\n````text\n```mermaid\nwrong\n```\n````\n<!--\n```mermaid\nwrong\n```\n-->\n\
                ```mermaid\npie\n```\n```puml\n@startuml N\n[*] --> s\n@enduml\n```";
    let read = Read::file("docs/page.md", page);
    let expected = [
        "a -> b: m()",
        "a -> c",
        "[*] -> s",
        "7: error: cannot read this line of a Mermaid sequence diagram",
        "14: error: cannot read this line of a PlantUML sequence diagram",
        "28: note: skipped: this is a Mermaid `pie` diagram",
    ];
    assert_eq!(read.outline(), expected);
    assert_eq!(read.diagrams.iter().map(|diagram| diagram.name.as_str()).collect::<Vec<_>>(), ["page", "page-2", "N"]);
}

#[test]
fn a_page_without_specs_is_refused_only_if_it_was_named() {
    let refusal = "1: error: nothing to check: the page has no fenced `mermaid`, `plantuml` or `ocl` block";
    assert_eq!(Read::file("a.md", "# T").outline(), [refusal]);
    assert!(in_folder("a.md", "# T").is_empty());
    assert!(in_folder("a.md", b"caf\xe9").is_empty());
}

#[test]
fn in_a_folder_only_a_diagram_that_could_be_checked_must_be_right() {
    let fault = "cannot read this line of a Mermaid sequence diagram";
    let picture = in_folder("a.mmd", "sequenceDiagram\na=>b: hello");
    assert_eq!(picture, [format!("2: note: skipped: {fault}")]);
    assert_eq!(in_folder("a.mmd", "sequenceDiagram\na=>b: m()"), [format!("2: error: {fault}")]);
    let misspelt = in_folder("a.mmd", "sequencediagram\na->>b: m()");
    assert_eq!(misspelt[0], "1: warning: Mermaid has no such kind of diagram");
}

#[test]
fn a_directive_outside_a_block_that_is_read_is_warned_of() {
    let page =
        "```\n' seqwatch: name A\n```\n\n```text\n' seqwatch: name B\n```\n\n::: details\n%% seqwatch: name C\n:::";
    let expected = [2, 10].map(|line| format!("{line}: warning: the diagram with this directive is not checked"));
    assert_eq!(in_folder("a.md", page), expected);
}

#[test]
fn a_faulty_picture_in_a_folder_is_one_note() {
    assert_eq!(
        in_folder("a.puml", "@startuml\na -> b : hello\n"),
        ["1: note: skipped: this is never closed with `@enduml`"]
    );
    assert_eq!(in_folder("a.puml", "@startuml\na -> b : m()\n")[1], "1: error: this is never closed with `@enduml`");
    let types = in_folder("a.puml", "@startuml\n!include <C4/C4>\nclass A\n@enduml");
    assert_eq!(types, ["1: note: skipped: this is a class diagram"]);
}

pub(super) const MKDOCS: &str = r#"!!! note "Flow"
    ```kroki-plantuml
    a -> b : one()
    ```

=== "Tab"

    ???+ tip

        1. Step

            ```mermaid
            sequenceDiagram

            a->>b: two()
            ```

===+ "Other"

	```plantuml
	a -> b : three()
	```

A page may quote a fence:

    ```plantuml
    @startuml
    a -> b : quoted()
    @enduml
    ```
"#;

#[test]
fn a_fence_is_read_under_admonitions_and_tabs() {
    assert_eq!(messages("a.md", MKDOCS), ["3:14 one()", "15:20 two()", "21:11 three()"]);
}

pub(super) const MDX: &str = r#"import Tabs from '@theme/Tabs';

<Tabs>
  <TabItem value="a">
    ```mermaid
    sequenceDiagram

    a->>b: one()
    ```
  </TabItem>
<TabItem value="b">
```plantuml

a -> b : two()
```
</TabItem>
</Tabs>

{/*
```plantuml
a -> b : commented()
```
*/}

    ```plantuml
    a -> b : three()
    ```
"#;

#[test]
fn a_fence_is_read_in_a_component_and_in_mdx_at_any_depth() {
    assert_eq!(messages("a.mdx", MDX), ["8:12 one()", "14:10 two()", "26:14 three()"]);
    assert_eq!(messages("a.md", MDX), ["8:12 one()", "14:10 two()"]);
}

pub(super) const UNFENCED: &str = r#"@startuml is how a diagram starts.

> @startuml
> a -> b : one()
>
> @enduml

```
@startuml
a -> b : two()
@enduml
```

```text
@startuml
a -> b : quoted()
@enduml
```
<!--
@startuml
a -> b : three()
@enduml
::: mermaid
commented
:::
-->
::: mermaid
sequenceDiagram
a->>b: four()
:::
<div class="center mermaid">sequenceDiagram
a-&gt;&gt;b: five()</div>

{% plantuml %}
a -> b : six()
{% endplantuml %}
::uml:: format="png"
a -> b : seven()
::end-uml::
{{< mermaid >}}
sequenceDiagram
a->>b: eight()
{{< /mermaid >}}
::: uml.model

````{note}
```{uml}
:caption: MyST
a -> b : nine()
```
````
"#;

#[test]
fn diagrams_are_found_in_the_forms_of_wikis_and_site_generators() {
    let expected = [
        "4:12 one()",
        "10:10 two()",
        "21:10 three()",
        "29:8 four()",
        "32:14 five()",
        "35:10 six()",
        "38:10 seven()",
        "42:8 eight()",
        "49:10 nine()",
    ];
    assert_eq!(messages("a.md", UNFENCED), expected);
}

#[test]
fn a_fence_may_take_its_text_from_a_file() {
    let page = "```kroki-plantuml\n@from_file:a.txt\n```\n```plantuml\n--8<-- \"a.txt\"\nb -> c\n```";
    assert_eq!(with_files("a.md", page, &[("a.txt", "a -> b")]).outline(), ["a -> b", "a -> b", "b -> c"]);
}
