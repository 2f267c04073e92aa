//! Loads classes and specs into a stopped program.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use jni::objects::JObject;
use seqwatch_core::report::Style;
use seqwatch_core::{Linkage, Program};
use seqwatch_host::Specs;

use super::breakpoints::is_called;
use super::{Variable, Visit, frame};
use crate::classes::spellings;
use crate::jvm::{Jvm, Result};

impl Visit<'_, '_, '_> {
    /// The command line has chosen the program, so this only makes sure that the class is part of it.
    pub(super) fn load_program(&mut self, name: &str) -> Result<()> {
        let classes = &self.agent.classes;
        let can_load = |jvm: &mut Jvm<'_>| {
            let loader: JObject<'_> = jvm.call(&jvm.runtime.system_loader, &[])?.l()?;
            Ok(spellings(name).any(|name| jvm.load_class(&name, &loader).is_ok_and(|class| class.is_some())))
        };
        if !classes.declared().any(|(class, _)| is_called(&class.name, name)) && !self.host.jvm().scoped(0, can_load)? {
            return Err(format!("the program has no class `{name}`").into());
        }
        self.session.channel.say(format!("Class {name} loaded."));
        Ok(())
    }

    pub(super) fn spec_names(&self) -> Vec<String> {
        self.agent.checker.linkage().program().report().specs.into_iter().map(|spec| spec.name).collect()
    }

    pub(super) fn spec_list(&self) -> String {
        Some(self.spec_names().join(", ")).filter(|list| !list.is_empty()).unwrap_or("none".into())
    }

    /// A diagram that is not loaded is looked for in a file of its name.
    pub(super) fn load_diagram(&mut self, name: &str) -> Result<()> {
        if !self.spec_names().iter().any(|known| known == name) {
            let missing = || format!("there is no diagram `{name}`, and no file of that name; try `load spec FILE`");
            let file = self.file_of(name).ok_or_else(missing)?;
            self.load_spec(Some(&file))?;
            if file == name {
                return Ok(());
            }
            if !self.spec_names().iter().any(|known| known == name) {
                return Err(format!("{file} has no diagram `{name}`").into());
            }
        }
        self.session.channel.say(format!("{name} diagram loaded."));
        Ok(())
    }

    fn file_of(&self, name: &str) -> Option<String> {
        let base = &self.agent.checker.options().specs.base;
        if base.join(name).is_file() {
            return Some(name.into());
        }
        // A diagram's own file comes before a page of the same name.
        let rank =
            |file: &str| Program::EXTENSIONS.iter().position(|end| file.eq_ignore_ascii_case(&format!("{name}.{end}")));
        let files = fs::read_dir(Path::new(".").join(base)).ok()?.flatten();
        let files = files.filter_map(|file| file.file_name().into_string().ok());
        files.filter_map(|file| Some((rank(&file)?, file))).min().map(|(_, file)| file)
    }

    fn spec_files(&self) -> Vec<String> {
        self.session.specs.clone().unwrap_or_else(|| self.agent.checker.options().specs.names.clone())
    }

    pub(super) fn load_spec(&mut self, path: Option<&str>) -> Result<()> {
        let mut names = self.spec_files();
        if let Some(path) = path.filter(|&path| names.iter().all(|name| name != path)) {
            names.push(path.into());
        }
        self.replace_specs(names)
    }

    pub(super) fn delete_spec(&mut self, path: &str) -> Result<()> {
        let mut names = self.spec_files();
        let missing = || format!("`{path}` is not loaded; these are: {}", names.join(", "));
        let index = names.iter().position(|name| name == path).ok_or_else(missing)?;
        names.remove(index);
        self.replace_specs(names)
    }

    fn replace_specs(&mut self, names: Vec<String>) -> Result<()> {
        let (agent, options) = (self.agent, self.agent.checker.options());
        if options.recording.file.is_some() {
            return Err("the specs cannot change while the run is being recorded".to_owned().into());
        }
        let program = Specs { names: names.clone(), ..options.specs.clone() }.compile()?;
        let program = agent.classes.at_hand.places(self.console.tool).read(&Arc::new(program)).program;
        let diagnostics: String = program.report().diagnostics.iter().map(|found| found.render(Style::Plain)).collect();
        if program.has_errors() {
            return Err(format!("the specs do not compile, so the earlier ones stay\n{diagnostics}").into());
        }
        let linkage = Linkage::new(program).late(self.session.has_run);
        agent.classes.relink(linkage, self.console.tool, |linkage| agent.checker.replace(linkage))?;
        self.session.specs = Some(names);
        agent.checker.renew(self.checked, self.host);
        let jvm = self.host.jvm();
        crate::ticker::start(agent, &jvm.env)?;
        // With probes missing, the new specs would raise false alarms.
        crate::weave::catch_up(agent, jvm)
            .inspect_err(|failure| agent.checker.fault(&format!("loading: {failure}")))?;
        // A method that is at its very start has yet to meet its probe.
        let is_entering = self.console.tool.location(self.depth()).is_ok_and(|(_, location)| location == 0);
        let open = frame::outermost_watched(agent, self.console.tool, is_entering.into(), self.host.jvm());

        let mut text = format!("{diagnostics}Specs loaded: {}.", self.spec_list());
        let monitors = self.session.variables.extract_if(.., |_, variable| matches!(variable, Variable::Monitor(_)));
        text.extend(monitors.map(|(name, _)| format!("\nThe monitor {name} is gone with the earlier specs.")));
        text.extend(open.map(|call| format!("\nThis thread is checked again once its open call of {call} has ended.")));
        self.session.channel.say(text);
        Ok(())
    }
}
