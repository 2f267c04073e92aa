//! Builds the jars of the Java artifacts.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use seqwatch_testkit::maven_jar;
use walkdir::WalkDir;

use crate::{jdks, shell};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Artifact {
    pub name: &'static str,
    pub description: &'static str,
    module: &'static str,
    /// The folder of its sources and resources.
    folder: &'static str,
    /// What it is compiled against. The user's build provides these.
    pub provided: &'static [&'static str],
}

pub const API: Artifact = Artifact {
    name: "seqwatch-api",
    description: "Lets a program or a test take part in its own checking by seqwatch",
    module: "seqwatch",
    folder: "bindings-jni/api",
    provided: &[],
};

pub const JUNIT: Artifact = Artifact {
    name: "seqwatch-junit",
    description: "Checks JUnit tests against UML diagrams and OCL contracts",
    module: "seqwatch.junit",
    folder: "bindings-jni/junit",
    provided: &[
        "org.junit.platform:junit-platform-engine:1.10.5",
        "org.junit.platform:junit-platform-commons:1.10.5",
        "org.apiguardian:apiguardian-api:1.1.2",
    ],
};

/// Builds the Java API's jar, and gives its path.
pub fn build() -> Result<PathBuf> {
    fs::create_dir_all(shell::target())?;
    let jar = shell::target().join(format!("{}-{VERSION}.jar", API.name));
    API.classes(&[], &jar).map(|()| jar)
}

fn tool(name: &str, arguments: &[&str]) -> Result<Command> {
    Ok(shell::command(jdks::find()?.remove(0).join("bin").join(name), arguments))
}

fn pack(folder: &Path, manifest: Option<&Path>, jar: &Path) -> Result<()> {
    let mut command = tool("jar", &["--create", "--file"])?;
    command.arg(jar).args(manifest.into_iter().flat_map(|file| [Path::new("--manifest"), file]));
    shell::run(command.arg("-C").arg(folder).arg("."))
}

impl Artifact {
    fn root(&self) -> PathBuf {
        shell::root().join(self.folder)
    }

    /// Its Java sources, and its other files.
    fn files(&self) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        let all =
            WalkDir::new(self.root()).into_iter().map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
        Ok(all
            .into_iter()
            .filter(|path| path.is_file())
            .partition(|file| file.extension().is_some_and(|end| end == "java")))
    }

    /// The arguments that `javac` and `javadoc` share.
    fn inputs(&self) -> Result<Vec<OsString>> {
        let path =
            env::join_paths(self.provided.iter().map(|coordinates| maven_jar(coordinates)).chain([self.root()]))?;
        let options = ["--release", "17", "-encoding", "UTF-8", "-cp"].map(OsString::from);
        Ok(options.into_iter().chain([path]).chain(self.files()?.0.into_iter().map(OsString::from)).collect())
    }

    /// `further` are files for the jar, each after its name there.
    pub fn classes(&self, further: &[(String, &Path)], jar: &Path) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let (classes, manifest) = (scratch.path().join("classes"), scratch.path().join("manifest"));
        let mut javac = tool("javac", &["-Xlint:all", "-Xdoclint:all/protected", "-Werror", "-d"])?;
        shell::run(javac.arg(&classes).args(self.inputs()?))?;
        let resources = self.files()?.1;
        let own = resources.iter().flat_map(|file| file.strip_prefix(self.root()).map(|name| (name, &**file)));
        for (name, file) in own.chain(further.iter().map(|(name, file)| (Path::new(name), *file))) {
            fs::create_dir_all(classes.join(name).with_file_name(""))?;
            fs::copy(file, classes.join(name))?;
        }
        fs::write(&manifest, format!("Automatic-Module-Name: {}\nImplementation-Version: {VERSION}\n", self.module))?;
        pack(&classes, Some(&manifest), jar)
    }

    pub fn sources(&self, jar: &Path) -> Result<()> {
        pack(&self.root(), None, jar)
    }

    pub fn javadoc(&self, jar: &Path) -> Result<()> {
        let pages = tempfile::tempdir()?;
        shell::read(tool("javadoc", &["-quiet", "-notimestamp", "-d"])?.arg(pages.path()).args(self.inputs()?))?;
        pack(pages.path(), None, jar)
    }
}
