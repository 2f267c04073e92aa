//! Tells from the static type at a call site whether the receiver can be an object on which a spec watches the call.
//!
//! Say that a machine names `Door.close()`, and the interface `Door` extends `Closeable`.
//!
//! | The instruction names | Probe | Why |
//! |---|---|---|
//! | `Door.close()`, or that of a subtype or of `Closeable` | yes | |
//! | `Door.close(int)` | no | The spec means the overload without parameters |
//! | `Socket.close()` | yes | A class of the program could be both a `Socket` and a `Door`. If `Door` were a class, none could |
//! | `Scanner.close()` | no | The class is final |
//!
//! Types are read from their files and never loaded, and one that is not at hand gets its probes. Another loader may
//! have other classes of the same names. If one of those proves a site wrong, the site gets its probe after all.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use seqwatch_classfile::{CallSite, Flags, Invoke, simple_name};
use seqwatch_core::{CallSites, Callee};

use crate::classes::{Class, Classes, Lineage, Lineages, Surveyed};

/// What the loaded classes say of one static type.
#[derive(Default)]
struct Subtypes {
    /// The specs' types that one of them also has.
    named: HashSet<String>,
    /// One of them has all its calls recorded.
    are_recorded: bool,
    /// The classes that call it without a probe, by the spec's type that would have needed one.
    passed_over: HashMap<String, Vec<Weak<Class>>>,
    /// Some of those needed it after all.
    were_missed: bool,
}

pub struct Receivers {
    by_method: HashMap<String, Vec<Callee>>,
    /// Those whose methods are chosen by a pattern.
    patterns: Vec<Callee>,
    methods: CallSites,
    /// By the simple name of each type in the specs, the internal names of the classes at hand that it may mean.
    candidates: HashMap<String, Vec<String>>,
    lineages: Lineages,
    subtypes: Mutex<HashMap<String, Subtypes>>,
}

impl Receivers {
    pub fn new(callees: Vec<Callee>, surveyed: Surveyed) -> Self {
        let (mut by_method, mut patterns) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        let (mut methods, mut candidates) = (CallSites::default(), HashMap::<_, Vec<_>>::new());
        for callee in callees {
            methods.add(&callee.methods);
            callee.ty.iter().for_each(|ty| _ = candidates.entry(ty.clone()).or_default());
            let like =
                callee.methods.names.first().map_or(&mut patterns, |name| by_method.entry(name.clone()).or_default());
            if !like.contains(&callee) {
                like.push(callee);
            }
        }
        for class in surveyed.candidates {
            candidates.get_mut(simple_name(&class)).into_iter().for_each(|meant| meant.push(class.clone()));
        }
        let (lineages, subtypes) = (Lineages::new(surveyed.path), Mutex::default());
        Self { by_method, patterns, methods, candidates, lineages, subtypes }
    }

    /// Whether the call needs a probe now. If not, `caller` is retransformed should that change.
    pub fn may_reach(&self, classes: &Classes, caller: &Arc<Class>, call: &CallSite<'_>) -> bool {
        let name = if call.name == "<init>" { "new" } else { call.name };
        let by_pattern = self.patterns.iter().filter(|callee| callee.methods.has(name));
        let (arity, mut unreached) = (call.arity(), Vec::new());
        for callee in self.by_method.get(name).into_iter().flatten().chain(by_pattern) {
            if !self.fits_arity(classes, callee, name, arity) {
                continue;
            }
            let Some(ty) = &callee.ty else { return true };
            if self.may_overlap(classes, call, ty) {
                return true;
            }
            unreached.push(ty);
        }
        if unreached.is_empty() {
            return false;
        }
        // One lock covers the test and the note, or a class that loads between them would be missed by both.
        let mut all = self.subtypes.lock();
        let subtypes = all.entry(call.owner.into()).or_default();
        if unreached.iter().any(|&ty| subtypes.named.contains(ty)) {
            return true;
        }
        for ty in unreached {
            let callers = subtypes.passed_over.entry(ty.clone()).or_default();
            if callers.len() == callers.capacity() {
                callers.retain(|caller| caller.strong_count() > 0);
            }
            if callers.last().is_none_or(|last| last.as_ptr() != Arc::as_ptr(caller)) {
                callers.push(Arc::downgrade(caller));
            }
        }
        false
    }

    /// Whether the receiver is likely to be one whose calls are all recorded. A wrong guess only costs time, since the
    /// callee reports the call anyway and finds its caller on the stack. So files are read only if `reads`.
    pub fn is_likely_recorded(&self, classes: &Classes, owner: &str, reads: bool) -> bool {
        let fits = |class: &str| classes.linkage.may_record(&class.replace('/', "."));
        let inherits = |class: Arc<Lineage>| class.ancestors().any(|it| !it.is_platform && fits(&it.name));
        !owner.starts_with("java/")
            && !owner.starts_with('[')
            && (fits(owner)
                || self.subtypes.lock().get(owner).is_some_and(|subtypes| subtypes.are_recorded)
                || (reads && self.lineage(classes, owner).is_some_and(inherits)))
    }

    /// Takes note of a new class by all its types, and has the sites retransformed that it proves wrong. It says whether
    /// any site that can reach the class was ever passed over.
    pub fn admit(&self, classes: &Classes, ancestors: &[Arc<Class>], is_recorded: bool) -> bool {
        let named = ancestors.iter().map(|class| simple_name(&class.name));
        let named: Vec<&str> = named.filter(|&name| self.candidates.contains_key(name)).collect();
        if named.is_empty() && !is_recorded {
            return false;
        }
        let (mut all, mut were_missed) = (self.subtypes.lock(), false);
        for ancestor in ancestors {
            let subtypes = all.entry(ancestor.name.clone()).or_default();
            subtypes.are_recorded |= is_recorded && !ancestor.is_platform();
            for &ty in &named {
                subtypes.named.insert(ty.into());
                let Some(callers) = subtypes.passed_over.remove(ty) else { continue };
                subtypes.were_missed = true;
                callers.iter().filter_map(Weak::upgrade).for_each(|caller| classes.backlog.push(&caller));
            }
            were_missed |= subtypes.were_missed;
        }
        were_missed
    }

    fn lineage(&self, classes: &Classes, class: &str) -> Option<Arc<Lineage>> {
        self.lineages.of(classes, class, &|method| self.methods.has(method))
    }

    /// All that a spec's type may mean, if that is known.
    fn meanings(&self, classes: &Classes, ty: &str) -> Option<Vec<Arc<Lineage>>> {
        let candidates = self.candidates.get(ty).filter(|candidates| !candidates.is_empty())?;
        candidates.iter().map(|class| self.lineage(classes, class)).collect()
    }

    fn fits_arity(&self, classes: &Classes, callee: &Callee, name: &str, given: usize) -> bool {
        let takes_nothing = |class: &Arc<Lineage>| {
            class.methods(name).any(|it| it.descriptor.starts_with("()") && !it.flags.has(Flags::SYNTHETIC))
        };
        let meanings = || self.meanings(classes, callee.ty.as_ref()?);
        given == callee.parameters
            || (callee.has_more && given > callee.parameters)
            || (callee.may_widen && !meanings().is_some_and(|all| all.iter().all(takes_nothing)))
    }

    /// Whether one object can be of both a site's static type and a spec's.
    fn may_overlap(&self, classes: &Classes, call: &CallSite<'_>, ty: &str) -> bool {
        let Some(owner) = self.lineage(classes, call.owner) else { return true };
        if owner.ancestors().any(|class| simple_name(&class.name) == ty) {
            return true;
        }
        let is_exact = matches!(call.kind, Invoke::Static | Invoke::New) || owner.flags.has(Flags::FINAL);
        !is_exact
            && self
                .meanings(classes, ty)
                .is_none_or(|all| all.iter().any(|named| may_overlap_below(&owner, named, call)))
    }
}

/// For a static type that is no subtype of the spec's.
fn may_overlap_below(owner: &Lineage, named: &Lineage, call: &CallSite<'_>) -> bool {
    if named.ancestors().any(|class| class.name == owner.name) {
        return true;
    }
    // No class in Java can have both `int size()` and `long size()`, as a `List` that is a `SeekableByteChannel` would.
    let mut inherited =
        named.methods(call.name).filter(|it| it.flags.has(Flags::PUBLIC) && !it.flags.has(Flags::STATIC));
    !named.flags.has(Flags::FINAL)
        && (owner.flags.has(Flags::INTERFACE) || named.flags.has(Flags::INTERFACE))
        && !inherited.any(|it| clash(&it.descriptor, call.descriptor))
}

/// Whether two methods have the same parameters, and results that no third could narrow to one.
fn clash(one: &str, other: &str) -> bool {
    one.split_once(')').zip(other.split_once(')')).is_some_and(|((own, result), (others, other_result))| {
        own == others && result != other_result && (result.len() == 1 || other_result.len() == 1)
    })
}
