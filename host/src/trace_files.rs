//! The files of one recording. The first JVM writes `run.trace`, and further ones `run.jvm2.trace` and so on.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// The file of the JVM with this number, counted from 1.
pub fn numbered(first: &Path, number: usize) -> PathBuf {
    if number == 1 {
        return first.into();
    }
    let mut name = first.file_stem().unwrap_or_default().to_owned();
    name.push(format!(".jvm{number}"));
    first.with_file_name(name).with_added_extension(first.extension().unwrap_or_default())
}

/// The files of the further JVMs that exist, in order.
pub fn further(first: &Path) -> Vec<PathBuf> {
    let folder = first.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let number_of = |name: &str| {
        let number = name.rsplit(".jvm").next()?.split('.').next()?.parse().ok().filter(|&number| number > 1)?;
        (numbered(first, number).file_name()? == name).then_some(number)
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut numbers: Vec<usize> = entries.filter_map(|entry| number_of(entry.file_name().to_str()?)).collect();
    numbers.sort_unstable();
    numbers.into_iter().map(|number| numbered(first, number)).collect()
}

/// Opens a file that no running JVM is writing, and locks it until it is closed.
///
/// With `joins`, a trace that is there already belongs to the same command, and is kept. Without, it is from an
/// earlier run, and is replaced along with its further files.
pub fn claim(first: &Path, joins: bool) -> io::Result<(File, PathBuf)> {
    // `mvn clean` may have removed the folder since the command began.
    first.parent().filter(|_| joins).map_or(Ok(()), fs::create_dir_all)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create(true).truncate(false).open(first)?;
    // A pipe or a device has nothing to lose.
    if !file.metadata()?.is_file() {
        return Ok((file, first.into()));
    }
    if lock(&file) && !(joins && file.metadata()?.len() > 0) {
        crate::files::make_private(&file);
        if !joins {
            file.set_len(0)?;
            let is_idle = |path: &PathBuf| File::open(path).is_ok_and(|file| lock(&file));
            further(first).into_iter().filter(is_idle).try_for_each(fs::remove_file)?;
        }
        return Ok((file, first.into()));
    }
    let mut number = 1;
    loop {
        number += 1;
        let path = numbered(first, number);
        match options.create_new(true).open(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return Ok((created.inspect(|file| _ = lock(file))?, path)),
        }
    }
}

/// Whether nobody else holds the file. A file system without locks cannot say that anybody does.
pub fn lock(file: &File) -> bool {
    !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

/// The traces and those of their further JVMs, each once, however it is named.
pub fn with_further(traces: &[PathBuf]) -> Vec<PathBuf> {
    let all = traces.iter().flat_map(|first| [first.clone()].into_iter().chain(further(first)));
    let mut seen = HashSet::new();
    all.filter(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone()))).collect()
}
