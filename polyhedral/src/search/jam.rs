//! Blocks by the cost model: several iterations of a loop share one run of the loop inside it.
//!
//! ```text
//! for (i) for (j)                      for (I) for (w) for each of the 4 i in I:
//!   u[i][j] = u[i-1][j] + u[i][j-1];     u[i][w-i] = u[i-1][w-i] + u[i][w-i-1];
//! ```
//!
//! The copies share loads and stores, and their chains of dependent operations overlap. It is legal if no
//! dependence between them runs backwards in the inner loop, which skewing that loop into a wavefront can mend.
//! Independent sums along rows go into lanes, whose loads are transposed.

use super::contraction::{accumulator, step};
use super::edges::{self, Edges};
use super::registers::from_first;
use crate::check;
use crate::cost::CostModel;
use crate::model::{Node, OpClass, Result, Scop, StmtId};
use crate::schedule::{Block, Carries, Edge, Loop, Rows, Tree};
use itertools::Itertools;

/// Of all copies together.
const MAX_NODES: usize = 160;
const MAX_SKEW: i64 = 2;
const LEAST_GAIN: f64 = 1.15;
/// Where the model expects to wait for memory, the data may still be in the cache.
const LEAST_GAIN_IN_CACHE: f64 = 1.6;
/// Each copy has addresses of its own, which compete with all others for registers and cache sets.
const CROWDING: f64 = 0.006;
/// A wavefront has a row of addresses for each copy, which the cost model does not see.
const LEAST_SKEWED_GAIN: f64 = 1.6;
const LEAST_EXTENT: i64 = 8;
/// Deeper nests have short loops, such as a filter's, that no group would fill.
const MAX_DEPTH: usize = 4;

pub(super) struct Jammer<'a> {
    pub scop: &'a Scop,
    pub cost: &'a CostModel,
    /// The only one to try.
    pub factor: Option<u32>,
    pub uses_lanes: bool,
}

impl Jammer<'_> {
    /// Jams throughout `tree`, which lies inside `outer`. Its loops must know what they carry.
    pub fn run(&self, tree: Tree, edges: &Edges, outer: &[&Loop]) -> Result<Tree> {
        let parts = tree.into_parts().into_iter().map(|part| match &part {
            Tree::Loop(found) if found.block.is_none() && found.body.has_loop() => {
                if found.body.loops().iter().all(|inner| !inner.body.has_loop()) {
                    return Ok(self.jammed(found, edges, outer)?.unwrap_or(part));
                }
                let body = self.run(found.body.clone(), &edges.inside_loop(found)?, &[outer, &[found]].concat())?;
                Ok(found.around(body).into())
            }
            _ => Ok(part),
        });
        Ok(Tree::sequence(parts.collect::<Result<Vec<_>>>()?))
    }

    fn jammed(&self, found: &Loop, edges: &Edges, outer: &[&Loop]) -> Result<Option<Tree>> {
        let members = found.rows.keys().map(|&id| self.scop.statement(id)).collect_vec();
        let mut sources = members.iter().flat_map(|member| &member.loops).map(|id| &self.scop.loops[id.index()]);
        let nodes =
            members.iter().flat_map(|member| member.body.nodes()).map(|(_, node)| node).filter(|node| !node.is_free());
        let has_call =
            nodes.clone().any(|node| matches!(node, Node::Op(operation, _) if operation.class == OpClass::Call));
        let is_plain = found.tile == 1 && found.rows.values().all(|row| row.as_counter().is_some());
        let is_long = self.cost.trips(outer, found) >= LEAST_EXTENT as f64
            && members.iter().all(|member| member.depth() <= MAX_DEPTH);
        // Branches on data cost the same in every copy, and more of them are harder to predict.
        let has_branch = members
            .iter()
            .any(|member| self.cost.branches_within(member.id, found.body.shared_loops(&[member.id]).last().copied()));
        if has_branch
            || !is_plain
            || !is_long
            || has_call
            || sources.any(|source| source.forbids_unrolling || source.has_hints)
        {
            return Ok(None);
        }
        let Some(body) = self.wavefronts(found, edges)? else { return Ok(None) };
        let (size, before) = (nodes.count(), self.cost.cycles_inside(outer, &found.clone().into()));
        let is_skewed = body.loops().iter().any(|inner| inner.rows.values().any(|row| row.counters().count() > 1));
        let factors = self.factor.map_or(vec![2, 4, 8], |only| vec![only.into()]);
        let jams =
            factors.into_iter().filter(|&factor| factor > 1 && factor as usize * size <= MAX_NODES).map(Block::jam);
        let blocks = jams.chain(self.across_sums(found, outer)?).collect_vec();
        let Some(&first) = blocks.first() else { return Ok(None) };
        // What the loops carry does not depend on the block's size.
        let annotated = edges.annotate(Loop::new(found.rows.clone(), 1, body).as_block(first).into())?;
        let (most, mut best) = (before / if is_skewed { LEAST_SKEWED_GAIN } else { LEAST_GAIN }, (f64::INFINITY, None));
        let work_before = self.cost.breakdown(outer, &found.clone().into()).0;
        let is_box = !is_skewed && members.iter().all(|member| !self.cost.is_slanted(member.id));
        for block in blocks {
            let mut own = annotated.loops()[0].clone().as_block(block);
            if let (2.., Some(counter)) = (block.lanes, own.rows[0].as_counter()) {
                own.rows = from_first(own.rows, members[0], counter)?;
            }
            let tree = Tree::from(own);
            let cycles = self.cost.cycles_inside(outer, &tree);
            log::trace!("{block:?} takes {cycles:.0} cycles in place of {before:.0}");
            // All blocks miss the caches alike, so they are told apart by their work.
            let work = self.cost.breakdown(outer, &tree).0;
            let crowded = work * (1.0 + CROWDING * block.copies.pow(2) as f64);
            let gains_in_cache = is_box && work * LEAST_GAIN_IN_CACHE < work_before;
            if (cycles < most || gains_in_cache)
                && crowded < best.0
                && check::objection(self.scop, outer, &tree)?.is_none()
            {
                best = (crowded, Some(tree));
            }
        }
        Ok(best.1)
    }

    /// A block with a sum in each lane, if the loop holds just one that walks along its rows.
    fn across_sums(&self, found: &Loop, outer: &[&Loop]) -> Result<Option<Block>> {
        /// Each row is a stream through memory, and a cache set has room for only so many.
        const MOST_ROWS: i64 = 8;
        /// The processor overlaps shorter sums by itself.
        const LEAST_RUN: f64 = 64.0;
        /// Shuffles within this many bytes are the cheap ones.
        const SHUFFLED_BYTES: i64 = 16;
        let Tree::Loop(inner) = &found.body else { return Ok(None) };
        let Tree::Leaf(id) = inner.body else { return Ok(None) };
        let statement = self.scop.statement(id);
        let sum = accumulator(self.scop, statement).filter(|_| self.uses_lanes && self.factor.is_none());
        let (Some(sum), Some(row), Some(depth)) = (sum, found.rows[&id].as_counter(), inner.rows[&id].as_counter())
        else {
            return Ok(None);
        };
        let bytes = statement.body.writes[0].access.element.bytes;
        let mut suits = found.carries == Carries::Nothing && inner.carries == Carries::Cycle && bytes >= 4;
        suits &= self.cost.trips(&[outer, &[found]].concat(), inner) >= LEAST_RUN;
        for (_, read) in statement.reads().filter(|&(node, _)| node != sum) {
            let is_shared = step(self.scop, read, row)? == Some(0);
            suits &= is_shared || (read.element.bytes == bytes && step(self.scop, read, depth)? == Some(1));
        }
        suits &= statement.body.nodes().all(|(_, node)| match node {
            Node::Op(operation, _) => operation.has_vector_form,
            _ => matches!(node, Node::Read(_) | Node::Input(_)),
        });
        let lanes = self.cost.lanes(id).min(MOST_ROWS);
        let block = Block { lanes, copies: MOST_ROWS / lanes, steps: SHUFFLED_BYTES / bytes, edge: Edge::Scalar };
        Ok((suits && lanes >= block.steps && self.cost.may_reach(id, row, block.size())).then_some(block))
    }

    /// The loop's body, with inner loops skewed as far as the copies need. `None` if no skew makes jamming legal.
    fn wavefronts(&self, found: &Loop, edges: &Edges) -> Result<Option<Tree>> {
        let mut parts = found.body.clone().into_parts();
        let places = parts.iter().map(Tree::statements).collect_vec();
        let place = |id: StmtId| places.iter().position(|members| members.contains(&id));
        let mut between = Vec::new();
        for edge in edges.among(&found.body.statements()).binding() {
            let pairs = edge.carried_pairs(&found.rows);
            if !pairs.is_empty()? {
                between.push(edges::Edge { pairs, ..edge.clone() });
            }
        }
        if between.iter().any(|edge| place(edge.source) > place(edge.sink)) {
            return Ok(None);
        }
        for part in &mut parts {
            let Tree::Loop(inner) = part else { continue };
            let own = between
                .iter()
                .filter(|edge| inner.rows.contains_key(&edge.source) && inner.rows.contains_key(&edge.sink))
                .collect_vec();
            let is_inside = inner.rows.iter().all(|(id, row)| row.as_counter() > found.rows[id].as_counter());
            let has_scalars = inner
                .rows
                .keys()
                .flat_map(|&id| self.scop.statement(id).accesses())
                .any(|(_, access)| self.scop.array(access.array).is_temporary());
            // A vector loop must stay one. A recurrence gains only if the copies do not wait for each other.
            let (most, wanted) =
                if inner.carries == Carries::Cycle && is_inside && !has_scalars { (MAX_SKEW, 1) } else { (0, 0) };
            let mut skewed = None;
            for factor in 0..=most {
                let rows: Rows = inner.rows.iter().map(|(id, row)| (*id, row.plus(&found.rows[id], factor))).collect();
                let distances = own.iter().map(|edge| edge.least_distance(&rows[&edge.source], &rows[&edge.sink]));
                if distances.process_results(|mut all| all.all(|least| least >= Some(wanted)))? {
                    skewed = Some(rows);
                    break;
                }
            }
            let Some(rows) = skewed else { return Ok(None) };
            inner.rows = rows;
        }
        Ok(Some(Tree::sequence(parts)))
    }
}
