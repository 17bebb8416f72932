//! Join neighbouring statements that pass a value along or share a costly one.
//!
//! ```text
//! t[i][j] = sqrt(x);                       r = sqrt(x);
//! u[i] += a / t[i][j];              =>     u[i], v[i] = u[i] + a / r, v[i] + b / r;
//! v[i] += b / t[i][j];
//! ```
//!
//! The checker allows it if the second one's reads see the same values.

use crate::check::Proved;
use crate::model::{Access, Body, Node, NodeId, OpClass, Result, Scop, Statement, counters_used};

pub(super) fn merge_neighbours(mut model: Proved) -> Result<Proved> {
    let mut position = 1;
    while position < model.statements.len() {
        let (first, second) = (&model.statements[position - 1], &model.statements[position]);
        let is_wanted = first.loops == second.loops && related(&model, first, second)?;
        position = if is_wanted && model.merge(position - 1)? { (position - 1).max(1) } else { position + 1 };
    }
    model.drop_unread_temporaries();
    Ok(model)
}

fn related(scop: &Scop, first: &Statement, second: &Statement) -> Result<bool> {
    let is_fleeting =
        |access: &Access| scop.array(access.array).is_temporary() && access.subscripts.len() == first.depth();
    let passes_value = second.reads().any(|(_, read)| is_fleeting(read) && first.writes(read.array));
    let same_test = first.body.condition.is_some() && second.body.condition.is_some();
    Ok(passes_value || same_test || shares_work(first, second)?)
}

/// Whether keeping the two apart would compute much twice.
fn shares_work(first: &Statement, second: &Statement) -> Result<bool> {
    const MUCH: usize = 4;
    let operations = |body: &Body| -> Vec<_> {
        body.nodes()
            .filter_map(|(at, node)| if let Node::Op(op, _) = node { Some((at, op.id, op.class)) } else { None })
            .collect()
    };
    let (earlier, mut shared) = (operations(&first.body), operations(&second.body));
    shared.retain(|(_, id, _)| earlier.iter().any(|(_, other, _)| other == id));
    if shared.iter().any(|(.., class)| matches!(class, OpClass::Divide | OpClass::Call | OpClass::Gather)) {
        return Ok(true);
    }
    if shared.len() < MUCH {
        return Ok(false);
    }
    // A product's operands, such as a complex `alpha * b[k][j]`, are computed once for many instances. Left apart,
    // the real and the imaginary part can each have a matrix kernel.
    let masks = counters_used(second)?;
    let is_reused = |at: NodeId| second.depth() >= 3 && (masks[at.index()].count_ones() as usize) < second.depth();
    Ok(shared.iter().filter(|(at, ..)| !is_reused(*at)).count() >= MUCH)
}
