//! From a document's text to an outline of its contracts.

use base::limits::Limits;
use base::source::{Files, Includes, Source, Text};
use compile::Program;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::model::Models;
use crate::model::contract::{ClauseKind, Contract, Signature, Subject};
use crate::{Reading, read};

struct Folder<'a>(&'a [(&'a str, &'a str)]);

impl Includes for Folder<'_> {
    fn resolve(&mut self, _from: &str, path: &str) -> Result<Source, String> {
        let found = self.0.iter().find(|(name, _)| *name == path);
        found.map(|&(name, text)| Source::new(name, text)).ok_or_else(|| "there is no such file".into())
    }
}

/// A line for each context, clause and definition, and then for each diagnostic.
fn outline_of(folder: &[(&str, &str)]) -> Vec<String> {
    let (limits, mut files, mut diagnostics, mut includes) =
        (Limits::default(), Files::default(), Vec::new(), Folder(folder));
    let mut reading = Reading {
        limits: &limits,
        includes: &mut includes,
        files: &mut files,
        models: Models::default(),
        diagnostics: &mut diagnostics,
    };
    folder.iter().for_each(|&(name, text)| read(&Source::new(name, text), &mut reading));
    let mut lines: Vec<String> = reading.models.contracts.iter().flat_map(contract).collect();
    lines.extend(diagnostics.iter().map(|found| format!("{}: {}", files.locate(found.span).line, found.message)));
    lines
}

fn outline(text: &str) -> Vec<String> {
    outline_of(&[("a.ocl", text)])
}

fn contract(contract: &Contract) -> Vec<String> {
    let mut heading = match &contract.subject {
        Subject::Class => contract.ty.text.clone(),
        Subject::Operation(operation) => format!("{} {}", contract.ty.text, signature(operation)),
        Subject::Property(name) => format!("{} {}", contract.ty.text, name.text),
    };
    heading.extend(contract.self_name.iter().map(|name| format!(" as {}", name.text)));
    heading.extend(contract.except.iter().map(|ty| format!(" -{}", ty.text)));
    heading.extend(contract.imports.iter().map(|import| format!(" +{import}")));
    let clauses = contract.clauses.iter().map(|clause| {
        let kind = if let ClauseKind::Throws(ty) = &clause.kind { ty.as_str() } else { clause.kind.noun() };
        let name = clause.name.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
        format!("{kind}{name}: {}", clause.expression.text)
    });
    let definitions =
        contract.definitions.iter().map(|one| format!("def {} = {}", signature(&one.signature), one.expression.text));
    [heading].into_iter().chain(clauses).chain(definitions).collect()
}

fn signature(signature: &Signature) -> String {
    let text = |text: &Option<Text>| text.as_ref().map_or("_", Text::as_str).to_string();
    let parameters = signature.parameters.iter().map(|one| format!("{}:{}", text(&one.name), text(&one.ty)));
    let parameters: Vec<String> = parameters.chain(signature.is_open.then(|| "..".into())).collect();
    format!("{}({}):{}", signature.name.text, parameters.join(" "), text(&signature.result))
}

#[test]
fn a_complete_document() {
    let text = "import java.time.*; import m : 'model.ecore'
        package m::shop
        context c : Cart except Frozen, *Stub inv: c.open inv small('too ' + 'big'): size < 9 -- inv no: x
          def: total : Integer = items.price->sum()
          static def twice: double(n : Integer) : Integer = 2 * n
        context Cart::add(in item : Item, tags : Set(String)) :
          pre: item <> null /* post: no */ and 'pre: no' <> ''
          post _'grew': size = size@pre + 1
          throws java::io::IOException same: size = size@pre
        context Cart::size : Integer init: 0 derive: items->size()
        context Cart::open init: true
        endpackage
        context m::a::B$C::size(..) body: 0";
    let expected = [
        "Cart as c -Frozen -*Stub +shop.* +java.time.*",
        "invariant: c.open",
        "invariant small: size < 9",
        "def total():Integer = items.price->sum()",
        "def double(n:Integer):Integer = 2 * n",
        "Cart add(item:Item tags:Set(String)):_ +shop.* +java.time.*",
        "precondition: item <> null /* post: no */ and 'pre: no' <> ''",
        "postcondition grew: size = size@pre + 1",
        "java.io.IOException same: size = size@pre",
        "Cart size +shop.* +java.time.*",
        "initial value: 0",
        "derivation: items->size()",
        "Cart open +shop.* +java.time.*",
        "initial value: true",
        "a.B$C size(..):_ +java.time.*",
        "body: 0",
    ];
    assert_eq!(outline(text), expected);
}

#[test]
fn the_terse_layout_has_a_clause_on_each_line() {
    let text = "Class Tank\nInv: level >= 0\n     (level <= top)\n     level > 0 implies\n       wet\n       and heavy\n\n\
                Tank::fill(final int[] amounts, Map<String, List<Tap>> taps, String... why):void\n\
                Pre: if a\n     then b else c endif\n     Rules::allow(self)\nPost: not empty()\n\
                Tank::drain(long, x)\nPost: level\n  - 1 < 0";
    let expected = [
        "Tank",
        "invariant: level >= 0",
        "invariant: (level <= top)",
        "invariant: level > 0 implies\n       wet\n       and heavy",
        "Tank fill(amounts:int[] taps:Map<String, List<Tap>> why:String...):void",
        "precondition: if a\n     then b else c endif",
        "precondition: Rules::allow(self)",
        "postcondition: not empty()",
        "Tank drain(_:long x:_):_",
        "postcondition: level\n  - 1 < 0",
    ];
    assert_eq!(outline(text), expected);
}

#[test]
fn keywords_are_names_inside_expressions() {
    let text = "context Context\ninv init: context <> null and body = init\ninv: let body : Post = post in x = context\n\
                context Post::next(body : Body) : Post\npost: all->forAll(pre : Post | pre.inv) and x = library\n\
                pre: Class::of(x) = def";
    let expected = [
        "Context",
        "invariant init: context <> null and body = init",
        "invariant: let body : Post = post in x = context",
        "Post next(body:Body):Post",
        "postcondition: all->forAll(pre : Post | pre.inv) and x = library",
        "precondition: Class::of(x) = def",
    ];
    assert_eq!(outline(text), expected);
}

#[test]
fn patterns_and_generic_types_are_contexts() {
    let text = "context *Repository::save(x) pre: x\ncontext @Entity inv: y\ncontext a.b.* inv: z\ncontext Box<T>::put(T x) pre: x";
    let headings: Vec<String> = outline(text).into_iter().step_by(2).collect();
    assert_eq!(headings, ["*Repository save(x:_):_", "@Entity", "a.b.*", "Box put(x:T):_"]);
}

#[test]
fn every_fault_in_a_file_is_reported() {
    let text = "inv: early\ncontext A\n  inv named x > 0\n  inv:\n  inv: x >\ncontext A::m(x : , y)\n  pre: 1 +\n\
                context m()\n  pre: true\ncontext A::m()\n  inv: true\n  post: a ! b\n  def: f(Integer) = 1\n\
                library 'x.oclstdlib'\n-- seqwatch: nonsense\ncontext A\n  pre: true\n/* open";
    let report = Program::compile(&[Source::new("a.ocl", text)]).report();
    let lines: Vec<usize> = report.diagnostics.iter().map(|found| found.location.line).collect();
    assert_eq!(lines, [1, 3, 4, 5, 6, 8, 11, 12, 13, 14, 15, 17, 18], "{:#?}", report.diagnostics);
    assert_eq!(outline("contxt A\n inv: a\n inv: b"), ["1: expected `context`, found `contxt`"]);
    let unclosed = outline("context A\n inv: a = 'x\n inv: b = 'y'");
    assert_eq!(unclosed.last().map(String::as_str), Some("2: this quote is not closed on its line"));
    assert_eq!(outline("-- only words"), ["1: nothing to check: there is no context"]);
}

#[test]
fn a_file_is_read_once_however_often_it_is_included() {
    let folder =
        [("a.ocl", "include 'b.ocl' import 'c.ocl' context A inv: a"), ("b.ocl", "import 'a.ocl' context B inv: b")];
    let expected = ["B", "invariant: b", "A", "invariant: a", "1: cannot include `c.ocl`: there is no such file"];
    assert_eq!(outline_of(&folder), expected);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_spec_or_a_diagnostic(words in prop::collection::vec(prop::sample::select(&[
        "context", "Class", "A", "::", "m", "(", ")", ":", "inv", "Pre", "post", "throws", "def", "static", "=", "\n",
        "'", "_'", "é", "--", "/*", "*", "@", "<", "..", ",", "except", "package", "import", "derive", "body", ";", "if",
    ][..]), 1..24), blank in prop::sample::select(&[" ", ""][..])) {
        let text = format!("context A::m(){blank}{}", words.join(blank));
        let report = Program::compile(&[Source::new("a.ocl", text)]).report();
        prop_assert!(!report.specs.is_empty() || !report.diagnostics.is_empty());
    }
}
