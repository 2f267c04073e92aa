//! What one word means: a member, a variable, a type, or a word of the notation.

use std::ops;

use base::names::{dotted, simple_name};
use base::source::Span;
use ocl::Named;
use syntax::call::is_name_part;

use super::{Symbol, Target};
use crate::names::Names;
use crate::sites::{Part, Site};
use crate::{Analysis, Classes, glossary};

impl Analysis {
    /// A member or a variable in an expression.
    pub(super) fn looked_up(&self, span: Span) -> Option<Symbol> {
        let lookup = self.types().lookup(span)?;
        let (mut symbol, name) = (Symbol::new(span.range(), Vec::new()), self.compiled().files.slice(span));
        for named in &lookup.found {
            match named {
                Named::Field(id) => symbol.targets.push(Target::Field(self.declaration(id.owner), id.index as usize)),
                Named::Method(id) => symbol.targets.push(self.method(*id)),
                Named::Definition(at) => {
                    let body = self.compiled().library.definitions[*at].body.span;
                    let all = self.models().contracts.iter().flat_map(|contract| &contract.definitions);
                    let mut same = all.filter(|it| it.expression.span.holds(body));
                    symbol.targets.extend(same.next().map(|definition| Target::Spec(definition.signature.name.span)));
                    symbol.code = Some(format!("def: {name} = {}", self.compiled().files.words(body)));
                }
                Named::Operation(name) => {
                    return Some(Symbol::of_entry(span.range(), glossary::find(glossary::OF_SCALARS, name)?));
                }
                Named::Part(_) => {}
            }
        }
        if lookup.found.is_empty() {
            symbol.code = Some(format!("{name} : {}", lookup.value_type.as_ref()?));
            symbol
                .targets
                .extend(lookup.class.filter(|_| lookup.is_variable).map(|ty| Target::Class(self.declaration(ty))));
        }
        Some(symbol)
    }

    /// A directive, a clause's keyword, or one of OCL's operations.
    pub(super) fn built_in(&self, site: Site<'_>, word: ops::Range<usize>) -> Option<Symbol> {
        let (text, start) = (self.lines.text(), site.span.start as usize);
        let (name, before) = (&text[word.clone()], text.get(start..word.start).unwrap_or_default().trim());
        let entry = match site.part {
            Part::Directive if !before.contains(' ') && (before.is_empty() || before.ends_with('-')) => {
                let keyword = text[start..].split_whitespace().next()?;
                return Some(Symbol::of_entry(
                    start..start + keyword.len(),
                    glossary::find(glossary::DIRECTIVES, keyword)?,
                ));
            }
            Part::Clause if before.is_empty() => glossary::find(glossary::CLAUSES, &name.to_lowercase()),
            Part::Arrow(_) | Part::Transition => None,
            _ if before.ends_with("->") => glossary::find(glossary::OF_COLLECTIONS, name),
            _ => glossary::find(glossary::UNIVERSAL, name),
        };
        // A clause's keyword leads to what the clause is about.
        let subject = || self.call_at(site, word.start).map(|(symbol, _)| symbol).or_else(|| self.whole(site));
        let targets =
            matches!(site.part, Part::Clause).then(subject).flatten().map(|it| it.targets).unwrap_or_default();
        Some(Symbol { targets, ..Symbol::of_entry(word, entry?) })
    }

    /// A name in a spec that the linker took for a type.
    pub(super) fn named_type(&self, site: Site<'_>, word: ops::Range<usize>, classes: &dyn Classes) -> Option<Symbol> {
        let text = self.lines.text();
        let start = text[..word.start].trim_end_matches(|c| is_name_part(c) || c == '.' || c == ':').len();
        let written = dotted(&text[start..word.end]);
        let written = written.rsplit(':').next()?;
        let id = self.compiled().specs.iter().position(|spec| spec.span == site.owner.span());
        let is_used =
            |name: &base::names::TypeName| name.uses.iter().any(|(spec, _)| id.is_none_or(|id| spec.0 as usize == id));
        let mut names = self.compiled().names.iter().filter(|(_, name)| name.text == written && is_used(name));
        let linked = names.find_map(|(id, _)| self.types().bound(id)).map(|ty| self.declaration(ty));
        // The types in a signature only pick an overload, so the linker does not look for them.
        let in_signature = || {
            let is_type = matches!(site.part, Part::Type | Part::Directive)
                && simple_name(written).starts_with(char::is_uppercase);
            is_type.then(|| classes.lineage(written, &Names::at(site, self.compiled()).imports).into_iter().next())?
        };
        Some(Symbol::new(word, vec![Target::Class(linked.or_else(in_signature)?)]))
    }

    /// A role or a variable outside an expression.
    pub(super) fn variable(&self, site: Site<'_>, word: ops::Range<usize>, classes: &dyn Classes) -> Option<Symbol> {
        let (names, text) = (Names::at(site, self.compiled()), self.lines.text());
        let is_meant = text[..word.start].ends_with(['?', '=']) || text[word.end..].starts_with('.');
        let variable =
            names.variable(&text[word.clone()]).filter(|_| is_meant || matches!(site.part, Part::Directive))?;
        let class = classes.lineage(variable.ty.as_ref()?, &names.imports).into_iter().next()?;
        let code = Some(format!("{} : {}", variable.name, simple_name(&class.name)));
        Some(Symbol { code, ..Symbol::new(word, vec![Target::Class(class)]) })
    }
}
