//! What a profile says of each nest of a report.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::findings::{Fate, Nest, Report};

/// What the shares are shares of.
pub enum Measure {
    /// Samples of this event, each weighted by its period.
    Samples { event: Option<String>, has_chains: bool },
    /// Instructions executed in loops, as the compiler estimates them from a profile.
    Instructions,
    /// Executions of each nest's hottest block that has a remark.
    Runs,
}

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub weight: u128,
    /// The part of the weight that lies in functions which the nest calls.
    pub in_calls: u128,
    /// Samples, instructions or runs.
    pub count: u128,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Cost) {
        self.weight += other.weight;
        self.in_calls += other.in_calls;
        self.count += other.count;
    }
}

/// To what a cost is charged. Each is charged once, so the shares add up to the whole.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// By its index in `Report::nests`.
    Nest(usize),
    /// A routine of some optimized nest.
    SharedRoutines,
    /// Code in no nest, by its function or library.
    Other(String),
}

pub struct Ranking {
    pub measure: Measure,
    /// For each nest, the one that is charged in its place.
    payers: Vec<usize>,
    costs: BTreeMap<Owner, Cost>,
    total: Cost,
}

/// A nest, or other code by its name, with what it costs.
pub struct Entry<'a> {
    pub what: Result<Nest<'a>, &'a str>,
    /// None outside the nests.
    pub fate: Option<Fate>,
    pub cost: Cost,
}

impl Entry<'_> {
    pub fn is_missed(&self) -> bool {
        self.fate.is_some_and(Fate::is_missed)
    }
}

impl Ranking {
    pub fn new(measure: Measure, report: &Report) -> Ranking {
        let nests = report.nests();
        let payers = nests.iter().map(|nest| payer(nest, &nests)).collect();
        Ranking { measure, payers, costs: BTreeMap::new(), total: Cost::default() }
    }

    pub fn charge(&mut self, owner: Owner, cost: Cost) {
        let owner = if let Owner::Nest(index) = owner { Owner::Nest(self.payers[index]) } else { owner };
        if cost.weight > 0 {
            *self.costs.entry(owner).or_default() += cost;
            self.total += cost;
        }
    }

    pub fn reaches_a_nest(&self) -> bool {
        self.costs.keys().any(|owner| !matches!(owner, Owner::Other(_)))
    }

    pub fn of_nest(&self, index: usize) -> Option<Cost> {
        self.costs.get(&Owner::Nest(index)).copied()
    }

    /// All that costs anything, hottest first.
    pub fn entries<'a>(&'a self, report: &'a Report) -> Vec<Entry<'a>> {
        let nests = report.nests();
        let entry = |(owner, &cost): (&'a Owner, &Cost)| match owner {
            Owner::Nest(index) => Entry { what: Ok(nests[*index]), fate: Some(nests[*index].finding.fate()), cost },
            Owner::SharedRoutines => Entry { what: Err("shared routines"), fate: Some(Fate::Optimized), cost },
            Owner::Other(name) => Entry { what: Err(name), fate: None, cost },
        };
        self.costs.iter().map(entry).sorted_by_key(|entry| Reverse(entry.cost.weight)).collect()
    }

    pub fn percent(&self, weight: u128) -> f64 {
        100.0 * weight as f64 / self.total.weight as f64
    }

    pub fn share(&self, weight: u128) -> String {
        let percent = self.percent(weight);
        if percent < 0.05 { "<0.1%".to_owned() } else { format!("{percent:.1}%") }
    }

    /// Such as "412 samples, 3.1% in calls".
    pub fn figure(&self, cost: Cost) -> String {
        let calls = (cost.in_calls > 0).then(|| format!(", {} in calls", self.share(cost.in_calls)));
        self.amount(cost.count) + &calls.unwrap_or_default()
    }

    fn amount(&self, count: u128) -> String {
        let unit = match self.measure {
            Measure::Samples { .. } => "sample",
            Measure::Instructions => "instruction",
            Measure::Runs => "run",
        };
        let scales = [(1e12, "trillion"), (1e9, "billion"), (1e6, "million")];
        match scales.into_iter().find(|(scale, _)| count as f64 >= *scale) {
            Some((scale, word)) => format!("{:.1} {word} {unit}s", count as f64 / scale),
            None => format!("{count} {unit}{}", if count == 1 { "" } else { "s" }),
        }
    }

    /// Says what the figures are.
    pub fn legend(&self) -> String {
        let total = self.amount(self.total.count);
        match &self.measure {
            Measure::Samples { event, has_chains } => {
                let event = event.as_ref().map(|event| format!(" of {event}")).unwrap_or_default();
                let calls = match has_chains {
                    true => "A nest's share includes the functions that it calls.",
                    false => "Without call chains, a nest's share lacks the functions that it calls.",
                };
                format!("Shares of {total}{event}. {calls}")
            }
            Measure::Instructions => {
                format!("Shares of {total} in loops, estimated from -fprofile-use: counts, not time.")
            }
            Measure::Runs => {
                format!(
                    "Shares of {total} of each nest's hottest block with a remark, from -fprofile-use: rough counts, not time."
                )
            }
        }
    }
}

/// A single loop may be as good as it can be on its own, and yet gain if the missed nest around it were reordered.
fn payer(nest: &Nest, all: &[Nest]) -> usize {
    if !nest.finding.is_single || nest.finding.fate() != Fate::Kept {
        return nest.index;
    }
    let mut before = all[..nest.index].iter().rev().take_while(|other| other.file_index == nest.file_index);
    let around = before.find(|other| other.function == nest.function && other.finding.covers(nest.line));
    around.filter(|outer| outer.finding.fate().is_missed()).unwrap_or(nest).index
}

/// The weight of each fate that has any, and last that of code outside the nests.
pub fn by_fate(entries: &[Entry]) -> Vec<(Option<Fate>, u128)> {
    let weight = |fate| entries.iter().filter(|entry| entry.fate == fate).map(|entry| entry.cost.weight).sum();
    let fates = Fate::ALL.into_iter().map(Some).chain([None]);
    fates.map(|fate| (fate, weight(fate))).filter(|&(_, weight)| weight > 0).collect()
}

pub fn label(fate: Option<Fate>) -> &'static str {
    fate.map_or("outside nests", Fate::label)
}
