//! `seqwatch lint`, with and without a class path.

mod size;

use crate::project::{Outcome, Project};
use seqwatch_testkit::jdks;

const SHOP: &str = r#"
import java.util.List;

class Line { int cents; }

class Order {
    List<Line> lines;
    int reads;
    int total() { return ++reads; }
    synchronized int locked() { return 0; }
    void clear() {}
}

class Left { static class Node {} }

class Right { static class Node {} }
"#;

fn lint(project: &Project, name: &str, spec: &str) -> Outcome {
    project.write(name, spec);
    let mut command = project.command(&["lint", "--classpath", "classes", name]);
    project.finish(command.env("JAVA_HOME", &jdks().last().unwrap().home))
}

#[test]
fn lists_what_is_checked_and_what_is_prose() {
    let diagram = "@startuml Pay\nparticipant Till\n[-> Till : pay()\nTill -> Till : rings the bell\n@enduml\n";
    let project = Project::new(&[("pay.puml", diagram)]);
    let outcome = project.seqwatch(&["lint", "--json", "report.json", "pay.puml"]);
    outcome.exits(0).says("1 checked, 1 prose").says("rings the bell");
    assert_eq!(outcome.report["specs"][0]["kind"], "sequence");
    assert_eq!(outcome.report["specs"][0].get("verdict"), None);
}

#[test]
fn checks_names_against_the_class_path() {
    let project = Project::new(&[("Shop.java", SHOP)]);
    project.compile(&jdks()[0], &[]);
    let contract = |text| lint(&project, "shop.ocl", text);
    contract("context Order inv: lines->forAll(cents > 0) and lines.size() < 9").exits(0);
    contract("context Order inv: lines->forAll(l | l.cent > 0)").exits(2).says("did you mean `cents`");
    contract("context Ordr inv: true").exits(2).says("no type `Ordr`").says("did you mean `Order`");
    contract("context Node inv: true").exits(2).says("Left.Node or Right.Node");
    contract("context Left::Node inv: true").exits(0);
    contract("context Order inv: clear() = null").exits(2).says("clear");
    contract("context Order inv: total() > 0").exits(0).says("warning").says("total");
    contract("context Order inv: locked() = 0").exits(0).says("synchronized");
    contract("context Map::Entry inv: getKy() <> null").exits(2).says("getKey");

    let diagram = "@startuml\nparticipant Order\n[-> Order : claer()\n@enduml\n";
    lint(&project, "order.puml", diagram).exits(2).says("did you mean `clear`");
}

#[test]
fn a_class_whose_supertype_is_missing_may_have_any_member() {
    let source =
        "class Entity { long id; void save() {} } class Line extends Entity { int cents; } class Order { Line line; }";
    let project = Project::new(&[("Shop.java", source)]);
    project.compile(&jdks()[0], &[]);
    std::fs::remove_file(project.path().join("classes/Entity.class")).unwrap();
    let contract = |text| lint(&project, "shop.ocl", text);
    contract("context Order inv: line.id > 0").exits(0);
    contract("context Line::save() post: id > 0").exits(0).says("its supertype Entity is not on the class path");
    contract("context Line inv: cents").exits(2).says("not true or false");
}

#[test]
fn a_class_folder_inside_another_has_no_second_set_of_classes() {
    let project =
        Project::new(&[("Shop.java", "class Order { int cents; }"), ("shop.ocl", "context Order inv: cents > 0")]);
    project.compile(&jdks()[0], &[]);
    let class_path = seqwatch_testkit::class_path(["classes", "."]);
    project.seqwatch(&["lint", "--classpath", &class_path, "shop.ocl"]).exits(0);
}

#[test]
fn the_bundled_specs_fit_the_jdk() {
    let project = Project::new(&[("classes/.keep", "")]);
    for jdk in jdks() {
        project
            .finish(project.command(&["lint", "--classpath", "classes", "jdk"]).env("JAVA_HOME", &jdk.home))
            .exits(0);
    }
}
