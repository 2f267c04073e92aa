//! A recording of several JVMs, of which only one loads the drafted classes.

use seqwatch_testkit::jdks;

use crate::project::Project;

const MAIN: &str = "package app;
class Desk {
    void lend(lib.Shelf shelf) { if (shelf == null) throw new IllegalStateException(); shelf.take(); }
}
public class Main {
    public static void main(String[] args) {
        if (args.length == 0) return;
        new Desk().lend(new lib.Shelf());
        try { new Desk().lend(null); } catch (IllegalStateException expected) {}
    }
}";
const SHELF: &str = "package lib; public class Shelf { public void take() {} }";

fn record(project: &Project, watch: &[&str]) {
    let java = jdks()[0].home.join("bin/java").display().to_string();
    let script = ["--", "sh", "-ec", "\"$0\" -cp classes app.Main; \"$0\" -cp classes app.Main lend", &java];
    project.seqwatch(&[&["run", "--record", "run.trace"], watch, &script].concat()).exits(0).says("run.jvm2.trace");
}

#[test]
fn a_class_that_one_jvm_never_loads_is_missing_only_if_it_was_not_watched() {
    let project = Project::new(&[("Main.java", MAIN), ("Shelf.java", SHELF)]);
    project.compile(&jdks()[0], &[]);
    record(&project, &["--watch", "app.*", "--watch", "lib.*"]);
    project.seqwatch(&["draft", "run.trace", "--method", "Desk.lend", "-o", "lend.puml"]).exits(0).says("(checks: 2)");
    let check = || project.seqwatch(&["check", "-s", "lend.puml", "--strict", "run.trace"]);
    check().exits(0).says("Desk_lend  2 checks; ");

    record(&project, &["--watch", "app.*"]);
    check().exits(3).says("not recorded: the type Shelf");
    // An imported package that was watched does not show that the name means a class of it.
    project.edit("lend.puml", "' seqwatch: import lib.*\n", "");
    check().exits(3).says("not recorded: the type Shelf");
}
