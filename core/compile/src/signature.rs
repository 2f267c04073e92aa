//! Which declared methods a call in a diagram stands for.

use std::collections::BTreeSet;
use std::fmt;

use base::diagnostic::Diagnostic;
use base::names::MethodPattern;
use base::names::glob;
use base::names::{abbreviates, dotted, simple_name};
use base::nearest::suggest;
use base::plan::CallSites;
use base::platform::Builtin;
use base::source::{Span, Text};
use base::table::TypeTable;
use base::types::{MethodDecl, MethodId, MethodKind, TypeId, TypeRef, ValueKind};
use report::Code;
use syntax::call::CallLabel;

/// A method's name, and as much of its parameter list as was written.
#[derive(Clone, Debug)]
pub struct Signature {
    methods: MethodPattern,
    /// Erased type names.
    parameters: Vec<Option<String>>,
    more: bool,
    /// `m()` stands for every overload where none takes nothing. Diagrams leave arguments out, and contracts do not.
    may_widen: bool,
    span: Span,
}

impl PartialEq for Signature {
    fn eq(&self, other: &Self) -> bool {
        (&self.methods, &self.parameters, self.more) == (&other.methods, &other.parameters, other.more)
    }
}

impl Signature {
    pub(crate) fn new<'a>(
        (annotations, name): (&[Text], &Text),
        types: impl Iterator<Item = Option<&'a Text>>,
        more: bool,
    ) -> Self {
        let parameters = types.map(|ty| ty.map(|ty| erased(ty.as_str()))).collect();
        Self {
            methods: syntax::pattern::methods(name, annotations),
            parameters,
            more,
            may_widen: false,
            span: name.span,
        }
    }

    /// As a diagram means it.
    pub fn drawn(call: &CallLabel) -> Self {
        let plain = Self::new(
            (&call.annotations, &call.name),
            call.arguments.iter().map(|argument| argument.ty.as_ref()),
            call.more,
        );
        let may_widen =
            plain.parameters.is_empty() && !plain.more && plain.methods.name.as_ref().is_some_and(|name| name != "new");
        Self { may_widen, ..plain }
    }

    /// Whether it stands for one of the methods.
    pub fn is_among<'a>(&self, mut methods: impl Iterator<Item = &'a MethodDecl>) -> bool {
        methods.any(|method| self.fits(method, is_loosely) || (self.may_widen && self.methods.names(method)))
    }

    /// `None` for `_` and for a pattern.
    pub fn name(&self) -> Option<&str> {
        self.methods.name.as_deref().filter(|_| !self.is_pattern())
    }

    /// What is written before the brackets.
    pub fn methods(&self) -> &MethodPattern {
        &self.methods
    }

    /// Whether it chooses methods by a part of their name, or by an annotation.
    pub fn is_pattern(&self) -> bool {
        self.methods.glob().is_some() || self.is_annotated()
    }

    pub fn is_annotated(&self) -> bool {
        !self.methods.annotations.is_empty()
    }

    /// Whether annotations alone choose its methods. Looking for those at call sites would mean probing every call.
    pub fn has_only_annotations(&self) -> bool {
        self.is_annotated() && self.methods.name.is_none()
    }

    /// Where the name is written.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The types written for the arguments, if this can stand for a call of that name with so many.
    pub fn written_types(&self, name: &str, arguments: usize) -> Option<&[Option<String>]> {
        let written = self.parameters.len();
        let fits = written == arguments || (self.more && written < arguments);
        (fits && self.methods.name.as_ref().is_none_or(|own| glob(own, name))).then_some(&self.parameters)
    }

    /// Whether this stands for `method` when a receiver of type `ty` gets the call.
    ///
    /// A parameter's type may be written as in the method or in one that it overrides. Where no overload has the very
    /// types, OCL's names fit numbers and strings, and any name fits a generic parameter.
    pub fn selects(&self, types: &TypeTable, ty: TypeId, method: MethodId) -> bool {
        self.selects_in(types, ty, ty, method)
    }

    /// The same for a method of `ty`, on a receiver of a subtype that may have annotated it.
    pub(crate) fn selects_in(&self, types: &TypeTable, ty: TypeId, receiver: TypeId, method: MethodId) -> bool {
        self.picks_overload(types, ty, method) && self.methods.admits(types, receiver, method)
    }

    fn picks_overload(&self, types: &TypeTable, ty: TypeId, method: MethodId) -> bool {
        // What a pattern says of one name's overloads does not depend on the other names that it fits.
        let is_rival = |other: &MethodDecl| !self.is_pattern() || other.name == types.method(method).name;
        let declared = types.method(method);
        if !self.fits(declared, |_, _| true) {
            return self.may_widen
                && self.methods.names(declared)
                && !declared.is_synthetic
                && !types.methods(ty).any(|(_, other)| is_rival(other) && self.fits(other, is_loosely));
        }
        let exists_exactly = types.methods(ty).any(|(_, other)| is_rival(other) && self.fits(other, is_exactly));
        let test = if exists_exactly { is_exactly } else { is_loosely };
        self.fits(types.method(method), test)
            || types.methods(ty).any(|(id, other)| self.fits(other, test) && types.overrides(ty, method, id))
    }

    /// The error to report if `ty` has no such method.
    pub fn missing(&self, types: &TypeTable, ty: TypeId) -> Option<Diagnostic> {
        let methods = types.methods(ty).filter(|(id, _)| !self.is_pattern() || !types.is(id.owner, Builtin::Object));
        let methods = Vec::from_iter(methods.map(|(_, method)| method));
        self.missing_from(types.type_label(ty), &methods).filter(|_| types.is_whole(ty))
    }

    /// The same for a class called `owner` with these methods, inherited ones included.
    pub fn missing_from(&self, owner: &str, methods: &[&MethodDecl]) -> Option<Diagnostic> {
        let name = self.methods.name.as_deref()?;
        let methods = || methods.iter().copied().filter(|method| method.is_nameable());
        if self.is_among(methods()) {
            return None;
        }
        let overloads: BTreeSet<String> = methods().filter(|method| self.methods.names(method)).map(declared).collect();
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

    /// How many parameters are written, whether more may follow, and whether it stands for every overload where none fits.
    pub fn arity(&self) -> (usize, bool, bool) {
        (self.parameters.len(), self.more, self.may_widen)
    }

    pub fn add_to(&self, sites: &mut CallSites) {
        match &self.methods.name {
            Some(name) if self.methods.glob().is_some() => sites.patterns.extend([name.clone()]),
            Some(name) => sites.names.extend([name.clone()]),
            None => sites.all = true,
        }
    }

    fn fits(&self, method: &MethodDecl, test: fn(&str, &TypeRef) -> bool) -> bool {
        let (written, declared) = (self.parameters.len(), method.parameters.len());
        let mut pairs = self.parameters.iter().zip(&method.parameters);
        !method.is_synthetic
            && self.methods.names(method)
            && (method.takes(written) || (self.more && written < declared))
            && pairs.all(|(written, declared)| written.as_ref().is_none_or(|written| test(written, declared)))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = self.parameters.iter().map(|ty| ty.as_deref().unwrap_or("_"));
        let parameters: Vec<&str> = written.chain(self.more.then_some("..")).collect();
        write!(out, "{}({})", self.methods, parameters.join(", "))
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
