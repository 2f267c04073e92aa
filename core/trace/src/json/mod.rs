//! Records as lines of JSON, in which types and members go by name.
//!
//! The structs in this folder are the stored format. A key may be added, with a default, but none may change.

mod answer;
mod codec;
mod declaration;
mod event;
mod names;
mod signature;
mod survey;
mod value;

use base::plan::Plan;
use base::types::TypeId;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use self::declaration::{TypeLine, WireOrigin};
use self::event::EventLine;
use self::survey::SurveyLine;
use super::catalog::Catalog;
use super::{Record, Scope};

pub use codec::JsonCodec;
pub(super) use value::write_value;

/// The key that any line may have, for a person's remarks.
const NOTE: &str = "note";

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ScopeLine {
    scope: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    watch: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    redact: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    annotations: bool,
    #[serde(skip_serializing_if = "is_default")]
    tasks: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ExpectLine {
    expect: String,
    #[serde(skip_serializing_if = "is_default")]
    origin: WireOrigin,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PlaceLine {
    place: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WatchedLine {
    watched: String,
    #[serde(skip_serializing_if = "is_default")]
    methods: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    sends: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    sends_like: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    sends_all: bool,
    #[serde(skip_serializing_if = "is_default")]
    waits: bool,
    #[serde(skip_serializing_if = "is_default")]
    inside_platform: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CannotWatchLine {
    cannot_watch: String,
    reason: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FaultLine {
    fault: String,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Keeps a key whose value is `null` apart from one that is absent.
fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(from).map(Some)
}

/// The version in the first line of a trace. A later version may have any other keys there.
pub(super) fn read_header(line: &[u8]) -> Option<u64> {
    serde_json::from_slice::<Value>(line).ok()?.get("seqwatch")?.as_u64()
}

/// Whether the line is the start of some JSON, and no more.
pub(super) fn stops_short(line: &[u8]) -> bool {
    serde_json::from_slice::<Value>(line).is_err_and(|error| error.is_eof())
}

/// A line's record and, if it is a call from a place that is new, the text of that place.
pub(super) fn read(line: &[u8], catalog: &Catalog) -> Result<(Record, Option<String>), String> {
    let keys = keys(line)?;
    let kinds = ["type", "expect", "place", "scope", "survey", "watched", "cannot_watch", "fault", "end"];
    let record = match kinds.into_iter().find(|&kind| keys.contains_key(kind)) {
        Some("type") => Record::Type(parse::<TypeLine>(keys)?.read(|name| catalog.read_type(name))?.into()),
        Some("expect") => parse(keys).map(|ExpectLine { expect, origin }| Record::Expect(expect, origin.into()))?,
        Some("place") => Record::Place(parse::<PlaceLine>(keys)?.place),
        Some("fault") => Record::Fault(parse::<FaultLine>(keys)?.fault),
        Some("scope") => {
            let ScopeLine { scope, watch, redact, annotations, tasks } = parse(keys)?;
            Record::Scope(Scope { names: scope, watch, redact, annotations, tasks })
        }
        Some("survey") => Record::Survey(parse::<SurveyLine>(keys)?.read()?.into()),
        Some("watched") => parse::<WatchedLine>(keys)?.read(catalog)?,
        Some("cannot_watch") => {
            let CannotWatchLine { cannot_watch, reason } = parse(keys)?;
            Record::CannotWatch(catalog.read_type(&cannot_watch)?, reason)
        }
        Some(_) if keys.len() == 1 && keys["end"] == true => Record::End,
        Some(_) => return Err("the end mark is {\"end\":true}".into()),
        None => return parse::<EventLine>(keys)?.read(catalog).map(|(moment, place)| (Record::Event(moment), place)),
    };
    Ok((record, None))
}

fn keys(line: &[u8]) -> Result<Map<String, Value>, String> {
    let mut keys: Map<String, Value> = serde_json::from_slice(line).map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        format!("the line is not a JSON object: {cause} at column {}", error.column())
    })?;
    keys.remove(NOTE);
    Ok(keys)
}

fn parse<T: DeserializeOwned>(keys: Map<String, Value>) -> Result<T, String> {
    serde_json::from_value(Value::Object(keys))
        .map_err(|error| error.to_string().replace("unknown field", "unknown key"))
}

/// A record's line, without a line break.
pub(super) fn write(record: &Record, catalog: &Catalog) -> String {
    use serde_json::to_string;
    let line = match record {
        Record::Scope(Scope { names, watch, redact, annotations, tasks }) => to_string(&ScopeLine {
            scope: names.clone(),
            watch: watch.clone(),
            redact: redact.clone(),
            annotations: *annotations,
            tasks: *tasks,
        }),
        Record::Survey(survey) => to_string(&SurveyLine::new(survey)),
        Record::Type(decl) => {
            to_string(&TypeLine::new(decl, decl.supertypes.iter().map(|&parent| catalog.write_type(parent)).collect()))
        }
        Record::Expect(name, origin) => to_string(&ExpectLine { expect: name.clone(), origin: (*origin).into() }),
        Record::Place(place) => to_string(&PlaceLine { place: place.clone() }),
        Record::Watched(ty, plan) => to_string(&WatchedLine::new(*ty, plan, catalog)),
        Record::CannotWatch(ty, reason) => {
            to_string(&CannotWatchLine { cannot_watch: catalog.write_type(*ty), reason: reason.clone() })
        }
        Record::Fault(fault) => to_string(&FaultLine { fault: fault.clone() }),
        Record::Event(moment) => to_string(&EventLine::new(moment, catalog)),
        Record::End => Ok("{\"end\":true}".into()),
    };
    // Every key is a string, so this cannot fail.
    line.unwrap_or_default()
}

impl WatchedLine {
    fn new(ty: TypeId, plan: &Plan, catalog: &Catalog) -> Self {
        Self {
            watched: catalog.write_type(ty),
            methods: plan.methods.iter().map(|&method| catalog.write_method(method, Some(ty), None)).collect(),
            sends: plan.sends.names.iter().cloned().collect(),
            sends_like: plan.sends.patterns.iter().cloned().collect(),
            sends_all: plan.sends.all,
            waits: plan.waits,
            inside_platform: plan.inside_platform,
        }
    }

    fn read(self, catalog: &Catalog) -> Result<Record, String> {
        let Self { watched, methods, sends, sends_like, sends_all, waits, inside_platform } = self;
        let ty = catalog.read_type(&watched)?;
        let mut plan = Plan::default();
        plan.methods =
            methods.iter().map(|name| catalog.read_method(name, Some(ty), None)).collect::<Result<_, _>>()?;
        (plan.sends.names, plan.sends.all) = (sends.into_iter().collect(), sends_all);
        plan.sends.patterns = sends_like.into_iter().collect();
        (plan.waits, plan.inside_platform) = (waits, inside_platform);
        Ok(Record::Watched(ty, plan))
    }
}
