//! Finds which objects a clause looks into.

use alloc::vec::Vec;

use crate::event::{Datum, ObjectId};
use crate::host::{Answer, Host, Question};

/// Passes questions on, and notes the objects that they are about.
pub(super) struct Witness<'a> {
    pub host: &'a mut dyn Host,
    pub objects: Vec<ObjectId>,
}

impl Host for Witness<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        match *question {
            Question::Field { object: Some(object), .. }
            | Question::Hash(object)
            | Question::Contents { object, .. } => {
                self.objects.push(object.id);
            }
            Question::Equals(one, other) => self.objects.extend([one.id, other.id]),
            Question::Query { receiver, arguments, .. } => {
                let id = |datum: &Datum| if let Datum::Object(object) = datum { Some(object.id) } else { None };
                self.objects.extend(arguments.iter().chain([receiver]).filter_map(id));
            }
            _ => {}
        }
        self.host.ask(question)
    }

    fn set_caution(&mut self, caution: crate::host::Caution) {
        self.host.set_caution(caution);
    }

    fn begin_expression(&mut self) {
        self.host.begin_expression();
    }

    fn has_stack_left(&self) -> Option<bool> {
        self.host.has_stack_left()
    }
}
