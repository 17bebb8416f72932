//! The file of results. It is replaced whole or not at all, and what it held before is never lost.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::recipe::{self, Book};

const NOTE: &str = "# From `polly-rs tune`.\n";

pub struct OutputFile {
    path: PathBuf,
    is_saved: bool,
    /// Where the earlier contents are, once they have been replaced.
    pub backup: Option<PathBuf>,
}

impl OutputFile {
    /// Fails now, not after the search, if the file cannot be written.
    pub fn new(path: &Path) -> Result<OutputFile> {
        ensure!(path.is_file() || !path.exists(), "{} is not a regular file", path.display());
        // A symbolic link stays one.
        let path = fs::canonicalize(path).or_else(|_| path::absolute(path))?;
        let file = OutputFile { path, is_saved: false, backup: None };
        file.scratch()?;
        Ok(file)
    }

    fn scratch(&self) -> Result<NamedTempFile> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let scratch = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
        scratch.with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub fn save(&mut self, book: &Book) -> Result<()> {
        let mut scratch = self.scratch()?;
        scratch.write_all((recipe::file_text(book) + NOTE).as_bytes())?;
        scratch.as_file().sync_all()?;
        if !self.is_saved && self.path.exists() {
            let mut names = (1..).map(|number| PathBuf::from(format!("{}.~{number}~", self.path.display())));
            let backup = names.find(|name| !name.exists()).context("no name is left for a backup")?;
            fs::copy(&self.path, &backup).with_context(|| format!("cannot write {}", backup.display()))?;
            self.backup = Some(backup);
        }
        scratch.persist(&self.path).with_context(|| format!("cannot write {}", self.path.display()))?;
        self.is_saved = true;
        Ok(())
    }

    /// Takes back every save.
    pub fn restore(&mut self) -> Result<()> {
        match self.backup.take() {
            Some(backup) => fs::rename(backup, &self.path)?,
            None if self.is_saved => fs::remove_file(&self.path)?,
            None => {}
        }
        self.is_saved = false;
        Ok(())
    }
}
