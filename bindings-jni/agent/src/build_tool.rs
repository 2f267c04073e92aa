//! Tells a build tool's own JVMs and classes, which `seqwatch run -- mvn test` reaches too, from what it builds.

/// The main classes of JVMs that serve later builds too, and so would never give their reports. None runs tests.
const DAEMONS: [&str; 2] =
    ["org.gradle.launcher.daemon.bootstrap.GradleDaemon", "org.jetbrains.kotlin.daemon.KotlinCompileDaemon"];
/// It is a daemon or runs tests, as its argument says.
const GRADLE_WORKER: &str = "worker.org.gradle.process.internal.worker.GradleWorkerMain";
/// What starts a build, and what runs its tests. In a short suite, a test framework makes most of all calls of collections.
const PACKAGES: [&str; 8] = [
    "org/apache/maven/surefire/",
    "org/apache/maven/wrapper/",
    "org/codehaus/plexus/classworlds/",
    "org/gradle/",
    "org/junit/",
    "org/testng/",
    "seqwatch/junit/",
    "worker/org/gradle/",
];
/// Loads Maven, its plugins and their libraries. Tests that run inside Maven's JVM have a loader of another class.
const MAVEN_LOADER: &str = "org/codehaus/plexus/classworlds/realm/ClassRealm";

/// `command` is the main class and its arguments.
pub fn is_daemon(command: &str) -> bool {
    let (main, arguments) = command.split_once(' ').unwrap_or((command, ""));
    DAEMONS.contains(&main) || (main == GRADLE_WORKER && arguments.contains("Gradle Worker Daemon"))
}

/// Both are internal names: of a class from a jar, and of its loader's class.
pub fn owns(class: &str, loader_class: &str) -> bool {
    loader_class == MAVEN_LOADER || PACKAGES.iter().any(|package| class.starts_with(package))
}
