//! Joins activity diagrams to the types of a run.

use base::names::SpecId;
use base::plan::Reach;
use base::problems::{Problem, Problems};
use base::types::{MethodId, TypeId};
use compile::Compiled;
use compile::activity::diagram::{Diagram, Pattern};
use compile::term::Term;
use ocl::{Known, Slot};

use crate::link::{Linkage, Watch};

/// The diagrams that a call of one method on one type of receiver concerns.
#[derive(Debug)]
pub(crate) struct Dispatch(pub Vec<Concern>);

#[derive(Debug)]
pub(crate) struct Concern {
    pub diagram: usize,
    pub is_context: bool,
    pub actions: Vec<usize>,
}

/// Checks the specs that name a newly declared type against its members.
pub(crate) fn link(linkage: &Linkage, ty: TypeId, problems: &mut Problems) {
    for index in linkage.by_name.activities.of(&linkage.types.ty(ty).named) {
        let diagram = &linkage.compiled().activities.0[index];
        let named = diagram.patterns().filter(|call| linkage.types.ty(ty).named.contains(&call.ty));
        for call in named.filter(|call| !linkage.compiled().names.get(call.ty).is_pattern()) {
            if let Some(missing) = call.signature.missing(&linkage.types, ty) {
                problems.push(Problem::Refusal(diagram.spec, missing));
            }
        }
        check_expressions(linkage, diagram, problems);
    }
}

fn check_expressions(linkage: &Linkage, diagram: &Diagram, problems: &mut Problems) {
    let terms = || diagram.patterns().flat_map(|call| call.arguments.iter().chain([call.result()]));
    let mut known: Vec<_> = diagram.patterns().flat_map(|call| stored_types(linkage, call)).collect();
    known.retain(|(slot, _)| terms().filter(|term| matches!(term, Term::Store(to, _) if to == slot)).count() == 1);
    let checks = terms().filter_map(|term| if let Term::Equals(expr) = term { Some(expr) } else { None });
    let guards = diagram.guards.iter().flat_map(|guard| guard.subject.iter().chain([&guard.expr]));
    for expr in checks.chain(guards).chain(diagram.initial_values.iter().map(|(_, expr)| expr)) {
        problems.extend(expr.check(&linkage.resolver, &known));
    }
}

/// The types of the variables that a call stores into, if it stands for just one method.
fn stored_types<'a>(linkage: &'a Linkage, call: &Pattern) -> Vec<(Slot, Known<'a>)> {
    let Some(ty) = linkage.types.bound(call.ty) else { return Vec::new() };
    let mut methods = linkage.types.methods(ty).filter(|&(id, _)| call.signature.selects(&linkage.types, ty, id));
    let (Some((_, method)), None) = (methods.next(), methods.next()) else { return Vec::new() };
    let result = Some((call.result(), &method.result)).filter(|_| method.name != "new");
    let typed = call.arguments.iter().zip(&method.parameters).chain(result);
    let stored = |(term, ty): (&Term, _)| {
        if let Term::Store(slot, _) = term { Some((*slot, Known::Declared(ty))) } else { None }
    };
    typed.filter_map(stored).collect()
}

pub(crate) fn reach(program: &Compiled, reach: &mut Reach) {
    for call in program.activities.0.iter().flat_map(Diagram::patterns) {
        call.signature.add_to(&mut reach.everywhere);
    }
}

/// Adds the values that it needs to `watch`, and the specs that have work at the call to `specs`.
pub(crate) fn dispatch(
    linkage: &Linkage,
    ty: TypeId,
    method: MethodId,
    watch: &mut Watch,
    specs: &mut Vec<SpecId>,
) -> Dispatch {
    let mut selects = |call: &Pattern| {
        let selects = call.selects(&linkage.types, ty, method);
        let wanted = |term: &Term| selects && !matches!(term, Term::Any);
        (0..call.arguments.len()).filter(|&at| wanted(&call.arguments[at])).for_each(|at| watch.want_argument(at));
        if wanted(call.result()) {
            watch.want_result();
        }
        selects
    };
    let mut concerns = Vec::new();
    for index in linkage.by_name.activities.of(&linkage.types.ty(ty).covered_by) {
        let diagram = &linkage.compiled().activities.0[index];
        let actions: Vec<_> = (0..diagram.actions.len()).filter(|&at| selects(&diagram.actions[at].call)).collect();
        let is_context = !linkage.is_opaque(ty, method) && selects(&diagram.context);
        if is_context || !actions.is_empty() {
            specs.push(diagram.spec);
            concerns.push(Concern { diagram: index, is_context, actions });
        }
    }
    Dispatch(concerns)
}
