//! Reads one command of the console.

use super::script::{split, statements};
use super::{Command, MethodName, Rule, Trigger};

const TRIGGERS: &str =
    "write `on reach Class.12`, `on enter Class.method`, `on exit Class.method` or `on catch $X.error`";

pub fn parse(text: &str) -> Result<Command, String> {
    if text.starts_with('$') {
        return about_variable(text);
    }
    Ok(match first_word(text) {
        ("load", rest) => match first_word(rest) {
            ("spec" | "specs", "") => Command::LoadSpec(None),
            ("spec" | "specs", path) => Command::LoadSpec(Some(unquoted(path))),
            ("program", class) if !class.is_empty() => Command::LoadProgram(class.into()),
            ("diagram", name) if !name.is_empty() => Command::LoadDiagram(unquoted(name)),
            _ => return Err("write `load program Class`, `load diagram Name` or `load spec FILE`".into()),
        },
        ("on", rest) => Command::On(rule(rest)?),
        ("create", rest) => create(rest).ok_or("write `create $X Diagram(argument, …)`")?,
        ("print", "") => return Err("write `print` and an expression".into()),
        // Only `let` has commas outside brackets.
        ("print", expression) if expression.split_whitespace().any(|word| word == "let") => {
            Command::Print(vec![expression.into()])
        }
        ("print", expressions) => Command::Print(split(expressions, &[','])),
        ("delete", rest) => match (rest.parse(), first_word(rest)) {
            (Ok(number), _) => Command::DeleteRule(number),
            _ if is_variable(rest) => Command::DeleteVariable(rest.into()),
            (_, ("spec", path)) if !path.is_empty() => Command::DeleteSpec(unquoted(path)),
            _ => return Err("write `delete` and the number of a rule, a `$variable`, or `spec FILE`".into()),
        },
        ("help", topic) => Command::Help(topic.into()),
        ("display", "" | "()") => Command::Display(None),
        ("display", variable) if is_variable(variable) => Command::Display(Some(variable.into())),
        ("where", "") => Command::Where,
        ("monitors", "") => Command::Monitors,
        ("step", "") => Command::Step,
        ("stop", "") => Command::Stop,
        ("continue", "") => Command::Continue,
        ("quit", "") => Command::Quit,
        _ => return Err(format!("there is no command `{text}`; `help` lists the commands")),
    })
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(|next: char| !next.is_alphanumeric()).unwrap_or(text.len()));
    (word, rest.trim())
}

fn unquoted(text: &str) -> String {
    text.trim_matches(['\'', '"']).into()
}

fn is_variable(text: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|next| next.is_alphanumeric() || next == '_');
    text.strip_prefix('$').is_some_and(is_name)
}

fn about_variable(text: &str) -> Result<Command, String> {
    if let Some(variable) = text.strip_suffix(".display()").filter(|variable| is_variable(variable)) {
        return Ok(Command::Display(Some(variable.into())));
    }
    match text.split_once('=').map(|(variable, value)| (variable.trim_end_matches(':').trim(), value.trim())) {
        Some((variable, value)) if is_variable(variable) && !value.is_empty() => {
            Ok(Command::Assign { variable: variable.into(), expression: value.into() })
        }
        _ => Err(format!("`{text}` is no command; write `$name = expression`, `$X.display()` or `print {text}`")),
    }
}

fn create(text: &str) -> Option<Command> {
    let (variable, call) = text.split_once(char::is_whitespace).filter(|(variable, _)| is_variable(variable))?;
    let (diagram, arguments) = with_arguments(call)?;
    Some(Command::Create {
        variable: variable.into(),
        diagram: unquoted(diagram),
        arguments: arguments.unwrap_or_default(),
    })
}

/// `name` or `name(a, b)`.
fn with_arguments(text: &str) -> Option<(&str, Option<Vec<String>>)> {
    let Some((name, rest)) = text.split_once('(') else { return Some((text.trim(), None)) };
    Some((name.trim(), Some(split(rest.strip_suffix(')')?, &[',']))))
}

fn rule(text: &str) -> Result<Rule, String> {
    let (head, block) = match text.split_once('{') {
        Some((head, rest)) => (head, rest.strip_suffix('}').ok_or("a block ends with `}`")?),
        None => (text, "stop"),
    };
    let in_block = |text: &String| {
        if ["on", "load", "step", "continue", "help"].contains(&first_word(text).0) {
            return Err(format!(
                "`{}` cannot be in a block; the program goes on unless it says `stop`",
                first_word(text).0
            ));
        }
        parse(text)
    };
    let head = head.trim().trim_end_matches(':').trim_end();
    let trigger = trigger(head).ok_or(TRIGGERS)?;
    Ok(Rule { trigger, text: head.into(), block: statements(block).iter().map(in_block).collect::<Result<_, _>>()? })
}

fn trigger(text: &str) -> Option<Trigger> {
    let (kind, rest) = first_word(text);
    let (path, parameters) = with_arguments(rest)?;
    let is_whole = |&(owner, member): &(&str, &str)| !owner.is_empty() && !member.is_empty() && !member.contains(' ');
    let (owner, member) = path.rsplit_once(['.', ':']).filter(is_whole)?;
    let name = if member == "new" { "<init>" } else { member };
    let method = MethodName { class: owner.into(), name: name.into(), parameters };
    Some(match kind {
        "reach" => Trigger::Reach { class: owner.trim_end_matches(".java").into(), line: member.parse().ok()? },
        "enter" => Trigger::Enter(method),
        "exit" => Trigger::Exit(method),
        "catch" => Trigger::Catch { subject: method.class, signal: member.into() },
        _ => return None,
    })
}
