//! Lets the evaluator go over a clause that its formula has not passed, without running a query twice.

use base::event::{Datum, Object};
use base::host::{Answer, Caution, Host, Question};
use ocl::Answers;

/// Gives the answers that the formula has had, each once, and passes all else on. To the host, the formula's expression
/// simply goes on.
pub(super) struct Recall<'a> {
    pub host: &'a mut dyn Host,
    pub receiver: Option<Object>,
    pub answers: Answers,
}

impl Host for Recall<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        if let Question::Query { receiver: &Datum::Object(object), method, arguments: [] } = *question
            && Some(object) == self.receiver
            && let Some(at) = self.answers.iter().position(|&(asked, _)| asked == method)
        {
            return self.answers.remove(at).1;
        }
        self.host.ask(question)
    }

    fn set_caution(&mut self, caution: Caution) {
        self.host.set_caution(caution);
    }

    fn has_stack_left(&self) -> Option<bool> {
        self.host.has_stack_left()
    }
}
