//! Checks that each member exists, and may be used in a spec.

use base::diagnostic::Diagnostic;
use base::names::NameId;
use base::nearest::suggest;
use base::platform::Builtin;
use base::types::{MethodDecl, ValueKind};
use base::types::{TypeId, TypeKind};

use super::{Checker, Sort};
use crate::member::{self, Member, View};
use crate::operation::Scalar;
use crate::tree::{Access, Kind, Node, Receiver};
use crate::{CollectionKind, MemberSite};

impl Checker<'_> {
    pub fn member(&mut self, access: &Access) -> Sort {
        let resolver = self.resolver;
        let class =
            |name| resolver.bound(name).map_or_else(|| Sort::unbound(resolver, name), |ty| Sort::Class(ty, Vec::new()));
        let last = match &access.receiver {
            Receiver::Value(source) | Receiver::Own(Some(source), _) => Some((self.sort(source), View::Object)),
            Receiver::Own(None, Some(name)) | Receiver::Class(name) => Some((class(*name), View::Class)),
            _ => None,
        };
        if let (Receiver::Value(source), Some((Sort::Class(ty, _), _))) = (&access.receiver, &last) {
            self.doubt_old_holder(source, *ty, access);
        }
        self.sorts(access.arguments.as_deref().unwrap_or_default());
        let elements = access.implicit.iter().map(|&index| (self.locals[index].clone(), View::Object));
        let receivers: Vec<(Sort, View)> = elements.chain(last).collect();
        let collects = access.implicit.is_empty() && matches!(access.receiver, Receiver::Value(_));
        let found = receivers.iter().find_map(|(sort, view)| self.find(sort, *view, access));
        let sort = found
            .or_else(|| self.collected(&receivers[0].0, access).filter(|_| collects))
            .unwrap_or_else(|| self.missing(&receivers, access));
        self.note_member(access, &receivers, collects, &sort);
        sort
    }

    /// `x@pre` keeps the contents of a collection, but of any other object only which one it was.
    fn doubt_old_holder(&self, source: &Node, ty: TypeId, access: &Access) {
        let name = &self.resolver.decl(ty).name;
        if matches!(source.kind, Kind::Captured(_)) && self.resolver.platform().is_mutable_value(name) {
            let message =
                format!("`{}` is the same object as before, so `{}` is read at exit", source.words, access.name);
            let help = format!("for its value at entry, put `@pre` after the name: `{}@pre()`", access.name);
            self.advise(Diagnostic::warning(access.name_span, message).with_help(help));
        }
    }

    /// The member's sort, or `None` if the receiver certainly lacks it.
    fn find(&self, receiver: &Sort, view: View, access: &Access) -> Option<Sort> {
        let is_property = access.arguments.is_none();
        match receiver {
            Sort::Any => Some(Sort::Any),
            Sort::Pending(name) => Some(self.await_class(name)),
            Sort::Tuple(parts) => {
                parts.iter().find(|(name, _)| is_property && *name == access.name).map(|it| it.1.clone())
            }
            Sort::Array(_) if is_property && access.name == "length" => Some(Sort::Integer),
            // It may be a variable that holds one of the program's collections, with that one's methods.
            Sort::Collection(..) | Sort::Array(_) => (!is_property).then_some(Sort::Any),
            Sort::Class(ty, arguments) => self.on_class(*ty, arguments, view, access).or_else(|| {
                let is_interface = self.resolver.decl(*ty).kind == TypeKind::Interface && !matches!(view, View::Class);
                let object = self
                    .resolver
                    .platform()
                    .class(Builtin::Object)
                    .filter(|_| is_interface)
                    .and_then(|name| self.resolver.find(name));
                let as_number = access.scalar.filter(|_| receiver.could_be_number(self.resolver)).map(|_| Sort::Any);
                object.and_then(|object| self.on_class(object, &[], view, access)).or(as_number)
            }),
            _ => access.scalar.and_then(|operation| on_scalar(operation, receiver)).or_else(|| {
                let classes = self.scalar_classes(receiver);
                classes.map_or(Some(Sort::Any), |all| {
                    all.iter().find_map(|&ty| self.on_class(ty, &[], View::Scalar, access))
                })
            }),
        }
    }

    /// The classes that the scalar may have in the program, once they are declared.
    pub fn scalar_classes(&self, sort: &Sort) -> Option<Vec<TypeId>> {
        let classes: &[Builtin] = match sort {
            Sort::String => &[Builtin::String],
            Sort::Boolean => &[Builtin::Boolean],
            Sort::Integer => &[Builtin::Integer, Builtin::Long],
            Sort::Real => &[Builtin::Double],
            _ => &[],
        };
        let names = Vec::from_iter(classes.iter().filter_map(|&class| self.resolver.platform().class(class)));
        let found: Vec<_> = names.iter().filter_map(|name| self.resolver.find(name)).collect();
        if found.len() < names.len() {
            self.awaited.borrow_mut().extend(names.iter().map(|&name| name.into()));
        }
        (found.len() == names.len()).then_some(found)
    }

    fn on_class(&self, ty: TypeId, arguments: &[Sort], view: View, access: &Access) -> Option<Sort> {
        let resolver = self.resolver;
        let within = |declared, owner| {
            Sort::in_class(resolver, declared, owner, &Sort::arguments_of(resolver, owner, ty, arguments))
        };
        Some(match member::resolve(resolver, access, ty, view) {
            Member::Missing if resolver.is_whole(ty) => return None,
            Member::Missing => Sort::Any,
            Member::Refused(why) => {
                self.refuse(access.name_span, why, String::from("a check must not change the program"))
            }
            Member::Length => Sort::Integer,
            Member::Unlisted(_) => Sort::Any,
            Member::Field(field) => within(&resolver.field(field).ty, field.owner),
            Member::Definition(index) => Sort::written(resolver, resolver.library.definitions[index].result.as_ref()),
            Member::Queries(overloads) => {
                // Which overload is called is left to the run, so only what holds for all is certain.
                let doubts: Option<Vec<_>> = overloads.iter().map(|&it| member::doubt(resolver, access, it)).collect();
                doubts.into_iter().flatten().take(1).for_each(|warning| self.advise(warning));
                overloads.iter().map(|&it| within(&resolver.method(it).result, it.owner)).reduce(Sort::join)?
            }
        })
    }

    /// The sort of `items.name` as a collection of each element's `name`.
    fn collected(&self, receiver: &Sort, access: &Access) -> Option<Sort> {
        let all = receiver.as_collection(self.resolver)?;
        let element = all.part(0);
        // With nothing known of the elements, a method of theirs cannot be told from a misspelt one of the collection.
        let is_doubtful = matches!(receiver, Sort::Class(..)) && element == Sort::Any && access.arguments.is_some();
        let is_readable = !matches!(receiver, Sort::Class(ty, _) if !member::is_container(self.resolver, *ty));
        let each = self.find(&element, View::Object, access).or_else(|| self.collected(&element, access));
        each.filter(|_| is_readable && !is_doubtful).map(|each| Sort::many(CollectionKind::Any, self.flattened(each)))
    }

    pub fn flattened(&self, sort: Sort) -> Sort {
        match (&sort, sort.as_collection(self.resolver)) {
            (Sort::Class(ty, _), _) if !member::is_container(self.resolver, *ty) => sort,
            (_, Some(Sort::Collection(CollectionKind::Map, _)) | None) => sort,
            // A class may be a collection of its own kind.
            (_, Some(all)) => {
                Some(all.part(0)).filter(|it| it.as_collection(self.resolver).is_none()).unwrap_or(Sort::Any)
            }
        }
    }

    fn missing(&self, receivers: &[(Sort, View)], access: &Access) -> Sort {
        let (resolver, (first, view)) = (self.resolver, &receivers[0]);
        let element = first.as_collection(resolver).map(|all| all.part(0));
        let mut sorts: Vec<&Sort> = receivers.iter().map(|(sort, _)| sort).collect();
        if let Some(element) = &element {
            sorts.insert(if access.arguments.is_none() { 0 } else { sorts.len() }, element);
        }
        let classes = |sort: &&Sort| match sort {
            Sort::Class(ty, _) => [*ty].into(),
            _ => self.scalar_classes(sort).unwrap_or_default(),
        };
        let types: Vec<TypeId> = sorts.iter().flat_map(classes).collect();
        let (message, help) = match sorts[0] {
            Sort::Tuple(parts) => {
                let names = parts.iter().map(|(name, _)| name.as_str());
                (format!("the tuple has no part `{}`", access.name), suggest(&access.name, names))
            }
            other if types.is_empty() => {
                (format!("{} has no `{}`", other.describe(resolver), access.name), None.into())
            }
            _ => member::missing(resolver, access, &types, *view),
        };
        self.refuse(access.name_span, message, help)
    }

    /// A class with a query of that name leaves it open which is meant.
    pub fn beneath(&self, context: Option<NameId>, node: &Node) -> Sort {
        let is_query = |method: &MethodDecl| {
            method.name == "beneath" && method.parameters.len() == 1 && method.result.kind != ValueKind::Void
        };
        let class = context.and_then(|name| self.resolver.bound(name));
        if let Some(ty) = class.filter(|&ty| self.resolver.methods(ty).any(|(_, method)| is_query(method))) {
            let message = format!("`beneath` is also a method of {}", self.resolver.type_label(ty));
            return self.refuse(node.span, message, String::from("write `self.beneath(…)` to call that"));
        }
        Sort::Boolean
    }

    /// Notes which instances `oclIsNew` has to list at entry.
    pub fn is_new(&mut self, source: &Node, site: MemberSite) -> Sort {
        match self.sort(source) {
            Sort::Class(ty, _) => {
                self.resolver.site(site).class.get_or_init(|| Box::new(ty));
            }
            Sort::Pending(name) => drop(self.await_class(&name)),
            other => self.expect(source, &other, false, "an object"),
        }
        Sort::Boolean
    }
}

/// The result of one of OCL's operations, if the scalar has it.
pub(super) fn on_scalar(operation: Scalar, receiver: &Sort) -> Option<Sort> {
    Some(match (receiver, operation) {
        (_, Scalar::ToString) => Sort::String,
        (Sort::Boolean, _) => return None,
        (_, Scalar::ToInteger) => Sort::Integer,
        (_, Scalar::ToReal) => Sort::Real,
        _ if operation.is_for_numbers() == (*receiver == Sort::String) => return None,
        (_, Scalar::Abs) => receiver.clone(),
        (_, Scalar::Max | Scalar::Min) => Sort::Real,
        (_, Scalar::Floor | Scalar::Round | Scalar::Div | Scalar::Mod) => Sort::Integer,
        (_, Scalar::Size | Scalar::Length | Scalar::IndexOf | Scalar::LastIndexOf) => Sort::Integer,
        (_, Scalar::Concat | Scalar::Substring | Scalar::At | Scalar::Trim) => Sort::String,
        (_, Scalar::ToUpperCase | Scalar::ToLowerCase) => Sort::String,
        (_, Scalar::Characters) => Sort::many(CollectionKind::Sequence, Sort::String),
        _ => Sort::Boolean,
    })
}
