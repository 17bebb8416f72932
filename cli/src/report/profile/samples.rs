//! Charges each sample to the innermost nest on its stack.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::path::{Component, Path};

use itertools::Itertools;

use super::stacks::{Site, Stacks};
use crate::report::findings::{Fate, File, Nest, Report};
use crate::report::names;
use crate::report::ranking::{Cost, Measure, Owner, Ranking};

pub fn rank(stacks: &Stacks, report: &Report, warnings: &mut Vec<String>) -> Ranking {
    let nests = report.nests();
    let by_file = nests.iter().into_group_map_by(|nest| Path::new(&nest.file.name).file_name());
    let in_function =
        |site: &Site| nests.iter().filter(|nest| names::agree(nest.function, &site.function)).collect_vec();
    let owners = stacks.sites.iter().map(|site| match site.lines {
        Ok(_) => nest_at(site, &by_file),
        Err(_) => in_function(site).into_iter().exactly_one().ok().map(|nest| nest.index),
    });
    let owners = owners.collect_vec();
    let has_chains = stacks.chains.iter().any(|(chain, _)| chain.len() > 1);
    let mut ranking = Ranking::new(Measure::Samples { event: stacks.event.clone(), has_chains }, report);
    let mut without_lines: BTreeMap<&String, u128> = BTreeMap::new();
    for (chain, tally) in &stacks.chains {
        let leaf = chain.first().map(|&site| &stacks.sites[site]);
        let function = leaf.map_or("[unknown]", |site| &site.function);
        let is_routine = names::is_shared_routine(function);
        // A chain without frame pointers may skip the nest that has called a routine.
        let may_own = |nest: usize| !is_routine || nests[nest].finding.fate() == Fate::Optimized;
        let found = chain.iter().enumerate().find_map(|(depth, &site)| Some((depth, owners[site]?)));
        let (owner, is_call) = match found.filter(|&(_, nest)| may_own(nest)) {
            Some((depth, nest)) => (Owner::Nest(nest), depth > 0 && !is_routine),
            None if is_routine => (Owner::SharedRoutines, false),
            None => (Owner::Other(function.to_owned()), false),
        };
        let in_calls = if is_call { tally.periods } else { 0 };
        ranking.charge(owner, Cost { weight: tally.periods, in_calls, count: tally.samples });
        if let Some(site @ Site { lines: Err(why), .. }) = leaf
            && !in_function(site).is_empty()
        {
            *without_lines.entry(why).or_default() += tally.samples;
        }
    }
    for (why, count) in without_lines {
        warnings.push(format!(
            "samples without a line count for a nest only if their function has no other, and {count} have none: {why}"
        ));
    }
    ranking
}

/// A loop has a verdict in each function into which it was inlined, and that of the sampled function holds. Where
/// there is none, the loop was optimized before it was inlined, or else it was unrolled into the nest around it.
fn nest_at(site: &Site, by_file: &HashMap<Option<&OsStr>, Vec<&Nest>>) -> Option<usize> {
    let candidates = site.lines.iter().flatten().enumerate().flat_map(|(inlining, (path, line))| {
        let around = by_file.get(&path.file_name()).into_iter().flatten();
        around.filter(|nest| nest.finding.covers(*line)).filter_map(move |nest| {
            let is_foreign = !names::agree(nest.function, &site.function);
            let is_doubtful = is_foreign && nest.finding.fate() != Fate::Optimized;
            let closeness = Reverse(likeness(nest.file, path)?);
            Some(((is_doubtful, inlining, closeness, is_foreign, Reverse(nest.line)), nest.index))
        })
    });
    candidates.min().map(|(_, index)| index)
}

/// In how many parts a file's path ends like `path`, if the two can be one file. Either may lack its first folders.
fn likeness(file: &File, path: &Path) -> Option<usize> {
    fn backwards(path: &Path) -> impl Iterator<Item = Component<'_>> {
        path.components().rev().take_while(|part| matches!(part, Component::Normal(_)))
    }
    let agrees = backwards(Path::new(&file.name)).zip(backwards(path)).all(|(a, b)| a == b);
    let shared = |found: &Path| backwards(found).zip(backwards(path)).take_while(|(a, b)| a == b).count();
    let is_same = || file.path.is_some() && path.canonicalize().ok() == file.path;
    (agrees || is_same()).then(|| file.path.as_deref().map_or(0, shared))
}
