//! Sizes the stacks of a watched JVM, so that a recursion which fits unwatched fits watched too.
//!
//! The launcher makes the main thread before any agent is loaded, with the size of `-Xss`. So whoever starts the JVM
//! widens that option, and the agent widens the threads that the option does not reach.

use std::path::Path;

use crate::java_options::{among, words};

const KB: u64 = 1024;
const MB: u64 = 1024 * KB;

/// What checking a call needs beneath that call.
pub const MARGIN: u64 = 192 * KB;
/// HotSpot's own choice.
pub const DEFAULT: u64 = if cfg!(target_arch = "aarch64") { 2 * MB } else { MB };
/// A compiled method with probes has a frame up to 3.6 times as large as without.
const FACTOR: u64 = 4;
/// The most that `-Xss` takes.
const MOST: u64 = 1024 * MB;

/// A widened size is [`MARK`] past a multiple of this, and so is not widened again, as it would be when a program
/// hands its own JVM's options to a child.
const STEP: u64 = 64 * KB;
const MARK: u64 = 4 * KB;

/// In bytes. The pages that a thread never reaches cost only address space.
pub fn widened(size: u64) -> u64 {
    if size % STEP == MARK || size >= MOST - STEP {
        return size;
    }
    (size * FACTOR + MARGIN).min(MOST - STEP).next_multiple_of(STEP) + MARK
}

/// A change to the arguments of `java`.
#[derive(Debug, PartialEq, Eq)]
pub enum Widening {
    Prepend(String),
    Replace(usize, String),
}

impl Widening {
    /// `variables` are the values of [`VARIABLES`](crate::java_options::VARIABLES), and `folder` is where the command
    /// runs. There is none for an `-Xss` in an `@file`, which may hold the main class too.
    pub fn of(arguments: &[String], variables: &[String], folder: &Path) -> Option<Self> {
        let option = |size| format!("-Xss{}k", widened(if size == 0 { DEFAULT } else { size }).div_ceil(KB));
        match among(arguments, folder).into_iter().rfind(|(_, option)| option.starts_with("-Xss")) {
            Some((at, own)) => Some(Self::Replace(at, option(size_in(&own)?))).filter(|_| arguments[at] == own),
            None => {
                let inherited = variables.iter().flat_map(|text| words(text)).filter_map(|option| size_in(&option));
                Some(Self::Prepend(option(inherited.fold(DEFAULT, u64::max))))
            }
        }
    }

    pub fn apply<Word: From<String>>(self, arguments: &mut Vec<Word>) {
        match self {
            Self::Prepend(option) => arguments.insert(0, option.into()),
            Self::Replace(at, option) => arguments[at] = option.into(),
        }
    }
}

fn size_in(option: &str) -> Option<u64> {
    let in_kb = || Some((option.strip_prefix("-XX:ThreadStackSize=")?, KB));
    let (text, unit) = option.strip_prefix("-Xss").map(|text| (text, 1)).or_else(in_kb)?;
    let digits = text.trim_end_matches(char::is_alphabetic);
    let power = ["", "k", "m", "g"].iter().position(|suffix| text[digits.len()..].eq_ignore_ascii_case(suffix))?;
    digits.parse::<u64>().ok()?.checked_mul(unit * KB.pow(power as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn widen(arguments: &str, variable: &str) -> String {
        let mut arguments = words(arguments);
        Widening::of(&arguments, &[variable.into()], ".".as_ref()).into_iter().for_each(|it| it.apply(&mut arguments));
        arguments.join(" ")
    }

    #[test]
    fn the_option_that_counts_is_widened_once() {
        let once = widen("-Xss1g -cp -Xss2m -Xss256K Main -Xss3m", "-Xss8m");
        assert_eq!(once, "-Xss1g -cp -Xss2m -Xss1220k Main -Xss3m");
        assert_eq!(widen(&once, ""), once);
        assert_eq!(widen("--module=a/B -Xss1m", "-XX:ThreadStackSize=8192"), "-Xss32964k --module=a/B -Xss1m");
    }

    #[test]
    fn what_the_jvm_would_refuse_or_cannot_have_more_of_stays() {
        assert_eq!(widen("-Xss1q Main", ""), "-Xss1q Main");
        assert_eq!(widen("-Xss1g Main", ""), "-Xss1048576k Main");
        assert_eq!(widen("-Xss900m Main", ""), "-Xss1048516k Main");
    }
}
