//! Tells, as the run ends, the objects that the program still uses from those that it has dropped.

use jni::objects::JValue;
use seqwatch_core::{Answer, Datum};

use super::LiveHost;
use crate::jvm::{Jvmti, Result};

// What `SeqwatchPools.java` says of an object.
const NO_POOL: i32 = 0;
const ONLY_DAEMONS: i32 = 2;
const HOLDS_UP_EXIT: i32 = 3;

impl LiveHost<'_, '_> {
    pub(super) fn kept(&mut self, asked: &[Datum]) -> Result<Answer> {
        self.jvm.env.ensure_local_capacity(asked.len() as i32 + 16)?;
        let (mut objects, mut threads) = (Vec::new(), Vec::new());
        for datum in asked {
            let id = if let Datum::Object(object) = datum { object.id.0 as i64 } else { 0 };
            let object = self.jvm.call(&self.jvm.runtime.object, &[JValue::Long(id)])?.l()?;
            threads.push(match object.is_null() {
                true => NO_POOL,
                false => self.jvm.call(&self.jvm.runtime.threads_of, &[(&object).into()])?.i()?,
            });
            objects.push(object);
        }
        // A pool's own threads always hold it.
        let with_threads = threads.iter().all(|&threads| threads == NO_POOL);
        let reachable = Jvmti::reachable(&mut self.jvm.env, &objects, with_threads)?;
        let answer = |(is_reachable, threads): (bool, i32)| match threads {
            ONLY_DAEMONS if !is_reachable => Datum::Null,
            _ => Datum::Bool(is_reachable && threads != HOLDS_UP_EXIT),
        };
        Ok(Answer::Values(reachable.into_iter().zip(threads).map(answer).collect()))
    }
}
