//! Tests of the readers, from a file's bytes to its models.

mod any_input;
mod asciidoc;
mod directives;
mod flowchart;
mod javadoc;
mod markdown;
mod markup;
mod mermaid;
mod off;
mod outline;
mod pages;
mod plantuml_activity;
mod plantuml_sequence;
mod plantuml_state;
mod plantuml_structure;
mod preprocessor;
mod print;
mod samples;
mod sphinx;
mod xmi;
mod xmi_tools;
