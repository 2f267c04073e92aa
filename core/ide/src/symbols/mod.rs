//! What stands at a position: for a hover, and for going there.

use std::ops;
use std::sync::Arc;

use base::names::{NameId, dotted, simple_name};
use base::source::Span;
use base::types::{MethodId, TypeDecl, TypeId};
use compile::Signature;
use ocl::Named;
use syntax::call::is_name_part;
use syntax::model::Body;
use syntax::model::contract::Subject;

use crate::names::Names;
use crate::sites::{self, Owner, Part, Site, touches};
use crate::{Analysis, Classes, Lines, Position, Range, glossary, spelling};

/// How many overloads, or methods that fit a pattern, a hover lists.
const LISTED: usize = 8;

pub struct Hover {
    pub range: Range,
    /// Declarations, one a line.
    pub code: Vec<String>,
    /// Paragraphs. What stands between backticks is code.
    pub text: Vec<String>,
}

pub enum Destination {
    /// A class by its qualified name, or one of its members.
    Java(String, Option<Member>),
    /// A place in the file of this name.
    Spec(String, Range),
}

pub enum Member {
    /// With the simple names of its parameters' types.
    Method(String, Vec<String>),
    Field(String),
}

#[derive(Default)]
pub(crate) struct Symbol {
    pub bytes: ops::Range<usize>,
    pub targets: Vec<Target>,
    /// It comes before the targets' declarations.
    pub code: Option<String>,
    pub text: Vec<String>,
}

pub(crate) enum Target {
    Class(Arc<TypeDecl>),
    Method(Arc<TypeDecl>, usize),
    Field(Arc<TypeDecl>, usize),
    Spec(Span),
}

impl Symbol {
    pub fn new(bytes: ops::Range<usize>, targets: Vec<Target>) -> Self {
        Self { bytes, targets, ..Self::default() }
    }

    #[must_use]
    pub fn saying(mut self, text: impl Into<String>) -> Self {
        self.text.push(text.into());
        self
    }

    fn of_entry(bytes: ops::Range<usize>, (written, meaning): glossary::Entry) -> Self {
        Self { bytes, code: Some(written.into()), ..Self::default() }.saying(meaning)
    }
}

impl Analysis {
    pub fn hover(&self, at: Position, classes: &dyn Classes) -> Option<Hover> {
        let Symbol { bytes, targets, code, mut text } = self.symbol(self.lines.offset(at), classes)?;
        let declare = |target: &Target| match target {
            Target::Class(class) => Some(spelling::class(class)),
            Target::Method(class, at) => {
                let method = &class.methods[*at];
                Some(spelling::method(class, method, classes.parameter_names(&class.name, method).as_deref()))
            }
            Target::Field(class, at) => Some(spelling::field(class, &class.fields[*at])),
            Target::Spec(_) => None,
        };
        if let more @ 1.. = targets.len().saturating_sub(LISTED) {
            text.insert(0, format!("And {more} more."));
        }
        let code = Vec::from_iter(code.into_iter().chain(targets.iter().take(LISTED).filter_map(declare)));
        (!code.is_empty() || !text.is_empty()).then(|| Hover { range: self.lines.range(bytes), code, text })
    }

    pub fn destinations(&self, at: Position, classes: &dyn Classes) -> Vec<Destination> {
        let files = &self.compiled().files;
        let destination = |target| match target {
            Target::Class(class) => Destination::Java(class.name.clone(), None),
            Target::Method(class, at) => {
                let types = class.methods[at].parameter_names().map(|ty| simple_name(ty).into()).collect();
                Destination::Java(class.name.clone(), Some(Member::Method(class.methods[at].name.clone(), types)))
            }
            Target::Field(class, at) => {
                Destination::Java(class.name.clone(), Some(Member::Field(class.fields[at].name.clone())))
            }
            Target::Spec(span) => {
                Destination::Spec(files.name(span.file).into(), Lines::new(files.text(span.file)).range(span.range()))
            }
        };
        self.symbol(self.lines.offset(at), classes).into_iter().flat_map(|it| it.targets).map(destination).collect()
    }

    fn symbol(&self, offset: usize, classes: &dyn Classes) -> Option<Symbol> {
        let (site, word) = (sites::at(&self.sites(), offset)?, self.lines.word(offset));
        let named = || {
            self.looked_up(Span::new(site.span.file, word.clone()))
                .or_else(|| self.built_in(site, word.clone()))
                .or_else(|| self.lifeline(site, word.clone()))
                .or_else(|| self.named_type(site, word.clone(), classes))
                .or_else(|| self.variable(site, word.clone(), classes))
        };
        let call = self.call_at(site, offset);
        // The name of a method may be that of a variable or a class too.
        let is_on_name = call.as_ref().is_some_and(|(_, name)| name.range() == word);
        let whole = || call.map(|(symbol, _)| symbol).or_else(|| self.whole(site));
        if is_on_name || word.is_empty() { whole() } else { named().or_else(whole) }
    }

    /// A member or a variable in an expression.
    fn looked_up(&self, span: Span) -> Option<Symbol> {
        let (types, lookup) = (self.types(), self.types().lookup(span)?);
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
            symbol.code = Some(format!("{name} : {}", lookup.value_type(types)?));
            symbol
                .targets
                .extend(lookup.class().filter(|_| lookup.is_variable).map(|ty| Target::Class(self.declaration(ty))));
        }
        Some(symbol)
    }

    /// A directive, a clause's keyword, or one of OCL's operations.
    fn built_in(&self, site: Site<'_>, word: ops::Range<usize>) -> Option<Symbol> {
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
    fn named_type(&self, site: Site<'_>, word: ops::Range<usize>, classes: &dyn Classes) -> Option<Symbol> {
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
    fn variable(&self, site: Site<'_>, word: ops::Range<usize>, classes: &dyn Classes) -> Option<Symbol> {
        let (names, text) = (Names::at(site, self.compiled()), self.lines.text());
        let is_meant = text[..word.start].ends_with(['?', '=']) || text[word.end..].starts_with('.');
        let variable =
            names.variable(&text[word.clone()]).filter(|_| is_meant || matches!(site.part, Part::Directive))?;
        let class = classes.lineage(variable.ty.as_ref()?, &names.imports).into_iter().next()?;
        let code = Some(format!("{} : {}", variable.name, simple_name(&class.name)));
        Some(Symbol { code, ..Symbol::new(word, vec![Target::Class(class)]) })
    }

    /// The call that a site is or has at the offset, with the place of the method's name.
    fn call_at(&self, site: Site<'_>, offset: usize) -> Option<(Symbol, Span)> {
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
    fn whole(&self, site: Site<'_>) -> Option<Symbol> {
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

    /// The field of this name, or else its getter.
    fn property(&self, ty: TypeId, name: &str) -> Option<Target> {
        let is_getter = |method: &str| {
            ["", "get", "is"]
                .iter()
                .any(|verb| method.strip_prefix(verb).is_some_and(|rest| rest.eq_ignore_ascii_case(name)))
        };
        let field = self.types().fields(ty).find(|(_, field)| field.name == name);
        let getter =
            || self.types().methods(ty).find(|(_, method)| method.parameters.is_empty() && is_getter(&method.name));
        field
            .map(|(id, _)| Target::Field(self.declaration(id.owner), id.index as usize))
            .or_else(|| Some(self.method(getter()?.0)))
    }

    /// The methods that a call stands for.
    pub(crate) fn methods(&self, owner: NameId, signature: &Signature) -> Vec<Target> {
        let types = self.types();
        let selected = |ty| {
            let all =
                types.methods(ty).filter(|(id, method)| method.is_nameable() && signature.selects(types, ty, *id));
            all.map(|(id, _)| id).collect()
        };
        self.nearest(owner, selected)
    }

    /// The chosen methods of each type that the name means, without those that others of them override.
    fn nearest(&self, name: NameId, chosen: impl Fn(TypeId) -> Vec<MethodId>) -> Vec<Target> {
        let (types, mut kept) = (self.types(), Vec::new());
        for ty in types.ids().filter(|&ty| types.ty(ty).named.contains(&name)) {
            let first = kept.len();
            for id in chosen(ty) {
                if !kept.contains(&id) && !kept[first..].iter().any(|&nearer| types.overrides(ty, nearer, id)) {
                    kept.push(id);
                }
            }
        }
        kept.into_iter().map(|id| self.method(id)).collect()
    }

    fn method(&self, id: MethodId) -> Target {
        Target::Method(self.declaration(id.owner), id.index as usize)
    }

    fn declaration(&self, ty: TypeId) -> Arc<TypeDecl> {
        self.types().ty(ty).decl.clone()
    }
}
