//! Writes values as OCL literals. An object is shown by its type and number, and none of its own code is run for that.

use std::fmt::Write;

use base::event::{Datum, Object, Width};
use base::host::{Answer, Question};
use base::source::Span;
use base::types::{Origin, TypeKind};
use base::utf16;

use super::Run;
use crate::member::{constants, is_container};
use crate::value::{Collection, Number};
use crate::{CollectionKind, FaultKind, Type, Value};

/// About how many characters of a value a report shows.
const ROOM: usize = 120;

impl Run<'_> {
    pub fn show(&mut self, value: &Value) -> String {
        self.show_within(value, ROOM)
    }

    pub fn show_within(&mut self, value: &Value, room: usize) -> String {
        match value {
            Value::Object(object) => self.show_object(*object, room),
            Value::Collection(all) => format!("{}{}", all.kind.name(), self.show_elements(all, room)),
            Value::Tuple(tuple) => {
                let part = |run: &mut Self, at: usize, room| {
                    format!("{} = {}", tuple.names[at], run.show_within(&tuple.values[at], room))
                };
                format!("Tuple{}", self.show_list(tuple.values.len(), room, part))
            }
            Value::Type(ty) => self.show_type(ty),
            plain => show_plain(plain, room),
        }
    }

    fn show_elements(&mut self, all: &Collection, room: usize) -> String {
        self.show_list(all.items.len(), room, |run, at, room| match all.values.get(at) {
            Some(value) => format!("{} <- {}", run.show_within(&all.items[at], room), run.show_within(value, room)),
            None => run.show_within(&all.items[at], room),
        })
    }

    fn show_list(
        &mut self,
        size: usize,
        room: usize,
        mut item: impl FnMut(&mut Self, usize, usize) -> String,
    ) -> String {
        let mut text = String::from("{");
        for at in 0..size {
            text += if at == 0 { "" } else { ", " };
            if text.len() >= room {
                return format!("{text}… {} more}}", size - at);
            }
            // Each level has less room than the one around it, which also ends a collection that holds itself.
            text += &item(self, at, room.saturating_sub(text.len() + ROOM / 4));
        }
        text + "}"
    }

    fn show_object(&mut self, object: Object, room: usize) -> String {
        let (resolver, span) = (self.resolver, Span::default());
        if let Ok(Some(Number::Exact(exact))) = self.number(&object.into(), span) {
            return exact.to_string();
        } else if let Some(constant) = self.enum_constant(object) {
            return constant;
        }
        let label = resolver.object_label(object);
        // Going through a collection of the program's own would run its code, unless the spec has had it done already.
        let is_read = self.seen().contents.contains_key(&object.id);
        let is_safe = resolver.decl(object.ty).origin == Origin::Platform && is_container(resolver, object.ty);
        match self.kind_of(object).filter(|_| is_read || is_safe).map(|kind| self.contents(object, kind, span)) {
            Some(Ok(all)) => label + &self.show_elements(&all, room),
            _ => label,
        }
    }

    fn enum_constant(&mut self, object: Object) -> Option<String> {
        let resolver = self.resolver;
        let enums = resolver.ty(object.ty).ancestors.iter().filter(|&&ty| resolver.decl(ty).kind == TypeKind::Enum);
        let mut constants = enums.flat_map(|&owner| constants(resolver, owner));
        let is_it = |answer| matches!(answer, Answer::Value(Datum::Object(found)) if found.id == object.id);
        let field = constants.find(|&field| is_it(self.host.ask(&Question::Field { object: None, field })))?;
        Some(format!("{}::{}", resolver.type_label(field.owner), resolver.field(field).name))
    }

    fn show_type(&self, ty: &Type) -> String {
        let list = |types: &mut dyn Iterator<Item = String>| types.collect::<Vec<_>>().join(", ");
        match ty {
            Type::Any | Type::Void | Type::Invalid => format!("Ocl{ty:?}"),
            Type::Collection(kind, types) if types.is_empty() => format!("{}(OclAny)", CollectionKind::name(*kind)),
            Type::Collection(kind, types) => {
                format!("{}({})", kind.name(), list(&mut types.iter().map(|it| self.show_type(it))))
            }
            Type::Tuple(parts) => format!(
                "Tuple({})",
                list(&mut parts.iter().map(|(name, it)| format!("{name} : {}", self.show_type(it))))
            ),
            Type::Array(element, dimensions) => self.show_type(element) + &"[]".repeat(*dimensions),
            Type::Class(name) => self.resolver.names.get(*name).text.clone(),
            Type::Declared(class) => self.resolver.type_label(*class).into(),
            _ => format!("{ty:?}"),
        }
    }
}

/// A value that needs no host to be shown.
pub fn show_plain(value: &Value, room: usize) -> String {
    match value {
        Value::Null => "null".into(),
        Value::Fault(fault) if fault.kind() != FaultKind::NotRecorded => "invalid".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Int(whole, _) => whole.to_string(),
        Value::Real(_, Width::Any) if *value == Value::UNLIMITED => "*".into(),
        Value::Real(real, Width::Bits32) => format!("{:?}", *real as f32),
        Value::Real(real, _) => format!("{real:?}"),
        Value::Big(exact) => exact.to_string(),
        Value::Str(_) | Value::Char(_) => quote(value.as_text(&mut [0; 4]).unwrap_or_default(), room.max(ROOM / 2)),
        _ => "(not recorded)".into(),
    }
}

/// Control characters are escaped, so that the program's text cannot steer a terminal.
fn quote(text: &str, room: usize) -> String {
    let mut quoted = String::from("'");
    let mut characters = text.chars();
    for character in characters.by_ref().take(room) {
        let _ = match character {
            '\'' | '\\' | '\n' | '\r' | '\t' => write!(quoted, "{}", character.escape_default()),
            _ if character.is_control() => write!(quoted, "\\u{:04x}", u32::from(character)),
            _ if let Some(half) = utf16::half(character) => write!(quoted, "\\u{half:04x}"),
            _ => quoted.write_char(character),
        };
    }
    quoted + if characters.next().is_some() { "'…" } else { "'" }
}
