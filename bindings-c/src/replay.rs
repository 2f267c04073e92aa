//! Checks a recorded trace.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use seqwatch_core::trace::{self, TraceError};

use crate::handle::Guarded;
use crate::pointer::{array, free, give_handle, given};
use crate::program::Program;
use crate::report::Report;
use crate::status::{Failure, Status, run};

/// Checks one trace, in either encoding. Any thread may use it, and calls that overlap take turns.
pub struct Replay(Guarded<trace::Replay>);

fn refused(error: TraceError) -> Failure {
    Status::SEQWATCH_BAD_TRACE.because(error)
}

/// Specs with errors give SEQWATCH_BAD_SPEC.
#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_replay_new(
    program: Option<&Program>,
    result: Option<&mut MaybeUninit<*mut Replay>>,
) -> Status {
    give_handle(result, || Ok(Replay(Guarded::new(trace::Replay::new(given(program, "program")?.runnable()?)))))
}

/// Takes the next bytes of the trace, in a chunk of any size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqwatch_replay_feed(replay: Option<&Replay>, bytes: *const c_void, length: usize) -> Status {
    run(|| {
        given(replay, "replay")?.0.with(|replay| {
            // SAFETY: the header asks for valid pointers.
            replay.feed(unsafe { array(bytes.cast(), length, "bytes") }?).map_err(refused)?;
            replay.notices().for_each(drop);
            Ok(())
        })
    })
}

/// Ends the trace. If it was cut short, the report has an error that says so.
#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_replay_finish(
    replay: Option<&Replay>,
    result: Option<&mut MaybeUninit<*mut Report>>,
) -> Status {
    give_handle(result, || given(replay, "replay")?.0.with(|replay| replay.finish().map(Report).map_err(refused)))
}

#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_replay_free(replay: Option<Box<Replay>>) {
    free(replay);
}
