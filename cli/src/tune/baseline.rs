//! Before the search: checks that the commands suit tuning, finds the nests, and records what plain `-polly` does.

use std::env;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;

use super::args::Args;
use super::project::{Output, Project, Run};
use super::recipe::HEADER;
use super::remarks::{self, Nest, Remarks};

pub const REBUILD_ADVICE: &str = "it must compile the sources every time (`make -B`, or `touch` them first)";
pub const VARIES_ADVICE: &str = "make the run command leave out times, addresses and random numbers";

pub struct Baseline {
    pub nests: Vec<Nest>,
    pub remarks: Remarks,
    pub output: Output,
    pub seconds: f64,
    /// On the clock, for one build and one run.
    pub trial_time: Duration,
}

/// Also sets the project's limits, from the times that it sees.
pub fn establish(project: &mut Project, args: &Args) -> Result<Baseline> {
    let start = Instant::now();
    let remarks = project.build(HEADER)?.map_err(|why| anyhow!("without any recipe, {why}"))?;
    let build_time = start.elapsed();
    ensure!(
        !remarks.is_empty(),
        "the build printed no remark of the plugin: {REBUILD_ADVICE}, at -O2 or -O3 with the flags of `polly-rs flags`, \
         and show the compiler's messages"
    );
    let first = steady_run(project)?;
    project.build_limit = build_time * 10 + Duration::from_secs(60);
    project.run_limit = args.timeout.unwrap_or(first.elapsed * 10 + Duration::from_secs(2));

    let names = if args.nest.is_empty() { remarks.modelled_nests(&env::current_dir()?) } else { args.nest.clone() };
    ensure!(!names.is_empty(), "no nest fits the polyhedral model; `polly-rs report` tells why");
    let nests = probe(project, &remarks, &names, !args.nest.is_empty())?;
    Ok(Baseline {
        nests,
        remarks,
        seconds: first.seconds,
        trial_time: build_time + first.elapsed,
        output: first.output,
    })
}

/// The fastest of three runs, which must agree.
fn steady_run(project: &Project) -> Result<Run> {
    let run = || project.run()?.map_err(|why| anyhow!("without any recipe, {why}"));
    let mut best = run()?;
    // From 126 up, a shell says that it could not start the program, or that a signal ended it.
    let has_run = best.output.status.code().is_some_and(|code| code < 126);
    ensure!(has_run, "without any recipe, the run fails: {}", best.summary);
    if let Some((path, _)) = best.output.files.iter().find(|(_, contents)| contents.is_none()) {
        bail!("the run does not write {}", path.display());
    }
    if !best.output.status.success() {
        eprintln!("polly-rs: warning: candidates must end as the baseline does, with {}", best.summary);
    }
    for _ in 0..2 {
        let next = run()?;
        if let Some(part) = next.output.difference(&best.output) {
            bail!("{part} varies between runs of the same program; {VARIES_ADVICE}");
        }
        if next.seconds < best.seconds {
            best = next;
        }
    }
    Ok(best)
}

/// Learns each nest's name and depth, which also proves that recipes reach the compiler.
fn probe(project: &mut Project, baseline: &Remarks, names: &[String], all_required: bool) -> Result<Vec<Nest>> {
    let answers =
        project.build(&remarks::probe(names))?.map_err(|why| anyhow!(why)).context("cannot name the nests")?;
    ensure!(!answers.is_empty(), "a new recipe had no effect, as the build compiled nothing: {REBUILD_ADVICE}");
    // Lanes are all that there is to try on a single loop.
    let is_open = |nest: &Nest| nest.depth > 1 || all_required || baseline.has_lanes(nest);
    let mut nests = Vec::new();
    let mut any_answered = false;
    for name in names {
        let answer = answers.probed(name, &env::current_dir()?);
        any_answered |= !matches!(answer, Err(None));
        let problem = match answer {
            Ok(found) if found.iter().any(is_open) => {
                nests.extend(found.into_iter().filter(is_open));
                continue;
            }
            Ok(_) => "it is a single loop".to_owned(),
            Err(reason) => reason.unwrap_or_else(|| "no compiled file has it, or recipes do not reach it".to_owned()),
        };
        ensure!(!all_required, "cannot tune '{name}': {problem}");
        eprintln!("skipping {name}: {problem}");
    }
    ensure!(
        any_answered,
        "recipes have no effect on the build: it must pass POLLY_RS_OPTIONS on to the compiler, with no compiler cache \
         and no -polly-recipes of its own"
    );
    ensure!(!nests.is_empty(), "found no nest of two loops or more; name one with --nest");
    Ok(nests.into_iter().unique_by(|nest| nest.name.clone()).collect())
}
