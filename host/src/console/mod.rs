//! What `seqwatch debug` and the agent say to each other, one line of JSON at a time. Both come from one build.

mod parse;
mod script;
#[cfg(test)]
mod tests;

use std::io::{self, BufRead, Write};

use serde::{Deserialize, Serialize};

pub use parse::parse;
pub use script::{is_complete, mentions, statements};
pub use serde::de::DeserializeOwned as Message;

/// A variable's name includes its `$`. Expressions are as they were typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    LoadProgram(String),
    LoadDiagram(String),
    /// Without a path, the files are only read again.
    LoadSpec(Option<String>),
    On(Rule),
    Assign {
        variable: String,
        expression: String,
    },
    Create {
        variable: String,
        diagram: String,
        arguments: Vec<String>,
    },
    /// Without a variable, the scenarios that are open on the thread.
    Display(Option<String>),
    Print(Vec<String>),
    Where,
    Monitors,
    DeleteRule(usize),
    DeleteVariable(String),
    DeleteSpec(String),
    Help(String),
    Step,
    Stop,
    Continue,
    Quit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub trigger: Trigger,
    /// The trigger as it was typed.
    pub text: String,
    pub block: Vec<Command>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trigger {
    Reach {
        class: String,
        line: i32,
    },
    Enter(MethodName),
    Exit(MethodName),
    /// The subject is a variable that holds a monitor, or the name of a spec.
    Catch {
        subject: String,
        signal: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MethodName {
    pub class: String,
    pub name: String,
    /// The types that pick an overload.
    pub parameters: Option<Vec<String>>,
}

/// The console answers a text with `()` once it has shown it.
#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Say(String),
    Error(String),
    /// The program is stopped, and waits for one command. The names are for completion.
    Ready(Vec<String>),
}

pub fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    to.write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

/// `None` once the other side has gone.
pub fn receive<T: Message>(from: &mut impl BufRead) -> Option<T> {
    let mut line = String::new();
    from.read_line(&mut line).ok()?;
    serde_json::from_str(&line).ok()
}
