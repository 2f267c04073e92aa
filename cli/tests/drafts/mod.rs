//! `seqwatch draft`: what it draws of a recorded run, and that the drawing then catches a change.

#[cfg(unix)]
mod jvms;
mod paths;
mod service;

use seqwatch_testkit::jdks;

use crate::project::Project;

const JAVA: [&str; 3] = ["-cp", "classes", "shop.Main"];

fn recorded() -> Project {
    let project = Project::new(&[("Main.java", include_str!("Main.java"))]);
    project.compile(&jdks()[0], &[]);
    project.run_java(&jdks()[0], &["--record", "run.trace", "--watch", "shop.*"], &JAVA).exits(0);
    project
}

#[test]
fn a_method_is_folded_and_its_values_are_followed() {
    let project = recorded();
    assert!(project.seqwatch(&["draft", "run.trace"]).exits(0).stdout.contains("--method shop.Main.Till.checkout"));
    assert_eq!(
        project.seqwatch(&["draft", "run.trace", "--method", "Till.checkout"]).exits(0).stdout,
        include_str!("checkout.puml")
    );
    let to_page = ["draft", "run.trace", "--method", "Till.checkout", "-o", "docs/checkout.md"];
    project.seqwatch(&to_page).exits(0);
    project.seqwatch(&to_page).exits(2).says("replaces nothing");
    project.run_java(jdks().last().unwrap(), &["-s", "docs", "--strict"], &JAVA).exits(0);
    project.edit("Main.java", "payments.charge(due)", "payments.charge(due + 1)");
    project.compile(&jdks()[0], &[]);
    project.run_java(&jdks()[0], &["-s", "docs"], &JAVA).exits(1).says("expected 200, got 201");
}

#[test]
fn a_class_gets_states_from_its_flags_or_its_calls() {
    let project = recorded();
    assert_eq!(project.seqwatch(&["draft", "run.trace", "--class", "Cart"]).exits(0).stdout, include_str!("cart.puml"));
    assert!(
        project
            .seqwatch(&["draft", "run.trace", "--class", "Receipt"])
            .exits(0)
            .stdout
            .contains("New --> AfterSend : send(..)")
    );
    project.seqwatch(&["draft", "run.trace", "--class", "Cart", "-o", "cart.mmd"]).exits(0);
    project.edit("Main.java", "till.checkout(cart);", "till.checkout(cart); cart.touch();");
    project.compile(&jdks()[0], &[]);
    project.run_java(&jdks()[0], &["-s", "cart.mmd"], &JAVA).exits(1).says("touch");
    project.seqwatch(&["draft", "run.trace", "--class", "Trolley"]).exits(2).says("no object of Trolley");
    project.seqwatch(&["draft", "run.trace", "--method", "Till.open"]).exits(2).says("no call of Till.open");
}
