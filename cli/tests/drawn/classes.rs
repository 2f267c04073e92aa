//! Where the classes that diagrams are read with come from.

use seqwatch_testkit::jdks;

use super::{BARE, shell, spec};
use crate::project::Project;

const LAUNCHER: &str = r#"
import java.net.*;

public class Launcher {
    public static void main(String[] args) throws Exception {
        var loader = new URLClassLoader(new URL[] {new java.io.File("classes").toURI().toURL()});
        loader.loadClass("Main").getMethod("main", String[].class).invoke(null, (Object) new String[] {"show"});
    }
}"#;

#[test]
fn a_source_file_is_read_with_its_own_classes() {
    let project = shell(&[("bare", BARE)]);
    for jdk in jdks() {
        let outcome = project.run_java(jdk, &["-s", "docs", "--strict"], &["Main.java", "show"]);
        assert_eq!(outcome.exits(0).says("4 of 4 arrows checked").stdout, "done\n");
    }
}

#[test]
fn classes_of_another_loader_are_found_on_the_command_line_or_asked_for() {
    let (project, jdk) = (shell(&[("mixed", "[-> Shell : run(text, quiet)\nShell -> Parser : read")]), &jdks()[0]);
    project.write("launcher/Launcher.java", LAUNCHER);
    jdk.compile([project.path().join("launcher/Launcher.java")], &project.path().join("launcher"), &[]);
    let java = ["-cp", "launcher", "Launcher"];
    let blind = project.run_java(jdk, &["-s", "docs"], &java);
    blind
        .exits(0)
        .says("`read` is not checked, as `Parser` was not at hand")
        .says("1 of 2 arrows checked, 1 thing only");
    project.run_java(jdk, &["-s", "docs"], &[&java[..], &["--class-path", "classes"]].concat()).says("2 of 2 arrows");
    project.write("seqwatch.toml", "classpath = [\"classes\"]\n");
    project.run_java(jdk, &["-s", "docs"], &java).exits(0).says("2 of 2 arrows");
}

#[cfg(unix)]
#[test]
fn the_jvm_that_has_the_classes_decides_how_a_diagram_reads() {
    let project = shell(&[("bare", BARE), ("mixed", "[-> Shell : run(text, quiet)\nShell -> Parser : read")]);
    let java = jdks()[0].home.join("bin/java").display().to_string();
    let script = format!("'{java}' -version; '{java}' -cp classes Main show; '{java}' -version");
    let outcome =
        project.seqwatch(&["run", "-s", "docs", "--strict", "--json", "report.json", "--", "sh", "-c", &script]);
    assert_eq!(outcome.exits(0).report["diagnostics"], serde_json::json!([]));
    let coverage = spec(&outcome, "mixed")["coverage"].as_array().unwrap();
    assert_eq!(Vec::from_iter(coverage.iter().map(|element| &element["count"])), [1, 1]);
    outcome.says("4 of 4 arrows checked").says("2 of 2 arrows checked");
}

#[cfg(unix)]
#[test]
fn an_arrow_is_not_stale_if_another_jvm_has_the_implementation() {
    let (project, jdk) =
        (Project::new(&[("docs/warm.puml", "@startuml\n[-> Repo : warmUp()\n[-> Repo : find()\n@enduml")]), &jdks()[0]);
    project.write("Repo.java", "public interface Repo { void find(); static void main(String[] args) { } }");
    let body = "void warmUp() { } public void find() { } public static void main(String[] args) { Disk it = new Disk(); it.warmUp(); it.find(); }";
    project.write("Disk.java", format!("public class Disk implements Repo {{ {body} }}"));
    project.compile(jdk, &[]);
    project.write("api/Repo.class", std::fs::read(project.path().join("classes/Repo.class")).unwrap());
    let java = jdk.home.join("bin/java").display().to_string();
    let script = format!("'{java}' -cp api Repo; '{java}' -cp classes Disk; '{java}' -cp api Repo");
    let outcome = project.seqwatch(&["run", "-s", "docs", "--json", "report.json", "--", "sh", "-c", &script]);
    assert_eq!(outcome.exits(0).verdicts(), ["held"]);
    assert!(!outcome.stderr.contains("stale"), "{}", outcome.stderr);

    project.run_java(jdk, &["--record", "run.trace", "--watch", "Repo"], &["-cp", "classes", "Disk"]).exits(0);
    project.seqwatch(&["check", "-s", "docs", "run.trace"]).exits(0).says("2 of 2 arrows checked");
}

#[test]
fn a_diagram_that_is_written_after_the_run_is_read_with_the_types_of_the_trace() {
    let project = shell(&[("later", "[-> Shell : run\nShell -> Parser : read\nShell -> Store : save")]);
    project
        .run_java(
            &jdks()[0],
            &["--record", "run.trace", "--watch", "S*", "--watch", "Parser"],
            &["-cp", "classes", "Main", "show"],
        )
        .exits(0);
    project.seqwatch(&["check", "-s", "docs", "run.trace"]).exits(0).says("1 check; 3 of 3 arrows checked");
}

/// They are read while the JVM starts, and it leaves its working directory then. That met one start in forty.
#[test]
fn classes_on_a_relative_path_are_found_at_every_start() {
    let program = "class Shop { void order() {} }
        public class Main { public static void main(String[] args) { new Shop().order(); } }";
    let project = Project::new(&[("Main.java", program), ("order.puml", "@startuml\nUser -> Shop : order\n@enduml")]);
    project.compile(&jdks()[0], &[]);
    for _ in 0..60 {
        assert_eq!(project.run(&jdks()[0], &["-s", "order.puml"]).exits(0).report["specs"][0]["classes"], 1);
    }
}
