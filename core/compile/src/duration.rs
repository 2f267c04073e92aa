//! A duration constraint as the monitors check it.

use std::sync::Arc;

use base::source::Span;
use syntax::duration::Duration;

use crate::Builder;

pub use syntax::duration::show;

/// How long something may take, in nanoseconds.
#[derive(Clone, Debug)]
pub struct Bounds {
    pub span: Span,
    pub least: u64,
    /// As `time-scale` has stretched it.
    pub most: Option<u64>,
    /// The message for what took too long: `api.quote took longer than 2 s`. No scale changes it.
    pub if_late: Arc<str>,
    pub if_early: Arc<str>,
}

impl Builder {
    /// `subject` is the start of a sentence that ends in "longer than 2 s": `api.quote took`.
    pub fn bounds(&mut self, written: &Duration, subject: &str) -> Bounds {
        self.is_timed = true;
        let (least, most) = (written.least.as_ref(), written.most.as_ref());
        Bounds {
            span: written.span,
            least: least.map_or(0, |least| least.nanoseconds),
            most: most.map(|most| self.limits.stretch(most.nanoseconds)),
            if_late: format!("{subject} longer than {}", most.map_or("", |most| &most.words)).into(),
            if_early: format!("{subject} less than {}", least.map_or("", |least| &least.words)).into(),
        }
    }
}
