//! XMI as Papyrus writes it, and files that are refused.

use base::limits::Limits;
use base::source::{Source, Span, Text};

use super::outline::{Folder, Read};
use crate::model::contract::{Clause, Subject};
use crate::model::sequence::Item;

/// A model with a class `Till` that also holds `behaviours`, which start at line 12.
pub(super) fn model(behaviours: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML">
<packagedElement xmi:type="uml:CallEvent" xmi:id="onPay" operation="pay"/><packagedElement xmi:type="uml:Actor" xmi:id="User"/>
<packagedElement xmi:type="uml:Package" name="Design"><packagedElement xmi:type="uml:Package" name="com.shop">
<packagedElement xmi:type="uml:Class" xmi:id="Till" name="Till">
<ownedOperation xmi:id="pay" name="pay"><ownedParameter name="cents"/><ownedParameter direction="return"/></ownedOperation>
<ownedOperation xmi:id="log" name="log"><ownedParameter name="it" type="Till"/></ownedOperation>
<ownedOperation xmi:id="log2" name="log"><ownedParameter name="it"><type href="Types.uml#String"/></ownedParameter>
</ownedOperation>
<ownedOperation xmi:id="shut" name="shut"/>
<ownedAttribute xmi:id="till" name="till" type="Till"/><ownedAttribute xmi:id="user" name="user" type="User"/>
{behaviours}
</packagedElement></packagedElement></packagedElement></uml:Model>"#
    )
}

fn ocl(tag: &str, body: &str) -> String {
    format!(r#"<{tag} xmi:type="uml:OpaqueExpression"><language>OCL</language><body>{body}</body></{tag}>"#)
}

fn directives(read: &Read) -> Vec<&str> {
    read.diagrams[0].directives.iter().map(|directive| directive.as_str()).collect()
}

pub(super) fn interaction() -> String {
    let (argument, guard) = (ocl("argument", "1 &lt; 2"), ocl("specification", "till.open"));
    model(&format!(
        r#"<ownedBehavior xmi:type="uml:Interaction" name="Pay">
<message xmi:id="m1" name="Message1" sendEvent="s1" receiveEvent="r1" signature="pay">{argument}</message>
<message xmi:id="m2" name="&lt;&lt;indirect>> M" messageSort="asynchCall" sendEvent="s2" receiveEvent="r2" signature="log2"/>
<message xmi:id="m3" name="returns ?x" messageSort="reply" sendEvent="s3" receiveEvent="r3"/>
<ownedComment><body>seqwatch: name N&#10;seqwatch: var y = 1</body></ownedComment>
<ownedComment annotatedElement="m2" body="do: y := 2"/>
<lifeline xmi:id="a" represents="user"/><lifeline xmi:id="b" represents="till"/>
<fragment xmi:id="s1" covered="a"/><fragment xmi:id="r1" covered="b"/>
<fragment xmi:type="uml:BehaviorExecutionSpecification" covered="b" start="r1" finish="s3"/>
<fragment xmi:type="uml:CombinedFragment" interactionOperator="opt"><operand>
<guard xmi:type="uml:InteractionConstraint">{guard}</guard>
<fragment xmi:id="s2" covered="b"/><fragment xmi:id="r2" covered="b"/></operand></fragment>
<fragment xmi:id="s3" covered="b"/><fragment xmi:id="r3" covered="a"/>
</ownedBehavior>"#
    ))
}

#[test]
fn an_interaction_takes_its_types_and_calls_from_the_model() {
    let read = Read::file("a.uml", interaction());
    let expected = [
        "user -> till: pay(=1 < 2)",
        "+till",
        "opt: {till.open}",
        "till ->> till: <<indirect>> log(it: String)",
        "note(): do: y := 2",
        "end",
        "till --> user: returns ?x",
        "-till",
    ];
    assert_eq!(read.outline(), expected);
    assert_eq!(directives(&read), ["import com.shop.*", "name N", "var y = 1"]);
    let heads: Vec<_> = read.interaction().lifelines.iter().map(|line| (line.head.as_str(), line.is_actor)).collect();
    assert_eq!(heads, [("user", true), ("till: Till", false)]);
    let Item::Message(message) = &read.interaction().items[0] else { panic!("not a message") };
    let place = read.files.locate(message.label.span);
    assert_eq!((place.line, place.element.as_deref()), (13, Some("message `pay(=1 < 2)` (id m1)")));
}

pub(super) fn machine() -> String {
    let (guard, invariant) = (ocl("specification", "cents > 0"), ocl("specification", "total = 0"));
    model(&format!(
        r#"<ownedBehavior xmi:type="uml:StateMachine" name="Life"><region>
<subvertex xmi:type="uml:Pseudostate" xmi:id="i"/>
<subvertex xmi:type="uml:State" xmi:id="a" name="Idle" stateInvariant="v"><ownedRule xmi:id="v">{invariant}</ownedRule>
<entry xmi:type="uml:OpaqueBehavior"><body>n := 0</body></entry><exit><language>Java</language><body>n++;</body></exit></subvertex>
<subvertex xmi:type="uml:State" xmi:id="b" name="Busy" submachine="sub"><connection xmi:id="c" entry="in"/></subvertex>
<transition source="i" target="a" name="Start"/><transition source="b" target="a" name="shut"/>
<transition source="a" target="c" guard="g" name="T1"><trigger event="onPay"/><ownedRule xmi:id="g">{guard}</ownedRule></transition>
<transition source="b" target="b" kind="internal"><trigger event="onPay"/></transition>
</region></ownedBehavior>
<ownedBehavior xmi:type="uml:StateMachine" xmi:id="sub"><connectionPoint xmi:id="in" name="In" kind="entryPoint"/>
<region><subvertex xmi:type="uml:State" xmi:id="x" name="Idle"/><transition source="in" target="x"/></region></ownedBehavior>"#
    ))
}

#[test]
fn a_machine_has_its_owner_as_context_and_its_submachines_inside() {
    let read = Read::file("a.uml", machine());
    let expected = [
        "Busy.In<Junction> -> Busy.Idle_3",
        "[*] -> Idle",
        "Busy -> Idle: shut()",
        "Idle -> Busy.In<Junction>: pay(?cents) [cents > 0]",
        "Idle: {total = 0}",
        "Idle: entry / n := 0",
        "Busy: pay(cents)",
    ];
    assert_eq!(read.outline(), expected);
    assert_eq!(directives(&read), ["import com.shop.*", "context Till"]);
}

/// A machine with a transition on `pay` from `A`, to each target with those parts. They start at line 14.
fn paying(transitions: &[(&str, String)]) -> Vec<String> {
    let transitions = transitions.iter().map(|(target, parts)| {
        format!("<transition source='A' target='{target}'><trigger event='onPay'/>{parts}</transition>\n")
    });
    let machine = format!(
        "<ownedBehavior xmi:type='uml:ProtocolStateMachine'><region>
         <subvertex xmi:id='A' name='A'/><subvertex xmi:id='B' name='B'/>\n{}</region></ownedBehavior>",
        transitions.collect::<String>()
    );
    Read::file("a.uml", model(&machine)).outline()
}

fn condition(feature: &str, language: &str, body: &str) -> String {
    let specification = ocl("specification", body).replace("OCL", language);
    format!("<{feature} xmi:type='uml:Constraint'>{specification}</{feature}>")
}

#[test]
fn a_postcondition_is_checked_at_the_return_or_not_at_all() {
    let (pre, post) = (condition("preCondition", "OCL", "n = 0"), |body| condition("postCondition", "OCL", body));
    assert_eq!(paying(&[("B", post("n = cents"))]), ["A -> B: pay(?cents) returns [n = cents]"]);
    assert_eq!(paying(&[("B", post("result > 0"))]), ["A -> B: pay(cents) returns ?result [result > 0]"]);
    for (parts, guard, cause) in [
        (
            pre.clone() + &post("n = 1"),
            " [n = 0]",
            "the transition is taken at the call's entry, to check its precondition",
        ),
        (post("n > n@pre"), "", "a state machine has no `@pre`"),
        (condition("postCondition", "Java", "n > 0"), "", "it is not in OCL"),
    ] {
        let warning = format!("14: warning: this transition's postcondition is not checked: {cause}");
        assert_eq!(paying(&[("B", parts)]), [format!("A -> B: pay(cents){guard}"), warning]);
    }
    let rivals = paying(&[("A", pre.clone() + &post("n = 0")), ("B", pre + &post("n = 1"))]);
    assert_eq!(rivals[..2], ["A", "B"].map(|to| format!("A -> {to}: pay(cents) [as its postcondition says]")));
}

#[test]
fn a_guard_in_another_language_is_prose() {
    for (language, body, guard) in [
        ("JAVA", "cents / 2 > 1.2", "pay(?cents) [in JAVA: cents / 2 > 1.2]"),
        ("Natural language", "ready :) 'tis", "pay(cents) [in Natural language: ready : tis]"),
        ("Java", "else", "pay(cents) [else]"),
        ("", "ready", "pay(cents) [ready]"),
    ] {
        assert_eq!(paying(&[("B", condition("guard", language, body))]), [format!("A -> B: {guard}")]);
    }
    for prose in ["in JAVA: cents", "as its postcondition says"] {
        assert!(crate::expression::parse_expression(&Text::new(prose, Span::default()), 9).is_err());
    }
    for (file, line) in [(activity(), 19), (interaction(), 21)] {
        let file = file.replace("OCL</language><body>cents", "C</language><body>cents");
        let file = file.replace("OCL</language><body>till", "C</language><body>till");
        let warning = format!("{line}: warning: this guard is not checked, as its language is `C`");
        assert_eq!(Read::file("a.uml", file).diagnostics, [warning]);
    }
}

pub(super) fn activity() -> String {
    let guard = ocl("guard", "cents > 0");
    model(&format!(
        r#"<ownedBehavior xmi:type="uml:Activity" name="Paying" specification="pay">
<node xmi:type="uml:InitialNode" xmi:id="i"/><node xmi:type="uml:DecisionNode" xmi:id="d"/>
<node xmi:type="uml:CallOperationAction" xmi:id="a" name="Call" operation="shut"><result xmi:id="out"/></node>
<node xmi:type="uml:OpaqueAction" xmi:id="b" name="b(=1)" inPartition="p"/><group xmi:type="uml:ActivityPartition" xmi:id="p" represents="till"/>
<node xmi:type="uml:ReadSelfAction" xmi:id="c" name="Read(x)"/><node xmi:type="uml:OpaqueAction" xmi:id="e" name="e()"/>
<node xmi:type="uml:OpaqueAction" xmi:id="f" name="f()"/>
<edge source="i" target="d"><guard xmi:type="uml:LiteralBoolean" value="true"/></edge>
<edge source="d" target="a">{guard}</edge><edge source="d" target="f" name="else"/>
<edge source="a" target="b"/><edge source="out" target="b"/><edge source="a" target="c"/>
<edge source="b" target="e"/><edge source="c" target="e"/><edge source="e" target="f"/>
</ownedBehavior>"#
    ))
}

#[test]
fn an_action_forks_and_joins_only_flows_that_run_side_by_side() {
    let read = Read::file("a.uml", activity());
    let expected = [
        "initial -> decision",
        "decision -> Till.shut(): {cents > 0}",
        "decision -> f(): else",
        "fork -> b(=1)@Till",
        "fork -> Read x",
        "b(=1)@Till -> join",
        "Read x -> join",
        "e() -> f()",
        "join -> e()",
        "Till.shut() -> fork",
        "f() -> flowfinal",
    ];
    assert_eq!(read.outline(), expected);
    assert_eq!(directives(&read), ["import com.shop.*", "context Till.pay(?cents)"]);
}

/// An activity on line 12 with the actions `a` to `d`, more `nodes`, and edges as `source target [guard]`.
fn flow(nodes: &str, edges: &[&str]) -> Vec<String> {
    let is_used = |name: &&str| edges.iter().any(|edge| edge.split(' ').take(2).any(|end| end == *name));
    let actions = ["a", "b", "c", "d"].into_iter().filter(is_used);
    let actions = actions.map(|name| format!("<node xmi:type='uml:OpaqueAction' xmi:id='{name}' name='{name}'/>"));
    let edges = edges.iter().map(|edge| {
        let parts: Vec<_> = edge.splitn(3, ' ').collect();
        let guard = parts.get(2).map(|guard| ocl("guard", guard)).unwrap_or_default();
        format!("<edge source='{}' target='{}'>{guard}</edge>", parts[0], parts[1])
    });
    let parts: String = actions.chain(edges).collect();
    let activity = format!("<ownedBehavior xmi:type='uml:Activity'>{nodes}{parts}</ownedBehavior>");
    let mut outline = Read::file("a.uml", model(&activity)).outline();
    outline.retain(|line| !line.starts_with("initial"));
    outline.sort();
    outline
}

#[test]
fn a_join_waits_as_its_specification_says() {
    let joined = |kind: &str, value: &str| {
        let specification = format!("<joinSpec xmi:type='uml:Literal{kind}' value='{value}'/>");
        flow(&format!("<node xmi:type='uml:JoinNode' xmi:id='j'>{specification}</node>"), &["a j", "b j", "j c"])
    };
    let all = ["a -> join", "b -> join", "c -> flowfinal", "join -> c"];
    assert_eq!(joined("String", "and"), all);
    assert_eq!(joined("Boolean", "true"), all);
    assert_eq!(joined("String", "OR"), ["a -> merge", "b -> merge", "c -> flowfinal", "merge -> c"]);
    let unknown = [
        "12: warning: this join's condition is not checked, so each branch may go on or end here",
        "a -> merge",
        "b -> merge",
        "c -> flowfinal",
        "decision -> c",
        "decision -> flowfinal",
        "merge -> decision",
    ];
    assert_eq!(joined("String", "left xor right"), unknown);
}

#[test]
fn every_edge_out_of_an_action_whose_guard_is_true_is_taken() {
    let apart = [
        "a -> fork",
        "b -> flowfinal",
        "c -> flowfinal",
        "d -> flowfinal",
        "decision -> b: {x}",
        "decision -> c: {y}",
        "decision -> d: {not (x) and not (y)}",
    ];
    let each = [["decision -> flowfinal: else"; 3], ["fork -> decision"; 3]].concat();
    assert_eq!(flow("", &["a b x", "a c y", "a d else"]), [&apart[..], &each].concat());
    let joined = [
        "a -> fork",
        "b -> merge",
        "c -> join",
        "d -> flowfinal",
        "decision -> b: {x}",
        "decision -> merge: else",
        "fork -> c",
        "fork -> decision",
        "join -> d",
        "merge -> join",
    ];
    assert_eq!(flow("", &["a b x", "a c", "b d", "c d"]), joined);
    let nodes = "<node xmi:type='uml:ForkNode' xmi:id='f'/><node xmi:type='uml:JoinNode' xmi:id='j'/>";
    assert_eq!(flow(nodes, &["a f", "f b x", "f c", "b j", "c j", "j d"]), joined);
    let choice = ["a -> decision", "b -> flowfinal", "c -> flowfinal", "decision -> b: {x}", "decision -> c: else"];
    assert_eq!(flow("", &["a b x", "a c else"]), choice);
}

#[test]
fn constraints_in_ocl_become_contracts() {
    let rule =
        |attributes: &str, body: &str| format!("<ownedRule {attributes}>{}</ownedRule>\n", ocl("specification", body));
    let rules = [
        rule(r#"name="solvent""#, "total >= 0"),
        rule(r#"constrainedElement="log2""#, "post quiet: result = null"),
        format!(
            r#"<ownedOperation name="add" precondition="p"><ownedParameter name="n"/>{}</ownedOperation>"#,
            rule(r#"xmi:id="p""#, "n > 0")
        ),
        rule("", "context Bank inv: open"),
        r#"<ownedRule><specification xmi:type="uml:LiteralString" value="must be nice"/></ownedRule>"#.into(),
    ];
    let read = Read::file("a.uml", model(&rules.concat()));
    let contracts = read.contracts.iter().map(|contract| {
        let operation = match &contract.subject {
            Subject::Operation(it) => {
                format!("::{}({:?})", it.name.text, it.parameters[0].ty.as_ref().map(|ty| ty.as_str()))
            }
            _ => String::new(),
        };
        let Clause { kind, name, expression, .. } = &contract.clauses[0];
        format!("{}{operation} {} {name:?} {}", contract.ty.text, kind.noun(), expression.text)
    });
    let expected = [
        "Bank invariant None open",
        r#"Till invariant Some("solvent") total >= 0"#,
        r#"Till::log(Some("String")) postcondition Some("quiet") result = null"#,
        "Till::add(None) precondition None n > 0",
    ];
    assert_eq!(contracts.collect::<Vec<_>>(), expected);
    assert_eq!(read.contracts[1].imports, ["com.shop.*"]);
    assert_eq!(read.diagnostics, ["16: note: this constraint is not checked"]);
}

#[test]
fn every_fault_of_a_model_is_reported() {
    let faulty = r#"<ownedComment body="seqwatch: context Till"/>
<ownedBehavior xmi:type="uml:StateMachine" xmi:id="m"><region><subvertex xmi:id="a" submachine="m"/>
<subvertex><submachine href="other.uml#x"/></subvertex>
<transition source="a" target="gone"/></region><ownedComment body="seqwatch: name M"/></ownedBehavior>"#;
    let expected = [
        "12: error: this directive belongs to no interaction, state machine or activity",
        "13: error: this state's submachine contains the state itself",
        "14: error: this state's submachine is in another file, which is not read",
        "15: error: an end of this transition is no vertex of its state machine",
    ];
    assert_eq!(Read::file("a.uml", model(faulty)).diagnostics, expected);
}

#[test]
fn what_is_no_model_or_too_costly_is_refused_with_the_cause() {
    let machine = |n: usize| {
        let state = format!(r#"<subvertex submachine="m{}"/>"#, n + 1);
        format!(
            r#"<ownedBehavior xmi:type="uml:StateMachine" xmi:id="m{n}"><region>{state}{state}</region></ownedBehavior>"#
        )
    };
    let mut limits = Limits::default();
    limits.set("expansion=1000").unwrap();
    for (file, cause) in [
        ("<a>\n<b></a>".into(), "2: error: this is not well-formed XML: expected 'b' tag, not 'a'"),
        ("<!DOCTYPE a [\n<!ENTITY b 'c'>]><a/>".into(), "2: error: this declares an XML entity"),
        ("<a><!-- </a> -->".repeat(100_000), "1: error: XML elements are nested more than 256 deep"),
        (model(""), "1: error: nothing to check: the file has no interaction, state machine, activity or OCL"),
        (model(&(0..50).map(machine).collect::<String>()), "1: error: the model's references come to more than"),
    ] {
        let found = Read::with(&Source::new("a.xmi", file), &mut Folder(&[]), &limits).diagnostics;
        assert!(found.len() == 1 && found[0].starts_with(cause), "{cause}: {found:?}");
    }
    let other = Source::new("pom.xml", "<project").found_in_folder();
    assert!(Read::with(&other, &mut Folder(&[]), &limits).outline().is_empty());
}

#[test]
fn the_declared_encoding_is_used() {
    let text = machine().replace("Idle", "待機");
    let (shift_jis, ..) = encoding_rs::SHIFT_JIS.encode(&text);
    let declared =
        [br#"<?xml version="1.0" encoding = 'Shift_JIS'?>"#, &shift_jis[text.find('\n').unwrap()..]].concat();
    let utf16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [declared, utf16] {
        assert_eq!(Read::file("a.xml", bytes).outline(), Read::file("a.xml", text.as_str()).outline());
    }
    assert_eq!(Read::file("a.xml", shift_jis).outline(), ["14: error: the file is not valid UTF-8"]);
}
