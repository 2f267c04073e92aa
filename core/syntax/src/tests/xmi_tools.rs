//! The ways in which other tools than Papyrus write XMI.

use super::outline::Read;

fn version_2(contents: &str) -> Read {
    let namespaces = r#"xmlns:xmi="http://schema.omg.org/spec/XMI/2.1" xmlns:uml="http://schema.omg.org/spec/UML/2.1""#;
    Read::file("a.xml", format!("<xmi:XMI {namespaces}>{contents}</xmi:XMI>"))
}

pub(super) fn version_1(contents: &str) -> String {
    format!(
        r#"<!DOCTYPE XMI SYSTEM "uml.dtd"><XMI xmi.version='1.2' xmlns:UML='org.omg.xmi.namespace.UML'><XMI.content>
<UML:Model><UML:Namespace.ownedElement><UML:Class xmi.id='T' name='Till'><UML:Classifier.feature>
<UML:Operation xmi.id='pay' name='pay'><UML:BehavioralFeature.parameter><UML:Parameter name='cents' kind='in'/>
<UML:Parameter kind='return'/></UML:BehavioralFeature.parameter></UML:Operation></UML:Classifier.feature></UML:Class>
{contents}</UML:Namespace.ownedElement></UML:Model></XMI.content></XMI>"#
    )
}

#[test]
fn enterprise_architect_has_its_diagrams_told_apart() {
    let messages = [("third", "A", 2), ("other", "B", 1), ("first", "A", 1)];
    let each = |write: fn(&str, &str, u32) -> String| messages.map(|(id, page, at)| write(id, page, at)).concat();
    let model = each(|id, _, _| {
        format!(
            r#"<fragment xmi:id="{id}1" covered="a"/><fragment xmi:id="{id}2" covered="b"/>
               <message xmi:id="{id}" name="{id}()" sendEvent="{id}1" receiveEvent="{id}2"/>"#
        )
    });
    let layout = each(|id, page, at| {
        format!(
            r#"<connector xmi:idref="{id}"><appearance seqno="{at}"/><extendedProperties diagram="{page}"/></connector>"#
        )
    });
    let read = version_2(&format!(
        r#"<uml:Model><ownedBehavior xmi:type="uml:Interaction" name="EA_Interaction1">{model}
           <lifeline xmi:id="a" name="a"/><lifeline xmi:id="b" name="b : Bank"/></ownedBehavior></uml:Model>
           <xmi:Extension>{layout}<diagram xmi:id="A"><properties name="Pay"/></diagram></xmi:Extension>"#
    ));
    assert_eq!(read.outline(), ["a -> b: first()", "a -> b: third()", "a -> b: other()"]);
    assert_eq!(
        read.diagrams.iter().map(|diagram| diagram.name.as_str()).collect::<Vec<_>>(),
        ["Pay", "EA_Interaction1"]
    );
}

#[test]
fn features_may_be_children_and_a_guard_may_be_an_attribute() {
    let read = version_2(
        r#"<uml:StateMachine><region><subvertex xmi:type="uml:State" xmi:id="a"><name>A</name></subvertex>
           <subvertex xmi:type="uml:Pseudostate" xmi:id="c"><kind>choice</kind></subvertex>
           <transition><source xmi:idref="a"/><target xmi:idref="c"/><trigger name="m()"/><trigger name="m()"/>
           <guard xmi:type="uml:Constraint" specification="ok"/></transition></region></uml:StateMachine>"#,
    );
    assert_eq!(read.outline(), ["A -> Choice<Choice>: m() [ok]"]);
}

#[test]
fn a_fragment_that_is_only_drawn_over_its_messages_is_warned_of() {
    let read = version_2(
        r#"<uml:Interaction><lifeline xmi:id="a" name="a"/><message name="m()" receiveEvent="r"/>
           <fragment xmi:type="uml:CombinedFragment" interactionOperator="opt"><operand/></fragment>
           <fragment xmi:id="r" covered="a"/></uml:Interaction>"#,
    );
    let warning = "2: warning: this fragment is empty in the model, so messages drawn over it are read as outside it";
    assert_eq!(read.outline(), ["[ -> a: m()", warning]);
}

pub(super) const ARGOUML: &str = r#"
<UML:CallEvent xmi.id='e'><UML:CallEvent.operation><UML:Operation xmi.idref='pay'/></UML:CallEvent.operation></UML:CallEvent>
<UML:StateMachine context='T'><UML:StateMachine.top><UML:CompositeState><UML:CompositeState.subvertex>
<UML:CompositeState xmi.id='c' name='C' isConcurrent='true'><UML:CompositeState.subvertex>
<UML:CompositeState><UML:CompositeState.subvertex><UML:SimpleState xmi.id='a' name='A'/></UML:CompositeState.subvertex></UML:CompositeState>
<UML:CompositeState><UML:CompositeState.subvertex><UML:SimpleState xmi.id='b' name='B'/></UML:CompositeState.subvertex></UML:CompositeState>
</UML:CompositeState.subvertex></UML:CompositeState></UML:CompositeState.subvertex></UML:CompositeState></UML:StateMachine.top>
<UML:StateMachine.transitions><UML:Transition source='b' target='c' trigger='e'><UML:Transition.guard><UML:Guard>
<UML:Guard.expression><UML:BooleanExpression body='cents > 0'/></UML:Guard.expression></UML:Guard></UML:Transition.guard>
</UML:Transition></UML:StateMachine.transitions></UML:StateMachine>
<UML:ClassifierRole xmi.id='r' name='till' base='T'/><UML:CallAction xmi.id='call' operation='pay'/><UML:ReturnAction xmi.id='back'/>
<UML:Interaction><UML:Interaction.message>
<UML:Message name='last()' sender='r' receiver='r' predecessor='m'/><UML:Message xmi.id='m' sender='r' receiver='r' action='call'/>
<UML:Message name='?x' sender='r' receiver='r' activator='m' action='back'/></UML:Interaction.message></UML:Interaction>
<UML:ActivityGraph context='pay'><UML:StateMachine.top><UML:CompositeState><UML:CompositeState.subvertex>
<UML:Pseudostate xmi.id='i' kind='initial'/><UML:ActionState xmi.id='s'><UML:State.entry><UML:UninterpretedAction>
<UML:Action.script><UML:ActionExpression body='log()'/></UML:Action.script></UML:UninterpretedAction></UML:State.entry>
</UML:ActionState></UML:CompositeState.subvertex></UML:CompositeState></UML:StateMachine.top>
<UML:StateMachine.transitions><UML:Transition source='i' target='s'/></UML:StateMachine.transitions></UML:ActivityGraph>"#;

#[test]
fn argouml_has_all_three_kinds() {
    let read = Read::file("a.xmi", version_1(ARGOUML));
    let expected = [
        "C.'B -> C: pay(?cents) [cents > 0]",
        "till -> till: pay(cents)",
        "till --> till: ?x",
        "till -> till: last()",
        "initial -> log()",
        "log() -> flowfinal",
    ];
    assert_eq!(read.outline(), expected);
    assert_eq!(read.diagrams[2].directives[0].text, "context Till.pay(cents)");
}
