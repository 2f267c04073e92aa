//! Reads the directives for test generation, which watching a run ignores.

#![expect(dead_code, reason = "the directives are checked here, and only a test generator reads them")]

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::compile::Builder;
use crate::compile::call::{CallLabel, after, find_outside, is_name, split};
use crate::compile::directive::Directives;
use crate::diagnostic::Diagnostic;
use crate::ocl::{self, Expr, Scope};
use crate::source::Text;

/// What a condition may ask about the threads of a role. The position is the function's number in an expression.
const FUNCTIONS: [&str; 2] = ["waiting", "blocked"];

#[derive(Debug, Default)]
pub(crate) struct Generation {
    /// The Java expression that builds the object.
    pub subject: Option<Text>,
    pub threads: Vec<Threads>,
    /// What every test must end in.
    pub exit: Vec<Expr>,
    pub conditions: Vec<(String, Expr)>,
}

/// `p1, p2 as Producer : put(0..2), …`
#[derive(Debug)]
pub(crate) struct Threads {
    pub names: Vec<Text>,
    pub role: String,
    /// Each method, with the values or range of each argument.
    pub calls: Vec<(Text, Vec<Text>)>,
}

impl Generation {
    pub(super) fn read(directives: &Directives, scope: &Scope, builder: &mut Builder) -> Self {
        let mut generation = Self { subject: directives.all("subject").next().cloned(), ..Self::default() };
        if let Some(second) = directives.all("subject").nth(1) {
            builder.diagnostics.push(Diagnostic::error(second.span, "the machine already has a `subject`"));
        }
        for text in directives.all("threads") {
            let message = "write `threads p1, p2 as Role : method(values), …`";
            builder
                .diagnostics
                .extend(generation.add_threads(text).is_none().then(|| Diagnostic::error(text.span, message)));
        }
        let mut seen = hashbrown::HashSet::new();
        for name in
            generation.threads.iter().flat_map(|threads| &threads.names).filter(|name| !seen.insert(name.as_str()))
        {
            builder
                .diagnostics
                .push(Diagnostic::error(name.span, format!("the thread `{}` is declared twice", name.text)));
        }
        drop(seen);
        let mut scope = scope.clone();
        for function in FUNCTIONS {
            scope.declare_function(function);
        }
        generation.exit.extend(directives.all("exit").filter_map(|text| condition(text, &scope, builder)));
        for text in directives.all("condition") {
            match cut_at_colon(text).filter(|(name, _)| !name.text.is_empty()) {
                Some((name, test)) => {
                    generation.conditions.extend(condition(&test, &scope, builder).map(|test| (name.text, test)))
                }
                None => builder.diagnostics.push(Diagnostic::error(text.span, "write `condition Name : expression`")),
            }
        }
        generation
    }

    fn add_threads(&mut self, text: &Text) -> Option<()> {
        let (head, calls) = cut_at_colon(text)?;
        let at = head.text.find(" as ");
        let names = split(&head.slice(0..at.unwrap_or(head.text.len())), ",");
        let role = at.map_or(names.first()?.clone(), |at| after(&head, at + " as ".len()));
        let call = |text: &Text| {
            let (name, open) = (CallLabel::parse(text)?.name, text.text.find('(')?);
            let length = find_outside(&text.text[open + 1..], ")")?;
            Some((name, split(&text.slice(open + 1..open + 1 + length), ",")))
        };
        let calls: Vec<_> = split(&calls, ",").iter().map(call).collect::<Option<_>>()?;
        let is_sound = !calls.is_empty() && names.iter().chain([&role]).all(|name| is_name(name.as_str()));
        is_sound.then(|| self.threads.push(Threads { names, role: role.text, calls }))
    }
}

fn cut_at_colon(text: &Text) -> Option<(Text, Text)> {
    text.text.find(':').map(|at| (text.slice(0..at).trim(), after(text, at + 1)))
}

/// Compiles text that must be a Boolean expression.
pub(super) fn condition(text: &Text, scope: &Scope, builder: &mut Builder) -> Option<Expr> {
    let syntax =
        ocl::parse_expression(text, builder.limits.nesting).map_err(|fault| builder.diagnostics.push(fault)).ok()?;
    ocl::compile_condition(&syntax, scope, builder)
}
