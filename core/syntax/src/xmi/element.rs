//! A model's elements and their features, however the file spells them.
//!
//! A feature may be an attribute, a child with text, a child that refers to an element, or the element itself. XMI 1
//! also wraps each in a tag of its own. Past this file, none of that shows.

use std::cell::Cell;
use std::ops::Range;

use base::source::{Span, Text};
use hashbrown::HashMap;
use roxmltree::Node;

use super::xml;

/// What tools keep for themselves, and profiles, whose constraints are about models and not about programs.
const PASSED_OVER: [&str; 7] = ["Extension", "extension", "extensions", "eAnnotations", "Profile", "Diagram", "header"];

/// The kinds that a file need not state, by the feature that holds the element.
const DEFAULT_KINDS: [(&str, &str); 10] = [
    ("ownedComment", "Comment"),
    ("ownedRule", "Constraint"),
    ("precondition", "Constraint"),
    ("postcondition", "Constraint"),
    ("bodyCondition", "Constraint"),
    ("ownedOperation", "Operation"),
    ("ownedAttribute", "Property"),
    ("connectionPoint", "Pseudostate"),
    ("lifeline", "Lifeline"),
    ("message", "Message"),
];

enum Value<'x> {
    /// Text, or ids with blanks between them.
    Words(&'x str, Range<usize>),
    Part(usize),
    Id(&'x str),
    /// An address such as `Types.xmi#String`.
    Elsewhere(&'x str),
}

struct Facts<'x> {
    kind: &'x str,
    id: &'x str,
    /// The owner, and its feature that holds this element.
    place: Option<(usize, &'x str)>,
    range: Range<usize>,
}

pub(super) struct Model<'x> {
    file: &'x Text,
    /// In the order written, so an element's parts follow it.
    elements: Vec<Facts<'x>>,
    features: HashMap<(usize, &'x str), Vec<Value<'x>>>,
    by_id: HashMap<&'x str, usize>,
    /// How much more may be read. References let a small file stand for a huge model.
    budget: Cell<usize>,
}

impl<'x> Model<'x> {
    pub fn new(root: Node<'x, 'x>, file: &'x Text, budget: usize) -> Self {
        let (elements, features, by_id) = Default::default();
        let mut model = Self { file, elements, features, by_id, budget: Cell::new(budget) };
        model.add(root, None, root.has_attribute("xmi.version"));
        model
    }

    fn add(&mut self, node: Node<'x, 'x>, place: Option<(usize, &'x str)>, is_wrapped: bool) -> Option<Value<'x>> {
        let own = |name: &str| {
            let mut attributes = node.attributes();
            let is_own = |written: &str| written.strip_prefix("xmi.") == Some(name);
            let found =
                attributes.find(|it| if it.namespace().is_some() { it.name() == name } else { is_own(it.name()) });
            found.map(|attribute| attribute.value())
        };
        if let Some(id) = own("idref") {
            return Some(Value::Id(id));
        }
        if let Some(address) = node.attribute("href") {
            return Some(address.strip_prefix('#').map_or(Value::Elsewhere(address), Value::Id));
        }
        let tag = last_name(node.tag_name().name());
        let implied = || DEFAULT_KINDS.iter().find(|(feature, _)| *feature == tag).map_or(tag, |&(_, kind)| kind);
        let kind = own("type").map_or_else(implied, last_name);
        if PASSED_OVER.contains(&tag) || PASSED_OVER.contains(&kind) {
            return None;
        }
        let (index, id) = (self.elements.len(), own("id").unwrap_or_default());
        self.elements.push(Facts { kind, id, place, range: node.range() });
        self.by_id.entry(id).or_insert(index);
        for attribute in node.attributes().filter(|attribute| attribute.namespace().is_none()) {
            self.set(index, attribute.name(), Some(Value::Words(attribute.value(), attribute.range_value())));
        }
        for child in node.children().filter(Node::is_element) {
            let feature = last_name(child.tag_name().name());
            let is_text = child.first_element_child().is_none() && (is_wrapped || child.attributes().len() == 0);
            if is_text {
                let words = child.attribute("xmi.value").or(child.text()).unwrap_or_default();
                self.set(index, feature, Some(Value::Words(words, child.first_child().unwrap_or(child).range())));
            } else if !is_wrapped {
                let value = self.add(child, Some((index, feature)), false);
                self.set(index, feature, value);
            } else if !PASSED_OVER.contains(&feature) {
                for part in child.children().filter(Node::is_element) {
                    let value = self.add(part, Some((index, feature)), true);
                    self.set(index, feature, value);
                }
            }
        }
        Some(Value::Part(index))
    }

    fn set(&mut self, index: usize, feature: &'x str, value: Option<Value<'x>>) {
        self.features.entry((index, feature)).or_default().extend(value);
    }

    pub fn elements(&'x self) -> impl Iterator<Item = Element<'x>> {
        (0..self.elements.len()).map(|index| Element { model: self, index })
    }

    pub fn is_exhausted(&self) -> bool {
        self.budget.get() == 0
    }

    fn afford(&self, bytes: usize) -> bool {
        self.budget.set(self.budget.get().saturating_sub(bytes + 8));
        !self.is_exhausted()
    }
}

/// `Class` of `uml:Class` or `Foundation.Core.Class`.
fn last_name(name: &str) -> &str {
    name.rsplit([':', '.']).next().unwrap_or(name)
}

#[derive(Clone, Copy)]
pub(super) struct Element<'x> {
    model: &'x Model<'x>,
    pub index: usize,
}

impl<'x> Element<'x> {
    fn facts(self) -> &'x Facts<'x> {
        &self.model.elements[self.index]
    }

    /// The name of its class in the UML metamodel.
    pub fn kind(self) -> &'x str {
        self.facts().kind
    }

    pub fn is(self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind())
    }

    pub fn id(self) -> &'x str {
        self.facts().id
    }

    pub fn owner(self) -> Option<Self> {
        self.facts().place.map(|(index, _)| Self { index, ..self })
    }

    /// Itself, its owner, and so on.
    pub fn ancestry(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |element| element.owner())
    }

    /// The feature of its owner that holds it.
    pub fn role(self) -> &'x str {
        self.facts().place.map_or("", |(_, feature)| feature)
    }

    /// The start tag, which is where findings point.
    pub fn span(self) -> Span {
        let start = self.facts().range.start;
        let ahead = &self.model.file.text[start..];
        self.model.file.span_of(start..start + xml::tag(&ahead[..ahead.floor_char_boundary(1024)]).0)
    }

    pub fn whole_span(self) -> Span {
        self.model.file.span_of(self.facts().range.clone())
    }

    fn values(self, feature: &'x str) -> impl Iterator<Item = &'x Value<'x>> {
        let values = self.model.features.get(&(self.index, feature)).into_iter().flatten();
        values.take_while(move |value| match value {
            Value::Words(text, _) | Value::Id(text) | Value::Elsewhere(text) => self.model.afford(text.len()),
            Value::Part(_) => self.model.afford(64),
        })
    }

    pub fn has(self, feature: &'x str) -> bool {
        self.values(feature).any(|value| !matches!(value, Value::Words("", _)))
    }

    /// The elements that the feature holds or refers to, as far as they are in this file.
    pub fn all(self, feature: &'x str) -> impl Iterator<Item = Self> {
        let indices = self.values(feature).flat_map(move |value| {
            let (ids, part) = match value {
                Value::Words(ids, _) | Value::Id(ids) => (*ids, None),
                Value::Part(index) => ("", Some(*index)),
                Value::Elsewhere(_) => ("", None),
            };
            ids.split_whitespace().filter_map(move |id| self.model.by_id.get(id).copied()).chain(part)
        });
        indices.map(move |index| Self { index, ..self })
    }

    pub fn get(self, feature: &'x str) -> Option<Self> {
        self.all(feature).next()
    }

    /// What a reference that leads out of the file calls its target: `String` of `Types.xmi#String`.
    pub fn foreign(self, feature: &'x str) -> Option<&'x str> {
        self.values(feature).find_map(|value| match value {
            Value::Elsewhere(id) | Value::Id(id) | Value::Words(id, _) => id.rsplit(['#', '/']).next(),
            Value::Part(_) => None,
        })
    }

    /// Each text of the feature, trimmed, with its own place in the file.
    pub fn texts(self, feature: &'x str) -> impl Iterator<Item = Text> {
        self.values(feature).filter_map(move |value| match value {
            Value::Words(words, range) => Some(Text::new(*words, self.model.file.span_of(range.clone())).trim()),
            _ => None,
        })
    }

    /// The feature's text, which is empty if it has none.
    pub fn word(self, feature: &'x str) -> &'x str {
        self.values(feature)
            .find_map(|value| if let Value::Words(words, _) = value { Some(words.trim()) } else { None })
            .unwrap_or_default()
    }

    pub fn name(self) -> &'x str {
        self.word("name")
    }

    /// A label that stands where the element does.
    pub fn label(self, words: impl Into<String>) -> Text {
        Text::new(words, self.span())
    }
}
