//! Builds the subjects, the peers and the JMH harness, and starts JVMs with one contender or another in them.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use seqwatch_testkit::{class_path, maven_class_path, maven_jar};
use serde_json::Value;
use tempfile::TempDir;

use crate::shell;

const SOURCES: &str = "xtask/bench";
const WEAVER: &str = "org.aspectj:aspectjweaver:1.9.25";
const COFOJA: &str = "org.huoc:cofoja:1.3.1";
/// Cofoja comes with an ASM that cannot read today's class files, so it gets a later one.
const LIBRARIES: [&str; 3] = [
    "org.openjdk.jmh:jmh-generator-annprocess:1.37",
    "com.google.guava:guava:33.4.8-jre",
    "org.ow2.asm:asm-commons:9.8",
];

/// Who checks the subjects.
#[derive(Clone, Copy)]
pub enum Watcher<'a> {
    /// Nobody, or the subject's own code.
    None,
    AspectJ,
    /// The agent, with these options. Specs are looked for in `xtask/bench/specs`.
    Agent(&'a str),
}

pub struct Lab {
    pub java: PathBuf,
    pub javac: PathBuf,
    pub jvms: usize,
    pub scratch: TempDir,
    pub class_path: String,
    agent: PathBuf,
}

pub fn library(name: &str) -> String {
    format!("{DLL_PREFIX}{name}{DLL_SUFFIX}")
}

impl Lab {
    pub fn build(jdk: &Path, agent: PathBuf, jvms: usize) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let classes = scratch.path().join("classes");
        let own = [classes.clone(), shell::root().join(SOURCES).join("aspects"), maven_jar(WEAVER), maven_jar(COFOJA)];
        let class_path = class_path(own.into_iter().chain(maven_class_path(&LIBRARIES)));
        let lab = Self { java: jdk.join("bin/java"), javac: jdk.join("bin/javac"), jvms, scratch, class_path, agent };

        let bare = ["-O", "--edition=2024", "--crate-type=cdylib", "xtask/bench/bare.rs", "-o"];
        shell::run(shell::command("rustc", &bare).arg(lab.scratch.path().join(library("bare"))))?;
        fs::create_dir(&classes)?;
        let cofoja = "com.google.java.contract";
        let settings = [("classpath", lab.class_path.clone()), ("classoutput", classes.display().to_string())];
        let mut options = vec!["-processor".into(), format!("{cofoja}.core.apt.AnnotationProcessor")];
        options.extend(settings.map(|(name, value)| format!("-A{cofoja}.{name}={value}")));
        let internals = ["processing", "util", "main"];
        options.extend(
            internals.map(|name| format!("-J--add-exports=jdk.compiler/com.sun.tools.javac.{name}=ALL-UNNAMED")),
        );
        lab.compile(&["cofoja"], &options)?;
        let mut weave = shell::command(&lab.java, &["-cp", &lab.class_path]);
        weave.arg(format!("-D{cofoja}.classoutput={}", classes.display())).arg(format!("{cofoja}.core.agent.PreMain"));
        shell::run(weave.arg(classes.join("cofoja/CofojaCounter.class")))?;
        let options = ["-processor", "org.openjdk.jmh.generators.BenchmarkProcessor"].map(String::from);
        lab.compile(&["subjects", "aspects", "harness"], &options)?;
        Ok(lab)
    }

    fn compile(&self, folders: &[&str], options: &[String]) -> Result<()> {
        let mut javac = shell::command(&self.javac, &["-cp", &self.class_path, "-d"]);
        javac.arg(self.scratch.path().join("classes")).args(options);
        for folder in folders {
            let files = fs::read_dir(Path::new(SOURCES).join(folder))?.map(|entry| Ok(entry?.path()));
            javac.args(files.collect::<Result<Vec<_>>>()?.into_iter().filter(|file| file.is_file()));
        }
        shell::run(&mut javac)
    }

    /// A JVM that runs in the scratch folder.
    pub fn jvm(&self, watcher: Watcher<'_>) -> Command {
        let mut java = Command::new(&self.java);
        java.current_dir(self.scratch.path());
        match watcher {
            Watcher::None => &mut java,
            Watcher::AspectJ => java.arg(format!("-javaagent:{}", maven_jar(WEAVER).display())),
            Watcher::Agent(options) => {
                // The agent would leave the last JVM's report alone, and write beside it.
                let _ = fs::remove_file(self.scratch.path().join("report.json"));
                let specs = shell::root().join(SOURCES).join("specs");
                let (agent, specs) = (self.agent.display(), specs.display());
                java.arg(format!("-agentpath:{agent}=launched,json=report.json,base={specs},{options}"))
            }
        };
        java
    }

    /// The report of the last JVM that had the agent.
    pub fn report(&self) -> Result<Value> {
        self.json("report.json")
    }

    /// Fails unless the agent's last run checked something and found nothing.
    pub fn expect_held(&self) -> Result<()> {
        let report = self.report()?;
        let verdicts: Vec<_> = report["specs"].as_array().into_iter().flatten().map(|spec| &spec["verdict"]).collect();
        let is_clean = verdicts.iter().all(|&verdict| verdict != "violated" && verdict != "error");
        ensure!(is_clean && verdicts.iter().any(|&verdict| verdict == "held"), "the specs did not hold: {report}");
        Ok(())
    }

    fn json(&self, name: &str) -> Result<Value> {
        Ok(serde_json::from_slice(&fs::read(self.scratch.path().join(name))?)?)
    }

    fn harness(&self, watcher: Watcher<'_>) -> Command {
        let mut java = self.jvm(watcher);
        java.arg(format!("-Dbare={}", self.scratch.path().join(library("bare")).display()));
        java.args(["--enable-native-access=ALL-UNNAMED", "-cp", &self.class_path]);
        java
    }

    /// Fails unless the contender notices the benchmark's planted fault, so that none wins by doing nothing.
    pub fn try_fault(&self, benchmark: &str, watcher: Watcher<'_>) -> Result<()> {
        let output = self.harness(watcher).args(["-Dfault=true", "harness.Calls", benchmark]).output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(
            said.contains("violation") || said.contains("PostconditionError"),
            "{benchmark} missed its fault: {said}"
        );
        Ok(())
    }

    /// The nanoseconds that a benchmark of `harness.Calls` takes, in a JVM of its own.
    pub fn jmh(&self, benchmark: &str, watcher: Watcher<'_>, threads: usize) -> Result<f64> {
        let mut java = self.harness(watcher);
        // The JVM that JMH would fork is this one, so that the agent's report is the benchmark's.
        java.args(["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,*Counter::add"]);
        java.args([
            "-XX:CompileCommand=dontinline,subjects.Bare::add",
            "-XX:CompileCommand=dontinline,subjects.Door::*",
        ]);
        java.args(["-Djmh.blackhole.autoDetect=false", "-Djmh.ignoreLock=true", "org.openjdk.jmh.Main"]);
        java.arg(format!("harness.Calls.{benchmark}$")).args(["-t", &threads.to_string()]);
        shell::read(
            java.args("-f 0 -foe true -bm avgt -tu ns -wi 5 -w 300ms -i 5 -r 200ms -rf json -rff jmh.json".split(' ')),
        )?;
        self.json("jmh.json")?[0]["primaryMetric"]["scorePercentiles"]["50.0"].as_f64().context("JMH gave no score")
    }
}
