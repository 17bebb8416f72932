//! Finds and reads the sources that records name. Records hold paths as the compiler was given them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const MAX_BYTES: u64 = 16 << 20;

/// Where to look for sources, beside the folders of the records.
#[derive(Default)]
pub struct Folders {
    /// By the user.
    pub given: Vec<PathBuf>,
    /// Those that a profiled binary names.
    pub sampled: Vec<PathBuf>,
}

/// Looks in the given folders, then from the record's folder upwards, in the current one, and in the sampled ones.
pub fn locate(name: &str, folders: &Folders, record_folder: &Path) -> Option<PathBuf> {
    let [given, sampled] = [&folders.given, &folders.sampled].map(|list| list.iter().map(PathBuf::as_path));
    let folders = given.chain(record_folder.ancestors()).chain([Path::new("")]).chain(sampled);
    folders.map(|folder| folder.join(name)).find(|path| path.is_file())?.canonicalize().ok()
}

/// The last line of the statement that starts at line `first`, as far as the indentation tells.
pub fn block_end(lines: &[String], first: usize) -> usize {
    let indent = |text: &str| text.len() - text.trim_start().len();
    let starts = |text: &str, words: &[&str]| words.iter().any(|word| text.trim().to_lowercase().starts_with(word));
    let Some(outer) = first.checked_sub(1).and_then(|index| lines.get(index)).map(|text| indent(text)) else {
        return first;
    };
    let (mut last, mut is_head) = (first, true);
    for (number, text) in (1..).zip(lines).skip(first) {
        // Directives, labels, and the comments and continuation marks of fixed-form Fortran keep to the left.
        let is_aside =
            (indent(text) == 0 && outer > 0 && !starts(text, &["}", "end"])) || (indent(text), outer) == (5, 6);
        if text.trim().is_empty() || is_aside {
            continue;
        }
        is_head &= indent(text) == outer && starts(text, &["{", "for ", "for(", "do "]);
        if indent(text) > outer || is_head {
            last = number;
        } else {
            return if indent(text) == outer && starts(text, &["}", "end"]) { number } else { last };
        }
    }
    last
}

/// The lines of a source, of which records mention none after `last_line`.
pub fn lines(path: Option<&Path>, last_line: usize) -> Result<Vec<String>> {
    let path = path.context("it was not found; name the folder in which the compiler ran with --source-dir")?;
    ensure!(path.metadata()?.len() <= MAX_BYTES, "it is larger than {} MB", MAX_BYTES >> 20);
    let lines: Vec<String> = encoding_rs::UTF_8.decode(&fs::read(path)?).0.lines().map(str::to_owned).collect();
    ensure!(last_line <= lines.len(), "it has no line {last_line}, so it has changed since it was compiled");
    Ok(lines)
}
