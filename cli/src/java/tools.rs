//! Compiles generated Java in a temporary folder, and starts JVMs on it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use seqwatch_host::class_path::java_home;
use tempfile::TempDir;

pub struct Workshop {
    folder: TempDir,
    home: PathBuf,
    class_path: OsString,
}

impl Workshop {
    /// Takes each file's path under the source root, and its text.
    pub fn compile(sources: &[(PathBuf, String)], class_path: &OsStr) -> Result<Self> {
        let folder = seqwatch_host::files::private_folder().context("cannot make a temporary folder")?;
        let (home, classes) = (java_home()?, folder.path().join("classes"));
        let mut javac = Command::new(home.join("bin/javac"));
        // The compiler runs too briefly to repay the optimising JIT.
        javac.args(["-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-Xmaxerrs", "3", "-encoding", "UTF-8"]);
        javac.args(["-implicit:none", "-sourcepath"]).arg(folder.path());
        javac.arg("-cp").arg(class_path).arg("-d").arg(&classes);
        for (path, text) in sources {
            let file = folder.path().join(path.file_name().unwrap_or_default());
            fs::write(&file, text)?;
            javac.arg(file);
        }
        let output = javac
            .output()
            .with_context(|| format!("there is no javac in {}: set JAVA_HOME to a JDK", home.display()))?;
        let said = String::from_utf8_lossy(&output.stderr).replace(&format!("{}/", folder.path().display()), "");
        ensure!(
            output.status.success(),
            "the generated Java does not compile; check the subject and the values\n{said}"
        );
        let class_path = env::join_paths([classes].into_iter().chain(env::split_paths(class_path)))?;
        Ok(Self { folder, home, class_path })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn java(&self, options: &[&str], main: &str) -> Command {
        let mut java = Command::new(self.home.join("bin/java"));
        java.args(options).args(["-ea", "-cp"]).arg(&self.class_path).arg(main);
        java
    }
}

/// Waits for a process, and kills it once `limit` has passed since `progress` last changed. Then there is no status.
pub fn finish_within(
    child: &mut Child,
    limit: Duration,
    mut progress: impl FnMut() -> usize,
) -> Result<Option<ExitStatus>> {
    let mut last = (progress(), Instant::now());
    while last.1.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep(Duration::from_millis(10));
        last = Some(progress()).filter(|&now| now != last.0).map_or(last, |now| (now, Instant::now()));
    }
    child.kill()?;
    child.wait()?;
    Ok(None)
}
