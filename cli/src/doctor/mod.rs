//! `polly-rs doctor`: tries a compiler with the plugin on a small nest.

pub(crate) mod identity;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::plugin;
use crate::process::{self, Ending, Finished};
use identity::Compiler;

const STEP_LIMIT: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub struct Args {
    /// clang, clang++ or flang [default: the clang of the plugin's LLVM version]
    compiler: Option<PathBuf>,
    /// The plugin [default: $POLLY_RS_PLUGIN, or the one installed with this command]
    #[arg(long, value_name = "FILE")]
    plugin: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    process::catch_interrupts()?;
    let plugin = plugin::locate(args.plugin.as_deref())?;
    let file = fs::read(&plugin).with_context(|| format!("cannot read {}", plugin.display()))?;
    let llvm = identity::plugin_llvm(&file);
    match llvm {
        Some(major) => println!("plugin: {}, built for LLVM {major}", plugin.display()),
        None => println!("plugin: {}, which does not name its LLVM version", plugin.display()),
    }

    let compiler = args.compiler.unwrap_or_else(|| default_compiler(llvm));
    let name = compiler.display();
    let version =
        succeed(Command::new(&compiler).arg("--version")).with_context(|| format!("cannot run {name}"))?.log();
    println!("compiler: {name}, {}", version.trim().lines().next().unwrap_or("without a version"));
    let kind = Compiler::identify(&version);
    check_match(kind, llvm).with_context(|| format!("{name} cannot load the plugin"))?;

    let is_cxx = compiler.file_name().is_some_and(|name| name.to_string_lossy().contains("++"));
    let (source, text, flags) = match kind {
        Compiler::Flang(_) => ("nest.f90", include_str!("nest.f90"), plugin::flang_flags(&plugin)),
        _ => (if is_cxx { "nest.cpp" } else { "nest.c" }, include_str!("nest.c"), plugin::compiler_flags(&plugin)),
    };
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let source = folder.path().join(source);
    fs::write(&source, text)?;
    // conda-forge's flang comes without its runtime. Older ones cannot be told to do without it.
    let libraries: &[&str] = if matches!(kind, Compiler::Flang(22..)) { &["-nodefaultlibs", "-lc"] } else { &[] };
    try_nest(&compiler, flags, &source, libraries)?;
    println!("{name} works with the plugin");
    Ok(())
}

fn default_compiler(llvm: Option<u32>) -> PathBuf {
    let versioned = llvm.map(|major| format!("clang-{major}"));
    let installed = versioned.filter(|name| succeed(Command::new(name).arg("--version")).is_ok());
    installed.unwrap_or_else(|| "clang".to_owned()).into()
}

/// An unknown compiler may be a wrapper around the right one, so the trial decides.
fn check_match(compiler: Compiler, llvm: Option<u32>) -> Result<()> {
    let wanted = llvm.map_or("clang or flang".to_owned(), |major| format!("clang or flang {major}"));
    match (compiler, llvm) {
        (Compiler::Gcc, _) => bail!("it is GCC, which has no LLVM passes; use {wanted}"),
        (Compiler::AppleClang, _) => bail!("it is Apple's clang, which is no LLVM release; use {wanted}"),
        (Compiler::Clang(theirs) | Compiler::Flang(theirs), Some(ours)) if theirs != ours => bail!(
            "it uses LLVM {theirs}, and the plugin was built for LLVM {ours}; use {wanted}, or a plugin built for LLVM {theirs}"
        ),
        _ => Ok(()),
    }
}

fn try_nest(compiler: &Path, mut flags: Vec<String>, source: &Path, libraries: &[&str]) -> Result<()> {
    let program = source.with_extension("");
    let build = |flags: &[String]| {
        let mut command = Command::new(compiler);
        // The user's options could turn off what is being checked.
        command.env_remove("POLLY_RS_OPTIONS").args(["-O2"]).args(flags);
        succeed(command.arg(source).args(libraries).arg("-o").arg(&program))
    };

    build(&[]).context("the compiler cannot build a program, even without the plugin")?;
    let plain = succeed(&mut Command::new(&program)).context("the program fails, even without the plugin")?;
    println!("ok: builds and runs a program without the plugin");

    flags.extend([plugin::option_flag("-polly-trace"), "-Rpass=polly".to_owned()]);
    let remarks = build(&flags).context("the compiler fails with the plugin")?.log();
    println!("ok: builds it with the plugin");
    ensure!(remarks.contains("[-Rpass=polly"), "the plugin did not optimize a matrix product");
    println!("ok: optimizes a matrix product");

    let optimized = succeed(&mut Command::new(&program)).context("the optimized program fails")?;
    ensure!(String::from_utf8_lossy(&optimized.stderr).contains("polly: optimized"), "the optimized loops did not run");
    ensure!(optimized.stdout == plain.stdout, "the optimized program gives different results");
    println!("ok: the optimized loops run and give the same bits");
    Ok(())
}

fn succeed(command: &mut Command) -> Result<Finished> {
    match process::run(command, STEP_LIMIT)? {
        Ending::Finished(finished) if finished.status.success() => Ok(finished),
        Ending::Finished(finished) => bail!(finished.failure()),
        Ending::TimedOut => bail!("no end after {STEP_LIMIT:?}"),
        Ending::Interrupted => bail!("interrupted"),
    }
}
