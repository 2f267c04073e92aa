//! Compiles statements.

use syntax::expression::{Statement, StatementForm};

use super::pre::Source;
use super::{Compiler, Local};
use crate::tree::{Action, Block};
use crate::{Scope, Slot, Unit};

/// An assignment to a new name declares it in `scope`.
pub fn compile_block(statements: &[Statement], scope: &mut Scope, mut unit: Unit<'_>) -> Option<Block> {
    declare_assigned(statements, scope, &mut Vec::new());
    let mut compiler = Compiler::new(scope, unit.reborrow());
    let mut writes = Vec::new();
    let actions = compiler.actions(statements, &mut writes);
    writes.sort_unstable();
    writes.dedup();
    Some(Block { actions, writes, inputs: compiler.finish()? })
}

fn declare_assigned<'a>(statements: &'a [Statement], scope: &mut Scope, locals: &mut Vec<&'a str>) {
    let outer = locals.len();
    for Statement(form) in statements {
        match form {
            StatementForm::Assign(name, _) if !locals.contains(&name.as_str()) && scope.slot(&name.text).is_none() => {
                scope.declare(&name.text, None);
            }
            StatementForm::Let(variable, _) => locals.push(&variable.name.text),
            StatementForm::If(_, then, otherwise) => {
                declare_assigned(then, scope, locals);
                declare_assigned(otherwise, scope, locals);
            }
            StatementForm::For(name, _, body) => {
                locals.push(&name.text);
                declare_assigned(body, scope, locals);
                locals.pop();
            }
            _ => {}
        }
    }
    locals.truncate(outer);
}

impl Compiler<'_> {
    fn actions(&mut self, statements: &[Statement], writes: &mut Vec<Slot>) -> Vec<Action> {
        let outer = self.locals.len();
        let actions = statements.iter().map(|Statement(form)| self.action(form, writes)).collect();
        self.locals.truncate(outer);
        actions
    }

    fn action(&mut self, form: &StatementForm, writes: &mut Vec<Slot>) -> Action {
        match form {
            StatementForm::Assign(name, value) => match (self.local_named(&name.text), self.scope.slot(&name.text)) {
                (Some(index), _) => Action::AssignLocal(index, self.node(value)),
                (None, Some(slot)) if self.scope.this != Some(slot) => {
                    writes.push(slot);
                    Action::Assign(slot, self.node(value))
                }
                _ => {
                    self.refuse(name.span, format!("`{}` cannot be assigned", name.text), None);
                    Action::Stop
                }
            },
            StatementForm::Let(variable, value) => Action::Let(self.bind(variable, value)),
            StatementForm::If(condition, then, otherwise) => {
                Action::If(self.node(condition), self.actions(then, writes), self.actions(otherwise, writes))
            }
            StatementForm::For(name, source, body) => {
                let source = self.elements(source, false);
                let name = Some(name.text.clone());
                self.locals.push(Local { name, ty: None, source: Source::unknowable("a variable") });
                let body = self.actions(body, writes);
                self.locals.pop();
                Action::For(source, body)
            }
            StatementForm::Assert(condition) => Action::Assert(self.node(condition)),
            StatementForm::Print(parts) => Action::Print(self.nodes(parts)),
            StatementForm::Signal(name) => Action::Signal(name.text.clone()),
            StatementForm::Stop => Action::Stop,
            StatementForm::Notify { all } => Action::Notify { all: *all },
        }
    }
}
