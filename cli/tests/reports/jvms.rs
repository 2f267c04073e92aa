//! Every JVM of a command is either watched and heard, or runs unharmed and is named in the report.

use seqwatch_testkit::{conda_program_of, jdks};

use super::counter;
use crate::project::{Outcome, Project};

/// Runs a script in which `$JAVA` starts a JVM with the project's classes.
fn script(project: &Project, text: &str) -> Outcome {
    let mut command = project.command(&["run", "-s", "specs", "--json", "report.json", "--", "sh", "-c", text]);
    project.finish(command.env("JAVA", format!("{}/bin/java -cp classes", jdks()[0].home.display())))
}

#[test]
fn a_jvm_is_heard_although_an_earlier_one_had_its_pid_or_an_argument_names_a_daemon() {
    let project = counter();
    // The shell becomes the second JVM, after giving the first one's report its own number.
    let text = r#"$JAVA Main KotlinCompileDaemon
        for report in $XDG_CACHE_HOME/seqwatch/*/runs/.seqwatch-*/*.json; do
            case $JAVA_TOOL_OPTIONS in *$(basename $(dirname $report))*) mv $report $(dirname $report)/$$.json;; esac
        done
        exec $JAVA Main"#;
    assert_eq!(script(&project, text).exits(1).report["violations"][0]["count"], 2);
}

#[test]
fn a_jvm_that_cannot_see_the_folder_of_reports_fails_by_itself() {
    let text = r#"JAVA_TOOL_OPTIONS=$(echo "$JAVA_TOOL_OPTIONS" | sed s,/runs/,/unseen/,)
        SEQWATCH_TOOL_OPTION=$JAVA_TOOL_OPTIONS $JAVA Main; echo $?"#;
    assert_eq!(script(&counter(), text).says("gives its own verdicts").says("violation").stdout, "1\n");
}

#[test]
fn an_old_jvm_runs_unwatched() {
    let project = counter();
    let javac = conda_program_of("openjdk", "11", "../lib/jvm/bin/javac");
    let outcome = script(&project, &format!("'{}' -d classes Main.java && $JAVA Main", javac.display()));
    outcome.exits(1).says("ran unwatched: the agent needs Java 17");
    assert!(outcome.report["diagnostics"].to_string().contains("javac ran unwatched"));
}

#[test]
fn a_jvm_that_writes_a_cds_archive_runs_unwatched() {
    let project = counter();
    let parent = "public class Parent { public static void main(String[] args) throws Exception {
        new Counter().add(1);
        System.exit(new ProcessBuilder(args).inheritIO().start().waitFor());
    } }";
    project.write("Parent.java", parent);
    project.compile(&jdks()[0], &[]);
    let java = jdks()[0].home.join("bin/java").display().to_string();
    let dump = format!("'{java}' -XX:ArchiveClassesAtExit=app.jsa -version");
    let outcome = script(&project, &format!("$JAVA Parent sh -c \"{dump}\""));
    outcome.exits(0).says("ran unwatched: it writes a CDS archive");
    std::fs::remove_file(project.path().join("app.jsa")).unwrap();

    project.write("options", "-XX:ArchiveClassesAtExit=app.jsa");
    project.run_java(&jdks()[0], &["-s", "specs"], &["@options", "-version"]).exits(3).says("ran unwatched");
    assert!(project.path().join("app.jsa").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_script_may_write_a_cds_archive_between_watched_jvms() {
    let project = counter();
    for jdk in jdks() {
        let bin = jdk.home.join("bin").display().to_string();
        let text = format!(
            "set -e; rm -f *.jsa
            '{bin}/jar' -J-XX:ArchiveClassesAtExit=tool.jsa cf app.jar -C classes .
            '{bin}/java' -XX:ArchiveClassesAtExit=app.jsa -cp app.jar Main
            '{bin}/java' -Xshare:on -XX:SharedArchiveFile=app.jsa -cp app.jar Main"
        );
        let outcome = script(&project, &text);
        outcome.exits(1).says("java ran unwatched: it writes a CDS archive").says("jar ran unwatched");
        assert_eq!(outcome.report["violations"][0]["count"], 1);
        assert!(project.path().join("tool.jsa").exists());
    }
}

/// Its own calls hold. It prints all that a command writes.
const STARTER: &str = "public class Starter { public static void main(String[] args) throws Exception {
    new Counter().add(1);
    new ProcessBuilder(args).redirectErrorStream(true).start().getInputStream().transferTo(System.out);
} }";

#[cfg(target_os = "linux")]
#[test]
fn a_jvm_that_the_program_starts_through_a_script_is_checked_and_says_nothing_of_it() {
    let project = counter();
    project.write("Starter.java", STARTER);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let java = jdk.home.join("bin/java").display().to_string();
        project.write("bin/app", format!("exec '{java}' \"$@\""));
        let run = |text| project.run_java(jdk, &["-s", "specs"], &["-cp", "classes", "Starter", "sh", "-c", text]);
        assert_eq!(run("sh bin/app -cp classes Main").exits(1).report["specs"][0]["checks"], 3);

        let unwatched = project.finish(jdk.tool("java").arg("-version")).stderr;
        let outcome = run("sh bin/app -XX:ArchiveClassesAtExit=app.jsa -version >log 2>&1; sh bin/app -version");
        assert_eq!(outcome.exits(0).says("it writes a CDS archive").stdout, unwatched);
    }
}

#[test]
fn such_a_jvm_is_checked_even_if_no_library_can_be_preloaded() {
    let project = counter();
    project.write("Starter.java", STARTER);
    project.compile(&jdks()[0], &[]);
    let java = jdks()[0].home.join("bin/java").display().to_string();
    let mut command = project.command(&["run", "-s", "specs", "--", &java, "-cp", "classes", "Starter"]);
    command.args(["env", &java, "-cp", "classes", "Main"]).env("XDG_CACHE_HOME", project.path().join("my cache"));
    project.finish(&mut command).exits(1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_native_program_under_address_sanitizer_runs_beside_the_jvms() {
    let project = counter();
    project.write("native.cpp", "int main() { return 7; }");
    let text = "g++ -fsanitize=address native.cpp -o native; ASAN_OPTIONS=detect_leaks=0 ./native; echo $?; $JAVA Main";
    assert_eq!(script(&project, text).exits(1).stdout, "7\n");
}

#[test]
fn the_bundled_specs_work_in_a_compressed_runtime() {
    let (project, jdk) = (counter(), &jdks()[0]);
    let broken = "public class Odd { public boolean equals(Object other) { return false; }
        public static void main(String[] args) { Odd odd = new Odd(); odd.equals(odd); } }";
    project.write("Odd.java", broken);
    project.compile(jdk, &[]);
    project.finish(jdk.tool("jlink").args(["--add-modules=java.base", "--compress=2", "--output=runtime"])).exits(0);
    let run = |java: &str| {
        project.seqwatch(&["run", "-s", "jdk", "--json", "report.json", "--", java, "-cp", "classes", "Odd"])
    };
    let (whole, compressed) = (run(&format!("{}/bin/java", jdk.home.display())), run("runtime/bin/java"));
    assert_eq!(compressed.exits(1).violations("message"), whole.violations("message"));
    assert_eq!(compressed.verdicts(), whole.verdicts());
}

#[test]
fn a_program_reads_the_same_from_its_children_and_may_kill_them() {
    let project = counter();
    let parent = r#"public class Parent { public static void main(String[] args) throws Exception {
        new Counter().add(1);
        if (args.length == 0) { System.out.println("up"); Thread.sleep(60_000); }
        new ProcessBuilder("sh", "-c", "echo ${JAVA_TOOL_OPTIONS-unset}").inheritIO().start().waitFor();
        Process worker = new ProcessBuilder(args[0], "-cp", "classes", "Parent").start();
        worker.getInputStream().read();
        worker.destroyForcibly().waitFor();
    } }"#;
    project.write("Parent.java", parent);
    project.compile(&jdks()[0], &[]);
    let java = jdks()[0].home.join("bin/java").display().to_string();
    let outcome = project.run_java(&jdks()[0], &["-s", "specs"], &["-cp", "classes", "Parent", &java]);
    assert_eq!(outcome.exits(0).says("was killed").stdout, "unset\n");
    if cfg!(target_os = "linux") {
        let outcome = script(&project, &format!("$JAVA Parent '{java}'; true"));
        assert_eq!(outcome.exits(0).says("was killed").stdout, "unset\n");
    }
}

#[test]
fn a_killed_child_that_made_no_watched_call_leaves_no_trace() {
    let project = counter();
    let parent = r#"public class Parent { public static void main(String[] args) throws Exception {
        if (args.length == 0) { Thread.sleep(300); System.out.println("up"); Thread.sleep(60_000); }
        new Counter().add(1);
        Process worker = new ProcessBuilder(args[0], "-cp", "classes", "Parent").start();
        worker.getInputStream().read();
        worker.destroyForcibly().waitFor();
    } }"#;
    project.write("Parent.java", parent);
    project.compile(&jdks()[0], &[]);
    let java = jdks()[0].home.join("bin/java").display().to_string();
    project.run_java(&jdks()[0], &["-s", "specs", "--record", "t"], &["-cp", "classes", "Parent", &java]).exits(0);
    project.seqwatch(&["check", "-s", "specs", "t"]).exits(0);
}

#[test]
fn a_library_class_that_only_a_module_which_did_not_run_names_is_not_stale() {
    let project = counter();
    project.write("specs/pool.ocl", "context Pool::take() pre: true");
    project.write("other/Uses.java", "import lib.*;\nclass Uses { String name = \"Pool\"; }");
    let run = || project.run_java(&jdks()[0], &["-s", "specs"], &["-cp", "classes", "Main"]);
    run().exits(2).says("stale");
    project.edit("other/Uses.java", "String name", "Pool pool; String name");
    run().exits(1);
}
