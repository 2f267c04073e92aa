//! The lines of a trace, exchanged one at a time with a live host.

use std::sync::Arc;

use base::host::{Answer, Question};
use base::types::TypeId;
use engine::{Linkage, inspect};
use parking_lot::{Mutex, MutexGuard};

use super::answer::AnswerLine;
use super::{keys, parse};
use crate::catalog::Catalog;
use crate::{Asked, Record};

/// Reads declarations, events and answers as JSON, and writes questions and plans, for a host in another language.
///
/// It knows whatever has been declared in its linkage, through it or not, and refuses any other id. A host may use it
/// while it answers a question.
pub struct JsonCodec {
    linkage: Arc<Linkage>,
    catalog: Mutex<Catalog>,
}

impl Clone for JsonCodec {
    fn clone(&self) -> Self {
        Self { linkage: self.linkage.clone(), catalog: Mutex::new(self.catalog.lock().clone()) }
    }
}

impl JsonCodec {
    pub fn new(linkage: Arc<Linkage>) -> Self {
        Self { linkage, catalog: Mutex::default() }
    }

    /// Declares the type in a `{"type":…}` line.
    pub fn declare(&self, line: &str) -> Result<TypeId, String> {
        let catalog = self.catalog();
        let (record, _) = super::read(line.as_bytes(), &catalog)?;
        catalog.check(&record)?;
        let Record::Type(decl) = record else { return Err("a declaration needs the key \"type\"".into()) };
        Ok(self.linkage.declare(decl))
    }

    /// Reads any line but a trace's first. A declaration goes to the linkage, and an event is the caller's to feed.
    pub fn read(&self, line: &str) -> Result<Record, String> {
        let mut catalog = self.catalog();
        let (mut record, new_place) = super::read(line.as_bytes(), &catalog)?;
        catalog.check(&record)?;
        if let Some(place) = new_place {
            record.set_place(self.linkage.declare_place(place));
        }
        match &record {
            Record::Type(decl) => _ = self.linkage.declare(decl.clone()),
            Record::Place(place) => _ = self.linkage.declare_place(place.clone()),
            Record::Expect(name, origin) => self.linkage.expect(name, *origin),
            Record::CannotWatch(ty, reason) => self.linkage.cannot_watch(*ty, reason),
            Record::Fault(message) => inspect::fault(&self.linkage, message),
            Record::Event(_) => catalog.note(&record),
            Record::Scope(_) | Record::Survey(_) | Record::Watched(..) | Record::End => {}
        }
        Ok(record)
    }

    /// A question that a monitor of this linkage asked, such as `{"field":"size","on":"shop.Stack#1"}`.
    pub fn write_question(&self, question: &Question<'_>) -> String {
        // Every key is a string, so this cannot fail.
        serde_json::to_string(&AnswerLine::question(&Asked::new(question), &self.catalog())).unwrap_or_default()
    }

    /// An answer such as `{"is":3}`. It may repeat its question's keys.
    pub fn read_answer(&self, json: &str) -> Result<Answer, String> {
        parse::<AnswerLine>(keys(json.as_bytes())?)?.read_answer(&self.catalog())
    }

    /// A type's watch plan, as a `{"watched":…}` line.
    pub fn write_plan(&self, ty: TypeId) -> Result<String, String> {
        self.catalog().check_type(ty)?;
        let plan = self.linkage.plan(ty);
        Ok(super::write(&Record::Watched(ty, plan), &self.catalog()))
    }

    fn catalog(&self) -> MutexGuard<'_, Catalog> {
        let mut catalog = self.catalog.lock();
        while let Some(decl) = self.linkage.declaration(catalog.next_type()) {
            catalog.note(&Record::Type(decl.clone()));
        }
        while let Some(place) = self.linkage.place(catalog.next_place()) {
            catalog.note(&Record::Place(place.into()));
        }
        catalog
    }
}
