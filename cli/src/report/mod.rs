//! `polly-rs report`: turns optimization records into a summary and one self-contained HTML page.

mod description;
mod findings;
mod loops;
mod markup;
mod names;
mod overview;
mod page;
mod picture;
mod profile;
mod ranking;
mod records;
mod sources;
mod summary;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use profile::{counts, samples, stacks};
use ranking::Ranking;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("input").required(true).multiple(true))]
pub struct Args {
    /// Files from -fsave-optimization-record, or folders to search for them
    #[arg(group = "input")]
    records: Vec<PathBuf>,
    /// A compile command, to be run with the plugin
    #[arg(last = true, group = "input")]
    command: Vec<String>,
    /// The page to write
    #[arg(short, long, value_name = "FILE", default_value = "polly-report.html")]
    output: PathBuf,
    /// Rank the nests by this profile: the output of `perf script` (- for standard input), perf.data, or a .profdata
    /// file; may be repeated
    #[arg(long, value_name = "FILE")]
    profile: Vec<PathBuf>,
    /// A profiled program or library that is no longer where it ran; may be repeated
    #[arg(long, value_name = "FILE", requires = "profile")]
    binary: Vec<PathBuf>,
    /// How many of the hottest missed nests to show first
    #[arg(long, value_name = "N", default_value = "7")]
    top: NonZeroUsize,
    /// The folder in which the compiler ran; may be repeated
    #[arg(long, value_name = "DIR")]
    source_dir: Vec<PathBuf>,
    /// The plugin for a compile command
    #[arg(long, value_name = "FILE", requires = "command")]
    plugin: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    for folder in &args.source_dir {
        ensure!(folder.is_dir(), "--source-dir names {}, which is not a folder", folder.display());
    }
    let mut warnings = Vec::new();
    let profiles = profile::input::read(&args.profile)?;
    ensure!(args.binary.is_empty() || profiles.counts.is_none(), "--binary is for perf's samples, not for counts");
    // Before the command runs, since it may overwrite the binary.
    let stacks = stacks::resolve(&profiles.samples, &args.binary, &mut warnings)?;
    let mut records = Vec::new();
    for path in &args.records {
        records.extend(records::read(path)?);
    }
    if !args.command.is_empty() {
        records.push(records::compile(&args.command, args.plugin.as_deref(), profiles.counts.as_deref())?);
    }
    let sampled = stacks.as_ref().map(stacks::Stacks::folders).unwrap_or_default();
    let report = findings::gather(&records, &sources::Folders { given: args.source_dir, sampled }, &mut warnings);
    let ranking = match &stacks {
        Some(stacks) => Some(samples::rank(stacks, &report, &mut warnings)),
        None => counts::rank(&records, &report),
    };
    if let Some(counts) = &profiles.counts {
        let counts = counts.display();
        ensure!(
            ranking.is_some() || !args.command.is_empty(),
            "only the compiler can tie the counts in {counts} to loops, and these records hold none; build again \
             with -fprofile-use={counts} -fsave-optimization-record, or give the compile command after `--`"
        );
    }
    let is_profiled = ranking.is_some() || !args.profile.is_empty();
    let ranking = ranking.filter(Ranking::reaches_a_nest);
    if is_profiled && ranking.is_none() {
        warnings
            .push("the profile matches no nest, so none is ranked; is it of this build, and did a loop run?".into());
    }
    for warning in &warnings {
        eprintln!("polly-rs: warning: {}", summary::printable(warning));
    }
    let page = args.output.display();
    let html = page::render(&report, ranking.as_ref(), args.top.get(), &warnings);
    fs::write(&args.output, html.into_string()).with_context(|| format!("cannot write {page}"))?;
    match writeln!(io::stdout(), "{}wrote {page}", summary::text(&report, ranking.as_ref(), args.top.get())) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
