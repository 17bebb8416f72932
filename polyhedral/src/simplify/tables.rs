//! Compute a costly expression once for each distinct value of the counters that it depends on.
//!
//! ```text
//! for (i...) for (j...)                    for (j...) t[j] = sin(y[j]);
//!   z[i][j] = x[i] * sin(y[j]);      =>    for (i...) for (j...) z[i][j] = x[i] * t[j];
//! ```
//!
//! The expression reads nothing that the region writes, and every instance evaluates it. The table's domain is
//! the projection of the statement's, so exactly the source's evaluations happen, less the repeats. That also
//! keeps `errno`, as long as the order of the calls does not matter.

use crate::Result;
use crate::model::*;
use polly_isl::{Dim, PwAff, Set};

/// The model with tables, or `None` if no expression is worth one.
pub fn tabulate(scop: &Scop) -> Result<Option<Scop>> {
    let mut result = scop.clone();
    let mut position = 0;
    while position < result.statements.len() {
        match candidate(&result, &result.statements[position])? {
            // The new statement goes first, and may itself have a part that depends on still fewer counters.
            Some((node, counters)) => (result, position) = (with_table(&result, position, node, &counters), 0),
            None => position += 1,
        }
    }
    Ok((result.statements.len() > scop.statements.len()).then_some(result))
}

/// For each node, a bit for each counter that its value depends on.
pub fn counters_used(statement: &Statement) -> Result<Vec<u32>> {
    let mask = |involves: &dyn Fn(usize) -> polly_isl::Result<bool>| {
        (0..statement.depth()).try_fold(0, |mask, dim| Ok::<_, crate::Error>(mask | u32::from(involves(dim)?) << dim))
    };
    let of_function = |function: &PwAff| mask(&|dim| function.involves_dims(Dim::In, dim, 1));
    let mut masks: Vec<u32> = Vec::new();
    for (_, node) in statement.body.nodes() {
        masks.push(match node {
            Node::Integer(value, _) => of_function(value)?,
            Node::Within(set) => mask(&|dim| set.involves_dims(Dim::Out, dim, 1))?,
            Node::Read(access) => access.subscripts.iter().try_fold(0, |all, f| of_function(f).map(|own| all | own))?,
            _ => node.operands().iter().fold(0, |all, operand| all | masks[operand.index()]),
        });
    }
    Ok(masks)
}

/// The last, and so largest, expression that has a call in it and ignores some counter.
fn candidate(scop: &Scop, statement: &Statement) -> Result<Option<(NodeId, Vec<usize>)>> {
    let body = &statement.body;
    let (masks, evaluated) = (counters_used(statement)?, body.always_evaluated());
    let (mut movable, mut costly): (Vec<bool>, Vec<bool>) = (Vec::new(), Vec::new());
    for (_, node) in body.nodes() {
        let (own_movable, own_cost) = match node {
            Node::Read(access) => (!scop.is_written(access.array) || scop.array(access.array).is_table(), false),
            Node::Op(op, _) => (!matches!(op.errno, Errno::Ordered(_)), op.class == OpClass::Call),
            _ => (true, false),
        };
        movable.push(own_movable && node.operands().iter().all(|operand| movable[operand.index()]));
        costly.push(own_cost || node.operands().iter().any(|operand| costly[operand.index()]));
    }
    let found = body.nodes().rev().find(|(id, node)| {
        let at = id.index();
        matches!(node, Node::Op(op, _) if op.result.is_some())
            && (evaluated[at] && movable[at] && costly[at])
            && (masks[at].count_ones() as usize) < statement.depth()
    });
    Ok(found.map(|(id, _)| (id, (0..statement.depth()).filter(|dim| masks[id.index()] >> dim & 1 == 1).collect())))
}

/// A new statement for `scop` that writes the node `root` of `user` to `cell`, in loops over the `counters` alone.
pub(crate) fn extracted(scop: &mut Scop, user: &Statement, root: NodeId, counters: u32, cell: Access) -> Statement {
    let inside = user.body.reach([root], Node::operands);
    let mut body = Body::default();
    let value = body.import(&user.body, |_, id, _| (!inside[id.index()]).then_some(NodeId(u32::MAX)))[root.index()];
    body.writes.push(Write { access: cell, value });
    let (used, unused): (Vec<usize>, Vec<usize>) = (0..user.depth()).partition(|dim| counters >> dim & 1 == 1);
    let project = |set: &Set| unused.iter().rev().fold(set.clone(), |set, &dim| set.project_out(Dim::Out, dim, 1));
    let body =
        body.map_counters(|f| unused.iter().rev().fold(f.clone(), |f, &dim| f.drop_dims(Dim::In, dim, 1)), project);
    let first = scop.loops.len();
    for dim in used {
        scop.loops.push(scop.loops[user.loops[dim].index()].copy_of(user.loops[dim]));
    }
    let loops = (first..scop.loops.len()).map(LoopId::new).collect();
    Statement { id: scop.fresh_statement_id(), loops, domain: project(&user.domain).coalesce(), body }
}

fn with_table(scop: &Scop, position: usize, root: NodeId, counters: &[usize]) -> Scop {
    let mut result = scop.clone();
    let user = &scop.statements[position];
    let Node::Op(Operation { result: Some(element), id: origin, .. }, _) = user.body[root] else {
        unreachable!("a candidate is an operation with a storable result")
    };
    let array = ArrayId::new(scop.arrays.len());
    result.arrays.push(Array { name: format!("table{}", array.0), place: Place::Table(element), live_out: false });
    let subscripts = counters.iter().map(|&dim| PwAff::variable(user.depth(), dim)).collect();
    let cell = Access::plain(array, subscripts, element, Some(origin));

    let inside = user.body.reach([root], Node::operands);
    let table = extracted(&mut result, user, root, counter_mask(counters.iter().copied()), cell.clone());

    // A call that moves into the table has had its effect there. What remains of it here is an ordinary value.
    result.statements[position].body = user.body.rewritten_with_effects(
        |body, id, _| (id == root).then(|| body.add(Node::Read(cell.clone()))),
        |id| !inside[id.index()],
    );
    let after_its_tables =
        table.reads().filter_map(|(_, read)| scop.statements.iter().position(|s| s.writes(read.array)));
    result.statements.insert(after_its_tables.max().map_or(0, |last| last + 1), table);
    result
}
