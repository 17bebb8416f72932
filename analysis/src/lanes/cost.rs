//! The time of an iteration, as LLVM alone would compile it and in lanes.
//!
//! An iteration takes as long as its work or, if that is longer, as the chain of operations that it hands to the next.

use super::access::Access;
use super::body::{Cycle, Table};
use super::buffers::WINDOW;
use super::forms::{Atom, Span, every, has_data, split};
use super::places::{Layout, Place};
use super::prices::{self, ACCESS, SINGLE, STAGED_BYTE, STALL, Width, Work};
use crate::graph::{Visited, value_operands};
use itertools::Itertools;
use polly_llvm::{Block, Inst, Opcode, TypeKind};
use polly_polyhedral::Target;

/// The iterations of a loop that ends on a test of data.
const OPEN_TRIP: f64 = 12.0;
/// From a comparison to the mask of the next iteration.
const MASK_CHAIN: f64 = 5.0;
/// The instructions that a processor looks ahead, by which short chains of neighbouring iterations overlap.
const LOOKAHEAD: f64 = 350.0;

/// The number of lanes, and the size of the registers that they are split over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// A power of two.
    pub lanes: u32,
    /// In bytes.
    pub register: u32,
}

/// What a loop in lanes is expected to take, in cycles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    /// An iteration of the source.
    source: f64,
    guard: f64,
    group: f64,
    lanes: f64,
    /// With fewer iterations the guard fails.
    pub least: f64,
}

impl Estimate {
    /// The speed-up over `count` iterations, or about as many.
    pub fn gain(&self, count: f64, is_exact: bool) -> f64 {
        let rest = if is_exact { count % self.lanes } else { self.lanes / 2.0 };
        let time = self.guard + (count - rest) / self.lanes * self.group + rest * self.source;
        if count < self.least { 1.0 } else { self.source * count / time }
    }
}

fn per_byte(shape: Shape) -> f64 {
    STAGED_BYTE * (32.0 / f64::from(shape.register)).max(1.0)
}

pub(super) struct Pricer<'a> {
    layout: &'a Layout,
    target: &'a Target,
    has_mask_registers: bool,
    needed: Visited<Inst>,
    /// By loop: the longest chain from one iteration to the next.
    chains: Vec<f64>,
    /// By loop: the lanes of LLVM's own vectors.
    stock_lanes: Vec<f64>,
    /// The size of the numbers that the loop mostly computes with.
    pub element: f64,
}

impl<'a> Pricer<'a> {
    pub fn new(layout: &'a Layout, target: &'a Target, has_mask_registers: bool) -> Pricer<'a> {
        let (body, needed) = (&layout.nest.body, layout.needed());
        let varying = || needed.iter().map(|inst| inst.value()).filter(|&value| layout.spread.varies(value));
        let floats = varying().filter(|value| matches!(value.ty().kind(), TypeKind::Float(_))).map(prices::bytes);
        let cells = layout.nest.accesses.values().filter(|access| layout.place(access) != Place::Uniform);
        let widest = floats.reduce(f64::max).or_else(|| cells.map(|access| access.bytes as f64).reduce(f64::max));
        let element = widest.unwrap_or(4.0).max(2.0);
        let mut pricer =
            Pricer { layout, target, has_mask_registers, needed, chains: Vec::new(), stock_lanes: Vec::new(), element };
        pricer.chains = (0..body.cycles.len()).map(|cycle| pricer.chain(cycle)).collect();
        let lanes =
            |cycle| if pricer.is_stock_vector(cycle) { (target.vector_bytes as f64 / element).max(1.0) } else { 1.0 };
        pricer.stock_lanes = (0..body.cycles.len()).map(lanes).collect();
        pricer
    }

    fn own(&self, cycle: usize) -> impl Iterator<Item = Inst> + use<'_> {
        let body = &self.layout.nest.body;
        body.instructions().filter(move |inst| body.cycle_of(*inst) == cycle && self.needed.contains(inst))
    }

    fn accesses(&self, cycle: usize) -> impl Iterator<Item = &Access> {
        self.own(cycle).filter_map(|inst| self.layout.nest.accesses.get(&inst))
    }

    /// The loads of a loop that see a store of its previous iteration, each with that store.
    fn recurrences(&self, cycle: usize) -> Vec<(Inst, Inst)> {
        let stores = self.accesses(cycle).filter(|access| access.is_write()).collect_vec();
        let feeds = |load: &Access, store: &Access| {
            let stride = split(&store.offset, Atom::Counter(cycle));
            load.base == store.base && stride.is_some_and(|(stride, _)| store.offset.minus(&load.offset) == stride)
        };
        let loads = self.accesses(cycle).filter(|access| !access.is_write());
        loads.filter_map(|load| Some((load.inst, stores.iter().find(|store| feeds(load, store))?.inst))).collect()
    }

    fn carried(&self, cycle: usize) -> Vec<Inst> {
        let nest = &self.layout.nest;
        nest.body.cycles[cycle].header.phis().into_iter().filter(|phi| !nest.inductions.contains_key(phi)).collect()
    }

    fn chain(&self, cycle: usize) -> f64 {
        const MAX_CHAINS: usize = 8;
        let body = &self.layout.nest.body;
        let phis = self.carried(cycle).into_iter().filter_map(|phi| Some((phi, body.next(phi).as_inst()?)));
        let length = |(start, end): (Inst, Inst)| {
            // LLVM mostly keeps in a register what the next iteration loads.
            let mut ready: Table<Inst, f64> = Table::from_iter([(start, 0.0)]);
            for inst in
                self.own(cycle).filter(|inst| inst.opcode() != Opcode::Phi || body.headed_by(inst.block()).is_none())
            {
                let operands =
                    value_operands(inst).into_iter().filter_map(|value| ready.get(&value.as_inst()?).copied());
                if let Some(time) = operands.reduce(f64::max) {
                    ready.insert(inst, time + prices::latency(inst, &self.target.timings));
                }
            }
            ready.get(&end).copied().unwrap_or(0.0)
        };
        phis.chain(self.recurrences(cycle)).take(MAX_CHAINS).map(length).fold(0.0, f64::max)
    }

    /// Whether LLVM's vectorizer will take this loop.
    fn is_stock_vector(&self, cycle: usize) -> bool {
        let Layout { nest, tests, carried, .. } = self.layout;
        let own = &nest.body.cycles[cycle];
        let is_sum = |phi: Inst| {
            let is_plain = |user: &Inst| {
                !nest.body.contains(*user) || !matches!(user.opcode(), Opcode::Store | Opcode::FCmp | Opcode::FDiv)
            };
            let next = nest.body.next(phi).as_inst();
            let may_regroup = !matches!(phi.ty().kind(), TypeKind::Float(_)) || next.is_some_and(Inst::allows_reassoc);
            let users =
                |inst: Inst| inst.value().users().into_iter().filter(|user| nest.body.is_within(user.block(), cycle));
            let tied = crate::graph::reachable([phi], users);
            let is_delay = next.is_none_or(|next| !tied.contains(&next));
            let is_choice = |inst: &Inst| inst.opcode() == Opcode::ICmp;
            is_delay
                || (may_regroup
                    && tied.iter().all(|inst| is_plain(inst) && !is_choice(inst) && inst.pointer_operand().is_none()))
        };
        let reloads = |atom| matches!(atom, Atom::Fixed(index) if nest.symbols.values[index].as_inst().is_some_and(|inst| inst.opcode() == Opcode::Load && nest.body.contains(inst)));
        let is_blocked = |access: &Access| {
            tests.watches.contains_key(&access.inst)
                || carried.serial.contains(&access.inst)
                || access.offset.atoms().chain(access.origin.atoms()).any(reloads)
        };
        !nest.body.cycles.iter().any(|inner| inner.outer == Some(cycle))
            && own.exits.len() == 1
            && (nest.symbols.trips[cycle].is_some() || !self.is_open(cycle))
            && self.carried(cycle).into_iter().all(is_sum)
            && self.recurrences(cycle).is_empty()
            && !self.own(cycle).any(|inst| {
                nest.body.sets_errno(inst) || (inst.opcode() == Opcode::Call && prices::width(inst) == Width::Calls)
            })
            && (cycle > 0
                || (tests.each_group.is_empty()
                    && !nest.body.is_reordered()
                    && !nest.has_unit_strides
                    && !self.accesses(0).any(is_blocked)))
    }

    /// Whether a loop ends on a test of what it computes, and not of a counter.
    fn is_open(&self, cycle: usize) -> bool {
        let nest = &self.layout.nest;
        let counts = |test: Inst| {
            let sources = test
                .operands()
                .into_iter()
                .filter_map(|value| value.as_inst())
                .flat_map(|inst| inst.operands().into_iter().chain([inst.value()]));
            test.opcode() == Opcode::ICmp
                && sources.filter_map(|value| value.as_inst()).any(|inst| nest.inductions.contains_key(&inst))
        };
        let test = |from: Block| from.terminator()?.condition()?.as_inst();
        !nest.body.cycles[cycle].exits.iter().all(|&(from, _)| test(from).is_some_and(counts))
    }

    /// Whether a counted loop walks through an array.
    fn scans(&self, cycle: usize) -> bool {
        let moves = |access: &Access| access.offset.atoms().contains(&Atom::Counter(cycle));
        self.layout.nest.symbols.trips[cycle].is_some() && self.accesses(cycle).any(moves)
    }

    /// The iterations of a loop, where an unknown count is `usual`.
    pub fn trip(&self, cycle: usize, usual: f64) -> f64 {
        let symbols = &self.layout.nest.symbols;
        let span = symbols.trips[cycle].as_ref().and_then(|trip| symbols.span(&trip.last, 1, &every, &mut Vec::new()));
        let known =
            span.and_then(|span| Some((span.start.as_constant()?.max(0) + 1 + span.end.as_constant()?) as f64 / 2.0));
        match known {
            _ if let Some(mean) = self.layout.nest.body.cycles[cycle].profiled => mean,
            // A search goes half of its way. A limit that is a constant is seldom reached.
            None if cycle > 0 && self.is_open(cycle) && self.scans(cycle) => usual / 2.0,
            _ if cycle > 0 && self.is_open(cycle) => known.unwrap_or(OPEN_TRIP).min(OPEN_TRIP),
            _ if cycle > 0 && symbols.trips[cycle].is_none() => usual.min(OPEN_TRIP),
            known => known.unwrap_or(usual).max(1.0),
        }
    }

    /// How often `block` runs in one iteration of its own loop. A group takes both sides of a varying branch.
    fn share(&self, block: Block, is_whole: bool) -> f64 {
        let Layout { nest, spread, .. } = self.layout;
        let above = nest.body.ancestors(block).take_while(|&above| nest.body.headed_by(above).is_none());
        let is_optional = |above: &Block| {
            let is_sure = nest.body.blocks[above].follows || nest.invariants.certain.contains(above);
            !(is_sure || (is_whole && spread.is_divergent(*above)))
        };
        // The way on from an exit test is taken in all iterations but one.
        let is_onward =
            |above: &Block| nest.body.ancestors(nest.body.cycles[nest.body.blocks[above].cycle].latch).contains(above);
        let is_alternative = |block: &Block| !nest.body.blocks[block].follows && !nest.body.blocks[block].is_join;
        let has_else = |above: Block| {
            nest.body.blocks[&above]
                .parent
                .is_some_and(|parent| nest.body.successors(parent).iter().all(is_alternative))
        };
        above
            .filter(is_optional)
            .filter(|above| !is_onward(above))
            .map(|above| if has_else(above) { 0.5 } else { 0.8 })
            .product()
    }

    /// What the processor cannot hide of a loop's chain.
    fn exposed_chain(&self, cycle: usize, usual: f64, growth: f64) -> f64 {
        let length = self.trip(cycle, usual) * self.own(cycle).count() as f64 * growth;
        self.chains[cycle] * if cycle == 0 || self.is_open(cycle) { 1.0 } else { (length / LOOKAHEAD).clamp(0.1, 1.0) }
    }

    fn inner_loops(&self, cycle: usize) -> impl Iterator<Item = usize> + use<'_> {
        self.layout.nest.body.cycles.iter().positions(move |inner| inner.outer == Some(cycle))
    }

    /// The cycles of an iteration without us. `gains` are those of inner loops that could run in lanes themselves.
    pub fn source(&self, cycle: usize, usual: f64, gains: &Table<Block, Estimate>) -> f64 {
        let nest = &self.layout.nest;
        let lanes = if cycle == 0 || self.trip(cycle, usual) >= 2.0 * self.stock_lanes[cycle] {
            self.stock_lanes[cycle]
        } else {
            1.0
        };
        let mut work = Work::plain(0.5 / lanes);
        for inst in self.own(cycle) {
            let stride = |access: &Access| {
                split(&access.offset, Atom::Counter(cycle))?.0.as_constant().filter(|_| !has_data(&access.offset))
            };
            let price = match nest.accesses.get(&inst) {
                _ if lanes == 1.0 && self.is_unforeseen(inst) => Work::plain(self.target.timings.surprise / 5.0),
                _ if lanes == 1.0 => prices::scalar(inst),
                Some(access) => Work::plain(match stride(access).map(|bytes| bytes.abs() / i128::from(access.bytes)) {
                    Some(0 | 1) => ACCESS,
                    Some(2..=4) => 0.35 * lanes,
                    // LLVM's gathers take from half as long as single moves to three times as long.
                    _ => 1.3 * SINGLE * lanes,
                }),
                None => prices::vector(inst, lanes, self.element, self.target.vector_bytes as f64),
            };
            work.add(price, self.share(inst.block(), lanes > 1.0) / lanes);
        }
        let inside = self.inner_loops(cycle).map(|inner| {
            let (own, entry) = (&nest.body.cycles[inner], if self.is_open(inner) { STALL / 2.0 } else { 2.0 });
            let all = entry + self.trip(inner, usual) * self.source(inner, usual, gains);
            let gain = gains.get(&own.header).map_or(1.0, |own| own.gain(self.trip(inner, usual), false).max(1.0));
            self.share(own.preheader, false) * all / gain
        });
        inside.sum::<f64>() + work.cycles().max(self.exposed_chain(cycle, usual, 1.0) / lanes / lanes.min(4.0))
    }

    /// Whether `inst` is a branch within an iteration that goes by data.
    fn is_unforeseen(&self, inst: Inst) -> bool {
        let Layout { nest, spread, .. } = self.layout;
        let leaves = |cycle: &Cycle| cycle.exits.iter().any(|(from, _)| *from == inst.block());
        inst.is_terminator() && spread.branch_varies(inst.block(), &nest.body) && !nest.body.cycles.iter().any(leaves)
    }

    fn vector_access(&self, access: &Access, shape: Shape) -> f64 {
        let layout = self.layout;
        let lanes = f64::from(shape.lanes);
        let registers = (lanes * access.bytes as f64 / f64::from(shape.register)).max(1.0);
        let is_masked = layout.spread.is_masked(access.inst.block(), &layout.nest.body)
            && !layout.is_safe(access, access.is_write());
        let watch =
            layout.tests.watches.get(&access.inst).map_or(0.0, |_| 2.0 + lanes * 8.0 / f64::from(shape.register));
        match layout.place(access) {
            _ if let Some(link) = layout.link(access.inst) => {
                if link.is_above {
                    0.5 + registers
                } else {
                    0.0
                }
            }
            _ if layout.wave.as_ref().is_some_and(|wave| wave.rolls(access.inst).is_some()) => 2.0,
            _ if layout.forwarder(access, shape.lanes).is_some() => 1.0 + registers,
            _ if layout.trailed(access).any(|(_, lag)| lag < 4 * shape.lanes && lag % shape.lanes != 0) => STALL,
            Place::Uniform => ACCESS + watch.min(1.0),
            Place::Contiguous { .. } if is_masked && (!self.target.has_masked_stores || access.bytes < 4) => {
                2.0 * lanes
            }
            Place::Contiguous { .. } if is_masked && access.is_write() && !self.has_mask_registers => 3.0 * registers,
            Place::Contiguous { is_reversed } => {
                (ACCESS + f64::from(u8::from(is_reversed || is_masked))) * registers + watch
            }
            Place::Packed if self.has_mask_registers && access.bytes >= 4 && lanes * access.bytes as f64 <= 32.0 => 4.0,
            Place::Packed => 2.0 + SINGLE * lanes,
            _ if self.target.has_masked_stores && access.bytes >= 4 && layout.either_row(access).is_some() => {
                2.0 * registers
            }
            _ if let Some(step) = layout.short_step(access).filter(|_| !is_masked) => 0.8 * f64::from(step) * registers,
            Place::Strided if !is_masked => SINGLE * lanes + watch,
            _ if !is_masked && layout.neighbour_index(access).is_some() => 3.0 + 0.5 * SINGLE * lanes,
            _ => (SINGLE + 0.7) * lanes + watch + if is_masked { 4.0 } else { 0.0 },
        }
    }

    /// The cycles that a group takes for an iteration.
    fn group(&self, cycle: usize, usual: f64, shape: Shape) -> f64 {
        let Layout { nest, spread, carried, .. } = self.layout;
        let (lanes, register) = (f64::from(shape.lanes), f64::from(shape.register));
        let registers = (lanes * self.element / register).max(1.0);
        let header = nest.body.cycles[cycle].header;
        let live = header.phis().into_iter().filter(|phi| spread.varies(phi.value())).count()
            + 3
            + self.own(cycle).count() / 12;
        let spills = if live as f64 * registers > self.target.vector_registers as f64 { 1.3 } else { 1.0 };
        let mut work = Work::plain(0.5);
        for inst in self.own(cycle) {
            let is_masked = spread.is_masked(inst.block(), &nest.body);
            let price = match nest.accesses.get(&inst) {
                _ if carried.serial.contains(&inst) => {
                    Work::plain((prices::scalar(inst).cycles() + 0.6 + if is_masked { 1.0 } else { 0.0 }) * lanes)
                }
                Some(access) => Work::plain(self.vector_access(access, shape)),
                None if inst.opcode() == Opcode::Phi
                    && nest.cursors.keys().any(|&phi| nest.body.next(phi) == inst.value()) =>
                {
                    Work::default()
                }
                None if !self
                    .layout
                    .inputs(inst)
                    .into_iter()
                    .chain([inst.value()])
                    .any(|value| spread.varies(value)) =>
                {
                    prices::scalar(inst)
                }
                None if inst.is_terminator() => Work::plain(1.0 + 1.2 * registers),
                None if inst.opcode() == Opcode::Phi && spread.is_divergent(inst.block()) => {
                    Work::plain(0.7 * registers)
                }
                None if self.layout.wrapped_counter(inst).is_some() => Work { plain: 4.0, divider: 6.0 },
                None => prices::vector(inst, lanes, self.element, register),
            };
            let blends = if is_masked && !self.has_mask_registers { 1.3 } else { 1.0 };
            work.add(Work { plain: price.plain * spills * blends, ..price }, self.share(inst.block(), true));
        }
        let chain = match cycle {
            0 if carried.serial.is_empty() => 0.0,
            0 => self.chains[0] * lanes,
            _ if self.layout.wave.is_some() => self.chains[cycle].max(2.0) + 3.0,
            _ => {
                self.exposed_chain(cycle, usual, registers) + if spread.is_divergent(header) { MASK_CHAIN } else { 0.0 }
            }
        };
        let inside = self.inner_loops(cycle).map(|inner| {
            let own = &nest.body.cycles[inner];
            // The group goes on until its slowest lane is done.
            let (longest, entry) =
                if spread.is_divergent(own.header) { (1.0 + 0.1 * lanes.log2(), STALL) } else { (1.0, 2.0) };
            let ramps = self.layout.wave.as_ref().map_or(0.0, |wave| 5.0 * wave.skew as f64 * lanes);
            let steps = longest * self.trip(inner, usual) + ramps;
            self.share(own.preheader, true) * (entry + steps * self.group(inner, usual, shape))
        });
        let stages = self.layout.buffers.iter().filter(|buffer| buffer.scope == Some(cycle));
        let copies = stages.flat_map(|buffer| {
            let one = move |span: &Span| match buffer.is_window {
                true => self.slide(span, cycle, usual, shape),
                false => self.copy(span, buffer.bytes, usual, shape),
            };
            buffer.filled.iter().chain(&buffer.written).map(one)
        });
        inside.sum::<f64>() + copies.sum::<f64>() + work.cycles().max(chain)
    }

    /// The share of one iteration in moving a window.
    fn slide(&self, span: &Span, cycle: usize, usual: f64, shape: Shape) -> f64 {
        let (length, iterations) = (span.length(), self.trip(cycle, usual).min(WINDOW as f64));
        let step = length.coefficient(&[Atom::WindowLength(cycle)]) as f64;
        // Each window is started, asked for in advance and ended.
        f64::from(shape.lanes) * (1.8 * step * per_byte(shape) + 6.0 / iterations)
    }

    fn copy(&self, span: &Span, bytes: i64, usual: f64, shape: Shape) -> f64 {
        let (length, lanes) = (span.length(), f64::from(shape.lanes));
        let per_byte = per_byte(shape);
        let steepest = length.terms().filter(|(atoms, _)| !atoms.is_empty()).map(|(_, factor)| factor.abs()).max();
        lanes
            * match (length.as_constant(), steepest.unwrap_or(0).max(bytes.into())) {
                (Some(length @ ..16), _) => SINGLE * length as f64 / bytes as f64,
                (Some(length @ ..=512), _) => (length as f64 / 16.0).ceil() * 16.0 * per_byte,
                // Long rows and their stages leave the first cache.
                (Some(length), _) => 2.0 * length as f64 * per_byte,
                (None, step) => 1.0 + 2.0 * usual * step as f64 * per_byte,
            }
    }

    /// Where inner loops of unknown length have `usual` iterations.
    pub fn estimate(&self, shape: Shape, usual: f64, inner: &Table<Block, Estimate>) -> Estimate {
        let (layout, lanes) = (self.layout, f64::from(shape.lanes));
        let allocates = layout.buffers.iter().any(|buffer| buffer.span.length().degree() > 0);
        let sums = layout.carried.sums.len() as f64 * lanes.log2();
        // A group that is given up is wasted, and a search gives up the first ones most often.
        let wasted = if layout.is_search() { 2.0 * STALL + 2.0 * lanes * self.source(0, usual, inner) } else { 0.0 };
        Estimate {
            source: self.source(0, usual, inner),
            guard: 2.0 + layout.tests.once.len() as f64 + wasted + if allocates { 4.0 * prices::CALL } else { 0.0 },
            group: self.group(0, usual, shape) + 1.5 * layout.tests.each_group.len() as f64 + sums,
            lanes,
            least: if layout.is_search() || !layout.tests.each_group.is_empty() { 8.0 * lanes } else { lanes },
        }
    }

    /// About how many machine instructions a group has.
    pub fn size(&self, shape: Shape) -> usize {
        let registers = (f64::from(shape.lanes) * self.element / f64::from(shape.register)).ceil() as usize;
        let size = |inst: &Inst| match self.layout.nest.accesses.get(inst).map(|access| self.layout.place(access)) {
            Some(Place::Strided | Place::Indexed | Place::Packed) => 3 * shape.lanes as usize,
            _ => registers,
        };
        self.needed.iter().map(size).sum()
    }
}
