//! What Kotlin's compiler makes of coroutines, default arguments and the methods of interfaces.

use seqwatch_testkit::{class_path, jdks, maven_class_path};

use super::run_and_replay;
use crate::project::Project;

const ORDERS: &str = "@startuml Place
[-> Orders : place(?order, ..)
par
  Orders -> Shelf : reserve(=order, ..) returns =order
else
  Orders -> Bank : charge(=order, ..)
end
Orders -> Bank : score(=order, ..)
break declined
  Bank --> Orders : throws IllegalStateException
  [<-- Orders : throws IllegalStateException
end
Orders -> Archive : store(=order)
@enduml
@startuml PlaceNow
[-> Orders : placeNow(?order)
Orders -> Orders : place(=order, ..)
Orders -> Archive : store(=order)
@enduml
";

#[test]
fn a_coroutine_is_followed_to_its_end_and_neither_resuming_nor_a_hop_is_a_call() {
    let project = Project::copy_of("cli/tests/others/kotlin");
    let compiler = class_path(maven_class_path(&["org.jetbrains.kotlin:kotlin-compiler-embeddable:2.2.20"]));
    let jars = maven_class_path(&["org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.10.2"]);
    let mut kotlinc = jdks()[0].tool("java");
    kotlinc.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", &compiler]);
    kotlinc.args(["org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", "-no-stdlib", "-no-reflect", "-Werror", "Main.kt"]);
    kotlinc.args(["-jvm-default=disable", "Defaults.kt", "Orders.kt", "Resumes.kt", "Scopes.kt"]);
    project.finish(kotlinc.args(["-d", "classes", "-cp", &class_path(&jars)])).exits(0);

    let path = class_path(jars.into_iter().chain(["classes".into()]));
    for jdk in jdks() {
        let run =
            |amount| run_and_replay(&project, jdk, &["-s", "."], &["-Xverify:all", "-cp", &path, "MainKt", amount]);
        let held = run("2");
        assert_eq!(held.exits(0).stdout, "9\n7\n");
        assert_eq!(held.verdicts(), ["held"; 3]);
        assert_eq!(Vec::from_iter((0..3).map(|spec| &held.report["specs"][spec]["checks"])), [4, 2, 2]);
        assert_eq!(held.report["specs"][2]["inconclusive"], 0);
        assert_eq!(run("0").exits(1).violations("spec"), ["Account::withdraw"]);
        assert_eq!(run("6").exits(1).violations("spec"), ["Ledger::post"]);
    }
    let arrows = "[-> Porter : greet()\nPorter -> Outbox : send(..)\nPorter -> Outbox : flush()";
    project.write("greet.puml", format!("@startuml\n{arrows}\n@enduml\n"));
    let greeted = run_and_replay(&project, &jdks()[0], &["-s", "greet.puml"], &["-cp", &path, "DefaultsKt"]);
    assert_eq!(greeted.exits(0).verdicts(), ["held"]);

    project.write("orders.puml", ORDERS);
    project.write("orders.ocl", "context Orders::place(order, ..)\n  post: result = order\n");
    for jdk in jdks() {
        let run = |fault| {
            run_and_replay(
                &project,
                jdk,
                &["-s", "orders.puml", "-s", "orders.ocl", "--strict"],
                &["-cp", &path, "OrdersKt", fault],
            )
        };
        let held = run("none");
        let checks = Vec::from_iter((0..3).map(|spec| &held.exits(0).report["specs"][spec]["checks"]));
        assert_eq!(checks, [39, 41, 1], "{}", held.stderr);
        for (fault, code) in [("argument", "wrong-value"), ("skipped", "missing-call"), ("result", "postcondition")] {
            let faulty = run(fault);
            assert_eq!(faulty.exits(1).violations("code"), [code], "{}", faulty.stderr);
            assert_eq!(faulty.report["violations"][0]["count"], 2);
        }
    }

    project.write("tank.ocl", "context Tank::add(..) post: level = level@pre + 1\ncontext Tank::refill(..) post: true");
    let resumed = project.run_java(&jdks()[0], &["-s", "tank.ocl"], &["-cp", &path, "ResumesKt"]);
    let add = &resumed.exits(0).report["specs"][0];
    assert!(add["inconclusive"] == 1 && add["filtered"].as_u64() > Some(100), "{add}");

    // The heap is too small for the coroutines that are dropped while they are suspended.
    let watched = "context Clerk::later(..)\n  pre: true\ncontext Clerk::park(..)\n  pre: true\n";
    project.write("scopes.ocl", format!("context Journal::write()\n  pre: beneath('Clerk.in*(..)')\n{watched}"));
    let scoped = run_and_replay(&project, &jdks()[0], &["-s", "scopes.ocl"], &["-Xmx32m", "-cp", &path, "ScopesKt"]);
    assert_eq!(scoped.exits(0).stdout, "done\n");
    assert_eq!([&scoped.report["specs"][0]["checks"], &scoped.report["specs"][0]["inconclusive"]], [4, 1]);
}
