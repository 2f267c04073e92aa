//! A program in memory, and the steps that a monitor takes with an expression.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use base::event::{Datum, Object, ObjectId};
use base::host::{Answer, Host, Question};
use base::limits::Limits;
use base::names::{Imports, SpecId, TypeNames};
use base::platform::Java;
use base::problems::Problems;
use base::source::{Files, Span, Text};
use base::table::TypeTable;

use super::shop;
use crate::{Definition, Env, Expr, Fault, FaultKind, Library, Resolver, Scope, Unit, Value};

pub struct World {
    pub resolver: Arc<Resolver>,
    /// What declaring classes has brought to light.
    pub problems: RefCell<Problems>,
    pub objects: Vec<Object>,
    /// By object, 0 for statics, and then by the name of a field or of a query without arguments.
    pub members: HashMap<u64, HashMap<String, Datum>>,
    pub contents: HashMap<u64, Vec<Datum>>,
    pub questions: usize,
    pub copies: usize,
}

impl World {
    pub fn create(&mut self, class: &str, members: &[(&str, Datum)], contents: &[Datum]) -> Datum {
        let id = self.objects.len() as u64 + 1;
        let object = Object { id: ObjectId(id), ty: self.resolver.find(class).expect("a declared class") };
        self.objects.push(object);
        self.members.insert(id, members.iter().map(|(name, value)| (name.to_string(), value.clone())).collect());
        self.contents.insert(id, contents.to_vec());
        Datum::Object(object)
    }

    pub fn set(&mut self, object: u64, name: &str, value: Datum) {
        self.members.entry(object).or_default().insert(name.into(), value);
    }

    fn member(&self, object: u64, name: &str) -> Answer {
        self.members[&object].get(name).cloned().map_or(Answer::NotRecorded, Answer::Value)
    }

    /// Objects with a `name` are equal by it.
    fn key(&self, object: Object) -> String {
        self.members[&object.id.0].get("name").map_or(format!("{}", object.id.0), |name| format!("{name:?}"))
    }
}

impl Host for World {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        self.questions += 1;
        match *question {
            Question::Field { object, field } => {
                self.member(object.map_or(0, |it| it.id.0), &self.resolver.field(field).name)
            }
            Question::Query { receiver, method, arguments } => {
                let decl = self.resolver.method(method);
                let id = if let Datum::Object(object) = receiver { object.id.0 } else { 0 };
                match (decl.name.as_str(), arguments) {
                    ("size", []) => Answer::Value(shop::int(self.contents[&id].len() as i64)),
                    ("get", [Datum::Int(at, _)]) => self.contents[&id]
                        .get(*at as usize)
                        .cloned()
                        .map_or(Answer::Failed("out of bounds".into()), Answer::Value),
                    ("explode", []) => Answer::Failed("it threw IllegalStateException".into()),
                    ("pick", [argument]) => {
                        Answer::Value(shop::text(&format!("{} {argument:?}", decl.parameters[0].name)))
                    }
                    ("compareTo", [Datum::Object(other)]) => Answer::Value(shop::int(id as i64 - other.id.0 as i64)),
                    (name, _) => self.member(id, name),
                }
            }
            Question::Equals(a, b) => Answer::Value(Datum::Bool(self.key(a) == self.key(b))),
            Question::Hash(object) => Answer::Value(shop::int(Value::from(self.key(object)).fingerprint() as i64)),
            Question::Contents { object, limit } if self.resolver.type_label(object.ty) == "Endless" => {
                Answer::Values(vec![Datum::Null; limit])
            }
            Question::Contents { object, .. } => {
                self.copies += 1;
                Answer::Values(self.contents[&object.id.0].clone())
            }
            Question::Instances { ty, .. } => Answer::Values(
                self.objects
                    .iter()
                    .filter(|it| self.resolver.is_subtype(it.ty, ty))
                    .map(|&it| Datum::Object(it))
                    .collect(),
            ),
            _ => Answer::Failed("no such class".into()),
        }
    }
}

/// The shop, with something compiled in the context of its cart. The slots are `self`, `n` and `result`.
pub struct Bench<T> {
    pub world: World,
    pub compiled: T,
    pub slots: Vec<Value>,
}

pub fn bench<T>(
    source: &str,
    compile: impl FnOnce(&Text, &mut Scope, &mut Unit<'_>) -> Option<T>,
) -> Result<Bench<T>, String> {
    let mut files = Files::default();
    let span = Span::new(files.add("test.ocl".into(), source.into()), 0..source.len());
    let (limits, mut names, mut library) = (Limits::default(), TypeNames::new(&Java), Library::default());
    let mut unit = Unit { limits: &limits, diagnostics: &mut Vec::new(), names: &mut names, library: &mut library };
    let mut scope = Scope::new(SpecId(0), Imports::default());
    scope.context = Some(unit.names.intern("Cart", &scope.imports, scope.spec, span));
    scope.allows_pre = true;
    scope.declare_self();
    scope.declare("n", None);
    scope.declare_at_exit("result", None);
    for (name, parameter, body) in shop::DEFINITIONS {
        let text = |words: &str| Text::new(words, Span::default());
        let parameters = parameter.map(|name| [(text(name), None)]);
        let body = &crate::parse_expression(&text(body), 64).expect("a definition that parses");
        let parameters = parameters.as_ref().map(|it| &it[..]);
        crate::define(&Definition { name: &text(name), parameters, result: None, body }, &scope, unit.reborrow());
    }
    let Some(compiled) = compile(&Text::new(source, span), &mut scope, &mut unit) else {
        return Err(format!("error: {}", unit.diagnostics[0].message));
    };
    let types = Arc::new(TypeTable::new(Arc::new(names), Default::default()));
    let mut world = World {
        resolver: Arc::new(Resolver::new(types, Arc::new(library), limits)),
        problems: RefCell::default(),
        objects: Vec::new(),
        members: HashMap::new(),
        contents: HashMap::new(),
        questions: 0,
        copies: 0,
    };
    let mut slots = vec![shop::open(&mut world).into(), 2i64.into(), Value::Unknown];
    slots.resize(scope.slot_count(), Value::Null);
    Ok(Bench { world, compiled, slots })
}

pub fn expression(source: &str) -> Result<Bench<Expr>, String> {
    bench(source, |text, scope, unit| {
        let syntax = crate::parse_expression(text, 64).map_err(|error| unit.diagnostics.push(error)).ok()?;
        crate::compile(&syntax, scope, unit.reborrow())
    })
}

impl<T> Bench<T> {
    pub fn with_env<R>(&mut self, work: impl FnOnce(Env<'_>, &T, &mut [Value]) -> R) -> R {
        let resolver = self.world.resolver.clone();
        work(Env::new(&resolver, &mut self.world), &self.compiled, &mut self.slots)
    }
}

impl Bench<Expr> {
    /// Takes `@pre`, lets the program make its change, and gives the outcome.
    pub fn around(&mut self, change: impl FnOnce(&mut World) -> Value) -> String {
        let mut captured = Vec::new();
        self.with_env(|mut env, expr, slots| env.capture(expr, slots, &mut captured));
        assert_eq!(captured.len(), self.compiled.captures());
        self.slots[2] = change(&mut self.world);
        self.with_env(|env, expr, slots| {
            let mut env = env.with_pre(&captured);
            env.evaluate(expr, slots).map_or_else(|fault| describe(&fault), |value| env.show(&value))
        })
    }
}

pub fn describe(fault: &Fault) -> String {
    let kind = match fault.kind() {
        FaultKind::Invalid => "invalid",
        FaultKind::NotRecorded => "inconclusive",
        FaultKind::Limit => "limit",
    };
    format!("{kind}: {}", fault.message())
}

/// What an expression gives in the shop.
pub fn outcome(source: &str) -> String {
    expression(source).map_or_else(|error| error, |mut bench| bench.around(|_| Value::Null))
}
