//! What the cost model needs to know about one statement, as plain numbers.

use crate::model::*;
use itertools::Itertools;
use polly_isl::{Aff, Dim, PwAff};

/// How an access's address moves with one counter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Still,
    Bytes(i64),
    /// By a row, or irregularly.
    Far,
}

#[derive(Clone, Debug)]
pub(super) struct AccessProfile {
    pub array: ArrayId,
    pub is_write: bool,
    pub bytes: i64,
    pub steps: Vec<Step>,
    /// For each subscript, a bit for each counter in it.
    pub subscripts: Vec<u32>,
    /// For each subscript, how far apart the statement's like accesses lie, as in `a[i - 1]` and `a[i + 1]`.
    pub spread: Vec<i64>,
    /// We choose its layout, so it is contiguous along whichever loop is innermost.
    pub is_ours: bool,
    /// Nothing reads its array after the region.
    pub is_local: bool,
    /// A bit for each counter in a subscript that is clamped or wrapped.
    pub irregular: u32,
}

/// The longest run of operations from a read to a write of the statement.
#[derive(Clone, Debug)]
pub(super) struct Chain {
    pub array: ArrayId,
    pub cycles: f64,
    /// If the statement writes the very cell that is read, a bit for each counter along which that cell moves.
    pub fresh_along: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Profile {
    /// By counter: its most values for fixed outer counters, if a constant bounds that.
    pub extents: Vec<Option<i64>>,
    /// The same with all other counters fixed, which is what it has as the innermost loop.
    pub runs: Vec<Option<i64>>,
    /// Without scalars that live for one iteration: they stay in registers.
    pub accesses: Vec<AccessProfile>,
    /// Each operation's class, and a bit for each counter that it depends on.
    pub operations: Vec<(OpClass, u32)>,
    pub written: Vec<ArrayId>,
    /// One for each read of an array that the region writes.
    pub chains: Vec<Chain>,
    /// The counters that the condition depends on, if there is one.
    pub condition: Option<u32>,
    /// The counters that the conditions depend on which keep an operation from raising an exception.
    pub protected: u32,
    pub sets_errno: bool,
    pub is_block_copy: bool,
    /// For each bound that ties several counters together, a bit for each of them.
    pub slants: Vec<u32>,
    pub forbids_vectors: bool,
    pub widest_bytes: i64,
    /// By counter: the source reloads a bound or pointer in that loop.
    pub reloads: Vec<bool>,
    /// A check keeps the source's innermost loop from being vectorized.
    pub has_blocking_check: bool,
}

/// Cycles for each scalar operation, and whether a vector does all lanes in that time.
pub(super) fn throughput(class: OpClass) -> (f64, bool) {
    match class {
        OpClass::Simple => (0.3, true),
        OpClass::IntegerMultiply => (1.0, true),
        OpClass::Float => (0.5, true),
        OpClass::Divide => (5.0, true),
        OpClass::Call => (30.0, false),
        OpClass::Gather => (1.0, false),
        OpClass::Opaque => (2.0, false),
    }
}

fn latency(class: OpClass, timings: &Timings) -> f64 {
    match class {
        OpClass::Simple => 1.0,
        OpClass::IntegerMultiply | OpClass::Opaque => 3.0,
        OpClass::Float => timings.multiply,
        OpClass::Gather => 5.0,
        OpClass::Divide => timings.divide,
        OpClass::Call => 50.0,
    }
}

fn chain(body: &Body, start: NodeId, read: &Access, counters: u32, timings: &Timings) -> Option<Chain> {
    let mut cycles: Vec<Option<f64>> = Vec::new();
    for (id, node) in body.nodes() {
        let longest = node.operands().iter().filter_map(|operand| cycles[operand.index()]).reduce(f64::max);
        let own = if let Node::Op(operation, _) = node { latency(operation.class, timings) } else { 0.0 };
        cycles.push(if id == start { Some(0.0) } else { longest.map(|before| before + own) });
    }
    let cycles = body.writes.iter().filter_map(|write| cycles[write.value.index()]).reduce(f64::max)?;
    let is_update = body.writes.iter().any(|write| write.access.same_cell(read));
    Some(Chain { array: read.array, cycles, fresh_along: if is_update { counters } else { 0 } })
}

/// The coefficients and constant of a subscript's most varied piece, and whether that is the whole story.
fn linear_part(subscript: &PwAff, depth: usize) -> Result<(Vec<i64>, i64, bool)> {
    let pieces = subscript.pieces()?;
    let mut best = (vec![0; depth], 0, pieces.len() == 1);
    for (_, piece) in &pieces {
        let divides = piece.involves_dims(Dim::Div, 0, piece.dim(Dim::Div)?)?;
        let mut coefficients = Vec::new();
        for dim in 0..depth {
            let stated = piece.coefficient_val(Dim::In, dim).to_i64().unwrap_or(1);
            coefficients.push(if stated == 0 { i64::from(piece.involves_dims(Dim::In, dim, 1)?) } else { stated });
        }
        let varied = |coefficients: &[i64]| coefficients.iter().filter(|&&c| c != 0).count();
        if varied(&coefficients) >= varied(&best.0) {
            best = (coefficients, piece.constant_val().to_i64().unwrap_or(0), best.2 && !divides);
        }
    }
    Ok(best)
}

impl Profile {
    pub fn new(scop: &Scop, statement: &Statement, timings: &Timings) -> Result<Profile> {
        let (depth, body) = (statement.depth(), &statement.body);
        let hull = if statement.domain.piece_count()? > 1 {
            statement.domain.simple_hull().to_set()
        } else {
            statement.domain.clone()
        };
        let masks = counters_used(statement)?;
        let mut operations = Vec::new();
        let mut widest_bytes = 1;
        for (id, node) in body.nodes() {
            match node {
                Node::Op(operation, _) => {
                    operations.push((operation.class, masks[id.index()]));
                    widest_bytes = widest_bytes.max(operation.result.map_or(1, |element| element.bytes));
                }
                Node::Within(_) | Node::Choose(_) => operations.push((OpClass::Simple, masks[id.index()])),
                _ => {}
            }
        }
        let (accesses, extents) = (access_profiles(scop, statement)?, Extents::new(&hull, depth));
        let counters_in =
            |bound: &Aff| counter_mask((0..depth).filter(|&dim| bound.involves_dims(Dim::In, dim, 1) == Ok(true)));
        let carried = statement.reads().filter(|(_, read)| scop.is_written(read.array));
        Ok(Profile {
            extents: (0..depth).map(|c| extents.of(c, |dim| dim < c)).try_collect()?,
            runs: (0..depth).map(|c| extents.of(c, |dim| dim != c)).try_collect()?,
            widest_bytes: accesses.iter().map(|access| access.bytes).fold(widest_bytes, i64::max),
            accesses,
            operations,
            written: body.writes.iter().map(|write| write.access.array).collect(),
            chains: carried.filter_map(|(id, read)| chain(body, id, read, masks[id.index()], timings)).collect(),
            condition: body.condition.map(|condition| masks[condition.index()]),
            protected: body.protecting_conditions().iter().fold(0, |all, condition| all | masks[condition.index()]),
            sets_errno: body
                .nodes()
                .any(|(_, node)| node.sets_errno() && !matches!(node, Node::Op(op, _) if op.defers_errno())),
            forbids_vectors: statement.loops.last().is_some_and(|id| scop.loops[id.index()].forbids_vectors),
            slants: hull
                .remove_divs()
                .inequalities()?
                .iter()
                .map(counters_in)
                .filter(|mask| mask.count_ones() > 1)
                .collect(),
            is_block_copy: statement.loops.last().is_some_and(|id| scop.loops[id.index()].is_block_copy),
            has_blocking_check: statement.loops.last().is_some_and(|id| scop.loops[id.index()].has_blocking_check),
            reloads: statement.loops.iter().map(|id| scop.loops[id.index()].reloads).collect(),
        })
    }
}

pub(super) fn access_profiles(scop: &Scop, statement: &Statement) -> Result<Vec<AccessProfile>> {
    let depth = statement.depth();
    let mut profiles: Vec<(AccessProfile, Vec<i64>)> = Vec::new();
    for (slot, access) in statement.accesses() {
        let array = scop.array(access.array);
        let fleeting = |user: &Statement| user.depth() == access.subscripts.len();
        if matches!(array.place, Place::Temporary(_)) && scop.users(access.array).all(fleeting) {
            continue;
        }
        let parts: Vec<_> = access.subscripts.iter().map(|subscript| linear_part(subscript, depth)).try_collect()?;
        let step = |counter: usize| {
            let moved = parts.iter().enumerate().filter(|(_, part)| part.0[counter] != 0);
            moved.fold(Step::Still, |step, (dim, part)| {
                let stride = array.layout().and_then(|layout| {
                    let likely = || scop.likely_stride(access.array).map(|_| layout.cell_bytes.into());
                    layout.strides[dim].as_constant().filter(|&bytes| bytes != 0).or_else(likely)
                });
                match (step, stride.and_then(|bytes| i64::try_from(bytes * i128::from(part.0[counter])).ok())) {
                    (Step::Still, Some(bytes)) if dim + 1 == parts.len() => Step::Bytes(bytes),
                    _ => Step::Far,
                }
            })
        };
        let mask = |coefficients: &[i64]| counter_mask(coefficients.iter().positions(|&c| c != 0));
        let profile = AccessProfile {
            array: access.array,
            is_write: matches!(slot, Slot::Write(_)),
            bytes: access.element.bytes,
            steps: (0..depth).map(step).collect(),
            subscripts: parts.iter().map(|part| mask(&part.0)).collect(),
            spread: Vec::new(),
            is_ours: array.is_temporary(),
            is_local: !array.is_temporary() && !array.live_out,
            irregular: parts.iter().filter(|part| !part.2).fold(0, |all, part| all | mask(&part.0)),
        };
        profiles.push((profile, parts.iter().map(|part| part.1).collect()));
    }
    let spread = |own: &AccessProfile, dim: usize| {
        let alike = profiles.iter().filter(|(other, _)| other.array == own.array && other.subscripts == own.subscripts);
        alike.map(|(_, constants)| constants[dim]).unique().count() as i64 - 1
    };
    let with_spread = |(own, _): &(AccessProfile, _)| AccessProfile {
        spread: (0..own.subscripts.len()).map(|dim| spread(own, dim)).collect(),
        ..own.clone()
    };
    Ok(profiles.iter().map(with_spread).collect())
}
