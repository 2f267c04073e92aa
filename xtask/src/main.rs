//! `cargo xtask`: builds, tests and measures the project.

mod bench;
mod jdks;
mod shell;
mod test;

use clap::Parser;

/// Builds, tests and measures seqwatch.
#[derive(Parser)]
enum Task {
    /// Run the linters and every test, on JDK 17 and 25
    Test,
    /// Run only the linters and type checkers
    Lint,
    /// Measure the cost of a watched call and the added start-up time
    Bench,
    /// Print the homes of the JDKs that the tests run on, one a line
    Jdks,
}

fn main() -> anyhow::Result<()> {
    let task = Task::parse();
    std::env::set_current_dir(shell::root())?;
    match task {
        Task::Test => test::all(),
        Task::Lint => test::lint(),
        Task::Bench => bench::run(),
        Task::Jdks => jdks::find().map(|homes| homes.iter().for_each(|home| println!("{}", home.display()))),
    }
}
