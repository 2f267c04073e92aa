//! Gives `SeqwatchTape.java` and `SeqwatchForm.java` what they need to record calls without leaving Java.

use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::{jboolean, jint, jlong};
use seqwatch_core::trace::{Board, Route, Tape};
use seqwatch_core::{FieldId, MethodKind, TypeKind};

use crate::agent::{Agent, guarded};
use crate::current_thread::Peer;
use crate::jvm::constants::tape as java;
use crate::jvm::{Tag, headroom};

/// Fails the build unless the Java runtime has the core's numbers.
macro_rules! agree {
    ($($java:ident == $core:expr),* $(,)?) => {
        $(const _: () = assert!(java::$java as usize == $core as usize);)*
    };
}

agree! {
    NEXT_PLACE == Board::NEXT_PLACE, BOARD_EPOCH == Board::EPOCH, READERS == Board::READERS, CELLS == Board::CELLS,
    END == Tape::END, EPOCH == Tape::EPOCH, OPEN == Tape::OPEN, OPEN_CALLS == Tape::OPEN_CALLS,
    MOST_OPEN == Tape::MOST_OPEN, CAPACITY == Tape::CAPACITY,
    NULL == Tape::NULL, BOOL == Tape::BOOL, INT_8 == Tape::INT_8, INT_16 == Tape::INT_16, INT_32 == Tape::INT_32,
    INT_64 == Tape::INT_64, REAL_32 == Tape::REAL_32, REAL_64 == Tape::REAL_64, CHAR == Tape::CHAR, TEXT == Tape::TEXT,
    OBJECT == Tape::OBJECT, TYPE == Tape::TYPE,
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchTape_findBoard(env: JNIEnv<'_>, _: JClass<'_>) -> jlong {
    let board = guarded(env, "recording", |agent, _| Ok(agent.checker.taping().map(|it| it.board().words())));
    board.flatten().map_or(0, |words| words.as_ptr() as jlong)
}

/// # Safety
/// The peer must be the current thread's and in no event.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_SeqwatchTape_open(env: JNIEnv<'_>, _: JClass<'_>, peer: jlong) -> jlong {
    // SAFETY: by the contract above.
    let Some(peer) = (unsafe { (peer as *const Peer).as_ref() }).filter(|_| !headroom::is_lacking()) else { return 0 };
    let address = guarded(env, "recording", |agent, _| {
        Ok(agent.checker.tape(&mut peer.checked.lock()).map(|tape| tape.words().as_ptr() as jlong))
    });
    address.flatten().unwrap_or(0)
}

/// # Safety
/// The peer must be the current thread's and in no event.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_SeqwatchTape_rewind(env: JNIEnv<'_>, _: JClass<'_>, peer: jlong) -> jboolean {
    // SAFETY: by the contract above.
    let Some(peer) = (unsafe { (peer as *const Peer).as_ref() }).filter(|_| !headroom::is_lacking()) else { return 0 };
    let is_empty = guarded(env, "recording", |agent, _| {
        // The end of the run waits only so long for this lock, and the disk may be slow.
        let tape = agent.checker.tape(&mut peer.checked.lock());
        Ok(agent.checker.taping().zip(tape).map(|(recorder, tape)| recorder.rewind(&tape)).is_some())
    });
    is_empty.unwrap_or(false).into()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchForm_number(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    link: jint,
    origin: jint,
) -> jint {
    if headroom::is_lacking() {
        return java::NOT_NOW;
    }
    let number = guarded(env, "recording", |agent, _| {
        let number = |route: Route| {
            let recorder = agent.checker.taping()?;
            recorder
                .form_for(route)
                .map(|number| if recorder.wants_fed(route) { java::NOT_NOW } else { number as jint })
        };
        Ok(route(agent, link, origin).and_then(number))
    });
    number.flatten().unwrap_or(java::NEVER)
}

fn route(agent: &Agent, link: jint, origin: jint) -> Option<Route> {
    let ((target, method), site) = (agent.links.callee(link)?, agent.links.call_site(origin)?);
    let receiver = (agent.classes.method(method).kind == MethodKind::Instance).then_some(target.receiver);
    // A proxy's fields mean nothing, and its objects change their type once it is known what they are.
    (agent.classes.ty(target.receiver).class.kind != TypeKind::Proxy).then_some(Route {
        method,
        receiver,
        caller: site.caller,
        declared: site.declared,
        place: site.place,
    })
}

fn fields(agent: &Agent, form: jint) -> &[FieldId] {
    agent.checker.taping().and_then(|recorder| recorder.form(form as usize)).map_or(&[], |form| form.fields())
}

/// For each field its class, and then its tag and name as one text.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchForm_fields<'local>(
    env: JNIEnv<'local>,
    _: JClass<'_>,
    form: jint,
) -> JObject<'local> {
    let described = guarded(env, "recording", |agent, jvm| {
        let fields = fields(agent, form);
        if fields.iter().any(|&field| agent.classes.has_namesake(field)) {
            return Ok(JObject::null());
        }
        let mut describe = || {
            let all = jvm.env.new_object_array(2 * fields.len() as i32, "java/lang/Object", JObject::null())?;
            for (index, &field) in (0..).zip(fields) {
                jvm.scoped(0, |jvm| {
                    let (decl, class) = (agent.classes.field(field), agent.classes.ty(field.owner).class.mirror(jvm)?);
                    let name = jvm.env.new_string(format!("{}{}", char::from(Tag::of(&decl.ty.name)), decl.name))?;
                    jvm.env.set_object_array_element(&all, 2 * index, class)?;
                    Ok(jvm.env.set_object_array_element(&all, 2 * index + 1, name)?)
                })?;
            }
            Ok::<_, crate::jvm::Failure>(JObject::from(all))
        };
        // Nothing is lost without a form, so a full heap is no fault.
        Ok(describe().inspect_err(|_| jvm.forget_exception()).unwrap_or_default())
    });
    described.unwrap_or_default()
}
