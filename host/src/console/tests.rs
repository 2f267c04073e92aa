use super::*;

#[test]
fn a_script_is_cut_outside_strings_and_blocks() {
    let script =
        "\u{feff}# it's a comment\r\nprint 'a;b' ; where\r\non enter A.<init>(): \\\r\n { $a=@this;\n stop };\nquit";
    let commands: Vec<_> = statements(script).iter().map(|text| parse(text)).collect();
    let block = vec![Command::Assign { variable: "$a".into(), expression: "@this".into() }, Command::Stop];
    let method = MethodName { class: "A".into(), name: "<init>".into(), parameters: Some(Vec::new()) };
    let rule = Rule { trigger: Trigger::Enter(method), text: "enter A.<init>()".into(), block };
    assert_eq!(
        commands,
        [Command::Print(vec!["'a;b'".into()]), Command::Where, Command::On(rule), Command::Quit].map(Ok)
    );
}

#[test]
fn an_open_block_asks_for_another_line() {
    assert!(["", "where", "print '{'", "on reach A.1: {\n}"].into_iter().all(is_complete));
    assert!(!["on reach A.1: {", "on reach A.1:", "print \\"].into_iter().any(is_complete));
}

#[test]
fn members_and_strings_are_not_mentions() {
    let text = "$a.b + '@c' + Set{1..@d}";
    assert_eq!(Vec::from_iter(mentions(text).into_iter().map(|word| &text[word])), ["$a", "Set", "1", "@d"]);
}

#[test]
fn what_is_not_a_command_is_refused() {
    for text in ["contineu", "on reach A", "on reach A.x", "create X A()", "$a", "on enter A.m: { on enter B.m }"] {
        assert!(parse(text).is_err(), "{text}");
    }
}
