//! A question with its answer, in an event's line.

use base::event::{Datum, Object};
use base::host::Answer;
use base::types::MethodKind;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::event::only;
use super::value::{read_value, read_values, write_value, write_values};
use super::{is_default, present};
use crate::Asked;
use crate::catalog::Catalog;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AnswerLine {
    #[serde(skip_serializing_if = "is_default")]
    field: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    query: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    equals: Option<(String, String)>,
    #[serde(skip_serializing_if = "is_default")]
    hash: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    contents: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    instances: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    find: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    copied: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    kept: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "is_default")]
    ask: Option<AboutThread>,
    #[serde(skip_serializing_if = "is_default")]
    on: Option<String>,
    /// In place of `on`, a receiver that is not an object.
    #[serde(deserialize_with = "present", skip_serializing_if = "is_default")]
    of: Option<Value>,
    #[serde(skip_serializing_if = "is_default")]
    args: Vec<Value>,
    #[serde(skip_serializing_if = "is_default")]
    limit: Option<u64>,
    #[serde(deserialize_with = "present", skip_serializing_if = "is_default")]
    is: Option<Value>,
    #[serde(skip_serializing_if = "is_default")]
    are: Option<Vec<Value>>,
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    ty: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    fails: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    withheld: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    unknown: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum AboutThread {
    Caller,
    Stack,
    ThreadName,
    Test,
    Expected,
    Mocked,
}

/// The entry of `"self"` for an answer, if it is the value of a field or of a plain query of `subject`.
pub(super) fn write_own(
    asked: &Asked,
    answer: &Answer,
    subject: Option<Object>,
    catalog: &Catalog,
) -> Option<(String, Value)> {
    let (Some(subject), Answer::Value(value)) = (subject, answer) else { return None };
    let key = match *asked {
        Asked::Field(_, field) => catalog.write_field(field, Some(subject.ty)),
        Asked::Query(_, method, _) => catalog.method(method).name.clone() + "()",
        _ => return None,
    };
    (own_question(&key, Some(subject), catalog).as_ref() == Ok(asked)).then(|| (key, write_value(value, catalog)))
}

pub(super) fn read_own(
    key: &str,
    value: &Value,
    subject: Option<Object>,
    catalog: &Catalog,
) -> Result<(Asked, Answer), String> {
    Ok((own_question(key, subject, catalog)?, Answer::Value(read_value(value, catalog)?)))
}

fn own_question(key: &str, subject: Option<Object>, catalog: &Catalog) -> Result<Asked, String> {
    let line = AnswerLine::default();
    if key.ends_with(')') { line.read_query(key, subject, catalog) } else { line.read_field(key, subject, catalog) }
}

impl AnswerLine {
    pub fn question(asked: &Asked, catalog: &Catalog) -> Self {
        let mut line = Self::default();
        let name = |object| catalog.write_object(object);
        let limit = |limit| (limit != usize::MAX).then_some(limit as u64);
        match *asked {
            Asked::Field(object, field) => {
                line.field = Some(catalog.write_field(field, object.map(|object| object.ty)));
                line.on = object.map(name);
                line.of = (object.is_none() && !catalog.field(field).is_static).then_some(Value::Null);
            }
            Asked::Query(ref receiver, method, ref arguments) => {
                let object = if let Datum::Object(object) = *receiver { Some(object) } else { None };
                let is_static = *receiver == Datum::Null && catalog.method(method).kind != MethodKind::Instance;
                line.query = Some(catalog.write_method(method, object.map(|object| object.ty), Some(arguments.len())));
                line.on = object.map(name);
                line.of = (object.is_none() && !is_static).then(|| write_value(receiver, catalog));
                line.args = write_values(arguments, catalog);
            }
            Asked::Equals(left, right) => line.equals = Some((name(left), name(right))),
            Asked::Hash(object) => line.hash = Some(name(object)),
            Asked::Contents(object, most) => (line.contents, line.limit) = (Some(name(object)), limit(most)),
            Asked::Instances(ty, most) => (line.instances, line.limit) = (Some(catalog.write_type(ty)), limit(most)),
            Asked::Type(ref name) => line.find = Some(name.clone()),
            Asked::Caller => line.ask = Some(AboutThread::Caller),
            Asked::Stack => line.ask = Some(AboutThread::Stack),
            Asked::ThreadName => line.ask = Some(AboutThread::ThreadName),
            Asked::Test => line.ask = Some(AboutThread::Test),
            Asked::Expected => line.ask = Some(AboutThread::Expected),
            Asked::Mocked => line.ask = Some(AboutThread::Mocked),
            Asked::Copied(object) => line.copied = Some(name(object)),
            Asked::Kept(ref objects) => line.kept = Some(write_values(objects, catalog)),
        }
        line
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn new(asked: &Asked, answer: &Answer, catalog: &Catalog) -> Self {
        let mut line = Self::question(asked, catalog);
        match answer {
            Answer::Value(value) => line.is = Some(write_value(value, catalog)),
            Answer::Values(values) => line.are = Some(write_values(values, catalog)),
            Answer::Type(ty) => line.ty = Some(catalog.write_type(*ty)),
            Answer::Failed(why) => line.fails = Some(why.clone()),
            Answer::Withheld(why) => line.withheld = Some(why.clone()),
            Answer::NotRecorded => line.unknown = true,
            _ => crate::unstored(),
        }
        line
    }

    pub fn read(&self, subject: Option<Object>, catalog: &Catalog) -> Result<(Asked, Answer), String> {
        let object = |text: &String| catalog.read_object(text);
        let limit = self.limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX);
        let questions = [
            self.field.as_ref().map(|field| self.read_field(field, subject, catalog)),
            self.query.as_ref().map(|query| self.read_query(query, subject, catalog)),
            self.equals.as_ref().map(|(left, right)| Ok(Asked::Equals(object(left)?, object(right)?))),
            self.hash.as_ref().map(|of| Ok(Asked::Hash(object(of)?))),
            self.contents.as_ref().map(|of| Ok(Asked::Contents(object(of)?, limit))),
            self.instances.as_ref().map(|ty| Ok(Asked::Instances(catalog.read_type(ty)?, limit))),
            self.find.clone().map(|name| Ok(Asked::Type(name))),
            self.copied.as_ref().map(|of| Ok(Asked::Copied(object(of)?))),
            self.kept.as_ref().map(|objects| read_values(objects, catalog).map(Asked::Kept)),
            self.ask.map(|about| match about {
                AboutThread::Caller => Ok(Asked::Caller),
                AboutThread::Stack => Ok(Asked::Stack),
                AboutThread::ThreadName => Ok(Asked::ThreadName),
                AboutThread::Test => Ok(Asked::Test),
                AboutThread::Expected => Ok(Asked::Expected),
                AboutThread::Mocked => Ok(Asked::Mocked),
            }),
        ];
        let asked = only(
            questions,
            "an answer",
            "field, query, equals, hash, contents, instances, find, copied, kept and ask",
        )?;
        Ok((asked, self.read_answer(catalog)?))
    }

    pub fn read_answer(&self, catalog: &Catalog) -> Result<Answer, String> {
        let answers = [
            self.is.as_ref().map(|value| read_value(value, catalog).map(Answer::Value)),
            self.are.as_ref().map(|values| read_values(values, catalog).map(Answer::Values)),
            self.ty.as_ref().map(|ty| catalog.read_type(ty).map(Answer::Type)),
            self.fails.clone().map(|why| Ok(Answer::Failed(why))),
            self.withheld.clone().map(|why| Ok(Answer::Withheld(why))),
            self.unknown.then_some(Ok(Answer::NotRecorded)),
        ];
        only(answers, "an answer", "is, are, type, fails, withheld and unknown")
    }

    fn named_object(&self, catalog: &Catalog) -> Result<Option<Object>, String> {
        self.on.as_deref().map(|object| catalog.read_object(object)).transpose()
    }

    fn read_field(&self, name: &str, subject: Option<Object>, catalog: &Catalog) -> Result<Asked, String> {
        let named = self.named_object(catalog)?;
        let field = catalog.read_field(name, named.or(subject).map(|object| object.ty))?;
        let implied = subject.filter(|_| !catalog.field(field).is_static && self.of.is_none());
        Ok(Asked::Field(named.or(implied), field))
    }

    fn read_query(&self, name: &str, subject: Option<Object>, catalog: &Catalog) -> Result<Asked, String> {
        let named = self.named_object(catalog)?;
        let method = catalog.read_method(name, named.or(subject).map(|object| object.ty), Some(self.args.len()))?;
        let implied = subject.filter(|_| catalog.method(method).kind == MethodKind::Instance);
        let receiver = match &self.of {
            Some(value) => read_value(value, catalog)?,
            None => named.or(implied).map_or(Datum::Null, Datum::Object),
        };
        Ok(Asked::Query(receiver, method, read_values(&self.args, catalog)?))
    }
}
