//! `polly-rs tune`: searches for the recipes that make a program fastest and leave its output as it is.

mod args;
mod baseline;
mod contest;
mod output;
mod project;
mod recipe;
mod remarks;
mod search;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use itertools::Itertools;

use crate::process;
pub use args::Args;
use contest::Contest;
use output::OutputFile;
use project::{Project, Stop};
use recipe::Book;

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
