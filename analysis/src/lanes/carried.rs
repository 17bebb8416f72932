//! What one iteration of the lane loop hands to the next, other than its counters.
//!
//! A *record*, such as the least value so far and its index, seldom changes. A group takes it to stay as it is, and
//! is run again by the scalar loop if it does not. A *delay* is the value that the lane before has computed. A *sum* whose order does not matter is kept in each lane. Anything else makes the instructions that depend on it *serial*:
//! they run lane by lane at the end of the group.

use super::body::Table;
use super::dependences::Dependences;
use super::nest::Nest;
use super::pairs::Relation;
use super::refusal::Refusal;
use crate::graph::{Visited, reachable, value_operands};
use crate::model::{may_raise, reducer};
use itertools::Itertools;
use polly_llvm::{Inst, Opcode, Value};

/// The ways in which a loop's iterations depend on each other. With records there is nothing else.
#[derive(Clone, Debug, Default)]
pub struct Carried {
    /// Phis of the header.
    pub records: Vec<Inst>,
    /// Phis of the header, whose next values are computed before they are used.
    pub delays: Vec<Inst>,
    /// Phis of the header, each with the name of its operation.
    pub sums: Table<Inst, &'static str>,
    /// In the body's order, with the header's phis.
    pub serial: Visited<Inst>,
}

fn is_extreme(inst: Inst) -> bool {
    const NAMES: [&str; 8] = ["smin", "smax", "umin", "umax", "minnum", "maxnum", "minimum", "maximum"];
    inst.intrinsic_name().is_some_and(|name| NAMES.contains(&name.trim_start_matches("llvm.")))
}

/// Whether `phis` are only compared and chosen from, and stale values of them can do no harm.
fn are_records(phis: &[Inst], nest: &Nest) -> bool {
    use Opcode::*;
    let body = &nest.body;
    let users = |inst: Inst| inst.value().users().into_iter().filter(|&user| body.contains(user));
    let affected = reachable(phis.iter().copied(), users);
    let chooses = |inst: &Inst| match inst.opcode() {
        And | Or | Xor => inst.ty() == inst.ty().context().int(1),
        opcode => matches!(opcode, Phi | Select | ICmp | FCmp | Br | FPExt | SExt | ZExt) || is_extreme(*inst),
    };
    let is_compared = |inst: &Inst| matches!(inst.opcode(), ICmp | FCmp) || is_extreme(*inst);
    let may_stay = |phi: &Inst| {
        let choices = |inst: Inst| match inst.opcode() {
            Phi if inst.block() == phi.block() => Vec::new(),
            Phi | Select => inst.operands(),
            _ if is_extreme(inst) => inst.arguments(),
            _ => Vec::new(),
        };
        let next = body.next(*phi).as_inst().filter(|&inst| body.contains(inst));
        reachable(next, |inst| {
            choices(inst).into_iter().filter_map(|value| value.as_inst()).filter(|&inst| body.contains(inst))
        })
        .contains(phi)
    };
    let has_stale_branch = affected.iter().any(|inst| inst.opcode() == Br);
    let is_harmless = |inst: Inst| {
        nest.invariants.certain.contains(&inst.block())
            || matches!(inst.opcode(), Phi | Br)
            || (inst.is_speculatable() && !may_raise(inst))
    };
    body.cycles.len() == 1
        && affected.iter().all(chooses)
        && affected.iter().any(is_compared)
        && phis.iter().all(may_stay)
        && (!has_stale_branch || body.instructions().all(is_harmless))
}

/// The operation by which `phi` only gathers values, in any order.
fn sum_family(phi: Inst, nest: &Nest) -> Option<&'static str> {
    let body = &nest.body;
    let running = reachable([phi], |inst| inst.value().users().into_iter().filter(|&user| body.contains(user)));
    let is_running = |value: &Value| value.as_inst().is_some_and(|inst| running.contains(&inst));
    let mut families = Vec::new();
    for &inst in running.iter().skip(1) {
        let used = value_operands(inst).iter().positions(is_running).fold(0u64, |all, at| all | 1 << at.min(63));
        match inst.opcode() {
            Opcode::Phi => (inst.block() != phi.block() && inst.operands().iter().all(is_running)).then_some(())?,
            Opcode::Select => (used == 0b110).then_some(())?,
            _ => families.push(
                reducer(inst)
                    .filter(|how| used.count_ones() == 1 && used & u64::from(how.running_operands) != 0)?
                    .family,
            ),
        }
    }
    let is_number = phi.ty() != phi.ty().context().int(1) && is_running(&body.next(phi));
    families.into_iter().all_equal_value().ok().filter(|family| is_number && !family.ends_with("mul"))
}

/// Whether every lane has the next value of `phi` before any needs the present one.
fn is_delay(phi: Inst, nest: &Nest) -> bool {
    let body = &nest.body;
    let Some(next) = body.next(phi).as_inst().filter(|_| nest.delays(phi)) else { return false };
    let is_early = next.opcode() != Opcode::Phi || next.block() != phi.block();
    let comes_later = |user: Inst| match user.opcode() {
        _ if !body.contains(user) => true,
        Opcode::Phi if user.block() == phi.block() => false,
        Opcode::Phi => user
            .incoming()
            .iter()
            .filter(|(value, _)| *value == phi.value())
            .filter_map(|(_, from)| from.terminator())
            .all(|end| body.dominates(next, end)),
        _ => body.dominates(next, user),
    };
    let is_whole =
        body.ancestors(next.block()).all(|block| body.blocks[&block].follows && body.blocks[&block].cycle == 0);
    is_early && is_whole && !nest.invariants.hoisted.contains(&next) && phi.value().users().into_iter().all(comes_later)
}

impl Carried {
    pub(super) fn new(nest: &Nest, dependences: &Dependences) -> Result<Carried, Refusal> {
        let body = &nest.body;
        let phis = body.cycles[0]
            .header
            .phis()
            .into_iter()
            .filter(|phi| !nest.inductions.contains_key(phi) && !nest.cursors.contains_key(phi))
            .collect_vec();
        let conflicts = dependences.relations.iter().filter(|(_, relation)| **relation == Relation::Conflict);
        let conflicts = conflicts.flat_map(|(&(a, b), _)| [a, b]).collect_vec();
        let mut sums: Table<Inst, _> = phis.iter().filter_map(|&phi| Some((phi, sum_family(phi, nest)?))).collect();
        if conflicts.is_empty() && sums.len() < phis.len() && are_records(&phis, nest) {
            return Ok(Carried { records: phis, ..Carried::default() });
        }
        let later = dependences.relations.keys().copied().into_group_map();
        let mut delays = phis.iter().copied().filter(|&phi| is_delay(phi, nest)).collect_vec();
        let starts =
            phis.iter().filter(|phi| !sums.contains_key(*phi) && !delays.contains(phi)).chain(&conflicts).copied();
        let tied = reachable(starts, |inst| {
            let users = inst.value().users().into_iter().filter(|&user| body.contains(user));
            users.chain(later.get(&inst).into_iter().flatten().copied())
        });
        // A sum or a delay of serial values is serial too.
        sums.retain(|phi, _| !tied.contains(phi));
        delays.retain(|phi| !tied.contains(phi));
        let can_wait = |inst: &Inst| {
            body.cycle_of(*inst) == 0
                && !nest.is_packed(*inst)
                && !inst.is_terminator()
                && !body.sets_errno(*inst)
                && !nest.invariants.hoisted.contains(inst)
                && !dependences.tests.watches.contains_key(inst)
                && !dependences.private.iter().any(|buffer| buffer.members.contains(inst))
        };
        let serial = body.instructions().filter(|&inst| tied.contains(&inst) && !body.is_ignored(inst)).collect();
        tied.iter()
            .all(can_wait)
            .then_some(Carried { records: Vec::new(), delays, sums, serial })
            .ok_or(Refusal::Dependent)
    }
}
