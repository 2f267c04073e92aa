//! The archive of `cargo xtask dist`, on a machine with a JDK and nothing of ours.

use std::fs;
use std::process::Command;

use seqwatch_testkit::{jdks, stdout_of};

use crate::project::{Project, checkout};

const C_PROGRAM: &str = "#include <seqwatch.h>\nint main(void) { return seqwatch_abi_version() == 0; }\n";

#[test]
#[ignore = "takes minutes"]
fn soak_the_archive_works_without_the_checkout_or_rust() {
    let mut dist = Command::new(env!("CARGO"));
    dist.args(["xtask", "dist"]).args(cfg!(debug_assertions).then_some("--dev")).current_dir(checkout());
    let paths = stdout_of(&mut dist);
    let [.., extension, archive, package] = Vec::from_iter(paths.lines())[..] else { panic!("{paths}") };

    let project = Project::new(&[("my tools/version.c", C_PROGRAM)]);
    project.finish(Command::new("tar").args(["-xzf", archive, "-C", "my tools", "--strip-components=1"])).exits(0);
    for jdk in jdks() {
        let shell = |line: &str| {
            let path = format!("{}/bin:/usr/bin:/bin", jdk.home.display());
            let mut command = Command::new("sh");
            command.args(["-ec", &format!("cd 'my tools'; {line}")]).env_clear();
            project.finish(command.env("PATH", path).env("HOME", project.path()))
        };
        let run = "bin/seqwatch run -s examples/login --html report.html -- java examples/login/Main.java";
        shell(run).exits(1).says("expected 'ada', got 'hunter2'");
        let page = fs::read_to_string(project.path().join("my tools/report.html")).unwrap();
        assert!(page.len() > 500_000 && page.contains("<script"), "a page of {} bytes", page.len());

        let direct = "java \"-agentpath:$PWD/lib/libseqwatch_agent.so=spec=examples/login\" examples/login/Main.java";
        shell(direct).exits(1).says("1 violated");
        assert!(shell("jar -tf share/java/*.jar").exits(0).stdout.contains("seqwatch/Seqwatch.class"));
        shell("cc version.c -Iinclude -Llib -lseqwatch; LD_LIBRARY_PATH=lib ./a.out").exits(0);
        let gdb = shell("gdb -batch -ex 'source share/seqwatch/gdb/seqwatch.py' -ex 'help seqwatch'");
        assert_eq!(gdb.exits(0).stderr, "");
    }
    assert!(stdout_of(jdks()[0].tool("jar").args(["-tf", extension])).contains("extension/bin/seqwatch\n"));
    assert!(stdout_of(Command::new("tar").args(["-tzf", package])).contains("package/dist/engine_bg.wasm"));
}
