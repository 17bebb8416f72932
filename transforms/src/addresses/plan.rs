//! Proposes new addresses for a run of accesses, and picks the proposal that saves most.
//!
//! A row is a base with the varying part of an offset. Addresses in one row differ by a constant.

use super::cost::{Backend, Machine, Selection};
use super::graph::{Graph, Node, NodeId};
use super::read::{Access, Code, plain_sum};
use super::sum::Sum;
use itertools::Itertools;

/// How many earlier rows, or earlier sums, a new one may be derived from.
const MAX_NEIGHBOURS: usize = 8;

/// A way to reach a row.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    /// The source's own arithmetic.
    Source,
    /// The same, but what it extends is derived from known sums. Those may wrap, so this needs no flags.
    Narrow,
    /// A step from an earlier row of the same base.
    Step,
    /// The base plus an index, which other bases can share.
    Index,
}

/// A stride or an index pays off only after several uses, which a greedy choice among all ways would never see.
/// So each strategy has the ways that it prefers, and one to fall back on.
const STRATEGIES: [(&[Way], Way); 8] = [
    (&[], Way::Source),
    (&[], Way::Narrow),
    (&[Way::Step], Way::Narrow),
    (&[Way::Step], Way::Source),
    (&[Way::Step], Way::Index),
    (&[], Way::Index),
    (&[Way::Source, Way::Step, Way::Index], Way::Source),
    (&[Way::Step, Way::Index], Way::Source),
];

pub struct Plan {
    /// One for each access.
    pub addresses: Vec<NodeId>,
    pub saved: i64,
}

/// The best plan, if any saves instructions with every kind of backend.
pub fn choose(graph: &mut Graph, code: &Code, machine: Machine) -> Option<Plan> {
    let source = code.accesses.iter().map(|access| access.address).collect_vec();
    let mut baseline = with_kept(graph, code, machine, Backend::Literal);
    if code.accesses.iter().all(|access| baseline.price(|trial| trial.access(graph, access, access.address)) == 0) {
        return None;
    }
    let before = count(graph, code, machine, &source);
    let plans = STRATEGIES.into_iter().filter_map(|strategy| {
        let addresses = Planner::new(graph, code, machine).plan(strategy);
        let after = count(graph, code, machine, &addresses);
        log::trace!("addresses: {before:?} to {after:?}");
        // A new spill costs a save and a restore. One that goes away may never have been real.
        let spilling = 2 * (after.spills - before.spills).max(0);
        let literal = before.literal - after.literal - spilling;
        let merging = before.merging - after.merging - spilling;
        let least = before.least - after.least - spilling;
        // The counts are estimates, so a gain needs a margin, and a wider one where addresses can take an index.
        let margin = 1 + before.least / if machine.has_index { 5 } else { 7 };
        let is_safe = literal > margin && least >= 0 && merging >= margin && least + merging / 6 >= margin;
        is_safe.then_some((literal + merging + least - after.spills, Plan { addresses, saved: merging }))
    });
    plans.min_by_key(|(gain, _)| -gain).map(|(_, plan)| plan)
}

#[derive(Debug)]
struct Count {
    literal: i64,
    merging: i64,
    /// With a backend that also splits constants, where that helps.
    least: i64,
    spills: i64,
}

fn count(graph: &mut Graph, code: &Code, machine: Machine, addresses: &[NodeId]) -> Count {
    let [literal, merging, splitting] = [Backend::Literal, Backend::Merging, Backend::Splitting].map(|backend| {
        let mut selection = with_kept(graph, code, machine, backend);
        code.accesses.iter().zip(addresses).for_each(|(access, &address)| selection.access(graph, access, address));
        selection
    });
    Count {
        literal: literal.instructions(),
        merging: merging.instructions(),
        least: merging.instructions().min(splitting.instructions()),
        spills: merging.spills(),
    }
}

fn with_kept<'a>(graph: &mut Graph, code: &Code, machine: Machine<'a>, backend: Backend) -> Selection<'a> {
    let mut selection = Selection::new(machine, backend);
    code.kept.iter().for_each(|kept| selection.keep(graph, kept.node, kept.position));
    selection
}

/// A pointer to the row of `first`, at the constant offset `constant`.
#[derive(Clone, Copy)]
struct Row<'a> {
    first: &'a Access,
    pointer: NodeId,
    constant: i64,
}

struct Planner<'a> {
    graph: &'a mut Graph,
    code: &'a Code,
    selection: Selection<'a>,
    /// Holds only what is computed anyway.
    baseline: Selection<'a>,
    rows: Vec<Row<'a>>,
    /// Sums that earlier addresses were built from.
    built: Vec<(Sum, NodeId)>,
}

impl<'a> Planner<'a> {
    fn new(graph: &'a mut Graph, code: &'a Code, machine: Machine<'a>) -> Self {
        let [selection, baseline] = [(); 2].map(|()| with_kept(graph, code, machine, Backend::Literal));
        Planner { graph, code, selection, baseline, rows: Vec::new(), built: Vec::new() }
    }

    fn plan(mut self, strategy: (&[Way], Way)) -> Vec<NodeId> {
        self.code.accesses.iter().map(|access| self.place(access, strategy)).collect()
    }

    fn place(&mut self, access: &'a Access, (preferred, fallback): (&[Way], Way)) -> NodeId {
        let is_same = |row: &Row| row.first.base == access.base && row.first.varying == access.varying;
        let already_folds = self.baseline.price(|trial| trial.access(self.graph, access, access.address)) == 0;
        let mut rows = if already_folds {
            self.reach(access, Way::Source)
        } else {
            self.rows.iter().copied().filter(is_same).collect()
        };
        if rows.is_empty() {
            rows = preferred.iter().flat_map(|&way| self.reach(access, way)).collect();
        }
        if rows.is_empty() {
            rows = self.reach(access, fallback);
        }
        let priced = rows.into_iter().map(|row| {
            let rest = self.graph.constant(access.constant.wrapping_sub(row.constant), access.varying.ty);
            let address = self.graph.offset(row.pointer, rest);
            (self.selection.price(|trial| trial.access(self.graph, access, address)), row, address)
        });
        let (_, row, address) = priced.min_by_key(|choice| choice.0).expect("the fallback reaches every row");
        self.selection.access(self.graph, access, address);
        if !self.rows.iter().any(is_same) {
            self.rows.push(row);
        }
        address
    }

    fn reach(&mut self, access: &'a Access, way: Way) -> Vec<Row<'a>> {
        let row = |pointer, constant| Row { first: access, pointer, constant };
        match way {
            Way::Source | Way::Narrow => {
                let address =
                    if way == Way::Narrow { self.narrowed(access.address, access.position, 6) } else { access.address };
                let inner = match self.graph.node(address) {
                    Node::Offset(pointer, bytes) => self.graph.as_constant(bytes).map(|bytes| (pointer, bytes)),
                    _ => None,
                };
                let (pointer, bytes) = inner.unwrap_or((address, 0));
                vec![row(pointer, access.constant.wrapping_sub(bytes))]
            }
            Way::Index => {
                let bytes = self.bytes(&access.varying, Some(access.position));
                vec![row(self.graph.offset(access.base, bytes), 0)]
            }
            Way::Step => {
                let earlier = self.rows.iter().rev().filter(|row| row.first.base == access.base).take(MAX_NEIGHBOURS);
                let steps = earlier.map(|&from| (from, access.varying.minus(&from.first.varying)));
                let steps = steps.filter(|(_, step)| step.terms.len() <= access.varying.terms.len()).collect_vec();
                let stepped = steps.into_iter().map(|(from, step)| {
                    let bytes = self.bytes(&step, None);
                    row(self.graph.offset(from.pointer, bytes), from.constant)
                });
                stepped.collect()
            }
        }
    }

    fn narrowed(&mut self, node: NodeId, position: usize, depth: u32) -> NodeId {
        let Some(depth) = depth.checked_sub(1) else { return node };
        match self.graph.node(node) {
            Node::Offset(pointer, bytes) => {
                let [pointer, bytes] = [pointer, bytes].map(|operand| self.narrowed(operand, position, depth));
                self.graph.offset(pointer, bytes)
            }
            Node::Scale(index, factor) => {
                let index = self.narrowed(index, position, depth);
                self.graph.scale(index, factor)
            }
            Node::Extend(index, sign) => {
                let sum = plain_sum(self.graph, index, 6);
                let index = sum.map_or(index, |sum| self.reusing(&sum, position, Some(index)));
                self.graph.extend(index, sign, self.graph.ty(node))
            }
            _ => node,
        }
    }

    /// A node for `sum`, with the power of two outermost, where an address can absorb it. Given a position, it
    /// may start from a sum that is known there.
    fn bytes(&mut self, sum: &Sum, position: Option<usize>) -> NodeId {
        let (primitive, divisor) = sum.primitive();
        let size = 1i64 << divisor.trailing_zeros();
        let index = match position {
            Some(position) => {
                self.reusing(&primitive.scaled(divisor.wrapping_div(size).wrapping_abs()), position, None)
            }
            None => self.afresh(&primitive.scaled(divisor.wrapping_div(size).wrapping_abs())),
        };
        let bytes = self.graph.scale(index, size);
        self.graph.scale(bytes, divisor.wrapping_div(size).signum())
    }

    fn reusing(&mut self, sum: &Sum, position: usize, source: Option<NodeId>) -> NodeId {
        if let Some(&(_, node)) = self.built.iter().find(|(known, _)| known == sum) {
            return node;
        }
        let kept = self.code.kept.iter().filter(|kept| kept.position < position);
        let kept = kept.filter_map(|kept| Some((kept.sum.as_ref()?, kept.node)));
        // A term that the address lacks could bring poison into it.
        let is_part = |known: &Sum| known.ty == sum.ty && known.terms.keys().all(|term| sum.terms.contains_key(term));
        let built = self.built.iter().rev().map(|(known, node)| (known, *node)).filter(|(known, _)| known.ty == sum.ty);
        let kept = kept.rev().filter(|(known, _)| is_part(known));
        let starts = built.take(MAX_NEIGHBOURS).chain(kept.take(MAX_NEIGHBOURS));
        let mut choices = Vec::from_iter(source);
        for (rest, start) in starts.map(|(known, node)| (sum.minus(known), node)).collect_vec() {
            let (magnitude, sign) = if rest.primitive().1 < 0 { (rest.scaled(-1), -1) } else { (rest, 1) };
            let magnitude = self.afresh(&magnitude);
            let rest = self.graph.scale(magnitude, sign);
            choices.push(self.graph.add(start, rest));
        }
        choices.push(self.afresh(sum));
        let price = |&node: &NodeId| self.selection.price(|trial| trial.compute(self.graph, node));
        let node = choices.into_iter().min_by_key(price).expect("there is a choice");
        self.built.push((sum.clone(), node));
        node
    }

    /// Horner's scheme, on the factor that most terms have.
    fn afresh(&mut self, sum: &Sum) -> NodeId {
        let (primitive, divisor) = sum.primitive();
        let factors = primitive.terms.keys().flat_map(|factors| factors.iter().dedup()).sorted().dedup_with_count();
        let node = match factors.max_by_key(|&(count, _)| count) {
            None => self.graph.constant(primitive.split().1, sum.ty),
            Some((_, &factor)) => {
                let (mut with, mut without) = (Vec::new(), Vec::new());
                for (mut factors, coefficient) in primitive.terms.clone() {
                    let place = factors.iter().position(|&own| own == factor).map(|at| factors.remove(at));
                    if place.is_some() { &mut with } else { &mut without }.push((factors, coefficient));
                }
                let [with, without] = [with, without].map(|terms| self.afresh(&Sum::new(sum.ty, terms)));
                let product = self.graph.multiply(with, factor);
                self.graph.add(product, without)
            }
        };
        self.graph.scale(node, divisor)
    }
}
