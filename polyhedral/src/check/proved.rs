//! A model that is known to mean what the source does, and the only ways to change one.

use super::{flows, merging, rolling, switches, tabulation, untiling};
use crate::model::*;
use indexmap::IndexMap;
use polly_isl::Set;

/// A model with the source's meaning. An edit that returns `false` was refused, and has changed nothing.
#[derive(Clone, Debug)]
pub struct Proved(Scop);

impl std::ops::Deref for Proved {
    type Target = Scop;

    fn deref(&self) -> &Scop {
        &self.0
    }
}

impl Proved {
    /// The source's own model, without what the guard rules out.
    pub fn new(source: &Scop) -> Result<Proved> {
        let mut model = Proved(under_assumptions(source)?);
        model.drop_unread_temporaries();
        Ok(model)
    }

    /// Has the read `node` of one statement take its value from `read`, looking through the statements `copies`.
    pub(crate) fn redirect(&mut self, position: usize, node: NodeId, read: Access, copies: &[StmtId]) -> Result<bool> {
        let reader = &self.statements[position];
        let Node::Read(old) = &reader.body[node] else { return Ok(false) };
        let touch = |access: &Access| Touch {
            slot: Slot::Read(node),
            array: access.array,
            relation: reader.relation(access, self),
        };
        if !flows::reads_agree(self, reader, &touch(old), &touch(&read), copies)? {
            return Ok(false);
        }
        let body = reader.body.rewritten(|body, id, _| (id == node).then(|| body.add(Node::Read(read.clone()))));
        self.0.statements[position].body = body;
        Ok(true)
    }

    /// Keeps `temporary` at `home`, whose subscripts are functions of the temporary's own dimensions.
    pub(crate) fn relocate(&mut self, temporary: ArrayId, home: &Access) -> Result<bool> {
        let (moved, removed) = moved(self, temporary, home);
        let cells = |user: &Statement| user.relation(&placed(home, user.depth()), self).range();
        let used = self.users(temporary).map(cells).fold(Set::empty(home.subscripts.len()), |all, own| all.union(&own));
        let agrees = flows::storage_agrees(self, &moved, temporary, (home.array, &used.coalesce()), &removed)?;
        Ok(self.accept(agrees.then_some(moved)))
    }

    /// Keeps only these instances of each statement. `None` keeps all, and an empty set removes the statement.
    pub(crate) fn shrink(&mut self, domains: Vec<Option<Set>>) -> Result<bool> {
        let (facts, mut reduced) = (self.facts(), Scop { statements: Vec::new(), ..self.0.clone() });
        for (statement, domain) in self.statements.iter().zip(domains) {
            match domain {
                None => reduced.statements.push(statement.clone()),
                Some(_) if statement.body.sets_errno() => return Ok(false),
                Some(domain) if domain.is_empty()? => {}
                Some(domain) if !domain.intersect_params(&facts).is_subset(&statement.domain)? => return Ok(false),
                Some(domain) => reduced.statements.push(statement.restricted(domain)),
            }
        }
        let is_unseen = flows::removal_is_unseen(self, &reduced)?;
        Ok(self.accept(is_unseen.then_some(reduced)))
    }

    /// Joins the statement at `position` and the next.
    pub(crate) fn merge(&mut self, position: usize) -> Result<bool> {
        let merged = merging::merged(self, &self.statements[position], &self.statements[position + 1])?;
        Ok(merged.map(|both| self.0.statements.splice(position..=position + 1, [both]).count()).is_some())
    }

    /// Gives each update in a chain on one cell its own statement, and returns their number.
    pub(crate) fn split_chain(&mut self, position: usize) -> usize {
        let Some(links) = rolling::links(self, &self.statements[position]) else { return 1 };
        let count = links.len();
        self.0.statements.splice(position..=position, links);
        count
    }

    /// Makes a loop of the statement at `position` and the copies of it that follow.
    pub(crate) fn roll(&mut self, position: usize) -> Result<bool> {
        let rolled = rolling::rolled(self, position)?;
        Ok(self.accept(rolled))
    }

    /// Merges each of these loops with the loop inside it that runs through one block.
    pub(crate) fn untile(&mut self, blocks: &[LoopId]) -> Result<bool> {
        let untiled = untiling::untiled(self, blocks)?;
        Ok(self.accept(untiled))
    }

    /// Computes a node of one statement ahead, in a table.
    pub(crate) fn tabulate(&mut self, position: usize, node: NodeId) -> Result<bool> {
        let is_movable = tabulation::movable_nodes(self, &self.statements[position])[node.index()];
        let tabled = is_movable.then(|| tabulation::with_table(self, position, node)).transpose()?;
        Ok(self.accept(tabled))
    }

    /// Takes a part of each statement's domain away into a new statement, and gives each original's piece. Empty pieces
    /// are left out, and a statement that goes whole is removed.
    ///
    /// The pieces have the statement's body and its place in the source, and share no instance, so nothing is reordered.
    pub(crate) fn carve(&mut self, parts: &[(StmtId, Set)]) -> Result<IndexMap<StmtId, StmtId>> {
        let (facts, mut pieces) = (self.facts(), IndexMap::new());
        for (id, part) in parts {
            let Some(position) = self.position(*id) else { continue };
            let whole = self.statements[position].clone();
            let (taken, left) = (whole.domain.intersect(part).coalesce(), whole.domain.subtract(part).coalesce());
            if taken.intersect_params(&facts).is_empty()? {
                continue;
            }
            let piece = Statement { id: self.fresh_statement_id(), ..whole.restricted(taken) };
            pieces.insert(*id, piece.id);
            let rest = (!left.intersect_params(&facts).is_empty()?).then(|| whole.restricted(left));
            self.0.statements.splice(position..=position, rest.into_iter().chain([piece]));
        }
        Ok(pieces)
    }

    /// Writes the domains in terms of whether `param` is 0, if they care about nothing else of it.
    pub(crate) fn as_switch(&mut self, param: ParamId) -> Result<bool> {
        let switched = switches::with_switch(self, param)?;
        Ok(self.accept(switched))
    }

    /// Asks the scheduler to run a loop in chunks of this size. The model's meaning does not depend on it.
    pub(crate) fn suggest_chunks(&mut self, of: LoopId, size: i64) {
        self.0.loops[of.index()].chunk = Some(size);
    }

    /// Removes the writes to temporaries that no other result needs, and the statements that then do nothing.
    pub(crate) fn drop_unread_temporaries(&mut self) {
        let scop = &mut self.0;
        let mut needed: Vec<bool> = scop.arrays.iter().map(|array| array.live_out || !array.is_temporary()).collect();
        loop {
            let useful = |statement: &&Statement| {
                statement.body.sets_errno()
                    || statement.body.writes.iter().any(|write| needed[write.access.array.index()])
            };
            let reads = scop.statements.iter().filter(useful).flat_map(Statement::reads);
            let missing: Vec<usize> =
                reads.map(|(_, read)| read.array.index()).filter(|&array| !needed[array]).collect();
            if missing.is_empty() {
                break;
            }
            missing.into_iter().for_each(|array| needed[array] = true);
        }
        for statement in &mut scop.statements {
            if statement.body.writes.iter().any(|write| !needed[write.access.array.index()]) {
                statement.body.writes.retain(|write| needed[write.access.array.index()]);
                statement.body = statement.body.pruned();
            }
        }
        scop.statements.retain(|statement| statement.body.roots().next().is_some());
    }

    fn accept(&mut self, edited: Option<Scop>) -> bool {
        edited.map(|edited| self.0 = edited).is_some()
    }
}

/// Drops what the guard rules out from the domains, and the statements that are left with no instance.
fn under_assumptions(scop: &Scop) -> Result<Scop> {
    let scop = &Scop { assumed: possible_cases(scop)?, ..scop.clone() };
    let facts = scop.facts();
    let mut statements: Vec<Statement> = Vec::new();
    for statement in &scop.statements {
        let reached = statement.domain.intersect_params(&facts).coalesce();
        if !reached.is_empty()? {
            let domain = reached.gist_params(&facts).coalesce().drop_unused_params();
            statements.push(Statement { domain, ..statement.restricted(reached) });
        }
    }
    Ok(Scop { statements, ..scop.clone() })
}

/// The assumptions without cases such as `n >= 2^31` for an `int`, which would split every domain in two.
fn possible_cases(scop: &Scop) -> Result<Set> {
    if scop.assumed.piece_count()? < 2 {
        return Ok(scop.assumed.clone());
    }
    let ranges = param_ranges(&scop.params, &scop.assumed.used_params()?);
    let mut possible: Option<Set> = None;
    for case in scop.assumed.pieces()? {
        if !case.is_disjoint(&ranges)? {
            possible = Some(possible.map_or(case.clone(), |all| all.union(&case)));
        }
    }
    Ok(possible.unwrap_or_else(|| scop.assumed.clone()))
}

fn placed(home: &Access, depth: usize) -> Access {
    Access { subscripts: home.subscripts.iter().map(|f| f.resized(depth)).collect(), ..*home }
}

/// The model with `temporary` living at `home`, and the copies that this made pointless.
fn moved(scop: &Scop, temporary: ArrayId, home: &Access) -> (Scop, Vec<StmtId>) {
    let mut mapped = scop.clone();
    let mut removed = Vec::new();
    for statement in &mut mapped.statements {
        if statement.accesses().all(|(_, access)| access.array != temporary) {
            continue;
        }
        let depth = statement.depth();
        statement.body = statement.body.map_accesses(|access| match access.array == temporary {
            true => placed(home, depth),
            false => access.clone(),
        });
        let is_idle = |read: &Access, write: &Access| {
            (read.array, read.element) == (write.array, write.element)
                && statement.relation(read, scop).is_equal(&statement.relation(write, scop)) == Ok(true)
        };
        if statement.copied().is_some_and(|(_, read)| is_idle(read, &statement.body.writes[0].access)) {
            removed.push(statement.id);
        }
    }
    mapped.statements.retain(|statement| !removed.contains(&statement.id));
    (mapped, removed)
}
