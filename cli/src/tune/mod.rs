//! `polly-rs tune`: searches for the recipes that make a program fastest and leave its output as it is.

mod baseline;
mod contest;
mod output;
mod project;
mod recipe;
mod remarks;
mod search;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use clap::value_parser;
use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use itertools::Itertools;

use crate::process;
use contest::Contest;
use output::OutputFile;
use project::{Project, Stop};
use recipe::Book;

#[derive(clap::Args)]
pub struct Args {
    /// A shell command that compiles the program anew, with the plugin
    #[arg(long, value_name = "COMMAND")]
    build: String,
    /// A shell command that runs it; may write its own time, in seconds, to the file $POLLY_RS_TIME
    #[arg(long, value_name = "COMMAND")]
    run: String,
    /// The file for -polly-recipes
    #[arg(short, long, value_name = "FILE", default_value = "polly.recipes")]
    output: PathBuf,
    /// The time to spend, such as 90s, 5m or 2h
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = duration)]
    budget: Duration,
    /// Stop after this many candidates
    #[arg(long, value_name = "N")]
    candidates: Option<u32>,
    /// Tune only this nest, such as src/a.c:12 or 'gemm 1'; may be repeated
    #[arg(long, value_name = "LOOP", value_parser = nest_name)]
    nest: Vec<String>,
    /// A file that the run writes, and that must not change; may be repeated
    #[arg(long, value_name = "FILE")]
    check_file: Vec<PathBuf>,
    /// When a run counts as hung [default: ten times the baseline's time, plus 2s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// The pairs of runs that decide between two candidates
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u16).range(1..))]
    rounds: u16,
    /// The least speed-up that counts
    #[arg(long, value_name = "PERCENT", default_value_t = 3)]
    min_gain: u16,
    /// Fixes the order in which candidates are tried
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print every candidate, with its time or the reason for rejecting it
    #[arg(short, long)]
    verbose: bool,
}

impl Args {
    fn least_speedup(&self) -> f64 {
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

pub fn run(args: Args) -> Result<()> {
    process::catch_interrupts()?;
    let deadline = Instant::now() + args.budget;
    let output = OutputFile::new(&args.output)?;
    let mut project = Project::new(&args)?;
    project.deadline = Some(deadline);
    let baseline = baseline::establish(&mut project, &args).context("cannot start tuning")?;
    let nests = baseline.nests.iter().map(|nest| format!("{} ({} loops)", nest.name, nest.depth)).join(", ");
    eprintln!("-polly alone takes {:.4} s; tuning {nests}", baseline.seconds);

    // The last duel has its share of the budget, but is never cut short.
    let reserve = baseline.trial_time * (2 * u32::from(args.rounds) + 1);
    project.deadline = Some(deadline - reserve.min(args.budget / 2));
    let bar = progress_bar(deadline.saturating_duration_since(Instant::now()))?;
    let mut contest = Contest {
        args: &args,
        project,
        baseline: &baseline,
        output,
        bar: &bar,
        best: Book::new(),
        best_seconds: baseline.seconds,
        tried: 0,
        rejected: 0,
    };
    let outcome = search_and_confirm(&mut contest);
    bar.finish_and_clear();

    println!("{} candidates tried, {} rejected", contest.tried, contest.rejected);
    let path = args.output.display();
    match (&outcome, contest.best.is_empty()) {
        (_, true) => println!("no recipe was found to beat -polly alone; {path} is left as it was"),
        (Ok(Some(speedup)), _) => println!("{speedup:.2}x as fast as -polly alone; wrote {path}:"),
        _ => println!("wrote the best so far to {path}, without a last comparison with -polly alone:"),
    }
    recipe::lines(&contest.best).for_each(|line| println!("    {line}"));
    if let Some(backup) = &contest.output.backup {
        println!("the earlier file is now {}", backup.display());
    }
    outcome.map(drop).map_err(|error| anyhow!("{error:#}\nthe last build may hold a rejected candidate; build again"))
}

/// Returns the speed-up of the best book, if there is one. Leaves the program built with it.
fn search_and_confirm(contest: &mut Contest) -> Result<Option<f64>> {
    match search::search(&contest.baseline.nests, contest.args.seed, contest) {
        Err(error) if error.downcast_ref() == Some(&Stop::Budget) => contest.bar.suspend(|| eprintln!("{error}")),
        other => other?,
    }
    contest.project.deadline = None;
    let speedup = if contest.best.is_empty() { None } else { confirm(contest)? };
    contest.build(&contest.best.clone())?.map_err(|why| anyhow!("cannot build the result: {why}"))?;
    Ok(speedup)
}

/// The times that chose the winner flatter it, so fresh runs give the figure, or take the result back.
fn confirm(contest: &mut Contest) -> Result<Option<f64>> {
    contest.bar.set_message("comparing the best with -polly alone");
    let why = match contest.duel(&Book::new(), &contest.best.clone())? {
        Ok(duel) if duel.is_won(contest.args) => return Ok(Some(duel.speedup())),
        Ok(_) => "its gain did not repeat".to_owned(),
        Err(why) => why,
    };
    contest.bar.suspend(|| eprintln!("dropping the best candidate: {why}"));
    contest.best.clear();
    contest.output.restore()?;
    Ok(None)
}

/// Shows the share of the time that is spent. It is hidden unless stderr is a terminal.
fn progress_bar(total: Duration) -> Result<ProgressBar> {
    const WIDTH: usize = 24;
    let spent = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let filled = (state.elapsed().div_duration_f64(total).min(1.0) * WIDTH as f64) as usize;
        let left = total.saturating_sub(state.elapsed()).as_secs();
        write!(out, "[{:WIDTH$}] {left} s left,", "#".repeat(filled)).ok();
    };
    let style = ProgressStyle::with_template("{spent} {wide_msg}")?.with_key("spent", spent);
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(500));
    Ok(bar)
}
