//! Finds the program's classes before it starts, for reading its diagrams.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use jni::JNIEnv;
use jni::objects::{JObject, JValue};

use tempfile::TempDir;

use super::reading::Places;
use super::survey::{anchored, class_path_entries};
use crate::jvm::Jvmti;

/// How launchers such as JUnit's are told of the classes that they are to load.
const CLASS_PATH_FLAGS: [&str; 4] = ["-cp", "-classpath", "--classpath", "--class-path"];

/// The classes of the program, wherever the JVM's command line says that they are.
#[derive(Default)]
pub struct AtHand {
    /// Entries of a class path that another loader than the application's is going to use.
    further: Vec<PathBuf>,
    /// What a source file compiles to.
    compiled: Option<TempDir>,
}

impl AtHand {
    /// `given` is the option `classpath`.
    pub fn find(given: &[PathBuf], tool: Jvmti) -> Self {
        let command = tool.property("sun.java.command").unwrap_or_default();
        let words: Vec<&str> = command.split(' ').flat_map(|word| word.splitn(2, '=')).collect();
        let launched = words.windows(2).filter(|pair| CLASS_PATH_FLAGS.contains(&pair[0])).map(|pair| pair[1].into());
        Self { further: given.iter().cloned().chain(launched).collect(), compiled: None }
    }

    /// Adds the classes of `java Main.java`.
    pub fn compile_source(&mut self, tool: Jvmti, env: &mut JNIEnv<'_>) {
        let command = tool.property("sun.java.command").unwrap_or_default();
        self.compiled = source_file(&command).and_then(|source| compile(source, tool, env));
    }

    pub fn places(&self, tool: Jvmti) -> Places {
        let further = self.further().flat_map(|entries| anchored(entries.as_os_str()));
        let entries = class_path_entries(tool).into_iter().chain(further).collect();
        Places { entries, jdk: tool.property("java.home").map(PathBuf::from) }
    }

    /// The places that are not on the JVM's own class path.
    pub(super) fn further(&self) -> impl Iterator<Item = &Path> {
        self.compiled.iter().map(TempDir::path).chain(self.further.iter().map(PathBuf::as_path))
    }
}

/// The file of `java Main.java`.
fn source_file(command: &str) -> Option<&Path> {
    let (launcher, rest) = command.split_once(' ')?;
    let length = rest.find(".java ").map_or(rest.len(), |at| at + ".java".len());
    launcher.starts_with("jdk.compiler/com.sun.tools.javac.launcher.").then(|| Path::new(&rest[..length]))
}

/// The launcher keeps its classes in memory and compiles them only after the agent has started, so the same compiler
/// is run once ahead of it. If that fails, the launcher says why.
fn compile(source: &Path, tool: Jvmti, env: &mut JNIEnv<'_>) -> Option<TempDir> {
    let folder = seqwatch_host::files::private_folder().ok()?;
    let (class_path, beside) = (tool.property("java.class.path").unwrap_or_default(), source.with_file_name("."));
    let flags = ["-proc:none", "-encoding", "UTF-8", "-cp", &class_path, "-d"].map(OsStr::new);
    let places = [folder.path().as_os_str(), "-sourcepath".as_ref(), beside.as_os_str(), source.as_os_str()];
    let words: Vec<&str> = flags.into_iter().chain(places).map(OsStr::to_str).collect::<Option<_>>()?;
    let status = env.with_local_frame(words.len() as i32 + 8, |env| {
        let arguments = env.new_object_array(words.len() as i32, "java/lang/String", JObject::null())?;
        for (index, word) in (0..).zip(&words) {
            env.set_object_array_element(&arguments, index, env.new_string(word)?)?;
        }
        let unread = env.new_object("java/io/StringWriter", "()V", &[])?;
        let messages = env.new_object("java/io/PrintWriter", "(Ljava/io/Writer;)V", &[JValue::from(&unread)])?;
        let (compiler, descriptor) = ("com/sun/tools/javac/Main", "([Ljava/lang/String;Ljava/io/PrintWriter;)I");
        env.call_static_method(compiler, "compile", descriptor, &[(&arguments).into(), (&messages).into()])?.i()
    });
    let _ = env.exception_clear();
    matches!(status, Ok(0)).then_some(folder)
}
