//! Finding loops by what the source calls them.

use std::path::{Component, Path};

use itertools::Itertools;
use polly_llvm::{Analyses, Function, Inst, Location, Loop, Opcode, Value};

/// Whether one path is the end of the other.
pub fn is_same_file(file: &str, wanted: &str) -> bool {
    let names = |path| Path::new(path).components().rev().take_while(|part| matches!(part, Component::Normal(_)));
    names(file).next().is_some()
        && names(wanted).next().is_some()
        && names(file).zip(names(wanted)).all(|(a, b)| a == b)
}

pub fn is_in_file(location: Location, wanted: &str) -> bool {
    is_same_file(&location.file(), wanted)
}

/// The loops directly inside `parent`, or the outermost ones, in the order in which the front end wrote them.
pub fn children(function: Function, analyses: Analyses, parent: Option<Loop>) -> Vec<Loop> {
    let mut loops = parent.map_or_else(|| analyses.loops(function).top_level(), Loop::sub_loops);
    let blocks = function.blocks();
    loops.sort_by_cached_key(|each| blocks.iter().position(|&block| block == each.header()));
    loops
}

pub fn at_position(function: Function, analyses: Analyses, path: &[u32]) -> Option<Loop> {
    path.iter().try_fold(None, |parent, &index| {
        children(function, analyses, parent).get(index as usize - 1).copied().map(Some)
    })?
}

/// The path for which [`at_position`] gives this loop.
pub fn position(of: Loop, analyses: Analyses) -> Vec<u32> {
    let index = |each: Loop| {
        let siblings = children(of.header().function(), analyses, each.parent());
        siblings.into_iter().take_while(|&sibling| sibling != each).count() as u32 + 1
    };
    std::iter::successors(Some(of), |inner| inner.parent()).map(index).collect_vec().into_iter().rev().collect()
}

/// The outermost of the loops that start on a line.
pub fn on_line(function: Function, analyses: Analyses, file: &str, line: u32) -> Vec<Loop> {
    let starts = |each: Loop| each.location().is_some_and(|at| at.line() == line && is_in_file(at, file));
    analyses
        .loops(function)
        .all()
        .into_iter()
        .filter(|&each| starts(each) && !each.parent().is_some_and(starts))
        .collect()
}

/// The source variables that a loop steps, as far as debug info tells.
pub fn variables(of: Loop) -> Vec<String> {
    let stored_here = |value: Value, operand: usize| {
        let is_store = |user: &Inst| user.opcode() == Opcode::Store && user.operand(operand) == value;
        value.users().into_iter().filter(is_store).filter(|store| of.contains(store.block())).collect_vec()
    };
    let is_local = |pointer: &Value| pointer.as_inst().is_some_and(|inst| inst.opcode() == Opcode::Alloca);
    let mut holders = Vec::new();
    for inst in of.header().instructions() {
        match inst.opcode() {
            // flang counts in a register, and copies it to the variable.
            Opcode::Phi => {
                holders.push(inst.value());
                holders.extend(stored_here(inst.value(), 0).into_iter().map(|store| store.operand(1)).filter(is_local));
            }
            // clang tests the variable in memory.
            Opcode::Load if is_local(&inst.operand(0)) && !stored_here(inst.operand(0), 1).is_empty() => {
                holders.push(inst.operand(0));
            }
            _ => {}
        }
    }
    holders.into_iter().filter_map(Value::source_name).unique().collect()
}
