//! What the guard can compute before the loop starts: addresses and bounds that the source reloads in every iteration.

use super::body::{Body, Table};
use crate::graph::{Visited, reachable, value_operands};
use crate::model::Role;
use polly_llvm::{AliasTags, Analyses, Block, Inst, Opcode, TypeKind, Value};

/// The part of a body that is the same in all iterations, provided that no store changes what it loads.
#[derive(Clone, Debug, Default)]
pub struct Invariants {
    /// In the body's order.
    pub hoisted: Visited<Inst>,
    /// The branches that would skip an empty inner loop, each with the way that the guard sees it go.
    pub assumed: Table<Block, Block>,
    /// The blocks that run in every iteration of each loop around them, unless the lane loop ends early.
    pub certain: Visited<Block>,
    /// The descriptors of Fortran arrays, which can be read unless they stand for an absent argument.
    pub descriptors: Visited<Value>,
}

impl Invariants {
    pub(super) fn new(body: &Body, analyses: Analyses, hoists_loads: bool) -> Invariants {
        let (function, mut found) = (body.exit.function(), Invariants::default());
        let entry = body.cycles[0].preheader.terminator().expect("a preheader ends in a branch");
        let stores: Vec<Inst> = body.instructions().filter(|inst| inst.opcode() == Opcode::Store).collect();
        let written: Visited<Value> = stores.iter().map(|store| store.operand(1).underlying_object()).collect();
        let first_exit = body.side_exits().map(|exit| body.position(exit)).min().unwrap_or(usize::MAX);
        // Until the guard has compared addresses, these may be other values than the source would see.
        let mut doubtful = Visited::<Value>::default();
        for (&block, node) in &body.blocks {
            let is_assumed = |parent| found.assumed.get(&parent) == Some(&block) && !node.is_join;
            if node.parent.is_none_or(|parent| found.certain.contains(&parent) && (node.follows || is_assumed(parent)))
            {
                found.certain.insert(block);
            }
            for inst in block.instructions() {
                let operands = value_operands(inst);
                let is_doubtful = operands.iter().any(|operand| doubtful.contains(operand));
                let runs = found.certain.contains(&block) && body.position(inst) < first_exit && !is_doubtful;
                let is_hoisted = operands.iter().all(|&operand| found.has(operand, body))
                    && match body.roles[&inst] {
                        Role::Load if !hoists_loads || written.contains(&operands[0].underlying_object()) => false,
                        Role::Load => {
                            let bytes = function.module().store_size(inst.ty());
                            runs || (!is_doubtful
                                && analyses.is_dereferenceable(function, operands[0], 0, bytes, entry))
                                || descriptor(inst).map(|base| found.descriptors.insert(base)).is_some()
                        }
                        Role::Pure => {
                            let is_float = |value: &Value| matches!(value.ty().kind(), TypeKind::Float(_));
                            let is_plain = inst.opcode() != Opcode::Phi && !operands.iter().any(is_float);
                            is_plain && (inst.is_speculatable() || (runs && inst.opcode() != Opcode::Call))
                        }
                        _ => false,
                    };
                let is_stale = |store: &Inst| {
                    let [read, write] = [(operands[0], inst), (store.operand(1), *store)];
                    body.position(*store) < body.position(inst)
                        && analyses.may_alias(function, read, write, AliasTags { scopes: false, types: true })
                };
                if is_hoisted {
                    found.hoisted.insert(inst);
                    if is_doubtful || (inst.opcode() == Opcode::Load && stores.iter().any(is_stale)) {
                        doubtful.insert(inst.value());
                    }
                }
            }
            let is_known = |test: &Value| found.has(*test, body) && !doubtful.contains(test);
            if let Some(next) = way_into_loop(block, body)
                && found.certain.contains(&block)
                && block.terminator().and_then(Inst::condition).as_ref().is_some_and(is_known)
            {
                found.assumed.insert(block, next);
            }
        }
        found
    }

    /// Whether `value` comes from outside the loop, or is hoisted.
    pub fn has(&self, value: Value, body: &Body) -> bool {
        value.as_inst().is_none_or(|inst| !body.contains(inst) || self.hoisted.contains(&inst))
    }
}

/// The successor of `block` that is a preheader, if the other way only skips that loop.
fn way_into_loop(block: Block, body: &Body) -> Option<Block> {
    let [a, b] = block.successors()[..] else { return None };
    let is_way = |(way, other): &(Block, Block)| {
        let onward =
            || reachable([*way], |from| if from == body.cycles[0].latch { vec![] } else { body.successors(from) });
        let is_preheader = |block| body.cycles[1..].iter().any(|cycle| cycle.preheader == block);
        // Between the two ways LLVM may have put a block with the values that an empty loop leaves.
        let rejoins = |next: &Block| onward().contains(next) && *next != body.cycles[0].header;
        let skips = rejoins(other) || (!is_preheader(*other) && other.successors().iter().all(rejoins));
        is_preheader(*way) && body.blocks.contains_key(other) && skips
    };
    [(a, b), (b, a)].into_iter().find(is_way).map(|(way, _)| way)
}

/// The argument or global variable whose array descriptor `load` reads.
fn descriptor(load: Inst) -> Option<Value> {
    let name = load.metadata("tbaa")?.operands().first().copied()??.operands().first().copied()??.as_str()?;
    let pointer = load.operand(0);
    let step = pointer.gep_parts(load.block().function().module());
    let base = step.map_or(Some(pointer), |step| step.terms.is_empty().then_some(step.base))?;
    (name == "descriptor member" && (base.is_argument() || base.is_global())).then_some(base)
}
