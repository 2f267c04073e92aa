//! Tests of the readers, from a file's bytes to its models.

mod any_input;
mod directives;
mod flowchart;
mod markdown;
mod markup;
mod mermaid;
mod outline;
mod plantuml_activity;
mod plantuml_sequence;
mod plantuml_state;
mod plantuml_structure;
mod preprocessor;
mod print;
mod samples;
mod xmi;
mod xmi_tools;
