//! Binds the native methods of the Java runtime to the agent's functions. The JVM does that itself only for a library
//! that it has loaded as an agent, or for the boot class loader.

use std::ffi::c_void;

use jni::objects::JClass;
use jni::{JNIEnv, NativeMethod};
use libloading::Library;
use seqwatch_classfile::{ClassFile, Flags};

use super::Result;

/// The agent's own library. It stays loaded, even if the class loader that loaded it goes.
pub struct Natives(&'static Library);

impl Natives {
    pub fn of(library: &str) -> Result<Self, String> {
        // SAFETY: this is the library that is running, so nothing is initialised again.
        let library = unsafe { Library::new(library) }.map_err(|error| format!("cannot open {library}: {error}"))?;
        Ok(Self(Box::leak(library.into())))
    }

    /// `bytes` are the class's file. The runtime overloads no native method, so each has JNI's short name.
    pub(super) fn register(&self, class: &JClass<'_>, bytes: &[u8], env: &mut JNIEnv<'_>) -> Result<()> {
        let file = ClassFile::parse(bytes).map_err(|error| error.to_string())?;
        let mangled = |name: &str| name.replace('_', "_1").replace('$', "_00024").replace('/', "_");
        let mut natives = Vec::new();
        let methods = file.methods().map_err(|error| error.to_string())?;
        for method in methods.iter().filter(|method| method.flags.has(Flags::NATIVE)) {
            let (name, descriptor) = (&*method.name, &*method.descriptor);
            let symbol = format!("Java_{}_{}", mangled(&file.name), mangled(name));
            // SAFETY: only the address is taken, and the function was written for this very method.
            let address = unsafe { self.0.get::<*mut c_void>(symbol.as_bytes()) }.map_err(|error| error.to_string())?;
            natives.push(NativeMethod { name: name.into(), sig: descriptor.into(), fn_ptr: *address });
        }
        Ok(env.register_native_methods(class, &natives)?)
    }
}
