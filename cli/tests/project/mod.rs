//! A user's project in a temporary folder, and the command run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use seqwatch_testkit::Jdk;
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Project(TempDir);

/// What a command did.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// `report.json`, or null if the command left none.
    pub report: Value,
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the checkout")
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().expect("a temporary folder"));
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// A copy of a folder under `examples/`.
    pub fn example(name: &str) -> Self {
        Self::copy_of(&format!("examples/{name}"))
    }

    /// A copy of a folder of the checkout, without what a build has left in it.
    pub fn copy_of(folder: &str) -> Self {
        let (project, folder) = (Self::new(&[]), checkout().join(folder));
        let entries = WalkDir::new(&folder).into_iter().filter_entry(|entry| entry.file_name() != "target");
        for entry in entries.map(|entry| entry.expect("a file")).filter(|entry| entry.file_type().is_file()) {
            let name = entry.path().strip_prefix(&folder).expect("a file in the folder");
            project.write(&name.to_string_lossy(), fs::read(entry.path()).expect("its contents"));
        }
        project
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let file = self.path().join(name);
        fs::create_dir_all(file.parent().expect("a folder")).expect("a folder");
        fs::write(file, contents).expect("a file");
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).expect("a file of text")
    }

    /// Replaces text that the file holds exactly once.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert_eq!(text.matches(old).count(), 1, "{old:?} in {name}");
        self.write(name, text.replace(old, new));
    }

    /// Compiles the Java files at the top of the project into `classes`.
    #[track_caller]
    pub fn compile(&self, jdk: &Jdk, options: &[&str]) {
        let files = fs::read_dir(self.path()).expect("the project").map(|entry| entry.expect("a file").path());
        let sources: Vec<PathBuf> = files.filter(|file| file.extension().is_some_and(|end| end == "java")).collect();
        jdk.compile(sources, &self.path().join("classes"), options);
    }

    /// The command, to be run in the project.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_seqwatch"));
        command.current_dir(self.path()).args(arguments).env_remove("JAVA_TOOL_OPTIONS");
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command
    }

    pub fn seqwatch(&self, arguments: &[&str]) -> Outcome {
        self.finish(&mut self.command(arguments))
    }

    /// `seqwatch run --json report.json OPTIONS -- java -cp classes Main`.
    pub fn run(&self, jdk: &Jdk, options: &[&str]) -> Outcome {
        self.run_java(jdk, options, &["-cp", "classes", "Main"])
    }

    pub fn run_java(&self, jdk: &Jdk, options: &[&str], java: &[&str]) -> Outcome {
        self.with_java(jdk, &[&["run", "--json", "report.json"], options].concat(), java)
    }

    /// `seqwatch ARGUMENTS -- java JAVA`.
    pub fn with_java(&self, jdk: &Jdk, arguments: &[&str], java: &[&str]) -> Outcome {
        self.finish(self.command(arguments).arg("--").arg(jdk.home.join("bin/java")).args(java))
    }

    /// Runs any command in the project.
    pub fn finish(&self, command: &mut Command) -> Outcome {
        let report = self.path().join("report.json");
        let _ = fs::remove_file(&report);
        let output = command.current_dir(self.path()).output().expect("the command starts");
        Outcome {
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            report: fs::read(report).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default(),
        }
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "standard error lacks {text:?}:\n{}", self.stderr);
        self
    }

    /// A field of each violation, sorted. One that is absent is empty.
    pub fn violations(&self, field: &str) -> Vec<&str> {
        let violations = self.report["violations"].as_array().into_iter().flatten();
        let mut values: Vec<_> = violations.map(|found| found[field].as_str().unwrap_or_default()).collect();
        values.sort_unstable();
        values
    }

    /// The verdict of each spec, in order.
    pub fn verdicts(&self) -> Vec<&str> {
        let specs = self.report["specs"].as_array().into_iter().flatten();
        specs.filter_map(|spec| spec["verdict"].as_str()).collect()
    }
}
