//! `polly-rs report`: turns optimization records into a summary and one self-contained HTML page.

mod description;
mod findings;
mod page;
mod picture;
mod records;
mod sources;
mod summary;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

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
    let mut records = Vec::new();
    for path in &args.records {
        records.extend(records::read(path)?);
    }
    if !args.command.is_empty() {
        records.push(records::compile(&args.command, args.plugin.as_deref())?);
    }
    let report = findings::gather(records, &args.source_dir);
    for warning in &report.warnings {
        eprintln!("polly-rs: warning: {}", summary::printable(warning));
    }
    let page = args.output.display();
    fs::write(&args.output, page::render(&report).into_string()).with_context(|| format!("cannot write {page}"))?;
    match writeln!(io::stdout(), "{}wrote {page}", summary::text(&report)) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
