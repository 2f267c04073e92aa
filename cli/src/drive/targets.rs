//! Works out from the command line what is driven: a program, some methods, or a walk through a machine.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use explore::{Model, Subject, Walk};
use seqwatch_core::report::{Cause, Diagnostic, Severity};
use seqwatch_host::class_path::Classes;

use super::Drive;
use super::domain::Domain;
use super::methods::{self, Class, Method, Parameter, Pattern};
use super::object::{Object, Plan};
use super::program::Program;
use super::trial::Target;
use super::walker::{Walker, refused};
use crate::java::{Header, class_name};
use crate::terminal;

type Specs = Arc<seqwatch_core::Program>;

/// What is driven, with the header and name of its class of tests.
pub type Driven<'a> = (Box<dyn Target + 'a>, Header, String);

impl Drive {
    /// With a data file and no values declared, each of the `columns` is an argument.
    pub(super) fn program(&self, columns: usize) -> Result<Driven<'_>> {
        let mut domains: Vec<Domain> =
            self.args.iter().chain(&self.stdin).map(|it| Domain::parse(it)).collect::<Result<_>>()?;
        let arguments = if domains.is_empty() { columns } else { self.args.len() };
        domains.extend(
            Domain::of_type("string").filter(|_| domains.is_empty()).map(|any| vec![any; columns]).unwrap_or_default(),
        );
        ensure!(!domains.is_empty(), "the program has no inputs: give --arg, --stdin or --data");
        let parameters = domains.into_iter().map(|domain| Parameter { ty: None, domain }).collect();
        let methods = [Method { name: "main".into(), is_static: true, is_void: true, parameters, is_declared: false }];
        let program =
            Program { command: &self.command, methods, arguments, checking: &self.checking, patience: self.timeout };
        Ok((Box::new(program), Header::default().in_package(self.package.as_ref())?, "ProgramInputsTest".into()))
    }

    pub(super) fn methods(&self, specs: &Specs) -> Result<Driven<'_>> {
        let classes = Classes::open(&self.classpath)?;
        let (mut owners, mut patterns) = (Vec::new(), Vec::new());
        for text in &self.method {
            let mut pattern = Pattern::parse(text)?;
            let (owner, name) =
                pattern.name.rsplit_once('.').context("write the method with its class: `Type.method`")?;
            owners.push(owner.to_owned());
            pattern.name = name.into();
            patterns.push(pattern);
        }
        ensure!(owners.iter().all(|owner| *owner == owners[0]), "the methods must be of one class");
        let class = Class::find(&classes, &owners[0], &[])?;
        let methods = patterns.iter().map(|pattern| class.select(pattern)).collect::<Result<Vec<_>>>()?.concat();
        let object = self.object(specs, &classes, &class, methods, None)?;
        let (header, name) =
            (object.plan.header.clone(), class_name(class.name.rsplit('.').next().unwrap_or_default()));
        Ok((Box::new(object), header, format!("{name}InputsTest")))
    }

    pub(super) fn walk<'a>(&'a self, specs: &'a Specs) -> Result<Driven<'a>> {
        let mut models = Model::all(specs);
        models.retain(|model| match &self.walk {
            Some(name) => model.subject().name == *name,
            None => !model.subject().location.file.starts_with("jdk:"),
        });
        if models.len() > 1 {
            let names = Vec::from_iter(models.iter().map(|model| model.subject().name));
            bail!("there are several state machines: pick one of {} with --walk", names.join(", "));
        }
        let model =
            models.pop().context("there is nothing to drive: give --method, a command after --, or a state machine")?;
        let (machine, classes) = (model.subject(), Classes::open(&self.classpath)?);
        let (walk, class) =
            (Walk::new(model).map_err(refused)?, Class::find(&classes, &machine.context, &machine.imports)?);
        let mut methods = Vec::new();
        for text in &self.call {
            methods.extend(class.select(&Pattern::parse(text)?)?);
        }
        let (given, declared) = (Vec::from_iter(methods.iter().map(|it| it.name.clone())), walk.declared_methods());
        let mut seen = Vec::new();
        for decl in class.methods().into_iter().filter(|decl| !given.contains(&decl.name)) {
            let key = (decl.name.clone(), decl.parameters.len());
            if declared.contains(&key) {
                methods.extend((!seen.contains(&key)).then(|| methods::declared(decl)));
                seen.push(key);
            } else if walk.names(&key.0, key.1) && !declared.iter().any(|(name, _)| *name == key.0) {
                match class.method(decl, None) {
                    Ok(method) => methods.push(method),
                    Err(why) => {
                        let warning = Diagnostic::new(Severity::Warning, Cause::Check, format!("not called: {why:#}"));
                        terminal::show_diagnostics([&warning]);
                    }
                }
            }
        }
        ensure!(!methods.is_empty(), "no method of {} can be called: give values with --call", class.name);
        let is_own =
            |it: &seqwatch_core::report::SpecReport| (&it.name, it.line) == (&machine.name, machine.location.line);
        let spec = specs.report().specs.iter().position(is_own).context("the machine is not in the report")?;
        let object = self.object(specs, &classes, &class, methods, Some(&machine))?;
        let header = object.plan.header.clone();
        Ok((
            Box::new(Walker { object, walk, spec, refused: 0 }),
            header,
            format!("{}WalksTest", class_name(&machine.name)),
        ))
    }

    fn object(
        &self,
        specs: &Specs,
        classes: &Classes,
        class: &Class<'_>,
        methods: Vec<Method>,
        machine: Option<&Subject>,
    ) -> Result<Object<'_>> {
        let simple = |name: &str| name.rsplit(['.', '$']).next().unwrap_or_default().to_owned();
        let mut machines = Vec::from_iter(Model::all(specs).iter().map(Model::subject));
        machines.retain(|it| class.lineage.iter().any(|decl| simple(&decl.name) == simple(&it.context)));
        let machine = machine.or(machines.iter().find(|it| simple(&it.context) == simple(&class.name)));
        let subject = self.subject.clone().or(machine.and_then(|machine| machine.expression.clone()));
        let subject = match subject {
            _ if methods.iter().all(|method| method.is_static) => None,
            Some(given) => Some(given.trim_end_matches([';', ' ']).to_owned()),
            None if class.lineage[0].methods.iter().any(|it| it.name == "new" && it.parameters.is_empty()) => {
                Some(format!("new {}()", class.name))
            }
            None => bail!("say how to build a {}, as in --subject 'new {}(3)'", class.name, simple(&class.name)),
        };
        let imports = machine.map_or(&[][..], |machine| &machine.imports);
        let code = format!("{} {}", class.name, subject.as_deref().unwrap_or_default());
        let header = Header::new(&class.name, imports, &code, Some(classes))?.in_package(self.package.as_ref())?;
        let subject = subject.map(|code| header.spell(&code));
        let ends = machines.iter().filter_map(|machine| machine.must_end.clone()).collect();
        let plan = Plan { header, class: class.name.clone(), subject, methods, ends };
        Object::new(plan, &self.classpath, &self.checking, self.timeout)
    }
}
