//! Carries out commands, typed or in a rule's block.

use std::sync::atomic::Ordering;

use seqwatch_host::console::{Command, Rule, Trigger};

use super::{Variable, Visit, frame};
use crate::jvm::Result;

impl Visit<'_, '_, '_> {
    /// Gives the reason to stop, if there is one. A block that fails is one.
    pub(super) fn run_rules(&mut self, numbers: &[usize]) -> Option<String> {
        let mut reason = None;
        for number in numbers {
            let Some(rule) = self.session.rules.get(number).cloned() else { continue };
            if !rule.block.iter().all(|command| self.attempt(command)) {
                reason = Some(format!("Rule {number} failed, on {}", rule.text));
            } else if rule.block.contains(&Command::Quit) {
                self.quit();
                return None;
            } else if rule.block.contains(&Command::Stop) {
                reason = reason.or(Some(match rule.trigger {
                    Trigger::Reach { class, line } => format!("Hit breakpoint at {class}.{line}"),
                    _ => format!("Stopped on {}", rule.text),
                }));
            }
        }
        reason
    }

    /// Serves commands until one lets the program go on.
    pub(super) fn stop(&mut self, reason: &str) {
        let frame = self.host.frames().inspect_err(|_| self.host.jvm().forget_exception()).unwrap_or_default();
        let frame: String = frame.iter().take(1).map(|frame| format!("\n  at {frame}")).collect();
        self.session.channel.say(format!("{reason}.{frame}"));
        loop {
            let names = self.names();
            match self.session.channel.ask(names) {
                Some(command @ (Command::Continue | Command::Step)) => {
                    (self.session.is_stepping, self.session.has_run) = (command == Command::Step, true);
                    return;
                }
                Some(Command::Quit) => return self.quit(),
                Some(command) => _ = self.attempt(&command),
                None => return self.drop_rules(),
            }
        }
    }

    fn drop_rules(&mut self) {
        self.session.is_stepping = false;
        for number in std::mem::take(&mut self.session.rules).into_keys() {
            self.console.breakpoints.lock().remove(self.console.tool, number);
        }
    }

    /// What is worth completing.
    fn names(&mut self) -> Vec<String> {
        let mut names: Vec<_> = self.local_names().iter().map(|name| format!("@{name}")).collect();
        names.extend(self.spec_names().into_iter().chain(["@this".into()]));
        for (name, variable) in &self.session.variables {
            let endings: &[_] = if let Variable::Monitor(_) = variable { &[".display()", ".error"] } else { &[] };
            names.extend(endings.iter().chain(&[""]).map(|ending| format!("{name}{ending}")));
        }
        for (_, ty) in self.agent.classes.declared().filter(|(class, _)| class.weaving.lock().is_full) {
            let decl = &self.agent.classes.ty(ty).decl;
            let class = decl.name.rsplit(['.', '$']).next().unwrap_or_default();
            let methods = decl.methods.iter().filter(|method| !method.is_synthetic);
            names.extend(methods.map(|method| format!("{class}.{}", method.name)));
        }
        names
    }

    /// Gives whether it worked.
    fn attempt(&mut self, command: &Command) -> bool {
        let Err(failure) = self.execute(command) else { return true };
        let message = self.host.jvm().explain(failure);
        self.session.channel.complain(message);
        false
    }

    fn execute(&mut self, command: &Command) -> Result<()> {
        match command {
            Command::LoadProgram(name) => self.load_program(name)?,
            Command::LoadDiagram(name) => self.load_diagram(name)?,
            Command::LoadSpec(path) => self.load_spec(path.as_deref())?,
            Command::DeleteSpec(path) => self.delete_spec(path)?,
            Command::On(rule) => self.add_rule(rule)?,
            Command::Assign { variable, expression } => {
                let value = self.datum(expression)?;
                self.assign(variable, Variable::Value(value));
            }
            Command::Create { variable, diagram, arguments } => {
                let arguments = arguments.iter().map(|argument| self.datum(argument)).collect::<Result<Vec<_>>>()?;
                let handle = self.agent.checker.arm(self.checked, diagram, &arguments, self.host)?;
                self.assign(variable, Variable::Monitor(handle));
            }
            Command::Display(variable) => {
                let text = self.display(variable.as_deref())?;
                self.session.channel.say(text);
            }
            Command::Print(expressions) => {
                let texts = expressions.iter().map(|expression| self.show(expression)).collect::<Result<Vec<_>>>()?;
                self.session.channel.say(texts.join(" "));
            }
            Command::Where => {
                let frames = self.host.frames()?;
                self.session.channel.say(format!("  at {}", frames.join("\n  at ")));
            }
            Command::Monitors => self.list(),
            Command::DeleteRule(number) => {
                self.session.rules.remove(number).ok_or_else(|| format!("there is no rule {number}"))?;
                self.console.breakpoints.lock().remove(self.console.tool, *number);
            }
            Command::DeleteVariable(name) => {
                self.forget(name).then_some(()).ok_or_else(|| format!("there is no `{name}`"))?
            }
            Command::Help(_) | Command::Step | Command::Stop | Command::Continue | Command::Quit => {}
        }
        Ok(())
    }

    fn add_rule(&mut self, rule: &Rule) -> Result<()> {
        let (tool, number, jvm) = (self.console.tool, self.session.last_rule + 1, self.host.jvm());
        let mut remark = "";
        if let Trigger::Catch { subject, .. } = &rule.trigger {
            if !subject.starts_with('$') && !self.spec_names().contains(subject) {
                return Err(format!("there is no spec `{subject}`; a monitor's name starts with `$`").into());
            }
        } else {
            let mut breakpoints = self.console.breakpoints.lock();
            let is_loaded = breakpoints.add(tool, jvm, number, &rule.trigger)?;
            match (breakpoints.is_placed(number), is_loaded, &rule.trigger) {
                (true, ..) => {}
                (_, false, _) => remark = ", once such a class is loaded",
                (_, _, Trigger::Reach { .. }) => remark = ", but no code that is loaded so far has this line",
                _ => {
                    breakpoints.remove(tool, number);
                    return Err(
                        format!("cannot {}: the class declares no such method, or is the JDK's", rule.text).into()
                    );
                }
            }
            for (depth, method) in frame::frames(tool, jvm) {
                if breakpoints.exits(method).contains(&number) {
                    // It fails only if the frame has been asked for already.
                    let _ = tool.notify_frame_pop(depth);
                }
            }
        }
        self.session.last_rule = number;
        self.session.rules.insert(number, rule.clone());
        self.session.channel.say(format!("Rule {number}: on {}{remark}.", rule.text));
        Ok(())
    }

    fn display(&mut self, variable: Option<&str>) -> Result<String, String> {
        let monitor = self.agent.checker.monitor();
        let Some(name) = variable else {
            let open =
                self.checked.thread().map(|thread| monitor.display_thread(thread, self.host)).unwrap_or_default();
            return Ok(if open.is_empty() { "No scenario is open on this thread.".into() } else { open.join("\n") });
        };
        match self.session.variables.get(name) {
            Some(&Variable::Monitor(handle)) => monitor.display(handle, self.host),
            _ => None,
        }
        .ok_or_else(|| format!("`{name}` is not a monitor; `create {name} Diagram(…)` makes one"))
    }

    fn list(&mut self) {
        let mut lines = vec![format!("Specs: {}", self.spec_list())];
        for name in Vec::from_iter(self.session.variables.keys().cloned()) {
            let text = self.display(Some(&name)).or_else(|_| self.show(&name)).unwrap_or_default();
            lines.push(format!("{name} = {}", text.lines().next().unwrap_or_default()));
        }
        lines.extend(self.session.rules.iter().map(|(number, rule)| format!("Rule {number}: on {}", rule.text)));
        self.session.channel.say(lines.join("\n"));
    }

    /// The thread ends the JVM once it has let go of the session.
    fn quit(&mut self) {
        self.console.has_quit.store(true, Ordering::Release);
        self.drop_rules();
        self.is_quitting = true;
    }
}
