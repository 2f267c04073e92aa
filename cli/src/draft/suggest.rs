//! Lists what a run has that is worth drawing.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use anyhow::{Result, ensure};
use seqwatch_core::trace::{Asked, Moment};
use seqwatch_core::{Answer, Datum, Event, MethodKind};

use super::run::{Run, parameters, stack_of};

const SHOWN: usize = 10;

/// A class or a method, as the qualified name of the class and the word for the command line.
type Candidate = (String, String);

/// The methods that call on the most others, and the classes with the most methods called.
pub fn suggest(run: &Run) -> Result<String> {
    let [mut methods, mut classes] = <[BTreeMap<Candidate, BTreeSet<String>>; 2]>::default();
    let (mut threads, mut tests) = (HashMap::<_, Vec<(Candidate, MethodKind)>>::new(), BTreeSet::new());
    run.read(|trace, moment, types| {
        tests.extend(test_classes(moment).map(String::from));
        let stack = stack_of(&mut threads, trace, moment);
        match moment.event() {
            Event::Call(call) => {
                let (ty, method) = (call.receiver.map_or(call.method.owner, |own| own.ty), types.method(call.method));
                let (class, around) = (types.nameable(ty), stack.last().cloned());
                if types.is_incidental(ty, call.method) {
                    // What it calls back counts for the call around it, and like a constructor it is not suggested.
                    return stack.push(around.unwrap_or((Candidate::default(), MethodKind::Constructor)));
                }
                let mut name = format!("{}.{}", class.replace('$', "."), method.name);
                if types.has_overload(ty, method, false) {
                    name = format!("'{name}({})'", parameters(method).join(", "));
                }
                if let Some((caller, kind)) = &around
                    && caller.0 != class
                    && *kind != MethodKind::Constructor
                {
                    methods.entry(caller.clone()).or_default().insert(name.clone());
                }
                if call.receiver.is_some() && !method.is_private {
                    classes.entry((class.clone(), class.replace('$', "."))).or_default().insert(name.clone());
                }
                let inner =
                    around.filter(|(caller, _)| caller.0 == class && (method.is_private || method.is_synthetic));
                stack.push(inner.unwrap_or(((class, name), method.kind)));
            }
            Event::Return(_) | Event::Throw(_) => drop(stack.pop()),
            _ => {}
        }
    })?;
    let is_test = |class: &str| {
        let outer = class.split('$').next().unwrap_or(class);
        tests.contains(outer) || outer.ends_with("Test") || outer.ends_with("Tests")
    };
    let mut text = String::new();
    for (option, found, counted) in
        [("--method", methods, "methods that it calls"), ("--class", classes, "methods called")]
    {
        let mut found = Vec::from_iter(found.into_iter().filter(|((class, _), _)| !is_test(class)));
        found.sort_by_key(|(_, called)| std::cmp::Reverse(called.len()));
        for ((_, name), called) in found.iter().take(SHOWN) {
            writeln!(text, "{option:8} {name:50}  # {counted}: {}", called.len())?;
        }
    }
    ensure!(!text.is_empty(), "the trace has no call to draw; record it with --watch");
    Ok(text)
}

/// What the outermost class of a test that starts here may be called, since a test's name may or may not have a method.
fn test_classes(moment: &Moment) -> impl Iterator<Item = &str> {
    let names = moment.answers.iter().filter_map(|entry| match entry {
        (Asked::Test, Answer::Value(Datum::Str(test))) => test.split(['$', '(', '[']).next(),
        _ => None,
    });
    names.flat_map(|name| [name, name.rsplit_once('.').map_or(name, |(class, _)| class)])
}
