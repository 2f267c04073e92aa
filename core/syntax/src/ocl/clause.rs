//! Reads one clause or definition, and cuts its expression out of the document.

use base::diagnostic::Diagnostic;
use base::source::Text;

use super::cursor::{Cursor, Keyword};
use super::heading;
use super::tokens::{Kind, Token};
use crate::model::contract::{Clause, ClauseKind, Contract, Definition, Subject};

/// Reads the clause that begins with `keyword`. In the terse layout, each line of it is a clause of its own.
pub(super) fn read(
    cursor: &mut Cursor<'_>,
    keyword: Keyword,
    is_terse: bool,
    contract: &mut Contract,
) -> Result<(), Diagnostic> {
    let first = cursor.take();
    let kind = match keyword {
        Keyword::Inv => ClauseKind::Invariant,
        Keyword::Pre => ClauseKind::Precondition,
        Keyword::Post => ClauseKind::Postcondition,
        Keyword::Throws => ClauseKind::Throws(heading::path(cursor, "the exception's type")?),
        Keyword::Body => ClauseKind::Body,
        Keyword::Init => ClauseKind::Initial,
        Keyword::Derive => ClauseKind::Derived,
        _ => {
            contract.definitions.push(definition(cursor, first, keyword == Keyword::Static)?);
            return Ok(());
        }
    };
    // A property's type may be left out, and then only its clauses tell it from a nested class.
    if matches!((&kind, &contract.subject), (ClauseKind::Initial | ClauseKind::Derived, Subject::Class))
        && let Some(name) = heading::member_of(contract)
    {
        contract.subject = Subject::Property(name);
    }
    let name = cursor.peek().is_name().then(|| String::from(cursor.take().value()));
    let message = (name.is_some() && cursor.peek().text == "(").then(|| message(cursor)).transpose()?;
    cursor.expect(":")?;
    let mut head = Some(cursor.since(first).span);
    for expression in expressions(cursor, first, is_terse || first.text.starts_with(char::is_uppercase))? {
        let span = head.take().map_or(expression.span, |head| head.to(expression.span));
        contract.clauses.push(Clause {
            kind: kind.clone(),
            name: name.clone(),
            span,
            expression,
            message: message.clone(),
        });
    }
    Ok(())
}

fn message(cursor: &mut Cursor<'_>) -> Result<Text, Diagnostic> {
    let open = cursor.peek();
    heading::skip_brackets(cursor, "(", ")")?;
    let bracketed = cursor.since(open);
    Ok(bracketed.slice(1..bracketed.text.len() - 1))
}

fn definition(cursor: &mut Cursor<'_>, first: Token<'_>, is_static: bool) -> Result<Definition, Diagnostic> {
    if is_static {
        cursor.take();
    }
    if cursor.peek().is_name() {
        cursor.take();
    }
    cursor.expect(":").map_err(|error| error.with_help(String::from("write `def: name : Type = expression`")))?;
    let name = cursor.name("the name to define")?;
    let is_operation = cursor.peek().text == "(";
    let signature = heading::signature(cursor, name)?;
    if signature.is_open || signature.parameters.iter().any(|parameter| parameter.name.is_none()) {
        let message = format!("every parameter of `{}` needs a name", signature.name.text);
        return Err(Diagnostic::error(signature.name.span, message));
    }
    cursor.expect("=")?;
    let expression = expressions(cursor, first, false)?.swap_remove(0);
    Ok(Definition { signature, is_operation, expression })
}

/// The text up to the next keyword or heading. With `by_line`, it is cut wherever one line ends an expression and the
/// next begins another.
fn expressions(cursor: &mut Cursor<'_>, keyword: Token<'_>, by_line: bool) -> Result<Vec<Text>, Diagnostic> {
    if cursor.is_done() || cursor.keyword().is_some() {
        return Err(cursor.expected("an expression"));
    }
    let mut found = Vec::new();
    let (mut first, mut depth) = (cursor.peek(), 0);
    loop {
        let (last, next) = (cursor.take(), cursor.peek());
        depth += last.nesting();
        let may_end = next.starts_line && depth <= 0 && (last.ends_operand() || last.text == ";");
        let at_heading = may_end && next.column <= keyword.column && cursor.at_heading();
        let ends = next.kind == Kind::End || at_heading || cursor.keyword().is_some();
        if ends || (by_line && may_end && next.starts_operand()) {
            let text = cursor.since(first);
            found.push(text.slice(0..text.text.len() - usize::from(last.text == ";")));
            first = next;
        }
        if ends {
            return Ok(found);
        }
    }
}
