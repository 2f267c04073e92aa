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

impl Bounds {
    /// The same bounds, with the name of a method in its messages where they start with the pattern that it fits.
    #[must_use]
    pub fn naming(&self, pattern: &str, method: &str) -> Self {
        let rename = |message: &Arc<str>| match message.strip_prefix(pattern).filter(|rest| rest.starts_with(' ')) {
            Some(rest) => format!("{method}{rest}").into(),
            None => message.clone(),
        };
        Self { if_late: rename(&self.if_late), if_early: rename(&self.if_early), ..*self }
    }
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
