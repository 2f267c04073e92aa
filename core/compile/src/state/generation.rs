//! Reads the directives for test generation, which watching a run ignores.

use base::diagnostic::Diagnostic;
use base::names::{Imports, dotted};
use base::source::Text;
use ocl::{Expr, Scope};
use syntax::call::{CallLabel, after, braced, find_outside, is_name, is_type, split};

use super::behavior::expression;
use crate::Builder;
use crate::directive::Directives;

/// What a condition may ask about the threads of a role. The position is the function's number in an expression.
pub const FUNCTIONS: [&str; 2] = ["waiting", "blocked"];

#[derive(Debug, Default)]
pub struct Generation {
    /// The Java expression that builds the object.
    pub subject: Option<Text>,
    pub threads: Vec<Threads>,
    /// What every test must end in.
    pub exit: Vec<Expr>,
    pub conditions: Vec<(String, Expr)>,
    pub imports: Imports,
    /// The name of each slot.
    pub variables: Vec<String>,
}

/// `p1, p2 as Producer : put(0..2), …`
#[derive(Debug)]
pub struct Threads {
    pub names: Vec<Text>,
    pub role: String,
    pub calls: Vec<Callable>,
}

/// A method, with the values of each argument.
#[derive(Debug)]
pub struct Callable {
    pub name: Text,
    pub arguments: Vec<Domain>,
    pub has_outcome: bool,
}

/// `0..2`, `{1, 5..7, Mode::FAST}` or an expression, and then perhaps `: long`.
#[derive(Debug)]
pub struct Domain {
    pub text: Text,
    pub ty: Option<String>,
    /// There are none if the text only names the argument.
    pub parts: Vec<Values>,
}

#[derive(Debug)]
pub enum Values {
    Range(Expr, Expr),
    One(Expr),
    /// Each element, if it is a collection.
    Each(Expr),
    /// A static field, as Java writes it.
    Constant(String),
}

impl Generation {
    pub(super) fn read(directives: &Directives, scope: &Scope, builder: &mut Builder) -> Self {
        let mut generation = Self { subject: directives.all("subject").next().cloned(), ..Self::default() };
        generation.imports = scope.imports.clone();
        generation.variables.extend((0..scope.slot_count()).map(|slot| scope.name(slot).into()));
        if let Some(second) = directives.all("subject").nth(1) {
            builder.diagnostics.push(Diagnostic::error(second.span, "the machine already has a `subject`"));
        }
        for text in directives.all("threads") {
            let message = "write `threads p1, p2 as Role : method(values), …`";
            if generation.add_threads(text, scope, builder).is_none() {
                builder.diagnostics.push(Diagnostic::error(text.span, message));
            }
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

    fn add_threads(&mut self, text: &Text, scope: &Scope, builder: &mut Builder) -> Option<()> {
        let (head, calls) = cut_at_colon(text)?;
        let at = head.text.find(" as ");
        let names = split(&head.slice(0..at.unwrap_or(head.text.len())), ",");
        let role = at.map_or(names.first()?.clone(), |at| after(&head, at + " as ".len()));
        let call = |text: &Text| {
            let (label, open) = (CallLabel::parse(text)?, text.text.find('(')?);
            let length = find_outside(&text.text[open + 1..], ")")?;
            let arguments = split(&text.slice(open + 1..open + 1 + length), ",");
            let arguments = arguments.iter().map(|text| Domain::read(text, scope, builder)).collect();
            Some(Callable { name: label.name, arguments, has_outcome: label.outcome.is_some() })
        };
        let calls: Vec<_> = split(&calls, ",").iter().map(call).collect::<Option<_>>()?;
        let is_sound = !calls.is_empty() && names.iter().chain([&role]).all(|name| is_name(name.as_str()));
        is_sound.then(|| self.threads.push(Threads { names, role: role.text, calls }))
    }
}

impl Domain {
    fn read(text: &Text, scope: &Scope, builder: &mut Builder) -> Self {
        let typed = text.text.rsplit_once(':').filter(|(values, ty)| !values.ends_with(':') && is_type(ty.trim()));
        let ty = typed.map(|(_, ty)| ty.trim().into());
        let text = typed.map_or_else(|| text.clone(), |(values, _)| text.slice(0..values.len()).trim());
        let values = after(&text, usize::from(text.text.starts_with('=')));
        let word = values.as_str();
        let is_known = scope.slot(word).is_some() || ["true", "false", "null"].contains(&word);
        let mut listed = ["", "Set", "Sequence"].iter().filter(|kind| word.starts_with(**kind));
        let parts = match listed.find_map(|kind| braced(&after(&values, kind.len()))) {
            _ if word.starts_with(['?', '.']) || (is_name(word) && !is_known) => Vec::new(),
            Some(list) => {
                split(&list, ",").iter().filter_map(|it| Values::read(it, Values::One, scope, builder)).collect()
            }
            None => Vec::from_iter(Values::read(&values, Values::Each, scope, builder)),
        };
        Self { text, ty, parts }
    }
}

impl Values {
    fn read(text: &Text, plain: fn(Expr) -> Self, scope: &Scope, builder: &mut Builder) -> Option<Self> {
        if let Some(constant) = constant(text.as_str()) {
            return Some(Self::Constant(constant));
        }
        let Some(at) = find_outside(text.as_str(), "..") else { return expression(text, scope, builder).map(plain) };
        let low = expression(&text.slice(0..at).trim(), scope, builder)?;
        Some(Self::Range(low, expression(&after(text, at + 2), scope, builder)?))
    }
}

/// The dotted name, if the text is `Type.NAME` or `Type::NAME`.
pub fn constant(text: &str) -> Option<String> {
    let name = dotted(text);
    let is_field = name.rsplit('.').nth(1).is_some_and(|ty| ty.starts_with(char::is_uppercase));
    (is_field && name.split('.').all(is_name)).then_some(name)
}

fn cut_at_colon(text: &Text) -> Option<(Text, Text)> {
    text.text.find(':').map(|at| (text.slice(0..at).trim(), after(text, at + 1)))
}

/// Compiles text that must be a Boolean expression.
pub(super) fn condition(text: &Text, scope: &Scope, builder: &mut Builder) -> Option<Expr> {
    let syntax =
        ocl::parse_expression(text, builder.limits.nesting).map_err(|fault| builder.diagnostics.push(fault)).ok()?;
    ocl::compile_condition(&syntax, scope, builder.unit())
}
