//! What counts as one call, read from a recording of every call that types named `W…` receive.

use std::fs;

use seqwatch_testkit::{class_path, jdks, maven_class_path};
use serde_json::Value;

use super::{classes, compile, run};
use crate::project::Project;

/// `Calls$WBase#2` is `WBase`. Generated types have names that differ from run to run.
fn short(name: &str) -> &str {
    let name = name.split('#').next().unwrap();
    let generated = [
        ("$$Lambda", "lambda"),
        ("$Proxy", "proxy"),
        ("$$Enhancer", "proxy"),
        ("$ByteBuddy", "proxy"),
        ("$Mock$", "mock"),
    ];
    generated.iter().find(|(mark, _)| name.contains(mark)).map_or(name.rsplit('$').next().unwrap(), |(_, word)| word)
}

fn value(value: &Value) -> String {
    value["ref"].as_str().map_or_else(|| value.to_string(), |object| short(object).into())
}

/// A line for each outermost call, with the calls beneath it in braces. That the main class makes it goes without saying.
fn outline(trace: &str) -> Vec<String> {
    let (mut lines, mut open) = (Vec::new(), Vec::<String>::new());
    for event in trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let text = |key: &str| event[key].as_str().map(short);
        let ended = if let Some(method) = text("call") {
            let receiver = text("on").map(|receiver| format!("{receiver}.")).unwrap_or_default();
            let arguments: Vec<_> = event["args"].as_array().into_iter().flatten().map(value).collect();
            let chained = if event["chained"] == true { "chained " } else { "" };
            let sender = text("from").filter(|sender| !open.is_empty() || !["Calls", "Generated"].contains(sender));
            let sender = sender.map(|sender| format!(" from {sender}")).unwrap_or_default();
            open.push(format!(
                "{chained}{receiver}{}({}){sender}",
                method.split('(').next().unwrap(),
                arguments.join(", ")
            ));
            continue;
        } else if let Some(result) = event.get("return") {
            format!("{} = {}", open.pop().unwrap(), value(result))
        } else if let Some(thrown) = event.get("throw") {
            format!("{} throws {}", open.pop().unwrap(), value(thrown))
        } else if let Some(wait @ ("waiting" | "woke")) = text("event") {
            wait.into()
        } else {
            continue;
        };
        match open.last_mut() {
            Some(outer) => *outer += &format!(" {{ {ended} }}"),
            None => lines.push(ended),
        }
    }
    assert_eq!(open, [""; 0], "calls that never ended");
    lines
}

/// Constructors are left out unless they are expected.
#[track_caller]
fn assert_calls(java: &[&str], expected: &[&str]) {
    let project = Project::new(&[]);
    for jdk in jdks() {
        let outcome = run(
            &project,
            jdk,
            &["--record", "run.jsonl", "--watch", "Calls$W*", "--watch", "WStore", "--watch", "WClient"],
            java,
        );
        outcome.exits(0);
        let mut calls = outline(&fs::read_to_string(project.path().join("run.jsonl")).unwrap());
        calls.retain(|call| expected[0].contains(".new(") || !(call.contains(".new(") || call.starts_with("proxy(")));
        assert_eq!(calls, expected, "on JDK {}", jdk.feature);
    }
}

#[track_caller]
fn scenario(name: &str, expected: &[&str]) {
    assert_calls(&["-cp", classes(), "Calls", name], expected);
}

#[test]
fn values_arrive_with_their_sizes() {
    let expected = [
        r#"WValues.all(true, {"i8":-1}, {"char":"c"}, {"i16":-2}, -3, 1099511627776, {"f32":1.5}, -2.5) = null"#,
        "WValues.echo(null) = null",
        r#"WValues.echo("a\u0000😀") = "a\u0000😀""#,
        r#"WValues.echo({"i64":7}) = {"i64":7}"#,
        r#"WValues.echo({"char":"x"}) = {"char":"x"}"#,
        "WValues.echo(int[]) = int[]",
        "WValues.echo(WValues) = WValues",
        r#"WValues.twice({"i64":4}) = {"i64":8}"#,
        "WValues.fail() throws java.lang.IllegalStateException",
        "WValues.echo(1) = 1",
    ];
    scenario("values", &expected);
}

#[test]
fn bridges_and_super_calls_continue_the_call_but_recursion_does_not() {
    let expected = [
        r#"WDerived.put("bridged") = 2"#,
        "WDerived.count(1) { WDerived.count(0) from WDerived = 0 } = 0",
        r#"WDerived.aside() { WDerived.WBase.put("aside") from WDerived = 1 } = 1"#,
    ];
    scenario("overrides", &expected);
}

#[test]
fn a_loaded_superclass_gets_the_probe_that_a_later_subtype_needs() {
    scenario("inherited", &["Late.size() = 3"]);
}

#[test]
fn constructors_chain_and_end_when_their_delegates_throw() {
    let thrown = "throws java.lang.IllegalArgumentException";
    let expected = [
        "WChild.new() { chained WChild.new(1) { chained WParent.new(1) = WChild } = WChild } = WChild",
        &format!("WChild.new(-1) {{ chained WParent.new(-1) {thrown} }} {thrown}"),
        r#"WValues.twice({"i64":1}) = {"i64":2}"#,
        r#"WList.new(-1) throws {"unknown":true}"#,
        r#"WList.new(-2) throws {"unknown":true}"#,
        "WList.new(0) = WList",
        &format!("WList.new(-3) {thrown}"),
    ];
    scenario("constructors", &expected);
}

#[test]
fn a_proxy_is_seen_through_unless_it_has_no_target() {
    let expected = [
        "WClient.order(proxy, 1) { Service.place(1) from WClient = 2 } = 2",
        "WClient.order(proxy, 2) { proxy.place(2) from WClient = 9 } = 9",
    ];
    scenario("proxies", &expected);
}

#[test]
fn the_proxies_and_mocks_of_libraries_are_too() {
    let jars = maven_class_path(&["org.springframework:spring-core:6.2.11", "org.mockito:mockito-core:5.20.0"]);
    let classes = compile(&["Generated"], &["-proc:none", "-Xlint:-classfile", "-cp", &class_path(&jars)]);
    let mockito =
        jars.iter().find(|jar| jar.file_name().unwrap().to_string_lossy().starts_with("mockito-core")).unwrap();
    let expected = [
        "WClient.order(proxy, 1) { WStore.save(1) from WClient = 2 } = 2",
        "WClient.order(proxy, 2) { WStore.save(2) from WClient = 3 } = 3",
        "WClient.order(mock, 3) { mock.save(3) from WClient = 9 } = 9",
        "WClient.order(WStore, 4) { WStore.save(4) from WClient = 5 } = 5",
    ];
    let path = class_path(jars.iter().chain([&classes]));
    assert_calls(&[&format!("-javaagent:{}", mockito.display()), "-Xshare:off", "-cp", &path, "Generated"], &expected);
}

#[test]
fn lambdas_and_method_references_receive_calls() {
    let expected = [
        "WClient.order(lambda, 3) { lambda.place(3) from WClient = 6 } = 6",
        "WClient.order(lambda, 4) { lambda.place(4) from WClient = -4 } = -4",
        r#"WValues.twice({"i64":5}) = {"i64":10}"#,
    ];
    scenario("lambdas", &expected);
}

#[test]
fn a_wait_is_reported() {
    scenario("waits", &["WWaiter.pause() { waiting } { woke } = null"]);
}
