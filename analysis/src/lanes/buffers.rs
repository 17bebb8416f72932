//! Memory that gets one copy for each lane, interleaved so that the lanes' cells make a vector.
//!
//! ```text
//! row of lane 0: a0 a1 a2 ..          buffer: a0 b0 | a1 b1 | a2 b2 | ..
//! row of lane 1: b0 b1 b2 ..    =>
//! ```
//!
//! A *private* buffer stands for scratch space that every iteration fills before it reads. A *stage* holds rows of an
//! array, and is filled and written back by transposing them. For rows that one loop walks through once, it holds only
//! a *window* of some iterations.

use super::access::Access;
use super::coverage::{covered, within};
use super::forms::*;
use super::nest::Nest;
use itertools::Itertools;
use polly_llvm::{Inst, Opcode, Value};

/// Rows are transposed in squares with sides of this many bytes.
pub const TILE_BYTES: i64 = 16;
/// The iterations in a window. It stays in the first cache, and its moves overlap the work around them.
pub const WINDOW: i64 = 32;
/// A counter with a greater stride moves from row to row, and accesses further apart are in different rows.
const MAX_GAP: i128 = 256;

/// One buffer. The cell of lane `l` at `offset` is at `(offset - span.start) * lanes + l * bytes`.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// The accesses that go to it.
    pub members: Vec<Inst>,
    /// The pointer that their offsets are from.
    pub base: Value,
    /// The size of a cell.
    pub bytes: i64,
    /// The offsets that it stands for. Its length is fixed.
    pub span: Span,
    /// For a stage, the loop at the start of whose iterations it is filled.
    pub scope: Option<usize>,
    /// It is filled for [`WINDOW`] iterations at a time.
    pub is_window: bool,
    /// What is read into a stage.
    pub filled: Option<Span>,
    /// What goes back to memory: after each iteration of the scope, or from the very last lane.
    pub written: Vec<Span>,
}

fn is_marker(inst: Inst, name: &str, slot: Value) -> bool {
    inst.intrinsic_name().is_some_and(|own| own == name) && inst.arguments().last() == Some(&slot)
}

/// Whether the members' local array begins and ends its life within an iteration.
fn is_scoped(members: &[&Access], nest: &Nest) -> bool {
    let (body, slot) = (&nest.body, members[0].base);
    let markers =
        |name| slot.users().into_iter().filter(move |&user| body.contains(user) && is_marker(user, name, slot));
    let last = members.iter().map(|access| body.position(access.inst)).max();
    let begins = |access: &&Access| markers("llvm.lifetime.start").any(|start| body.dominates(start, access.inst));
    members.iter().all(begins) && markers("llvm.lifetime.end").any(|end| Some(body.position(end)) > last)
}

/// Whether nothing outside the loop reads what `pointer` points into.
fn is_unseen(pointer: Value, members: &[&Access]) -> bool {
    pointer.users().into_iter().all(|user| match user.opcode() {
        Opcode::GetElementPtr => is_unseen(user.value(), members),
        _ if user.pointer_operand() == Some(pointer) => {
            members.iter().any(|access| access.inst == user && access.value() != pointer)
        }
        _ => user.intrinsic_name().is_some_and(|name| name.starts_with("llvm.lifetime")),
    })
}

/// What must not be negative for `read` to see only what its own iteration of the lane loop has written.
fn sees_own_writes(read: &Access, writes: &[&Access], nest: &Nest) -> Option<Vec<Form>> {
    const MAX_LAG: i128 = 4;
    let body = &nest.body;
    if writes.iter().any(|write| write.is_at(read) && body.dominates(write.inst, read.inst)) {
        return Some(Vec::new());
    }
    let (home, levels) = (body.cycle_of(read.inst), body.around(read.inst.block()).collect_vec());
    // A recurrence reads what it wrote a few iterations ago, so only its first iterations need earlier stores.
    let stride = read.stride(home).and_then(|stride| stride.as_constant()).filter(|&stride| home > 0 && stride != 0);
    let lag = |write: &&Access| {
        let (ahead, stride) = (write.offset.minus(&read.offset).as_constant()?, stride?);
        let is_beside = write.is_certain && body.cycle_of(write.inst) == home;
        Some(ahead / stride).filter(|lag| is_beside && ahead % stride == 0 && (1..=MAX_LAG).contains(lag))
    };
    let offsets = match writes.iter().filter_map(lag).min() {
        Some(lag) => (0..lag).map(|at| replaced(&read.offset, Atom::Counter(home), &number(at))).collect(),
        None => vec![read.offset.clone()],
    };
    let mut cover = Vec::new();
    for &level in levels.iter().rev() {
        let is_finished = |write: &&Access| {
            let shared = body.around(write.inst.block()).find(|cycle| levels.contains(cycle));
            shared == Some(level) && body.position(write.inst) < body.position(read.inst)
        };
        cover.extend(covered(writes.iter().copied().filter(is_finished), level, nest));
    }
    let cell = |offset: Form| Span { end: offset.plus(&number(read.bytes)), start: offset };
    all_of(offsets.into_iter().map(|offset| within(&cell(offset), &cover, nest)))
}

fn all_of(needs: impl Iterator<Item = Option<Vec<Form>>>) -> Option<Vec<Form>> {
    needs.collect::<Option<Vec<_>>>().map(|lists| lists.concat())
}

fn lies_in(access: &Access, cover: &[Span], nest: &Nest) -> Option<Vec<Form>> {
    within(&Span { start: access.offset.clone(), end: access.offset.plus(&number(access.bytes)) }, cover, nest)
}

/// The shortest span around `spans`, by likely sizes, and what must not be negative for it to be that.
fn likely_hull(spans: &[Span], nest: &Nest) -> Option<(Span, Vec<Form>)> {
    let by_size = |a: &&Form, b: &&Form| nest.symbols.sample(&a.minus(b)).total_cmp(&0.0);
    let start = spans.iter().map(|span| &span.start).min_by(by_size)?.clone();
    let hull = Span { start, end: spans.iter().map(|span| &span.end).max_by(by_size)?.clone() };
    let needs = all_of(spans.iter().map(|span| within(span, std::slice::from_ref(&hull), nest)))?;
    is_fixed(&hull.length()).then_some((hull, needs))
}

fn are_whole_cells(members: &[&Access], start: &Form) -> bool {
    let bytes = members[0].bytes;
    members.iter().all(|access| access.bytes == bytes && access.offset.minus(start).content() % i128::from(bytes) == 0)
}

/// A private buffer for all the accesses to one base, with what must not be negative.
pub(super) fn private(members: &[&Access], nest: &Nest) -> Option<(Buffer, Vec<Form>)> {
    let &Access { base, bytes, .. } = members[0];
    let (writes, reads): (Vec<&Access>, Vec<&Access>) = members.iter().partition(|access| access.is_write());
    let local = base.allocated_bytes().zip(base.as_inst()).filter(|(_, slot)| i64::from(slot.alignment()) >= bytes);
    let buffer = |span, written| {
        let members = members.iter().map(|access| access.inst).collect();
        Buffer { members, base, bytes, span, scope: None, is_window: false, filled: None, written }
    };
    let is_aligned = |access: &&Access| access.bytes == bytes && i64::from(access.inst.alignment()) >= bytes;
    let whole =
        local.filter(|_| members.iter().all(is_aligned)).map(|(size, _)| Span { start: number(0), end: number(size) });
    if let Some(whole) = whole.clone().filter(|_| !writes.is_empty() && is_scoped(members, nest)) {
        return Some((buffer(whole, Vec::new()), Vec::new()));
    }
    if writes.is_empty() || writes.iter().any(|write| write.offset.atoms().contains(&LANE) || !is_fixed(&write.origin))
    {
        return None;
    }
    let mut needs = all_of(reads.iter().map(|read| sees_own_writes(read, &writes, nest)))?;
    if let Some(whole) = whole.filter(|_| is_unseen(base, members)) {
        return Some((buffer(whole, Vec::new()), needs));
    }
    // Every iteration writes the same cells, so the last one's are the result.
    let written = covered(writes.iter().copied(), 0, nest);
    let (span, more) = likely_hull(&written, nest).filter(|(span, _)| are_whole_cells(members, &span.start))?;
    needs.extend(more.into_iter().chain(all_of(writes.iter().map(|write| lies_in(write, &written, nest)))?));
    let is_steady = written.iter().all(|span| is_fixed(&span.start) && is_fixed(&span.end));
    is_steady.then(|| (buffer(span, written), needs))
}

/// The innermost loop that moves `access` to another row, and what it touches in one iteration of that.
fn row(access: &Access, nest: &Nest) -> Option<(usize, Span)> {
    let apart = nest.symbols.sample(&access.stride(0)?).abs();
    let stays = |&cycle: &usize| {
        let Some(stride) = access.stride(cycle) else { return false };
        let is_short = stride.as_constant().is_some_and(|bytes| bytes.abs() <= MAX_GAP && (bytes.abs() as f64) < apart);
        let is_even = nest.symbols.trips[cycle].as_ref().is_some_and(|trip| is_fixed(&trip.last));
        cycle > 0 && (stride.is_zero() || (is_short && is_even))
    };
    let scope = nest.body.around(access.inst.block()).find(|cycle| !stays(cycle))?;
    let span = nest.symbols.span(&access.offset, access.bytes, &nest.inside(scope), &mut Vec::new())?;
    (apart > access.bytes as f64).then_some((scope, span))
}

/// Sorts accesses by the rows that they are in.
pub(super) fn rows<'a>(
    accesses: impl Iterator<Item = &'a Access>,
    nest: &Nest,
) -> Vec<(usize, Vec<(&'a Access, Span)>)> {
    let mut found: Vec<(usize, Vec<(&Access, Span)>)> = Vec::new();
    for (access, (scope, span)) in accesses.filter_map(|access| Some((access, row(access, nest)?))) {
        // Each lane has its own part of a row that is shared out, as the fields of a cell are.
        let apart = nest.symbols.sample(&access.stride(0).unwrap_or_default()).abs();
        let is_close = |(a, b): (&Form, &Form)| a.minus(b).as_constant().is_some_and(|gap| gap.abs() <= MAX_GAP);
        let is_near = |(other, own): &(&Access, Span)| {
            (other.base, other.bytes) == (access.base, access.bytes)
                && [&span.start, &span.end].into_iter().cartesian_product([&own.start, &own.end]).any(is_close)
                && nest.symbols.sample(&span.start.minus(&own.start)).abs() < apart
        };
        let is_same = |(own, members): &mut (usize, Vec<_>)| *own == scope && members.iter().any(is_near);
        let near = found.extract_if(.., is_same).flat_map(|(_, members)| members).collect_vec();
        found.push((scope, near.into_iter().chain([(access, span)]).collect()));
    }
    found
}

/// A stage for the accesses of one row, with what must not be negative.
pub(super) fn stage(scope: usize, row: &[(&Access, Span)], nest: &Nest) -> Option<(Buffer, Vec<Form>)> {
    let members = row.iter().map(|(access, _)| *access).collect_vec();
    let spans = |keep: fn(&Access) -> bool| {
        row.iter().filter(|(access, _)| keep(access)).map(|(_, span)| span.clone()).collect_vec()
    };
    // What lies between two cells that are certain to be touched is part of the same object.
    let (span, mut needs) = likely_hull(&spans(|access| access.is_certain), nest)?;
    needs.extend(all_of(members.iter().map(|access| lies_in(access, std::slice::from_ref(&span), nest)))?);
    let (writes, reads): (Vec<&Access>, Vec<&Access>) = members.iter().partition(|access| access.is_write());
    let written = covered(writes.iter().copied(), scope, nest);
    needs.extend(all_of(writes.iter().map(|write| lies_in(write, &written, nest)))?);
    let filled = (!reads.is_empty()).then(|| span.clone());
    let is_tiled = |span: &Span| is_fixed(&span.length());
    let &Access { base, bytes, .. } = members[0];
    (are_whole_cells(&members, &span.start) && written.iter().all(is_tiled) && bytes > 1).then(|| {
        let members = members.iter().map(|access| access.inst).collect();
        (Buffer { members, base, bytes, span, scope: Some(scope), is_window: false, filled, written }, needs)
    })
}

/// A window for those accesses of a row that are in a loop, if that is one loop directly inside `scope`.
pub(super) fn window(scope: usize, row: &[(&Access, Span)], nest: &Nest) -> Option<Buffer> {
    let members =
        row.iter().map(|(access, _)| *access).filter(|access| nest.body.cycle_of(access.inst) != scope).collect_vec();
    let cycle = members.iter().map(|access| nest.body.cycle_of(access.inst)).all_equal_value().ok()?;
    let (first, counter) = (members[0], Atom::Counter(cycle));
    let (step, last) = (first.stride(cycle)?.as_constant()?, &nest.symbols.trips[cycle].as_ref()?.last);
    let is_long = last.as_constant().is_none_or(|last| last >= (2 * WINDOW).into()) && (1..=64).contains(&step.abs());
    (is_long && nest.body.cycles[cycle].outer == Some(scope) && are_whole_cells(&members, &first.offset))
        .then_some(())?;
    // The bytes of one iteration, counted from the first member.
    let bytes = |keep: fn(&Access) -> bool| {
        let gaps =
            members.iter().filter(|access| keep(access)).map(|access| access.offset.minus(&first.offset).as_constant());
        let (low, high) = gaps.collect::<Option<Vec<_>>>()?.into_iter().minmax().into_option()?;
        Some((low, high + i128::from(first.bytes)))
    };
    let all = bytes(|_| true)
        .filter(|&all| Some(all) == bytes(|access| access.is_certain) && step % i128::from(first.bytes) == 0)?;
    let over = |(low, high): (i128, i128), length: &Form| {
        let start = replaced(&first.offset, counter, &Form::atom(Atom::WindowStart(cycle)));
        let [down, up] = [step.min(0), step.max(0)].map(|step| length.minus(&number(1)).scale(step));
        Span { start: start.plus(&down).plus(&number(low)), end: start.plus(&up).plus(&number(high)) }
    };
    let (length, reads, writes) =
        (Form::atom(Atom::WindowLength(cycle)), bytes(|access| !access.is_write()), bytes(Access::is_write));
    let cover = covered(members.iter().copied().filter(|access| access.is_write()), cycle, nest);
    let is_dense = |(low, high): (i128, i128)| {
        high - low == step.abs() && cover.iter().any(|span| span.length() == number(step.abs()))
    };
    writes.is_none_or(is_dense).then_some(())?;
    let filled = reads.map(|reads| match writes {
        // A recurrence finds all but its first cells in the window.
        Some((low, _)) if step > 0 && reads.1 <= low => over((reads.0, low), &number(1)),
        Some((_, high)) if step < 0 && reads.0 >= high => over((high, reads.1), &number(1)),
        _ => over(all, &length),
    });
    Some(Buffer {
        members: members.iter().map(|access| access.inst).collect(),
        base: first.base,
        bytes: first.bytes,
        span: over(all, &number(WINDOW)),
        scope: Some(cycle),
        is_window: true,
        filled,
        written: writes.map(|writes| over(writes, &length)).into_iter().collect(),
    })
    .filter(|buffer| buffer.bytes > 1)
}
