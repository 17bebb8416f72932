//! Finds what keeps an innermost loop from vectors, once LLVM's vectorizer has refused it.

use crate::graph::{reachable, value_operands};
use crate::names;
use crate::rejection::{Advice, Reason, Rejection};
use crate::values::start_and_step;
use itertools::Itertools;
use polly_llvm::{Analyses, Inst, Loop, Note, Opcode, TypeKind, Value};

/// The math functions that glibc's vector library has had from its start.
const IN_LIBMVEC: [&str; 5] = ["exp", "log", "pow", "sin", "cos"];

/// `notes` are the vectorizer's. They tell the kind of obstacle, but name nothing.
pub(super) fn explain(of: Loop, notes: &[Note], analyses: Analyses) -> Rejection {
    let says = |name: &str| notes.iter().any(|note| note.name == name);
    let carried = carried(of);
    let is_float = |phi: &&Inst| matches!(phi.ty().kind(), TypeKind::Float(_));
    let blame_phi = |reason: fn(_) -> Reason, phi: Inst| {
        let mut updates = phi.operands().into_iter().filter_map(Value::as_inst);
        reason(names::variable(phi)).at(updates.find(|next| of.contains(next.block())).unwrap_or(phi))
    };
    let sum = carried.iter().find(is_float).filter(|_| says("CantReorderFPOps"));
    let recurrence = carried.first().filter(|_| says("NonReductionValueUsedOutsideLoop") || says("UnidentifiedPHI"));
    let found = (sum.map(|&phi| blame_phi(Reason::OrderedSum, phi)))
        .or_else(|| recurrence.map(|&phi| blame_phi(Reason::Recurrence, phi)))
        .or_else(|| says("CantIdentifyArrayBounds").then(|| indirect_read(of))?)
        .or_else(|| says("UnsafeDep").then(|| dependence(of))?)
        .or_else(|| scalar_math(of, analyses));
    let refusal = notes.iter().find_map(|note| note.message.strip_prefix("loop not vectorized: ")?.lines().next());
    found.unwrap_or_else(|| refusal.map_or(Reason::NoGainFromVectors, |why| Reason::NotVectorizable(why.into())).into())
}

/// What `value` is computed from within one iteration.
fn inputs(value: Value, of: Loop) -> impl Iterator<Item = Inst> {
    let inside = move |value: Value| value.as_inst().filter(|inst| of.contains(inst.block()));
    let is_carried = |inst: &Inst| inst.opcode() == Opcode::Phi && inst.block() == of.header();
    let operands = |value| inside(value).filter(|inst| !is_carried(inst)).map_or(Vec::new(), value_operands);
    reachable([value], operands).into_iter().filter_map(inside)
}

/// The variables that depend on their own last value, counters aside. Those that are not plain sums come first.
fn carried(of: Loop) -> Vec<Inst> {
    let feeds_itself = |phi: &Inst| phi.operands().into_iter().any(|next| inputs(next, of).contains(phi));
    let is_counter = |phi: &Inst| {
        let is_fixed = |(term, _): &(Value, _)| inputs(*term, of).next().is_none();
        start_and_step(*phi, |block| of.contains(block)).is_some_and(|(_, step)| step.terms.iter().all(is_fixed))
    };
    let is_sum = |phi: &Inst| {
        let users = phi.value().users().into_iter().exactly_one();
        users.is_ok_and(|user| {
            matches!(user.opcode(), Opcode::Add | Opcode::FAdd) && phi.operands().contains(&user.value())
        })
    };
    of.header().phis().into_iter().filter(|phi| feeds_itself(phi) && !is_counter(phi)).sorted_by_key(is_sum).collect()
}

fn accesses(of: Loop, opcode: Opcode) -> Vec<(Inst, Value)> {
    let all = of.instructions().filter(|inst| inst.opcode() == opcode);
    all.filter_map(|access| Some((access, access.pointer_operand()?))).collect()
}

fn indirect_read(of: Loop) -> Option<Rejection> {
    let is_data = |(_, address): &(Inst, Value)| inputs(*address, of).any(|input| input.opcode() == Opcode::Load);
    let (load, _) = accesses(of, Opcode::Load).into_iter().find(is_data)?;
    Some(Rejection::of_indirect_read(load, accesses(of, Opcode::Store).first()?.0))
}

fn dependence(of: Loop) -> Option<Rejection> {
    let stores = accesses(of, Opcode::Store);
    let all = [accesses(of, Opcode::Load), stores.clone()].concat();
    let is_shared = |(_, own): &&(Inst, Value)| {
        all.iter().any(|(_, other)| other != own && other.underlying_object() == own.underlying_object())
    };
    let &(store, _) = stores.iter().find(is_shared).or(stores.first())?;
    Some(Reason::Dependence(names::array(store)).at(store))
}

/// A call that stays one call for each cell.
pub fn scalar_math(of: Loop, analyses: Analyses) -> Option<Rejection> {
    let function = of.header().function();
    let blame = |call: Inst| {
        let intrinsic = call.intrinsic_name().and_then(|name| name.strip_prefix("llvm.").map(str::to_owned));
        let name = match intrinsic {
            Some(name) => Some(name).filter(|name| IN_LIBMVEC.contains(&name.as_str()))?,
            None => analyses.library_function(function, call)?,
        };
        let is_among = |names: &[&str]| names.iter().any(|base| matches!(name.strip_prefix(base), Some("" | "f")));
        let advice = is_among(&IN_LIBMVEC).then_some(Advice::VectorLibrary);
        let advice = advice.or(is_among(&["sqrt"]).then_some(Advice::NoErrno));
        Some(Reason::ScalarMath(name, advice).at(call))
    };
    calls(of).filter(|&call| !analyses.has_vector_routine(call)).find_map(blame)
}

/// Whether the loop calls a function that a vector library will compute, once LLVM has looked it up there.
pub fn has_vector_math(of: Loop, analyses: Analyses) -> bool {
    calls(of).any(|call| analyses.has_vector_routine(call))
}

fn calls(of: Loop) -> impl Iterator<Item = Inst> {
    of.instructions().filter(|inst| inst.opcode() == Opcode::Call)
}
