//! Reads descriptors and generic signatures (JVMS 4.3 and 4.7.9.1), of which descriptors are the simple case.

use seqwatch_core::{TypeRef, ValueKind};

use super::well_known::value_kind;

/// An array may have 255 dimensions.
const MAX_DEPTH: usize = 256;

pub(super) struct ClassSignature {
    pub type_parameters: Vec<String>,
    pub supertypes: Vec<TypeRef>,
}

pub(super) struct MethodSignature {
    pub parameters: Vec<TypeRef>,
    pub result: TypeRef,
}

pub(super) fn class(text: &str) -> Option<ClassSignature> {
    let mut parser = Parser::new(text);
    let type_parameters = parser.type_parameters()?.into_iter().map(String::from).collect();
    let mut supertypes = Vec::new();
    while !parser.rest.is_empty() {
        supertypes.push(parser.java_type()?);
    }
    Some(ClassSignature { type_parameters, supertypes })
}

pub(super) fn method(text: &str) -> Option<MethodSignature> {
    let mut parser = Parser::new(text);
    parser.own_variables = parser.type_parameters()?;
    parser.eat('(').then_some(())?;
    let parameters = parser.until(')', Parser::java_type)?;
    Some(MethodSignature { parameters, result: parser.java_type()? })
}

pub(super) fn field(text: &str) -> Option<TypeRef> {
    Parser::new(text).java_type()
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    /// A method's own type variables. They hide the class's, and stand for nothing that a receiver's type could tell.
    own_variables: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Parser { rest: text, depth: 0, own_variables: Vec::new() }
    }

    fn type_parameters(&mut self) -> Option<Vec<&'a str>> {
        if !self.eat('<') {
            return Some(Vec::new());
        }
        self.until('>', |parser| {
            let name = parser.name(&[':'])?;
            while parser.eat(':') {
                if !parser.rest.starts_with(':') {
                    parser.java_type()?;
                }
            }
            Some(name)
        })
    }

    fn java_type(&mut self) -> Option<TypeRef> {
        let first;
        (first, self.rest) = self.rest.split_at_checked(1).filter(|_| self.depth < MAX_DEPTH)?;
        self.depth += 1;
        let parsed = match first {
            "L" => self.class_type(),
            "T" => self.variable(),
            "[" => self.java_type().map(array_of),
            _ => primitive(first),
        };
        self.depth -= 1;
        parsed
    }

    fn class_type(&mut self) -> Option<TypeRef> {
        let mut name = String::new();
        loop {
            name += &self.name(&['<', '.', ';'])?.replace('/', ".");
            let arguments = if self.eat('<') { self.until('>', Parser::type_argument)? } else { Vec::new() };
            if self.eat(';') {
                let kind = value_kind(&name);
                let mut class = TypeRef::new(name, kind);
                class.arguments = arguments;
                return Some(class);
            }
            self.eat('.').then_some(())?;
            name.push('$');
        }
    }

    /// Specs only read values, and all that can be read from `?` or `? super T` is an `Object`.
    fn type_argument(&mut self) -> Option<TypeRef> {
        if self.eat('*') {
            return Some(object());
        }
        let is_lower_bound = self.eat('-');
        self.eat('+');
        self.java_type().map(|bound| if is_lower_bound { object() } else { bound })
    }

    fn variable(&mut self) -> Option<TypeRef> {
        let name = self.name(&[';'])?;
        self.eat(';');
        let mut variable = object();
        variable.variable = (!self.own_variables.contains(&name)).then(|| name.into());
        Some(variable)
    }

    fn until<T>(&mut self, end: char, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(item(self)?);
        }
        Some(items)
    }

    fn name(&mut self, ends: &[char]) -> Option<&'a str> {
        let name;
        (name, self.rest) = self.rest.split_at(self.rest.find(ends)?);
        Some(name)
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }
}

fn object() -> TypeRef {
    TypeRef::new("java.lang.Object", ValueKind::Object)
}

fn array_of(element: TypeRef) -> TypeRef {
    let mut array = TypeRef::new(format!("{}[]", element.name), ValueKind::Object);
    array.arguments.push(element);
    array
}

fn primitive(letter: &str) -> Option<TypeRef> {
    let (name, kind) = match letter {
        "V" => ("void", ValueKind::Void),
        "Z" => ("boolean", ValueKind::Boolean),
        "B" => ("byte", ValueKind::Integer),
        "S" => ("short", ValueKind::Integer),
        "I" => ("int", ValueKind::Integer),
        "J" => ("long", ValueKind::Integer),
        "F" => ("float", ValueKind::Real),
        "D" => ("double", ValueKind::Real),
        "C" => ("char", ValueKind::String),
        _ => return None,
    };
    Some(TypeRef::new(name, kind))
}
