//! The manual keeps up with the code.

use seqwatch_core::report::Code;

#[test]
fn the_manual_has_a_section_for_each_code_and_for_no_other() {
    let page = include_str!("../../docs/findings.md");
    let listed: Vec<&str> = page.lines().filter_map(|line| line.strip_prefix("### `")?.strip_suffix('`')).collect();
    let known: Vec<&str> = Code::ALL.iter().map(|code| code.name()).collect();
    assert_eq!(listed, known, "docs/findings.md should list the codes of `Code::ALL`, in that order");
}
