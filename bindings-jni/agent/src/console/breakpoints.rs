//! Keeps the JVM's breakpoints in step with the rules, as classes are prepared and rewritten.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jni::objects::JClass;
use jni::sys::{jlong, jmethodID};
use seqwatch_classfile::{Flags, describe_method};
use seqwatch_host::console::{MethodName, Trigger};

use crate::jvm::{Jvm, Jvmti, Member, Result, is_runtime_class};

/// The rule that stops the program at its start.
pub(super) const AT_MAIN: usize = 0;
/// A build tool's own `main` is not the program's.
const LAUNCHERS: [&str; 4] =
    ["org/codehaus/plexus/classworlds/", "org/apache/maven/wrapper/", "org/gradle/launcher/", "org/gradle/wrapper/"];

#[derive(Default)]
pub(super) struct Breakpoints {
    has_started: bool,
    triggers: BTreeMap<usize, Trigger>,
    /// The rules at each location of each method, by the method's address.
    set: HashMap<usize, BTreeMap<jlong, BTreeSet<usize>>>,
}

impl Breakpoints {
    pub fn at(&self, method: jmethodID, location: jlong) -> Vec<usize> {
        let rules = self.set.get(&method.addr()).and_then(|locations| locations.get(&location));
        rules.into_iter().flatten().copied().collect()
    }

    /// Those of the rules that are about the method's exit.
    pub fn exits(&self, method: jmethodID) -> Vec<usize> {
        let mut rules = self.at(method, 0);
        rules.retain(|rule| matches!(self.triggers.get(rule), Some(Trigger::Exit(_))));
        rules
    }

    pub fn is_placed(&self, rule: usize) -> bool {
        self.set.values().flat_map(BTreeMap::values).any(|rules| rules.contains(&rule))
    }

    /// The rules that name a method of this class, and have no place.
    pub fn unplaced(&self, class: &str) -> impl Iterator<Item = (usize, &str)> {
        self.triggers.iter().filter_map(move |(&rule, trigger)| match trigger {
            Trigger::Enter(method) | Trigger::Exit(method) if concerns(trigger, class) && !self.is_placed(rule) => {
                Some((rule, &*method.name))
            }
            _ => None,
        })
    }

    /// Gives whether the class that the rule names is there yet.
    pub fn add(&mut self, tool: Jvmti, jvm: &mut Jvm<'_>, rule: usize, trigger: &Trigger) -> Result<bool> {
        self.triggers.insert(rule, trigger.clone());
        jvm.scoped(0, |jvm| {
            let (classes, mut is_there) = (tool.loaded_classes()?, false);
            jvm.env.ensure_local_capacity(classes.len() as i32 + 32)?;
            for class in classes {
                let name = tool.class_name(&class)?;
                if concerns(trigger, &name) && !is_runtime_class(&name) && tool.is_prepared(&class)? {
                    is_there |= class_of(trigger).is_some_and(|wanted| is_called(&name, wanted));
                    self.place(tool, jvm, &class)?;
                }
            }
            Ok(is_there)
        })
    }

    /// Gives whether there was such a rule.
    pub fn remove(&mut self, tool: Jvmti, rule: usize) -> bool {
        for (&method, locations) in &mut self.set {
            locations.retain(|&location, rules| {
                if rules.remove(&rule) && rules.is_empty() {
                    // It fails if the class has been unloaded.
                    let _ = tool.clear_breakpoint(method as jmethodID, location);
                }
                !rules.is_empty()
            });
        }
        if rule == AT_MAIN {
            !std::mem::replace(&mut self.has_started, true)
        } else {
            self.triggers.remove(&rule).is_some()
        }
    }

    /// Rewriting a class has cleared its breakpoints, and moved its lines.
    pub fn place_again(&mut self, tool: Jvmti, jvm: &Jvm<'_>, class: &JClass<'_>) -> Result<()> {
        for method in tool.methods(class).unwrap_or_default() {
            for location in self.set.remove(&method.id.addr()).unwrap_or_default().into_keys() {
                let _ = tool.clear_breakpoint(method.id, location);
            }
        }
        self.place(tool, jvm, class)
    }

    pub fn place(&mut self, tool: Jvmti, jvm: &Jvm<'_>, class: &JClass<'_>) -> Result<()> {
        if tool.is_boot(&jvm.env, class)? || !tool.is_prepared(class)? {
            return Ok(());
        }
        let name = tool.class_name(class)?;
        let triggers: Vec<_> = self.triggers.iter().filter(|(_, trigger)| concerns(trigger, &name)).collect();
        let may_start = !self.has_started
            && !["com/sun/tools/", "jdk/", "sun/"].iter().chain(&LAUNCHERS).any(|package| name.starts_with(package));
        if triggers.is_empty() && !may_start {
            return Ok(());
        }
        let mut methods = tool.methods(class)?;
        methods.retain(|method| {
            ![Flags::ABSTRACT, Flags::NATIVE, Flags::BRIDGE].iter().any(|&flag| method.flags.has(flag))
        });
        let is_main = |method: &&Member<jmethodID>| {
            may_start && method.name == "main" && ["([Ljava/lang/String;)V", "()V"].contains(&&*method.descriptor)
        };
        let mut wanted: Vec<_> = methods.iter().filter(is_main).map(|method| (AT_MAIN, method.id, 0)).collect();
        for (&rule, trigger) in triggers {
            wanted.extend(locations(tool, trigger, &methods).into_iter().map(|(method, at)| (rule, method, at)));
        }
        for (rule, method, location) in wanted {
            let rules = self.set.entry(method.addr()).or_default().entry(location).or_default();
            if rules.is_empty() {
                tool.set_breakpoint(method, location)?;
            }
            rules.insert(rule);
        }
        Ok(())
    }
}

fn class_of(trigger: &Trigger) -> Option<&str> {
    match trigger {
        Trigger::Reach { class, .. }
        | Trigger::Enter(MethodName { class, .. })
        | Trigger::Exit(MethodName { class, .. }) => Some(class),
        Trigger::Catch { .. } => None,
    }
}

/// A line may be in a class that is nested in the one named.
fn concerns(trigger: &Trigger, class: &str) -> bool {
    let outer =
        class.match_indices('$').map(|(end, _)| &class[..end]).filter(|_| matches!(trigger, Trigger::Reach { .. }));
    class_of(trigger).is_some_and(|wanted| outer.chain([class]).any(|name| is_called(name, wanted)))
}

/// Whether `wanted` is the name, or its last parts.
pub(super) fn is_called(name: &str, wanted: &str) -> bool {
    let dotted = |name: &str| format!(".{}", name.replace("...", "[]").replace(['/', '$'], "."));
    dotted(name).ends_with(&dotted(wanted))
}

fn locations(tool: Jvmti, trigger: &Trigger, methods: &[Member<jmethodID>]) -> Vec<(jmethodID, jlong)> {
    match trigger {
        Trigger::Reach { line, .. } => {
            let start = |id| tool.lines(id).ok()?.iter().filter(|at| at.number == *line).map(|at| at.start).min();
            methods.iter().filter_map(|method| Some((method.id, start(method.id)?))).collect()
        }
        Trigger::Enter(wanted) | Trigger::Exit(wanted) => {
            let named = || methods.iter().filter(|method| method.name == wanted.name);
            let mut found: Vec<_> = named().filter(|method| takes(method, wanted.parameters.as_deref())).collect();
            if found.is_empty() && wanted.parameters.as_ref().is_some_and(Vec::is_empty) {
                found = named().collect();
            }
            found.into_iter().map(|method| (method.id, 0)).collect()
        }
        Trigger::Catch { .. } => Vec::new(),
    }
}

fn takes(method: &Member<jmethodID>, types: Option<&[String]>) -> bool {
    let (Some(types), Ok(decl)) = (types, describe_method(&method.name, &method.descriptor, method.flags)) else {
        return true;
    };
    decl.parameters.len() == types.len() && decl.parameters.iter().zip(types).all(|(own, ty)| is_called(&own.name, ty))
}
