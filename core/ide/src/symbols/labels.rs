//! What a label, a directive or a clause means as a whole.

use base::names::dotted;
use base::source::Span;
use compile::Signature;
use syntax::model::Body;
use syntax::model::contract::Subject;

use super::{Symbol, Target};
use crate::Analysis;
use crate::sites::{Owner, Part, Site, touches};

impl Analysis {
    /// The call that a site is or has at the offset, with the place of the method's name.
    pub(super) fn call_at(&self, site: Site<'_>, offset: usize) -> Option<(Symbol, Span)> {
        let program = self.compiled();
        let read = |owner, signature: &Signature, span: Span, role: &str| {
            let symbol = Symbol::new(span.range(), self.methods(owner, signature));
            (
                symbol.saying(format!("Read as {role} `{signature}` on `{}`.", program.names.get(owner).text)),
                signature.span(),
            )
        };
        let is_in_site = |span: Span| site.span.holds(span);
        match (site.owner, site.part) {
            (Owner::Diagram(diagram), Part::Arrow(arrow) | Part::Label(arrow)) => self.arrow(diagram, arrow),
            (_, Part::Transition | Part::Trigger) => {
                let all =
                    program.machines.0.iter().flat_map(|machine| &machine.triggers).filter(|it| is_in_site(it.span));
                let trigger = all.min_by_key(|it| (!touches(it.span, offset), it.span))?;
                Some(read(trigger.owner, &trigger.signature, trigger.span, "a call of"))
            }
            (_, Part::Action(_) | Part::Directive) => {
                let call = program.activities.0.iter().flat_map(|it| it.patterns()).find(|it| is_in_site(it.span));
                let ignored = program.sequences.diagrams.iter().flat_map(|it| {
                    program
                        .sequences
                        .signatures(it)
                        .filter_map(|(to, signature)| Some((it.lifelines[to].ty?, signature)))
                });
                let mut ignored = ignored.filter(|(_, it)| is_in_site(it.span()) && touches(it.span(), offset));
                let call = call.map(|it| read(it.ty, &it.signature, it.span, "a call of"));
                call.or_else(|| ignored.next().map(|(ty, it)| read(ty, it, it.span(), "the ignored call")))
            }
            (Owner::Contract(drawn), Part::Context | Part::Clause | Part::Expression(Some(_), _)) => {
                let Subject::Operation(written) = &drawn.subject else { return None };
                let mut all =
                    program.contracts.contracts.iter().filter_map(|it| Some((it.context, it.operation.as_ref()?)));
                let (context, operation) = all.find(|(_, operation)| operation.span == written.name.span)?;
                let methods =
                    self.nearest(context, |ty| operation.methods(self.types(), ty).map(|(id, _)| id).collect());
                Some((Symbol::new(site.span.range(), methods), operation.span))
            }
            _ => None,
        }
    }

    /// What a site is as a whole, if it is no call.
    pub(super) fn whole(&self, site: Site<'_>) -> Option<Symbol> {
        let (program, bare) = (self.compiled(), Symbol::new(site.span.range(), Vec::new()));
        let is_prose = program.specs.iter().flat_map(|spec| &spec.prose).any(|prose| site.span.holds(*prose));
        match (site.owner, site.part) {
            (Owner::Diagram(diagram), Part::Title) => {
                let at = program.specs.iter().position(|spec| spec.span == diagram.span)?;
                Some(bare.saying(format!("`{}`: {}.", program.specs[at].name, self.share(at)?)))
            }
            (_, Part::Ref(label)) => Some(self.reference(label.span, bare)),
            (_, Part::Guard(label)) if !label.text.contains('{') => {
                Some(bare.saying("Prose, so any branch may be taken. A guard is OCL in braces: `{cart.open}`."))
            }
            (Owner::Diagram(diagram), Part::Directive) if matches!(diagram.body, Body::State(_)) => {
                self.state_member(site)
            }
            (_, Part::Trigger | Part::Action(_)) if is_prose => {
                Some(bare.saying("Prose: drawn, and not checked. Here a call needs its brackets, as in `close()`."))
            }
            (Owner::Contract(contract), Part::Context | Part::Clause | Part::Expression(..)) => {
                let mut names = program.names.iter().filter(|(_, name)| name.text == dotted(contract.ty.as_str()));
                let ty = names.find_map(|(id, _)| self.types().bound(id))?;
                let property = if let Subject::Property(name) = &contract.subject {
                    self.property(ty, name.as_str())
                } else {
                    None
                };
                Some(Symbol { targets: vec![property.unwrap_or_else(|| Target::Class(self.declaration(ty)))], ..bare })
            }
            _ => None,
        }
    }

    fn state_member(&self, site: Site<'_>) -> Option<Symbol> {
        let mut all = self.compiled().machines.0.iter().filter_map(|it| Some((it.roles[0].ty, it.field.as_ref()?)));
        let (context, field) = all.find(|(_, field)| site.span.holds(field.span))?;
        Some(Symbol::new(field.span.range(), vec![self.property(self.types().bound(context)?, &field.name)?]))
    }
}
