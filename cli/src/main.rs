//! The `seqwatch` command: files, processes and the terminal.

mod adopt;
mod agent;
mod check;
mod classes;
mod convert;
#[cfg(unix)]
mod debug;
mod draft;
mod drive;
mod earlier_recording;
mod eval;
mod java;
mod launch;
mod lint;
mod options;
mod page;
mod print;
mod progress;
mod reaction;
mod recording;
mod run;
mod selection;
mod settings;
mod stage;
mod terminal;
mod testgen;
mod trial;
mod update;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Generator;
use seqwatch_host::outcome::REFUSED;

/// Checks a running Java program against UML diagrams and OCL contracts.
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUSES)]
struct Arguments {
    #[command(subcommand)]
    verb: Verb,
}

const EXIT_STATUSES: &str = "\
Exit status:
  2  bad usage, or a spec that does not compile or names a member that does not exist
  1  something was violated
  3  could not check: a spec ended in an error, or no check came to a verdict
  Otherwise, the watched command's own.";

#[derive(Subcommand)]
enum Verb {
    /// Run a command, and check its JVM, or every JVM of a build tool or script
    #[command(after_help = "Example:\n  seqwatch run -s docs/login.puml -- java -cp classes Main")]
    Run(Box<run::Run>),
    /// Find the diagrams of a repository, say which are true, and set up a build that keeps them so
    #[command(after_help = "Example:\n  seqwatch adopt --write -- mvn test")]
    Adopt(adopt::Adopt),
    /// Show or make the smallest edits that make stale diagrams true of a run
    #[command(after_help = "Example:\n  seqwatch update --write -s docs -- mvn test")]
    Update(update::Update),
    /// Run a command under a console that stops it, shows its objects, and starts monitors on them
    #[cfg(unix)]
    #[command(after_help = "Example:\n  seqwatch debug -s docs/login.puml -- java -cp classes Main")]
    Debug(debug::Debug),
    /// Not on Windows: run a command under a console
    #[cfg(not(unix))]
    Debug {
        #[arg(hide = true, allow_hyphen_values = true)]
        words: Vec<std::ffi::OsString>,
    },
    /// Check recorded runs, with no JVM and no class files
    #[command(after_help = "Example:\n  seqwatch check -s docs/ run.trace")]
    Check(check::Check),
    /// Replay a recorded run in a browser
    #[command(after_help = "Example:\n  seqwatch view -s docs/ run.trace")]
    View(view::View),
    /// Rewrite a trace as JSON Lines, as binary, or for Perfetto
    #[command(after_help = "Example:\n  seqwatch convert run.trace run.jsonl")]
    Convert(convert::Convert),
    /// Write a first spec from a recorded run, or list what one could be about
    #[command(after_help = "Example:\n  seqwatch draft run.trace --method Till.checkout -o docs/checkout.md")]
    Draft(draft::Draft),
    /// Generate concurrent tests from a state machine, and write or run them
    #[command(after_help = "Example:\n  seqwatch testgen docs/buffer.puml --run --classpath target/classes")]
    Testgen(testgen::Testgen),
    /// Feed a method, an object or a program with inputs until the specs are covered or one fails
    #[command(
        after_help = "Example:\n  seqwatch drive -s docs/ --classpath target/classes --method 'Shop.price(1..99, _)'"
    )]
    Drive(Box<drive::Drive>),
    /// Read specs without running anything, and show what will be checked
    #[command(after_help = "Example:\n  seqwatch lint --classpath target/classes docs/")]
    Lint(lint::Lint),
    /// Serve an editor as a language server, on standard input and output
    #[command(after_help = "Example:\n  seqwatch lsp    # as the command that your editor starts")]
    Lsp {
        /// Some editors add this by themselves.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Evaluate an OCL expression, and print its value
    #[command(after_help = "Example:\n  seqwatch eval -- 'Sequence{1..5}->select(n | n.mod(2) = 1)'")]
    Eval(eval::Eval),
    /// Write diagrams of any format as PlantUML, to show what was understood of them
    #[command(after_help = "Example:\n  seqwatch print model.uml > model.puml")]
    Print(print::Print),
    /// Print the path of the agent, for -agentpath
    #[command(after_help = "Example:\n  java -agentpath:$(seqwatch agent-path)=spec=docs,json=report.json Main")]
    AgentPath,
    /// Print a script that completes this command in a shell
    #[command(
        after_help = "Example:\n  seqwatch completions bash > ~/.local/share/bash-completion/completions/seqwatch"
    )]
    Completions { shell: clap_complete::Shell },
}

/// The command line, complete with the names of its subcommands.
fn named() -> clap::Command {
    let mut command = Arguments::command().bin_name("seqwatch");
    command.build();
    command
}

fn main() -> ExitCode {
    let words = settings::apply(Arguments::command(), std::env::args_os().collect());
    let status = words.and_then(|words| match Arguments::parse_from(words).verb {
        Verb::Run(run) => run.execute(),
        Verb::Adopt(adopt) => adopt.execute(),
        Verb::Update(update) => update.execute(),
        #[cfg(unix)]
        Verb::Debug(debug) => debug.execute(),
        #[cfg(not(unix))]
        Verb::Debug { .. } => anyhow::bail!(
            "the console does not work on Windows: use it under WSL, or stop a Java debugger with `seqwatch run --on-violation break`"
        ),
        Verb::Check(check) => check.execute(),
        Verb::View(view) => view.execute(),
        Verb::Convert(convert) => convert.execute(),
        Verb::Draft(draft) => draft.execute(),
        Verb::Testgen(testgen) => testgen.execute(),
        Verb::Drive(drive) => drive.execute(),
        Verb::Lint(lint) => lint.execute(),
        // The protocol asks for 1 if the editor ends the server without a request to shut down.
        Verb::Lsp { .. } => seqwatch_lsp::serve().map(|is_shut_down| u8::from(!is_shut_down)),
        Verb::Eval(eval) => eval.execute(),
        Verb::Print(print) => print.execute(),
        Verb::AgentPath => agent::print_path(),
        Verb::Completions { shell } => {
            shell.try_generate(&named(), &mut std::io::stdout())?;
            Ok(0)
        }
    });
    ExitCode::from(status.unwrap_or_else(|error| {
        terminal::show_error(&format!("{error:#}"));
        REFUSED
    }))
}
