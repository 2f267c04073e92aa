//! Generated classes are told by what they are, and their objects by what they do.

use seqwatch_testkit::{class_path, jdks, maven_class_path};

use super::{compile, run};
use crate::project::Project;

const REPO: &str =
    "context Repo::take(n : Integer) : Integer\n  pre enough: n <= stock\n  post: stock = stock@pre - n\n";
const LIFE: &str = "@startuml Life\n' seqwatch: context Repo\n[*] --> Open\nOpen --> Open : take(..) [stock > 0]\n\
                    Open --> Closed : close()\n@enduml\n";

#[test]
fn real_code_is_checked_once_wherever_it_runs_and_a_mock_is_not() {
    let jars = maven_class_path(&[
        "org.mockito:mockito-core:5.20.0",
        "com.google.inject:guice:7.0.0",
        "org.easymock:easymock:5.6.0",
    ]);
    let classes = compile(&["Proxies"], &["-proc:none", "-Xlint:-classfile", "-cp", &class_path(&jars)]);
    let (path, project) = (class_path(jars.iter().chain([&classes])), Project::new(&[("repo.ocl", REPO)]));
    project.write("life.puml", LIFE);
    project.write("classes/mockito-extensions/org.mockito.plugins.MockMaker", "mock-maker-subclass");
    let path = class_path([&path[..], "classes"].iter().flat_map(std::env::split_paths));
    for jdk in jdks() {
        let java = ["-XX:TieredStopAtLevel=1", "-cp", &path, "Proxies"];
        let live = project.run_java(jdk, &["-s", ".", "--record", "run.trace"], &java);
        assert_eq!(live.exits(1).stdout, "7\n");
        let violations = live.report["violations"].as_array().unwrap();
        let count = |spec| violations.iter().filter(move |it| it["spec"] == spec).flat_map(|it| it["count"].as_u64());
        assert_eq!((count("Repo::take").sum::<u64>(), count("Life").sum::<u64>()), (3, 3), "{}", live.stderr);
        assert_eq!(live.report["specs"][0]["inconclusive"], 0, "{}", live.stderr);
        assert_eq!(live.report["specs"][1]["checks"], 9);
        let replayed = project.seqwatch(&["check", "--json", "report.json", "-s", ".", "run.trace"]);
        assert_eq!(live.report["specs"], replayed.report["specs"], "{}", replayed.stderr);
    }
}

#[test]
fn a_decorator_without_debug_information_is_no_proxy() {
    let main = "public class Main {
        static class Repo { int stock = 5; int take(int n) { return stock -= n; } }
        static class Lazy extends Repo { Repo other = new Repo(); int take(int n) { return other.take(n); } }
        public static void main(String[] args) { new Lazy().take(1); } }";
    let project = Project::new(&[("Main.java", main), ("repo.ocl", REPO)]);
    project.compile(&jdks()[0], &["-g:none"]);
    run(&project, &jdks()[0], &["-s", "."], &["-cp", "classes", "Main"]).exits(1).says("stock@pre");
}
