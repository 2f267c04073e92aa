//! Reads classes from a jar as the JVM would, going by its manifest.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use zip::ZipArchive;
use zip::result::ZipError;

/// The most that one entry may inflate to.
const MAX_ENTRY: u64 = 64 << 20;
const VERSIONS: &str = "META-INF/versions/";

pub(super) struct Jar {
    pub path: PathBuf,
    archive: ZipArchive<BufReader<File>>,
    /// The folders to look in, best first: those for the releases up to the JDK's, then the root.
    roots: Vec<String>,
    /// What the manifest adds to the class path.
    pub class_path: Vec<PathBuf>,
}

impl Jar {
    /// `release` is the feature release of the JDK that would load it.
    pub fn open(path: &Path, release: u32) -> io::Result<Self> {
        let archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
        let mut jar = Jar { path: path.into(), archive, roots: Vec::new(), class_path: Vec::new() };
        let manifest = jar.entry("META-INF/MANIFEST.MF")?.unwrap_or_default();
        let manifest = main_section(&manifest);
        if header(&manifest, "Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
            jar.roots.extend((9..=release).rev().map(|release| format!("{VERSIONS}{release}/")));
        }
        jar.roots.push(String::new());
        let urls = header(&manifest, "Class-Path").unwrap_or_default().split_whitespace();
        jar.class_path = urls.map(|url| path.with_file_name("").join(path_of(url))).collect();
        Ok(jar)
    }

    pub fn find(&mut self, class: &str) -> io::Result<Option<Vec<u8>>> {
        let mut names = self.roots.iter().map(|root| format!("{root}{class}.class"));
        let Some(name) = names.find(|name| self.archive.index_for_name(name).is_some()) else { return Ok(None) };
        let entry = self.entry(&name);
        entry.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot read {name} in {}: {error}", self.path.display()))
        })
    }

    pub fn each_class(&self, visit: &mut dyn FnMut(&str)) {
        for name in self.archive.file_names().flatten() {
            let inside = self.roots.iter().find_map(|root| name.strip_prefix(root.as_str()));
            inside.and_then(|name| name.strip_suffix(".class")).into_iter().for_each(&mut *visit);
        }
    }

    fn entry(&mut self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let entry = match self.archive.by_name(name) {
            Err(ZipError::FileNotFound) => return Ok(None),
            entry => entry?,
        };
        let mut bytes = Vec::new();
        if entry.take(MAX_ENTRY + 1).read_to_end(&mut bytes)? as u64 > MAX_ENTRY {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "the entry is larger than 64 MB"));
        }
        Ok(Some(bytes))
    }
}

/// The headers up to the first blank line. Long ones are folded by bytes, even inside a character.
fn main_section(manifest: &[u8]) -> Vec<String> {
    let lines = manifest.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    let mut headers: Vec<Vec<u8>> = Vec::new();
    for line in lines.take_while(|line| !line.is_empty()) {
        match (line.strip_prefix(b" "), headers.last_mut()) {
            (Some(more), Some(header)) => header.extend_from_slice(more),
            _ => headers.push(line.to_vec()),
        }
    }
    headers.iter().map(|header| String::from_utf8_lossy(header).into_owned()).collect()
}

fn header<'a>(section: &'a [String], name: &str) -> Option<&'a str> {
    let mut headers = section.iter().filter_map(|header| header.split_once(':'));
    headers.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
}

/// A `Class-Path` entry is a relative URL, or a `file:` one as Surefire and Gradle write.
pub(super) fn path_of(url: &str) -> PathBuf {
    let path = url.strip_prefix("file://").or(url.strip_prefix("file:")).unwrap_or(url);
    let path = path.strip_prefix('/').filter(|drive| cfg!(windows) && drive.get(1..2) == Some(":")).unwrap_or(path);
    percent_decode_str(path).decode_utf8_lossy().into_owned().into()
}
