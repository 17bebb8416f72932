//! Finds and reads the sources that records name. Records hold paths as the compiler was given them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const MAX_BYTES: u64 = 16 << 20;

/// Looks in the given folders, then from the record's folder upwards, then in the current one.
pub fn locate(name: &str, given: &[PathBuf], record_folder: &Path) -> Option<PathBuf> {
    let folders = given.iter().map(PathBuf::as_path).chain(record_folder.ancestors()).chain([Path::new("")]);
    folders.map(|folder| folder.join(name)).find(|path| path.is_file())?.canonicalize().ok()
}

/// The lines of a source, of which records mention none after `last_line`.
pub fn lines(path: Option<&Path>, last_line: usize) -> Result<Vec<String>> {
    let path = path.context("it was not found; name the folder in which the compiler ran with --source-dir")?;
    ensure!(path.metadata()?.len() <= MAX_BYTES, "it is larger than {} MB", MAX_BYTES >> 20);
    let lines: Vec<String> = encoding_rs::UTF_8.decode(&fs::read(path)?).0.lines().map(str::to_owned).collect();
    ensure!(last_line <= lines.len(), "it has no line {last_line}, so it has changed since it was compiled");
    Ok(lines)
}
