//! A spec whose class is gone is stale, and one whose class only did not run is unexercised.

use seqwatch_testkit::jdks;

use super::{ADD, counter};

#[test]
fn a_class_that_is_nowhere_makes_its_spec_stale_live_and_in_a_replay() {
    let (project, jdk) = (counter(), &jdks()[0]);
    project.write("specs/add.ocl", ADD.replace("> 0", "<> 0"));
    project.write("other/src/Ledger.java", "class Ledger { static class Page {} }");
    project.write("specs/elsewhere.ocl", "context Ledger inv: true\ncontext Page inv: true");
    project
        .write("specs/systems.puml", "@startuml\nBrowser -> Gateway : get(url)\nGateway -> Cdn : fetch(url)\n@enduml");
    assert_eq!(
        project.run(jdk, &["-s", "specs"]).exits(0).verdicts(),
        ["held", "unexercised", "unexercised", "unexercised"]
    );

    project.write("specs/x.ocl", "context Journal inv: true");
    project.write("specs/y.puml", "@startuml\n[-> Desk : sell()\nDesk -> Counter : add(n)\n@enduml");
    project.write("specs/z.puml", "@startuml\n' seqwatch: context Door\n[*] --> A\nA --> A : open()\n@enduml");
    let live = project.run(jdk, &["-s", "specs", "--record", "run.trace"]);
    live.exits(2).says("no class `Journal`").says("no class `Desk`").says("no class `Door`");
    assert_eq!(live.verdicts().iter().filter(|verdict| **verdict == "error").count(), 3);
    assert_eq!(
        project.seqwatch(&["check", "-s", "specs", "--json", "report.json", "run.trace"]).exits(2).report,
        live.report
    );
    project.run(jdk, &["-s", "specs", "--baseline", "known.json", "--update-baseline"]).exits(0);
}
