//! `seqwatch print`: writes diagrams of any format as PlantUML.

use std::io::{Write, stdout};

use anyhow::{Result, anyhow, bail};
use clap::Args;
use seqwatch_core::report::Severity;
use seqwatch_host::outcome::REFUSED;

use crate::options::Reading;
use crate::terminal;

#[derive(Args)]
pub struct Print {
    #[command(flatten)]
    reading: Reading,
    /// Spec files, folders of them, or bundled specs
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<String>,
}

impl Print {
    pub fn execute(self) -> Result<u8> {
        let (text, diagnostics) = self.reading.specs(&self.specs)?.print().map_err(|message| anyhow!(message))?;
        terminal::show_diagnostics(&diagnostics);
        stdout().write_all(text.as_bytes())?;
        if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return Ok(REFUSED);
        }
        if text.is_empty() {
            bail!("there is no sequence, state or activity diagram to print");
        }
        Ok(0)
    }
}
