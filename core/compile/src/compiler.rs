//! Reads spec files, and compiles what they hold.

use std::sync::Arc;

use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::names::Imports;
use base::platform::{Java, Platform};
use base::source::{Files, Includes, Source, Span};
use base::table::{Selection, Survey};
use syntax::Reading;
use syntax::model::{Diagram, Models};

use crate::digest::Digests;
use crate::listing::{Listing, StateFields};
use crate::{Builder, Compiled, Program, Provenance};

const SKIPPED: &str = "the setting `skip` lists it";

/// The specs as they were drawn, with the compiler's settings. A program keeps them, to read them again with classes.
#[derive(Debug)]
pub struct Drawings {
    pub models: Models,
    provenances: Vec<Provenance>,
    digests: Digests,
    files: Arc<Files>,
    diagnostics: Vec<Diagnostic>,
    /// A warning for each pattern of a setting that names nothing.
    pub(crate) idle_patterns: Vec<String>,
    platform: &'static dyn Platform,
    limits: Limits,
    lenient: bool,
    watch: Vec<String>,
    selection: Selection,
}

impl Drawings {
    /// Whether one of its diagrams was only found in a folder, and has no directive.
    pub fn is_optional(&self, diagram: &Diagram) -> bool {
        let mut all = self.models.diagrams.iter().zip(&self.provenances);
        diagram.directives.is_empty() && all.any(|(it, provenance)| it.span == diagram.span && provenance.is_in_folder)
    }

    pub(crate) fn compile(self: &Arc<Self>, survey: Arc<Survey>) -> Compiled {
        let mut builder = Builder::new(self.limits.clone(), self.files.clone(), self.platform, self.lenient);
        builder.diagnostics.clone_from(&self.diagnostics);
        builder.recorded = self.watch.iter().map(|text| builder.names.number(text, &Imports::default())).collect();
        let program = crate::assembly::program(&self.models, &self.provenances, &self.digests, &survey, builder);
        Compiled { selection: self.selection.clone(), drawings: Some(self.clone()), survey, ..program }
    }
}

struct NoIncludes;

impl Includes for NoIncludes {
    fn resolve(&mut self, _from: &str, _path: &str) -> Result<Source, String> {
        Err("this host has no files to include".into())
    }
}

/// Compiles specs with other than the default settings.
#[derive(Default)]
pub struct Compiler<'a> {
    limits: Limits,
    includes: Option<&'a mut dyn Includes>,
    lenient: bool,
    watch: Vec<String>,
    selection: Selection,
    skip: Listing,
    examples: Listing,
    state_fields: StateFields,
    base: String,
    platform: Option<&'static dyn Platform>,
}

impl<'a> Compiler<'a> {
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    #[must_use]
    pub fn includes(self, includes: &'a mut dyn Includes) -> Self {
        Self { includes: Some(includes), ..self }
    }

    /// The language of the watched program. It is [`Java`] unless this says otherwise.
    #[must_use]
    pub fn platform(self, platform: &'static dyn Platform) -> Self {
        Self { platform: Some(platform), ..self }
    }

    /// For reading specs rather than running them: a diagram with nothing to check is a warning, not an error.
    #[must_use]
    pub fn lenient(self) -> Self {
        Self { lenient: true, ..self }
    }

    /// For a recording: the watch plan covers every call of the types that these names and patterns mean.
    #[must_use]
    pub fn watch(self, patterns: &[String]) -> Self {
        Self { watch: patterns.into(), ..self }
    }

    /// Holds to the specs only the classes that fit a pattern in `include`, if it has any, and none in `exclude`. A
    /// pattern is a qualified or a simple name, in which `*` stands for any characters.
    #[must_use]
    pub fn classes(self, include: &[String], exclude: &[String]) -> Self {
        Self { selection: Selection::new(include, exclude), ..self }
    }

    /// Leaves out the files and diagrams that the patterns name. A pattern is a diagram's name, or the path of a file
    /// or a folder, from any folder on. `*` stands for any characters.
    #[must_use]
    pub fn skip(self, patterns: &[String]) -> Self {
        Self { skip: Listing::new(patterns), ..self }
    }

    /// Reads as examples the sequence diagrams that the patterns name, as for [`skip`](Self::skip).
    #[must_use]
    pub fn examples(self, patterns: &[String]) -> Self {
        Self { examples: Listing::new(patterns), ..self }
    }

    /// Gives state diagrams their `context` and `state-is`, where they have none. Each setting is `PATTERN=TYPE.FIELD`,
    /// with a pattern as for [`skip`](Self::skip).
    #[must_use]
    pub fn state_is(self, settings: &[String]) -> Self {
        Self { state_fields: StateFields::new(settings), ..self }
    }

    /// The folder that the sources' relative names start from. The patterns of [`skip`](Self::skip) and
    /// [`examples`](Self::examples) never mean it, or a folder above it.
    #[must_use]
    pub fn base(self, folder: &str) -> Self {
        Self { base: folder.into(), ..self }
    }

    /// Always gives a program. Look at [`Program::has_errors`] before running it.
    pub fn compile(mut self, sources: &[Source]) -> Program {
        let (mut files, mut diagnostics) = Default::default();
        let (models, provenances) = self.read(sources, &mut files, &mut diagnostics);
        let idle = [("skip", &self.skip), ("examples", &self.examples), ("state-is", &self.state_fields.listing)].map(
            |(setting, listing)| {
                Vec::from_iter(listing.unused().map(|it| format!("`{it}` in `{setting}` names no file and no diagram")))
            },
        );
        let Self { limits, lenient, watch, selection, .. } = self;
        let (files, idle_patterns, platform) = (Arc::new(files), idle.concat(), self.platform.unwrap_or(&Java));
        let drawings = Drawings {
            digests: Digests::of(&models),
            models,
            provenances,
            files,
            diagnostics,
            idle_patterns,
            platform,
            limits,
            lenient,
            watch,
            selection,
        };
        let program = Arc::new(drawings).compile(Arc::default());
        Program(Compiled { faults: Vec::new(), ..program })
    }

    /// The diagrams as PlantUML, whatever their format, and the faults in their text. Labels are not compiled.
    pub fn print(mut self, sources: &[Source]) -> (String, Vec<report::Diagnostic>) {
        let (mut files, mut diagnostics) = Default::default();
        let (models, _) = self.read(sources, &mut files, &mut diagnostics);
        diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        let diagrams: Vec<_> = models.diagrams.iter().map(syntax::print::plantuml).collect();
        (diagrams.join("\n"), diagnostics.iter().map(|found| report::Diagnostic::of_spec(found, &files)).collect())
    }

    /// The models, and how each diagram came to be among them.
    fn read(
        &mut self,
        sources: &[Source],
        files: &mut Files,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> (Models, Vec<Provenance>) {
        let mut none = NoIncludes;
        let includes = self.includes.take().unwrap_or(&mut none);
        let mut reading = Reading { limits: &self.limits, includes, files, models: Models::default(), diagnostics };
        let mut provenances = Vec::new();
        for source in sources {
            if self.skip.has_file(source.name(), &self.base) {
                let span = Span::new(reading.files.add(source.name().to_owned(), String::new()), 0..0);
                reading.diagnostics.push(Diagnostic::skipped(span, SKIPPED));
                continue;
            }
            syntax::read(source, &mut reading);
            for mut diagram in reading.models.diagrams.split_off(provenances.len()) {
                if self.skip.has_diagram(&diagram) {
                    reading.diagnostics.push(Diagnostic::skipped(diagram.span, SKIPPED));
                    continue;
                }
                self.state_fields.bind(&mut diagram, source.name(), &self.base);
                let is_example =
                    self.examples.has_file(source.name(), &self.base) | self.examples.has_diagram(&diagram);
                provenances.push(Provenance { is_in_folder: source.was_found_in_folder(), is_example });
                reading.models.diagrams.push(diagram);
            }
        }
        (reading.models, provenances)
    }
}
