//! Holds the last recording aside while a new one is made, and puts it back if none comes of it.
//!
//! A trace is written under its own name, so that it can be read while the program runs and survives `kill -9`. The
//! earlier files wait in `.NAME.earlier` beside it. A lock in that folder keeps a second recorder away.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use seqwatch_host::{files, trace_files};

pub struct EarlierRecording {
    first: PathBuf,
    folder: PathBuf,
    /// The files under the recording's names are the new ones.
    has_begun: bool,
    is_replaced: bool,
    _lock: File,
}

impl EarlierRecording {
    /// Leaves `first` empty, as a new file.
    pub fn set_aside(first: &Path) -> io::Result<Self> {
        let folder = first.with_file_name(format!(".{}.earlier", first.file_name().unwrap_or_default().display()));
        let is_live = |file: &PathBuf| File::open(file).is_ok_and(|file| !trace_files::lock(&file));
        let in_use = || io::Error::other("another run is recording there");
        if all_files(first).iter().any(is_live) {
            return Err(in_use());
        }
        fs::create_dir_all(&folder)?;
        let lock = Some(File::create(folder.join(".lock"))?).filter(trace_files::lock).ok_or_else(in_use)?;
        let mut earlier = Self { first: first.into(), folder, has_begun: false, is_replaced: false, _lock: lock };
        // What a killed command left in the folder is the last recording only if that command made none.
        if first.metadata().is_ok_and(|found| found.len() > 0) {
            all_files(&earlier.aside(first)).iter().try_for_each(fs::remove_file)?;
        }
        for file in all_files(first).iter().filter(|file| !earlier.aside(file).exists()) {
            shift(file, &earlier.aside(file))?;
        }
        earlier.has_begun = true;
        files::make_private(&File::create(first)?);
        Ok(earlier)
    }

    pub fn exists(&self) -> bool {
        self.aside(&self.first).metadata().is_ok_and(|found| found.len() > 0)
    }

    /// The new recording stands.
    pub fn discard(mut self) {
        self.is_replaced = true;
    }

    fn aside(&self, file: &Path) -> PathBuf {
        self.folder.join(file.file_name().unwrap_or_default())
    }

    fn restore(&self) -> io::Result<()> {
        all_files(&self.first)
            .iter()
            .filter(|file| self.has_begun && !file.is_symlink())
            .try_for_each(fs::remove_file)?;
        let back = |file: &PathBuf| shift(file, &self.first.with_file_name(file.file_name().unwrap_or_default()));
        all_files(&self.aside(&self.first)).iter().try_for_each(back)
    }
}

impl Drop for EarlierRecording {
    fn drop(&mut self) {
        // What cannot be put back stays in the folder, where the next recording finds it.
        if self.is_replaced || self.restore().is_ok() {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}

/// The files of a recording that exist.
fn all_files(first: &Path) -> Vec<PathBuf> {
    [first.into()].into_iter().chain(trace_files::further(first)).filter(|file: &PathBuf| file.is_file()).collect()
}

/// A link stays where it is, and only its contents move.
fn shift(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_symlink() || to.is_symlink() { fs::copy(from, to).map(drop) } else { fs::rename(from, to) }
}
