//! Writes a part of a schedule in isl's terms. The counters of the loops around it are the parameters `o0`, `o1`...

use super::generator::Generator;
use super::lifted::lifted;
use crate::model::{Error, Result, StmtId};
use crate::schedule::{Loop, Tree};
use itertools::Itertools;
use polly_isl::{LoopType, PwAff, Schedule, Set};

/// What it takes to read the generated loops back.
pub(super) struct Bands<'a> {
    generator: &'a Generator<'a>,
    outer: &'a [&'a Loop],
    /// Each loop with those around it, indexed by its mark.
    pub marked: Vec<Vec<&'a Loop>>,
}

impl<'a> Bands<'a> {
    pub fn new(generator: &'a Generator<'a>, outer: &'a [&'a Loop]) -> Bands<'a> {
        Bands { generator, outer, marked: Vec::new() }
    }

    pub fn schedule(&mut self, tree: &'a Tree) -> Result<Schedule> {
        let schedule = self.part(tree, self.outer)?;
        // A thread's own temporaries cannot reach a part of an iteration that runs outside the loop.
        let storage = self.generator.checked.iter().flat_map(|checked| checked.storage().values());
        let deepest = storage.map(|own| own.scope).max().unwrap_or(0);
        let has_private = |path: &Vec<&Loop>| {
            path[path.len() - 1].is_threaded && deepest >= path.iter().filter(|each| !each.is_within_block()).count()
        };
        Ok(schedule.with_whole_iterations(
            &self.marked.iter().positions(has_private).map(|mark| mark.to_string()).collect_vec(),
        )?)
    }

    /// A statement's lifted instances in the current iteration of the outer loops.
    fn domain(&self, id: StmtId) -> Result<Set> {
        let (statement, tiles) = (self.generator.scop.statement(id), self.generator.tiles(id));
        let now = |at: usize| {
            self.iteration(id, &self.outer[..=at])
                .eq_set(&PwAff::param(statement.depth() + tiles.len(), &format!("o{at}")))
        };
        Ok((0..self.outer.len()).fold(lifted(statement, &tiles)?, |domain, at| domain.intersect(&now(at))))
    }

    /// The iteration of the last loop of `path`, as a function of a lifted instance.
    fn iteration(&self, id: StmtId, path: &[&Loop]) -> PwAff {
        let (depth, inner) = (self.generator.scop.statement(id).depth(), path[path.len() - 1]);
        let dims = depth + self.generator.tiles(id).len();
        if inner.tile > 1 {
            PwAff::variable(dims, depth + path.iter().filter(|outer| outer.tile > 1).count() - 1)
        } else {
            inner.rows[&id].function().resized(dims)
        }
    }

    /// The iterations of the last loop of `path` in which a statement has work.
    pub fn busy(&self, id: StmtId, path: &[&Loop]) -> Result<Set> {
        Ok(self.domain(id)?.apply(&self.iteration(id, path).to_map()))
    }

    /// Whether the last loop of `path` has work as far from 0 as `mark`, for all parameters that give it any.
    pub fn always_reaches(&self, path: &[&Loop], mark: i64) -> Result<bool> {
        let mut busy = Set::empty(1);
        for &id in path[path.len() - 1].rows.keys() {
            busy = busy.union(&self.busy(id, path)?);
        }
        let (counter, far) = (PwAff::variable(1, 0), PwAff::constant(1, mark.into()));
        let beyond = if mark < 0 { counter.le_set(&far) } else { far.le_set(&counter) };
        let busy = busy.keep_params(|name| self.generator.scop.param_named(name).is_some())?;
        let possible = busy.intersect_params(&self.generator.scop.facts()).params();
        Ok(possible.is_subset(&busy.intersect(&beyond).params())?)
    }

    fn part(&mut self, tree: &'a Tree, path: &[&'a Loop]) -> Result<Schedule> {
        let name = |id: StmtId| format!("S{}", id.0);
        match tree {
            Tree::Leaf(id) => Ok(Schedule::leaf(&name(*id), &self.domain(*id)?)),
            Tree::Sequence(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.part(part, path)).try_collect()?;
                parts
                    .into_iter()
                    .reduce(|all, next| all.sequence(&next))
                    .ok_or_else(|| Error::Internal("an empty sequence".into()))
            }
            Tree::Loop(inner) => {
                let (path, mark) = ([path, &[inner]].concat(), self.marked.len().to_string());
                self.marked.push(path.clone());
                let kind = match inner.block.is_some() || inner.is_threaded || inner.is_exact {
                    false if !inner.body.has_loop() => LoopType::Separate,
                    false if inner.tile == 1 => LoopType::Default,
                    _ => LoopType::Atomic,
                };
                let rows = inner.rows.keys().map(|&id| (name(id), self.iteration(id, &path))).collect_vec();
                Ok(self.part(&inner.body, &path)?.inside_loop(&rows, kind, &mark))
            }
        }
    }
}
