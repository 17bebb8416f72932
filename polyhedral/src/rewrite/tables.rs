//! Compute a costly expression once for each distinct value of the counters that it depends on.
//!
//! ```text
//! for (i...) for (j...)                    for (j...) t[j] = sin(y[j]);
//!   z[i][j] = x[i] * sin(y[j]);      =>    for (i...) for (j...) z[i][j] = x[i] * t[j];
//! ```
//!
//! The checker allows it for an expression that every instance evaluates and that reads nothing written.

use crate::check::{Proved, movable_nodes};
use crate::model::{Node, NodeId, OpClass, Result, Scop, Statement, counters_used};

/// The model with tables, or `None` if no expression is worth one.
pub fn tabulate(model: &Proved) -> Result<Option<Proved>> {
    let (mut result, mut position) = (model.clone(), 0);
    while position < result.statements.len() {
        position = match candidate(&result, &result.statements[position])? {
            // The new statement goes first, and may itself have a part that depends on still fewer counters.
            Some(node) if result.tabulate(position, node)? => 0,
            _ => position + 1,
        };
    }
    Ok((result.statements.len() > model.statements.len()).then_some(result))
}

/// The last, and so largest, expression that has a call in it and ignores some counter.
fn candidate(scop: &Scop, statement: &Statement) -> Result<Option<NodeId>> {
    let mut is_costly: Vec<bool> = Vec::new();
    for (_, node) in statement.body.nodes() {
        let is_call = matches!(node, Node::Op(operation, _) if operation.class == OpClass::Call);
        is_costly.push(is_call || node.operands().iter().any(|operand| is_costly[operand.index()]));
    }
    if !is_costly.contains(&true) {
        return Ok(None);
    }
    let (masks, movable) = (counters_used(statement)?, movable_nodes(scop, statement));
    let pays = |&at: &usize| movable[at] && is_costly[at] && (masks[at].count_ones() as usize) < statement.depth();
    Ok((0..masks.len()).rev().find(pays).map(NodeId::new))
}
