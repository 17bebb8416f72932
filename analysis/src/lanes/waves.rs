//! Rows that depend on the row above, in lanes that each run a few columns behind the one before.
//!
//! ```text
//! d[i][j] = f(d[i-1][j], d[i-1][j-1], d[i][j-1])      lane 0:  j    the cell above is what the lane
//!                                                     lane 1:  j-1  before stored one step ago, and
//!                                                     lane 2:  j-2  the diagonal one two steps ago
//! ```
//!
//! The table may be kept whole, as one row that is overwritten, or as two rows that trade places.

use super::access::Access;
use super::body::{Table, incoming};
use super::forms::*;
use super::nest::Nest;
use crate::graph::reachable;
use crate::target::is_sanitized;
use itertools::Itertools;
use polly_llvm::{Inst, Opcode, Value};

/// The index of the loop over columns.
pub const COLUMNS: usize = 1;

/// A table that the loop over columns stores to.
#[derive(Clone, Debug)]
pub struct Grid {
    /// That store.
    pub store: Inst,
    /// The store, before that loop, to the cell left of its first.
    pub edge: Option<Inst>,
    /// For rolling rows, the base that each lane stores to, by its number modulo their number. Empty for a whole table.
    pub rows: Vec<Value>,
}

/// A load of what a lane of the group has stored, which comes from a register.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// An index of [`Wave::grids`].
    pub grid: usize,
    /// It reads the previous row, not its own.
    pub is_above: bool,
    /// Its column, less that of the store: -1, 0 or 1.
    pub shift: i64,
}

/// How a nest of two loops runs as a wavefront.
#[derive(Clone, Debug, Default)]
pub struct Wave {
    /// The columns by which each lane is behind the one before.
    pub skew: i64,
    /// At least one.
    pub grids: Vec<Grid>,
    /// Those before the loop over columns are of rolling rows, and read the edge.
    pub links: Table<Inst, Link>,
}

impl Wave {
    /// How many steps ago the value of a linked load was stored.
    pub fn age(&self, link: Link) -> i64 {
        (if link.is_above { self.skew } else { 0 }) - link.shift
    }

    /// Whether some cell needs one from another column.
    pub fn looks_sideways(&self) -> bool {
        self.links.values().any(|link| link.shift != 0)
    }

    /// The index of the rolling rows that `inst` stores to.
    pub fn rolls(&self, inst: Inst) -> Option<usize> {
        self.grids.iter().position(|grid| !grid.rows.is_empty() && (grid.store == inst || grid.edge == Some(inst)))
    }

    /// The bases that trade places with `base`, itself among them. Empty unless it is a table's.
    pub(super) fn bases(&self, base: Value, nest: &Nest) -> Vec<Value> {
        let bases =
            |grid: &Grid| grid.rows.iter().copied().chain([nest.accesses[&grid.store].base]).unique().collect_vec();
        self.grids.iter().map(bases).find(|bases| bases.contains(&base)).unwrap_or_default()
    }

    /// Rewrites offsets for a counter of columns that is the step plus `skew` times the group's first iteration.
    pub(super) fn skew_offsets(&self, nest: &mut Nest) {
        let column = Form::atom(Atom::Counter(COLUMNS)).minus(&Form::atom(LANE).scale(self.skew.into()));
        nest.accesses
            .values_mut()
            .for_each(|access| access.offset = replaced(&access.offset, Atom::Counter(COLUMNS), &column));
    }
}

/// Gives the accesses through two pointers that trade places the bases of an even row. Returns those pairs.
fn unswap(nest: &mut Nest) -> Option<Vec<[Value; 2]>> {
    let (body, mut pairs) = (nest.body.clone(), Vec::new());
    let trade = |(a, b): &(Inst, Inst)| body.next(*a) == b.value() && body.next(*b) == a.value();
    for (a, b) in body.cycles[0].header.phis().into_iter().tuple_combinations().filter(trade) {
        let users = |inst: Inst| match inst.pointer_operand() {
            Some(_) => Vec::new(),
            None => inst.value().users().into_iter().filter(|&user| body.contains(user)).collect(),
        };
        let is_address = |user: &Inst| match nest.accesses.get(user) {
            Some(access) => [a, b].iter().any(|phi| access.base == phi.value()) && access.value().ty() != a.ty(),
            None => user.opcode() == Opcode::GetElementPtr || [a, b].contains(user),
        };
        reachable([a, b], users).iter().all(is_address).then_some(())?;
        pairs.push([a, b].map(|phi| {
            let start = incoming(phi, body.cycles[0].preheader);
            let origin = Form::atom(Atom::Fixed(nest.symbols.values.insert_full(start).0));
            for access in nest.accesses.values_mut().filter(|access| access.base == phi.value()) {
                (access.base, access.origin) = (start, origin.clone());
            }
            // A group has an even number of lanes.
            nest.inductions.insert(phi, Form::default());
            start
        }));
    }
    pairs.iter().flatten().all_unique().then_some(pairs)
}

/// What must not be negative for `load` to stay between its base and the cell of `store`, where all can be read.
fn lies_before(load: &Access, store: &Access, nest: &Nest) -> Option<Vec<Form>> {
    let function = nest.body.exit.function();
    let steps =
        std::iter::successors(store.inst.pointer_operand(), |pointer| Some(pointer.gep_parts(function.module())?.base));
    let is_inside = steps
        .take_while(|&pointer| pointer != store.base)
        .all(|step| step.is_inbounds_gep() || step.gep_parts(function.module()).is_none());
    let mut needs = Vec::new();
    for room in [load.offset.clone(), store.offset.minus(&load.offset)] {
        let least = nest.symbols.lowest(&room, &every, &mut needs)?;
        needs.push(least);
    }
    (is_inside && !is_sanitized(function)).then_some(needs)
}

/// Adds the table that `store` writes. Returns what must not be negative.
fn add_grid(wave: &mut Wave, store: &Access, other: Option<Value>, nest: &Nest) -> Option<Vec<Form>> {
    let (body, step, down) = (&nest.body, store.stride(COLUMNS)?, store.stride(0)?);
    let rows = if down.is_zero() { [store.base].into_iter().chain(other).collect() } else { Vec::new() };
    let is_plain =
        store.is_certain && step.as_constant()?.abs() == store.bytes.into() && (other.is_none() || down.is_zero());
    let members =
        nest.accesses.values().filter(|access| access.base == store.base || Some(access.base) == other).collect_vec();
    let edge = members
        .iter()
        .filter(|access| access.is_write() && access.inst != store.inst)
        .at_most_one()
        .ok()
        .filter(|_| is_plain)?;
    let precedes = |a: &Access, b: &Access| body.position(a.inst) < body.position(b.inst);
    let first = replaced(&store.offset, Atom::Counter(COLUMNS), &number(0));
    let (mut shifts, mut needs) = (Vec::new(), Vec::new());
    for &access in members.iter().filter(|access| access.inst != store.inst) {
        let is_inside = body.cycle_of(access.inst) == COLUMNS;
        let gap = access.offset.minus(if is_inside { &store.offset } else { &first });
        let is_at = |&(row, shift): &(i64, i64)| gap == down.scale(row.into()).plus(&step.scale(shift.into()));
        let (row, shift) = [0, -1, 1].into_iter().cartesian_product(-1..=1).find(is_at)?;
        let own = if is_inside { store } else { edge.copied().unwrap_or(store) };
        let is_stale =
            if is_inside { shift > 0 || (shift == 0 && precedes(access, store)) } else { precedes(access, own) };
        let row = match rows.len() {
            _ if access.is_write() => row,
            1 => -i64::from(is_stale),
            2 if access.base != store.base => -1,
            // This would be the row before the last.
            2 if is_stale && (is_inside || edge.is_some()) => return None,
            _ => row,
        };
        let is_in_order = is_inside || precedes(access, store);
        (is_in_order && access.value().ty() == store.value().ty() && !nest.is_hoisted(access)).then_some(())?;
        shifts.push(shift);
        let link = Link { grid: wave.grids.len(), is_above: row < 0, shift };
        match (access.is_write(), is_inside, row, shift) {
            (true, false, 0, -1) if access.is_certain && access.base == store.base => {}
            (true, ..) => return None,
            // The next lane has stored its edge already.
            (_, _, 1, -1) if edge.is_some() => return None,
            (_, true, 1, _) => wave.skew = wave.skew.max(1 - shift),
            (_, true, 0, 0..) => precedes(access, store).then_some(()).or((shift > 0).then_some(()))?,
            (_, true, ..) => {
                if !access.is_certain && shift != 0 {
                    needs.extend(lies_before(access, store, nest)?);
                }
                wave.skew = wave.skew.max(shift + 1);
                wave.links.insert(access.inst, link);
            }
            (_, false, 0.., _) if rows.is_empty() => {}
            (_, false, _, -1) if rows.is_empty() => edge.is_none_or(|edge| precedes(edge, access)).then_some(())?,
            (_, false, _, -1) => {
                // It may wait for the store to the edge.
                let is_initial =
                    |user: Inst| user.opcode() == Opcode::Phi && body.headed_by(user.block()) == Some(COLUMNS);
                let can_wait = access.inst.value().users().into_iter().all(is_initial);
                (access.is_certain && (can_wait || edge.is_none_or(|edge| precedes(edge, access)))).then_some(())?;
                wave.links.insert(access.inst, link);
            }
            _ => return None,
        }
    }
    let (low, high) = shifts.into_iter().chain([0]).minmax().into_option()?;
    let width = nest.symbols.trips[COLUMNS].as_ref()?.last.plus(&number(high - low + 1)).scale(store.bytes.into());
    let room = down.scale(nest.symbols.sample(&down).signum() as i128).minus(&width);
    needs.extend(rows.is_empty().then_some(room));
    wave.grids.push(Grid { store: store.inst, edge: edge.map(|edge| edge.inst), rows });
    (!needs.iter().any(|need| nest.symbols.is_hopeless(need))).then_some(needs)
}

/// The wavefront of `nest`, whose pointers it may rename, with what must not be negative.
pub(super) fn find(nest: &mut Nest) -> Option<(Wave, Vec<Form>)> {
    let is_even = |trip: &Option<Trip>| trip.as_ref().is_some_and(|trip| trip.is_exact && is_fixed(&trip.last));
    let [_, columns] = &nest.body.cycles[..] else { return None };
    (nest.symbols.trips.iter().all(is_even) && nest.invariants.certain.contains(&columns.header)).then_some(())?;
    let pairs = unswap(nest)?;
    let (mut wave, mut needs) = (Wave { skew: 1, ..Wave::default() }, Vec::new());
    for store in nest.accesses.values().filter(|access| access.is_write() && nest.body.cycle_of(access.inst) == COLUMNS)
    {
        let other = pairs
            .iter()
            .find(|pair| pair.contains(&store.base))
            .and_then(|pair| pair.iter().find(|&&base| base != store.base));
        let is_read = |access: &Access| !access.is_write() && access.base == store.base && !access.is_at(store);
        if other.is_some() || store.stride(0)?.is_zero() || nest.accesses.values().any(is_read) {
            needs.extend(add_grid(&mut wave, store, other.copied(), nest)?);
        }
    }
    let is_grid = |pair: &[Value; 2]| !wave.bases(pair[0], nest).is_empty();
    (!wave.grids.is_empty() && pairs.iter().all(is_grid)).then_some((wave, needs))
}
