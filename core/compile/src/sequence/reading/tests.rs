//! How labels and heads are read, given a few classes.

use std::sync::Arc;

use base::source::Source;
use base::table::{Outline, Survey};
use base::types::{MethodDecl, MethodKind, Origin, TypeKind, TypeRef, ValueKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use report::{Code, Mode};

use crate::Program;
use crate::sequence::graph::{Kind, Origin as Sender};

/// A method is its name and its parameters' types. One with a `;` is abstract.
fn class(name: &str, origin: Origin, supertypes: &[&str], methods: &[&str]) -> Outline {
    let method = |text: &&str| {
        let mut words = text.trim_end_matches(';').split(' ');
        let name = String::from(words.next().unwrap());
        let kind = if name == "new" { MethodKind::Constructor } else { MethodKind::Instance };
        let parameters = words.map(|ty| TypeRef::new(ty, ValueKind::Object)).collect();
        let mut method = MethodDecl::new(name, kind, parameters, TypeRef::default());
        method.is_abstract = text.ends_with(';');
        method
    };
    let mut outline = Outline::default();
    (outline.decl.name, outline.decl.origin) = (name.into(), origin);
    outline.decl.methods = methods.iter().map(method).collect();
    if !methods.is_empty() && methods.iter().all(|method| method.ends_with(';')) {
        outline.decl.kind = TypeKind::Interface;
    }
    outline.supertypes = supertypes.iter().map(|&name| name.into()).collect();
    outline.calls = Some(["book".into()].into_iter().filter(|_| name == "shop.Shop").collect());
    outline
}

fn read(body: &str) -> Arc<Program> {
    compile(Source::new("test.puml", format!("@startuml\n{body}\n@enduml")))
}

fn compile(source: Source) -> Arc<Program> {
    let program = Arc::new(Program::compile(&[source]));
    let mut survey = Survey::of(program.class_names().clone());
    let object = ["java.lang.Object"];
    let ledger = ["new", "book int", "book java.lang.String", "bookAll java.lang.Object[]", "close", "findEntry int"];
    let mut cached = class("shop.CachedStore", Origin::Program, &["shop.BaseStore"], &["save int", "load int"]);
    cached.calls_super.insert("save".into());
    [
        class("java.lang.Object", Origin::Platform, &[], &["notify"]),
        class("shop.Shop", Origin::Program, &object, &["order int", "done", "book int"]),
        class("shop.Ledger", Origin::Program, &object, &ledger),
        class("shop.User", Origin::Program, &object, &["rename java.lang.String"]),
        class("shop.Store", Origin::Program, &[], &["save int;", "load int;"]),
        class("shop.BaseStore", Origin::Program, &["shop.Store"], &["new int", "save int", "load int", "flushAll"]),
        cached,
        class("lib.client.Request", Origin::Library, &object, &["send"]),
        class("lib.server.Request", Origin::Library, &object, &["accept"]),
    ]
    .into_iter()
    .for_each(|outline| survey.add(outline));
    program.read_with(survey)
}

/// What follows a first call to `Shop`, with a word for each node that is an arrow or a fragment.
fn reading(arrows: &str) -> String {
    let program = read(&format!("[-> Shop : order(item)\n{arrows}"));
    let (specs, diagram) = (&program.0.sequences, &program.0.sequences.diagrams[0]);
    let word = |kind: &Kind| match kind {
        &Kind::Call(id) => Some(format!("{}", specs.messages[id].signature)),
        Kind::Return(_) => Some("return".into()),
        Kind::Continuation(..) => Some("continues".into()),
        Kind::Loop(_) => Some("loop".into()),
        Kind::Choice(branches) if branches.len() > 1 => Some("opt".into()),
        _ => None,
    };
    let nodes = specs.nodes[1..].iter().filter_map(|node| word(&node.kind));
    let stale = diagram.stale.iter().map(|found| format!("stale {}", program.0.files.slice(found.span)));
    Vec::from_iter(nodes.chain(stale)).join(", ")
}

#[track_caller]
fn labels(cases: &[(&str, &str)]) {
    for (label, meant) in cases {
        assert_eq!(reading(&format!("Shop -> Ledger : {label}")), *meant, "{label}");
    }
}

fn warnings(body: &str, code: Code) -> Vec<String> {
    let found = read(body).report().diagnostics.into_iter().filter(|found| found.code == code);
    found.map(|found| found.message).collect()
}

#[test]
fn finds_the_call_in_whatever_is_around_it() {
    for label in [
        "book(item)",
        "ledger.book(item)",
        "books.book(item)",
        "2 book(item)",
        "(2) book(item)",
        "1.2a: book(item)",
        "\u{2461} book(item)",
        "@Transactional(readOnly = false) book(item)",
        "<<book(item)>>",
        "\u{ab}sync\u{bb} book(item)",
        "book(item)\\nrecords the sale",
        "book(item) // see ADR 7",
        "book(item) -> Entry",
        "entry = book(item)",
        "Entry entry := book(item)",
        "+ book(item) : void",
        "Calls book(item)",
        "record the sale: book(item)",
        "Book(item)",
        "book(item).andThen(x)",
        "book(Receipt receipt)",
    ] {
        assert_eq!(reading(&format!("Shop -> Ledger : {label}")), "book(_)", "{label}");
    }
}

#[test]
fn a_name_is_a_call_of_any_overload_if_the_receiver_has_it() {
    labels(&[
        ("book", "book(..)"),
        ("3. book", "book(..)"),
        ("book (twice checked)", "book(..)"),
        ("book\\nrecords the sale", "book(..)"),
        ("ledger.book", "book(..)"),
        ("calls book", "book(..)"),
        ("find\\nEntry", "findEntry(..)"),
        ("bookAll(a, b, c)", "bookAll(..)"),
    ]);
}

#[test]
fn a_java_signature_picks_its_overload_and_draws_no_exception() {
    labels(&[
        ("void book(int item)", "book(int)"),
        ("public Entry book(final String item) throws Full", "book(String)"),
    ]);
}

#[test]
fn a_condition_or_a_repetition_in_a_label_is_a_fragment() {
    labels(&[
        ("[is paid] book(item)", "opt, book(_)"),
        ("book(item) if it is paid", "opt, book(_)"),
        ("* book(item)", "loop, book(_)"),
        ("for each item: book(item)", "loop, book(_)"),
    ]);
}

#[test]
fn prose_stays_prose() {
    for label in [
        "",
        "celebrate",
        "notify",
        "book the sale",
        "does not call book(item)",
        "book(item) is never called here",
        "book (not here)",
        "Stock.book(item)",
        "OrderPlaced",
        "GET /ledger/{id}",
        "<s>book(item)</s>",
        "Reads entries(all)",
    ] {
        assert_eq!(reading(&format!("Shop -> Ledger : {label}")), "", "{label}");
    }
    assert_eq!(reading("Shop ->x Ledger : book(item)\nShop -> Shop : helper.done()"), "");
}

#[test]
fn what_reads_as_a_call_of_a_missing_method_is_stale() {
    labels(&[
        ("bookSale", "stale bookSale"),
        ("post(item)", "stale post"),
        ("void post(int item)", "stale post"),
        ("book(item, price)", "stale book"),
    ]);
    assert_eq!(reading("Shop -> Ledger : book\nShop -> Ledger : celebrate"), "book(..), stale celebrate");
    assert_eq!(reading("Shop -> Ledger : book\nShop -> Ledger : cheer\nShop -> Ledger : celebrate"), "book(..)");
    assert_eq!(reading("Shop -> Store : flushAll"), "flushAll(..)");
    assert_eq!(reading("Shop -> Bank : pay(x)"), "pay(_)");
    assert_eq!(reading("Shop -> Bank : void pay(int x)"), "pay(_)");
    assert_eq!(reading("Shop -> Ledger : post(x)\nShop -> Bank : pay(x)"), "stale post, stale pay");
}

#[test]
fn a_name_that_was_an_argument_or_a_result_is_a_value() {
    assert_eq!(reading("Shop -> Ledger : book(lastItem)\nShop -> Shop : lastItem"), "book(_)");
    assert_eq!(reading("Shop -> Ledger : close()\nLedger --> Shop : oldSum\nShop -> Shop : oldSum"), "close(), return");
}

#[test]
fn calls_on_dashed_arrows_do_not_answer_each_other() {
    assert_eq!(reading("Shop --> Shop : done()\nShop --> Shop : book(item)"), "done(), book(_)");
    assert_eq!(reading("Shop --> Shop : keepData(item)"), "stale keepData");
}

#[test]
fn an_outsider_that_is_called_back_still_starts_the_scenario() {
    let program = read("UI -> Shop : order(item)\nShop -> UI : show(order)");
    assert_eq!(program.0.sequences.messages[0].origin, Sender::Anyone);
    assert_eq!(program.0.sequences.diagrams[0].stale[0].message, "there is no class `UI`");
}

#[test]
fn tells_returns_from_calls_by_what_is_open() {
    let after_book = |arrows: &str| reading(&format!("Shop -> Ledger : book(item)\n{arrows}"));
    assert_eq!(reading("Shop --> Ledger : book(item)"), "book(_)");
    assert_eq!(after_book("Ledger -> Shop : newEntry"), "book(_), return");
    assert_eq!(after_book("Ledger -> Shop : done"), "book(_), done(..)");
    assert_eq!(after_book("Ledger --> Shop : done()"), "book(_), return");
    // The call may have returned or be calling back, so neither is demanded.
    assert_eq!(after_book("Ledger -> Shop : calls back\nShop -> Ledger : close()"), "book(_), close()");
}

#[test]
fn reads_every_way_to_draw_a_creation() {
    for arrows in [
        "create Ledger\nShop -> Ledger",
        "Shop -> Ledger ** : opens it",
        "Shop -> Ledger ** : create(year)",
        "Shop --> Ledger : <<create>>",
        "Shop -> Ledger : new",
        "Shop -> Ledger : create",
        "Shop -> Ledger : new Ledger",
        "Shop -> Ledger : Ledger",
    ] {
        assert_eq!(reading(arrows), "new(..)", "{arrows}");
    }
    let program = read("[-> Shop : order(item)\nShop -> Store : new BaseStore(size)");
    assert_eq!(program.0.names.get(program.0.sequences.messages[1].made.unwrap()).text, "BaseStore");
    assert_eq!(reading("Shop -> Bank ** : create"), "");
}

#[test]
fn finds_the_class_in_a_head() {
    for head in [
        "\"Led\\nger\" as l",
        "\"Ledger\\n(JPA)\" as l",
        "\"@Repository\\nLedger\" as l",
        "\"main: Ledger [db]\" as l",
        "\"the Ledger\" as l",
        "\"Primary_Ledger\" as l",
        "l <<Ledger>>",
        "\"ledger\" as l",
    ] {
        assert_eq!(reading(&format!("participant {head}\nShop -> l : book")), "book(..)", "{head}");
    }
    assert_eq!(reading("participant \"{Name}Ledger\" as l\nShop -> l : book"), "");
    assert_eq!(reading("participant \"Ledger Service\" as l\nShop -> l : closeAll"), "");
}

#[test]
fn of_two_classes_with_one_name_takes_the_one_that_has_the_methods() {
    for (method, package) in [("send", "client"), ("accept", "server")] {
        let program = read(&format!("[-> Request : {method}"));
        let name = program.0.names.get(program.0.sequences.diagrams[0].lifelines[0].ty.unwrap());
        assert_eq!(name.candidates().next().unwrap().1, format!("lib.{package}.Request"));
    }
}

#[test]
fn a_sender_that_is_no_class_or_makes_no_such_call_is_anyone() {
    let sender = |body: &str| read(body).0.sequences.messages[0].origin;
    assert_eq!(sender("Client -> Ledger : book(item)"), Sender::Anyone);
    assert_eq!(sender("User -> Ledger : book(item)"), Sender::Direct(0));
    let picture =
        compile(Source::new("test.puml", "@startuml\nUser -> Ledger : book(item)\n@enduml").found_in_folder());
    assert_eq!(picture.0.sequences.messages[0].origin, Sender::Anyone);
    assert!(picture.report().diagnostics[0].message.ends_with("or any caller"));
    assert_eq!(sender("Shop -> Ledger : book(item)"), Sender::Direct(0));
    assert_eq!(sender("group neg\nClient -> Ledger : book(item)\nend"), Sender::Direct(0));
}

#[test]
fn a_call_that_is_passed_on_within_one_object_is_continued() {
    assert_eq!(reading("Shop -> Store : save\nStore -> BaseStore : save"), "save(..), continues");
    assert_eq!(reading("Shop -> CachedStore : save\nCachedStore -> BaseStore : save"), "save(..), continues");
    // `load` does not call `super`, and an interface has no code, so these go to another object.
    assert_eq!(reading("Shop -> CachedStore : load\nCachedStore -> BaseStore : load"), "load(..), load(..)");
    assert_eq!(reading("Shop -> CachedStore : save\nCachedStore -> Store : save"), "save(..), save(..)");
    let heads = "participant \"outer: Store\" as o\nparticipant \"inner: BaseStore\" as i";
    assert_eq!(reading(&format!("{heads}\nShop -> o : save\no -> i : save")), "save(..), save(..)");
}

#[test]
fn a_label_that_could_mean_two_things_is_warned_of_with_both() {
    for (arrows, both) in [
        ("Shop -> Ledger : book(item) or close()", "a call of `book` or of `close`"),
        ("Shop -> Ledger : waits for close()", "prose, or a call of `close`"),
        ("Shop -> Ledger : close()\nLedger --> Shop : done()", "the return of the open call, or a call of `done`"),
        ("Shop -> Ledger ** : close()", "a creation, or a call of `close`"),
    ] {
        let found = warnings(&format!("[-> Shop : order(item)\n{arrows}"), Code::Reading);
        assert!(matches!(&found[..], [one] if one.ends_with(both)), "{arrows}: {found:?}");
        let all = read(&format!("[-> Shop : order(item)\n{arrows}")).report().diagnostics;
        assert_eq!(all.len(), 1, "{arrows}: {all:#?}");
    }
}

#[test]
fn what_only_looks_like_a_check_is_warned_of() {
    for (arrows, what) in [
        ("loop at most 3 times per shop\nShop -> Ledger : close()\nend", "bound is in words"),
        ("Shop -> Ledger : answers within 2 s", "duration"),
        ("note over Shop : {< 200ms}", "duration"),
        ("Shop -> Ledger : close() return ?x", "remark"),
        ("Shop -> Ledger : [DB] close()", "condition is not checked"),
        ("Shop -> Ledger : close()\nLedger --> Shop : false", "`false` here stands for any value"),
        ("Shop -> Bank : payOut", "no class `Bank`"),
        ("' seqwatch ignore ledger.close()", "no colon"),
    ] {
        let found = warnings(&format!("[-> Shop : order(item)\n{arrows}"), Code::Unchecked);
        assert!(matches!(&found[..], [one] if one.contains(what)), "{arrows}: {found:?}");
    }
    let calm = "[-> Shop : order(item)\nloop for each of the 3 shops\nShop -> Ledger : sleeps 5 s\nend";
    assert_eq!(warnings(calm, Code::Unchecked), [""; 0]);
}

#[test]
fn a_literal_in_the_first_message_makes_an_example() {
    for (body, mode) in [
        ("[-> Shop : order(7)", Mode::Example),
        ("[-> Shop : order(item = \"tea\")", Mode::Example),
        ("[-> Shop : order(new Item(7))", Mode::Example),
        ("[-> Shop : order(Item.TEA)", Mode::Example),
        ("actor Ann\nAnn -> UI : types \"buy tea\"\nUI -> Shop : order(item)", Mode::Example),
        ("' seqwatch: example\n[-> Shop : order(item)", Mode::Example),
        ("[-> Shop : order(item)\nShop -> Ledger : book(7)", Mode::Rule),
        ("[-> Shop : order(=7)", Mode::Rule),
        ("actor Ann\nAnn -> UI : presses \"Pay\"\nUI -> Shop : order(?item)", Mode::Rule),
        ("' seqwatch: rule\n' seqwatch: example\n[-> Shop : order(7)", Mode::Rule),
    ] {
        assert_eq!(read(body).report().specs[0].mode, Some(mode), "{body}");
    }
}

#[test]
fn says_so_where_an_example_is_not_what_its_author_may_have_meant() {
    let checks = warnings("[-> Shop : order(7)\nShop -> Ledger : book(=7)", Code::Reading);
    assert!(checks[0].contains("read as an example"), "{checks:?}");
    let forbids = warnings("' seqwatch: example\ngroup neg\nShop -> Ledger : close()\nend", Code::Reading);
    assert!(forbids[0].contains("cannot be an example"), "{forbids:?}");
}

#[test]
fn a_binding_may_have_a_number() {
    let program = read("[-> Shop : order(item)\nShop --> Ledger : (1) bind(null)");
    assert!(matches!(program.0.sequences.nodes[1].kind, Kind::Bind(..)) && !program.has_errors());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn any_label_is_counted_once(
        parts in proptest::collection::vec(
            proptest::sample::select(&[
                "book", "new", "Ledger", "(", ")", "<", ">", "<<", ">>", "\u{ab}", "\u{bb}", "[", "]", "*", "@", ".", " ", "\\n",
                "1", "\u{2460}", "\u{4e2d}", ":", "=", "\"", "'", ",", "void", "if", "-", "call",
            ][..]),
            0..9,
        ),
        arrow in proptest::sample::select(&["Shop -> Ledger", "Shop --> Ledger", "Shop -> Shop", "Shop -> Bank **"][..]),
    ) {
        let label = parts.concat();
        let program = read(&format!("participant \"{}\" as X\n[-> Shop : order(item)\n{arrow} : {label}", label.replace('"', "")));
        for (spec, diagram) in program.0.specs.iter().zip(&program.0.sequences.diagrams) {
            prop_assert_eq!((spec.drawn, spec.checked + spec.prose.len() + diagram.stale.len()), (2, 2));
        }
    }
}
