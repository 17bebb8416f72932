//! `polly-rs flags`: the flags for a compile or link command.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{self, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::plugin;

#[derive(clap::Args)]
pub struct Args {
    /// The plugin [default: $POLLY_RS_PLUGIN, or the one installed with this command]
    #[arg(long, value_name = "FILE")]
    plugin: Option<PathBuf>,
    /// Run loops on threads; the link needs the flags of --link --parallel
    #[arg(long)]
    parallel: bool,
    /// The number of threads [default: as the OpenMP runtime chooses]
    #[arg(long, value_name = "N", requires = "parallel", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Apply the recipes in this file
    #[arg(long, value_name = "FILE")]
    recipes: Option<PathBuf>,
    /// For ccache and sccache: add a flag for clang that changes with the plugin and the recipes
    #[arg(long, conflicts_with = "link")]
    hash: bool,
    /// Print the flags for flang, which differ from clang's before LLVM 22
    #[arg(long, conflicts_with = "hash")]
    flang: bool,
    /// Print the flags for the link instead
    #[arg(long)]
    link: bool,
    /// With --link: load the plugin into lld, for a build with -flto
    #[arg(long, requires = "link")]
    lto: bool,
    /// More options of the plugin, such as -polly-tile-sizes=64,64
    #[arg(last = true, value_name = "OPTION", conflicts_with = "link", value_parser = plugin_option)]
    options: Vec<String>,
}

fn plugin_option(word: &str) -> Result<String> {
    let is_ours = word.starts_with("-polly") || word.starts_with("--polly");
    ensure!(is_ours, "expected an option of the plugin in one word, such as -polly-tiling=0, without -mllvm");
    Ok(word.to_owned())
}

pub fn run(args: Args) -> Result<()> {
    let flags = if args.link { link_flags(&args)? } else { compile_flags(&args)? };
    // A shell splits and globs the result of $(...) but does not unquote it, so no quoting would help.
    if let Some(flag) = flags.iter().find(|flag| flag.contains(|c: char| c.is_whitespace() || "*?[".contains(c))) {
        bail!("a shell would split or expand '{flag}'; use a symbolic link with a plainer path");
    }
    println!("{}", flags.join(" "));
    Ok(())
}

fn compile_flags(args: &Args) -> Result<Vec<String>> {
    let mut options = Vec::new();
    if args.parallel {
        options.push("-polly-parallel".to_owned());
    }
    options.extend(args.threads.map(|count| format!("-polly-num-threads={count}")));
    if let Some(recipes) = &args.recipes {
        ensure!(recipes.is_file(), "--recipes names {}, which is not a file", recipes.display());
        options.push(format!("-polly-recipes={}", path::absolute(recipes)?.display()));
    }
    let plugin = plugin::locate(args.plugin.as_deref())?;
    let mut flags = if args.flang { plugin::flang_flags(&plugin) } else { plugin::compiler_flags(&plugin) };
    flags.extend(options.iter().chain(&args.options).map(|option| plugin::option_flag(option)));
    if args.hash {
        flags.push(hash_flag([&plugin].into_iter().chain(&args.recipes))?);
    }
    Ok(flags)
}

/// Compiler caches see only the names of these files. A macro would not do, as ccache disregards unused ones.
fn hash_flag<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    for file in files {
        fs::read(file).with_context(|| format!("cannot read {}", file.display()))?.hash(&mut hasher);
    }
    Ok(format!("-fplugin-arg-polly_rs-{:016x}", hasher.finish()))
}

fn link_flags(args: &Args) -> Result<Vec<String>> {
    let mut flags = Vec::new();
    if args.lto {
        let plugin = plugin::locate(args.plugin.as_deref())?.display().to_string();
        ensure!(
            !plugin.contains(','),
            "-Wl would split '{plugin}' at its comma; use a symbolic link with a plainer path"
        );
        flags.extend(["-fuse-ld=lld".to_owned(), format!("-Wl,--load-pass-plugin={plugin}")]);
    }
    if args.parallel {
        flags.push("-lgomp".to_owned());
    }
    Ok(flags)
}
