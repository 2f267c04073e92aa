//! The lines of a trace, exchanged with a live host.

use std::sync::Arc;

use base::event::{Datum, Width};
use base::host::{Answer, Host, NoHost, Question};
use base::types::{TypeDecl, TypeId};
use compile::Program;
use engine::Linkage;

use crate::{JsonCodec, Record};

#[test]
fn the_codec_knows_what_the_linkage_knows_and_nothing_else() {
    let linkage = Arc::new(Linkage::new(Arc::new(Program::compile(&[]))));
    let codec = JsonCodec::new(linkage.clone());
    linkage.declare(TypeDecl::new("Base", Default::default()));
    assert_eq!(
        codec.declare(r#"{"type":"a.B","extends":["Base"],"fields":["n: int"],"methods":["m()"]}"#),
        Ok(TypeId(1))
    );

    let line = r#"{"call":"m","on":"B#4","at":"main.c:3","self":{"n":2}}"#;
    let Ok(Record::Event(moment)) = codec.read(line) else { panic!("not an event") };
    let question = moment.answers.iter().next().unwrap().0.question();
    assert_eq!(codec.write_question(&question), r#"{"field":"n","on":"a.B#4"}"#);
    assert_eq!(moment.host(&linkage, &mut NoHost).ask(&question), Answer::Value(Datum::Int(2, Width::Bits32)));
    assert_eq!(moment.host(&linkage, &mut NoHost).ask(&Question::Stack), Answer::NotRecorded);
    assert_eq!(linkage.place(base::event::PlaceId(0)), Some("main.c:3"));

    assert_eq!(codec.read_answer(r#"{"type":"B"}"#), Ok(Answer::Type(TypeId(1))));
    assert!(codec.read_answer(r#"{"is":{"ref":"@2#1"}}"#).is_err());
    assert!(codec.write_plan(TypeId(2)).is_err());
}
