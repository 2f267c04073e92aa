//! The ways into the console: the JVM's breakpoints, and the run's events.

use std::path::Path;
use std::sync::atomic::Ordering;

use jni::objects::JClass;
use jni::sys::{jboolean, jlong, jmethodID, jobject};
use jni::{JNIEnv, JavaVM};
use seqwatch_core::{Datum, Event, Notice};
use seqwatch_host::console::Trigger;

use super::breakpoints::AT_MAIN;
use super::{CONSOLE, Channel, Console, Variable, Visit, get};
use crate::agent::{Agent, guarded};
use crate::checker::Checked;
use crate::current_thread::with_current_thread;
use crate::host::LiveHost;
use crate::jvm::{Jvm, Jvmti, Result, VmEvent};
use crate::options::OnViolation;
use crate::reaction::is_own;
use crate::terminal;

/// The JVM grants the capabilities only while it loads agents, and breakpoints to only one of them.
pub fn open(vm: &JavaVM, socket: &Path) -> Result<(), String> {
    let tool = Jvmti::for_debugging(vm, on_class_prepare, on_frame_pop, on_breakpoint)
        .map_err(|failure| format!("the console cannot share a JVM with another debugger: {failure}"))?;
    let (breakpoints, session, has_quit) = Default::default();
    CONSOLE.get_or_init(|| Console { tool, socket: socket.into(), breakpoints, session, has_quit });
    Ok(())
}

pub fn begin() -> Result<()> {
    let events = [VmEvent::ClassPrepare, VmEvent::FramePop, VmEvent::Breakpoint];
    get().map_or(Ok(()), |console| events.into_iter().try_for_each(|event| console.tool.enable(event)))
}

pub fn on_retransformed(jvm: &Jvm<'_>, classes: &[JClass<'_>]) -> Result<()> {
    let Some(console) = get() else { return Ok(()) };
    classes.iter().try_for_each(|class| console.breakpoints.lock().place_again(console.tool, jvm, class))
}

extern "system" fn on_class_prepare(tool: Jvmti, env: JNIEnv<'_>, _thread: jobject, class: JClass<'_>) {
    let Some(console) = get() else { return };
    guarded(env, "setting breakpoints", |_, jvm| {
        let (mut breakpoints, name) = (console.breakpoints.lock(), tool.class_name(&class)?);
        breakpoints.place(tool, jvm, &class)?;
        for (rule, method) in breakpoints.unplaced(&name) {
            let class = name.replace('/', ".");
            terminal::show_warning(&format!("rule {rule} cannot apply to {class}, which declares no such `{method}`"));
        }
        Ok(())
    });
}

extern "system" fn on_breakpoint(tool: Jvmti, env: JNIEnv<'_>, _thread: jobject, method: jmethodID, location: jlong) {
    let Some(console) = get() else { return };
    let (mut rules, exits) = {
        let breakpoints = console.breakpoints.lock();
        (breakpoints.at(method, location), breakpoints.exits(method))
    };
    if location == 0 && !exits.is_empty() {
        // It fails only if the frame has been asked for already.
        let _ = tool.notify_frame_pop(0);
        rules.retain(|rule| !exits.contains(rule));
    }
    visit(console, env, &rules);
}

extern "system" fn on_frame_pop(_: Jvmti, env: JNIEnv<'_>, _thread: jobject, method: jmethodID, _threw: jboolean) {
    let Some(console) = get() else { return };
    let rules = console.breakpoints.lock().exits(method);
    visit(console, env, &rules);
}

fn visit(console: &Console, env: JNIEnv<'_>, rules: &[usize]) {
    if rules.is_empty() {
        return;
    }
    guarded(env, "stopping at a breakpoint", |agent, jvm| {
        with_current_thread(jvm, |checked, host| {
            console.visit(agent, checked, host, |visit| {
                let reason = if rules.contains(&AT_MAIN) { visit.connect() } else { visit.run_rules(rules) };
                if let Some(reason) = reason {
                    visit.stop(&reason);
                }
            })
        })?
        .transpose()
    });
}

/// Takes the place of [`Checker::feed`](crate::checker::Checker::feed).
#[cold]
pub fn feed(
    (agent, console): (&Agent, &Console),
    checked: &mut Checked,
    event: &Event<'_>,
    host: &mut LiveHost<'_, '_>,
) -> Result<Vec<Notice>> {
    if matches!(event, Event::ThreadEnd) {
        return Ok(agent.checker.feed(checked, event, host));
    }
    // The session is not held while checking, for a query may wait for another thread.
    if !matches!(event, Event::RunEnd) {
        drop(console.session.lock());
    }
    // After `quit`, the messages that are still due never had their chance.
    if console.has_quit.load(Ordering::Acquire) {
        return Ok(Vec::new());
    }
    agent.checker.renew(checked, host);
    if checked.may_be_in_unseen_call && is_own(event) {
        if !matches!(event, Event::Call(_)) || super::frame::unseen_call(agent, console.tool, host).is_some() {
            return Ok(Vec::new());
        }
        checked.may_be_in_unseen_call = false;
    }
    let notices = agent.checker.feed(checked, event, host);
    if is_own(event) {
        console.visit(agent, checked, host, |visit| visit.follow(event, &notices))?;
    }
    Ok(notices)
}

impl Visit<'_, '_, '_> {
    /// Of a command's JVMs, the first to get here has the console.
    fn connect(&mut self) -> Option<String> {
        if !self.console.breakpoints.lock().remove(self.console.tool, AT_MAIN) {
            return None;
        }
        self.session.channel = Channel::connect(&self.console.socket).ok()?;
        Some("The program waits at the start of main".into())
    }

    fn follow(&mut self, event: &Event<'_>, notices: &[Notice]) {
        let rules =
            self.session.rules.iter().filter(|(_, rule)| notices.iter().any(|it| self.catches(&rule.trigger, it)));
        let rules: Vec<usize> = rules.map(|(&number, _)| number).collect();
        let by_rule = self.run_rules(&rules);
        let options = self.agent.checker.options();
        let by_spec = notices.iter().find_map(|notice| match notice {
            Notice::Stop { spec } => Some(format!("{spec} says stop")),
            Notice::Violation(found) | Notice::Repeat(found)
                if options.on_violation == OnViolation::Break && !options.baseline.knows(found) =>
            {
                Some(format!("{} is violated", found.spec))
            }
            _ => None,
        });
        if let Some(reason) = by_rule.or(by_spec).or_else(|| self.step(event)).filter(|_| !self.is_quitting) {
            self.stop(&reason);
        }
    }

    fn catches(&self, trigger: &Trigger, notice: &Notice) -> bool {
        let Trigger::Catch { subject, signal: wanted } = trigger else { return false };
        match notice {
            Notice::Armed { handle, signal } => {
                signal == wanted
                    && matches!(self.session.variables.get(subject), Some(Variable::Monitor(own)) if own == handle)
            }
            Notice::Signal { spec, name } => spec == subject && name == wanted,
            Notice::Violation(found) | Notice::Repeat(found) => found.spec == *subject && wanted == "error",
            _ => false,
        }
    }

    fn step(&mut self, event: &Event<'_>) -> Option<String> {
        let method = self.host.method().filter(|_| self.session.is_stepping)?;
        let classes = &self.agent.classes;
        let name = format!("{}.{}", classes.ty(method.owner).decl.name, classes.method(method).name);
        // An event has only the values that the specs need.
        let mut shown = |value: &Datum| {
            let is_known = *value != Datum::Unknown;
            is_known.then(|| classes.linkage.evaluate("value", None, &[("value", value.clone())], self.host).literal)?
        };
        Some(match event {
            Event::Call(call) => {
                let arguments = Vec::from_iter(call.arguments.iter().map(|value| shown(value).unwrap_or("_".into())));
                format!("{name}({}) is called", arguments.join(", "))
            }
            Event::Return(_) if classes.method(method).result.name == "void" => format!("{name} returns"),
            Event::Return(value) => format!("{name} returns {}", shown(value).unwrap_or_default()).trim_end().into(),
            Event::Throw(value) => format!("{name} throws {}", shown(value).unwrap_or_default()).trim_end().into(),
            _ => return None,
        })
    }
}
