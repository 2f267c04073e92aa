//! The grammar of operators and navigation, with the precedence of OCL 2.4.

use std::mem::replace;

use base::diagnostic::Diagnostic;

use super::{Arithmetic, Binary, Comparison, Form, Iterators, Logic, Navigation, Parsed, Parser, Syntax, Variable};

impl Parser<'_> {
    /// Stops at the first token that cannot continue the expression.
    pub fn expression(&mut self) -> Parsed<Syntax> {
        self.expression_with(false, false)
    }

    /// As [`expression`](Self::expression), where a new line may start the next one.
    pub fn line_expression(&mut self) -> Parsed<Syntax> {
        self.expression_with(true, false)
    }

    pub(super) fn expression_with(&mut self, by_line: bool, in_map_key: bool) -> Parsed<Syntax> {
        let outer = (replace(&mut self.by_line, by_line), replace(&mut self.in_map_key, in_map_key));
        let parsed = self.nested(|parser| parser.binary(0));
        (self.by_line, self.in_map_key) = outer;
        parsed
    }

    /// Operands joined by the operators that bind at least as tightly as `least`.
    pub(super) fn binary(&mut self, least: u8) -> Parsed<Syntax> {
        let start = self.peek().start;
        let mut left = self.unary()?;
        while let Some((operator, level)) = self.operator().filter(|&(_, level)| level >= least) {
            let mut operands = vec![left];
            let associative = matches!(operator, Binary::Logic(Logic::And | Logic::Or));
            while self.operator() == Some((operator, level)) && (associative || operands.len() == 1) {
                self.advance();
                operands.push(self.binary(level + 1)?);
            }
            left = self.join(operator, operands)?;
            left = self.since(start, *left.form)?;
        }
        Ok(left)
    }

    /// Makes a balanced tree, so that a long run of `and` is not deep.
    fn join(&self, operator: Binary, mut operands: Vec<Syntax>) -> Parsed<Syntax> {
        if operands.len() == 1 {
            return Ok(operands.swap_remove(0));
        }
        let right = operands.split_off(operands.len().div_ceil(2));
        let (left, right) = (self.join(operator, operands)?, self.join(operator, right)?);
        self.spanning(left.words.to(&right.words), Form::Binary(operator, left, right))
    }

    fn operator(&self) -> Option<(Binary, u8)> {
        let token = self.peek();
        Some(match token.text {
            "<" if self.in_map_key && self.at_map_arrow() => return None,
            "-" if self.by_line && token.starts_line && self.peek_at(1).start == token.end() => return None,
            "implies" => (Binary::Logic(Logic::Implies), 0),
            "xor" => (Binary::Logic(Logic::Xor), 1),
            "or" => (Binary::Logic(Logic::Or), 2),
            "and" => (Binary::Logic(Logic::And), 3),
            "=" => (Binary::Compare(Comparison::Equal), 4),
            "<>" => (Binary::Compare(Comparison::Unequal), 4),
            "<" => (Binary::Compare(Comparison::Less), 5),
            "<=" => (Binary::Compare(Comparison::AtMost), 5),
            ">" => (Binary::Compare(Comparison::Greater), 5),
            ">=" => (Binary::Compare(Comparison::AtLeast), 5),
            "+" => (Binary::Arithmetic(Arithmetic::Add), 6),
            "-" => (Binary::Arithmetic(Arithmetic::Subtract), 6),
            "*" => (Binary::Arithmetic(Arithmetic::Multiply), 7),
            "/" => (Binary::Arithmetic(Arithmetic::Divide), 7),
            "div" => (Binary::Arithmetic(Arithmetic::Div), 7),
            "mod" => (Binary::Arithmetic(Arithmetic::Mod), 7),
            _ => return None,
        })
    }

    fn at_map_arrow(&self) -> bool {
        self.at("<") && self.peek_at(1).is("-") && self.peek_at(1).start == self.peek().end()
    }

    /// Takes the `<-` or `with` between a key and its value.
    pub(super) fn eat_map_arrow(&mut self) -> bool {
        self.eat("with") || (self.at_map_arrow() && self.eat("<") && self.eat("-"))
    }

    fn unary(&mut self) -> Parsed<Syntax> {
        let start = self.peek().start;
        let form = if self.eat("not") {
            Form::Not
        } else if self.eat("-") {
            Form::Negate
        } else {
            return self.postfix();
        };
        let operand = self.nested(Self::unary)?;
        self.since(start, form(operand))
    }

    fn postfix(&mut self) -> Parsed<Syntax> {
        let start = self.peek().start;
        let mut source = self.primary()?;
        loop {
            let token = self.peek();
            source = match token.text {
                "." | "?." => self.dot(start, source)?,
                "->" | "?->" => self.arrow(start, source)?,
                "@" => {
                    self.eat_at_pre()?;
                    self.since(start, Form::AtPre(source))?
                }
                "^" => {
                    let message = "message expressions (`^` and `^^`) are not supported";
                    let help = String::from("draw the calls that a method must make as a sequence diagram");
                    return Err(Diagnostic::error(token.span, message).with_help(help));
                }
                "[" if !token.starts_line => {
                    let message = "qualifiers and indexes in `[…]` are not supported";
                    let help = String::from("an element is `x->at(i)`, counted from 1");
                    return Err(Diagnostic::error(token.span, message).with_help(help));
                }
                "{" if !token.starts_line && may_be_type(&source) => {
                    let message = "object construction (`Type{…}`) is not supported";
                    let help = String::from("a check makes no objects: compare their members, or use `Tuple{a = 1}`");
                    return Err(Diagnostic::error(source.span.to(token.span), message).with_help(help));
                }
                _ => return Ok(source),
            };
        }
    }

    fn eat_at_pre(&mut self) -> Parsed<bool> {
        Ok(self.eat("@") && self.expect("pre").map(|_| true)?)
    }

    /// What may follow a name: `@pre`, and then arguments.
    pub(super) fn call(&mut self, start: usize, form: impl FnOnce(Option<Vec<Syntax>>) -> Form) -> Parsed<Syntax> {
        let at_pre = self.eat_at_pre()?;
        let is_call = !(self.by_line && self.peek().starts_line) && self.eat("(");
        let arguments = is_call.then(|| self.list(")", Self::expression)).transpose()?;
        let call = self.since(start, form(arguments))?;
        if at_pre { self.since(start, Form::AtPre(call)) } else { Ok(call) }
    }

    fn dot(&mut self, start: usize, source: Syntax) -> Parsed<Syntax> {
        let safe = self.advance().is("?.");
        let (mut qualifier, mut name) = (Vec::new(), self.name()?);
        while self.eat("::") {
            qualifier.push(replace(&mut name, self.name()?));
        }
        self.call(start, |arguments| Form::Dot(Navigation { source, qualifier, name, arguments, safe }))
    }

    fn arrow(&mut self, start: usize, source: Syntax) -> Parsed<Syntax> {
        let safe = self.advance().is("?->");
        let name = self.name()?;
        let (mut iterators, mut arguments) = (Iterators::default(), None);
        if self.eat("(") {
            iterators = self.iterators(name.as_str() == "iterate")?;
            arguments = Some(self.list(")", Self::expression)?);
        }
        self.since(
            start,
            Form::Arrow(Navigation { source, qualifier: Vec::new(), name, arguments, safe }, iterators.into()),
        )
    }

    /// Takes everything up to and with a `|`, if the arguments start with variables.
    fn iterators(&mut self, accumulates: bool) -> Parsed<Iterators> {
        let mut ahead = self.clone();
        let mut iterators = Iterators::default();
        while ahead.peek().is_name() {
            iterators.variables.push(ahead.variable()?);
            if !ahead.eat(",") {
                break;
            }
        }
        if iterators.variables.len() == 1 && ahead.eat_map_arrow() {
            iterators.companion = ahead.variable().ok();
        }
        if ahead.eat(";") {
            iterators.accumulator = Some(ahead.binding()?);
        } else if accumulates && ahead.at("=") {
            iterators.accumulator = Some(self.binding()?);
            iterators.variables.clear();
            return self.expect("|").map(|_| iterators);
        } else if !ahead.at("|") || iterators.variables.is_empty() {
            return Ok(Iterators::default());
        }
        *self = ahead;
        self.expect("|").map(|_| iterators)
    }

    fn variable(&mut self) -> Parsed<Variable> {
        Ok(Variable { name: self.name()?, ty: self.eat(":").then(|| self.type_syntax()).transpose()? })
    }

    /// `name : Type = value`, where the type may be left out.
    pub(super) fn binding(&mut self) -> Parsed<(Variable, Syntax)> {
        let variable = self.variable()?;
        self.expect("=")?;
        Ok((variable, self.expression_with(self.by_line, false)?))
    }
}

/// Whether it ends in a name with a capital, as `Money`, `shop::Money` and `shop.Money` do.
fn may_be_type(syntax: &Syntax) -> bool {
    let name = match &*syntax.form {
        Form::Name { path, arguments: None, .. } => path.last(),
        Form::Dot(Navigation { name, arguments: None, .. }) => Some(name),
        _ => None,
    };
    name.is_some_and(|name| name.text.starts_with(char::is_uppercase))
}
