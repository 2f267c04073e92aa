//! The kinds of finding. A tool goes by these, and never by a message. `docs/findings.md` has an example of each.

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($($(#[$attribute:meta])* $variant:ident $name:literal;)*) => {
        /// What kind of thing was found. A code keeps its name and its meaning in later releases.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$attribute])* #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// As a report has it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    // Violations
    /// A `pre` was false as a call began.
    Precondition "precondition";
    /// A `post`, `body` or `throws` was false as a call ended.
    Postcondition "postcondition";
    /// An invariant of a class, a state or a lifeline was false.
    Invariant "invariant";
    /// An `assert` statement was false.
    Assertion "assertion";
    /// A drawn call was due, and did not come.
    MissingCall "missing-call";
    /// A drawn call came when it was not due.
    UnexpectedCall "unexpected-call";
    /// What a `neg` draws has happened.
    ForbiddenCall "forbidden-call";
    /// An argument or a result is not the one that is drawn.
    WrongValue "wrong-value";
    /// A call returned where an exception is drawn.
    MissingException "missing-exception";
    /// A branch was taken although its guard is false.
    FalseGuard "false-guard";
    /// A branch was passed over although its guard is true.
    SkippedBranch "skipped-branch";
    /// No transition of the object's state allows the call.
    RefusedCall "refused-call";
    /// No branch of a machine's choice is enabled.
    NoBranch "no-branch";
    /// An object ended in a state that `must-end-in` does not list.
    WrongEnd "wrong-end";
    /// The field that holds an object's state changed in a way that is not drawn.
    UndrawnTransition "undrawn-transition";
    /// The field that holds an object's state has a value that is no drawn state.
    UndrawnState "undrawn-state";
    /// Something took longer than its duration constraint allows.
    TooLate "too-late";
    /// Something took less time than its duration constraint demands.
    TooEarly "too-early";
    /// In a machine's model, a call waits and nothing can release it.
    Deadlock "deadlock";
    /// In a machine's model, a call could go on and nobody notifies it.
    LostWakeUp "lost-wake-up";
    /// A generated test failed.
    FailedTest "failed-test";
    /// It stands for all of a spec's findings past the limit `findings`.
    Overflow "overflow";

    // Checks that could not be made
    /// An expression has no value.
    Invalid "invalid";
    /// A call was due to a type that the run does not have.
    UnknownType "unknown-type";
    /// Transitions without a trigger go round for ever.
    Endless "endless";
    /// A class or a JVM could not be watched.
    Unwatched "unwatched";
    /// Part of the run is missing, as when a JVM is killed or a trace is cut.
    Incomplete "incomplete";
    /// An arrow that the baseline records as checked, or an example that it records as confirmed, no longer is.
    LostCheck "lost-check";
    /// seqwatch itself failed.
    InternalError "internal-error";

    // Inconclusive checks
    /// A value or a call that the check needs is not known.
    NotRecorded "not-recorded";
    /// A clause failed while another call may have changed what it reads.
    Overlap "overlap";
    /// A postcondition failed, and its precondition could not be checked.
    UnknownPrecondition "unknown-precondition";
    /// A clause with `@pre` failed after a call beneath had waited.
    Waited "waited";
    /// A call was wrong in the state that was guessed, and the object may be in another.
    UncertainState "uncertain-state";
    /// The diagram leaves open what should have happened.
    Undecided "undecided";
    /// An exception that is not drawn ended a scenario or an activity.
    UndrawnException "undrawn-exception";
    /// A mock or an excluded class stood in the way of the check.
    Mocked "mocked";
    /// The thread or the run ended in the middle of a scenario or an activity.
    Unfinished "unfinished";
    /// A scenario or an activity was given up at a limit.
    Limit "limit";

    // Warnings about a run
    /// A call relies on a precondition that only a subtype weakens.
    WeakerPrecondition "weaker-precondition";
    /// Calls went unchecked, since the diagram does not say which object a lifeline is.
    UnboundLifeline "unbound-lifeline";
    /// A query kept other threads waiting so long that a recording let them go on, out of order.
    Unordered "unordered";
    /// A pattern of `--watch` or `--redact` fitted nothing.
    UnusedPattern "unused-pattern";

    // The text of a spec
    /// The spec cannot be compiled, or does not fit the classes.
    FaultySpec "faulty-spec";
    /// An arrow or a contract names a method or a class that is not there.
    Stale "stale";
    /// Something looks like a check and is not one.
    Unchecked "unchecked";
    /// A label was read in one of several possible ways, or in a way that may surprise.
    Reading "reading";
    /// A file or a diagram is left out.
    Skipped "skipped";
    /// A diagram that was asked for has no call in it.
    NothingToCheck "nothing-to-check";
    /// Any other warning or note about a spec.
    Advice "advice";

    /// Anything else that a command has to say.
    #[default]
    Other "other";
}
