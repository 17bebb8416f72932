//! Ranks nests by the counts in the records of a build with `-fprofile-use`.

use std::collections::HashMap;

use itertools::Itertools;

use crate::report::findings::{Nest, Report};
use crate::report::loops::Loop;
use crate::report::names;
use crate::report::ranking::{Cost, Measure, Owner, Ranking};
use crate::report::records::Record;

/// By the names of their functions.
type Nests<'a> = HashMap<&'a str, Vec<Nest<'a>>>;

/// None if the records hold no counts.
pub fn rank(records: &[Record], report: &Report) -> Option<Ranking> {
    let nests = report.nests().into_iter().into_group_map_by(|nest| nest.function);
    let has_counts = report.loops.iter().flat_map(|(_, loops)| loops).any(|each| each.count.is_some());
    let has_hotness = records.iter().any(|record| !record.hot_spots.is_empty());
    has_counts
        .then(|| by_instructions(report, &nests))
        .or_else(|| has_hotness.then(|| by_hotness(records, report, &nests)))
}

fn cost(count: u64) -> Cost {
    Cost { weight: count.into(), in_calls: 0, count: count.into() }
}

fn within<'a>(nests: &'a Nests, function: &str, file: &'a str) -> impl Iterator<Item = &'a Nest<'a>> + use<'a> {
    nests.get(function).into_iter().flatten().filter(move |nest| nest.file.spellings.contains(file))
}

/// What a loop executes outside its inner loops belongs to the nearest loop, itself or around it, with a verdict.
fn by_instructions(report: &Report, nests: &Nests) -> Ranking {
    let mut ranking = Ranking::new(Measure::Instructions, report);
    for (symbol, loops) in &report.loops {
        let function = names::function(symbol);
        let mut around: Vec<(usize, Owner)> = Vec::new();
        for (at, Loop { file, line, depth, count, .. }) in loops.iter().enumerate() {
            around.retain(|(outer, _)| outer < depth);
            let own =
                within(nests, &function, file).find(|nest| nest.line == *line).map(|nest| Owner::Nest(nest.index));
            let owner = own.or_else(|| around.last().map(|(_, owner)| owner.clone()));
            let owner = owner.unwrap_or_else(|| Owner::Other(function.clone()));
            let children = loops[at + 1..].iter().take_while(|inner| inner.depth > *depth);
            let inner = children.filter(|inner| inner.depth - 1 == *depth).filter_map(|inner| inner.count);
            ranking.charge(owner.clone(), cost(inner.fold(count.unwrap_or(0), u64::saturating_sub)));
            around.push((*depth, owner));
        }
    }
    ranking
}

/// Without extents, all that is known is how often the blocks ran on which LLVM's own passes have remarked.
fn by_hotness(records: &[Record], report: &Report, nests: &Nests) -> Ranking {
    let spots = records.iter().flat_map(|record| &record.hot_spots).filter_map(|spot| {
        let around = within(nests, &names::function(&spot.function), &spot.location.file);
        let nest = around.filter(|nest| nest.finding.covers(spot.location.line)).max_by_key(|nest| nest.line)?;
        Some((nest.index, spot.hotness))
    });
    let mut ranking = Ranking::new(Measure::Runs, report);
    for (nest, hotness) in spots.into_grouping_map().max() {
        ranking.charge(Owner::Nest(nest), cost(hotness));
    }
    ranking
}
