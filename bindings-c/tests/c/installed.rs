//! Installs the libraries of this build in a folder outside the checkout, and builds programs there.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use seqwatch_testkit::stdout_of;
use tempfile::TempDir;

pub const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

pub struct Installed(TempDir);

impl Installed {
    pub fn new() -> Self {
        let installed = Self(tempfile::tempdir().unwrap());
        let built = env::current_exe().unwrap().with_file_name("");
        let settings = [("BUILT", built.as_path()), ("PREFIX", installed.path())];
        stdout_of(Command::new("make").args(["-C", PACKAGE, "install"]).envs(settings));
        installed
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn copy(&self, name: &str) {
        self.write(name, fs::read(Path::new(PACKAGE).join("tests/c/programs").join(name)).unwrap());
    }

    /// A shell command in the folder, with the variables set that an unusual prefix needs.
    pub fn shell(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-ec", line]).current_dir(self.path());
        command.env("PKG_CONFIG_PATH", self.path().join("lib/pkgconfig"));
        command.env("LD_LIBRARY_PATH", self.path().join("lib"));
        command
    }

    /// Builds `programs/NAME.c`, and gives a command that runs it and fails at any bad access or lost memory.
    pub fn under_valgrind(&self, name: &str) -> Command {
        self.copy(&format!("{name}.c"));
        let flags = "-std=c11 -g -pthread -Wall -Wextra -Wno-missing-field-initializers -pedantic -Werror -fanalyzer";
        stdout_of(&mut self.shell(&format!("gcc {flags} {name}.c $(pkg-config --cflags --libs seqwatch) -o {name}")));
        self.shell(&format!("valgrind --quiet --error-exitcode=99 --leak-check=full --read-inline-info=no ./{name}"))
    }
}
