//! The objects of a model, which has no program behind it: results of calls, constants, and exceptions.

use base::event::{Datum, Object, ObjectId};
use base::host::{Answer, Host, Question};
use base::names::{NameId, simple_name};
use base::types::{FieldDecl, FieldId, TypeDecl, TypeId, TypeKind, TypeRef, ValueKind};
use compile::state::Machine;
use compile::state::generation::{Values, constant};
use compile::term::Outcome;
use engine::{Linkage, inspect};
use ocl::Value;
use syntax::call::is_name;

/// Ids below this are handles, which stand for results that the model knows nothing about.
const FIRST_CONSTANT: u64 = 1 << 32;

pub(crate) struct Objects {
    opaque: TypeId,
    constants: Vec<(String, FieldId)>,
    exceptions: Vec<(NameId, TypeId)>,
}

impl Objects {
    /// Declares a stand-in for each type that the model needs.
    pub fn declare(linkage: &Linkage, machine: &Machine) -> Self {
        let program = inspect::compiled(linkage);
        let declare = |name: &str, kind, fields| {
            let mut decl = TypeDecl::new(name, kind);
            decl.fields = fields;
            linkage.declare(decl)
        };
        let opaque = declare("result", TypeKind::Class, Vec::new());
        let mut objects = Self { opaque, constants: Vec::new(), exceptions: Vec::new() };
        for trigger in &machine.triggers {
            let Some(Outcome::Throws(Some(name))) = trigger.outcome else { continue };
            let ty = inspect::types(linkage).bound(name);
            let ty = ty.unwrap_or_else(|| declare(&program.names.get(name).text, TypeKind::Class, Vec::new()));
            objects.exceptions.push((name, ty));
        }
        let names = constant_names(linkage, machine);
        for family in names.chunk_by(|a, b| a.0 == b.0) {
            let ty = TypeRef::new(&family[0].0, ValueKind::Object);
            let field = |(_, name): &(_, String)| FieldDecl::new(name, ty.clone(), true);
            let owner = declare(&ty.name, TypeKind::Enum, family.iter().map(field).collect());
            let fields =
                (0..).zip(family).map(|(index, (ty, name))| (format!("{ty}.{name}"), FieldId { owner, index }));
            objects.constants.extend(fields);
        }
        objects
    }

    pub fn handle(&self, number: u32) -> Value {
        Object { id: ObjectId(number.into()), ty: self.opaque }.into()
    }

    pub fn exception(&self, name: Option<NameId>) -> Value {
        let ty = self.exceptions.iter().find(|(known, _)| Some(*known) == name).map_or(self.opaque, |&(_, ty)| ty);
        Object { id: ObjectId(u64::MAX), ty }.into()
    }

    /// A constant that the spec mentions, whether or not both qualify its type.
    pub fn constant(&self, name: &str) -> Option<Object> {
        let is_same = |known: &str| known.rsplit('.').take(2).eq(name.rsplit('.').take(2));
        self.constants.iter().position(|(known, _)| is_same(known)).map(|at| self.nth_constant(at))
    }

    /// A constant that the spec does not mention, which differs from those that it does.
    pub fn other_constant(&self, name: &str) -> Value {
        self.handle(crc32fast::hash(name.as_bytes()) | 1 << 31)
    }

    fn nth_constant(&self, at: usize) -> Object {
        Object { id: ObjectId(FIRST_CONSTANT + at as u64), ty: self.constants[at].1.owner }
    }

    pub fn constant_name(&self, object: Object) -> Option<&str> {
        self.constants.get(object.id.0.checked_sub(FIRST_CONSTANT)? as usize).map(|(name, _)| name.as_str())
    }
}

pub(crate) fn handle_number(object: Object) -> Option<u32> {
    u32::try_from(object.id.0).ok()
}

pub(crate) fn add_handles<'a>(values: impl IntoIterator<Item = &'a Value>, into: &mut Vec<u32>) {
    values.into_iter().for_each(|value| value.for_each_object(&mut |object| into.extend(handle_number(object))));
}

/// Type and name of the constants among the threads' values, and of those written `Type::NAME` anywhere in the file.
fn constant_names(linkage: &Linkage, machine: &Machine) -> Vec<(String, String)> {
    let program = inspect::compiled(linkage);
    let domains = machine.generation.threads.iter().flat_map(|role| &role.calls).flat_map(|call| &call.arguments);
    let listed = domains.flat_map(|domain| &domain.parts);
    let listed = listed.filter_map(|part| if let Values::Constant(name) = part { Some(name.clone()) } else { None });
    let text = program.files.text(program.spec(machine.spec).span.file);
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).filter(|word| word.contains("::"));
    // The constants of these types are most likely numbers, which an object of ours must not stand for.
    let numeric = [simple_name(&program.names.get(machine.roles[0].ty).text), "Integer", "Long"];
    let written = words.filter_map(constant).filter(|name| !name.rsplit('.').skip(1).any(|ty| numeric.contains(&ty)));
    let cut = |name: String| name.rsplit_once('.').map(|(ty, name)| (ty.into(), name.into()));
    let mut names: Vec<(String, String)> = listed.chain(written).filter_map(cut).collect();
    names.retain(|(_, name)| is_name(name) && !name.starts_with(char::is_lowercase));
    names.sort();
    names.dedup();
    names
}

impl Host for Objects {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        match *question {
            Question::Equals(a, b) => Answer::Value(Datum::Bool(a.id == b.id)),
            Question::Hash(object) => Answer::Value(Datum::Int(object.id.0 as i64, Default::default())),
            Question::Field { object: None, field } => {
                let at = self.constants.iter().position(|&(_, known)| known == field);
                at.map_or(Answer::NotRecorded, |at| Answer::Value(Datum::Object(self.nth_constant(at))))
            }
            _ => Answer::NotRecorded,
        }
    }
}
