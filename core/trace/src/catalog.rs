//! What a trace has said so far: its types, its places and each thread's open calls.

use std::sync::Arc;

use base::event::{Context, Datum, Event, Object, PlaceId};
use base::names::{dotted, simple_name};
use base::types::{FieldDecl, FieldId, MethodDecl, MethodId, MethodKind, TypeDecl, TypeId, TypeKind};
use hashbrown::HashMap;

use crate::Record;
use crate::open_calls::OpenCalls;

#[derive(Clone, Default)]
struct Declarations {
    /// Each with its ancestors, itself first.
    types: Vec<(Arc<TypeDecl>, Vec<TypeId>)>,
    by_name: HashMap<String, TypeId>,
    by_simple_name: HashMap<String, Vec<TypeId>>,
    places: Vec<String>,
    by_place: HashMap<String, PlaceId>,
}

#[derive(Clone, Default)]
pub(crate) struct Catalog {
    /// Checkpoints share these until one of them declares more.
    declared: Arc<Declarations>,
    pub calls: OpenCalls,
}

impl Catalog {
    /// Takes note of a record that has passed [`check`](Self::check).
    pub fn note(&mut self, record: &Record) {
        match record {
            Record::Type(decl) => {
                let (id, ancestors) = (self.next_type(), self.ancestors_of_next(decl));
                let declared = Arc::make_mut(&mut self.declared);
                declared.types.push((decl.clone(), ancestors));
                declared.by_name.entry(dotted(&decl.name)).or_insert(id);
                declared.by_simple_name.entry_ref(simple_name(&decl.name)).or_default().push(id);
            }
            Record::Place(text) => {
                let id = self.next_place();
                let declared = Arc::make_mut(&mut self.declared);
                declared.places.push(text.clone());
                declared.by_place.entry(text.clone()).or_insert(id);
            }
            Record::Event(moment) => self.calls.follow(moment),
            _ => {}
        }
    }

    pub fn ancestors_of_next(&self, decl: &TypeDecl) -> Vec<TypeId> {
        let mut ancestors = Vec::new();
        for &parent in &decl.supertypes {
            ancestors.extend_from_slice(self.ancestors(parent));
            ancestors.sort_by_key(|&ty| (self.decl(ty).kind == TypeKind::Interface, std::cmp::Reverse(ty)));
            ancestors.dedup();
        }
        ancestors.insert(0, self.next_type());
        ancestors
    }

    pub fn next_type(&self) -> TypeId {
        TypeId(self.declared.types.len() as u32)
    }

    pub fn next_place(&self) -> PlaceId {
        PlaceId(self.declared.places.len() as u32)
    }

    pub fn decl(&self, ty: TypeId) -> &TypeDecl {
        &self.declared.types[ty.0 as usize].0
    }

    pub fn ancestors(&self, ty: TypeId) -> &[TypeId] {
        &self.declared.types[ty.0 as usize].1
    }

    #[inline(always)]
    pub fn method(&self, method: MethodId) -> &MethodDecl {
        &self.decl(method.owner).methods[method.index as usize]
    }

    pub fn field(&self, field: FieldId) -> &FieldDecl {
        &self.decl(field.owner).fields[field.index as usize]
    }

    pub fn place(&self, place: PlaceId) -> &str {
        &self.declared.places[place.0 as usize]
    }

    pub fn place_named(&self, text: &str) -> Option<PlaceId> {
        self.declared.by_place.get(text).copied()
    }

    /// The first type of this qualified name, or else the only one of this simple name.
    pub fn type_named(&self, name: &str) -> Option<TypeId> {
        let by_simple_name = || self.declared.by_simple_name.get(name).filter(|all| all.len() == 1)?.first();
        self.declared.by_name.get(&dotted(name)).or_else(by_simple_name).copied()
    }

    /// The object that an event is about, before the event is noted.
    pub fn subject(&self, context: &Context, event: &Event<'_>) -> Option<Object> {
        let open = self.calls.get(context);
        let constructs = open.is_some_and(|call| self.method(call.method).kind == MethodKind::Constructor);
        match *event {
            Event::Call(ref call) => call.receiver,
            Event::Constructing(object) => Some(object),
            Event::Return(Datum::Object(object)) if constructs => Some(object),
            _ => open?.receiver,
        }
    }
}
