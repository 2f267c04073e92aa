//! Reads contracts: Complete OCL documents, and the terse layout with a clause on each line.
//!
//! Only the outline is read here. Expressions are cut out as text, so a fault in one cannot hide the next.

mod clause;
mod cursor;
mod heading;
#[cfg(test)]
mod tests;
mod tokens;

use base::diagnostic::Diagnostic;
use base::nearest::suggest;
use base::source::{Source, Span, Text};

use self::cursor::{Cursor, KEYWORDS, Keyword};
use super::{Reading, decode};
use crate::drawing::{is_off, no_spec, switched_off};
use crate::lines;
use crate::model::contract::Contract;
use crate::reading::too_deep;
use crate::scanner::Scanner;

/// Adds the contracts in `text` to the models. Gives whether it has any, or anything wrong with it.
pub(super) fn read(text: &Text, reading: &mut Reading<'_>) -> bool {
    read_at_depth(text, reading, 0)
}

fn read_at_depth(text: &Text, reading: &mut Reading<'_>, depth: usize) -> bool {
    // A file may be named by the user and included too, or include itself.
    if reading.models.ocl_documents.iter().any(|&earlier| reading.files.slice(earlier) == text.text) {
        return true;
    }
    let counts = |reading: &Reading<'_>| (reading.models.contracts.len(), reading.diagnostics.len());
    let before = counts(reading);
    let (tokens, directives) = tokens::split(text, reading.diagnostics);
    reading.models.ocl_documents.push(text.span);
    let mut directives = directives.into_iter().peekable();
    let mut document =
        Document { cursor: Cursor::new(text, &tokens), reading, depth, scope: Scope::default(), open: None };
    loop {
        let (position, is_done) = (document.cursor.peek().start, document.cursor.is_done());
        while let Some((_, directive)) = directives.next_if(|&(at, _)| at < position || is_done) {
            document.directive(&directive);
        }
        if is_done {
            break;
        }
        if let Err(error) = document.item() {
            document.reading.diagnostics.push(error);
            document.recover(position);
        }
    }
    document.close();
    document.scope.includes_others || counts(document.reading) != before
}

/// What holds from where it is written to the end of the document, or of the package.
#[derive(Default)]
struct Scope {
    imports: Vec<String>,
    package: Option<String>,
    /// The names given to imported models, which no class of the program has in its name.
    aliases: Vec<String>,
    except: Vec<Text>,
    outermost_only: bool,
    skips_invalid: bool,
    includes_others: bool,
}

/// The context that clauses are being added to.
struct Open {
    contract: Contract,
    is_terse: bool,
    /// Its heading could not be read, so its clauses are read only for their own faults.
    is_broken: bool,
}

struct Document<'a, 'r> {
    cursor: Cursor<'a>,
    reading: &'a mut Reading<'r>,
    depth: usize,
    scope: Scope,
    open: Option<Open>,
}

impl Document<'_, '_> {
    fn item(&mut self) -> Result<(), Diagnostic> {
        let first = self.cursor.peek();
        let span = self.cursor.span(first);
        match self.cursor.keyword() {
            Some(keyword @ (Keyword::Context | Keyword::Class)) => {
                self.cursor.take();
                self.context(keyword == Keyword::Class)
            }
            Some(keyword @ (Keyword::Package | Keyword::EndPackage)) => {
                self.close();
                self.cursor.take();
                let path = (keyword == Keyword::Package).then(|| heading::path(&mut self.cursor, "a package"));
                self.scope.package = path.transpose()?.map(|path| self.scope.without_alias(&path.text).into());
                self.cursor.eat(";");
                Ok(())
            }
            Some(Keyword::Import | Keyword::Include) => self.import(),
            Some(Keyword::Library) => Err(Diagnostic::error(span, "`library` cannot be checked at run time")
                .with_help(String::from("the standard library is built in, and `def` adds to it"))),
            Some(keyword) => {
                let outside = || Diagnostic::error(span, format!("`{}` needs a `context` before it", first.text));
                let open = self.open.as_mut().ok_or_else(outside)?;
                clause::read(&mut self.cursor, keyword, open.is_terse, &mut open.contract)
            }
            None if self.cursor.at_heading() => self.context(true),
            None => {
                if let Some(open) = &mut self.open {
                    open.is_broken |= open.contract.clauses.is_empty();
                }
                let wanted = if self.open.is_some() { "a clause" } else { "`context`" };
                let help = suggest(first.text, KEYWORDS.map(|(word, _)| word));
                let is_near =
                    first.is_name() && help.rename.as_deref().is_some_and(|(written, meant)| written != meant);
                let help = if is_near { help } else { Default::default() };
                // What follows a misspelt `context` should not each be blamed for having none.
                self.open.get_or_insert_with(|| Open {
                    contract: Contract::default(),
                    is_terse: false,
                    is_broken: true,
                });
                Err(Diagnostic::error(span, format!("expected {wanted}, found `{}`", first.text)).with_help(help))
            }
        }
    }

    fn context(&mut self, is_terse: bool) -> Result<(), Diagnostic> {
        self.close();
        let scope = &self.scope;
        let package = scope.package.iter().filter(|package| !package.is_empty()).map(|package| format!("{package}.*"));
        let imports = package.chain(scope.imports.iter().cloned()).collect();
        let (except, outermost_only, skips_invalid) = (scope.except.clone(), scope.outermost_only, scope.skips_invalid);
        let mut contract = Contract { imports, except, outermost_only, skips_invalid, ..Contract::default() };
        let outcome = heading::context(&mut self.cursor, &mut contract);
        if contract.ty.text.contains('.') {
            contract.ty.text = scope.without_alias(&contract.ty.text).into();
        }
        self.open = Some(Open { contract, is_terse, is_broken: outcome.is_err() });
        outcome
    }

    fn close(&mut self) {
        self.reading.models.contracts.extend(self.open.take().filter(|open| !open.is_broken).map(|open| open.contract));
    }

    /// Types come from the running program, so the import of a model has nothing to add.
    fn import(&mut self) -> Result<(), Diagnostic> {
        self.cursor.take();
        let alias = (self.cursor.ahead(1).text == ":").then(|| [self.cursor.take(), self.cursor.take()][0]);
        if self.cursor.peek().is_string() {
            let location = self.cursor.take();
            self.scope.aliases.extend(alias.map(|alias| alias.value().into()));
            if location.value().ends_with(".ocl") {
                self.include(location.value(), self.cursor.span(location))?;
            }
        } else if let Some(alias) = alias {
            return Err(Diagnostic::error(self.cursor.span(alias), "only a model in quotes can be given another name"));
        } else {
            self.scope.imports.push(heading::path(&mut self.cursor, "a type or package")?.text);
        }
        self.cursor.eat(";");
        Ok(())
    }

    fn include(&mut self, path: &str, span: Span) -> Result<(), Diagnostic> {
        let reading = &mut *self.reading;
        if self.depth >= reading.limits.nesting {
            return Err(too_deep(span, "included files", reading.limits.nesting));
        }
        let source = reading.includes.resolve(reading.files.name(span.file), path);
        let source = source.map_err(|cause| Diagnostic::error(span, format!("cannot include `{path}`: {cause}")))?;
        let text = decode::add(&source, reading.limits, reading.files)?;
        self.scope.includes_others |= read_at_depth(&text, reading, self.depth + 1);
        Ok(())
    }

    fn directive(&mut self, directive: &Text) {
        match *directive.text.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect::<Vec<_>>() {
            ["outermost-calls"] => self.scope.outermost_only = true,
            ["skip-invalid"] => self.scope.skips_invalid = true,
            ["except", ref types @ ..] if !types.is_empty() => {
                self.scope.except.extend(types.iter().map(|&ty| Text::new(ty, directive.span)));
            }
            ["import", path] => self.scope.imports.push(path.into()),
            _ => self.reading.diagnostics.push(
                Diagnostic::error(directive.span, format!("unknown directive `{}`", directive.text)).with_help(
                    String::from("contracts take `import a.b.*`, `except A, B`, `outermost-calls` and `skip-invalid`"),
                ),
            ),
        }
    }

    /// Goes on to the next item after the one that began at `position`.
    fn recover(&mut self, position: usize) {
        let cursor = &mut self.cursor;
        while !cursor.is_done()
            && (cursor.peek().start == position || (cursor.keyword().is_none() && !cursor.at_heading()))
        {
            cursor.take();
        }
    }
}

impl Scope {
    fn without_alias<'a>(&self, path: &'a str) -> &'a str {
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        if self.aliases.iter().any(|alias| alias == first) { rest } else { path }
    }
}

/// Reads a file of contracts, or a fenced block of them.
pub(crate) fn read_file(text: &Text, source: &Source, reading: &mut Reading<'_>) {
    let directive = |line: &Text| {
        let mut scanner = Scanner::new(line);
        scanner.one_of(&["--", "//"]).and_then(|_| lines::directive(&scanner.rest()))
    };
    if let Some(off) = lines::split(text).iter().filter_map(directive).find(is_off) {
        reading.diagnostics.push(switched_off(&off));
    } else if !read(text, reading) {
        reading.diagnostics.push(no_spec(text.span_of(0..0), "there is no context", source.was_found_in_folder()));
    }
}
