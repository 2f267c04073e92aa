//! The options that export coverage, or demand some.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use seqwatch_core::Report;

use crate::outputs::write_if_asked;

#[derive(Args)]
pub struct Coverage {
    /// Write the coverage of the specs as an LCOV tracefile
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Fail unless this percentage of the specs' elements was reached
    #[arg(long, value_name = "N", value_parser = percentage)]
    min_coverage: Option<f64>,
}

pub fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("it is not a number from 0 to 100")
}

impl Coverage {
    pub fn file(&self) -> Option<&PathBuf> {
        self.lcov.as_ref()
    }

    pub fn write(&self, report: &Report) -> Result<()> {
        write_if_asked(&self.lcov, || Ok(report.to_lcov()))
    }

    /// Says so if too little was reached.
    pub fn shortfall(&self, report: &Report) -> Option<String> {
        let (reached, all) = report.coverage();
        // Rounded down, so that a shortfall never reads as the very number that was asked for.
        let percent = (reached * 1000).checked_div(all).unwrap_or(0) as f64 / 10.0;
        let is_short = |&least: &f64| 100.0 * (reached as f64) < least * all.max(1) as f64;
        let least = self.min_coverage.filter(is_short)?;
        Some(format!("coverage is {percent}% ({reached} of {all} elements), and --min-coverage asks for {least}%"))
    }
}
