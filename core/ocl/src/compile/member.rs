//! Decides what a name means: a variable, a type, a static member, or a member of an explicit or implicit receiver.
//!
//! No class is known yet, so Java's habit decides between a type and a member: `Order` is a type, `MAX` is not.

use base::names::NameId;
use base::nearest::suggest;
use base::source::{Span, Text};
use syntax::expression::{Form, Navigation, Syntax, TypeSyntax};

use super::{Compiler, at};
use crate::eval::whole_match;
use crate::operation::{Scalar, Universal};
use crate::tree::{Access, Kind, Node, Receiver};
use crate::{Type, Value, compile_type};

fn is_capitalised(name: &Text) -> bool {
    name.text.starts_with(char::is_uppercase)
}

fn looks_like_type(name: &Text) -> bool {
    is_capitalised(name) && name.text.contains(char::is_lowercase)
}

impl Compiler<'_> {
    pub(super) fn name(&mut self, syntax: &Syntax, path: &[Text], escaped: bool, arguments: Option<&[Syntax]>) -> Kind {
        let Some((name, qualifier)) = path.split_last() else { return Kind::Constant(Value::Null) };
        if let Some(owner) = qualifier.last() {
            if arguments.is_none() && is_capitalised(name) && !is_capitalised(owner) {
                return self.type_value(path, syntax.span);
            }
            let class = self.class(qualifier, path[0].span.to(owner.span));
            return self.static_member(class, name, arguments);
        }
        match arguments {
            None if self.is_variable(&name.text) => self.variable(&name.text).unwrap_or(Kind::Constant(Value::Null)),
            None if looks_like_type(name) && !escaped => self.type_value(path, syntax.span),
            Some(words) if self.scope.functions.contains(&name.text) => self.function(name, words),
            Some(arguments)
                if name.text == "beneath"
                    && !escaped
                    && let Some(kind) = self.beneath(arguments, name) =>
            {
                kind
            }
            _ => self.implicit_member(syntax, name, arguments),
        }
    }

    fn function(&mut self, name: &Text, arguments: &[Syntax]) -> Kind {
        let word = |argument: &Syntax| match &*argument.form {
            Form::Name { path, arguments: None, .. } if path.len() == 1 => Some(path[0].text.clone()),
            _ => None,
        };
        match (self.scope.functions.iter().position(|known| *known == name.text), arguments.iter().map(word).collect())
        {
            (Some(function), Some(words)) => Kind::Function(function, words),
            _ => self.refuse(name.span, format!("`{}` takes plain names", name.text), None),
        }
    }

    fn this(&mut self, syntax: &Syntax) -> Option<Node> {
        let kind = if self.in_definition { self.read_local(0) } else { self.read_slot(self.scope.this?) };
        Some(at(syntax, kind))
    }

    fn implicit_member(&mut self, syntax: &Syntax, name: &Text, arguments: Option<&[Syntax]>) -> Kind {
        let implicit: Vec<usize> = (0..self.locals.len()).rev().filter(|&i| self.locals[i].name.is_none()).collect();
        if let (Some(operation), Some(arguments)) = (Universal::named(&name.text), arguments) {
            let innermost = implicit.first().map(|&index| at(syntax, self.read_local(index)));
            if let Some(source) = innermost.or_else(|| self.this(syntax)) {
                return self.universal(operation, source, name, arguments);
            }
        }
        let receiver = match (self.this(syntax), self.scope.context) {
            (None, Some(class)) if name.text != "self" => Receiver::Own(None, Some(class)),
            (Some(this), class) => Receiver::Own(Some(this), class),
            _ if implicit.is_empty() || name.text == "self" => return self.unknown_name(name, arguments.is_some()),
            _ => Receiver::None,
        };
        self.locals_read.extend(&implicit);
        self.access(receiver, name, arguments, |access| access.implicit = implicit)
    }

    fn unknown_name(&mut self, name: &Text, is_call: bool) -> Kind {
        if is_call {
            let help = format!("there is no `self` here, so name the receiver: `x.{}(…)`", name.text);
            return self.refuse(name.span, format!("there is no function `{}`", name.text), help);
        }
        let locals = self.locals.iter().filter_map(|local| local.name.as_deref());
        let help = suggest(&name.text, locals.chain(self.scope.variables.iter().map(|slot| slot.name.as_str())));
        self.refuse(name.span, format!("there is no variable `{}`", name.text), help)
    }

    pub(super) fn dot(&mut self, syntax: &Syntax, step: &Navigation) -> Kind {
        let Navigation { source, qualifier, name, arguments, safe } = step;
        let arguments = arguments.as_deref();
        if !qualifier.is_empty() {
            return self.qualified(syntax, step);
        }
        if let Some(operation) = Universal::named(&name.text) {
            let source = if operation == Universal::AsSet { self.node(source) } else { self.identity(source) };
            return self.universal(operation, source, name, arguments.unwrap_or_default());
        }
        if let Some(path) = self.type_path(source) {
            let is_type = path.last().is_some_and(looks_like_type) && !self.is_constant(source);
            if is_type
                || name.text == "allInstances"
                || (!self.has_receiver() && path.last().is_some_and(is_capitalised))
            {
                let class = self.class(&path, source.span);
                return self.static_member(class, name, arguments);
            }
        }
        if let Some(kind) = self.member_at_entry(syntax, step) {
            return kind;
        }
        let source = self.node(source);
        let is_own = match source.kind {
            Kind::Slot(slot) => self.scope.this == Some(slot),
            Kind::Local(index) => self.in_definition && index == 0,
            _ => false,
        };
        let receiver = if is_own { Receiver::Own(Some(source), self.scope.context) } else { Receiver::Value(source) };
        self.access(receiver, name, arguments, |access| access.safe = *safe)
    }

    /// `x.Type::name`, unless the dots are those of a package, as in `java.time.DayOfWeek::MONDAY`.
    fn qualified(&mut self, syntax: &Syntax, step: &Navigation) -> Kind {
        let arguments = step.arguments.as_deref();
        let is_prefix = |path: &Vec<Text>| path.len() > 1 || looks_like_type(&path[0]) || !self.has_receiver();
        if let Some(prefix) = self.type_path(&step.source).filter(is_prefix) {
            let path = [&prefix[..], &step.qualifier, std::slice::from_ref(&step.name)].concat();
            return self.name(syntax, &path, false, arguments);
        }
        let class = self.class(&step.qualifier, step.qualifier[0].span);
        let receiver = Receiver::Own(Some(self.node(&step.source)), Some(class));
        self.access(receiver, &step.name, arguments, |access| (access.qualified, access.safe) = (true, step.safe))
    }

    /// Whether a bare name can be a member of anything.
    pub(super) fn has_receiver(&self) -> bool {
        self.scope.this.is_some()
            || self.scope.context.is_some()
            || self.locals.iter().any(|local| local.name.is_none())
    }

    /// Whether it is written like `Color::Red`.
    fn is_constant(&self, syntax: &Syntax) -> bool {
        matches!(&*syntax.form, Form::Name { path, .. } if path.len() > 1 && is_capitalised(&path[path.len() - 2]))
            || matches!(&*syntax.form, Form::Dot(step) if !step.qualifier.is_empty())
    }

    /// The parts of `a.b.C` or `a::b::C`, unless it starts with a variable.
    fn type_path(&self, syntax: &Syntax) -> Option<Vec<Text>> {
        match &*syntax.form {
            Form::Name { path, escaped: false, arguments: None } => {
                (path.len() > 1 || !self.is_variable(&path[0].text)).then(|| path.clone())
            }
            Form::Dot(Navigation { source, qualifier, name, arguments: None, safe: false }) => {
                let mut path = self.type_path(source)?;
                path.extend_from_slice(qualifier);
                // Nothing in capitals follows a class and is a class itself: `Level.INFO` is a constant.
                let is_member = path.iter().any(is_capitalised) && !looks_like_type(name);
                path.push(name.clone());
                (!is_member).then_some(path)
            }
            _ => None,
        }
    }

    fn class(&mut self, path: &[Text], span: Span) -> NameId {
        self.unit.names.intern(&TypeSyntax::named(path, span).name, &self.scope.imports, self.scope.spec, span)
    }

    fn type_value(&mut self, path: &[Text], span: Span) -> Kind {
        Kind::Constant(compile_type(&TypeSyntax::named(path, span), self.scope, self.unit.reborrow()).into())
    }

    /// An argument that is a type, however it is spelt.
    pub(super) fn type_argument(&mut self, syntax: &Syntax) -> Node {
        match self.type_path(syntax) {
            Some(path) => at(syntax, self.type_value(&path, syntax.span)),
            None => self.node(syntax),
        }
    }

    fn static_member(&mut self, class: NameId, name: &Text, arguments: Option<&[Syntax]>) -> Kind {
        if name.text != "allInstances" {
            return self.access(Receiver::Class(class), name, arguments, |_| {});
        }
        self.asks_host = true;
        let class_name = &self.unit.names.get(class).text;
        match Type::basic(class_name, self.unit.names.platform) {
            Some(Type::Boolean) => Kind::AllInstances(class),
            None => {
                self.unit.library.counted.push(class);
                Kind::AllInstances(class)
            }
            Some(_) => self.refuse(name.span, format!("`allInstances` of `{class_name}` cannot be listed"), None),
        }
    }

    pub(super) fn universal(&mut self, operation: Universal, source: Node, name: &Text, arguments: &[Syntax]) -> Kind {
        if !operation.arity().contains(&arguments.len()) {
            return self.wrong_arity(name, operation.arity());
        }
        let argument = match operation {
            Universal::IsNew => return self.is_new(source, name.span),
            Universal::IsSame => Some(self.identity(&arguments[0])),
            _ => arguments.first().map(|ty| self.type_argument(ty)),
        };
        Kind::Universal(operation, [source].into_iter().chain(argument).collect())
    }

    pub(super) fn access(
        &mut self,
        receiver: Receiver,
        name: &Text,
        arguments: Option<&[Syntax]>,
        adjust: impl FnOnce(&mut Access),
    ) -> Kind {
        if matches!(name.as_str(), "oclIsInState" | "oclInState") {
            let help = String::from("write the condition as an invariant of that state in a state machine");
            return self.refuse(name.span, format!("`{}` is not supported", name.text), help);
        }
        self.asks_host = true;
        let arguments = arguments.map(|arguments| self.nodes(arguments));
        let count = arguments.as_ref().map(Vec::len);
        let scalar = Scalar::named(&name.text).filter(|scalar| count.is_some_and(|n| scalar.arity().contains(&n)));
        let pattern = match (scalar, arguments.as_deref()) {
            (Some(Scalar::Matches), Some([Node { kind: Kind::Constant(Value::Str(text)), .. }])) => whole_match(text),
            _ => None,
        };
        let mut access = Box::new(Access {
            implicit: Vec::new(),
            receiver,
            name: name.text.clone(),
            name_span: name.span,
            arguments,
            scalar,
            pattern,
            site: self.unit.member_site(),
            qualified: false,
            safe: false,
            plural: false,
            trusted: self.scope.trusts_queries,
            level: self.level,
            taken_at_entry: None,
        });
        adjust(&mut access);
        Kind::Member(access)
    }
}
