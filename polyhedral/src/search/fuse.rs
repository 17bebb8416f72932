//! Joins neighbouring loops where the cost model expects them to share data or overhead.
//!
//! ```text
//! for (i) b[i] = f(a[i]);                 for (i) { b[i] = f(a[i]);
//! for (i) c[i] = b[i] + b[i + 1];   =>              if (i > 0) c[i - 1] = b[i - 1] + b[i]; }
//! ```
//!
//! All dependences between the two point from the first to the second, so fusing is legal once the second is
//! delayed by enough iterations that none of them runs backwards.

use super::edges::Edges;
use crate::cost::CostModel;
use crate::model::{Fusion, Result, Scop, StmtId};
use crate::schedule::{Carries, Loop, Tree};
use itertools::Itertools;

const MAX_DELAY: i64 = 4;

pub(super) struct Fuser<'a> {
    pub scop: &'a Scop,
    pub cost: &'a CostModel,
    /// Overrides the cost model.
    pub fusion: Option<Fusion>,
    /// Threads are wanted, so an outer loop that is parallel stays so.
    pub keeps_parallel: bool,
}

/// Whether `tree` departs from the source in the way that the user asked for, which counts as a gain.
pub(crate) fn obeys_fusion_option(scop: &Scop, tree: &Tree, fusion: Option<Fusion>) -> bool {
    let Some(fusion) = fusion else { return false };
    scop.statements.iter().tuple_combinations().any(|(a, b)| {
        let shared = tree.shared_depth(a.id, b.id);
        match fusion {
            Fusion::Max => shared > a.shared_loops(b),
            Fusion::Min => shared < a.shared_loops(b),
        }
    })
}

impl Fuser<'_> {
    /// Fuses throughout `tree`, which lies inside `outer`. Its loops must know what they carry.
    pub fn run(&self, tree: Tree, edges: &Edges, outer: &[&Loop]) -> Result<Tree> {
        if self.fusion == Some(Fusion::Min) {
            return Ok(tree);
        }
        let mut parts: Vec<Tree> = Vec::new();
        for part in tree.into_parts() {
            let part = self.within(part, edges, outer)?;
            let fused = match (parts.last(), &part) {
                (Some(Tree::Loop(first)), Tree::Loop(second)) => self.fused(first, second, edges, outer)?,
                _ => None,
            };
            if fused.is_some() {
                parts.pop();
            }
            parts.push(fused.unwrap_or(part));
        }
        Ok(Tree::sequence(parts))
    }

    fn within(&self, tree: Tree, edges: &Edges, outer: &[&Loop]) -> Result<Tree> {
        let Tree::Loop(inner) = &tree else { return Ok(tree) };
        if inner.rows.len() == 1 || !inner.body.has_loop() {
            return Ok(tree);
        }
        let body = self.run(inner.body.clone(), &edges.inside_loop(inner)?, &[outer, &[inner]].concat())?;
        Ok(Loop { body, ..(**inner).clone() }.into())
    }

    /// Whether the two run through different iterations of one source loop, and so have nothing to share.
    fn are_peeled_apart(&self, first: &Loop, second: &Loop) -> Result<bool> {
        for (a, b) in first.rows.keys().cartesian_product(second.rows.keys()) {
            let (a, b) = (self.scop.statement(*a), self.scop.statement(*b));
            if a.loops != b.loops || !a.domain.is_disjoint(&b.domain)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn fused(&self, first: &Loop, second: &Loop, edges: &Edges, outer: &[&Loop]) -> Result<Option<Tree>> {
        let were_one = first.rows.iter().cartesian_product(&second.rows).any(|((a, x), (b, y))| {
            let shared = self.scop.statement(*a).shared_loops(self.scop.statement(*b));
            x.as_counter().is_some_and(|counter| counter < shared && y.as_counter() == Some(counter))
        });
        let arrays = |rows: &Loop| {
            let accesses = |id: &StmtId| self.scop.statement(*id).accesses().map(|(_, access)| access.array);
            rows.rows.keys().flat_map(accesses).collect_vec()
        };
        let share_data = arrays(first).iter().any(|array| arrays(second).contains(array));
        let is_plain = |part: &Loop| part.is_plain() && part.body.loops().iter().all(|inner| inner.is_plain());
        let is_greedy = self.fusion == Some(Fusion::Max);
        if first.tile != second.tile || !is_plain(first) || !is_plain(second) || !(is_greedy || were_one || share_data)
        {
            return Ok(None);
        }
        if first.is_innermost() && self.are_peeled_apart(first, second)? {
            return Ok(None);
        }
        let mut delay = 0;
        for edge in edges.binding() {
            let (Some(from), Some(to)) = (first.rows.get(&edge.source), second.rows.get(&edge.sink)) else { continue };
            let Some(least) = edge.least_distance(from, to)? else { return Ok(None) };
            delay = delay.max(-least);
        }
        if delay > MAX_DELAY {
            return Ok(None);
        }
        let mut rows = second.rows.clone();
        rows.values_mut().for_each(|row| row.constant += delay);
        rows.extend(first.rows.clone());
        let joined = Tree::sequence([first.body.clone(), second.body.clone()]).inside(rows, first.tile);
        let joined = edges.annotate(joined)?;
        let is_parallel = |own: &Loop| own.carries == Carries::Nothing && own.body.has_loop();
        let had_threads = self.keeps_parallel && !outer.iter().any(|own| is_parallel(own)) && is_parallel(first);
        if had_threads && !is_greedy && is_parallel(second) && !is_parallel(joined.loops()[0]) {
            return Ok(None);
        }
        let joined = self.within(joined, edges, outer)?;

        let apart = Tree::Sequence([first, second].map(|part| Tree::from(part.clone())).into());
        let needed = if were_one { 1.001 } else { 0.95 };
        Ok((is_greedy || self.cost.cycles_inside(outer, &joined) < needed * self.cost.cycles_inside(outer, &apart))
            .then_some(joined))
    }
}
