//! Offers the methods and fields of a class, for labels and for the contexts of contracts.

use std::sync::Arc;

use base::names::{dotted, simple_name};
use base::platform::{Builtin, Java, Platform};
use base::types::{MethodDecl, MethodKind, Origin, TypeDecl, TypeKind, TypeRef, ValueKind};
use compile::Compiled;
use syntax::model::Body;
use syntax::model::activity::lane_type;

use super::{Completions, Cursor, Offer, OfferKind, variables};
use crate::names::Names;
use crate::sites::{Part, Site};
use crate::spelling;

impl Cursor<'_> {
    /// The methods of the receiver, and where a label can name one, the receivers.
    pub(super) fn calls(&self, site: Site<'_>, program: &Compiled, names: &Names) -> Completions {
        let Some(diagram) = site.owner.diagram() else { return Completions::default() };
        let lifelines = program.script(diagram).map(|(lifelines, _)| lifelines).unwrap_or_default();
        let class = |id: usize| lifelines[id].class.clone().or_else(|| Some(lifelines[id].ty.as_ref()?.text.clone()));
        let receiver = match (site.part, self.qualifier(), &diagram.body) {
            (Part::Label(arrow), ..) => arrow.to.and_then(class),
            (_, Some(qualifier), _) => match lifelines.iter().position(|lifeline| lifeline.role == qualifier) {
                Some(id) => class(id),
                None => Some(names.variable(qualifier).and_then(|role| role.ty.clone()).unwrap_or(qualifier.into())),
            },
            (Part::Action(node), _, Body::Activity(activity)) => {
                node.lane.and_then(|lane| lane_type(&activity.lanes[lane])).map(|ty| ty.text).or(names.context.clone())
            }
            (Part::Trigger, ..) => names.context.clone(),
            _ => None,
        };
        let lineage = receiver.map(|receiver| self.classes.lineage(&receiver, &names.imports)).unwrap_or_default();
        let call = |(offer, parameters): (Offer, Option<Vec<String>>), method: &MethodDecl| {
            // An argument that is named like a role or a variable would look as if it were checked.
            let argument =
                |at: usize| parameters.as_ref().map(|all| &*all[at]).filter(|it| names.variable(it).is_none());
            let arguments = Vec::from_iter((0..method.parameters.len()).map(|at| argument(at).unwrap_or("_")));
            Offer { text: format!("{}({})", offer.label, arguments.join(", ")), ..offer }
        };
        let mut offers =
            Vec::from_iter(methods(&lineage).map(|(owner, method)| call(self.method(owner, method), method)));
        match (site.part, &diagram.body, self.qualifier()) {
            (Part::Label(_), ..) => self.offer(offers),
            (_, Body::Sequence(_), None) => {
                let typed = lifelines.iter().filter(|lifeline| lifeline.ty.is_some());
                self.offer(typed.map(|lifeline| Offer::new(&lifeline.role, OfferKind::Variable, None)))
            }
            (_, _, qualifier) => {
                let roles = variables(names).filter(|(is_role, _)| *is_role && qualifier.is_none());
                offers.extend(roles.map(|(_, offer)| offer));
                self.types(&names.imports, offers)
            }
        }
    }

    /// After `context Type::`, the operations and properties of that type.
    pub(super) fn subjects(&self, names: &Names) -> Vec<Offer> {
        let lineage = self.qualifier().map(|ty| self.classes.lineage(ty, &names.imports)).unwrap_or_default();
        let operation = |(owner, method): (&TypeDecl, &MethodDecl)| {
            let (mut offer, given) = self.method(owner, method);
            if method.kind == MethodKind::Constructor {
                offer.label = simple_name(&owner.name).into();
            }
            let parameter = |(at, ty)| {
                let name = given
                    .as_ref()
                    .map_or_else(|| format!("arg{}", at + 1), |all: &Vec<String>| String::clone(&all[at]));
                format!("{name} : {}", spelling::ty(ty))
            };
            let parameters = Vec::from_iter(method.parameters.iter().enumerate().map(parameter));
            Offer { text: format!("{}({})", offer.label, parameters.join(", ")), ..offer }
        };
        methods(&lineage).map(operation).chain(fields(&lineage, |_| true)).collect()
    }

    /// The fields and getters of the context.
    pub(super) fn properties(&self, names: &Names) -> Vec<Offer> {
        let lineage = names.context.as_ref().map(|ty| self.classes.lineage(ty, &names.imports)).unwrap_or_default();
        let getters = methods(&lineage).filter(|(_, method)| {
            method.kind == MethodKind::Instance && method.parameters.is_empty() && holds_state(&method.result)
        });
        let getter = |(owner, method): (_, &MethodDecl)| Offer {
            text: format!("{}()", method.name),
            ..self.method(owner, method).0
        };
        fields(&lineage, holds_state).chain(getters.map(getter)).collect()
    }

    /// Those of the enum that holds a machine's state.
    pub(super) fn constants(&self, site: Site<'_>, names: &Names) -> Vec<String> {
        let held = || {
            let mut directives = site.owner.diagram()?.directives.iter();
            let member =
                directives.find_map(|it| it.text.trim().strip_prefix("state-is "))?.trim().trim_end_matches("()");
            let lineage = self.classes.lineage(names.context.as_ref()?, &names.imports);
            let field = lineage.iter().flat_map(|it| &it.fields).find(|it| it.name == member).map(|it| &it.ty);
            let getter = || lineage.iter().flat_map(|it| &it.methods).find(|it| it.name == member).map(|it| &it.result);
            self.classes.lineage(&dotted(&field.or_else(getter)?.name), &[]).into_iter().next()
        };
        let Some(held) = held().filter(|it| it.kind == TypeKind::Enum) else { return Vec::new() };
        let constants =
            held.fields.iter().filter(|it| it.is_static && !it.is_beside_constants && it.ty.name == held.name);
        constants.map(|it| it.name.clone()).collect()
    }

    /// With the names of its parameters, if those are known.
    pub(super) fn method(&self, owner: &TypeDecl, method: &MethodDecl) -> (Offer, Option<Vec<String>>) {
        let names =
            self.classes.parameter_names(&owner.name, method).filter(|all| all.len() == method.parameters.len());
        (Offer::new(&method.name, OfferKind::Method, Some(spelling::method(owner, method, names.as_deref()))), names)
    }
}

/// The methods and constructors that a spec can name, nearest first, without those that every object has.
fn methods(lineage: &[Arc<TypeDecl>]) -> impl Iterator<Item = (&TypeDecl, &MethodDecl)> {
    let mut all = Vec::<(&TypeDecl, &MethodDecl)>::new();
    for (depth, owner) in
        lineage.iter().enumerate().filter(|(depth, it)| *depth == 0 || Java.class(Builtin::Object) != Some(&it.name))
    {
        let is_reached = |method: &&MethodDecl| {
            let is_own = depth == 0 && (owner.origin == Origin::Program || !method.is_private);
            method.is_nameable() && (is_own || (method.kind == MethodKind::Instance && !method.is_private))
        };
        let nearer = || lineage[..depth].iter().flat_map(|class| &class.methods);
        let fresh =
            owner.methods.iter().filter(is_reached).filter(|it| !nearer().any(|other| other.has_signature_of(it)));
        all.extend(fresh.map(|method| (&**owner, method)));
    }
    all.sort_by_key(|(_, method)| method.kind == MethodKind::Constructor);
    all.into_iter()
}

fn holds_state(ty: &TypeRef) -> bool {
    !matches!(ty.kind, ValueKind::Void | ValueKind::Integer | ValueKind::Real)
}

fn fields(lineage: &[Arc<TypeDecl>], is_wanted: fn(&TypeRef) -> bool) -> impl Iterator<Item = Offer> {
    let own = lineage.iter().filter(|owner| owner.origin != Origin::Platform);
    let all = own.flat_map(move |owner| {
        owner
            .fields
            .iter()
            .filter(move |field| !field.is_static && is_wanted(&field.ty))
            .map(move |field| (owner, field))
    });
    all.map(|(owner, field)| Offer::new(&field.name, OfferKind::Field, Some(spelling::field(owner, field))))
}
