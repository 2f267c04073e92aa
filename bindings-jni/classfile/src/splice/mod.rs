//! Splices probes into the methods of a class.

mod chooser;

pub use chooser::{CallSite, Chooser, Invoke, Method, Obstacle, Spliced, Unplaced};

use crate::error::Result;
use crate::{ClassFile, Flags};

/// Adds the probes that `chooser` asks for, as calls to `probe_class` (an internal name).
///
/// It adds no field or method, so the result is fit for retransformation. A method that cannot take its probes is
/// left as it was and listed, and the other methods keep theirs.
pub fn splice(class: &ClassFile<'_>, _probe_class: &str, chooser: &mut dyn Chooser) -> Result<Spliced> {
    let mut spliced = Spliced::default();
    for member in class.methods()? {
        let method = Method { name: &member.name, descriptor: &member.descriptor, flags: member.flags, line: None };
        spliced.unplaced.extend(chooser.method(&method).map(|site| Unplaced {
            site,
            method: member.name.to_string(),
            descriptor: member.descriptor.to_string(),
            obstacle: Obstacle::Unsupported("this build cannot rewrite code"),
        }));
    }
    Ok(spliced)
}

/// The class with one more instance field, which is private, transient and synthetic so that serialization, its
/// default `serialVersionUID` and reflective mappers pass it over.
pub fn add_field(class: &ClassFile<'_>, name: &str, descriptor: &str) -> Result<Vec<u8>, Obstacle> {
    use crate::reader::Put;
    let body = class.body()?;
    let first = class.pool.count();
    let mut out = class.bytes[..8].to_vec();
    out.put_u16(first.checked_add(2).ok_or(Obstacle::PoolFull)?);
    out.extend_from_slice(&class.bytes[10..class.pool_end]);
    for text in [name, descriptor] {
        out.push(1);
        out.put_u16(text.len() as u16);
        out.extend_from_slice(text.as_bytes());
    }
    out.extend_from_slice(&class.bytes[class.pool_end..class.fields_start]);
    out.put_u16(body.fields.len() as u16 + 1);
    out.extend_from_slice(&class.bytes[class.fields_start + 2..body.fields_end]);
    for value in [Flags::PRIVATE.0 | Flags::TRANSIENT.0 | Flags::SYNTHETIC.0, first, first + 1, 0] {
        out.put_u16(value);
    }
    out.extend_from_slice(&class.bytes[body.fields_end..]);
    Ok(out)
}
