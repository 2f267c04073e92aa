//! Reads `state-is`, which names the field or getter whose value is the state.
//!
//! Such a machine checks changes and not labels, so it is mostly drawn by someone who never thought of a checker. What
//! would be a fault in another machine's label is prose in this one.

use base::diagnostic::Diagnostic;
use base::names::NameId;
use base::source::{Span, Text};
use syntax::call::{CallLabel, is_name};
use syntax::model::state as model;

use super::behavior::assigned;
use super::chart::{Cause, VertexId, VertexKind};
use super::draft::Draft;
use super::label::{Label, Meaning};
use crate::directive::Directives;

/// The directive `state-is`.
#[derive(Debug)]
pub struct StateField {
    /// The field or the getter, without brackets.
    pub name: String,
    /// It is written with brackets, so it is no field.
    pub is_call: bool,
    pub span: Span,
    pub states: StateNames,
}

/// A machine without the directive, for which lint may suggest it.
#[derive(Debug)]
pub struct Unbound {
    pub context: NameId,
    pub span: Span,
    pub states: StateNames,
}

/// The names and titles of a machine's states.
#[derive(Debug)]
pub struct StateNames(Vec<(String, VertexId)>);

/// What is compared of a name: `IN_PROGRESS`, `InProgress` and `in progress` are one.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&it| !it.is_whitespace() && it != '_' && it != '-').flat_map(char::to_lowercase)
}

impl StateNames {
    pub fn new(drawn: &model::Machine) -> Self {
        let is_named =
            |it: &model::Vertex| matches!(it.kind, VertexKind::State | VertexKind::Final) && it.name != "[*]";
        let states = || drawn.vertices.iter().zip(0..).filter(|(it, _)| is_named(it));
        let names = states().map(|(it, id)| (it.name.as_str(), id));
        let titles = states().filter_map(|(it, id)| Some((it.title.as_deref()?, id)));
        Self(names.chain(titles).map(|(name, id)| (letters(name).collect(), id)).collect())
    }

    /// The state that a value stands for. A name comes before another state's title.
    pub fn find(&self, value: &str) -> Option<VertexId> {
        self.0.iter().find(|(name, _)| name.chars().eq(letters(value))).map(|&(_, id)| id)
    }

    /// Each state once.
    pub fn all(&self) -> Vec<VertexId> {
        let mut all = Vec::from_iter(self.0.iter().map(|&(_, id)| id));
        all.sort_unstable();
        all.dedup();
        all
    }
}

impl StateField {
    pub(super) fn read(
        drawn: &model::Machine,
        directives: &Directives,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let text = directives.all("state-is").next()?;
        let mut refuse = |span, message: String| diagnostics.push(Diagnostic::error(span, message));
        if let Some(second) = directives.all("state-is").nth(1) {
            refuse(second.span, "the machine already has a `state-is`".into());
        }
        let member = text.text.strip_prefix("self.").unwrap_or(&text.text);
        let name = member.strip_suffix("()").unwrap_or(member);
        if !is_name(name) {
            refuse(text.span, "`state-is` takes the name of one field or getter, as in `state-is status`".into());
        }
        let states = StateNames::new(drawn);
        for id in states.all() {
            let state = &drawn.vertices[id];
            if let Some(other) = states.find(&state.name).filter(|&other| other != id) {
                let other = &drawn.vertices[other].name;
                refuse(state.span, format!("no value could tell `{}` from `{other}`", state.name));
            }
        }
        let owners = Vec::from_iter(drawn.regions.iter().map(|region| region.state));
        let is_beside = |region: usize| owners[..region].contains(&owners[region]);
        let is_parallel =
            |it: &&model::Vertex| matches!(it.kind, VertexKind::Fork | VertexKind::Join) || is_beside(it.region);
        if let Some(vertex) = drawn.vertices.iter().find(is_parallel) {
            refuse(
                vertex.span,
                format!("`{name}` holds one state at a time, so the machine cannot have forks or regions"),
            );
        }
        if let Some(identify) = directives.all("identify").next() {
            refuse(identify.span, "with `state-is` each object has its own state, so `identify` cannot apply".into());
        }
        Some(Self { name: name.into(), is_call: name != member, span: text.span, states })
    }

    /// The methods that the directive may mean, in the order that they are tried.
    pub fn getters(&self) -> Vec<String> {
        let mut letters = self.name.chars();
        let capitalised: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        let prefixes = ["get", "is"].into_iter().filter(|_| !self.is_call);
        prefixes.map(|prefix| format!("{prefix}{capitalised}")).chain([self.name.clone()]).collect()
    }

    /// The state named `true` or `false`. Of just two states, `Open` is true for a member `open` or `isOpen`.
    pub fn of_truth(&self, truth: bool) -> Option<VertexId> {
        self.states.find(if truth { "true" } else { "false" }).or_else(|| {
            let names = [Some(&*self.name), self.name.strip_prefix("is"), self.name.strip_prefix("get")];
            let named = names.into_iter().flatten().find_map(|name| self.states.find(name))?;
            let [one, other] = self.states.all()[..] else { return None };
            Some(if truth == (named == one) { one } else { other })
        })
    }
}

impl Draft {
    /// Reads the label of an arrow. Only a call on the object itself, from a state, is a trigger.
    pub(super) fn label_of_change(
        &self,
        arrow: &model::Transition,
        directives: &Directives,
        nesting: usize,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Label {
        let mut remarks = Vec::new();
        let mut label = Label::read(&arrow.label, nesting, &mut remarks);
        let context = directives.all("context").flat_map(|it| it.text.split([':', '.', ' ']));
        let own = Vec::from_iter(context.chain(["self"]));
        let is_own = |call: &CallLabel| call.qualifier.as_ref().is_none_or(|it| own.contains(&it.as_str()));
        let leaves_state = self.chart.vertices[arrow.from].kind == VertexKind::State;
        label.calls.retain(|(call, _)| leaves_state && call.name.text != "new" && is_own(call));
        label.words.clear();
        if label.calls.is_empty() {
            // The program may make the change at any point of a method, so there is no moment at which a guard is due.
            let test = label.guard.take().filter(|guard| matches!(guard.meaning, Meaning::Test(_)));
            let message = "this guard is on no call, so only the change of state is checked";
            diagnostics.extend(test.map(|guard| Diagnostic::note(guard.text.span, message)));
        } else {
            diagnostics.append(&mut remarks);
        }
        label.caption = arrow.label.text.split_whitespace().collect::<Vec<_>>().join(" ");
        label
    }

    /// Counts every arrow between states as checked, whatever its label says.
    pub(super) fn classify_changes(
        &mut self,
        directives: &Directives,
        nesting: usize,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        for id in 0..self.chart.transitions.len() {
            let transition = &self.chart.transitions[id];
            let (span, source) = (transition.span, self.chart.vertices[transition.from].kind);
            match transition.cause {
                Cause::Deferral => {
                    diagnostics.push(Diagnostic::error(span, "a machine with `state-is` cannot defer a call"));
                }
                _ if source == VertexKind::Initial => {}
                Cause::Automatic if self.ends_life(id) => self.chart.transitions[id].cause = Cause::EndOfLife,
                Cause::Automatic if source == VertexKind::State => {
                    self.chart.transitions[id].cause = Cause::Prose;
                    self.checked.push(span);
                }
                _ => self.checked.push(span),
            }
            self.prose.extend(self.labels[id].prose_guard());
        }
        // `paidAt := now()` says what the program does.
        let mut is_prose = |action: &Text| {
            let is_declared = |name: &Text| directives.variables.iter().any(|it| it.name.text == name.text);
            let Some(name) = assigned(action, nesting).into_iter().find(|name| !is_declared(name)) else {
                return false;
            };
            let help = format!("to run it, declare the variable with `seqwatch: var {}`", name.text);
            diagnostics.push(Diagnostic::warning(action.span, "this action is prose, and is not run").with_help(help));
            self.prose.push(action.span);
            true
        };
        self.entries.retain(|(_, action)| !is_prose(action));
        self.exits.retain(|(_, action)| !is_prose(action));
        self.labels.iter_mut().for_each(|label| _ = label.effect.take_if(|action| is_prose(action)));
    }
}
