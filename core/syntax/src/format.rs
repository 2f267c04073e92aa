//! Tells a file's format by its name.

/// The extensions of files that a folder of specs is searched for. It is searched for `.java` too, but that is not
/// listed: next to no Java file is a spec, and `Login.java` must not be taken for the diagram `Login`.
pub const EXTENSIONS: &[&str] = &[
    "puml", "plantuml", "pu", "wsd", "mmd", "mermaid", "md", "markdown", "uml", "xmi", "xml", "ocl", "mdx", "adoc",
    "asciidoc", "rst",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    PlantUml,
    Mermaid,
    Page(Markup),
    Xmi,
    Ocl,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Markup {
    Markdown,
    Mdx,
    AsciiDoc,
    ReStructuredText,
    Java,
}

impl Format {
    pub fn of(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "puml" | "plantuml" | "pu" | "wsd" | "iuml" => Some(Self::PlantUml),
            "mmd" | "mermaid" => Some(Self::Mermaid),
            "md" | "markdown" => Some(Self::Page(Markup::Markdown)),
            "mdx" => Some(Self::Page(Markup::Mdx)),
            "adoc" | "asciidoc" => Some(Self::Page(Markup::AsciiDoc)),
            "rst" => Some(Self::Page(Markup::ReStructuredText)),
            "java" => Some(Self::Page(Markup::Java)),
            "uml" | "xmi" | "xml" | "emx" => Some(Self::Xmi),
            "ocl" => Some(Self::Ocl),
            _ => None,
        }
    }
}
