//! Probes that tell which test is running and let it fail, which objects are mocks or copies, and when a mock answers. They call
//! `SeqwatchHooks.java`, and have no part in the events.

use std::sync::atomic::{AtomicBool, Ordering};

use seqwatch_classfile::{CallSite, Chooser, ClassFile, Invoke, Method, splice};
use seqwatch_core::Linkage;

const HOOK_CLASS: &str = "java/lang/SeqwatchHooks";

/// Class, method and descriptor. The position is the site, which `SeqwatchHooks.java` names.
const HOOKS: [(&str, &str, &str); 19] = [
    ("org/junit/platform/engine/support/hierarchical/NodeTestTask", "execute", "()V"),
    ("org/junit/runners/ParentRunner", "run", "(Lorg/junit/runner/notification/RunNotifier;)V"),
    ("org/junit/runner/notification/RunNotifier", "fireTestStarted", "(Lorg/junit/runner/Description;)V"),
    ("org/junit/runner/notification/RunNotifier", "fireTestFinished", "(Lorg/junit/runner/Description;)V"),
    ("org/junit/platform/engine/support/hierarchical/NodeTestTask", "reportCompletion", "()V"),
    ("org/junit/platform/launcher/core/EngineIdValidator", "validate", "(Ljava/lang/Iterable;)Ljava/lang/Iterable;"),
    (
        "org/testng/internal/invokers/MethodInvocationHelper",
        "invokeMethod",
        "(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;",
    ),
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
    (
        "com/google/inject/internal/ProxyFactory$ProxyConstructor",
        "newInstance",
        "([Ljava/lang/Object;)Ljava/lang/Object;",
    ),
    (
        "org/mockito/internal/handler/MockHandlerImpl",
        "handle",
        "(Lorg/mockito/invocation/Invocation;)Ljava/lang/Object;",
    ),
    (
        "org/easymock/internal/MockInvocationHandler",
        "invoke",
        "(Ljava/lang/Object;Ljava/lang/reflect/Method;[Ljava/lang/Object;)Ljava/lang/Object;",
    ),
    (
        "org/spockframework/mock/runtime/MockController",
        "handle",
        "(Lorg/spockframework/mock/IMockInvocation;)Ljava/lang/Object;",
    ),
    ("org/mockito/internal/invocation/InterceptedInvocation", "callRealMethod", "()Ljava/lang/Object;"),
    ("org/spockframework/mock/runtime/MockInvocation", "callRealMethod", "()Ljava/lang/Object;"),
    (
        "org/spockframework/mock/runtime/MockInvocation",
        "callRealMethodWithArgs",
        "([Ljava/lang/Object;)Ljava/lang/Object;",
    ),
    ("java/io/ObjectInputStream", "readOrdinaryObject", "(Z)Ljava/lang/Object;"),
    ("sun/misc/Unsafe", "allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;"),
];
/// How Spock makes a mock outside a feature, as for Spring. It has the site of the method for one inside.
const DETACHED: (&str, &str, &str) = (
    HOOKS[SPOCK_CREATION].0,
    "createDetached",
    "(Lorg/spockframework/mock/IMockConfiguration;Ljava/lang/ClassLoader;)Ljava/lang/Object;",
);
const SPOCK_CREATION: usize = 9;
/// The hooks through which a mock's calls pass.
const MOCK_CALLS: std::ops::Range<usize> = 11..14;
/// The first of the hooks whose result is a copy. Calls of `clone` have this site too.
const COPY: usize = 17;

static HAS_MOCKS: AtomicBool = AtomicBool::new(false);

/// Whether a library has been loaded whose mocks may answer calls.
pub fn has_mocks() -> bool {
    HAS_MOCKS.load(Ordering::Relaxed)
}

/// Whether it is one of the JDK's classes that make copies, and a spec needs to know of those.
pub(super) fn is_copier(class: &str, linkage: &Linkage) -> bool {
    HOOKS[COPY..].iter().any(|&(copier, ..)| copier == class) && linkage.minds_copies()
}

/// Whether tests stub and verify with the class.
pub fn is_mocking(class: &str) -> bool {
    class.starts_with("org/mockito/") || class.starts_with("org/easymock/")
}

/// The class with its hooks, if it has any. `woven` is the class with its other probes, if it has any of those.
pub(super) fn add(
    file: &ClassFile<'_>,
    woven: Option<Vec<u8>>,
    is_platform: bool,
    linkage: &Linkage,
) -> Option<Vec<u8>> {
    let is_in = |hooks: &[(&str, &str, &str)]| hooks.iter().any(|&(class, ..)| class == file.name);
    let clones = !is_platform
        && linkage.minds_copies()
        && file.refers_to_method(|owner, name| name == "clone" && !owner.starts_with('['));
    if !clones && !is_in(&HOOKS[..COPY]) && !is_copier(&file.name, linkage) {
        return woven;
    }
    HAS_MOCKS.fetch_or(is_in(&HOOKS[MOCK_CALLS]), Ordering::Relaxed);
    let parsed = woven.as_deref().and_then(|bytes| ClassFile::parse(bytes).ok());
    let hooked = splice(parsed.as_ref().unwrap_or(file), HOOK_CLASS, &mut Hooks { class: &file.name, clones });
    hooked.ok().and_then(|spliced| spliced.bytes).or(woven)
}

struct Hooks<'a> {
    class: &'a str,
    /// Its calls of `clone` get hooks.
    clones: bool,
}

impl Chooser for Hooks<'_> {
    fn method(&mut self, method: &Method<'_>) -> Option<u32> {
        let own = (self.class, method.name, method.descriptor);
        let site = if own == DETACHED { Some(SPOCK_CREATION) } else { HOOKS.iter().position(|&hook| hook == own) };
        site.map(|site| site as u32)
    }

    fn looks_into(&mut self, _method: &Method<'_>) -> bool {
        self.clones
    }

    fn call(&mut self, call: &CallSite<'_>) -> Option<u32> {
        let is_clone = call.name == "clone" && call.descriptor.starts_with("()L") && !call.owner.starts_with('[');
        (is_clone && call.kind != Invoke::Static).then_some(COPY as u32)
    }
}
