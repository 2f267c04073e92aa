//! A small Java program in a temporary folder, to be run with and without probes.

use std::fs;
use std::path::{Path, PathBuf};

use seqwatch_classfile::{CallSite, Chooser, ClassFile, ClassPath, Invoke, Method, Spliced, Unplaced, splice};
use seqwatch_testkit::{Jdk, stdout_of};
use tempfile::TempDir;

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/classfile/java").join(format!("{name}.java"))
}

pub fn write_class(folder: &Path, name: &str, bytes: &[u8]) {
    let file = folder.join(format!("{name}.class"));
    fs::create_dir_all(file.parent().expect("a folder")).expect("a package folder");
    fs::write(file, bytes).expect("a class file");
}

/// The name and bytes of each class in a folder or jar.
pub fn classes_in(entry: &Path) -> Vec<(String, Vec<u8>)> {
    let mut path = ClassPath::new();
    path.add(entry.as_os_str());
    let bytes = |name: &str| path.find(name).expect("a readable class").expect("a listed class").bytes;
    path.classes(|_| true).into_iter().map(|name| (name.clone(), bytes(&name))).collect()
}

/// Chooses every method and every call, and keeps a name for each site.
#[derive(Default)]
pub struct Everything {
    pub sites: Vec<String>,
}

impl Everything {
    pub fn splice(&mut self, bytes: &[u8], probe_class: &str) -> Spliced {
        splice(&ClassFile::parse(bytes).expect("a class"), probe_class, self).expect("a well-formed class")
    }

    fn site(&mut self, name: String) -> Option<u32> {
        self.sites.push(name);
        Some(self.sites.len() as u32 - 1)
    }
}

impl Chooser for Everything {
    fn method(&mut self, method: &Method<'_>) -> Option<u32> {
        self.site(format!("{}:{}", method.name, method.line.unwrap_or(0)))
    }

    fn call(&mut self, call: &CallSite<'_>) -> Option<u32> {
        let kind = if call.kind == Invoke::Virtual { String::new() } else { format!("{:?} ", call.kind) };
        self.site(format!("{kind}{}:{}", call.name, call.line.unwrap_or(0)))
    }
}

pub struct Program<'a> {
    jdk: &'a Jdk,
    pub folder: TempDir,
    chooser: Everything,
}

impl<'a> Program<'a> {
    /// Compiles sources along with the probe class.
    pub fn compile(jdk: &'a Jdk, sources: &[PathBuf], options: &[&str]) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        jdk.compile(sources.iter().chain([&source("Probe")]), folder.path(), options);
        // Site numbers start just short of 16 bits, so that both ways to push one are used.
        Program { jdk, folder, chooser: Everything { sites: vec![String::new(); 32_750] } }
    }

    pub fn edit(&mut self, mut edit: impl FnMut(&mut Everything, Vec<u8>) -> Vec<u8>) {
        for (name, bytes) in classes_in(self.folder.path()).into_iter().filter(|(name, _)| !name.starts_with("Probe")) {
            write_class(self.folder.path(), &name, &edit(&mut self.chooser, bytes));
        }
    }

    /// The JVM ignores the frames of a class older than Java 6, and verifies it by type inference.
    pub fn set_version(&mut self, major: u8) {
        self.edit(|_, mut bytes| {
            bytes[4..8].copy_from_slice(&[0, 3, 0, major]);
            bytes
        });
    }

    pub fn try_splice(&mut self) -> Vec<Unplaced> {
        let mut unplaced = Vec::new();
        self.edit(|chooser, bytes| {
            let spliced = chooser.splice(&bytes, "Probe");
            unplaced.extend(spliced.unplaced);
            spliced.bytes.unwrap_or(bytes)
        });
        unplaced
    }

    pub fn splice(&mut self) {
        assert_eq!(self.try_splice(), []);
    }

    /// Standard output, with the sites' names for their numbers.
    pub fn run(&self, arguments: &[&str]) -> String {
        let mut java = self.jdk.tool("java");
        let output = stdout_of(java.arg("-XX:+UseSerialGC").arg("-cp").arg(self.folder.path()).args(arguments));
        let name = |number: &str| self.chooser.sites[number.parse::<usize>().expect("a site")].as_str();
        output.split('`').enumerate().map(|(nth, part)| if nth % 2 == 1 { name(part) } else { part }).collect()
    }

    /// Checks that probes leave the output as it was, and gives it.
    pub fn assert_unchanged(&mut self, main: &str) -> String {
        let plain = self.run(&[main]);
        self.splice();
        assert_eq!(self.run(&[main]), plain, "on JDK {}", self.jdk.feature);
        plain
    }
}
