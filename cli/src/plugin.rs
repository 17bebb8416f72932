//! Finds the plugin, and names the flags that load it.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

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

/// The flags with which clang loads the plugin and runs it, on any command line of a build. From LLVM 22 on they serve
/// flang too.
pub fn compiler_flags(plugin: &Path) -> Vec<String> {
    let early = is_loaded_late(plugin).then(|| format!("-fplugin={}", plugin.display()));
    // A link uses no `-mllvm`, and flang lacks the flags that would excuse ours alone.
    let rest = [format!("-fpass-plugin={}", plugin.display()), "-Qunused-arguments".into(), option_flag("-polly")];
    early.into_iter().chain(rest).collect()
}

/// The same for flang of any version.
pub fn flang_flags(plugin: &Path) -> Vec<String> {
    if !is_loaded_late(plugin) {
        return compiler_flags(plugin);
    }
    let path = plugin.display().to_string();
    let flags = ["-Xflang", "-load", "-Xflang", &path, &format!("-fpass-plugin={path}"), &option_flag("-polly")];
    flags.map(String::from).into()
}

/// Before LLVM 22, a compiler parses `-mllvm` before it loads a pass plugin. It knows the options that a user adds that
/// way only if another flag loads the plugin sooner.
fn is_loaded_late(plugin: &Path) -> bool {
    fs::read(plugin).is_ok_and(|file| plugin_llvm(&file).is_some_and(|major| major < 22))
}

/// An option of the plugin, in a form that the assembler accepts too; see `read_carried` in the plugin.
pub fn option_flag(option: &str) -> String {
    format!("-mllvm=-force-attribute=polly-rs:{option}")
}
