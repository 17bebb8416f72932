//! Follows a call into its callee, so as not to advise inlining what would be in the way all the same.

use crate::model::role;
use crate::region::{is_cold, reports_failure};
use crate::rejection::Reason;
use polly_llvm::{Analyses, Block, Inst};

/// How many calls deep an obstacle is looked for. This also ends a recursion.
const MAX_LEVELS: u32 = 3;

/// `reason`, which is against `inst`, or the deeper one in the function that it calls.
pub(super) fn look_inside(reason: Reason, inst: Inst, analyses: Analyses) -> Reason {
    let Reason::Call(name, _) = &reason else { return reason };
    obstacle_in_callee(inst, analyses, MAX_LEVELS)
        .map_or(reason.clone(), |inner| Reason::InCallee(name.clone(), inner.into()))
}

fn obstacle_in_callee(call: Inst, analyses: Analyses, levels: u32) -> Option<Reason> {
    let callee = call.callee().filter(|callee| !callee.is_declaration() && !callee.is_interposable())?;
    let working = callee.blocks().into_iter().filter(|&block| !is_cold(block, 4) && !reports_failure(block));
    // Inlining does away with these.
    let is_frame = |inst: &Inst| {
        (inst.is_terminator() && inst.successors().is_empty()) || inst.value().allocated_bytes().is_some()
    };
    working.flat_map(Block::instructions).filter(|inst| !is_frame(inst)).find_map(|inst| {
        match role(inst, analyses).err()? {
            Reason::Call(name, _) if inst.callee().is_some_and(|inner| !inner.is_declaration()) => match levels {
                0 => Some(Reason::Call(name, None)),
                _ => obstacle_in_callee(inst, analyses, levels - 1),
            },
            reason => Some(reason),
        }
    })
}
