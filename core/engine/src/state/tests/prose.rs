//! Transitions that may have happened unseen.

use base::event::Datum;

use super::{Run, object};

fn found(arrows: &str, methods: &[usize]) -> (usize, u64) {
    let mut run = Run::new(&format!("' seqwatch: context A\n[*] --> Open\nOpen --> Expired : timeout\n{arrows}"));
    methods.iter().for_each(|&method| drop(run.call(object(0, 0), method, Datum::Null, Datum::Null)));
    run.finish()
}

#[test]
fn a_call_that_prose_could_have_led_elsewhere_leaves_the_state_in_doubt() {
    let forked = "Open --> Paid : p(_)\nExpired --> Refunding : p(_)\nRefunding --> Done : q(_)\nPaid --> Done : r(_)";
    assert_eq!(found(forked, &[0, 1]), (0, 0), "`q` shows that it had expired");
    assert_eq!(found(forked, &[0, 1, 2]), (1, 0));
    assert_eq!(found(forked, &[0, 2, 2]), (1, 0), "`r` leads to one state from everywhere");
    assert_eq!(found("Open --> Open : p(_)\nExpired --> Expired : p(_)\nOpen : {1 = 2}", &[0]), (0, 1));
}

#[test]
fn prose_that_makes_no_difference_excuses_nothing() {
    for alike in ["Open --> Paid : p(_)\nExpired --> Paid : p(_)", "Open --> Open : p(_)\nExpired --> Expired : p(_)"] {
        assert_eq!(found(&format!("{alike}\nPaid --> Sent : r(_)\nSent --> Sent : q(_)"), &[0, 1]), (1, 0));
    }
}
