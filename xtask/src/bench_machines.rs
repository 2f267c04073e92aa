//! What a call costs a machine over two objects, with few live instances and with many.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::bench::medians;
use crate::shell;

const SPEC: &str = "@startuml
' seqwatch: context b: Instances.Bag, c: Instances.Cursor
[*] --> Valid : b.cursor() returns ?c
Valid --> Valid : c.next()
Valid --> Stale : b.add()
Stale --> Stale : b.add()
@enduml";

pub fn measure(jdk: &Path, agent: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let spec = scratch.path().join("stale.puml");
    fs::write(&spec, SPEC)?;
    shell::run(shell::command(jdk.join("bin/javac"), &["xtask/bench/Instances.java", "-d"]).arg(scratch.path()))?;
    let jvm = |arguments: &[&str]| {
        let mut java = shell::command(jdk.join("bin/java"), &[&format!("-agentpath:{agent}=spec={}", spec.display())]);
        java.arg("-cp").arg(scratch.path()).arg("Instances").args(arguments);
        java
    };
    ensure!(jvm(&["10", "faulty"]).output()?.status.code() == Some(1), "the agent missed the planted stale cursor");
    let [few, many] = medians(3, ["10", "1000000"], |alive| Ok(shell::read(&mut jvm(&[alive]))?.trim().parse()?))?;
    println!("  machine, per call    {few:7.1} ns with 10 instances, {:.2}× that with a million", many / few);
    Ok(())
}
