//! The grammar of the statements in monitoring blocks and transition effects.

use base::source::Text;

use super::{Parsed, Parser, Syntax, Variable};

#[derive(Clone, Debug, PartialEq)]
pub struct Statement(pub StatementForm);

#[derive(Clone, Debug, PartialEq)]
pub enum StatementForm {
    Assign(Text, Syntax),
    Let(Variable, Syntax),
    If(Syntax, Vec<Statement>, Vec<Statement>),
    For(Text, Syntax, Vec<Statement>),
    Assert(Syntax),
    Print(Vec<Syntax>),
    Signal(Text),
    Stop,
    /// `notify` or `notifyAll`, for test generation.
    Notify {
        all: bool,
    },
}

impl Parser<'_> {
    /// Stops at the end of the text or of the enclosing statement's part.
    pub fn statements(&mut self) -> Parsed<Vec<Statement>> {
        let ends =
            |parser: &Self| parser.at_end() || ["else", "elseif", "endif", "endfor"].contains(&parser.peek().text);
        let mut statements = Vec::new();
        loop {
            while self.eat(";") {}
            if ends(self) {
                return Ok(statements);
            }
            statements.push(Statement(self.nested(Self::statement)?));
            if !(ends(self) || self.at(";") || self.peek().starts_line) {
                return Err(self.expected("`;` or a new line"));
            }
        }
    }

    fn statement(&mut self) -> Parsed<StatementForm> {
        if self.peek_at(1).is(":=") {
            let name = self.name()?;
            self.advance();
            return Ok(StatementForm::Assign(name, self.line_expression()?));
        }
        if self.eat("let") {
            self.by_line = true;
            self.binding().map(|(variable, value)| StatementForm::Let(variable, value))
        } else if self.eat("if") {
            self.branches()
        } else if self.eat("for") {
            self.for_each()
        } else if self.eat("assert") {
            self.line_expression().map(StatementForm::Assert)
        } else if self.eat("print") {
            let mut parts = vec![self.line_expression()?];
            while self.eat(",") {
                parts.push(self.line_expression()?);
            }
            Ok(StatementForm::Print(parts))
        } else if self.eat("signal") {
            self.name().map(StatementForm::Signal)
        } else if self.eat("stop") {
            Ok(StatementForm::Stop)
        } else if self.at("notify") || self.at("notifyAll") {
            let all = self.advance().is("notifyAll");
            if self.eat("(") {
                self.expect(")")?;
            }
            Ok(StatementForm::Notify { all })
        } else {
            let help =
                "a statement is `x := …`, or starts with `let`, `if`, `for`, `assert`, `print`, `signal` or `stop`";
            Err(self.expected("a statement").with_help(String::from(help)))
        }
    }

    /// What follows `if` or `elseif`.
    fn branches(&mut self) -> Parsed<StatementForm> {
        let condition = self.expression()?;
        self.expect("then")?;
        let then = self.statements()?;
        if self.eat("elseif") {
            return Ok(StatementForm::If(condition, then, vec![Statement(self.nested(Self::branches)?)]));
        }
        let otherwise = if self.eat("else") { self.statements()? } else { Vec::new() };
        self.expect("endif").map(|_| StatementForm::If(condition, then, otherwise))
    }

    fn for_each(&mut self) -> Parsed<StatementForm> {
        let name = self.name()?;
        self.expect("in")?;
        let source = self.expression()?;
        self.expect("do")?;
        let body = self.statements()?;
        self.expect("endfor").map(|_| StatementForm::For(name, source, body))
    }
}
