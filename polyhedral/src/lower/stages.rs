//! Lowers stages: the loops that fill them, and the test of a condition that must hold for them to be of use.
//!
//! ```text
//! for (K)                          for (K)
//!   stage b[k][j]                    if (b[k][j] != 0 for all k in K, j) {
//!   ... if (b[k][j] != 0)    =>        if (the sizes are large) for (J) for (k in K) for (j in J) panel = b[k][j];
//!         c[i][j] += ...               ... c[i][j] += ...
//!                                    } else for (j) for (k in K) if (b[k][j] != 0) for (i) c[i][j] += ...
//! ```
//!
//! A value is computed at just the points of the domain's shadow, so only where the source computes it too.

use super::convex::Scan;
use super::generator::Generator;
use super::lanes::routine;
use super::outline::{Action, Outline};
use super::polyhedron::Polyhedron;
use super::shadows::Shadows;
use crate::model::{Op, Result, Statement, StmtId, counters_used};
use crate::program::{Expr, Heat};
use crate::schedule::{Block, Carries, Edge, Loop, Panels, Row, Tree};
use itertools::Itertools;

/// One statement inside some loops.
struct Inside<'a> {
    scan: &'a Scan<'a>,
    statement: &'a Statement,
    path: &'a [&'a Loop],
    known: &'a Polyhedron,
}

impl Generator<'_> {
    /// Whether a statement's stages are used.
    pub(super) fn is_large(&self, id: StmtId) -> Result<Expr> {
        let (statement, mut is_large) = (self.scop.statement(id), Expr::Const(0));
        let loops = self.tree.shared_loops(&[id]);
        let sides = loops
            .iter()
            .flat_map(|outer| &outer.stages)
            .flat_map(|own| [(own.axis, own.small), (own.depth, own.small)]);
        for (counter, small) in sides.unique() {
            let is_longer = if small == 0 {
                Expr::Const(1)
            } else {
                Expr::Const(small).with(Op::Lt, &self.bounds.extent(statement, counter)?)
            };
            is_large = is_large.with(Op::Or, &is_longer);
        }
        Ok(is_large)
    }

    /// `body` after what the stages of the last loop of `path` need. `None` if their values have no convex range.
    pub(super) fn staged(
        &self,
        scan: &Scan,
        body: Outline,
        path: &[&Loop],
        known: &Polyhedron,
    ) -> Result<Option<Outline>> {
        let (own, outer) = path.split_last().expect("the loop is on the path");
        let Some(first) = own.stages.first() else { return Ok(Some(body)) };
        let inside = Inside { scan, statement: self.scop.statement(first.statement), path, known };
        let (whole, earlier) =
            (self.tree.shared_loops(&[first.statement]), outer.iter().map(|each| each.stages.len()).sum::<usize>());
        let mut fills = Vec::new();
        for (index, stage) in own.stages.iter().enumerate() {
            let blocks =
                whole[Panels::new(stage, &whole, outer.len()).expect("the checker has found the panels").block];
            let block = blocks.block.map(|block| Block { edge: Edge::Scalar, steps: 1, ..block });
            let points = Loop { block, ..Loop::new(blocks.rows.clone(), 1, Tree::Leaf(first.statement)) };
            let loops = vec![Loop { tile: blocks.tile, ..points.clone() }, points, over(inside.statement, stage.depth)];
            let Some(fill) = self.part(&inside, loops, Action::Fill(earlier + index))? else { return Ok(None) };
            fills.push(routine(&fill.cooled(Heat::Finished)));
        }
        let filled =
            Outline::sequence([Outline::only_if(self.is_large(first.statement)?, Outline::sequence(fills)), body]);
        let Some(condition) = inside.statement.body.condition.filter(|_| earlier == 0) else { return Ok(Some(filled)) };

        // As the source would have it: each test is taken once for a run of lanes.
        let points = whole[path.len()..].iter().filter(|each| each.tile == 1).sorted_by_key(|each| each.has_lanes());
        let plain = |each: &&Loop| Loop {
            carries: each.carries,
            ..Loop::new(each.rows.clone(), 1, Tree::Leaf(first.statement))
        };
        let used = counters_used(inside.statement)?[condition.index()];
        let tested = points.clone().filter(|each| each.rows[0].counters().any(|counter| used >> counter & 1 == 1));
        let probe = self.part(&inside, tested.map(plain).collect(), Action::Probe)?;
        let slow = self.part(&inside, points.map(plain).collect(), Action::Run)?;
        let both = |(probe, slow): (Outline, Outline)| [probe.cooled(Heat::Warm), filled, slow.cooled(Heat::Warm)];
        Ok(probe.zip(slow).map(both).map(Box::new).map(Outline::Unswitched))
    }

    /// The shadow of the statement's instances on `loops`.
    fn part(&self, inside: &Inside, loops: Vec<Loop>, action: Action) -> Result<Option<Outline>> {
        let Inside { scan, statement, path, known } = *inside;
        let tree = loops.into_iter().rev().fold(Tree::Leaf(statement.id), |body, own| Loop { body, ..own }.into());
        let kept = [path, &tree.loops()].concat();
        let is_fixed =
            |counter| kept.iter().any(|each| each.tile == 1 && each.rows[&statement.id].as_counter() == Some(counter));
        let others = (0..statement.depth())
            .filter(|&counter| !is_fixed(counter))
            .map(|counter| over(statement, counter))
            .collect_vec();
        let all = kept.iter().copied().chain(&others).collect_vec();
        let shadows =
            Shadows::new(statement, &scan.domains[&statement.id], &all).and_then(|own| own.truncated(kept.len()));
        let Some(shadows) = shadows else { return Ok(None) };
        self.convex(
            &Scan { domains: scan.domains, shadows: [(statement.id, shadows)].into(), action },
            &tree,
            path,
            known,
        )
    }
}

fn over(statement: &Statement, counter: usize) -> Loop {
    let rows = [(statement.id, Row::new(statement.depth(), Some(counter)))].into();
    Loop { carries: Carries::Cycle, ..Loop::new(rows, 1, Tree::Leaf(statement.id)) }
}
