//! Writes a schedule in isl's terms, for isl to generate its loops from.

use super::kernel::Kernel;
use super::{Expr, Plan};
use crate::model::{ArrayId, StmtId};
use crate::schedule::{Loop, Style, Tree};
use crate::{Error, Result};
use indexmap::IndexMap;
use itertools::Itertools;
use polly_isl::{Aff, Dim, LoopType, Map, PwAff, Schedule, Set};

/// What it takes to read the generated loops back.
pub(super) struct Bands<'a> {
    plan: &'a Plan<'a>,
    /// Each loop with those around it, indexed by its mark.
    pub marked: Vec<Vec<&'a Loop>>,
    /// The contractions that isl sees as single instances, each with its domain and the number of loops around it.
    pub kernels: IndexMap<StmtId, (Kernel, Set, usize)>,
    pub panels: Option<Panels>,
    /// For each loop over groups of jammed iterations, the loop over one group. isl sees only that.
    unjammed: &'a [(&'a Loop, Loop)],
}

/// The buffer that a region's kernels take turns in.
#[derive(Clone, Copy)]
pub(super) struct Panels {
    pub array: ArrayId,
    pub bytes: i64,
    pub is_private: bool,
}

type Leaf = (StmtId, String);
/// A schedule with its leaves.
type Part = (Schedule, Vec<Leaf>);

fn joined(first: Part, second: Part) -> Part {
    (first.0.sequence(&second.0), [first.1, second.1].concat())
}

fn leaves(parts: Vec<(StmtId, String, Set)>) -> Part {
    let each = parts.into_iter().map(|(id, name, domain)| (Schedule::leaf(&name, &domain), vec![(id, name)]));
    each.reduce(joined).expect("there is a statement")
}

fn tile_count(loops: &[&Loop]) -> usize {
    loops.iter().filter(|outer| outer.tile > 1).count()
}

impl<'a> Bands<'a> {
    pub fn new(plan: &'a Plan, unjammed: &'a [(&'a Loop, Loop)]) -> Result<(Schedule, Bands<'a>)> {
        let mut bands = Bands { plan, marked: Vec::new(), kernels: IndexMap::new(), panels: None, unjammed };
        let schedule = bands.schedule(plan.tree, &mut Vec::new())?.0;
        // A thread's own temporaries cannot reach a part of an iteration that runs outside the loop.
        let has_private = |depth: usize| plan.storage.values().any(|storage| storage.scope > depth);
        let is_threaded = |path: &Vec<&Loop>| path[path.len() - 1].style == Style::Threaded;
        let whole = bands.marked.iter().positions(|path| is_threaded(path) && has_private(path.len() - 1));
        Ok((schedule.with_whole_iterations(&whole.map(|mark| mark.to_string()).collect_vec())?, bands))
    }

    /// The loop that isl sees inside `groups`, if that runs over groups of jammed iterations.
    pub fn one_group(&self, groups: &Loop) -> Option<&'a Loop> {
        self.unjammed.iter().find(|(own, _)| std::ptr::eq(*own, groups)).map(|(_, one)| one)
    }

    /// A statement's instances with a further dimension for each tile loop, so that each knows its tile.
    fn lifted(&self, id: StmtId) -> Result<Set> {
        let (statement, path) = (self.plan.scop.statement(id), self.plan.tree.shared_loops(&[id]));
        let dims = statement.depth() + tile_count(&path);
        let tiles = path.iter().filter(|outer| outer.tile > 1).enumerate();
        let lifted = tiles.clone().fold(statement.domain.resized(dims), |domain, (index, outer)| {
            let start = PwAff::variable(dims, statement.depth() + index).scale(outer.tile.into());
            let (row, end) =
                (outer.rows[&id].function().resized(dims), start.add(&PwAff::constant(dims, outer.tile.into())));
            domain.intersect(&start.le_set(&row)).intersect(&row.lt_set(&end))
        });
        // What was split by blocks has divisions in its domain, and is plain once its block has a name.
        let Some((index, blocks)) = tiles.into_iter().find(|(_, outer)| outer.style == Style::Block) else {
            return Ok(lifted);
        };
        let mut plain = lifted.remove_divs();
        // Direction 0 bounds the block itself, which most of the other bounds then follow from.
        for (counter, direction) in (0..statement.depth()).cartesian_product([1, -1]).chain([(0, 0)]) {
            let mut coefficients = vec![0; dims];
            (coefficients[counter], coefficients[statement.depth() + index]) = (direction, -blocks.tile);
            for offset in [Aff::linear(&coefficients, 0), Aff::linear(&coefficients, 0).neg()] {
                if let Some(least) = lifted.min_val(&offset).to_bound()? {
                    plain = plain.intersect(&PwAff::constant(dims, least).le_set(&offset.to_pw_aff()));
                }
            }
        }
        Ok(if plain.is_subset(&lifted)? { plain.remove_redundancies() } else { lifted })
    }

    /// The iteration of the last loop of `path`, as a function of a lifted instance.
    fn iteration(&self, id: StmtId, path: &[&Loop]) -> PwAff {
        let (depth, inner) = (self.plan.scop.statement(id).depth(), path[path.len() - 1]);
        let dims = depth + tile_count(&self.plan.tree.shared_loops(&[id]));
        if inner.tile > 1 {
            PwAff::variable(dims, depth + tile_count(path) - 1)
        } else {
            inner.rows[&id].function().resized(dims)
        }
    }

    /// Whether the last loop of `path` has work as far from 0 as `mark`, for all parameters that give it any.
    pub fn always_reaches(&self, path: &[&Loop], mark: i64) -> Result<bool> {
        let mut busy = Set::empty(1);
        for &id in path[path.len() - 1].rows.keys() {
            busy = busy.union(&self.lifted(id)?.apply(&self.iteration(id, path).to_map()));
        }
        let (counter, far) = (PwAff::variable(1, 0), PwAff::constant(1, mark.into()));
        let beyond = if mark < 0 { counter.le_set(&far) } else { far.le_set(&counter) };
        let possible = busy.intersect_params(&self.plan.scop.facts()).params();
        Ok(possible.is_subset(&busy.intersect(&beyond).params())?)
    }

    /// Also returns the leaves: each statement, or part of one, by the name that isl knows it by.
    fn schedule(&mut self, tree: &'a Tree, path: &mut Vec<&'a Loop>) -> Result<Part> {
        match tree {
            Tree::Leaf(id) => Ok(leaves(vec![(*id, format!("S{}", id.0), self.lifted(*id)?)])),
            Tree::Sequence(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.schedule(part, path)).try_collect()?;
                parts.into_iter().reduce(joined).ok_or_else(|| Error::Internal("an empty sequence".into()))
            }
            Tree::Loop(inner) => self.band(inner, path),
        }
    }

    fn band(&mut self, inner: &'a Loop, path: &mut Vec<&'a Loop>) -> Result<Part> {
        let is_one_group = path.last().is_some_and(|outer| self.one_group(outer).is_some());
        path.push(inner);
        if let Some(run) = self.kernel_run(path)? {
            path.pop();
            return Ok(run);
        }
        let mark = self.marked.len().to_string();
        self.marked.push(path.clone());
        let bodies = match self.one_group(inner) {
            Some(one) => vec![(self.band(one, path)?, LoopType::Atomic)],
            None if inner.style == Style::Unrolled && !inner.body.has_loop() => self.full_and_partial(path)?,
            None => {
                let kind = match (inner.style, inner.is_innermost(), inner.tile) {
                    (Style::Unrolled, ..) => LoopType::Unroll,
                    (Style::Plain, true, _) => LoopType::Separate,
                    (Style::Plain, _, 1) if !is_one_group => LoopType::Default,
                    _ => LoopType::Atomic,
                };
                vec![(self.schedule(&inner.body, path)?, kind)]
            }
        };
        let wrap = |((body, inside), kind): (Part, LoopType)| {
            let rows = inside.iter().map(|(id, name)| (name.clone(), self.iteration(*id, path))).collect_vec();
            (body.inside_loop(&rows, kind, &mark), inside)
        };
        let whole = bodies.into_iter().map(wrap).reduce(joined);
        path.pop();
        whole.ok_or_else(|| Error::Internal("an empty loop".into()))
    }

    /// If a kernel starts at the end of `path`, a leaf with one instance for each run of it.
    fn kernel_run(&mut self, path: &[&Loop]) -> Result<Option<Part>> {
        if path[path.len() - 1].style != Style::Kernel {
            return Ok(None);
        }
        let kernel = Kernel::new(self.plan, path)?.ok_or(Error::NoKernel)?;
        let statement = self.plan.scop.statement(path[path.len() - 1].body.statements()[0]);
        let domain = self.lifted(statement.id)?;
        let dims = domain.dim(Dim::Out)?;
        if kernel.ast(self.plan, statement, &domain, &vec![Expr::Const(0); dims], 0)?.is_none() {
            return Err(Error::NoKernel);
        }
        let runs = kernel.contraction.counters().into_iter().fold(domain.clone(), |runs, counter| {
            let at_zero = PwAff::variable(dims, counter).eq_set(&PwAff::constant(dims, 0));
            runs.project_out(Dim::Out, counter, 1).insert_dims(Dim::Out, counter, 1).intersect(&at_zero)
        });
        let is_private = path.iter().any(|outer| outer.style == Style::Threaded);
        let known = self.panels.unwrap_or(Panels { array: kernel.buffer, bytes: 0, is_private });
        self.panels = Some(Panels {
            bytes: known.bytes.max(kernel.buffer_bytes()),
            is_private: known.is_private || is_private,
            ..known
        });
        self.kernels.insert(statement.id, (kernel, domain, path.len() - 1));
        Ok(Some(leaves(vec![(statement.id, format!("K{}", statement.id.0), runs)])))
    }

    /// From a lifted instance to its iterations of `loops`.
    fn prefix(&self, id: StmtId, loops: &[&Loop]) -> Result<Map> {
        let iterations = (1..=loops.len()).map(|end| self.iteration(id, &loops[..end])).collect_vec();
        Ok(Map::from_functions(iterations[0].dim(Dim::In)?, &iterations))
    }

    /// For each of `members`, the iterations of `loops` in which it has both ends of a tile of the `at`th loop.
    fn full(&self, members: &[StmtId], loops: &[&Loop], at: usize) -> Result<Vec<Set>> {
        let of_member = |&id: &StmtId| {
            let (domain, size) = (self.lifted(id)?, loops[at].tile);
            let (dims, prefix) = (domain.dim(Dim::Out)?, self.prefix(id, loops)?);
            let copy =
                loops[at].rows[&id].function().resized(dims).sub(&self.iteration(id, &loops[..=at]).scale(size.into()));
            let [first, last] = [0, size - 1]
                .map(|end| domain.intersect(&copy.eq_set(&PwAff::constant(dims, end.into()))).apply(&prefix));
            Ok(first.intersect(&last))
        };
        members.iter().map(of_member).collect()
    }

    /// The body of the requested jam at the end of `path`: copies where all of them run, and a loop elsewhere.
    fn full_and_partial(&self, path: &[&Loop]) -> Result<Vec<(Part, LoopType)>> {
        let (point, outer) = path.split_last().expect("the loop is on the path");
        let members = point.body.statements();
        let is_its_tile =
            |tile: &&Loop| tile.tile > 1 && tile.rows[&members[0]].coefficients == point.rows[&members[0]].coefficients;
        let at = outer
            .iter()
            .rposition(is_its_tile)
            .ok_or_else(|| Error::Internal("an unrolled loop has no tile".into()))?;
        // With holes in the domain this is too hopeful, and isl puts conditions around the copies.
        let full = self
            .full(&members, outer, at)?
            .iter()
            .fold(Set::universe(outer.len()), |all, own| all.intersect(own))
            .coalesce();
        let (mut copies, mut rest) = (Vec::new(), Vec::new());
        for &id in &members {
            let (domain, inside) = (self.lifted(id)?, full.apply(&self.prefix(id, outer)?.reverse()));
            for (list, name, part) in
                [(&mut copies, "S", domain.intersect(&inside)), (&mut rest, "P", domain.subtract(&inside))]
            {
                if name == "S" || !part.intersect_params(&self.plan.scop.facts()).is_empty()? {
                    list.push((id, format!("{name}{}", id.0), part.coalesce()));
                }
            }
        }
        let parts = [(copies, LoopType::Unroll), (rest, LoopType::Atomic)];
        Ok(parts.into_iter().filter(|(list, _)| !list.is_empty()).map(|(list, kind)| (leaves(list), kind)).collect())
    }
}
