//! Keeps the values of chosen members out of a trace.

use base::event::{Datum, Event, Object, ThreadId};
use base::host::Answer;
use base::names::{dotted, glob, simple_name};
use base::platform::Builtin;
use base::types::{MethodId, TypeId};
use engine::{Linkage, inspect};
use hashbrown::{HashMap, HashSet};

use super::secrets::Secrets;
use crate::catalog::Catalog;
use crate::{Asked, Moment};

struct Pattern {
    text: String,
    /// Without one, any type fits.
    owner: Option<String>,
    /// In lower case.
    member: String,
    has_matched: bool,
}

impl Pattern {
    fn new(text: &str) -> Self {
        let path = dotted(text);
        let (owner, member) = path.rsplit_once('.').map_or((None, &*path), |(owner, member)| (Some(owner), member));
        Self { text: text.into(), owner: owner.map(Into::into), member: member.to_lowercase(), has_matched: false }
    }

    fn fits_owner(&self, name: &str) -> bool {
        let fits = |owner: &String| {
            glob(owner, simple_name(name)) || glob(&format!("*.{owner}"), &format!(".{}", dotted(name)))
        };
        self.owner.as_ref().is_none_or(fits)
    }

    /// A field's accessors go with it.
    fn fits_member(&self, name: &str) -> bool {
        let name = dotted(name).to_lowercase();
        ["", "get", "set", "is"].iter().filter_map(|verb| name.strip_prefix(verb)).any(|name| glob(&self.member, name))
    }
}

/// An object's identity and `null` give nothing away, and scenarios need them.
fn is_telling(value: &Datum) -> bool {
    !matches!(value, Datum::Object(_) | Datum::Null | Datum::Unknown)
}

fn values(answer: &Answer) -> &[Datum] {
    match answer {
        Answer::Value(value) => std::slice::from_ref(value),
        Answer::Values(values) => values,
        _ => &[],
    }
}

pub(super) struct Redactor {
    patterns: Vec<Pattern>,
    /// By type, the names of its own and inherited members that are hidden.
    hidden: HashMap<TypeId, HashSet<String>>,
    secrets: HashMap<ThreadId, Secrets>,
    /// Their texts are hidden, since a message may quote any member.
    exceptions: HashSet<TypeId>,
}

impl Redactor {
    pub fn new(patterns: &[String]) -> Self {
        let patterns = patterns.iter().map(|text| Pattern::new(text)).collect();
        Self { patterns, hidden: HashMap::new(), secrets: HashMap::new(), exceptions: HashSet::new() }
    }

    pub fn is_on(&self) -> bool {
        !self.patterns.is_empty()
    }

    /// The patterns that no member has fitted, which may be misspelt.
    pub fn idle_patterns(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().filter(|pattern| !pattern.has_matched).map(|pattern| pattern.text.as_str())
    }

    pub fn declare(&mut self, ty: TypeId, linkage: &Linkage) {
        if self.is_on() && inspect::types(linkage).is_a(ty, Builtin::Throwable) {
            self.exceptions.insert(ty);
        }
        for pattern in &mut self.patterns {
            if inspect::types(linkage)
                .ty(ty)
                .ancestors
                .iter()
                .any(|&owner| pattern.fits_owner(&inspect::types(linkage).decl(owner).name))
            {
                let fields = inspect::types(linkage).fields(ty).map(|(_, field)| &field.name);
                for name in fields.chain(inspect::types(linkage).methods(ty).map(|(_, method)| &method.name)) {
                    if pattern.fits_member(name) {
                        pattern.has_matched = true;
                        self.hidden.entry(ty).or_default().insert(name.clone());
                    }
                }
            }
        }
    }

    /// Takes an event before the catalog has noted it, and says whether it had a redacted value.
    pub fn apply(&mut self, moment: &mut Moment, catalog: &Catalog) -> bool {
        if !self.is_on() {
            return false;
        }
        let mut secrets = self.secrets.remove(&moment.thread).unwrap_or_default();
        let open = catalog.calls.of(moment.thread);
        let depth = open.len() + usize::from(matches!(moment.bare, Event::Call(_)));
        let call = match &moment.bare {
            Event::Call(call) => Some((call.receiver, call.method)),
            Event::Return(_) => open.last().map(|call| (call.receiver, call.method)),
            _ => None,
        };
        let is_hidden = call.is_some_and(|(receiver, method)| {
            let is_secret = receiver.is_some_and(|object| secrets.has(&Datum::Object(object)));
            is_secret || self.hides_method(receiver, method, catalog)
        });
        // A result is the caller's to use, but a constructor's is only the new object.
        let is_return = matches!(moment.bare, Event::Return(_));
        let subject = catalog.subject(&moment.context(), &moment.bare).map(Datum::Object);
        for value in moment.values().iter().filter(|&value| is_hidden && Some(value) != subject.as_ref()) {
            if is_return {
                secrets.add_result(value, depth.saturating_sub(1).max(1));
            } else {
                secrets.add(value, depth);
            }
        }
        let is_of_exception = call.is_some_and(|(receiver, method)| {
            self.exceptions.contains(&receiver.map_or(method.owner, |object| object.ty))
        });
        let mut kept = moment.answers.take();
        let asked_in_all = kept.len();
        kept.retain(|(asked, answer)| {
            let hides = self.hides_answer(asked, &secrets, catalog) || self.is_message(asked, answer);
            values(answer).iter().filter(|_| hides).for_each(|value| secrets.add(value, depth));
            !hides || matches!((asked, answer), (Asked::Field(..), Answer::Value(value)) if !is_telling(value))
        });
        let gives_away = |value: &Datum| is_telling(value) && secrets.has(value);
        // A frame or a test's name that happens to hold a secret's letters is not that secret.
        let is_whereabouts = |asked: &Asked| matches!(asked, Asked::Stack | Asked::Test);
        kept.retain(|(asked, answer)| is_whereabouts(asked) || !values(answer).iter().any(gives_away));
        let mut has_hidden = kept.len() < asked_in_all;

        moment.answers = kept.into_iter().collect();
        for value in moment.values_mut().iter_mut().filter(|value| is_telling(value)) {
            if is_hidden || secrets.has(value) || (is_of_exception && matches!(value, Datum::Str(_))) {
                (*value, has_hidden) = (Datum::Unknown, true);
            }
        }
        let still_open = match moment.bare {
            Event::Return(_) | Event::Throw(_) => depth.saturating_sub(1),
            Event::ThreadEnd => 0,
            Event::Suspend { calls, thread } => {
                let staying = depth.saturating_sub(calls);
                self.secrets.insert(thread, secrets.beneath(staying));
                staying
            }
            _ => depth,
        };
        if secrets.unwind(still_open) {
            self.secrets.insert(moment.thread, secrets);
        }
        has_hidden
    }

    fn is_message(&self, asked: &Asked, answer: &Answer) -> bool {
        let (Asked::Field(Some(object), _) | Asked::Query(Datum::Object(object), ..)) = asked else { return false };
        self.exceptions.contains(&object.ty) && matches!(answer, Answer::Value(Datum::Str(_)))
    }

    fn hides(&self, object: Option<Object>, owner: TypeId, name: &str) -> bool {
        self.hidden.get(&object.map_or(owner, |object| object.ty)).is_some_and(|names| names.contains(name))
    }

    fn hides_method(&self, receiver: Option<Object>, method: MethodId, catalog: &Catalog) -> bool {
        self.hides(receiver, method.owner, &catalog.method(method).name)
    }

    fn hides_answer(&self, asked: &Asked, secrets: &Secrets, catalog: &Catalog) -> bool {
        let is_secret = |object: Object| secrets.has(&Datum::Object(object));
        match *asked {
            Asked::Field(object, field) => {
                object.is_some_and(is_secret) || self.hides(object, field.owner, &catalog.field(field).name)
            }
            Asked::Query(ref receiver, method, ref arguments) => {
                let object = if let Datum::Object(object) = *receiver { Some(object) } else { None };
                self.hides_method(object, method, catalog)
                    || arguments.iter().chain([receiver]).any(|value| secrets.has(value))
            }
            Asked::Hash(object) | Asked::Contents(object, _) => is_secret(object),
            _ => false,
        }
    }
}
