//! How the lanes of each access lie in memory, and which values the vector code needs at all.

use super::access::Access;
use super::buffers::Buffer;
use super::carried::Carried;
use super::dependences::Tests;
use super::forms::{Atom, Form, has_data, is_fixed, number, replaced};
use super::nest::Nest;
use super::prices::is_square_root;
use super::spread::Spread;
use super::waves::{Link, Wave};
use crate::graph::{Visited, reachable, value_operands};
use itertools::Itertools;
use polly_llvm::{Inst, Opcode, TypeKind, Value};

/// The shape of an access across the lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// One cell for all.
    Uniform,
    /// Neighbouring cells.
    Contiguous {
        /// The first lane has the last of them.
        is_reversed: bool,
    },
    /// Cells at even distances.
    Strided,
    /// One cell after the other for the live lanes alone, from where a cursor stands.
    Packed,
    /// Anywhere.
    Indexed,
}

/// A loop that can run in lanes, whatever their number.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The loop.
    pub nest: Nest,
    /// What varies.
    pub spread: Spread,
    /// What its iterations hand on.
    pub carried: Carried,
    /// What must hold.
    pub tests: Tests,
    /// The private ones, then the stages.
    pub buffers: Vec<Buffer>,
    /// If the rows depend on each other.
    pub wave: Option<Wave>,
    /// A load may cover cells between those that the source reads, which a sanitizer would report.
    pub may_read_gaps: bool,
    /// Stores wait for the end of the group, because a test after them may give it up.
    pub defers_stores: bool,
}

impl Layout {
    /// The index of the buffer that `inst` goes to.
    pub fn buffer_of(&self, inst: Inst) -> Option<usize> {
        self.buffers.iter().position(|buffer| buffer.members.contains(&inst))
    }

    /// The offset of `access` from its base or, for one lane, in its buffer: as [`Spread::parts`].
    pub fn offset(&self, access: &Access) -> [Form; 3] {
        let Some(buffer) = self.buffer_of(access.inst).map(|index| &self.buffers[index]) else {
            return self.spread.parts(&access.offset, &self.nest);
        };
        let offset = access.offset.minus(&buffer.span.start).times(&Form::atom(Atom::Lanes));
        let [_, moves, irregular] = self.spread.parts(&offset, &self.nest);
        let irregular = irregular.plus(&moves.times(&Form::atom(super::forms::LANE)));
        [offset.minus(&irregular), number(buffer.bytes), irregular]
    }

    /// Where the lanes of `access` are, in its buffer if it has one.
    pub fn place(&self, access: &Access) -> Place {
        let [_, stride, irregular] = self.offset(access);
        match stride.as_constant() {
            _ if self.nest.is_packed(access.inst) => Place::Packed,
            _ if !irregular.is_zero() || self.spread.varies(access.base) => Place::Indexed,
            Some(0) => Place::Uniform,
            Some(bytes) if bytes.abs() == access.bytes.into() => Place::Contiguous { is_reversed: bytes < 0 },
            _ => Place::Strided,
        }
    }

    /// For a load of a wavefront that comes from a register.
    pub fn link(&self, inst: Inst) -> Option<Link> {
        self.wave.as_ref()?.links.get(&inst).copied()
    }

    /// For a load of every second, third or fourth cell: that number.
    pub fn short_step(&self, access: &Access) -> Option<u32> {
        let stride = self.offset(access)[1].as_constant().filter(|stride| stride % i128::from(access.bytes) == 0)?;
        let is_plain = self.place(access) == Place::Strided && !self.tests.watches.contains_key(&access.inst);
        let step = u32::try_from(stride / i128::from(access.bytes)).ok()?;
        (self.may_read_gaps && is_plain && !access.is_write() && step <= 4).then_some(step)
    }

    /// The stores whose cells a load of neighbouring cells reads so many iterations later. A processor stalls if a
    /// vector is read in parts from several recent stores.
    pub(super) fn trailed<'a>(&'a self, load: &'a Access) -> impl Iterator<Item = (&'a Access, u32)> {
        let is_row = |access: &Access| self.place(access) == Place::Contiguous { is_reversed: false };
        let stores = self
            .direct_stores()
            .filter(move |store| store.base == load.base && !load.is_write() && is_row(load) && is_row(store));
        stores.filter_map(|store| {
            let (gap, bytes) = (store.offset.minus(&load.offset).as_constant()?, i128::from(load.bytes));
            Some((store, u32::try_from(gap / bytes).ok().filter(|&lag| lag > 0 && gap % bytes == 0)?))
        })
    }

    /// For a load of what the lanes just before have stored, by the only store to its array: that store and the lag.
    pub fn forwarder<'a>(&'a self, load: &'a Access, lanes: u32) -> Option<(&'a Access, u32)> {
        let body = &self.nest.body;
        let (store, lag) = self.trailed(load).next().filter(|_| self.wave.is_none())?;
        let is_only =
            self.nest.accesses.values().filter(|other| other.is_write() && other.base == load.base).count() == 1;
        let is_plain =
            store.is_certain && load.is_certain && body.cycles.len() == 1 && store.value().ty() == load.value().ty();
        (is_only
            && is_plain
            && body.dominates(store.inst, load.inst)
            && lag < lanes.min(4)
            && !self.tests.watches.contains_key(&load.inst))
        .then_some((store, lag))
    }

    /// The stores that groups make to the program's own memory.
    pub fn direct_stores(&self) -> impl Iterator<Item = &Access> {
        let is_direct = |inst: Inst| self.buffer_of(inst).is_none() && !self.carried.serial.contains(&inst);
        self.nest.accesses.values().filter(move |access| access.is_write() && is_direct(access.inst))
    }

    /// Whether groups only skip ahead to the iterations that end the loop or break a record.
    pub fn is_search(&self) -> bool {
        self.nest.body.side_exits().next().is_some() || !self.carried.records.is_empty()
    }

    /// Whether lanes make `access` before it is known that their iterations run.
    pub fn is_tentative(&self, access: &Access) -> bool {
        let body = &self.nest.body;
        self.buffer_of(access.inst).is_none()
            && body.side_exits().any(|exit| body.position(access.inst) < body.position(exit))
    }

    /// Whether every lane may make `access` wherever it stands, or with `as_write` write its cell.
    pub fn is_safe(&self, access: &Access, as_write: bool) -> bool {
        let is_sure = |other: &Access| {
            let shares_loops = self.nest.body.is_within(access.inst.block(), self.nest.body.cycle_of(other.inst));
            other.is_certain && other.is_at(access) && shares_loops && (other.is_write() || !as_write)
        };
        match self.buffer_of(access.inst) {
            _ if self.wave.is_some() && access.offset.atoms().any(|atom| matches!(atom, Atom::Counter(1..))) => false,
            Some(_) => self.place(access) != Place::Indexed,
            None => {
                let is_even = |cycle: usize| !self.spread.is_divergent(self.nest.body.cycles[cycle].header);
                self.nest.body.around(access.inst.block()).all(is_even)
                    && !has_data(&access.offset)
                    && self.nest.accesses.values().any(is_sure)
            }
        }
    }

    /// For an index that is read from a table along the lanes, or is a counter kept within bounds: that index. Such
    /// indices mostly name neighbouring cells.
    pub fn neighbour_index(&self, access: &Access) -> Option<Value> {
        let [_, stride, irregular] = self.offset(access);
        let (&[Atom::Data(index)], factor) = irregular.terms().exactly_one().ok()? else { return None };
        let value = self.nest.symbols.values[index];
        let is_table = |load: &Access| {
            let is_flat = !load.offset.atoms().any(|atom| matches!(atom, Atom::Counter(1..)));
            is_flat && self.place(load) == Place::Contiguous { is_reversed: false } && load.bytes >= 4
        };
        let loads = reachable([value], |value| match value.as_inst().filter(|_| self.spread.varies(value)) {
            Some(inst) if !matches!(inst.opcode(), Opcode::Load | Opcode::Phi) => value_operands(inst),
            _ => Vec::new(),
        });
        let is_regular = |value: &Value| {
            let load =
                value.as_inst().and_then(|inst| self.nest.accesses.get(&inst)).filter(|_| self.spread.varies(*value));
            !matches!(value.ty().kind(), TypeKind::Float(_)) && load.is_none_or(is_table)
        };
        let is_plain = stride.is_zero() && factor == access.bytes.into() && !self.spread.varies(access.base);
        (is_plain && matches!(value.ty().kind(), TypeKind::Int(32 | 64)) && loads.iter().all(is_regular))
            .then_some(value)
    }

    /// For a load from one of two rows of neighbouring cells: the flag that picks the row, and how far the second is
    /// from the first.
    pub fn either_row(&self, access: &Access) -> Option<(Value, Form)> {
        let [_, stride, irregular] = self.offset(access);
        let flag @ Atom::Data(index) =
            irregular.atoms().filter(|&atom| !is_fixed(&Form::atom(atom))).unique().exactly_one().ok()?
        else {
            return None;
        };
        let value = self.nest.symbols.values[index];
        let is_plain = stride == number(access.bytes)
            && value.ty().kind() == TypeKind::Int(1)
            && !access.is_write()
            && !self.spread.varies(access.base)
            && self.wave.is_none()
            && self.buffer_of(access.inst).is_none()
            && !self.tests.watches.contains_key(&access.inst);
        is_plain.then(|| (value, replaced(&irregular, flag, &number(-1))))
    }

    /// Whether vectors need no gather where LLVM's would: at a fixed stride, or for a choice between two rows.
    pub fn avoids_gathers(&self) -> bool {
        let (indexed, others): (Vec<_>, Vec<_>) =
            self.nest.accesses.values().partition(|access| self.place(access) == Place::Indexed);
        let is_staged = self.buffers.iter().any(|buffer| buffer.scope.is_some());
        let is_strided = || others.iter().any(|access| self.place(access) == Place::Strided);
        (is_staged || (!indexed.is_empty() && !is_strided()))
            && indexed.iter().all(|access| self.either_row(access).is_some())
    }

    /// For a remainder of what counts up with the lanes, as at a periodic edge: the dividend.
    pub fn wrapped_counter(&self, inst: Inst) -> Option<Value> {
        let dividend = matches!(inst.opcode(), Opcode::SRem | Opcode::URem).then(|| inst.operand(0))?;
        let is_even = !self.spread.varies(inst.operand(1)) && !self.spread.is_masked(inst.block(), &self.nest.body);
        (is_even && self.wave.is_none() && !inst.operand(1).is_constant() && self.counts_up(dividend))
            .then_some(dividend)
    }

    /// Whether `value` is one more in each lane, give or take wrapping.
    fn counts_up(&self, value: Value) -> bool {
        let Some(inst) = value.as_inst().filter(|_| self.spread.varies(value)) else { return false };
        let varying = || inst.operands().into_iter().filter(|&operand| self.spread.varies(operand)).exactly_one().ok();
        match inst.opcode() {
            Opcode::Phi => {
                inst.block() == self.nest.body.cycles[0].header && self.nest.inductions.get(&inst) == Some(&number(1))
            }
            Opcode::Add | Opcode::Trunc => varying().is_some_and(|operand| self.counts_up(operand)),
            _ => false,
        }
    }

    /// For a division that only one side of a `select` needs, and what follows from it: that `select` and the side.
    /// LLVM has taken it out of a branch, and its backend would put it back.
    pub fn chooser(&self, inst: Inst) -> Option<(Inst, usize)> {
        let is_movable = |inst: Inst| {
            let is_arithmetic =
                matches!(inst.ty().kind(), TypeKind::Float(_)) && !matches!(inst.opcode(), Opcode::Load | Opcode::Phi);
            is_arithmetic
                && inst.is_speculatable()
                && self.spread.varies(inst.value())
                && !self.carried.serial.contains(&inst)
        };
        let only_user = |inst: Inst| {
            inst.value()
                .users()
                .into_iter()
                .exactly_one()
                .ok()
                .filter(|user| user.block() == inst.block() && is_movable(inst))
        };
        let divides = |inst: &Inst| (inst.opcode() == Opcode::FDiv || is_square_root(*inst)) && !inst.allows_reassoc();
        let feeders = |user: Inst| {
            value_operands(user)
                .into_iter()
                .filter_map(Value::as_inst)
                .filter(move |&inst| only_user(inst) == Some(user))
        };
        let chain = std::iter::successors(Some(inst), |&inst| only_user(inst));
        let (last, select) = chain.tuple_windows().find(|(_, user): &(Inst, Inst)| user.opcode() == Opcode::Select)?;
        let side = [1, 2].into_iter().filter(|&side| select.operand(side) == last.value()).exactly_one().ok()?;
        (!self.carried.serial.contains(&select) && reachable([inst], feeders).iter().any(divides))
            .then_some((select, side))
    }

    /// Whether each lane that is idle at `user` has run it before, with `operand` as it is now.
    pub fn has_met(&self, user: Inst, operand: Value) -> bool {
        let (body, home) = (&self.nest.body, operand.as_inst().map(Inst::block));
        let mut between = body.ancestors(user.block()).take_while(|&block| Some(block) != home);
        self.wave.is_none()
            && self.chooser(user).is_none()
            && home.is_some_and(|home| body.blocks.contains_key(&home) && !self.spread.is_masked(home, body))
            && between.all(|block| {
                body.headed_by(block).is_some() || (body.blocks[&block].follows && !self.spread.narrows(block, body))
            })
    }

    /// The values that `inst` is computed from in new code, where addresses come from their forms.
    pub fn inputs(&self, inst: Inst) -> Vec<Value> {
        let Some(access) = self.nest.accesses.get(&inst) else {
            return match self.nest.body.mul_adds.get(&inst) {
                Some((_, operands)) => operands.to_vec(),
                None if inst.is_terminator() => inst.condition().into_iter().collect(),
                None => value_operands(inst),
            };
        };
        let data = access.offset.atoms().chain(access.origin.atoms()).filter_map(|atom| match atom {
            Atom::Data(index) => Some(self.nest.symbols.values[index]),
            _ => None,
        });
        data.chain(access.is_write().then(|| access.value())).collect()
    }

    /// The instructions that a group runs: those with effects, and all that they need.
    pub fn needed(&self) -> Visited<Inst> {
        let (body, lane_loop) = (&self.nest.body, &self.nest.body.cycles[0]);
        let is_counter = |inst: &Inst| inst.block() == lane_loop.header && self.nest.inductions.contains_key(inst);
        let has_effect = |&inst: &Inst| match inst.opcode() {
            Opcode::Phi => inst.block() == lane_loop.header && !is_counter(&inst),
            _ if inst.is_terminator() => {
                !body.cycles.iter().take(1 + usize::from(self.wave.is_some())).any(|cycle| cycle.latch == inst.block())
            }
            opcode => opcode == Opcode::Store || body.sets_errno(inst),
        };
        reachable(body.instructions().filter(has_effect), |inst| {
            let inputs = if is_counter(&inst) { Vec::new() } else { self.inputs(inst) };
            inputs.into_iter().filter(|&value| !self.nest.invariants.has(value, body)).filter_map(Value::as_inst)
        })
    }
}
