//! Turns copies of a statement into a loop over them, and a chain of updates into its links. Neither reorders anything.

use crate::model::*;
use indexmap::IndexMap;
use polly_isl::{Dim, PwAff};

/// For `cell = f(g(cell, x), y)`: the statements `cell = g(cell, x)` and `cell = f(cell, y)`. `None` without two links.
pub(super) fn links(scop: &Scop, statement: &Statement) -> Option<Vec<Statement>> {
    let (body, [write]) = (&statement.body, &statement.body.writes[..]) else { return None };
    let mut own = statement.reads().filter(|(_, read)| read.array == write.access.array);
    let (start, read) = own.next().filter(|(_, read)| read.same_cell(&write.access))?;
    (own.next().is_none() && body.condition.is_none() && !body.sets_errno()).then_some(())?;
    let mut chain = vec![start];
    while let Some(&last) = chain.last().filter(|&&last| last != write.value) {
        let mut users = body.nodes().filter(|(_, node)| node.operands().contains(&last));
        let (user, Node::Op(operation, _)) = users.next()? else { return None };
        (users.next().is_none() && operation.result == Some(write.access.element)).then_some(())?;
        chain.push(user);
    }
    let link = |(pair, index): (&[NodeId], usize)| {
        let mut link = Body::default();
        let copies = link.import(body, |own, id, _| (id == pair[0]).then(|| own.add(Node::Read(read.clone()))));
        link.writes.push(Write { access: write.access.clone(), value: copies[pair[1].index()] });
        let id = StmtId::new(scop.fresh_statement_id().index() + index);
        Statement { id, body: link.pruned(), ..statement.clone() }
    };
    (chain.len() > 2).then(|| chain.windows(2).zip(0..).map(link).collect())
}

/// How far each access of one statement is from its counterpart in another, by subscript.
type Shifts = IndexMap<Slot, Vec<i128>>;

fn shift(first: &Access, other: &Access) -> Option<Vec<i128>> {
    let gap = |(a, b): (&PwAff, &PwAff)| {
        let gap = b.sub(a);
        let [(_, only)] = &gap.pieces().ok()?[..] else { return None };
        let is_whole = gap.is_cst().ok()? && gap.domain().plain_is_universe().ok()?;
        only.constant_val().to_i64().ok().filter(|_| is_whole).map(i128::from)
    };
    let kind = |access: &Access| (access.array, access.element, access.is_streaming, access.subscripts.len());
    (kind(first) == kind(other)).then(|| first.subscripts.iter().zip(&other.subscripts).map(gap).collect())?
}

/// `None` unless the two compute the same but for constants in their subscripts.
fn shifts(first: &Statement, other: &Statement) -> Option<Shifts> {
    let ([a], [b]) = (&first.body.writes[..], &other.body.writes[..]) else { return None };
    let mut found = Shifts::from_iter([(Slot::Write(0), shift(&a.access, &b.access)?)]);
    let (mut open, mut pairs) = (vec![(a.value, b.value)], IndexMap::new());
    while let Some((own, theirs)) = open.pop() {
        if let Some(known) = pairs.insert(own, theirs) {
            (known == theirs).then_some(())?;
            continue;
        }
        match (&first.body[own], &other.body[theirs]) {
            (Node::Input(a), Node::Input(b)) if a == b => {}
            (Node::Read(a), Node::Read(b)) => _ = found.insert(Slot::Read(own), shift(a, b)?),
            (Node::Op(a, x), Node::Op(b, y)) if a.likeness == b.likeness => {
                open.extend(x.iter().copied().zip(y.iter().copied()))
            }
            _ => return None,
        }
    }
    let is_plain = |statement: &Statement| statement.body.condition.is_none() && !statement.body.sets_errno();
    (is_plain(first) && is_plain(other)).then_some(found)
}

/// The model with a loop in the place of the copies that start at `position`. `None` if there are no two.
pub(super) fn rolled(scop: &Scop, position: usize) -> Result<Option<Scop>> {
    let (first, later) = (&scop.statements[position], &scop.statements[position + 1..]);
    let second = later.first().filter(|second| second.depth() == first.depth());
    let Some((second, steps)) = second.and_then(|second| Some((second, shifts(first, second)?))) else {
        return Ok(None);
    };
    let (place, depth) = (first.shared_loops(second), first.depth());
    // The new loop goes around those that each copy has to itself.
    let is_alone =
        |copy: &Statement| scop.statements.iter().all(|other| other.id == copy.id || other.shared_loops(copy) <= place);
    let mut count = 1;
    for copy in later {
        let is_next = |found: Shifts| {
            found.iter().all(|(slot, own)| own.iter().copied().eq(steps[slot].iter().map(|step| step * count)))
        };
        let is_beside = copy.depth() == depth && copy.shared_loops(first) == place && is_alone(copy);
        if !(is_beside && shifts(first, copy).is_some_and(is_next) && copy.domain.is_equal(&first.domain)?) {
            break;
        }
        count += 1;
    }
    if count == 1 || place == 0 || !is_alone(first) {
        return Ok(None);
    }
    let (copy, mut rolled) = (PwAff::variable(depth + 1, place), scop.clone());
    let moved = |slot: Slot, access: &Access| {
        let own = access.subscripts.iter().zip(&steps[&slot]);
        let subscripts = own.map(|(old, &step)| old.insert_dims(Dim::In, place, 1).add(&copy.scale(step))).collect();
        Access { subscripts, alignment: access.alignment.min(1 << access.element.bytes.trailing_zeros()), ..*access }
    };
    let mut body = first.body.rewritten(|body, id, node| match node {
        Node::Read(access) => Some(body.add(Node::Read(moved(Slot::Read(id), access)))),
        _ => None,
    });
    body.writes[0].access = moved(Slot::Write(0), &first.body.writes[0].access);
    let range = PwAff::constant(depth + 1, 0).le_set(&copy).intersect(&copy.lt_set(&PwAff::constant(depth + 1, count)));
    let (mut loops, around) = (first.loops.clone(), first.loops[place - 1]);
    loops.insert(place, LoopId::new(scop.loops.len()));
    rolled.loops.push(scop.loops[around.index()].copy_of(around));
    let whole =
        Statement { id: first.id, loops, domain: first.domain.insert_dims(Dim::Out, place, 1).intersect(&range), body };
    rolled.statements.splice(position..position + count as usize, [whole]);
    Ok(Some(rolled))
}
