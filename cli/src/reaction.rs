//! `--on-violation`: what a JVM does at a violation, besides reporting it.

use clap::Args;

use crate::agent::AgentOptions;

#[derive(Args)]
pub struct Reaction {
    /// Only report a violation, also throw an AssertionError in the offending thread, or also stop a debugger there
    #[arg(long, value_name = "ACTION", value_parser = ["report", "throw", "break"])]
    on_violation: Option<String>,
}

impl Reaction {
    pub fn prepare(&self, options: &mut AgentOptions) {
        self.on_violation.iter().for_each(|action| options.value("on-violation", action));
    }
}
