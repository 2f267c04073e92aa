//! The few JVMTI functions that the agent needs, by their numbers in the specification.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};

use jni::JavaVM;
use jni::objects::{JClass, JObject};
use jni::sys::{self, jclass, jint, jlong, jmethodID, jobject};
use seqwatch_classfile::Flags;

use super::{Callbacks, Result, VmEvent};

const VERSION_11: jint = 0x300B_0000;
/// The bits for bytecodes, monitor usage, line numbers, native method bind events, constant pools and retransforming.
const CAPABILITIES: [usize; 6] = [3, 7, 12, 30, 35, 37];

/// A JVMTI environment, which any attached thread may use.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Jvmti(*const *const *const c_void);

// SAFETY: the specification lets all threads share an environment.
unsafe impl Send for Jvmti {}
// SAFETY: as above.
unsafe impl Sync for Jvmti {}

/// A field or a method.
pub struct Member<Id> {
    pub id: Id,
    pub name: String,
    pub descriptor: String,
    pub flags: Flags,
}

/// Calls a function by its number. The types of the arguments are those of its prototype.
macro_rules! call {
    ($tool:expr, $number:literal $(, $argument:expr => $ty:ty)*) => {{
        // SAFETY: each use gives the function the arguments that the specification lists for its number.
        let error = unsafe {
            let function: unsafe extern "system" fn(Jvmti $(, $ty)*) -> jint = std::mem::transmute($tool.function($number));
            function($tool $(, $argument)*)
        };
        $tool.check(error)
    }};
}

// They follow the macro, which they use.
mod bytecode;
mod debugging;
mod heap;

impl Jvmti {
    /// It does not ask for early class hooks, which would turn class sharing off.
    pub fn new(vm: &JavaVM) -> Result<Self> {
        Self::with_capabilities(vm, &CAPABILITIES)
    }

    fn with_capabilities(vm: &JavaVM, bits: &[usize]) -> Result<Self> {
        let (vm, mut tool) = (vm.get_java_vm_pointer(), null_mut());
        // SAFETY: the pointer is a live JVM's, and `GetEnv` writes one pointer.
        let status = unsafe { (**vm).GetEnv.map(|get| get(vm, &mut tool, VERSION_11)) };
        if status != Some(sys::JNI_OK) {
            return Err("this JVM is too old: the agent needs Java 17 or later".to_owned().into());
        }
        let tool = Self(tool.cast());
        let mut capabilities = [0_u32; 4];
        for &bit in bits {
            capabilities[bit / 32] |= 1 << if cfg!(target_endian = "big") { 31 - bit % 32 } else { bit % 32 };
        }
        call!(tool, 142, capabilities.as_ptr() => *const u32)?;
        Ok(tool)
    }

    pub fn set_callbacks(self, callbacks: &Callbacks) -> Result<()> {
        call!(self, 122, callbacks => &Callbacks, size_of::<Callbacks>() as jint => jint)
    }

    pub fn enable(self, event: VmEvent) -> Result<()> {
        type SetMode = unsafe extern "C" fn(Jvmti, jint, jint, jobject, ...) -> jint;
        // SAFETY: this is the prototype of `SetEventNotificationMode`, and null means every thread.
        self.check(unsafe {
            std::mem::transmute::<*const c_void, SetMode>(self.function(2))(self, 1, event as jint, null_mut())
        })
    }

    pub fn property(self, name: &str) -> Option<String> {
        let (name, mut value) = (CString::new(name).ok()?, null_mut());
        call!(self, 131, name.as_ptr() => *const c_char, &mut value => &mut *mut c_char).ok()?;
        Some(self.take_text(value))
    }

    /// A copy in memory that the JVM will free.
    pub fn hand_over(self, bytes: &[u8]) -> Result<*mut u8> {
        let mut memory = null_mut();
        call!(self, 46, bytes.len() as jlong => jlong, &mut memory => &mut *mut u8)?;
        // SAFETY: the memory is new, and as long as the bytes.
        unsafe { memory.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(memory)
    }

    /// The internal name, or an array's descriptor.
    pub fn class_name(self, class: &JClass<'_>) -> Result<String> {
        let mut signature = null_mut();
        call!(self, 48, class.as_raw() => jclass, &mut signature => &mut *mut c_char, null() => *const c_void)?;
        let signature = self.take_text(signature);
        Ok(signature.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(&signature).to_owned())
    }

    pub fn class_flags(self, class: &JClass<'_>) -> Result<Flags> {
        let mut flags = 0;
        call!(self, 51, class.as_raw() => jclass, &mut flags => &mut jint)?;
        Ok(Flags(flags as u16))
    }

    /// Whether the class is linked. Its members cannot be listed before.
    pub fn is_prepared(self, class: &JClass<'_>) -> Result<bool> {
        let mut status = 0;
        call!(self, 49, class.as_raw() => jclass, &mut status => &mut jint)?;
        Ok(status & 2 != 0)
    }

    pub fn is_modifiable(self, class: &JClass<'_>) -> Result<bool> {
        let mut modifiable = 0;
        call!(self, 45, class.as_raw() => jclass, &mut modifiable => &mut u8)?;
        Ok(modifiable != 0)
    }

    pub fn loader<'local>(self, class: &JClass<'_>) -> Result<JObject<'local>> {
        let mut loader = JObject::null();
        call!(self, 57, class.as_raw() => jclass, &mut loader => &mut JObject<'local>)?;
        Ok(loader)
    }

    pub fn identity_hash(self, object: &JObject<'_>) -> Result<jint> {
        let mut hash = 0;
        call!(self, 58, object.as_raw() => jobject, &mut hash => &mut jint)?;
        Ok(hash)
    }

    /// Unlike JNI's look-ups, this and [`fields`](Self::fields) do not initialise the class.
    pub fn methods(self, class: &JClass<'_>) -> Result<Vec<Member<jmethodID>>> {
        let (mut count, mut ids) = (0, null_mut());
        call!(self, 52, class.as_raw() => jclass, &mut count => &mut jint, &mut ids => &mut *mut jmethodID)?;
        self.take_list(ids, count).into_iter().map(|id| self.method(id)).collect()
    }

    pub fn method(self, id: jmethodID) -> Result<Member<jmethodID>> {
        let (mut name, mut descriptor, mut flags) = (null_mut(), null_mut(), 0);
        call!(self, 66, id => jmethodID, &mut flags => &mut jint)?;
        call!(self, 64, id => jmethodID, &mut name => &mut *mut c_char, &mut descriptor => &mut *mut c_char,
            null() => *const c_void)?;
        Ok(Member {
            id,
            name: self.take_text(name),
            descriptor: self.take_text(descriptor),
            flags: Flags(flags as u16),
        })
    }

    pub fn declaring_class<'local>(self, method: jmethodID) -> Result<JClass<'local>> {
        let mut class = JClass::default();
        call!(self, 65, method => jmethodID, &mut class => &mut JClass<'local>)?;
        Ok(class)
    }

    pub fn fields(self, class: &JClass<'_>) -> Result<Vec<Member<sys::jfieldID>>> {
        let (class, mut count, mut ids) = (class.as_raw(), 0, null_mut());
        call!(self, 53, class => jclass, &mut count => &mut jint, &mut ids => &mut *mut sys::jfieldID)?;
        let field = |id| {
            let (mut name, mut descriptor, mut flags) = (null_mut(), null_mut(), 0);
            call!(self, 62, class => jclass, id => sys::jfieldID, &mut flags => &mut jint)?;
            call!(self, 60, class => jclass, id => sys::jfieldID, &mut name => &mut *mut c_char,
                &mut descriptor => &mut *mut c_char, null() => *const c_void)?;
            let (name, descriptor) = (self.take_text(name), self.take_text(descriptor));
            Ok(Member { id, name, descriptor, flags: Flags(flags as u16) })
        };
        self.take_list(ids, count).into_iter().map(field).collect()
    }

    /// Each is a new local reference.
    pub fn loaded_classes<'local>(self) -> Result<Vec<JClass<'local>>> {
        let (mut count, mut classes) = (0, null_mut());
        call!(self, 78, &mut count => &mut jint, &mut classes => &mut *mut JClass<'local>)?;
        Ok(self.take_list(classes, count))
    }

    /// Has the JVM pass the classes through the class-file hook again, in this order.
    pub fn retransform(self, classes: &[JClass<'_>]) -> Result<()> {
        call!(self, 152, classes.len() as jint => jint, classes.as_ptr() => *const JClass<'_>)
    }

    /// The methods on the current thread's stack, innermost first. It reads only as far as it is asked.
    pub fn stack(self) -> impl Iterator<Item = jmethodID> {
        self.frames().map(|(method, _)| method)
    }

    /// The same, each with how far into its code it is.
    pub fn frames(self) -> impl Iterator<Item = (jmethodID, jlong)> {
        #[derive(Clone, Copy)]
        #[repr(C)]
        struct Frame(jmethodID, jlong);

        // Each stretch is as long as all before it, since the JVM walks the stack from the top each time. The
        // first just reaches the caller of a watched method, from beneath the probe's own frames.
        let stretches = std::iter::successors(Some(0..8), |last| Some(last.end..last.end * 2));
        let read = move |depths: std::ops::Range<jint>| {
            let (mut frames, mut count) = (vec![Frame(null_mut(), 0); depths.len()], 0);
            call!(self, 104, null_mut() => jobject, depths.start => jint, depths.len() as jint => jint,
                frames.as_mut_ptr() => *mut Frame, &mut count => &mut jint)
            .ok()?;
            (count > 0).then(|| frames.into_iter().take(count as usize).map(|frame| (frame.0, frame.1)))
        };
        stretches.map_while(read).flatten()
    }

    fn function(self, number: usize) -> *const c_void {
        // SAFETY: an environment points at its table of functions, which are numbered from 1.
        unsafe { *(*self.0).add(number - 1) }
    }

    fn check(self, error: jint) -> Result<()> {
        if error == 0 {
            return Ok(());
        }
        let mut name = null_mut();
        call!(self, 128, error => jint, &mut name => &mut *mut c_char)?;
        Err(format!("the JVM refused with {}", self.take_text(name)).into())
    }

    fn take_text(self, text: *mut c_char) -> String {
        // SAFETY: the JVM has just allocated the text, and ended it with a zero.
        let bytes = unsafe { CStr::from_ptr(text) }.to_bytes();
        let owned = cesu8::from_java_cesu8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes)).into_owned();
        self.free(text.cast());
        owned
    }

    fn take_list<T>(self, list: *mut T, count: jint) -> Vec<T> {
        // SAFETY: the JVM has just allocated the list, with this many entries.
        let owned = (0..count as usize).map(|index| unsafe { list.add(index).read() }).collect();
        self.free(list.cast());
        owned
    }

    fn free(self, memory: *mut c_void) {
        let _ = call!(self, 47, memory => *mut c_void);
    }
}
