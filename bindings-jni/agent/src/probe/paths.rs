//! Gives the runtime the steps of paths, and catches up with one. See `SeqwatchPaths.java` and `SeqwatchRegisters.java`.

use std::sync::Arc;

use jni::JNIEnv;
use jni::objects::{JClass, JIntArray, JLongArray, JObjectArray};
use jni::sys::{jboolean, jint, jlong};
use seqwatch_core::tier::Path;
use seqwatch_core::{Answer, Call, Datum, Event, Host, Object, ObjectId, Question, Sender, TypeId, Width};

use super::event::PATIENCE;
use super::explain;
use crate::agent::guarded;
use crate::current_thread::Peer;
use crate::jvm::constants::tier::{paths, registers};
use crate::jvm::{Tag, headroom};

const _: () = assert!(registers::REGISTERS as usize == Path::REGISTERS);

fn stand_in(operand: jint) -> Datum {
    let (register, above) = (operand & 0xff, operand >> u8::BITS);
    let like = match above as u8 {
        _ if operand >= 0 => Datum::Object(Object { id: ObjectId(0), ty: TypeId(above as u32) }),
        Tag::STRING => Datum::Str(Arc::default()),
        tag => Tag::datum(tag, register.into()),
    };
    Path::stand_in(&like, register as usize)
}

fn object(datum: &Datum) -> Option<Object> {
    if let Datum::Object(object) = datum { Some(*object) } else { None }
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchPaths_extend(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    from: jint,
    event: jint,
    link: jint,
    origin: jint,
    operands: JIntArray<'_>,
    parts: JIntArray<'_>,
) -> jint {
    if headroom::is_lacking() {
        return paths::UNKNOWN;
    }
    let to = guarded(env, "lowering a sequence diagram", |agent, jvm| {
        let Some((target, method)) = agent.links.callee(link) else {
            return Ok(None);
        };
        let mut numbers = vec![0; jvm.env.get_array_length(&operands)? as usize];
        jvm.env.get_int_array_region(&operands, 0, &mut numbers)?;
        let values = Vec::from_iter(numbers.iter().copied().map(stand_in));
        let event = match (event, object(&values[0])) {
            (paths::RETURN, _) => Event::Return(values[0].clone()),
            (paths::CONSTRUCTING, Some(made)) => Event::Constructing(made),
            (_, receiver) => {
                let mut call = Call::new(method, receiver, &values[2..]);
                call.chained = event == paths::CHAINED_CALL;
                if let Some(site) = agent.links.call_site(origin) {
                    let sender = match object(&values[1]) {
                        Some(it) if it.id.0 == registers::TYPE_ALONE as u64 => Sender::Type(it.ty),
                        sender => sender.map_or(Sender::Type(site.caller), Sender::Object),
                    };
                    (call.sender, call.declared, call.place) = (sender, site.declared, site.place);
                }
                Event::Call(call)
            }
        };
        let step = agent.tier.extend(agent.checker.monitor(), Path(from as u32), &event);
        let Ok(step) = step.inspect_err(|why| explain::refusal(agent, target.receiver, method, why)) else {
            return Ok(None);
        };
        jvm.env.set_int_array_region(&parts, 0, &[step.pinned as jint, step.counts.map_or(0, |it| it.0 as jint)])?;
        Ok(Some(step.to.0 as jint))
    });
    to.flatten().unwrap_or(paths::REFUSED)
}

/// The host of the events of a path, whose rehearsals have shown that they ask for nothing else.
struct Late {
    mocked: jlong,
    pins: Vec<(ObjectId, jlong)>,
}

impl Host for Late {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        match question {
            Question::Mocked => Answer::Value(Datum::Int(self.mocked, Width::Bits64)),
            _ => Answer::NotRecorded,
        }
    }

    fn pin(&mut self, object: ObjectId) {
        self.pins.push((object, 1));
    }

    fn unpin(&mut self, object: ObjectId) {
        self.pins.push((object, -1));
    }
}

/// # Safety
/// The peer must be open or 0.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_SeqwatchPaths_feed(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    peer: jlong,
    path: jint,
    values: JLongArray<'_>,
    texts: JObjectArray<'_>,
    mocked: jlong,
) -> jboolean {
    if headroom::is_lacking() {
        return false.into();
    }
    // SAFETY: by the contract above.
    let Some(peer) = (unsafe { (peer as *const Peer).as_ref() }) else { return true.into() };
    guarded(env, "catching up with a scenario", |agent, jvm| {
        let (mut bits, mut strings) = ([0; Path::REGISTERS], Vec::new());
        jvm.env.get_long_array_region(&values, 0, &mut bits)?;
        for register in 0..registers::REGISTERS {
            let text = jvm.env.get_object_array_element(&texts, register)?;
            strings.push(if text.is_null() { Datum::Unknown } else { Datum::from_utf16(&jvm.units(&text)?) });
            jvm.env.delete_local_ref(text)?;
        }
        let (mut host, mut is_object) = (Late { mocked, pins: Vec::new() }, [false; Path::REGISTERS]);
        let value = |register: usize, stand_in: &Datum| match *stand_in {
            Datum::Int(_, width) => Datum::Int(bits[register], width),
            Datum::Real(_, width) => Datum::Real(f64::from_bits(bits[register] as u64), width),
            Datum::Object(object) => {
                is_object[register] = true;
                Datum::Object(Object { id: ObjectId(bits[register] as u64), ..object })
            }
            _ => strings[register].clone(),
        };
        if let Some(mut checked) = peer.checked.try_lock_for(PATIENCE) {
            checked.set_task(None);
            checked.thread_mut().into_iter().for_each(|thread| thread.set_catching_up(true));
            agent
                .tier
                .catch_up(Path(path as u32), value, |event| _ = agent.checker.feed(&mut checked, event, &mut host));
            checked.thread_mut().into_iter().for_each(|thread| thread.set_catching_up(false));
        }
        let pins = |register: usize| {
            let own = host.pins.iter().filter(|(id, _)| is_object[register] && id.0 == bits[register] as u64);
            own.map(|(_, change)| change).sum()
        };
        Ok(jvm.env.set_long_array_region(&values, 0, &std::array::from_fn::<_, { Path::REGISTERS }, _>(pins))?)
    });
    true.into()
}

/// # Safety
/// The peer must be the current thread's, or 0.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_SeqwatchPaths_unsettled(env: JNIEnv<'_>, _: JClass<'_>, peer: jlong) -> jlong {
    // SAFETY: by the contract above.
    let peer = unsafe { (peer as *const Peer).as_ref() };
    let diagrams = guarded(env, "looking for open scenarios", |agent, _| {
        let checked = peer.filter(|_| !agent.checker.monitor().has_armed()).map(|peer| peer.checked.lock());
        Ok(checked.and_then(|checked| Some(checked.thread()?.unsettled_diagrams())))
    });
    diagrams.flatten().unwrap_or(u64::MAX) as jlong
}
