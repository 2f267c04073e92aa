//! `cargo xtask`: builds, tests and measures the project.

mod artifacts;
mod bench;
mod bench_lsp;
mod bench_page;
mod codegen;
mod cross;
mod dist;
mod fuzz;
mod guava;
mod jar;
mod java;
mod jdks;
mod maven;
mod npm;
mod page;
mod platform;
mod python;
mod shell;
mod smoke;
mod test;
mod vscode;
mod wasm;

use clap::Parser;

/// Builds, tests and measures seqwatch.
#[derive(Parser)]
enum Task {
    /// Run the linters and every test, on JDK 17 and 25
    Test,
    /// Run only the linters and type checkers
    Lint,
    /// Measure what watching and checking cost, beside other tools
    Bench(bench::Options),
    /// Measure the replay page on a million events
    BenchPage,
    /// Measure how soon the language server answers in a large project
    BenchLsp,
    /// Measure how fast test generation explores a model, and in how much memory
    BenchExplore,
    /// Run the tests that take minutes, on an optimised build
    Soak,
    /// Fuzz the readers of specs, traces and class files
    Fuzz(fuzz::Options),
    /// Look for false alarms of the JDK's contracts in guava-testlib's suites
    Guava {
        /// The command to try, if not a fresh optimised build
        seqwatch: Option<std::path::PathBuf>,
    },
    /// Build the Maven repository, the archives, the VS Code extension and the npm package, and print their paths
    Dist(dist::Options),
    /// Use what `dist` has built for one platform, as a user would
    Try(smoke::Options),
    /// Print the homes of the JDKs that the tests run on, one a line
    Jdks,
    /// Write the C header afresh
    Header,
    /// Build the Java API's jar, and print its path
    Jar,
    /// Build only the Maven repository, around a command and an agent that are built already
    Maven { command: std::path::PathBuf, agent: std::path::PathBuf, repository: std::path::PathBuf },
    /// Pack an optimised build of the npm package, and print its path
    Npm,
    /// Lint and test only the npm package
    TestNpm,
    /// Build the replay page for `--features page`, optimised, and print its path
    Page,
    /// Lint and test only the replay page
    TestPage,
    /// Pack the VS Code extension, and work with it in a real VS Code
    TestVscode {
        /// Write the manual's picture to this file
        #[arg(long, value_name = "FILE")]
        screenshot: Option<std::path::PathBuf>,
    },
}

fn main() -> anyhow::Result<()> {
    let task = Task::parse();
    std::env::set_current_dir(shell::root())?;
    match task {
        Task::Test => test::all(),
        Task::Lint => test::lint(),
        Task::Fuzz(options) => fuzz::run(options),
        Task::Soak => test::soak(),
        Task::Bench(options) => bench::run(options),
        Task::Guava { seqwatch } => guava::run(seqwatch),
        Task::BenchPage => bench_page::run(),
        Task::BenchExplore => shell::run(&mut shell::cargo(&["bench", "-p", "seqwatch-core", "--bench", "explore"])),
        Task::Dist(options) => dist::build(&options),
        Task::Try(options) => smoke::run(&options),
        Task::Header => codegen::write_header(),
        Task::Jar => jar::build().map(|jar| println!("{}", jar.display())),
        Task::Maven { command, agent, repository } => {
            maven::build(&[maven::Natives { platform: platform::Platform::own(), command, agent }], &repository)
        }
        Task::Npm => npm::release(),
        Task::TestNpm => npm::lint().and_then(|()| npm::test()),
        Task::Page => page::build(true).map(|page| println!("{}", page.display())),
        Task::TestPage => page::test_alone(),
        Task::TestVscode { screenshot } => vscode::test(screenshot),
        Task::BenchLsp => bench_lsp::run(),
        Task::Jdks => jdks::find().map(|homes| homes.iter().for_each(|home| println!("{}", home.display()))),
    }
}
