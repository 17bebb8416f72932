//! Steps as loop attributes: each is a followup of the one before.

use itertools::Itertools;
use polly_analysis::loop_metadata::attribute;
use polly_llvm::{Context, Metadata};

use super::recipe::Step;

/// The variables of the loops at each depth of a nest. All are empty if the loops go by their depths.
pub type Levels = Vec<Vec<String>>;

/// The depth in the source, from 0, of the loop with this name or number.
fn depth_of(name: &str, levels: &Levels) -> Result<usize, String> {
    let has_variables = levels.iter().any(|variables| !variables.is_empty());
    let letter = |depth| ('i'..='z').nth(depth).map(String::from);
    let names = |depth: usize| if has_variables { levels[depth].clone() } else { Vec::from_iter(letter(depth)) };
    let found =
        (0..levels.len()).filter(|&depth| name.parse() == Ok(depth + 1) || names(depth).iter().any(|n| n == name));
    match found.collect_vec()[..] {
        [depth] => Ok(depth),
        [] => {
            if name.parse::<usize>().is_ok() {
                return Err(format!("the nest has no loop '{name}', as its depth is {}", levels.len()));
            }
            let label = |depth: usize| names(depth).into_iter().chain([(depth + 1).to_string()]).join(" or ");
            let hint = if has_variables { "" } else { "; use these numbers, which need no -g" };
            Err(format!("the nest has no loop '{name}', only {}{hint}", (0..levels.len()).map(label).join(", ")))
        }
        _ => Err(format!("loops at several depths are called '{name}'; use numbers")),
    }
}

/// Reorders `current`, the source depths of the loops from the outside in. Returns the operands of the request.
pub fn interchange(names: &[String], levels: &Levels, current: &mut Vec<usize>) -> Result<Vec<usize>, String> {
    let depths: Vec<usize> = names.iter().map(|name| depth_of(name, levels)).try_collect()?;
    if !depths.iter().all_unique() {
        return Err(format!("interchange({}) names one loop twice", names.join(",")));
    }
    let places = depths.iter().filter_map(|depth| current.iter().position(|each| each == depth)).collect_vec();
    if places.is_sorted() {
        let has_letters = levels.iter().all(Vec::is_empty) && names.iter().any(|name| name.parse::<usize>().is_err());
        let hint = if has_letters { "; i is the first loop and j the second, so use numbers" } else { "" };
        return Err(format!("the loops of interchange({}) are in that order already{hint}", names.join(",")));
    }
    let mut order = (0..current.len()).collect_vec();
    for (&to, &from) in places.iter().sorted().zip(&places) {
        order[to] = from;
    }
    *current = order.iter().map(|&from| current[from]).collect();
    Ok(order.into_iter().take(places.iter().max().map_or(0, |last| last + 1)).map(|from| from + 1).collect())
}

pub struct Chain<'a> {
    context: Context,
    levels: &'a Levels,
    current: Vec<usize>,
}

impl Chain<'_> {
    /// The attributes for the loop that takes the first step. Where the variables make no sense of the steps, these
    /// mean what they do without debug info.
    pub fn build(context: Context, levels: &Levels, steps: &[Step]) -> Result<Vec<Metadata>, String> {
        let is_late = |(before, after): &(&Step, &Step)| levels.len() > 1 && before.is_inner() && !after.is_inner();
        if let Some((before, after)) = steps.iter().tuple_windows().find(is_late) {
            return Err(format!("{after} must come before {before}, which moves on to the innermost loops"));
        }
        let given = |levels| Chain { context, levels, current: (0..levels.len()).collect() }.attributes(steps);
        let nameless = vec![Vec::new(); levels.len()];
        given(levels).or_else(|why| given(&nameless).map_err(|_| why))
    }

    fn numbers(&self, name: &str, values: impl IntoIterator<Item = impl Into<i64>>) -> Metadata {
        let operands = values.into_iter().map(|value| self.context.int(32).const_int(value.into()).into());
        attribute(self.context, name, &operands.collect_vec())
    }

    fn enable(&self, group: &str) -> Metadata {
        attribute(self.context, &format!("{group}.enable"), &[self.context.int(1).const_int(1).into()])
    }

    fn attributes(&mut self, steps: &[Step]) -> Result<Vec<Metadata>, String> {
        let Some((step, rest)) = steps.split_first() else { return Ok(Vec::new()) };
        let mut rest = rest.to_vec();
        let (group, role, mut own) = match step {
            Step::Fuse => ("fuse", "fused", vec![self.enable("fuse")]),
            Step::Reverse => ("reverse", "reversed", vec![self.enable("reverse")]),
            Step::Skew(factor) => ("skew", "skewed", vec![self.numbers("skew.factor", [*factor])]),
            Step::Interchange(names) => {
                let order = interchange(names, self.levels, &mut self.current)?.into_iter().map(|depth| depth as i64);
                ("interchange", "interchanged", vec![self.numbers("interchange.order", order)])
            }
            Step::Tile(sizes) => ("tile", "tile", self.tile(sizes, &mut rest)),
            Step::Parallelize => ("parallelize", "parallel", vec![self.enable("parallelize")]),
            Step::Jam(counts) => ("unroll_and_jam", "outer", self.jam(counts, &mut rest)?),
            Step::Block(_) | Step::Stage(_) => ("block", "blocked", self.block(step, &mut rest)),
            Step::Lanes(None) => ("lanes", "all", vec![self.enable("lanes")]),
            Step::Lanes(Some(width)) => ("lanes", "all", vec![self.numbers("lanes.width", [*width])]),
            Step::Distribute => ("distribute", "all", vec![self.enable("distribute")]),
            Step::Vectorize(_) | Step::Interleave(_) => ("vectorize", "vectorized", self.vectorize(step, &mut rest)),
            Step::Unroll(Some(count)) => ("unroll", "unrolled", vec![self.numbers("unroll.count", [*count])]),
            Step::Unroll(None) => ("unroll", "unrolled", vec![attribute(self.context, "unroll.full", &[])]),
        };
        if let Some(next) = rest.first() {
            let moves_inwards = self.levels.len() > 1 && next.is_inner() && !step.is_inner();
            let mut followup = self.attributes(&rest)?;
            if step.is_vector() && !rest.iter().any(Step::is_vector) {
                followup.push(self.numbers("isvectorized", [1]));
            }
            let role = if moves_inwards { "innermost" } else { role };
            own.push(attribute(self.context, &format!("{group}.followup_{role}"), &followup));
        }
        Ok(own)
    }

    /// Takes a `parallelize` that precedes the next `tile` out of `rest`, for the tile loop.
    fn tile(&self, sizes: &[u32], rest: &mut Vec<Step>) -> Vec<Metadata> {
        let mut own = vec![self.numbers("tile.sizes", sizes.iter().copied())];
        let mut before_next = rest.iter().take_while(|step| !matches!(step, Step::Tile(_)));
        if let Some(index) = before_next.position(|step| *step == Step::Parallelize) {
            rest.remove(index);
            own.push(attribute(self.context, "tile.followup_floor", &[self.enable("parallelize")]));
        }
        own
    }

    /// Steps for the innermost loops leave `rest` for the last of the jams, which makes those loops.
    fn jam(&mut self, counts: &[u32], rest: &mut Vec<Step>) -> Result<Vec<Metadata>, String> {
        let mut own = vec![self.numbers("unroll_and_jam.count", [counts[0]])];
        if counts.len() > 1 {
            let moved = if rest.first().is_some_and(Step::is_inner) { std::mem::take(rest) } else { Vec::new() };
            let inner = self.attributes(&[vec![Step::Jam(counts[1..].to_vec())], moved].concat())?;
            own.push(attribute(self.context, "unroll_and_jam.followup_inner", &inner));
        }
        Ok(own)
    }

    /// Takes a `stage` out of `rest` if it is next, since the two are one request.
    fn block(&self, step: &Step, rest: &mut Vec<Step>) -> Vec<Metadata> {
        let stage = rest.first().is_some_and(Step::is_block).then(|| rest.remove(0));
        let sizes = |step: &Step| match step {
            Step::Block(sizes) => Some(self.numbers("block.sizes", sizes.iter().copied())),
            Step::Stage(sizes) => Some(self.numbers("block.stages", sizes.iter().copied())),
            _ => None,
        };
        [step].into_iter().chain(&stage).filter_map(sizes).collect()
    }

    /// Takes the other of `vectorize` and `interleave` out of `rest` if it is next, since they are one request.
    fn vectorize(&self, step: &Step, rest: &mut Vec<Step>) -> Vec<Metadata> {
        let (width, count) = match (step, rest.first()) {
            (&Step::Vectorize(width), Some(&Step::Interleave(count)))
            | (&Step::Interleave(count), Some(&Step::Vectorize(width))) => {
                rest.remove(0);
                (width, Some(count))
            }
            (&Step::Interleave(count), _) => (Some(1), Some(count)),
            (&Step::Vectorize(width), _) => (width, None),
            _ => (None, None),
        };
        let mut own = vec![self.enable("vectorize"), attribute(self.context, "vectorize.exact", &[])];
        own.extend(width.map(|width| self.numbers("vectorize.width", [width])));
        own.extend(count.map(|count| self.numbers("interleave.count", [count])));
        own
    }
}
