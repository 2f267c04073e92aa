//! `seqwatch eval`: evaluates an OCL expression with no program behind it.

use std::io::{Write, stdout};

use anyhow::{Result, anyhow};
use clap::Args;
use seqwatch_core::Limits;
use seqwatch_core::report::Cause;
use seqwatch_host::outcome::REFUSED;

use crate::terminal;

/// The exit status for an evaluation that reached a limit.
const CUT_OFF: u8 = 3;

#[derive(Args)]
pub struct Eval {
    /// Change a limit, as in steps=50000000
    #[arg(long = "limit", value_name = "NAME=N")]
    limits: Vec<String>,
    /// The expression, in quotes
    #[arg(allow_hyphen_values = true)]
    expression: String,
}

impl Eval {
    pub fn execute(self) -> Result<u8> {
        let mut limits = Limits::default();
        self.limits.iter().try_for_each(|setting| limits.set(setting)).map_err(|message| anyhow!(message))?;
        let evaluation = seqwatch_core::evaluate(&self.expression, limits);
        terminal::show_diagnostics(&evaluation.diagnostics);
        match evaluation.literal {
            Some(literal) => Ok(writeln!(stdout(), "{literal}").map(|()| 0)?),
            None if evaluation.diagnostics.iter().any(|found| found.cause == Cause::Check) => Ok(CUT_OFF),
            None => Ok(REFUSED),
        }
    }
}
