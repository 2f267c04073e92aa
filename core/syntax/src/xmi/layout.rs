//! Which diagram a message is drawn on, and how far down.
//!
//! Enterprise Architect exports all the sequence diagrams of a package as one interaction, in an order that mixes them.
//! Only its own part of the file tells them apart.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use roxmltree::{Document, Node};

use super::element::{Element, Model};

#[derive(Default)]
pub(super) struct Layout<'x> {
    /// For each message's id, its diagram's id and its number there.
    messages: HashMap<&'x str, (&'x str, u32)>,
    /// For each diagram's id, its name and the ids of what it shows.
    diagrams: HashMap<&'x str, (&'x str, HashSet<&'x str>)>,
}

/// One diagram of a behaviour.
pub(super) struct Page<'l> {
    layout: &'l Layout<'l>,
    /// `None` if the behaviour is not split up.
    diagram: Option<&'l str>,
    pub name: Option<&'l str>,
}

impl<'x> Layout<'x> {
    pub fn new(xml: &'x Document<'x>, model: &'x Model<'x>) -> Self {
        let mut layout = Self::default();
        let own = |node: Node<'x, 'x>, name: &str| node.attributes().find(|it| it.name() == name).map(|it| it.value());
        let child = |node: Node<'x, 'x>, tag: &str| node.children().find(|child| child.has_tag_name(tag));
        let detail = |node, tag: &str, name: &str| own(child(node, tag)?, name);
        for node in xml.descendants() {
            let place = || {
                Some((
                    detail(node, "extendedProperties", "diagram")?,
                    detail(node, "appearance", "seqno")?.parse().ok()?,
                ))
            };
            match node.tag_name().name() {
                "connector" => layout.messages.extend(own(node, "idref").zip(place())),
                "diagram" => {
                    let elements = child(node, "elements").into_iter().flat_map(|elements| elements.children());
                    let shown = elements.filter_map(|element| own(element, "subject")).collect();
                    let name = detail(node, "properties", "name").unwrap_or_default();
                    layout.diagrams.extend(own(node, "id").map(|id| (id, (name, shown))));
                }
                _ => {}
            }
        }
        // Its XMI 1 has the same facts as tags.
        for message in model.elements().filter(|element| element.kind() == "Message") {
            let tag = |name| message.all("taggedValue").find(|it| it.word("tag") == name).map(|it| it.word("value"));
            let place = tag("diagram").zip(tag("seqno").and_then(|number| number.parse().ok()));
            layout.messages.extend(place.map(|place| (message.id(), place)));
        }
        layout
    }

    pub fn pages(&'x self, behaviour: Element<'_>) -> Vec<Page<'x>> {
        let diagrams: BTreeSet<_> =
            behaviour.all("message").filter_map(|it| Some(self.messages.get(it.id())?.0)).collect();
        let page = |diagram: Option<&'x str>| {
            let name =
                diagram.and_then(|id| self.diagrams.get(id)).map(|&(name, _)| name).filter(|name| !name.is_empty());
            Page { layout: self, diagram, name }
        };
        if diagrams.is_empty() { vec![page(None)] } else { diagrams.into_iter().map(Some).map(page).collect() }
    }
}

impl Page<'_> {
    pub fn shows(&self, element: Element<'_>) -> bool {
        let Some(diagram) = self.diagram else { return true };
        match self.layout.messages.get(element.id()) {
            Some(&(own, _)) => own == diagram,
            None if element.kind() == "Message" => true,
            None => self.layout.diagrams.get(diagram).is_none_or(|(_, shown)| shown.contains(element.id())),
        }
    }

    pub fn number(&self, message: Element<'_>) -> Option<u32> {
        self.layout.messages.get(message.id()).map(|&(_, number)| number)
    }
}
