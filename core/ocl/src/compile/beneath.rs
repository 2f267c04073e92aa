//! Compiles `beneath('…')`, and notes the call that it asks about, so that it gets watched.

use base::source::Text;
use syntax::call::{CallLabel, Wanted};
use syntax::expression::{Form, Literal, Syntax};

use super::Compiler;
use crate::Beneath;
use crate::tree::Kind;

impl Compiler<'_> {
    /// `None` if it may be the program's own `beneath`: a `def`, or a method that is given no call.
    pub(super) fn beneath(&mut self, arguments: &[Syntax], name: &Text) -> Option<Kind> {
        let literal = match arguments {
            [only] if let Form::Literal(Literal::String(text)) = &*only.form => Some(Text::new(&**text, only.span)),
            _ => None,
        };
        let is_call = |literal: &Text| literal.text.contains('(') || literal.text.starts_with('@');
        if self.has_receiver() && (self.unit.library.defines_beneath || !literal.as_ref().is_some_and(is_call)) {
            return None;
        }
        let help = || String::from(Beneath::HELP);
        let Some(literal) = literal else {
            return Some(self.refuse(name.span, "`beneath` takes one string literal", help()));
        };
        Some(match read(&literal).and_then(|call| self.note_beneath(call, &literal)) {
            Ok(index) => {
                // What it gives is not settled by the expression's variables.
                (self.asks_host, self.asks_beneath) = (true, true);
                Kind::Beneath(index, self.scope.context)
            }
            Err(message) => self.refuse(literal.span, message, help()),
        })
    }

    fn note_beneath(&mut self, mut call: CallLabel, literal: &Text) -> Result<usize, String> {
        let (spec, span, names) = (self.scope.spec, literal.span, &mut *self.unit.names);
        let methods = syntax::pattern::methods(&call.name, &call.annotations);
        let owner = match &call.qualifier {
            Some(ty) => names.intern(ty.as_str(), &self.scope.imports, spec, span),
            None if methods.annotations.is_empty() && methods.name.as_ref().is_none_or(|name| name == "new") => {
                return Err(format!("`{}` needs a type, or every class would have to be watched", literal.text));
            }
            None => names.intern_owners(methods.clone(), spec, span),
        };
        call.name.span = span;
        let is_same = |known: &Beneath| {
            let types =
                |call: &CallLabel| Vec::from_iter(call.arguments.iter().map(|it| it.ty.clone().map(|ty| ty.text)));
            (known.owner, known.call.more, types(&known.call)) == (owner, call.more, types(&call))
                && syntax::pattern::methods(&known.call.name, &known.call.annotations) == methods
        };
        let all = &mut self.unit.library.beneath;
        let index = all.iter().position(is_same).unwrap_or(all.len());
        if index == Beneath::MOST {
            return Err(format!("the specs ask `beneath` about more than {} different calls", Beneath::MOST));
        } else if index == all.len() {
            all.push(Beneath { call, owner, specs: Vec::new(), is_in_definition: false });
        }
        all[index].specs.push(spec);
        all[index].is_in_definition |= self.in_definition;
        Ok(index)
    }
}

fn read(literal: &Text) -> Result<CallLabel, String> {
    let call =
        CallLabel::parse(literal).ok_or_else(|| format!("`{}` is no call and no pattern of calls", literal.text))?;
    let has_values = call.outcome.is_some() || call.arguments.iter().any(|argument| argument.slot != Wanted::Any);
    if has_values || !call.literals.is_empty() {
        return Err("`beneath` does not look at a call's arguments or outcome".into());
    }
    Ok(call)
}
