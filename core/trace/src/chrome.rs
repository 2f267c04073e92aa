//! Exports a trace in the Chrome trace event format, which Perfetto draws as nested calls on each thread.

use base::event::{Call, Datum, Event, Sender};
use base::host::Answer;
use base::names::simple_name;
use serde_json::{Map, Value, json};

use crate::catalog::Catalog;
use crate::json::write_value;
use crate::{Asked, Moment, Record};

/// A trace has no clock, so each event takes one microsecond.
#[derive(Default)]
pub struct ChromeExport {
    catalog: Catalog,
    time: u64,
    has_begun: bool,
    ready: String,
}

impl ChromeExport {
    /// Refuses a record with an undeclared id.
    pub fn push(&mut self, record: &Record) -> Result<(), String> {
        self.catalog.check(record)?;
        if let Record::Event(moment) = record {
            self.time += 1;
            for mut entry in self.entries(moment) {
                (entry["pid"], entry["tid"], entry["ts"]) = (1.into(), moment.thread.0.into(), self.time.into());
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
        let subject = self.catalog.subject(moment.thread, &moment.bare);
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
        let open = self.catalog.open_calls(moment.thread).len();
        let instant = |name: String| json!({"ph": "i", "s": "t", "name": name});
        match &moment.event() {
            Event::Call(call) => entries.push(self.begin(call, details)),
            Event::Return(value) | Event::Throw(value) if open > 0 => {
                let key = if matches!(moment.bare, Event::Return(_)) { "result" } else { "exception" };
                details.insert(key.into(), self.show(value));
                entries.push(json!({"ph": "E", "args": details}));
            }
            Event::ThreadEnd => entries.extend((0..open).map(|_| json!({"ph": "E"}))),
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
        let owner = simple_name(&self.catalog.decl(call.method.owner).name);
        json!({"ph": "B", "name": format!("{owner}.{}", self.catalog.method(call.method).name), "args": details})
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
