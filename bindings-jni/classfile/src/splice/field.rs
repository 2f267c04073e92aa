//! Adds a field to a class, where an object can keep its identity.

use super::Obstacle;
use super::constants::Constants;
use crate::reader::Put;
use crate::{ClassFile, Flags};

/// The class with one more instance field, which is private, transient and synthetic so that serialization, its
/// default `serialVersionUID` and reflective mappers pass it over.
pub fn add_field(class: &ClassFile<'_>, name: &str, descriptor: &str) -> Result<Vec<u8>, Obstacle> {
    if class.flags.has(Flags::INTERFACE) {
        return Err(Obstacle::Unsupported("an interface has no instance fields"));
    }
    let body = class.body()?;
    if body.fields.iter().any(|field| field.name == name) {
        return Err(Obstacle::Unsupported("the class already has a field of that name"));
    }
    let count =
        u16::try_from(body.fields.len() + 1).map_err(|_| Obstacle::Unsupported("the class has too many fields"))?;
    let mut constants = Constants::new(class);
    let flags = Flags::PRIVATE.0 | Flags::TRANSIENT.0 | Flags::SYNTHETIC.0;
    let field = [flags, constants.text(name.as_bytes())?, constants.text(descriptor.as_bytes())?, 0];

    let mut out = constants.start_of(class);
    out.extend_from_slice(&class.bytes[class.pool_end..class.fields_start]);
    out.put_u16(count);
    out.extend_from_slice(&class.bytes[class.fields_start + 2..body.fields_end]);
    field.into_iter().for_each(|value| out.put_u16(value));
    out.extend_from_slice(&class.bytes[body.fields_end..]);
    Ok(out)
}
