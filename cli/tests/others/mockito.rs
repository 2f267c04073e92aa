//! Mockito's inline mocks of classes that specs speak of.

use seqwatch_testkit::{jdks, maven_class_path};

use super::{compiled, run_and_replay};

#[test]
fn mocks_raise_no_alarm_and_hide_none() {
    let jars = maven_class_path(&["org.mockito:mockito-core:5.20.0"]);
    let (project, path) = compiled("mockito", &jars);
    let mockito = jars.iter().find(|jar| jar.to_string_lossy().ends_with("mockito-core-5.20.0.jar")).unwrap();
    let agent = format!("-javaagent:{}", mockito.display());
    for jdk in jdks() {
        // Without the option, Mockito attaches itself.
        let outcome = run_and_replay(&project, jdk, &["-s", "objects"], &["-cp", &path, "Main"]);
        assert_eq!(outcome.exits(0).stdout, "verified\n");
        assert_eq!(outcome.verdicts(), ["held", "held", "held", "unexercised"]);
        let counts = |field| Vec::from_iter((0..3).map(|spec| outcome.report["specs"][spec][field].clone()));
        assert_eq!(
            (counts("checks"), counts("inconclusive")),
            ([2, 2, 1].map(Into::into).into(), [1, 0, 0].map(Into::into).into())
        );

        let outcome = run_and_replay(&project, jdk, &["-s", "objects"], &[&agent, "-cp", &path, "Main", "faulty"]);
        assert_eq!(outcome.exits(1).says("cart.close was due").violations("spec"), ["Checkout", "NeverWipe"]);

        let outcome = run_and_replay(&project, jdk, &["-s", "statics"], &[&agent, "-cp", &path, "Statics"]);
        assert_eq!(outcome.exits(0).verdicts(), ["held"; 3]);
        assert_eq!(
            (&outcome.report["specs"][0]["checks"], &outcome.report["specs"][2]["checks"]),
            (&2.into(), &3.into())
        );
        assert_eq!(outcome.report["specs"][2]["inconclusive"], 0);
    }
}
