//! `include` and `exclude`, as options of the command, of the agent and in `seqwatch.toml`.

use seqwatch_testkit::jdks;
use serde_json::json;

use super::{compiled, run_and_replay};

#[test]
fn an_excluded_class_is_not_blamed_but_still_moves_machines() {
    let (project, path) = compiled("selection", &[]);
    for jdk in jdks() {
        let run = |options: &[&str], arguments: &[&str]| {
            let options = [&["-s", ".", "-s", "jdk:protocols"], options].concat();
            run_and_replay(&project, jdk, &options, &[&["-cp", &path, "shop.Main"], arguments].concat())
        };
        assert_eq!(run(&[], &[]).exits(1).violations("spec").len(), 6);
        let held = run(&["--exclude", "Old*"], &[]);
        assert_eq!(held.exits(0).says("excluded: shop.Main$OldDoor").verdicts()[..3], ["held"; 3]);
        assert_eq!(held.report["diagnostics"], json!([]));
        assert_eq!(held.report["specs"][0]["excluded"], json!(["shop.Main$OldDoor"]));
        let options = ["--include", "shop.*", "--exclude", "Old*"];
        assert_eq!(run(&options, &["faulty"]).exits(1).violations("spec"), ["Doors"]);
        run(&["--include", "shpo.*"], &[]).exits(3).says("excluded: shop.Main$Door and 1 more");
    }
}

#[test]
fn the_settings_and_the_agent_take_patterns_too() {
    let (project, path) = compiled("selection", &[]);
    let (jdk, java) = (&jdks()[0], ["-cp", &path, "shop.Main"]);
    let library = project.seqwatch(&["agent-path"]).stdout;
    let direct = |options| {
        project.finish(jdk.tool("java").arg(format!("-agentpath:{}=spec=.,{options}", library.trim())).args(java))
    };
    direct("include=shop.Main,exclude=Old*").exits(0).says("3 held");
    direct("exclude=shop/Main").exits(2).says("no pattern of classes");

    project.write("seqwatch.toml", "specs = ['.']\ninclude = ['shop.*']\nexclude = ['OldDoor', '*Porter']\n");
    project.run_java(jdk, &[], &java).exits(0);
    project.run_java(jdk, &["--exclude", "OldDoor"], &java).exits(1);
    project.run_java(jdk, &["--exclude", "a.*,b.*"], &java).exits(2).says("no pattern of classes");
}
