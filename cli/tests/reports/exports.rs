//! JUnit XML, SARIF, LCOV and baselines as their readers need them.

use seqwatch_testkit::jdks;
use serde_json::Value;

use super::{ADD, counter};
use crate::project::Project;

#[test]
fn junit_is_well_formed_and_keeps_specs_of_one_name_apart() {
    let project = counter();
    project.write("specs/other.ocl", ADD.replace("amount > 0", "amount < 0 or '\u{ffff}' = ''"));
    project.run(&jdks()[0], &["-s", "specs", "--junit", "junit.xml"]).exits(1);
    let xml = project.read("junit.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let failures = xml.descendants().filter(|node| node.has_tag_name("failure"));
    assert_eq!(Vec::from_iter(failures.map(|it| it.text().unwrap().matches("violation:").count())), [1, 1]);
}

#[test]
fn sarif_points_into_the_repository_and_has_only_new_findings() {
    let java = "package shop;
        public class Main {
            static void add(int amount) {}
            public static void main(String[] args) {
                add(0);
                new Main().equals(null);
            }
            public boolean equals(Object other) { return true; }
        }";
    let project = Project::new(&[(".git/HEAD", ""), ("app/src/Main.java", java)]);
    project.write("app/add.ocl", ADD.replace("Counter", "Main"));
    jdks()[0].compile([project.path().join("app/src/Main.java")], &project.path().join("app/classes"), &[]);
    let results = |more: &[&str]| {
        let mut command = project.command(&["run", "-s", "add.ocl", "-s", "jdk:contracts", "--sarif", "../out.sarif"]);
        command.args(more).arg("--").arg(jdks()[0].home.join("bin/java")).args(["-cp", "classes", "shop.Main"]);
        command.current_dir(project.path().join("app")).output().unwrap();
        let sarif: Value = serde_json::from_str(&project.read("out.sarif")).unwrap();
        Vec::from_iter(
            sarif["runs"][0]["results"].as_array().unwrap().iter().filter(|it| it["level"] == "error").cloned(),
        )
    };
    let found = results(&[]);
    let uri = |place: &Value| place["physicalLocation"]["artifactLocation"]["uri"].clone();
    assert_eq!(uri(&found[0]["locations"][0]), "app/add.ocl");
    let caller = &found[0]["stacks"][0]["frames"][1]["location"];
    assert_eq!(
        (uri(caller), &caller["physicalLocation"]["region"]["startLine"]),
        ("app/src/Main.java".into(), &5.into())
    );
    assert_eq!(uri(&found[1]["locations"][0]), "app/src/Main.java");
    assert_eq!(results(&["--baseline", "known.json", "--update-baseline"]), [] as [Value; 0]);
}

#[test]
fn an_lcov_line_with_branches_is_hit_exactly_if_one_of_them_is() {
    let machine = "@startuml\n' seqwatch: context Counter\n[*] --> A\nA --> B : add(..)\nB --> C : add(..)\nC --> A : reset()\n@enduml";
    let project = counter();
    project.write("machine.puml", machine);
    project.run(&jdks()[0], &["-s", "machine.puml", "--lcov", "lcov.info"]).exits(0);
    let lcov = project.read("lcov.info");
    let is_hit = |kind: &str, line: &str| {
        lcov.lines().any(|record| record.starts_with(&format!("{kind}:{line},")) && !record.ends_with(",0"))
    };
    let branches = Vec::from_iter(lcov.lines().filter_map(|record| record.strip_prefix("BRDA:")?.split(',').next()));
    assert!(branches.len() > 2 && branches.iter().all(|line| is_hit("DA", line) == is_hit("BRDA", line)), "{lcov}");
}

#[test]
fn a_baseline_accepts_more_findings_than_a_run_keeps_by_default() {
    let methods = String::from_iter((0..120).map(|n| format!("static void m{n}() {{ new Counter().add(0); }}\n")));
    let calls = String::from_iter((0..120).map(|n| format!("m{n}();")));
    let java = format!(
        "class Counter {{ void add(int amount) {{}} }}
         public class Main {{ {methods} public static void main(String[] args) {{ {calls} }} }}"
    );
    let project = Project::new(&[("Main.java", &java), ("add.ocl", ADD)]);
    project.compile(&jdks()[0], &[]);
    let options = ["-s", "add.ocl", "--baseline", "known.json", "--update-baseline"];
    project.run(&jdks()[0], &options).exits(0).says("known.json: 120");
    project.run(&jdks()[0], &options[..4]).exits(0);
}
