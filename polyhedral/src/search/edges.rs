//! Dependences in the form that the scheduler asks about: one edge for each pair of statements.

use crate::dependence::{self, Dependence, Kind};
use crate::model::{Result, Scop, StmtId};
use crate::schedule::{Carries, Loop, Row, Rows, Tree};
use indexmap::IndexMap;
use itertools::Itertools;
use petgraph::graphmap::DiGraphMap;
use polly_isl::{Aff, Map, PwAff, Set};

#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub source: StmtId,
    pub sink: StmtId,
    /// What a loop that carries this edge suffers, if the source's statement comes first in the body.
    pub harm: Carries,
    /// The source's counters followed by the sink's. Every question is about any size, so parameters would only slow it.
    pub pairs: Set,
}

impl Edge {
    pub fn is_binding(&self) -> bool {
        self.harm != Carries::Reduction
    }

    fn distance(from: &Row, to: &Row) -> Aff {
        let coefficients = from.coefficients.iter().map(|c| -c).chain(to.coefficients.iter().copied()).collect_vec();
        Aff::linear(&coefficients, (to.constant - from.constant).into())
    }

    /// The least of `to(sink) - from(source)`; `None` if there is no small bound.
    pub fn least_distance(&self, from: &Row, to: &Row) -> Result<Option<i64>> {
        const FAR: i128 = 1 << 16;
        let least = self.pairs.min_val(&Self::distance(from, to)).to_bound()?;
        Ok(least.filter(|&least| least > -FAR).map(|least| least.min(FAR) as i64))
    }

    /// The pairs that fall in one iteration of a loop over `rows`.
    fn level(&self, rows: &Rows) -> Set {
        let (from, to) = (&rows[&self.source], &rows[&self.sink]);
        let zero = PwAff::constant(from.coefficients.len() + to.coefficients.len(), 0);
        Self::distance(from, to).to_pw_aff().eq_set(&zero)
    }

    /// The pairs that a loop over `rows` runs in different iterations.
    pub fn carried_pairs(&self, rows: &Rows) -> Set {
        self.pairs.subtract(&self.level(rows))
    }

    pub fn is_carried_by(&self, rows: &Rows) -> Result<bool> {
        Ok(!self.pairs.is_subset(&self.level(rows))?)
    }
}

/// The dependences that the enclosing loops have not yet ordered.
#[derive(Clone, Debug)]
pub(crate) struct Edges(pub(super) Vec<Edge>);

impl Edges {
    pub fn of(scop: &Scop) -> Result<Edges> {
        Ok(Edges::new(&dependence::compute(scop)?))
    }

    pub fn new(dependences: &[Dependence]) -> Edges {
        let mut merged: IndexMap<(StmtId, StmtId, u8), (Carries, Map)> = IndexMap::new();
        for Dependence { kind, source, sink, relation, .. } in dependences {
            let harm = match kind {
                Kind::Reduction => Carries::Reduction,
                Kind::Flow | Kind::Output if source.0 == sink.0 => Carries::Cycle,
                _ => Carries::Forward,
            };
            let entry = merged.entry((source.0, sink.0, harm as u8));
            entry.and_modify(|(_, all)| *all = all.union(relation)).or_insert((harm, relation.clone()));
        }
        let edge = |((source, sink, _), (harm, map)): (_, (Carries, Map))| {
            let pairs = map.pairs().for_any_params().coalesce();
            Edge { source, sink, harm, pairs }
        };
        Edges(merged.into_iter().map(edge).collect())
    }

    pub(super) fn binding(&self) -> impl Iterator<Item = &Edge> {
        self.0.iter().filter(|edge| edge.is_binding())
    }

    pub fn among(&self, statements: &[StmtId]) -> Edges {
        let inside = |edge: &&Edge| statements.contains(&edge.source) && statements.contains(&edge.sink);
        Edges(self.0.iter().filter(inside).cloned().collect())
    }

    /// What is left inside a loop. A tile loop is taken to order nothing, which keeps divisions out of the sets.
    pub fn inside(&self, rows: &Rows, tile: i64) -> Result<Edges> {
        let mut left = Vec::new();
        for edge in self.0.iter().filter(|edge| rows.contains_key(&edge.source) && rows.contains_key(&edge.sink)) {
            let pairs = if tile == 1 { edge.pairs.intersect(&edge.level(rows)) } else { edge.pairs.clone() };
            if !pairs.is_empty()? {
                left.push(Edge { pairs, ..edge.clone() });
            }
        }
        Ok(Edges(left))
    }

    /// The worst that a loop over `rows` would carry inside loops over each of `outer`.
    pub fn carried_inside(&self, outer: &[Rows], rows: &Rows, body: &[StmtId]) -> Result<Carries> {
        let inside = |edge: &Edge| {
            let level = outer.iter().map(|rows| edge.level(rows)).reduce(|all, next| all.intersect(&next));
            Edge { pairs: level.map_or(edge.pairs.clone(), |level| edge.pairs.intersect(&level)), ..edge.clone() }
        };
        Edges(self.among(body).0.iter().map(inside).collect()).carried(rows, body)
    }

    /// As [`Edges::inside`], and exact for exact tiles.
    pub fn inside_loop(&self, inner: &Loop) -> Result<Edges> {
        let mut left = self.inside(&inner.rows, inner.tile)?;
        if inner.is_exact {
            for edge in &mut left.0 {
                let same_block = inner.iteration(edge.source).eq_map(&inner.iteration(edge.sink));
                edge.pairs = edge.pairs.intersect(&same_block.pairs()).coalesce();
            }
            left.0.retain(|edge| edge.pairs.is_empty() != Ok(true));
        }
        Ok(left)
    }

    /// The worst that a loop over `rows` would carry, with its statements in the order `body`.
    pub fn carried(&self, rows: &Rows, body: &[StmtId]) -> Result<Carries> {
        let mut worst = Carries::Nothing;
        for edge in &self.0 {
            let place = |id| body.iter().position(|other| *other == id);
            let (Some(source), Some(sink)) = (place(edge.source), place(edge.sink)) else { continue };
            let harm = if source > sink { Carries::Cycle } else { edge.harm };
            if harm > worst && edge.is_carried_by(rows)? {
                worst = harm;
            }
        }
        Ok(worst)
    }

    /// `tree` with each loop told what it carries.
    pub fn annotate(&self, tree: Tree) -> Result<Tree> {
        self.annotate_within(tree, None)
    }

    fn annotate_within(&self, tree: Tree, block: Option<&Rows>) -> Result<Tree> {
        Ok(match tree {
            Tree::Leaf(_) => tree,
            Tree::Sequence(parts) => {
                Tree::Sequence(parts.into_iter().map(|part| self.annotate_within(part, block)).try_collect()?)
            }
            Tree::Loop(mut inner) => {
                let statements = inner.body.statements();
                inner.carries = self.carried(&inner.rows, &statements)?;
                if inner.body.has_loop() {
                    let block = inner.block.map(|_| &inner.rows).or(block);
                    inner.body = self.inside_loop(&inner)?.annotate_within(inner.body, block)?;
                } else if let Some(block) = block.filter(|_| inner.carries == Carries::Cycle) {
                    inner.between_copies =
                        self.carried_inside(std::slice::from_ref(&inner.rows), block, &statements)?;
                }
                Tree::Loop(inner)
            }
        })
    }

    /// The smallest groups that can run one after another, as close to the order of `statements` as they can be.
    /// The statements of each of `ties` stay together.
    pub fn components(&self, statements: &[StmtId], ties: &[Vec<StmtId>]) -> Vec<Vec<StmtId>> {
        let mut graph: DiGraphMap<StmtId, ()> = DiGraphMap::new();
        statements.iter().for_each(|&id| _ = graph.add_node(id));
        let tied = ties.iter().flat_map(|tie| tie.iter().copied().circular_tuple_windows());
        for (from, to) in self.binding().map(|edge| (edge.source, edge.sink)).chain(tied) {
            graph.add_edge(from, to, ());
        }
        let rank = |id: &StmtId| statements.iter().position(|other| other == id);
        let groups = petgraph::algo::tarjan_scc(&graph).into_iter().map(|group| group.into_iter().sorted_by_key(rank));
        let mut waiting = groups.map(Vec::from_iter).sorted_by_key(|group| rank(&group[0])).collect_vec();
        let mut ordered = Vec::new();
        let precedes =
            |a: &[StmtId], b: &[StmtId]| a.iter().cartesian_product(b).any(|(&x, &y)| graph.contains_edge(x, y));
        while let Some(ready) = waiting.iter().position(|b| !waiting.iter().any(|a| a != b && precedes(a, b))) {
            ordered.push(waiting.remove(ready));
        }
        ordered
    }
}
