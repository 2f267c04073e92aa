//! For tests only: the native methods by which `conformance/tests/Conformance.java` feeds the agent's checker.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::Arc;

use jni::JNIEnv;
use jni::objects::{JByteArray, JClass, JObject, JString};
use parking_lot::Mutex;
use seqwatch_core::trace::{Asked, JsonCodec, Moment, Record, Replay};
use seqwatch_core::{Answer, Event, Host, Linkage, NoHost, Question, ThreadId};

use crate::checker::{Checked, Checker};
use crate::options::Options;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The case that is being run.
static RUN: Mutex<Option<Run>> = Mutex::new(None);

struct Run {
    checker: Checker,
    codec: JsonCodec,
    /// Each with the last name that the trace gave it.
    threads: BTreeMap<ThreadId, (Checked, Option<Answer>)>,
    has_ended: bool,
}

/// What a JVM knows without being told at each event.
struct Surroundings<'a> {
    linkage: &'a Linkage,
    thread_name: Option<Answer>,
}

impl Host for Surroundings<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        let known = match question {
            Question::ThreadName => self.thread_name.clone(),
            Question::Type(name) => self.linkage.find(name).map(Answer::Type),
            _ => None,
        };
        known.unwrap_or(Answer::NotRecorded)
    }
}

impl Run {
    fn feed(&mut self, moment: &Moment) {
        let event = moment.event();
        if event == Event::RunEnd {
            self.end_threads();
            self.has_ended = true;
        }
        let (checked, name) =
            self.threads.entry(moment.thread).or_insert_with(|| (self.checker.new_thread(moment.thread), None));
        if let Some((_, answer)) = moment.answers.iter().find(|(asked, _)| *asked == Asked::ThreadName) {
            *name = Some(answer.clone());
        }
        let linkage = self.checker.linkage();
        let mut surroundings = Surroundings { linkage, thread_name: name.clone() };
        self.checker.feed(checked, &event, &mut moment.host(linkage, &mut surroundings));
        if event == Event::ThreadEnd {
            self.threads.remove(&moment.thread);
        }
    }

    fn end_threads(&mut self) {
        for (mut checked, _) in std::mem::take(&mut self.threads).into_values() {
            self.checker.feed(&mut checked, &Event::ThreadEnd, &mut NoHost);
        }
    }

    fn end(&mut self) {
        if !self.has_ended {
            self.feed(&Moment::new(ThreadId::default(), &Event::RunEnd));
        }
        self.checker.conclude();
    }
}

/// Starts a run as these agent options would.
#[unsafe(no_mangle)]
extern "system" fn Java_Conformance_start(env: JNIEnv<'_>, _: JClass<'_>, options: JString<'_>) {
    or_throw(env, |env| {
        let mut checker = Checker::new(Options::parse(&String::from(env.get_string(&options)?))?.complete()?)?;
        checker.begin(checker.linkage().program().clone())?;
        let codec = JsonCodec::new(checker.linkage().clone());
        *RUN.lock() = Some(Run { checker, codec, threads: BTreeMap::new(), has_ended: false });
        Ok(())
    });
}

/// Takes one line of a trace. The end mark makes the agent write its report.
#[unsafe(no_mangle)]
extern "system" fn Java_Conformance_feed(env: JNIEnv<'_>, _: JClass<'_>, line: JString<'_>) {
    or_throw(env, |env| {
        let mut run = RUN.lock();
        let run = run.as_mut().ok_or("no run has been started")?;
        match run.codec.read(&String::from(env.get_string(&line)?))? {
            Record::Event(moment) => run.feed(&moment),
            Record::End => run.end(),
            _ => {}
        }
        Ok(())
    });
}

/// The report for a whole file, for the traces that cannot be fed by line: those that are partial or cut, or have a survey.
#[unsafe(no_mangle)]
extern "system" fn Java_Conformance_replay<'local>(
    env: JNIEnv<'local>,
    _: JClass<'_>,
    options: JString<'_>,
    trace: JByteArray<'_>,
) -> JObject<'local> {
    or_throw(env, |env| {
        let specs = Options::parse(&String::from(env.get_string(&options)?))?.complete()?.specs;
        let mut replay = Replay::new(Arc::new(specs.compile()?));
        replay.feed(&env.convert_byte_array(trace)?)?;
        Ok(env.new_string(replay.finish()?.to_json())?.into())
    })
}

fn or_throw<'local, T: Default>(mut env: JNIEnv<'local>, work: impl FnOnce(&mut JNIEnv<'local>) -> Outcome<T>) -> T {
    work(&mut env).unwrap_or_else(|error| {
        // It fails only if an exception is on its way already.
        let _ = env.throw_new("java/lang/IllegalStateException", error.to_string());
        T::default()
    })
}
