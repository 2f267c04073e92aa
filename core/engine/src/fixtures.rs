//! What the tests of several monitors share.

use base::types::TypeId;
use trace::{Decoder, Record};

use crate::Linkage;

/// Declares the type in a line of a JSON trace.
pub fn declare(linkage: &Linkage, line: &str) -> TypeId {
    let mut decoder = Decoder::default();
    decoder.push(format!("{{\"seqwatch\":1}}\n{}\n", line.replace('\n', " ")).as_bytes());
    let Ok(Some(Record::Type(decl))) = decoder.next_record() else { panic!("{line} declares no type") };
    linkage.declare(decl)
}
