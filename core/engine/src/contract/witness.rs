//! Finds which objects a clause looks into.

use base::event::{Datum, Object, ObjectId};
use base::host::{Answer, Dissection, Host, Question};

/// Passes questions on, and notes the objects that they are about.
pub(super) struct Witness<'a> {
    pub host: &'a mut dyn Host,
    pub objects: &'a mut Vec<Object>,
}

impl Witness<'_> {
    /// Leaves the clause's *neighbours*, each once: the objects other than its receiver. The host is told of them.
    pub fn keep_neighbours(self, receiver: Option<Object>) {
        self.objects.retain(|object| receiver.is_none_or(|receiver| receiver.id != object.id));
        self.objects.sort_unstable();
        self.objects.dedup_by_key(|object| object.id);
        self.objects.iter().for_each(|&object| self.host.follow(object));
    }
}

impl Host for Witness<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        match *question {
            Question::Field { object: Some(object), .. }
            | Question::Hash(object)
            | Question::Contents { object, .. } => self.objects.push(object),
            Question::Equals(one, other) => self.objects.extend([one, other]),
            Question::Query { receiver, arguments, .. } => {
                let object = |datum: &Datum| if let Datum::Object(object) = datum { Some(*object) } else { None };
                self.objects.extend(arguments.iter().chain([receiver]).filter_map(object));
            }
            _ => {}
        }
        self.host.ask(question)
    }

    fn pin(&mut self, object: ObjectId) {
        self.host.pin(object);
    }

    fn unpin(&mut self, object: ObjectId) {
        self.host.unpin(object);
    }

    fn set_caution(&mut self, caution: base::host::Caution) {
        self.host.set_caution(caution);
    }

    fn begin_expression(&mut self) {
        self.host.begin_expression();
    }

    fn has_stack_left(&self) -> Option<bool> {
        self.host.has_stack_left()
    }

    fn is_beneath(&self, pattern: usize) -> Option<bool> {
        self.host.is_beneath(pattern)
    }

    fn offer_parts(&mut self, dissect: &mut dyn FnMut(&mut dyn Host) -> Dissection) {
        self.host.offer_parts(dissect);
    }
}
