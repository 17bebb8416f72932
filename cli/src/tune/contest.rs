//! Times candidates, and lets one replace the best only after a duel of alternating runs.

use anyhow::{Result, anyhow, ensure};
use indicatif::ProgressBar;
use itertools::Itertools;

use super::args::Args;
use super::baseline::{Baseline, REBUILD_ADVICE, VARIES_ADVICE};
use super::output::OutputFile;
use super::project::{Attempt, Project, Stop};
use super::recipe::{self, Book, Recipe};
use super::remarks::Nest;
use super::search::Judge;

/// A candidate within this factor of the best time gets a second run, in case noise spoilt the first.
const CLOSE: f64 = 1.3;

/// Returns early with the reason for which a candidate is rejected.
macro_rules! accepted {
    ($attempt:expr) => {
        match $attempt? {
            Ok(value) => value,
            Err(why) => return Ok(Err(why)),
        }
    };
}

/// The times of a holder and its challenger, round by round.
pub struct Duel(Vec<(f64, f64)>);

impl Duel {
    /// The challenger's, in the median round.
    pub fn speedup(&self) -> f64 {
        median(self.0.iter().map(|(holder, challenger)| holder / challenger))
    }

    fn rounds_lost(&self) -> usize {
        self.0.iter().filter(|(holder, challenger)| challenger >= holder).count()
    }

    /// Noise may take one round in five from a true winner.
    fn is_lost(&self, rounds: u16) -> bool {
        self.rounds_lost() > usize::from(rounds / 5)
    }

    pub fn is_won(&self, args: &Args) -> bool {
        !self.is_lost(args.rounds) && self.speedup() >= args.least_speedup()
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let sorted = values.sorted_by(f64::total_cmp).collect_vec();
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

pub struct Contest<'a> {
    pub args: &'a Args,
    pub project: Project<'a>,
    pub baseline: &'a Baseline,
    pub output: OutputFile,
    pub bar: &'a ProgressBar,
    pub best: Book,
    /// The latest measure of the best book's time.
    pub best_seconds: f64,
    pub tried: u32,
    pub rejected: u32,
}

impl Contest<'_> {
    /// Builds, and checks that the plugin has carried out every recipe.
    pub fn build(&mut self, book: &Book) -> Attempt<()> {
        let text = recipe::file_text(book);
        if self.project.is_built_with(&text) {
            return Ok(Ok(()));
        }
        let remarks = accepted!(self.project.build(&text));
        ensure!(!remarks.is_empty(), "a candidate had no effect, as the build compiled nothing: {REBUILD_ADVICE}");
        if let Some(refusal) = remarks.new_refusal(&self.baseline.remarks) {
            return Ok(Err(format!("the plugin refuses it: {refusal}")));
        }
        let untouched = |nest: &&Nest| book.contains_key(&nest.name) && !remarks.has_transformed(nest);
        Ok(self.baseline.nests.iter().find(untouched).map_or(Ok(()), |nest| Err(format!("no effect on {}", nest.name))))
    }

    /// Every run is checked, so a fault that shows only now and then has many chances to.
    fn time(&mut self, book: &Book) -> Attempt<f64> {
        accepted!(self.build(book));
        let run = accepted!(self.project.run());
        Ok(run
            .output
            .difference(&self.baseline.output)
            .map_or(Ok(run.seconds), |part| Err(format!("it changes {part}"))))
    }

    /// The holder has passed before, so its failure is no fault of the challenger's.
    fn time_holder(&mut self, book: &Book) -> Result<f64> {
        self.time(book)?.map_err(|why| anyhow!("a build that passed before is now rejected: {why}\n{VARIES_ADVICE}"))
    }

    /// Runs in the order ABBA, which cancels a steady drift and halves the builds.
    pub fn duel(&mut self, holder: &Book, challenger: &Book) -> Attempt<Duel> {
        let mut duel = Duel(Vec::new());
        for round in 0..self.args.rounds {
            duel.0.push(if round % 2 == 0 {
                let challenger = accepted!(self.time(challenger));
                (self.time_holder(holder)?, challenger)
            } else {
                (self.time_holder(holder)?, accepted!(self.time(challenger)))
            });
            if duel.is_lost(self.args.rounds) {
                break;
            }
        }
        Ok(Ok(duel))
    }

    fn examine(&mut self, book: &Book) -> Attempt<f64> {
        let mut seconds = accepted!(self.time(book));
        if seconds < self.best_seconds * CLOSE {
            seconds = seconds.min(accepted!(self.time(book)));
        }
        if *book == self.best || self.best_seconds / seconds < self.args.least_speedup() {
            return Ok(Ok(seconds));
        }
        let duel = accepted!(self.duel(&self.best.clone(), book));
        self.best_seconds = median(duel.0.iter().map(|&(holder, _)| holder));
        seconds = self.best_seconds / duel.speedup();
        if duel.is_won(self.args) {
            self.output.save(book)?;
            (self.best, self.best_seconds) = (book.clone(), seconds);
        }
        Ok(Ok(seconds))
    }
}

impl Judge for Contest<'_> {
    type Stop = anyhow::Error;

    fn best(&self) -> &Book {
        &self.best
    }

    fn cost(&mut self, nest: &Nest, recipe: &Recipe) -> Result<Option<f64>> {
        ensure!(self.args.candidates.is_none_or(|most| self.tried < most), Stop::Budget);
        let mut book = self.best.clone();
        book.insert(nest.name.clone(), recipe.clone());
        let was_best = book == self.best;
        let title = format!("{}: {recipe}", nest.name);
        let speedup = self.baseline.seconds / self.best_seconds;
        self.bar.set_message(format!("{} tried, best {speedup:.2}x, {title}", self.tried));

        let outcome = self.examine(&book)?;
        self.tried += 1;
        self.rejected += u32::from(outcome.is_err());
        let is_new_best = !was_best && book == self.best;
        let verdict = match &outcome {
            Ok(seconds) => format!("{seconds:.4} s{}", if is_new_best { ", the best so far" } else { "" }),
            Err(why) => format!("rejected: {why}"),
        };
        if is_new_best || self.args.verbose {
            self.bar.suspend(|| eprintln!("{title}: {verdict}"));
        }
        Ok(outcome.ok().map(|seconds| seconds / self.baseline.seconds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_outlier_moves_no_verdict() {
        let duel = Duel(vec![(2.0, 1.0), (2.0, 9.0), (2.0, 1.0), (90.0, 1.0), (2.0, 1.0)]);
        assert_eq!(duel.speedup(), 2.0);
        assert!(!duel.is_lost(5));
        assert!(Duel(vec![(2.0, 1.0), (2.0, 2.0), (2.0, 2.1)]).is_lost(5));
    }
}
