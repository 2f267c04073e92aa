//! The grammar of types, in OCL's spelling and in Java's.

use base::source::{Span, Text};

use super::{CollectionKind, Parsed, Parser, TokenKind};

#[derive(Clone, Debug, PartialEq)]
pub struct TypeSyntax {
    /// With `.` between its parts.
    pub name: String,
    /// The `T` of `Set(T)` or `List<T>`, or the types of a tuple's parts.
    pub arguments: Vec<TypeSyntax>,
    /// The names of a tuple's parts.
    pub parts: Vec<Text>,
    /// How many `[]` or `...` follow.
    pub dimensions: usize,
    pub span: Span,
}

impl TypeSyntax {
    pub fn named<'a>(path: impl IntoIterator<Item = &'a Text>, span: Span) -> Self {
        let name = path.into_iter().map(Text::as_str).collect::<Vec<_>>().join(".");
        Self { name, arguments: Vec::new(), parts: Vec::new(), dimensions: 0, span }
    }
}

impl Parser<'_> {
    pub fn type_syntax(&mut self) -> Parsed<TypeSyntax> {
        if !self.peek().is_name() {
            return Err(self.expected("a type"));
        }
        let start = self.peek().span;
        let mut ty = TypeSyntax::named(&self.path()?, start);
        if ty.name == "Tuple" && self.eat("(") {
            (ty.parts, ty.arguments) = self.list(")", Self::tuple_part)?.into_iter().unzip();
        } else if CollectionKind::named(&ty.name).is_some() && self.eat("(") {
            ty.arguments = self.list(")", |parser| parser.nested(Self::type_syntax))?;
        } else if self.at("<") && !self.peek_at(1).is("-") {
            self.advance();
            ty.arguments = self.list(">", |parser| parser.nested(Self::generic_argument))?;
        }
        while self.at("[") {
            ty.dimensions += usize::from(self.brackets()?);
        }
        ty.dimensions += usize::from(self.eat("..."));
        ty.span = ty.span.to(self.last_span());
        Ok(ty)
    }

    fn tuple_part(&mut self) -> Parsed<(Text, TypeSyntax)> {
        let name = self.name()?;
        self.expect(":")?;
        Ok((name, self.nested(Self::type_syntax)?))
    }

    fn generic_argument(&mut self) -> Parsed<TypeSyntax> {
        if self.eat("?") && !self.eat("extends") && !self.eat("super") {
            return Ok(TypeSyntax::named([&Text::new("Object", self.last_span())], self.last_span()));
        }
        self.type_syntax()
    }

    /// Whether the brackets are an array's. A multiplicity, such as `[?]` or `[0..*|1]`, is passed over.
    fn brackets(&mut self) -> Parsed<bool> {
        self.advance();
        let is_array = self.at("]");
        while self.peek().kind == TokenKind::Integer || ["*", "?", "+", "..", "|"].contains(&self.peek().text) {
            self.advance();
        }
        self.expect("]").map(|_| is_array)
    }
}
