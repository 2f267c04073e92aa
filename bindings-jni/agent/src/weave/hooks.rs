//! Probes in JUnit and mocking libraries, which tell which test is running and which objects are mocks. They call
//! `SeqwatchHooks.java`, and have no part in the events.

use seqwatch_classfile::{CallSite, Chooser, ClassFile, Method, splice};

const HOOK_CLASS: &str = "java/lang/SeqwatchHooks";

/// Class, method and descriptor. The position is the site, which `SeqwatchHooks.java` names.
const HOOKS: [(&str, &str, &str); 7] = [
    ("org/junit/platform/engine/support/hierarchical/NodeTestTask", "execute", "()V"),
    ("org/junit/runners/ParentRunner", "run", "(Lorg/junit/runner/notification/RunNotifier;)V"),
    ("org/junit/runner/notification/RunNotifier", "fireTestStarted", "(Lorg/junit/runner/Description;)V"),
    ("org/junit/runner/notification/RunNotifier", "fireTestFinished", "(Lorg/junit/runner/Description;)V"),
    ("org/mockito/internal/util/MockUtil", "createMock", "(Lorg/mockito/mock/MockCreationSettings;)Ljava/lang/Object;"),
    (
        "org/easymock/internal/MocksControl",
        "createMock",
        "(Ljava/lang/String;Ljava/lang/Class;Lorg/easymock/ConstructorArgs;[Ljava/lang/reflect/Method;)Ljava/lang/Object;",
    ),
    (
        "org/spockframework/mock/runtime/CompositeMockFactory",
        "create",
        "(Lorg/spockframework/mock/IMockConfiguration;Lspock/lang/Specification;)Ljava/lang/Object;",
    ),
];

/// Whether tests stub and verify with the class.
pub(super) fn is_mocking(class: &str) -> bool {
    class.starts_with("org/mockito/") || class.starts_with("org/easymock/")
}

/// The class with its hooks, if it has any. `woven` is the class with its other probes, if it has any of those.
pub(super) fn add(file: &ClassFile<'_>, woven: Option<Vec<u8>>) -> Option<Vec<u8>> {
    if HOOKS.iter().all(|&(class, ..)| class != file.name) {
        return woven;
    }
    let parsed = woven.as_deref().and_then(|bytes| ClassFile::parse(bytes).ok());
    let hooked = splice(parsed.as_ref().unwrap_or(file), HOOK_CLASS, &mut Hooks(&file.name));
    hooked.ok().and_then(|spliced| spliced.bytes).or(woven)
}

struct Hooks<'a>(&'a str);

impl Chooser for Hooks<'_> {
    fn method(&mut self, method: &Method<'_>) -> Option<u32> {
        HOOKS.iter().position(|&hook| hook == (self.0, method.name, method.descriptor)).map(|site| site as u32)
    }

    fn looks_into(&mut self, _method: &Method<'_>) -> bool {
        false
    }

    fn call(&mut self, _call: &CallSite<'_>) -> Option<u32> {
        None
    }
}
