//! Finds the lifelines that stand for any caller.

use std::collections::BTreeSet;

use base::diagnostic::Diagnostic;
use base::source::Text;
use base::types::Origin;
use syntax::call::is_name_part;
use syntax::model::sequence::{self as drawn, Arrow};

use super::classes::Class;
use super::{Call, Item, Meaning, Message, Reader};
use crate::directive::Directives;
use crate::sequence::label::{flatten, has_notation, is_neg};

impl Reader<'_> {
    /// Takes the type off the lifelines that stand for any caller: those that are no class, and those that only send,
    /// whose class makes none of the calls. `User` is then the person, and not the entity of that name.
    pub(super) fn find_outsiders(&mut self, items: &[Item], directives: &Directives, is_certain: &[bool]) {
        let count = self.heads.len();
        let (mut is_needed, mut is_reached, mut sent) =
            (is_certain.to_vec(), vec![false; count], vec![Vec::new(); count]);
        let mut notation: Vec<&str> = directives.own.iter().map(|directive| directive.rest.as_str()).collect();
        for item in flatten(items) {
            match item {
                Item::Message(message) => {
                    if let Some(to) = message.to {
                        is_needed[to] |= match message.meaning {
                            Meaning::Call(_) | Meaning::Bind(_) | Meaning::Continuation => true,
                            Meaning::Stale(_) => !self.is_no_class[to],
                            _ => false,
                        };
                        is_reached[to] |= message.arrow != Arrow::Dashed;
                    }
                    if let (Some(from), Meaning::Call(call)) = (message.from, &message.meaning) {
                        sent[from].push(&**call);
                    }
                    notation.extend(message.label.text.split('?').skip(1));
                }
                // As an outsider, the sender of a prohibition would forbid the call to everyone.
                Item::Fragment(_) if is_neg(item) => flatten([item]).into_iter().for_each(|inner| {
                    if let Item::Message(Message { drawn: drawn::Message { from: Some(from), .. }, .. }) = inner {
                        is_needed[*from] = true;
                    }
                }),
                Item::Ref { over, .. } => over.iter().for_each(|&id| is_needed[id] |= !self.is_no_class[id]),
                _ => {}
            }
        }
        let mentioned: BTreeSet<&str> = notation.iter().flat_map(|text| text.split(|c| !is_name_part(c))).collect();
        for (id, lifeline) in self.drawn.lifelines.iter().enumerate() {
            let role = self.heads[id].role.as_ref().map_or(lifeline.alias.as_str(), Text::as_str);
            let is_namesake = self.classes_of[id].as_ref().is_some_and(|class| {
                let may_send = |call: &&Call| {
                    let is_unnamed = call.is_indirect || ["_", "new"].contains(&call.label.name.as_str());
                    (is_unnamed && class.origin() == Origin::Program)
                        || class.calls(call.label.name.as_str()) != Some(false)
                };
                let has_no_code = class.origin() == Origin::Program && class.outline().is_abstract();
                // In a diagram that is meant as a spec, a class of the program is that class, and may have lost the call.
                let may_be_other = class.origin() != Origin::Program || (self.is_optional && !has_notation(items));
                let only_sends = self.heads[id].role.is_none() && !is_reached[id];
                may_be_other && only_sends && !has_no_code && !sent[id].iter().any(may_send)
            });
            if (self.is_no_class[id] || is_namesake)
                && !is_needed[id]
                && !lifeline.by_position
                && !mentioned.contains(role)
            {
                let ty = self.heads[id].ty.take().filter(|_| !sent[id].is_empty());
                if let (Some(ty), Some(Origin::Program)) = (ty, self.classes_of[id].as_ref().map(Class::origin)) {
                    let both = format!(
                        "`{}` may be the class of that name, which makes none of these calls, or any caller",
                        ty.text
                    );
                    let help = String::from("it is read as any caller; to mean the class, give the lifeline a role");
                    self.walk.remarks.push(Diagnostic::warning(ty.span, both).with_help(help));
                }
            }
        }
    }
}
