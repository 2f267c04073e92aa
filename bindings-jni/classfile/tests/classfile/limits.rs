//! Methods that probes push past a 16-bit branch, 256 locals or 64 KB, and methods that cannot take a probe.

use seqwatch_classfile::Obstacle;
use seqwatch_testkit::{Jdk, jdks};

use crate::program::Program;

fn program<'a>(jdk: &'a Jdk, members: &str) -> Program<'a> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let file = folder.path().join("Big.java");
    let text = format!("public abstract class Big {{ static int count; static void f() {{ count++; }} {members} }}");
    std::fs::write(&file, text).expect("a source file");
    Program::compile(jdk, &[file], &["--release", "8", "-g"])
}

#[test]
fn branches_that_no_longer_reach_are_widened() {
    let calls = "f();".repeat(1500);
    let locals: String = (0..130).map(|n| format!("long v{n} = {n};")).collect();
    let members = format!(
        "static void skips(int n) {{ if (n > 0) {{ {calls} }} }}
         static void repeats(int n) {{ do {{ {calls} }} while (--n > 0); }}
         static void loops(Object o, int n) {{ while (o != null && n-- > 0) {{ {calls} }} }}
         static long wide() {{ {locals} return Math.max(v129, v1); }}
         public static void main(String[] args) {{
             for (int n = 0; n < 3; n++) {{ skips(n); repeats(n); loops(args, n); loops(null, n); }}
             System.out.println(count + wide());
         }}"
    );
    for jdk in jdks() {
        for version in [52, 49] {
            let mut program = program(jdk, &members);
            program.set_version(version);
            assert_eq!(program.assert_unchanged("Big").trim(), (9 * 1500 + 129).to_string());
            let size = std::fs::metadata(program.folder.path().join("Big.class")).unwrap().len();
            assert!(size > 3 << 15, "the methods are too small to need wide branches");
        }
    }
}

#[test]
fn what_does_not_fit_is_listed_and_the_rest_is_kept() {
    let members = format!(
        "static void many() {{ {} }} static void full() {{ {} }}
         abstract void hollow(); native void foreign(); protected void finalize() {{}}
         public static void main(String[] args) {{ many(); full(); }}",
        "f();".repeat(4000),
        "count++;".repeat(8191),
    );
    let mut program = program(&jdks()[0], &members);
    let unplaced = program.try_splice();
    let obstacles = |method: &str| -> Vec<Obstacle> {
        unplaced.iter().filter(|one| one.method == method).map(|one| one.obstacle).collect()
    };
    assert_eq!(obstacles("many"), [Obstacle::CodeTooLarge; 4000]);
    assert_eq!(obstacles("full"), [Obstacle::CodeTooLarge]);
    assert_eq!(obstacles("hollow"), [Obstacle::Abstract]);
    assert_eq!(obstacles("foreign"), [Obstacle::Native]);
    assert!(matches!(obstacles("finalize")[..], [Obstacle::Unsupported(_)]));
    assert_eq!(unplaced.len(), 4004);
    let log = program.run(&["-Dlog=true", "Big"]);
    assert!(log.contains("enter many") && log.contains("call Static full") && !log.contains("enter full"));
}
