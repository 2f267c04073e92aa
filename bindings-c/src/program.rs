//! Compiles specs.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;

use seqwatch_core::{self as engine, Compiler, Limits};
use seqwatch_host::Specs;

use crate::pointer::{array, free, give, give_handle, given, text};
use crate::report::Report;
use crate::status::{Outcome, Status, bad_argument};

/// A spec file in memory.
#[repr(C)]
pub struct Source {
    /// What reports call it. Its extension chooses the reader.
    pub name: *const c_char,
    /// The bytes of the file, as stored.
    pub contents: *const c_void,
    pub length: usize,
}

/// Compiled specs. It never changes, so any number of threads may use it at once.
pub struct Program(Arc<engine::Program>);

impl Program {
    pub(crate) fn runnable(&self) -> Outcome<Arc<engine::Program>> {
        if !self.0.has_errors() {
            return Ok(self.0.clone());
        }
        Err(Status::SEQWATCH_BAD_SPEC.because(self.0.report().render_all().trim_end()))
    }
}

unsafe fn read_limits(settings: *const c_char) -> Outcome<Limits> {
    let mut limits = Limits::default();
    if !settings.is_null() {
        // SAFETY: the caller vouches for the string.
        let settings = unsafe { text(settings, "limits") }?.split_terminator(',');
        settings.map(str::trim).try_for_each(|setting| limits.set(setting)).map_err(bad_argument)?;
    }
    Ok(limits)
}

/// Compiles specs that include no other files. `limits` is null, or settings such as "steps=1000,nesting=16".
/// The setting "time-scale=2.5" stretches every upper bound on a duration by that factor.
///
/// Specs with errors still give a program, whose report lists them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqwatch_program_compile(
    sources: *const Source,
    count: usize,
    limits: *const c_char,
    result: Option<&mut MaybeUninit<*mut Program>>,
) -> Status {
    // SAFETY: the header asks for valid pointers.
    give_handle(result, || unsafe {
        let read = |source: &Source| {
            let contents = array(source.contents.cast::<u8>(), source.length, "contents")?;
            Ok(engine::Source::new(text(source.name, "name")?, contents))
        };
        let sources = array(sources, count, "sources")?.iter().map(read).collect::<Outcome<Vec<_>>>()?;
        Ok(Program(Compiler::default().limits(read_limits(limits)?).compile(&sources).into()))
    })
}

/// Like seqwatch_program_compile, but reads files and folders, and what they include, as `seqwatch run -s` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqwatch_program_load(
    paths: *const *const c_char,
    count: usize,
    limits: *const c_char,
    result: Option<&mut MaybeUninit<*mut Program>>,
) -> Status {
    // SAFETY: the header asks for valid pointers.
    give_handle(result, || unsafe {
        let names = array(paths, count, "paths")?.iter().map(|&path| text(path, "path").map(String::from));
        let specs = Specs { names: names.collect::<Outcome<_>>()?, limits: read_limits(limits)?, ..Specs::default() };
        Ok(Program(specs.compile().map_err(|why| Status::SEQWATCH_BAD_SPEC.because(why))?.into()))
    })
}

/// The specs and the compiler's diagnostics, with no verdicts.
#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_program_report(
    program: Option<&Program>,
    result: Option<&mut MaybeUninit<*mut Report>>,
) -> Status {
    give_handle(result, || Ok(Report(given(program, "program")?.0.report())))
}

/// Whether a spec bounds a duration. Each event then needs its `time`.
#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_program_needs_time(
    program: Option<&Program>,
    result: Option<&mut MaybeUninit<bool>>,
) -> Status {
    give(result, || Ok(given(program, "program")?.0.needs_time()))
}

/// Whether a spec follows work to other threads. If none does, the events about tasks may be left out.
#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_program_follows_tasks(
    program: Option<&Program>,
    result: Option<&mut MaybeUninit<bool>>,
) -> Status {
    give(result, || Ok(given(program, "program")?.0.follows_tasks()))
}

#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_program_free(program: Option<Box<Program>>) {
    free(program);
}
