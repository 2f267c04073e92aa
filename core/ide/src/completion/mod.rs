//! Offers what can stand at the cursor.
//!
//! Half-typed text seldom compiles, so the word at the cursor is replaced by a made-up name, and what is open before it is closed:
//!
//! ```text
//! inv: lines->forAll(l | l.ce▌        becomes        inv: lines->forAll(l | l.seqwatchCursor)
//! ```
//!
//! The readers then say which [site](crate::sites) the name is in, and the check of expressions where it looked for it.

mod expression;
mod members;
mod nesting;
mod types;
mod wanted;

use std::ops;

use base::source::{FileId, Span};
use compile::directive::{Directives, keywords};
use compile::{Compiled, Program};
use syntax::call::is_name_part;
use syntax::model::Body;
use syntax::model::state::VertexKind;

use self::nesting::Nesting;
use self::wanted::{Wanted, wanted};
use crate::names::Names;
use crate::sites::{self, Site};
use crate::{Analysis, Classes, Lines, Position, Range, glossary};

const CURSOR: &str = "seqwatchCursor";

#[derive(Default)]
pub struct Completions {
    /// What an offer replaces.
    pub range: Range,
    /// The likeliest first.
    pub offers: Vec<Offer>,
    /// More may come with the next letter.
    pub is_partial: bool,
}

#[derive(Clone, Debug)]
pub struct Offer {
    pub label: String,
    pub kind: OfferKind,
    /// Its declaration, or its type.
    pub detail: Option<String>,
    pub meaning: Option<&'static str>,
    pub text: String,
    /// Brackets are to follow the text, with arguments that the user has yet to write.
    pub takes_arguments: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OfferKind {
    Class,
    Package,
    Method,
    Field,
    Variable,
    Operation,
    Keyword,
    /// A state, a lifeline or a diagram.
    Drawn,
}

impl Offer {
    fn new(label: impl Into<String>, kind: OfferKind, detail: Option<String>) -> Self {
        let label = label.into();
        Self { text: label.clone(), label, kind, detail, meaning: None, takes_arguments: false }
    }

    fn of_entry(entry: &glossary::Entry, kind: OfferKind) -> Self {
        let (name, (written, meaning)) = (glossary::name(entry), *entry);
        let bare = Self { meaning: Some(meaning), ..Self::new(name, kind, Some(written.into())) };
        match &written[name.len()..] {
            rest if rest.starts_with("()") => Self { text: format!("{name}()"), ..bare },
            rest if rest.starts_with(':') => Self { text: format!("{name}: "), ..bare },
            rest => Self { takes_arguments: rest.starts_with('('), ..bare },
        }
    }
}

/// One request.
struct Cursor<'a> {
    lines: &'a Lines,
    /// The word that it is in.
    word: ops::Range<usize>,
    /// The part of that before it.
    typed: &'a str,
    file: &'a str,
    classes: &'a dyn Classes,
    compile: &'a dyn Fn(String, bool) -> Program,
}

/// `compile` gives the program, compiled leniently, in which `file` has another text, and if it is asked to, with
/// every `def` of the project. `diagrams` are the names that a `ref` can have.
pub fn complete(
    (file, text): (&str, &str),
    at: Position,
    compile: &dyn Fn(String, bool) -> Program,
    diagrams: &[&str],
    classes: &dyn Classes,
) -> Completions {
    let lines = Lines::new(text);
    let offset = lines.offset(at);
    let word = lines.word(offset);
    let cursor = Cursor { lines: &lines, typed: &lines.text()[word.start..offset], word, file, classes, compile };
    let mut completions =
        cursor.in_comment().or_else(|| cursor.in_site(diagrams)).unwrap_or_else(|| cursor.between_clauses());
    completions.offers.retain(|offer| offer.label != CURSOR);
    if lines.text()[cursor.word.end..].starts_with('(') {
        for offer in
            completions.offers.iter_mut().filter(|it| matches!(it.kind, OfferKind::Method | OfferKind::Operation))
        {
            offer.text.truncate(offer.text.find('(').unwrap_or(offer.text.len()));
            offer.takes_arguments = false;
        }
    }
    completions
}

impl Cursor<'_> {
    fn line(&self) -> &str {
        self.lines.before(self.word.start)
    }

    fn offer(&self, offers: impl IntoIterator<Item = Offer>) -> Completions {
        Completions {
            range: self.lines.range(self.word.clone()),
            offers: offers.into_iter().collect(),
            is_partial: false,
        }
    }

    fn attempt(&self, words: &str, keeps_rest: bool) -> Program {
        (self.compile)(self.text_with(words, keeps_rest), false)
    }

    /// With `words` in place of the word, and with or without the rest of the line.
    fn text_with(&self, words: &str, keeps_rest: bool) -> String {
        let (text, end) = (self.lines.text(), self.word.end);
        let rest = if keeps_rest { end } else { text[end..].find('\n').map_or(text.len(), |length| end + length) };
        [&text[..self.word.start], words, &text[rest..]].concat()
    }

    fn site<'p>(&self, program: &'p Compiled, offset: usize) -> Option<Site<'p>> {
        let mut all = sites::all(program.models());
        all.retain(|site| program.files.name(site.span.file) == self.file);
        sites::at(&all, offset)
    }

    /// What is written before the cursor and a `.` or `::`.
    fn qualifier(&self) -> Option<&str> {
        let before = self.line().strip_suffix('.').or(self.line().strip_suffix("::"))?;
        let path = &before[before.trim_end_matches(|c| is_name_part(c) || ".:".contains(c)).len()..];
        // A single colon ends a role or opens a label.
        let start = path.replace("::", "..").rfind(':').map_or(0, |at| at + 1);
        Some(&path[start..]).filter(|path| !path.is_empty())
    }

    fn in_site(&self, diagrams: &[&str]) -> Option<Completions> {
        let closers = Nesting::of(self.line().rsplit("--").next().unwrap_or_default()).closers();
        // After those that close brackets come the rests of a clause, and of an arrow or a transition in PlantUML and in Mermaid.
        let [plain, mermaid] = [format!(" --> {CURSOR}"), format!("->>{CURSOR}: x")];
        let endings = ["", &closers, &format!("{closers} then"), ": x", &plain, &mermaid];
        let attempts = endings.into_iter().map(|ending| (ending, true)).chain([(closers.as_str(), false)]);
        attempts.into_iter().find_map(|(ending, keeps_rest)| {
            let program = self.attempt(&format!("{CURSOR}{ending}"), keeps_rest);
            let site = self.site(Compiled::of(&program), self.word.start + 1)?;
            let before = self.lines.text().get(site.span.start as usize..self.word.start).unwrap_or_default();
            let (wanted, file) = (wanted(site, before, self.line()), site.span.file);
            let is_in_arrow = matches!(site.part, sites::Part::Arrow(_) | sites::Part::Transition);
            if let Wanted::Expression(expression) = wanted {
                return Some(self.in_expression(expression, before, file, &Names::at(site, Compiled::of(&program))));
            }
            let program = self.classes.read(program).0;
            let program = Compiled::of(&program);
            let site = self.site(program, self.word.start + 1).filter(|_| !is_in_arrow)?;
            Some(self.for_wanted(wanted, site, program, diagrams))
        })
    }

    fn for_wanted(&self, wanted: Wanted<'_>, site: Site<'_>, program: &Compiled, diagrams: &[&str]) -> Completions {
        let (names, body) = (Names::at(site, program), site.owner.diagram().map(|diagram| &diagram.body));
        let drawn = |name: &str| Offer::new(name, OfferKind::Drawn, None);
        match (wanted, body) {
            (Wanted::Directive, Some(body)) => self.directives(keywords(body).chain(["off"]), ""),
            (Wanted::Type, _) => self.types(&names.imports, Vec::new()),
            (Wanted::Import, _) => self.imports(),
            (Wanted::Context, _) => self.types(&names.imports, self.subjects(&names)),
            (Wanted::Lifeline, Some(Body::Sequence(it))) => {
                let aliases =
                    it.lifelines.iter().map(|it| Offer { detail: Some(it.head.text.clone()), ..drawn(&it.alias) });
                self.types(&names.imports, aliases.collect())
            }
            (Wanted::State, Some(Body::State(machine))) => {
                let states = machine.vertices.iter().filter(|it| it.kind == VertexKind::State);
                let mut all = Vec::from_iter(states.map(|state| state.name.clone()));
                let plain = |name: &str| name.replace('_', "").to_lowercase();
                let mut constants = self.constants(site, &names);
                constants.retain(|constant| all.iter().all(|state| plain(state) != plain(constant)));
                all.extend(constants);
                self.offer(all.iter().map(|name| drawn(name)))
            }
            (Wanted::Diagram, _) => {
                let own = site.owner.diagram().map(|diagram| Directives::read(diagram, &mut Vec::new()).name);
                let (own, others): (Vec<&str>, Vec<&str>) =
                    diagrams.iter().partition(|name| Some(**name) == own.as_deref());
                self.offer(others.into_iter().chain(own).map(drawn))
            }
            (Wanted::Call, _) => self.calls(site, program, &names),
            (Wanted::Property, _) => self.offer(self.properties(&names)),
            (Wanted::Role, _) => self.offer(variables(&names).filter(|(is_role, _)| *is_role).map(|(_, offer)| offer)),
            (Wanted::Variable, _) => self.offer(variables(&names).map(|(_, offer)| offer)),
            (Wanted::Outcome, _) => {
                self.offer(["returns", "throws"].map(|word| Offer::new(word, OfferKind::Keyword, None)))
            }
            _ => Completions::default(),
        }
    }

    /// Each of these directives, after `lead`.
    fn directives(&self, words: impl Iterator<Item = &'static str>, lead: &str) -> Completions {
        let entries = words.filter_map(|word| glossary::find(glossary::DIRECTIVES, word));
        let offer = |entry: glossary::Entry| {
            let bare =
                Offer::new(format!("{lead}{}", glossary::name(&entry)), OfferKind::Keyword, Some(entry.0.into()));
            Offer { meaning: Some(entry.1), ..bare }
        };
        // A directive may have hyphens.
        let start =
            self.word.start - (self.line().len() - self.line().trim_end_matches(|c| is_name_part(c) || c == '-').len());
        let start = if lead.is_empty() { start } else { self.word.start };
        Completions { range: self.lines.range(start..self.word.end), ..self.offer(entries.map(offer)) }
    }

    /// In a comment that starts like a directive, or in a directive of OCL.
    fn in_comment(&self) -> Option<Completions> {
        let line = self.line().trim_start_matches([' ', '\t', '*', '>']);
        let (mark, rest) =
            ["'", "%%", "--", "//"].into_iter().find_map(|mark| Some((mark, line.strip_prefix(mark)?.trim_start())))?;
        let is_ocl = || mark != "'" && mark != "%%" && self.is_in_ocl();
        if rest.is_empty() && !self.typed.is_empty() && "seqwatch".starts_with(self.typed) {
            const LEAD: &str = "seqwatch: ";
            let program = self.attempt(&format!("{LEAD}{CURSOR}"), false);
            let diagram =
                self.site(Compiled::of(&program), self.word.start + LEAD.len() + 1).and_then(|it| it.owner.diagram());
            return match diagram {
                Some(diagram) => Some(self.directives(keywords(&diagram.body).chain(["off"]), LEAD)),
                None => is_ocl().then(|| self.directives(glossary::OF_CONTRACTS.into_iter(), LEAD)),
            };
        }
        let directive = rest.strip_prefix("seqwatch:").map(str::trim_start);
        is_ocl().then(|| match directive.map(|directive| directive.split_once(' ').map(|(keyword, _)| keyword)) {
            Some(None) => self.directives(glossary::OF_CONTRACTS.into_iter(), ""),
            Some(Some("import")) => self.imports(),
            Some(Some("except")) => self.types(&[], Vec::new()),
            _ => Completions::default(),
        })
    }

    fn is_in_ocl(&self) -> bool {
        let program = self.attempt(CURSOR, true);
        let Compiled { files, .. } = Compiled::of(&program);
        let mut documents = Compiled::of(&program).models().ocl_documents.iter();
        documents.any(|&span| files.name(span.file) == self.file && sites::touches(span, self.word.start))
    }

    fn between_clauses(&self) -> Completions {
        match self.line().trim() {
            "" if self.is_in_ocl() => self.offer(clauses()),
            line if line.starts_with("import") && self.is_in_ocl() => self.imports(),
            _ => Completions::default(),
        }
    }

    /// The first of these endings with which the check of expressions gets to the cursor.
    fn analyse(&self, file: FileId, endings: &[(&str, bool)]) -> Option<(Analysis, ocl::Lookup)> {
        let span = Span::new(file, self.word.start..self.word.start + CURSOR.len());
        endings.iter().find_map(|&(ending, keeps_rest)| {
            let analysis = Analysis::new(
                (self.compile)(self.text_with(&format!("{CURSOR}{ending}"), keeps_rest), true),
                self.file,
                self.classes,
            )?;
            let lookup = analysis.types().lookup(span)?;
            Some((analysis, lookup))
        })
    }
}

fn clauses() -> impl Iterator<Item = Offer> {
    glossary::CLAUSES.iter().map(|entry| Offer::of_entry(entry, OfferKind::Keyword))
}

/// Each with whether it is a role.
fn variables(names: &Names) -> impl Iterator<Item = (bool, Offer)> {
    let detail = |ty: &String| base::names::simple_name(ty).into();
    names
        .variables
        .iter()
        .map(move |it| (it.is_role, Offer::new(&it.name, OfferKind::Variable, it.ty.as_ref().map(detail))))
}
