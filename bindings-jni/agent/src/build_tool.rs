//! Tells a build tool's own JVMs and classes, which `seqwatch run -- mvn test` reaches too, from what it builds.

/// In the command lines of JVMs that serve later builds too, and so would never give their reports. None runs tests.
const DAEMONS: [&str; 3] = ["org.gradle.launcher.daemon.", "Gradle Worker Daemon", "KotlinCompileDaemon"];
/// What starts a build, and what the tools put on a test JVM's class path.
const PACKAGES: [&str; 5] = [
    "org/apache/maven/surefire/",
    "org/apache/maven/wrapper/",
    "org/codehaus/plexus/classworlds/",
    "org/gradle/",
    "worker/org/gradle/",
];
/// Loads Maven, its plugins and their libraries. Tests that run inside Maven's JVM have a loader of another class.
const MAVEN_LOADER: &str = "org/codehaus/plexus/classworlds/realm/ClassRealm";

pub fn is_daemon(command: &str) -> bool {
    DAEMONS.iter().any(|mark| command.contains(mark))
}

/// Both are internal names: of a class from a jar, and of its loader's class.
pub fn owns(class: &str, loader_class: &str) -> bool {
    loader_class == MAVEN_LOADER || PACKAGES.iter().any(|package| class.starts_with(package))
}
