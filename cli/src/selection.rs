//! `--include` and `--exclude`.

use clap::Args;
use seqwatch_host::Specs;

#[derive(Args)]
pub struct Selection {
    /// Check only these classes, as in 'com.shop.*', and the JDK's
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    include: Vec<String>,
    /// Do not check these classes, as in 'com.shop.generated.*' or '*Test'
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    exclude: Vec<String>,
}

impl Selection {
    pub fn apply(&self, specs: Specs) -> Specs {
        Specs { include: self.include.clone(), exclude: self.exclude.clone(), ..specs }
    }
}

fn pattern(text: &str) -> Result<String, String> {
    seqwatch_host::class_pattern(text.into())
}
