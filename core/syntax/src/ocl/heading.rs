//! Reads what a context names: a type, an operation with its signature, or a property.

use base::diagnostic::Diagnostic;
use base::source::Text;

use super::cursor::Cursor;
use super::tokens::Kind;
use crate::model::contract::{Contract, Parameter, Signature, Subject};

const PRIMITIVES: [&str; 8] = ["boolean", "byte", "char", "short", "int", "long", "float", "double"];

/// Fills in the subject of `contract`, and all that is written beside it.
pub(super) fn context(cursor: &mut Cursor<'_>, contract: &mut Contract) -> Result<(), Diagnostic> {
    if cursor.ahead(1).text == ":" {
        contract.self_name = Some(cursor.name("a type")?);
        cursor.take();
    }
    let annotations = annotations(cursor);
    let first = cursor.peek();
    contract.ty = path(cursor, "a type")?;
    contract.span = contract.ty.span;
    if cursor.peek().text == "<" {
        skip_brackets(cursor, "<", ">")?;
        if cursor.eat("::") {
            contract.ty.text = [contract.ty.as_str(), cursor.name("a member")?.as_str()].join(".");
            contract.span = cursor.since(first).span;
        }
    }
    if cursor.peek().text == "(" {
        let name = member_of(contract).ok_or_else(|| {
            Diagnostic::error(contract.span, "an operation's context names its type too")
                .with_help(String::from("write `context Type::operation(…)`"))
        })?;
        if !annotations.is_empty() && name.text != "_" && !name.text.contains('*') {
            let error = Diagnostic::error(name.span, "an annotation chooses among methods, and this names only one");
            return Err(error.with_help(String::from("leave the annotation out, or write `_` or a name with `*`")));
        }
        contract.subject = Subject::Operation(Signature { annotations, ..signature(cursor, name)? });
    } else if cursor.peek().text == ":" {
        let name = member_of(contract).ok_or_else(|| cursor.expected("a clause"))?;
        result(cursor)?;
        contract.subject = Subject::Property(name);
    }
    let mut separator = "except";
    while cursor.eat(separator) {
        contract.except.push(path(cursor, "a type")?);
        separator = ",";
    }
    Ok(())
}

/// Takes the annotations in `@Transactional Service::_(..)`. In `@Entity inv: …`, the annotation is the type.
fn annotations(cursor: &mut Cursor<'_>) -> Vec<Text> {
    let (mut scout, mut found) = (*cursor, Vec::new());
    while scout.peek().text == "@" {
        let mut ahead = scout;
        ahead.take();
        let Some(name) = path(&mut ahead, "an annotation").ok().filter(|_| ahead.peek().text != "(") else { break };
        found.push(name);
        scout = ahead;
    }
    let mut rest = scout;
    if scout.keyword().is_some() || path(&mut rest, "a type").is_err() || rest.peek().text != "(" {
        return Vec::new();
    }
    *cursor = scout;
    found
}

/// Takes the last part off the contract's type, because it turns out to name a member.
pub(super) fn member_of(contract: &mut Contract) -> Option<Text> {
    let (ty, member) = contract.ty.text.rsplit_once('.')?;
    let mut name = Text::new(member, contract.ty.span);
    name.span.start = name.span.end.saturating_sub(member.len() as u32).max(name.span.start);
    contract.ty.text = ty.into();
    Some(name)
}

/// A qualified name or a pattern, with `.` for every separator.
pub(super) fn path(cursor: &mut Cursor<'_>, what: &str) -> Result<Text, Diagnostic> {
    let first = cursor.peek();
    let mut text = String::from(if cursor.eat("@") { "@" } else { "" });
    loop {
        let is_part = |cursor: &Cursor<'_>| {
            matches!(cursor.peek().kind, Kind::Word | Kind::EscapedName) || cursor.peek().text == "*"
        };
        if !is_part(cursor) {
            return Err(cursor.expected(if text.is_empty() { what } else { "a name" }));
        }
        loop {
            let part = cursor.take();
            text.push_str(part.value());
            if !is_part(cursor) || cursor.peek().start != part.end() {
                break;
            }
        }
        if !cursor.eat("::") && !cursor.eat(".") {
            return Ok(Text::new(text, cursor.since(first).span));
        }
        text.push('.');
    }
}

/// What follows an operation's or attribute's name: parameters, if there are brackets, and the result type.
pub(super) fn signature(cursor: &mut Cursor<'_>, name: Text) -> Result<Signature, Diagnostic> {
    let mut signature = Signature { name, ..Signature::default() };
    if cursor.eat("(") && !cursor.eat(")") {
        loop {
            signature.is_open = cursor.eat("..");
            if !signature.is_open {
                signature.parameters.push(parameter(cursor)?);
            }
            if signature.is_open || !cursor.eat(",") {
                break;
            }
        }
        cursor.expect(")")?;
    }
    signature.result = result(cursor)?;
    Ok(signature)
}

/// Some tools write the colon even where there is no result.
fn result(cursor: &mut Cursor<'_>) -> Result<Option<Text>, Diagnostic> {
    let is_given = cursor.eat(":") && cursor.peek().is_name() && cursor.keyword().is_none();
    is_given.then(|| type_text(cursor)).transpose()
}

/// `name : Type`, `Type name`, or either of the two alone.
fn parameter(cursor: &mut Cursor<'_>) -> Result<Parameter, Diagnostic> {
    if matches!(cursor.peek().text, "in" | "out" | "inout" | "final") && cursor.ahead(1).is_name() {
        cursor.take();
    }
    if cursor.ahead(1).text == ":" {
        let name = cursor.name("a parameter")?;
        cursor.take();
        return Ok(Parameter { name: Some(name), ty: Some(type_text(cursor)?) });
    }
    let first = cursor.peek();
    let mut ty = type_text(cursor)?;
    if matches!(cursor.peek().kind, Kind::Word | Kind::EscapedName) && cursor.keyword().is_none() {
        let name = cursor.name("a parameter")?;
        while cursor.eat("[") {
            cursor.expect("]")?;
            ty.text.push_str("[]");
        }
        return Ok(Parameter { name: Some(name), ty: Some(ty) });
    }
    let is_name =
        ty.text == first.text && !first.text.starts_with(char::is_uppercase) && !PRIMITIVES.contains(&first.text);
    Ok(if is_name {
        Parameter { name: Some(Text::new(first.value(), ty.span)), ty: None }
    } else {
        Parameter { name: None, ty: Some(ty) }
    })
}

fn type_text(cursor: &mut Cursor<'_>) -> Result<Text, Diagnostic> {
    let first = cursor.peek();
    path(cursor, "a type")?;
    loop {
        match cursor.peek().text {
            "(" => skip_brackets(cursor, "(", ")")?,
            "<" => skip_brackets(cursor, "<", ">")?,
            "[" => skip_brackets(cursor, "[", "]")?,
            "..." => _ = cursor.take(),
            _ => return Ok(cursor.since(first)),
        }
    }
}

/// Goes past the bracket that closes the next one.
pub(super) fn skip_brackets(cursor: &mut Cursor<'_>, open: &str, close: &str) -> Result<(), Diagnostic> {
    let mut depth = 0_usize;
    loop {
        if cursor.is_done() || (cursor.peek().starts_line && cursor.keyword().is_some()) {
            return cursor.expect(close);
        }
        let token = cursor.take();
        depth = depth + usize::from(token.text == open) - usize::from(token.text == close);
        if depth == 0 {
            return Ok(());
        }
    }
}
