//! Machines with `state-is`, on an object whose field the test holds.

use std::sync::Arc;

use base::event::{Context, Datum, Event, ThreadId, Time};
use base::host::{Answer, Host, Question};
use compile::Program;

use super::{Run, call, object, source};
use crate::{Linkage, Monitor};

const SHIP: usize = 0;
const STORE: usize = 1;

struct Ticket {
    run: Run,
    status: Status,
}

struct Status(&'static str);

impl Host for Status {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        match question {
            Question::Field { .. } if !self.0.is_empty() => Answer::Value(Datum::Str(self.0.into())),
            _ => Answer::NotRecorded,
        }
    }
}

fn program(body: &str) -> Program {
    Program::compile(&source(&format!("' seqwatch: context A\n' seqwatch: state-is status\n{body}")))
}

impl Ticket {
    fn new(body: &str, status: &'static str) -> Self {
        let program = program(body);
        assert!(!program.has_errors(), "{:#?}", program.report().diagnostics);
        let linkage = Arc::new(Linkage::new(Arc::new(program)));
        let members = r#""fields":["status: String"],"methods":["writes ship()","private synthetic status=(String)"]"#;
        crate::fixtures::declare(&linkage, &format!(r#"{{"type":"A",{members}}}"#));
        Self { run: Run(Monitor::new(linkage)), status: Status(status) }
    }

    fn feed(&mut self, thread: u64, event: &Event<'_>) {
        self.run.0.feed(ThreadId(thread), event, &mut self.status);
    }

    fn store(&mut self, thread: u64, status: &'static str) -> &mut Self {
        self.feed(thread, &call(object(0, 0), STORE, &[Datum::Str(status.into())]));
        self.status.0 = status;
        self.feed(thread, &Event::Return(Datum::Null));
        self
    }

    fn ship(&mut self, meanwhile: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.feed(1, &call(object(0, 0), SHIP, &[]));
        meanwhile(self).feed(1, &Event::Return(Datum::Null));
        self
    }

    /// What it has printed, with `!` for each violation.
    fn said(&mut self) -> String {
        self.run.notices().join(" ")
    }
}

#[test]
fn a_change_is_allowed_exactly_if_arrows_lead_there_through_no_state() {
    let body = "state Busy {\n[*] --> X\nX --> Y : goes on\nY --> [*]\n}\nstate Loose {\nstate P\nstate Q\n}\n\
        state c <<choice>>\n[*] --> New\nNew --> c\nc --> Busy : yes\nc --> Off : no\nBusy --> Off\nOff --> Loose\n\
        P --> Busy[H] : resumes";
    let states = ["New", "X", "Y", "Off", "P", "Q"];
    let drawn = ["New X", "New Off", "X Y", "X Off", "Y Off", "Off P", "Off Q", "P X", "P Y"];
    for (from, to) in states.iter().flat_map(|from| states.map(|to| (from, to))) {
        let is_allowed = *from == to || drawn.contains(&&*format!("{from} {to}"));
        assert_eq!(Ticket::new(body, from).store(1, to).said(), if is_allowed { "" } else { "!" }, "{from} to {to}");
    }
}

const LABELLED: &str =
    "[*] --> New\nNew --> Paid : pays\nPaid --> Sent : ship()\nSent --> Done : arrives\nPaid --> Off";

#[test]
fn a_call_must_be_allowed_and_lead_to_its_target() {
    let said = |from, stores: &[&'static str]| {
        Ticket::new(LABELLED, from).ship(|it| stores.iter().fold(it, |it, status| it.store(1, status))).said()
    };
    assert_eq!([said("Paid", &["Sent"]), said("Paid", &["Sent", "Done"])], ["", ""]);
    for (from, stores) in [("New", &["Sent"][..]), ("New", &["Paid"]), ("New", &[]), ("Paid", &["Off"]), ("Paid", &[])]
    {
        assert_eq!(said(from, stores), "!", "{from} {stores:?}");
    }
}

#[test]
fn another_threads_change_excuses_a_call_and_no_store() {
    let mut ticket = Ticket::new(LABELLED, "New");
    ticket.ship(|it| it.store(2, "Paid").store(1, "Sent"));
    assert_eq!(ticket.run.finish(), (0, 1));
    assert_eq!(Ticket::new(LABELLED, "Paid").ship(|it| it.store(2, "Off").store(1, "Sent")).said(), "!");
}

#[test]
fn actions_and_invariants_follow_the_changes() {
    let body = "' seqwatch: var n : Integer = 0\n[*] --> New\nNew --> Paid : pays / n := 1\nNew : exit / print 'out'\n\
        Paid : entry / print 'in'\nPaid --> Sent : ship() [n = 1] / print 'sent'\nSent : {n = 2}";
    let mut ticket = Ticket::new(body, "New");
    assert_eq!(ticket.store(1, "Paid").said(), "out in");
    assert_eq!(ticket.ship(|it| it.store(1, "Sent")).said(), "sent !");
}

#[test]
fn a_label_that_does_not_fit_the_class_is_prose() {
    let body = "[*] --> New\nNew --> Paid : bank.confirm(id) / paidAt := now()\nNew --> Off : cancel()\n\
        Paid --> Sent : ship() [approved]";
    let mut ticket = Ticket::new(body, "New");
    assert_eq!(ticket.store(1, "Paid").ship(|it| it.store(1, "Sent")).said(), "");
    assert_eq!(ticket.store(1, "New").said(), "!");
    assert_eq!(ticket.run.finish(), (1, 0));
}

#[test]
fn what_one_value_cannot_stand_for_is_refused() {
    for (body, cause) in [
        ("state Both {\n[*] --> X\n--\n[*] --> Y\n}\n[*] --> Both", "cannot have forks or regions"),
        ("[*] --> InUse\nInUse --> IN_USE", "no value could tell `IN_USE` from `InUse`"),
        ("[*] --> X\nX : ship() / defer", "cannot defer"),
        ("' seqwatch: state-is other\n[*] --> X", "already has a `state-is`"),
    ] {
        let diagnostics = program(body).report().diagnostics;
        assert!(diagnostics.iter().any(|it| it.message.contains(cause)), "{cause}: {diagnostics:#?}");
        assert!(program(body).has_errors(), "{cause}");
    }
}

#[test]
fn a_stay_that_may_end_unseen_is_late_only_if_the_object_is_found_in_it() {
    for (status, outcome) in [("Busy", (1, 0)), ("Done", (0, 1)), ("", (0, 1))] {
        for later in [&[Event::Tick][..], &[call(object(0, 0), SHIP, &[]), Event::Return(Datum::Null)], &[]] {
            let program = program("[*] --> New\nNew --> Busy\nBusy : {<= 10 ns}\nBusy --> Done");
            let linkage = Arc::new(Linkage::new(Arc::new(program)));
            crate::fixtures::declare(
                &linkage,
                r#"{"type":"A","fields":["status: String"],"methods":["writes ship()"]}"#,
            );
            let mut monitor = Monitor::new(linkage);
            let mut feed = |time, event: &Event<'_>, status| {
                let mut context = Context::from(ThreadId(1));
                context.time = Some(Time(time));
                monitor.feed(context, event, &mut Status(status));
            };
            feed(1, &call(object(0, 0), SHIP, &[]), "New");
            feed(2, &Event::Return(Datum::Null), "Busy");
            later.iter().for_each(|event| feed(20, event, status));
            feed(30, &Event::RunEnd, status);
            let report = monitor.report();
            let late = report.violations.iter().filter(|it| it.code == report::Code::TooLate).count();
            let unsure = report.diagnostics.iter().filter(|it| it.excused == Some(report::Code::TooLate)).count();
            assert_eq!((late, unsure), outcome, "{status} {later:?}");
        }
    }
}
