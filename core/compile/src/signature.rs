//! Which declared methods a call in a diagram stands for.

use std::collections::BTreeSet;
use std::fmt;

use base::diagnostic::Diagnostic;
use base::names::{abbreviates, dotted, simple_name};
use base::nearest::suggest;
use base::plan::CallSites;
use base::source::{Span, Text};
use base::table::TypeTable;
use base::types::{MethodDecl, MethodId, MethodKind, TypeId, TypeRef, ValueKind};
use report::Code;
use syntax::call::CallLabel;

/// A method's name, and as much of its parameter list as was written.
#[derive(Clone, Debug)]
pub struct Signature {
    name: Option<String>,
    /// Erased type names.
    parameters: Vec<Option<String>>,
    more: bool,
    /// `m()` stands for every overload where none takes nothing. Diagrams leave arguments out, and contracts do not.
    may_widen: bool,
    span: Span,
}

impl PartialEq for Signature {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.parameters, self.more) == (&other.name, &other.parameters, other.more)
    }
}

impl Signature {
    pub(crate) fn new<'a>(name: &Text, types: impl Iterator<Item = Option<&'a Text>>, more: bool) -> Self {
        let parameters = types.map(|ty| ty.map(|ty| erased(ty.as_str()))).collect();
        Self {
            name: (name.text != "_").then(|| name.text.clone()),
            parameters,
            more,
            may_widen: false,
            span: name.span,
        }
    }

    /// As a diagram means it.
    pub fn drawn(call: &CallLabel) -> Self {
        let plain = Self::new(&call.name, call.arguments.iter().map(|argument| argument.ty.as_ref()), call.more);
        let may_widen = plain.parameters.is_empty() && !plain.more && plain.name().is_some_and(|name| name != "new");
        Self { may_widen, ..plain }
    }

    /// Whether it stands for one of the methods.
    pub fn is_among<'a>(&self, mut methods: impl Iterator<Item = &'a MethodDecl>) -> bool {
        methods.any(|method| self.fits(method, is_loosely) || (self.may_widen && self.name() == Some(&method.name)))
    }

    /// `None` stands for any method but a constructor.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Where the name is written.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The types written for the arguments, if this can stand for a call of that name with so many.
    pub fn written_types(&self, name: &str, arguments: usize) -> Option<&[Option<String>]> {
        let written = self.parameters.len();
        let fits = written == arguments || (self.more && written < arguments);
        (fits && self.name().is_none_or(|own| own == name)).then_some(&self.parameters)
    }

    /// Whether this stands for `method` when a receiver of type `ty` gets the call.
    ///
    /// A parameter's type may be written as in the method or in one that it overrides. Where no overload has the very
    /// types, OCL's names fit numbers and strings, and any name fits a generic parameter.
    pub fn selects(&self, types: &TypeTable, ty: TypeId, method: MethodId) -> bool {
        let declared = types.method(method);
        if !self.fits(declared, |_, _| true) {
            return self.may_widen
                && self.name() == Some(&declared.name)
                && !declared.is_synthetic
                && !types.methods(ty).any(|(_, other)| self.fits(other, is_loosely));
        }
        let exists_exactly = types.methods(ty).any(|(_, other)| self.fits(other, is_exactly));
        let test = if exists_exactly { is_exactly } else { is_loosely };
        self.fits(types.method(method), test)
            || types.methods(ty).any(|(id, other)| self.fits(other, test) && types.overrides(ty, method, id))
    }

    /// The error to report if `ty` has no such method.
    pub fn missing(&self, types: &TypeTable, ty: TypeId) -> Option<Diagnostic> {
        self.missing_from(types.type_label(ty), &Vec::from_iter(types.methods(ty).map(|(_, method)| method)))
    }

    /// The same for a class called `owner` with these methods, inherited ones included.
    pub fn missing_from(&self, owner: &str, methods: &[&MethodDecl]) -> Option<Diagnostic> {
        let name = self.name()?;
        let methods = || methods.iter().copied().filter(|method| method.is_nameable());
        if self.is_among(methods()) {
            return None;
        }
        let overloads: BTreeSet<String> = methods().filter(|method| method.name == name).map(declared).collect();
        let (message, help) = if !overloads.is_empty() {
            let overloads = Vec::from_iter(overloads).join(", ");
            let help = format!("it has {overloads}; `{name}(..)` stands for any of them");
            (format!("`{owner}` has no method `{self}`"), help.into())
        } else if name == simple_name(owner) {
            (format!("`{owner}` has no method `{name}`"), String::from("a constructor is written `new(…)`").into())
        } else {
            let named = methods().filter(|method| method.kind != MethodKind::Constructor);
            (format!("`{owner}` has no method `{name}`"), suggest(name, named.map(|method| method.name.as_str())))
        };
        Some(Diagnostic::error(self.span, message).with_help(help).with_code(Code::Stale))
    }

    pub fn add_to(&self, sites: &mut CallSites) {
        match &self.name {
            Some(name) => sites.names.extend([name.clone()]),
            None => sites.all = true,
        }
    }

    fn fits(&self, method: &MethodDecl, test: fn(&str, &TypeRef) -> bool) -> bool {
        let (written, declared) = (self.parameters.len(), method.parameters.len());
        let mut pairs = self.parameters.iter().zip(&method.parameters);
        !method.is_synthetic
            && self.name.as_ref().map_or(method.kind != MethodKind::Constructor, |name| *name == method.name)
            && (written == declared || (self.more && written < declared))
            && pairs.all(|(written, declared)| written.as_ref().is_none_or(|written| test(written, declared)))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = self.parameters.iter().map(|ty| ty.as_deref().unwrap_or("_"));
        let parameters: Vec<&str> = written.chain(self.more.then_some("..")).collect();
        write!(out, "{}({})", self.name().unwrap_or("_"), parameters.join(", "))
    }
}

fn declared(method: &MethodDecl) -> String {
    format!("`{}({})`", method.name, Vec::from_iter(method.parameter_names().map(simple_name)).join(", "))
}

/// A written type without its generic arguments and blanks, and with `[]` for `...`.
fn erased(written: &str) -> String {
    let (name, rest) = written.split_once('<').unwrap_or((written, ""));
    let suffix = rest.rsplit_once('>').map_or("", |(_, suffix)| suffix);
    dotted(&format!("{name}{suffix}").replace("...", "[]").replace(char::is_whitespace, ""))
}

fn is_exactly(written: &str, declared: &TypeRef) -> bool {
    abbreviates(written, &declared.name) || declared.variable.as_deref() == Some(written)
}

fn is_loosely(written: &str, declared: &TypeRef) -> bool {
    let kind = match written {
        "Integer" => Some(ValueKind::Integer),
        "Real" => Some(ValueKind::Real),
        "Boolean" => Some(ValueKind::Boolean),
        "String" => Some(ValueKind::String),
        _ => None,
    };
    // These are OCL's names for the platform's other numbers and strings.
    let is_alike = matches!(
        (written, simple_name(&declared.name)),
        ("Integer", "BigInteger") | ("Real", "BigDecimal") | ("String", "CharSequence")
    );
    is_exactly(written, declared) || declared.variable.is_some() || kind == Some(declared.kind) || is_alike
}
