//! Where what a rehearsal assumes is hardest to keep in a real run.

use seqwatch_testkit::{class_path, jdks, maven_class_path};

use super::run_on;
use crate::project::{Outcome, Project, checkout};

const MAKER: &str = "package lib; public class Maker {
    public static <T> T make(Class<T> type) throws Exception { return type.getConstructor().newInstance(); }
}";

/// As Hibernate's: until it has a target, it runs the real method on itself.
const LAZY: &str = "public class Lazy extends Corners.Door {
    public Corners.Door target;
    public void knock() { if (target == null) super.knock(); else target.knock(); }
    public void open() { target.open(); }
    public void close() { target.close(); }
}";

#[test]
fn the_tier_neither_finds_nor_misses_more_than_the_interpreter() {
    let (first, mockito) = (&jdks()[0], maven_class_path(&["org.mockito:mockito-core:5.20.0"]));
    let project = Project::new(&[
        ("Corners.java", include_str!("Corners.java")),
        ("corners.md", include_str!("corners.md")),
        ("Lazy.java", LAZY),
        ("Maker.java", MAKER),
    ]);
    let api = std::fs::read_dir(checkout().join("bindings-jni/api/seqwatch")).unwrap();
    first.compile(api.map(|file| file.unwrap().path()), &project.path().join("api"), &["--release", "17"]);
    let path = class_path(mockito.into_iter().chain(["classes", "api", "lib.jar"].map(|it| project.path().join(it))));
    project.compile(first, &["--release", "17", "-cp", &path]);
    project.finish(first.tool("jar").args(["cf", "lib.jar", "-C", "classes", "lib"])).exits(0);
    std::fs::remove_dir_all(project.path().join("classes/lib")).unwrap();
    std::fs::rename(project.path().join("classes/Lazy.class"), project.path().join("Lazy.bytes")).unwrap();

    let run = |jdk, main: &str| -> Outcome { run_on(&project, jdk, "corners.md", "on", &path, main) };
    for jdk in jdks() {
        for main in ["Corners race", "Corners mock", "Corners proxy", "Corners arm", "-Xss512k Corners stack"] {
            run(jdk, main).exits(0);
        }
        run(jdk, "-Xmx32m -XX:+UseSerialGC Corners heap").exits(0);
        run(jdk, "Corners loaded").exits(1).says("close() is not allowed in state Shut");
        run(jdk, "Corners spliced").exits(1).says("charge got the wrong argument");
    }
}
