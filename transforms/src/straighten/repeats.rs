//! Finds the loops whose body is several copies of one, each a cell further along than the one before.

use super::counted::Counted;
use itertools::Itertools;
use polly_analysis::fusion::mul_add;
use polly_analysis::graph::value_operands;
use polly_analysis::lanes::{Table, incoming};
use polly_llvm::{AliasTags, Analyses, Inst, Opcode, TypeKind, Value};

const MAX_DEPTH: usize = 24;
const MAX_COUNT: i64 = 64;

pub(super) struct Repeats {
    pub count: i64,
    /// The accesses of the first copy that move, each with its size.
    pub moving: Table<Inst, i64>,
    /// The stores of the other copies.
    pub repeated: Vec<Inst>,
    /// For each integer sum or extreme: its phi, its last operation, and what the first copy adds to it.
    pub sums: Vec<(Inst, Inst, Value)>,
}

/// An address as multiples of counters and of values from outside the loop.
#[derive(Clone, Default)]
struct Address {
    terms: Table<Value, i64>,
    constant: i64,
}

impl Address {
    fn add(&mut self, value: Value, scale: i64, counted: &Counted, depth: usize) -> Option<()> {
        let mut add = |value, factor: i64| self.add(value, scale.checked_mul(factor)?, counted, depth.checked_sub(1)?);
        let Some(inst) = counted.inside(value).filter(|inst| !counted.steps.contains_key(inst)) else {
            let sum =
                if value.as_const_int().is_some() { &mut self.constant } else { self.terms.entry(value).or_default() };
            *sum = sum.checked_add(scale.checked_mul(value.as_const_int().unwrap_or(1).try_into().ok()?)?)?;
            return matches!(value.ty().kind(), TypeKind::Int(64) | TypeKind::Pointer { .. }).then_some(());
        };
        let constant = || i64::try_from(inst.operand(1).as_const_int()?).ok();
        match inst.opcode() {
            Opcode::GetElementPtr => {
                let parts = value.gep_parts(counted.latch.function().module())?;
                let whole = [(parts.base, 1), (value.ty().context().int(64).const_int(1), parts.constant)];
                parts.terms.into_iter().chain(whole).try_for_each(|(part, factor)| add(part, factor))
            }
            _ if value.ty().kind() != TypeKind::Int(64) => None,
            Opcode::Or if !inst.is_disjoint() => None,
            Opcode::Add | Opcode::Or => add(inst.operand(0), 1).and(add(inst.operand(1), 1)),
            Opcode::Mul => add(inst.operand(0), constant()?),
            Opcode::Shl => add(inst.operand(0), 2i64.checked_pow(constant()?.try_into().ok()?)?),
            _ => None,
        }
    }
}

/// A load or a store.
struct Cell {
    address: Address,
    bytes: i64,
    /// From one iteration to the next.
    stride: i64,
}

struct Matcher<'a> {
    counted: &'a Counted,
    analyses: Analyses,
    cells: Table<Inst, Cell>,
    /// What stands for an instruction of the first copy in a later one.
    counterparts: Table<(Inst, i64), Inst>,
}

impl Matcher<'_> {
    /// Whether copy number `copy` computes `other` as the first computes `first`.
    fn matches(&mut self, first: Value, other: Value, copy: i64, depth: usize) -> bool {
        let (Some(a), Some(b)) = (self.counted.inside(first), self.counted.inside(other)) else {
            return first == other;
        };
        if let Some(&known) = self.counterparts.get(&(a, copy)) {
            return known == b;
        }
        let kind = |inst: Inst| {
            let licence = (inst.allows_reassoc(), inst.allows_contract());
            (inst.opcode(), inst.ty(), inst.int_predicate(), inst.float_predicate(), inst.callee(), licence)
        };
        if depth > MAX_DEPTH || kind(a) != kind(b) || a.opcode() == Opcode::Phi {
            return false;
        }
        let [(own_form, own), (form, operands)] = [a, b].map(|inst| match mul_add(inst, self.analyses) {
            Some((form, operands)) => (Some(form), operands.to_vec()),
            None if inst.opcode() == Opcode::Load => (None, Vec::new()),
            None if inst.opcode() == Opcode::Store => (None, vec![inst.operand(0)]),
            None => (None, value_operands(inst)),
        });
        let is_placed = match (self.cells.get(&a), self.cells.get(&b)) {
            (Some(a), Some(b)) => {
                let distance = if a.stride == 0 { 0 } else { copy * a.bytes };
                a.address.terms == b.address.terms
                    && b.address.constant.checked_sub(a.address.constant) == Some(distance)
            }
            _ => a.is_speculatable() || a.opcode() == Opcode::FDiv,
        };
        let commutes = form.is_some() || {
            use Opcode::*;
            matches!(a.opcode(), Add | Mul | And | Or | Xor | FAdd | FMul)
        };
        let known = self.counterparts.len();
        let mut fits = |swaps: bool| {
            self.counterparts.truncate(known);
            let place = |at: usize| if swaps && at < 2 { 1 - at } else { at };
            (0..own.len()).all(|at| self.matches(own[at], operands[place(at)], copy, depth + 1))
        };
        let is_alike = is_placed && own_form == form && (fits(false) || (commutes && depth < 8 && fits(true)));
        self.counterparts.extend(is_alike.then_some(((a, copy), b)));
        is_alike
    }

    /// The constant part of an address that `value` is computed from, or stored to.
    fn place(&self, value: Value) -> Option<i64> {
        let inst = self.counted.inside(value).filter(|inst| inst.opcode() != Opcode::Phi)?;
        match self.cells.get(&inst) {
            Some(cell) => (cell.stride != 0).then_some(cell.address.constant),
            None => value_operands(inst).into_iter().filter_map(|operand| self.place(operand)).next(),
        }
    }

    /// Returns the first of `roots`, if they are one for each of `count` copies.
    fn first_of(&mut self, roots: Vec<Value>, count: i64) -> Option<Value> {
        let roots = roots.into_iter().sorted_by_cached_key(|&root| self.place(root)).collect_vec();
        let all_match = roots.len() as i64 == count
            && roots.iter().zip(0..).all(|(&root, copy)| self.matches(roots[0], root, copy, 0));
        all_match.then(|| roots[0])
    }

    /// Whether accesses that may meet have the order that running the copies in turn gives them.
    fn keeps_order(&self) -> bool {
        let position = |inst: &Inst| self.cells.get_index_of(inst);
        let made = self.counterparts.iter().filter(|((first, _), _)| self.cells.contains_key(first));
        let made = made.map(|(&(first, copy), &inst)| ((copy, position(&first)), inst)).collect_vec();
        made.iter().tuple_combinations().all(|(&(a_turn, a), &(b_turn, b))| {
            let (x, y) = (&self.cells[&a], &self.cells[&b]);
            let may_meet = || match x.address.terms == y.address.terms {
                true => (1 - x.bytes..y.bytes).contains(&x.address.constant.saturating_sub(y.address.constant)),
                false => {
                    let [a, b] = [a, b].map(|inst| (inst.pointer_operand().expect("it is an access"), inst));
                    self.analyses.may_alias(a.1.block().function(), a, b, AliasTags { scopes: false, types: false })
                }
            };
            (a.opcode() == Opcode::Load && b.opcode() == Opcode::Load)
                || (a_turn < b_turn) == (position(&a) < position(&b))
                || !may_meet()
        })
    }
}

/// What an integer sum or extreme gathers in one iteration, whose order does not matter.
fn summands(phi: Inst, last: Inst, counted: &Counted) -> Option<Vec<Value>> {
    let is_extreme =
        matches!(last.intrinsic_name().as_deref(), Some("llvm.smin" | "llvm.smax" | "llvm.umin" | "llvm.umax"));
    (is_extreme || matches!(last.opcode(), Opcode::Add | Opcode::And | Opcode::Or | Opcode::Xor)).then_some(())?;
    let (mut open, mut leaves) = (value_operands(last), Vec::new());
    while let Some(value) = open.pop() {
        let is_link =
            |inst: &Inst| (inst.opcode(), inst.callee()) == (last.opcode(), last.callee()) && value.users().len() == 1;
        match counted.inside(value).filter(is_link) {
            Some(link) => open.extend(value_operands(link)),
            None => leaves.push(value),
        }
    }
    leaves.remove(leaves.iter().position(|&leaf| leaf == phi.value())?);
    Some(leaves)
}

pub(super) fn find(counted: &Counted, analyses: Analyses) -> Option<Repeats> {
    let (body, module) = (counted.latch.instructions(), counted.latch.function().module());
    let cell = |inst: Inst| {
        let mut address = Address::default();
        address.add(inst.pointer_operand()?, 1, counted, MAX_DEPTH)?;
        let ty = if inst.opcode() == Opcode::Store { inst.operand(0).ty() } else { inst.ty() };
        let step = |value: &Value| value.as_inst().and_then(|phi| counted.steps.get(&phi)).copied().unwrap_or(0);
        let stride = address
            .terms
            .iter()
            .try_fold(0i64, |sum, (value, scale)| sum.checked_add(step(value).checked_mul(*scale)?))?;
        let cell = Cell { address, bytes: module.store_size(ty) as i64, stride };
        matches!(ty.kind(), TypeKind::Int(8 | 16 | 32 | 64) | TypeKind::Float(32 | 64)).then_some((inst, cell))
    };
    let accesses = body.iter().filter(|inst| inst.may_read_memory() || inst.may_write_memory());
    let cells: Table<_, _> =
        accesses.map(|&inst| cell(inst)).collect::<Option<_>>().filter(|_| counted.of.blocks().len() == 1)?;
    let moving = || cells.iter().filter(|(_, cell)| cell.stride != 0);
    let copies = moving().map(|(_, cell)| (cell.stride % cell.bytes == 0).then_some(cell.stride / cell.bytes));
    let count = copies.into_iter().all_equal_value().ok()?.filter(|count| (2..=MAX_COUNT).contains(count))?;
    let is_result = |inst: &Inst| inst.value().users().iter().any(|user| user.block() != counted.latch);
    let lasts = counted.carried().into_iter().map(|phi| Some((phi, counted.inside(incoming(phi, counted.latch))?)));
    let lasts: Vec<(Inst, Inst)> = lasts.collect::<Option<_>>()?;
    let is_known = |inst: &Inst| counted.is_linear(inst.value()) || lasts.iter().any(|(_, last)| last == inst);
    body.iter().filter(|inst| is_result(inst)).all(is_known).then_some(())?;

    let mut arrays: Vec<Vec<Inst>> = Vec::new();
    for (&store, cell) in cells.iter().filter(|(inst, _)| inst.opcode() == Opcode::Store) {
        (cell.stride != 0).then_some(())?;
        match arrays.iter_mut().find(|known| cells[&known[0]].address.terms == cell.address.terms) {
            Some(known) => known.push(store),
            None => arrays.push(vec![store]),
        }
    }
    let mut matcher = Matcher { counted, analyses, cells, counterparts: Table::default() };
    let mut repeated = Vec::new();
    for stores in arrays {
        let first = matcher.first_of(stores.iter().map(|store| store.value()).collect(), count)?;
        repeated.extend(stores.into_iter().filter(|store| store.value() != first));
    }
    let sum = |(phi, last)| Some((phi, last, matcher.first_of(summands(phi, last, counted)?, count)?));
    let sums: Vec<_> = lasts.into_iter().map(sum).collect::<Option<_>>()?;
    let moving =
        matcher.cells.iter().filter(|(inst, cell)| cell.stride != 0 && matcher.counterparts.contains_key(&(**inst, 0)));
    let moving: Table<_, _> = moving.map(|(&inst, cell)| (inst, cell.bytes)).collect();
    (!moving.is_empty() && matcher.keeps_order()).then_some(Repeats { count, moving, repeated, sums })
}
