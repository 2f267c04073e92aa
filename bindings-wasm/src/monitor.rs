//! Checks a live run, whose events and answers come as the JSON of a trace.

use std::cell::{RefCell, RefMut};
use std::sync::Arc;

use seqwatch_core::trace::{JsonCodec, Record};
use seqwatch_core::{self as engine, Answer, Datum, Linkage, Notice, Question};
use serde_json::{Value, json};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::program::Program;
use crate::write_notices;

/// The largest integer that JavaScript reads from JSON unharmed.
const SAFE_INTEGER: u64 = (1 << 53) - 1;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "{ ask(question: string): string | undefined }")]
    pub type Host;

    #[wasm_bindgen(method)]
    fn ask(this: &Host, question: &str) -> Option<String>;
}

/// Its methods take `&self`, because a host may declare a type while it answers.
#[wasm_bindgen]
pub struct Monitor {
    codec: JsonCodec,
    run: RefCell<Run>,
}

#[derive(Clone)]
struct Run {
    monitor: engine::Monitor,
    /// How many of the linkage's diagnostics have become notices.
    noticed: usize,
    has_finished: bool,
}

#[wasm_bindgen]
impl Monitor {
    #[wasm_bindgen(constructor)]
    pub fn new(program: &Program) -> Result<Self, String> {
        let linkage = Arc::new(Linkage::new(program.runnable()?));
        let run = Run { monitor: engine::Monitor::new(linkage.clone()), noticed: 0, has_finished: false };
        Ok(Self { codec: JsonCodec::new(linkage), run: run.into() })
    }

    /// Gives the type's watch plan.
    pub fn declare(&self, line: &str) -> Result<String, String> {
        self.codec.write_plan(self.codec.declare(line)?)
    }

    pub fn feed(&self, line: &str, host: &Host) -> Result<String, String> {
        let Run { monitor, noticed, has_finished } = &mut *self.run()?;
        if *has_finished {
            return Err("the run has finished; another run needs a new monitor".into());
        }
        let linkage = monitor.linkage().clone();
        match self.codec.read(line)? {
            Record::Event(moment) => {
                let live = &mut Callback { host, codec: &self.codec };
                monitor.feed(moment.context(), &moment.event(), &mut moment.host(&linkage, live));
            }
            Record::Scope(_) | Record::Watched(..) | Record::End => {
                return Err("this line belongs to a recorded trace, which a replay checks".into());
            }
            _ => {}
        }
        let linked = linkage.diagnostics_from(*noticed);
        *noticed += linked.len();
        Ok(write_notices(linked.into_iter().map(|found| Notice::Diagnostic(found.into())).chain(monitor.notices())))
    }

    #[wasm_bindgen(js_name = nextDeadline)]
    pub fn next_deadline(&self) -> Result<String, String> {
        let next = self.run()?.monitor.next_deadline();
        Ok(json!(next.map(|next| json!({"time": next.time.0, "thread": next.thread.0}))).to_string())
    }

    pub fn report(&self) -> Result<String, String> {
        Ok(self.run()?.monitor.report().to_json())
    }

    pub fn finish(&self, host: &Host) -> Result<String, String> {
        let mut run = self.run()?;
        if !std::mem::replace(&mut run.has_finished, true) {
            run.monitor.finish(&mut Callback { host, codec: &self.codec });
        }
        Ok(run.monitor.report().to_json())
    }

    pub fn copy(&self) -> Result<Self, String> {
        Ok(Self { codec: self.codec.clone(), run: self.run()?.clone().into() })
    }

    fn run(&self) -> Result<RefMut<'_, Run>, String> {
        self.run.try_borrow_mut().map_err(|_| "while it answers, a host may only declare types to its monitor".into())
    }
}

struct Callback<'a> {
    host: &'a Host,
    codec: &'a JsonCodec,
}

impl engine::Host for Callback<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        // It comes at nearly every event, and only the JVM's agent knows of mocks.
        if *question == Question::Mocked {
            return Answer::NotRecorded;
        }
        let mut text = self.codec.write_question(question);
        if let (Question::Query { receiver, arguments, .. }, Ok(mut json)) = (question, text.parse::<Value>()) {
            drop_size(receiver, json.get_mut("of"));
            arguments.iter().enumerate().for_each(|(at, argument)| drop_size(argument, json["args"].get_mut(at)));
            text = json.to_string();
        }
        let refused = |why| Answer::Failed(format!("the answer was refused: {why}"));
        self.host
            .ask(&text)
            .map_or(Answer::NotRecorded, |answer| self.codec.read_answer(&answer).unwrap_or_else(refused))
    }
}

/// A trace gives a number its size, which means nothing to JavaScript. What is left in a string, `js/` converts.
fn drop_size(datum: &Datum, json: Option<&mut Value>) {
    let Some(json) = json else { return };
    *json = match *datum {
        Datum::Int(number, _) if number.unsigned_abs() <= SAFE_INTEGER => json!(number),
        Datum::Int(number, _) => json!({"i64": number.to_string()}),
        Datum::Real(number, _) if number.is_finite() => json!(number),
        Datum::Real(number, _) => json!({"f64": number.to_string().replace("inf", "Infinity")}),
        _ => return,
    };
}
