//! Finds the plugin, and names the flags that load it.

use std::env;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::doctor::identity::plugin_llvm;

const FILE_NAME: &str = "libpolly_rs.so";
const VARIABLE: &str = "POLLY_RS_PLUGIN";

/// The plugin's absolute path: the given one, that in `POLLY_RS_PLUGIN`, or the one installed with this command.
pub fn locate(given: Option<&Path>) -> Result<PathBuf> {
    if let Some(path) = given {
        return named_by("--plugin", path);
    }
    if let Some(path) = env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
        return named_by(VARIABLE, Path::new(&path));
    }
    let executable = env::current_exe().context("cannot find this command's own path")?;
    let beside = executable.with_file_name(FILE_NAME);
    let installed = executable.ancestors().nth(2).map(|prefix| prefix.join("lib/polly-rs").join(FILE_NAME));
    let places: Vec<_> = [beside].into_iter().chain(installed).collect();
    places.iter().find(|place| place.is_file()).cloned().with_context(|| {
        let places = places.iter().map(|place| place.display()).join(" or ");
        format!("no plugin at {places}; name it with --plugin or {VARIABLE}")
    })
}

fn named_by(source: &str, path: &Path) -> Result<PathBuf> {
    ensure!(path.is_file(), "{source} names {}, which is not a file", path.display());
    Ok(path::absolute(path)?)
}

/// The flags with which clang and flang load the plugin and run it.
pub fn compiler_flags(plugin: &Path) -> Vec<String> {
    // clang 19 reads `-mllvm` before it loads a pass plugin, and knows our own options only if this loads it sooner.
    let is_late = std::fs::read(plugin).is_ok_and(|file| plugin_llvm(&file) == Some(19));
    let early = is_late.then(|| format!("-fplugin={}", plugin.display()));
    early.into_iter().chain([format!("-fpass-plugin={}", plugin.display()), "-mllvm".into(), "-polly".into()]).collect()
}
