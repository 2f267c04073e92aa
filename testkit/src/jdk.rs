//! Finds the JDKs to test on, and runs their tools.

use std::env;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const INSTALL: &str = "install a JDK (`sudo apt-get install openjdk-17-jdk-headless`) or set SEQWATCH_TEST_JDKS";

/// One installed JDK.
#[derive(Clone, Debug)]
pub struct Jdk {
    pub home: PathBuf,
    /// The feature release: 17, 25.
    pub feature: u32,
}

/// The JDKs named by `SEQWATCH_TEST_JDKS` (homes joined like `PATH`), or else that of `JAVA_HOME` or `PATH`.
/// Never empty.
pub fn jdks() -> &'static [Jdk] {
    static JDKS: LazyLock<Vec<Jdk>> = LazyLock::new(|| match env::var_os("SEQWATCH_TEST_JDKS") {
        Some(homes) if !homes.is_empty() => env::split_paths(&homes).map(Jdk::at).collect(),
        _ => vec![Jdk::at(default_home())],
    });
    &JDKS
}

fn default_home() -> PathBuf {
    if let Some(home) = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
        return home.into();
    }
    let settings = crate::run(Command::new("java").args(["-XshowSettings:properties", "-version"]), INSTALL);
    let settings = String::from_utf8_lossy(&settings.stderr);
    let home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "));
    home.expect("java names its home").into()
}

impl Jdk {
    fn at(home: PathBuf) -> Jdk {
        let release = fs::read_to_string(home.join("release")).unwrap_or_default();
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""));
        let feature = version.and_then(|version| version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
        let has_compiler = home.join("bin").join(format!("javac{}", env::consts::EXE_SUFFIX)).exists();
        match feature {
            Some(feature) if has_compiler => Jdk { home, feature },
            _ => panic!("{} is not a JDK\n{INSTALL}", home.display()),
        }
    }

    /// A command for `java`, `javac`, `jar` and the like, free of options from the environment.
    pub fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.home.join("bin").join(name));
        command.env("JAVA_HOME", &self.home);
        for options in ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH"] {
            command.env_remove(options);
        }
        command
    }

    /// Compiles source files into the folder `classes`, with extra `javac` options such as `-g` or `-cp`.
    #[track_caller]
    pub fn compile(&self, sources: impl IntoIterator<Item = impl AsRef<OsStr>>, classes: &Path, options: &[&str]) {
        let mut javac = self.tool("javac");
        // The compiler runs too briefly to repay the optimising JIT or a parallel collector.
        javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-encoding", "UTF-8", "-d"]);
        crate::run(javac.arg(classes).args(options).args(sources), INSTALL);
    }

    /// Compiles sources given as (file name, text) into the folder `classes`.
    #[track_caller]
    pub fn compile_text(&self, sources: &[(&str, &str)], classes: &Path, options: &[&str]) {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let files = sources.iter().map(|(name, text)| {
            let file = folder.path().join(name);
            fs::create_dir_all(file.parent().expect("a folder")).expect("a source folder");
            fs::write(&file, text).expect("a source file");
            file
        });
        self.compile(files, classes, options);
    }
}
