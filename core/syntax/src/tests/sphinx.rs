//! Sphinx's directives in reStructuredText.

use base::limits::Limits;
use base::source::Source;

use super::outline::{Folder, Read};
use super::pages::{in_folder, messages, names};

pub(super) const PAGE: &str = r#".. uml::
   :name: first
   :caption: A caption that
      runs on

   a -> b : one()

   a -> b : two()
Text.

.. note::

   - .. mermaid::

        sequenceDiagram
        a->>b: three()

     More of the item.

.. kroki::
   :type: plantuml

   a -> b : four()

.. code-block:: plantuml
   :linenos:

   a -> b : five()

.. kroki:: ditaa

   +--+

..
   .. uml::

      a -> b : commented()

.. code-block:: rst

   .. uml::

      a -> b : quoted()

Write it so::

   .. uml::

      a -> b : quoted()

..

   .. plantuml:: A title

      a -> b : six()
"#;

#[test]
fn directives_are_read_at_any_depth_but_not_in_comments_or_code() {
    let expected = ["6:13 one()", "8:13 two()", "16:16 three()", "23:13 four()", "28:13 five()", "55:16 six()"];
    assert_eq!(messages("a.rst", PAGE), expected);
    assert_eq!(names(&Read::file("a.rst", PAGE)), ["first", "a", "a-2", "a-3", "a-4"]);
}

#[test]
fn an_action_is_no_option() {
    assert_eq!(Read::file("a.rst", ".. uml::\n  :retry: twice;\n  stop").outline().len(), 2);
}

#[test]
fn a_directive_may_name_a_file() {
    let files = [("a.uml", "@startuml"), ("b.mmd", "graph"), ("../c.puml", "@startuml"), ("D.java", "")];
    let page = ".. uml:: a.uml\n.. kroki:: b.mmd png\n.. literalinclude:: /c.puml\n.. literalinclude:: D.java";
    let shown = crate::shown_files(&Source::new("docs/a.rst", page), &Limits::default(), &mut Folder(&files));
    assert_eq!(shown, ["../c.puml", "a.uml", "b.mmd"]);
}

#[test]
fn a_seqwatch_directive_in_an_unknown_one_is_warned_of() {
    let found = in_folder("a.rst", ".. needuml::\n\n   ' seqwatch: name A");
    assert_eq!(found, ["3: warning: the diagram with this directive is not checked"]);
}
