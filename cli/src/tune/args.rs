//! The command line of `polly-rs tune`.

use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;
use itertools::Itertools;

#[derive(clap::Args)]
pub struct Args {
    /// A shell command that compiles the program anew, with the plugin
    #[arg(long, value_name = "COMMAND")]
    pub(super) build: String,
    /// A shell command that runs it; may write its own time, in seconds, to the file $POLLY_RS_TIME
    #[arg(long, value_name = "COMMAND")]
    pub(super) run: String,
    /// The file for -polly-recipes
    #[arg(short, long, value_name = "FILE", default_value = "polly.recipes")]
    pub(super) output: PathBuf,
    /// The time to spend, such as 90s, 5m or 2h
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = duration)]
    pub(super) budget: Duration,
    /// Stop after this many candidates
    #[arg(long, value_name = "N")]
    pub(super) candidates: Option<u32>,
    /// Tune only this nest, such as src/a.c:12 or 'gemm 1'; may be repeated
    #[arg(long, value_name = "LOOP", value_parser = nest_name)]
    pub(super) nest: Vec<String>,
    /// A file that the run writes, and that must not change; may be repeated
    #[arg(long, value_name = "FILE")]
    pub(super) check_file: Vec<PathBuf>,
    /// When a run counts as hung [default: ten times the baseline's time, plus 2s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub(super) timeout: Option<Duration>,
    /// The pairs of runs that decide between two candidates
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u16).range(1..))]
    pub(super) rounds: u16,
    /// The least speed-up that counts
    #[arg(long, value_name = "PERCENT", default_value_t = 3)]
    pub(super) min_gain: u16,
    /// Fixes the order in which candidates are tried
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(super) seed: u64,
    /// Print every candidate, with its time or the reason for rejecting it
    #[arg(short, long)]
    pub(super) verbose: bool,
}

impl Args {
    pub(super) fn least_speedup(&self) -> f64 {
        1.0 + f64::from(self.min_gain) / 100.0
    }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units.iter().find_map(|(unit, scale)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * scale));
    let sensible = seconds.filter(|seconds| (1e-3..1e9).contains(seconds));
    sensible.map(Duration::from_secs_f64).ok_or("expected a positive time, such as 90s, 5m or 2h")
}

/// In the form in which the plugin quotes it.
fn nest_name(text: &str) -> Result<String, &'static str> {
    let name = text.split_whitespace().join(" ");
    let is_loop = name.contains([' ', ':']) && name.ends_with(|c: char| c.is_ascii_digit()) && !name.contains('#');
    if is_loop { Ok(name) } else { Err("expected FILE:LINE or 'FUNCTION POSITION', such as 'gemm 1'") }
}
