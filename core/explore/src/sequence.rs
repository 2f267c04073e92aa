//! A test as data: the steps, and every outcome that they may have.

use std::fmt;

use report::Location;

/// How many traces stand side by side in a table.
const TRACES_ACROSS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Sequence {
    /// One starts in each tick.
    pub steps: Vec<Step>,
    /// Each has an entry for every step. A run is legal only if it is one of them as a whole.
    pub traces: Vec<Vec<End>>,
    /// The conditions that it was kept for.
    pub covers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub thread: String,
    pub act: Act,
    /// The transition that it takes in the first trace.
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    Call(String, Vec<Argument>),
    Interrupt,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub value: Literal,
    /// Its Java type, if the spec gives one.
    pub ty: Option<String>,
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Real(f64),
    Text(String),
    /// A static field: a dotted name.
    Constant(String),
    List(Vec<Literal>),
    /// A collection whose order means nothing.
    Bag(Vec<Literal>),
    /// What a step returned. Steps and ticks count from 1.
    ResultOf(usize),
    /// What was returned by whichever of the steps ended in the tick.
    ResultAt(usize, Vec<usize>),
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct End {
    /// There is none if the call still waits after the last tick.
    pub tick: Option<usize>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Outcome {
    /// It returns, and the model does not say what.
    Unchecked,
    Returns(Literal),
    /// Any exception, if no type is given.
    Throws(Option<String>),
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => write!(out, "null"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Int(value) => write!(out, "{value}"),
            Self::Real(value) => write!(out, "{value:?}"),
            Self::Text(text) => write!(out, "'{}'", text.escape_debug()),
            Self::Constant(name) => write!(out, "{name}"),
            Self::List(items) => write!(out, "[{}]", joined(items, ", ")),
            Self::Bag(items) => write!(out, "{{{}}}", joined(items, ", ")),
            Self::ResultOf(step) => write!(out, "#{step}"),
            Self::ResultAt(_, steps) => write!(out, "#{}", joined(steps, "|#")),
        }
    }
}

impl fmt::Display for Act {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Call(method, arguments) => {
                write!(out, "{method}({})", joined(arguments.iter().map(|it| &it.value), ", "))
            }
            Self::Interrupt => write!(out, "(interrupted)"),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unchecked => write!(out, "-"),
            Self::Returns(value) => write!(out, "{value}"),
            Self::Throws(ty) => write!(out, "throws {}", ty.as_deref().unwrap_or("anything")),
        }
    }
}

impl Sequence {
    /// The steps as `--calls` takes them.
    pub fn script(&self) -> String {
        let text = |step: &Step| match &step.act {
            Act::Interrupt => format!("interrupt {}", step.thread),
            call => format!("{}.{call}", step.thread),
        };
        joined(self.steps.iter().map(text), "; ")
    }

    /// A row for each step, and for each trace the tick in which the call ends and what it gives.
    pub fn table(&self) -> String {
        let tables = self.traces.chunks(TRACES_ACROSS).enumerate().map(|(chunk, traces)| {
            let mut rows = vec![vec![String::new(); 3], ["tick", "thread", "call"].map(String::from).into()];
            let steps = self.steps.iter().zip(1..);
            rows.extend(steps.map(|(step, tick)| vec![format!("{tick:4}"), step.thread.clone(), step.act.to_string()]));
            for (trace, number) in traces.iter().zip(chunk * TRACES_ACROSS + 1..) {
                rows[0].extend([format!("trace {number}"), String::new()]);
                rows[1].extend(["exit".into(), "out".into()]);
                for (row, end) in rows[2..].iter_mut().zip(trace) {
                    row.extend([end.tick.map_or("waits".into(), |tick| tick.to_string()), end.outcome.to_string()]);
                }
            }
            aligned(&rows)
        });
        joined(tables, "\n")
    }
}

fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| joined(row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")), "  ");
    rows.iter().map(|row| format!("{}\n", line(row).trim_end())).collect()
}
