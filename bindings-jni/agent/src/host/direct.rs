//! What the console and the Java API need of a host, beyond the core's questions.

use jni::objects::JObject;
use seqwatch_core::{Answer, Datum, MethodId};

use super::LiveHost;
use crate::jvm::{Jvm, Result};

impl<'local> LiveHost<'_, 'local> {
    pub fn jvm(&mut self) -> &mut Jvm<'local> {
        self.jvm
    }

    /// The object is held until the event, the stop or the call of the API ends.
    pub fn datum_of(&mut self, object: &JObject<'_>) -> Result<Datum> {
        self.value(object)
    }

    /// The method whose call or end is the current event.
    pub fn method(&self) -> Option<MethodId> {
        self.situation.target?.method
    }

    /// Whether the current event was seen inside the method, which then has a frame.
    pub fn is_in_callee(&self) -> bool {
        self.situation.target.is_some_and(|target| target.call_site.is_none())
    }

    /// The thread's stack as text, innermost frame first.
    pub fn frames(&mut self) -> Result<Vec<String>> {
        let address = self.jvm.call(&self.jvm.runtime.stack, &[self.slots.into()])?.j()?;
        let Answer::Values(frames) = self.list(address)? else { return Ok(Vec::new()) };
        let text = |frame| if let Datum::Str(text) = frame { Some(text.to_string()) } else { None };
        Ok(frames.into_iter().filter_map(text).collect())
    }

    /// Leaves an item for `SeqwatchNews.java`, which acts on it once the event is over.
    pub fn post(&mut self, item: [&str; 4]) -> Result<()> {
        let slots = self.slots;
        self.jvm.scoped(0, |jvm| {
            let array = jvm.env.new_object_array(item.len() as i32, "java/lang/String", JObject::null())?;
            for (index, text) in (0..).zip(item) {
                let text = jvm.string(text)?;
                jvm.env.set_object_array_element(&array, index, text)?;
            }
            jvm.call(&jvm.runtime.post, &[slots.into(), (&array).into()]).map(drop)
        })
    }
}
