//! Finds on the stack who would take an exception from the current call, and whether that is a test which expects it.

use std::sync::{Arc, Weak};

use jni::sys::{jlong, jmethodID};
use seqwatch_classfile::{ClassFile, Handlers};
use seqwatch_core::Datum;

use super::LiveHost;
use super::by_method::ByMethod;
use crate::classes::Class;
use crate::jvm::{Jvm, Result, is_runtime_class};

/// The starts of the names of the classes and methods that fail a test unless they get an exception. Their code
/// looks no different from that of the runner around them, which catches everything too.
const ASSERTIONS: [(&str, &str); 6] = [
    ("org/junit/Assert", "assertThrows"),
    ("org/junit/internal/runners/statements/ExpectException", "evaluate"),
    ("org/junit/rules/ExpectedException", "evaluate"),
    ("org/junit/jupiter/api/AssertThrows", "assertThrows"),
    ("org/assertj/core/api/ThrowableAssert", "catchThrowable"),
    ("org/testng/Assert", "expectThrows"),
];

static ROLES: ByMethod<Role> = ByMethod::new();

#[derive(Clone)]
enum Role {
    /// Our runtime's.
    Probe,
    Assertion,
    /// It catches nothing, or is JUnit's, which collects exceptions only to throw them later.
    Bystander,
    Catcher(Weak<Class>, Arc<Handlers>),
}

impl LiveHost<'_, '_> {
    /// Before the exception is known, it is enough that a test would take some exception.
    pub(super) fn is_expected(&mut self) -> Result<bool> {
        let Some(target) = self.situation.target else { return Ok(false) };
        let (has_thrown, mut in_callee) = (self.situation.thrown.is_some(), target.call_site.is_none());
        let mut exception = self.situation.thrown.map(|ty| self.agent.classes.ty(ty).class.ancestors());
        for (method, location) in self.jvm.tool().frames() {
            let (class, handlers) = match self.exception_role(method)? {
                Role::Probe => continue,
                _ if std::mem::take(&mut in_callee) => continue,
                Role::Assertion => return Ok(true),
                Role::Bystander => continue,
                Role::Catcher(class, handlers) => (class, handlers),
            };
            for catch in handlers.around(self.line(method, location)) {
                if exception.as_ref().is_some_and(|all| all.iter().all(|class| class.name != catch.class)) {
                    continue;
                }
                if catch.throws {
                    // A `try` with resources takes `Throwable`, and throws the same again. Any other may wrap it.
                    exception.take_if(|_| catch.class != "java/lang/Throwable");
                    continue;
                }
                let is_test =
                    handlers.asserts || class.upgrade().map_or(Ok(false), |class| self.is_of_running_test(&class))?;
                if is_test || has_thrown {
                    return Ok(is_test);
                }
            }
            if handlers.expects_exception {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn line(&self, method: jmethodID, location: jlong) -> Option<u32> {
        let lines = self.jvm.tool().lines(method).ok()?;
        let line = lines.iter().filter(|line| line.start <= location).max_by_key(|line| line.start)?;
        line.number.try_into().ok()
    }

    /// Whether it is the running test's class or a superclass of that, or is nested with one of those.
    fn is_of_running_test(&mut self, class: &Class) -> Result<bool> {
        let (Datum::Str(test), false) = (self.test()?, class.is_platform()) else { return Ok(false) };
        let test = test.split(['(', '[']).next().unwrap_or_default().replace('.', "/");
        let loader = class.loader(self.jvm)?;
        // The name is that of a method or of a whole class, which may be nested.
        for end in test.rmatch_indices(['/', '$']).map(|(at, _)| at).chain([test.len()]) {
            let named = self.agent.classes.defined_by(self.jvm, &loader, &test[..end])?;
            if named.iter().flat_map(Class::ancestors).any(|it| outermost(&it.name) == outermost(&class.name)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn exception_role(&mut self, method: jmethodID) -> Result<Role> {
        let classes = &self.agent.classes;
        let find = |jvm: &mut Jvm<'_>| {
            let (member, mirror) = (jvm.tool().method(method)?, jvm.tool().declaring_class(method)?);
            let name = jvm.tool().class_name(&mirror)?;
            if is_runtime_class(&name) {
                return Ok(Role::Probe);
            }
            if ASSERTIONS.iter().any(|(class, method)| name.starts_with(class) && member.name.starts_with(method)) {
                return Ok(Role::Assertion);
            }
            if name.starts_with("org/junit/") {
                return Ok(Role::Bystander);
            }
            let class = classes.of(jvm, &mirror)?;
            let ancestors = class.ancestors();
            let lineage: Vec<_> = ancestors.iter().map_while(|it| ClassFile::parse(it.bytes()?).ok()).collect();
            let handlers = Handlers::of(&lineage, &member.name, &member.descriptor).ok();
            let handlers = handlers.filter(|it| !it.is_empty() || it.expects_exception);
            Ok(handlers.map_or(Role::Bystander, |handlers| Role::Catcher(Arc::downgrade(&class), handlers.into())))
        };
        ROLES.get_or(method, || self.jvm.scoped(0, find))
    }
}

fn outermost(name: &str) -> &str {
    name.split('$').next().unwrap_or(name)
}
