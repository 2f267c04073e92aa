//! Exports a trace in the Chrome trace event format, which Perfetto draws as nested calls on each thread.

use base::event::{Call, CallId, Datum, Event, Sender};
use base::host::Answer;
use base::names::simple_name;
use base::types::MethodId;
use serde_json::{Map, Value, json};

use crate::catalog::Catalog;
use crate::json::write_value;
use crate::{Asked, Moment, Record};

/// An event without a time comes a microsecond after the one before.
#[derive(Default)]
pub struct ChromeExport {
    catalog: Catalog,
    /// In microseconds.
    time: f64,
    has_begun: bool,
    ready: String,
}

impl ChromeExport {
    /// Refuses a record with an undeclared id.
    pub fn push(&mut self, record: &Record) -> Result<(), String> {
        self.catalog.check(record)?;
        if let Record::Event(moment) = record {
            self.time = moment.time.map_or(self.time + 1.0, |time| time.0 as f64 / 1000.0);
            for mut entry in self.entries(moment) {
                (entry["pid"], entry["tid"], entry["ts"]) = (
                    1.into(),
                    entry["tid"].as_u64().unwrap_or(moment.thread.0).into(),
                    if self.time.fract() == 0.0 { (self.time as u64).into() } else { self.time.into() },
                );
                self.ready += if std::mem::replace(&mut self.has_begun, true) { ",\n" } else { "[\n" };
                self.ready += &entry.to_string();
            }
        }
        self.catalog.note(record);
        Ok(())
    }

    /// The text so far.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.ready)
    }

    /// The rest of the text.
    pub fn finish(self) -> String {
        self.ready + if self.has_begun { "\n]\n" } else { "[]\n" }
    }

    fn entries(&self, moment: &Moment) -> Vec<Value> {
        let mut entries = Vec::new();
        let mut details = Map::new();
        let moment_name = if matches!(moment.bare, Event::Call(_)) { "entry" } else { "exit" };
        let subject = self.catalog.subject(&moment.context(), &moment.bare);
        for entry in moment.answers.iter() {
            match entry {
                (Asked::ThreadName, Answer::Value(Datum::Str(name))) => {
                    entries.push(json!({"ph": "M", "name": "thread_name", "args": {"name": **name}}));
                }
                (Asked::Field(object, field), Answer::Value(value)) if *object == subject => {
                    details.insert(format!("{} at {moment_name}", self.catalog.field(*field).name), self.show(value));
                }
                _ => {}
            }
        }
        let ended = self.catalog.calls.get(&moment.context());
        let instant = |name: String| json!({"ph": "i", "s": "t", "name": name});
        match &moment.event() {
            Event::Call(call) => {
                details.extend(moment.task.map(|task| ("task".into(), task.0.into())));
                entries.push(with_id(self.begin(call, details), "b", moment.call));
            }
            Event::Return(value) | Event::Throw(value) if let Some(ended) = ended => {
                let key = if matches!(moment.bare, Event::Return(_)) { "result" } else { "exception" };
                details.insert(key.into(), self.show(value));
                let mut end = with_id(json!({"ph": "E", "args": details}), "e", ended.id);
                if ended.id.is_some() {
                    end["name"] = self.name(ended.method).into();
                }
                entries.push(end);
            }
            Event::ThreadEnd => {
                let open =
                    self.catalog.calls.of(moment.thread).iter().filter(|call| call.id.is_none() && !call.has_ended);
                entries.extend(open.map(|_| json!({"ph": "E"})));
            }
            // A slice cannot change its thread, so each ends here and begins again there.
            &Event::Suspend { calls, thread } => {
                let open = self.catalog.calls.of(moment.thread);
                let moved = &open[open.len() - calls..];
                entries.extend(moved.iter().map(|_| json!({"ph": "E", "args": {"goes on as thread": thread.0}})));
                let args = json!({"suspended on thread": moment.thread.0});
                entries.extend(
                    moved
                        .iter()
                        .map(|call| json!({"ph": "B", "name": self.name(call.method), "tid": thread.0, "args": args})),
                );
            }
            Event::HandOn(task) => entries.push(instant(format!("task {} handed on", task.0))),
            Event::OpenScope { name, .. } => entries.push(instant(name.to_string())),
            Event::Waiting => entries.push(instant("waiting".into())),
            Event::Woke => entries.push(instant("woke".into())),
            Event::Collected(object) => entries.push(instant(format!("#{} collected", object.0))),
            _ => {}
        }
        entries
    }

    fn begin(&self, call: &Call<'_>, mut details: Map<String, Value>) -> Value {
        let sender = match call.sender {
            Sender::Object(object) => Some(self.show(&Datum::Object(object))),
            other => other.ty().map(|ty| self.catalog.decl(ty).name.as_str().into()),
        };
        let parts = [
            ("receiver", call.receiver.map(|receiver| self.show(&Datum::Object(receiver)))),
            ("arguments", Some(call.arguments.iter().map(|value| self.show(value)).collect())),
            ("sender", sender),
            ("place", call.place.map(|place| self.catalog.place(place).into())),
        ];
        details.extend(parts.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
        json!({"ph": "B", "name": self.name(call.method), "args": details})
    }

    fn name(&self, method: MethodId) -> String {
        format!("{}.{}", simple_name(&self.catalog.decl(method.owner).name), self.catalog.method(method).name)
    }

    /// A value as a person wants it in a side panel, without the key that gives its size.
    fn show(&self, value: &Datum) -> Value {
        match write_value(value, &self.catalog) {
            _ if *value == Datum::Unknown => "(not recorded)".into(),
            Value::Object(tagged) => tagged.into_values().next().unwrap_or_default(),
            plain => plain,
        }
    }
}

/// A call with an id may overlap others of its thread, which the format allows only for its asynchronous events.
fn with_id(mut entry: Value, phase: &str, id: Option<CallId>) -> Value {
    if let Some(id) = id {
        (entry["ph"], entry["cat"], entry["id"]) = (phase.into(), "call".into(), id.0.to_string().into());
    }
    entry
}
