//! Moves an expression into a table that is filled before anything else runs.
//!
//! That is legal if the expression reads nothing that the region writes, and every instance evaluates it. The table's
//! domain is the projection of the statement's, so exactly the source's evaluations happen, less the repeats. That also
//! keeps `errno`, as long as the order of the calls does not matter.

use crate::model::*;
use polly_isl::PwAff;

/// Marks the nodes of `statement` that may move into a table.
pub(crate) fn movable_nodes(scop: &Scop, statement: &Statement) -> Vec<bool> {
    let mut is_fixed: Vec<bool> = Vec::new();
    for (_, node) in statement.body.nodes() {
        let own = match node {
            Node::Read(access) => !scop.is_written(access.array) || scop.array(access.array).is_table(),
            Node::Op(operation, _) => !matches!(operation.errno, Errno::Ordered(_)),
            _ => true,
        };
        is_fixed.push(own && node.operands().iter().all(|operand| is_fixed[operand.index()]));
    }
    let evaluated = statement.body.always_evaluated();
    let is_storable = |node: &Node| matches!(node, Node::Op(operation, _) if operation.result.is_some());
    statement
        .body
        .nodes()
        .map(|(id, node)| is_fixed[id.index()] && evaluated[id.index()] && is_storable(node))
        .collect()
}

/// `scop` with the movable node `root` of one statement in a table.
pub(super) fn with_table(scop: &Scop, position: usize, root: NodeId) -> Result<Scop> {
    let mut result = scop.clone();
    let user = &scop.statements[position];
    let Node::Op(Operation { result: Some(element), id: origin, .. }, _) = user.body[root] else {
        unreachable!("a movable node is an operation with a storable result")
    };
    let used = counters_used(user)?[root.index()];
    let array = ArrayId::new(scop.arrays.len());
    result.arrays.push(Array::internal(format!("table{}", array.0), Place::Table(element)));
    let subscripts =
        (0..user.depth()).filter(|dim| used >> dim & 1 == 1).map(|dim| PwAff::variable(user.depth(), dim)).collect();
    let cell = Access::plain(array, subscripts, element, Some(origin));

    let inside = user.body.reach([root], Node::operands);
    let table = extracted(&mut result, user, root, used, cell.clone());

    // A call that moves into the table has had its effect there. What remains of it here is an ordinary value.
    result.statements[position].body = user.body.rewritten_with_effects(
        |body, id, _| (id == root).then(|| body.add(Node::Read(cell.clone()))),
        |id| !inside[id.index()],
    );
    let after_its_tables =
        table.reads().filter_map(|(_, read)| scop.statements.iter().position(|s| s.writes(read.array)));
    result.statements.insert(after_its_tables.max().map_or(0, |last| last + 1), table);
    Ok(result)
}
