//! The methods to call, as their class declares them, with the values for each parameter.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use explore::{Argument, Literal};
use fastrand::Rng;
use seqwatch_core::{MethodDecl, MethodKind, TypeDecl, TypeKind, TypeRef};
use seqwatch_host::class_path::Classes;

use super::domain::{Domain, split};

#[derive(Clone)]
pub struct Method {
    pub name: String,
    pub is_static: bool,
    pub is_void: bool,
    pub parameters: Vec<Parameter>,
    /// Its values come from the machine's `threads`.
    pub is_declared: bool,
}

#[derive(Clone)]
pub struct Parameter {
    /// As Java writes it. A generic parameter has none.
    pub ty: Option<String>,
    pub domain: Domain,
}

/// A method, by its place in the list, and its values.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub method: usize,
    pub values: Vec<Literal>,
}

impl Method {
    pub fn sample(&self, random: &mut Rng) -> Vec<Literal> {
        self.parameters.iter().map(|parameter| parameter.domain.sample(random)).collect()
    }

    pub fn arguments(&self, values: &[Literal]) -> Vec<Argument> {
        let typed =
            |(parameter, value): (&Parameter, &Literal)| Argument { value: value.clone(), ty: parameter.ty.clone() };
        self.parameters.iter().zip(values).map(typed).collect()
    }
}

/// `name`, or `name(values, …)` in which `_` stands for any value of the parameter's type.
pub struct Pattern {
    pub name: String,
    domains: Option<Vec<Option<Domain>>>,
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Self> {
        let Some((name, rest)) = text.split_once('(') else {
            return Ok(Self { name: text.trim().into(), domains: None });
        };
        let list = rest.trim_end().strip_suffix(')').with_context(|| format!("`{text}` lacks its `)`"))?;
        let domains = split(list, ",").into_iter().map(|part| (part != "_").then(|| Domain::parse(part)).transpose());
        Ok(Self { name: name.trim().into(), domains: (list.trim() != "..").then(|| domains.collect()).transpose()? })
    }
}

pub struct Class<'a> {
    classes: &'a Classes,
    /// As Java writes it.
    pub name: String,
    /// The class, and then its supertypes.
    pub lineage: Vec<Arc<TypeDecl>>,
}

impl<'a> Class<'a> {
    pub fn find(classes: &'a Classes, name: &str, imports: &[String]) -> Result<Self> {
        let (class, _) =
            classes.resolve(name, imports)?.with_context(|| format!("there is no class `{name}` on the class path"))?;
        Ok(Self { classes, name: class.replace(['/', '$'], "."), lineage: classes.lineage(&class)? })
    }

    /// What a test can call, leaving out what is overridden.
    pub fn methods(&self) -> Vec<&MethodDecl> {
        let mut seen = Vec::new();
        let all = self.lineage.iter().flat_map(|decl| &decl.methods).filter(|method| {
            let signature = (&method.name, Vec::from_iter(method.parameters.iter().map(|it| &it.name)));
            let is_new = !seen.contains(&signature);
            seen.push(signature);
            is_new
        });
        let is_callable = |it: &&MethodDecl| !it.is_private && !it.is_synthetic && it.forwards_to.is_none();
        all.filter(is_callable).filter(|method| method.kind != MethodKind::Constructor).collect()
    }

    /// Every overload that the pattern's values fit.
    pub fn select(&self, pattern: &Pattern) -> Result<Vec<Method>> {
        let (name, all) = (&pattern.name, self.methods());
        let named = Vec::from_iter(all.iter().filter(|method| method.name == *name));
        ensure!(!named.is_empty(), "{} has no method `{name}` that a test can call", self.name);
        let fits = |it: &&&MethodDecl| pattern.domains.as_ref().is_none_or(|own| own.len() == it.parameters.len());
        let tried = named.into_iter().filter(fits).map(|method| self.method(method, pattern.domains.as_deref()));
        let (methods, faults): (Vec<_>, Vec<_>) = tried.partition(Result::is_ok);
        match (methods.is_empty(), faults.into_iter().next()) {
            (true, None) => bail!("{} has no method `{name}` with that many parameters", self.name),
            (true, Some(fault)) => fault.map(|_| Vec::new()),
            (false, _) => methods.into_iter().collect(),
        }
    }

    pub fn method(&self, decl: &MethodDecl, domains: Option<&[Option<Domain>]>) -> Result<Method> {
        let parameters = decl.parameters.iter().enumerate().map(|(at, ty)| {
            let given = domains.and_then(|domains| domains[at].clone());
            let domain = self.domain(ty, given).with_context(|| format!("parameter {} of `{}`", at + 1, decl.name))?;
            Ok(Parameter { domain, ..parameter(ty) })
        });
        Ok(Method { parameters: parameters.collect::<Result<_>>()?, is_declared: false, ..declared(decl) })
    }

    fn domain(&self, ty: &TypeRef, given: Option<Domain>) -> Result<Domain> {
        let name = ty.name.replace('$', ".");
        let is_open = ty.variable.is_some() || name == "java.lang.Object";
        let whole = match Domain::of_type(&name) {
            None if is_open => return Ok(given.unwrap_or(Domain::Integers(0..=9))),
            None => self.constants(ty)?,
            known => known,
        };
        let Some(mut given) = given else {
            return whole.with_context(|| format!("values of {name} cannot be made up, other than `null`"));
        };
        match (&mut given, &whole) {
            (Domain::Integers(range), Some(Domain::Reals(_))) => {
                given = Domain::Reals(*range.start() as f64..=*range.end() as f64);
            }
            (Domain::Choice(values), Some(whole @ Domain::Choice(_))) => {
                values
                    .iter_mut()
                    .for_each(|value| *value = whole.cell(&super::domain::word(value)).unwrap_or(value.clone()));
            }
            _ => {}
        }
        match given.extremes().into_iter().find(|value| !is_of(value, &name, whole.as_ref())) {
            Some(misfit) => bail!("{misfit} is not a value of {name}"),
            None => Ok(given),
        }
    }

    fn constants(&self, ty: &TypeRef) -> Result<Option<Domain>> {
        let decl = self.classes.lineage(&ty.name.replace('.', "/"))?.into_iter().next();
        let fields = decl.iter().filter(|decl| decl.kind == TypeKind::Enum).flat_map(|decl| &decl.fields);
        let own = fields.filter(|field| field.is_static && field.ty.name == ty.name);
        let values =
            Vec::from_iter(own.map(|it| Literal::Constant(format!("{}.{}", ty.name.replace('$', "."), it.name))));
        Ok((!values.is_empty()).then_some(Domain::Choice(values)))
    }
}

/// Whether a parameter of the type, whose own values are `whole`, takes the value.
pub fn is_of(value: &Literal, ty: &str, whole: Option<&Domain>) -> bool {
    match (value, whole) {
        (Literal::Null, _) => ty.contains(['.', '[']) || ty.starts_with(char::is_uppercase),
        (Literal::Int(value), Some(Domain::Integers(range))) => range.contains(value),
        (Literal::Int(_) | Literal::Real(_), Some(Domain::Reals(_)))
        | (Literal::Text(_), Some(Domain::Strings(..))) => true,
        (Literal::Text(text), Some(Domain::Characters(_))) => text.encode_utf16().count() == 1,
        (_, Some(Domain::Choice(values))) => values.contains(value),
        _ => false,
    }
}

/// A method whose values the machine gives.
pub fn declared(decl: &MethodDecl) -> Method {
    Method {
        name: decl.name.clone(),
        is_static: decl.kind == MethodKind::Static,
        is_void: decl.result.name == "void",
        parameters: decl.parameters.iter().map(parameter).collect(),
        is_declared: true,
    }
}

fn parameter(ty: &TypeRef) -> Parameter {
    Parameter { ty: ty.variable.is_none().then(|| ty.name.replace('$', ".")), domain: Domain::Choice(Vec::new()) }
}
