//! Builds a schedule from the outside in: distribute, pick a loop or a band of tiles, and recurse.
//!
//! ```text
//! for (i) for (j) {                 for (I) for (J) {
//!   t = 0;                            for (i in I) for (j in J) t[i][j] = 0;
//!   for (k) t += a[i][k]*b[k][j];     for (K) for (i in I) for (k in K) for (j in J) t[i][j] += a[i][k]*b[k][j];
//!   c[i][j] = f(t);           =>      for (i in I) for (j in J) c[i][j] = f(t[i][j]);
//! }                                 }
//! ```
//!
//! Groups are split along the dependence graph's components, which is always legal. Each group follows the
//! wishes of its heaviest statement as far as [`rows`](super::rows) allows. Tile loops come from rows that are all
//! legal at the same level, so they may go outside any legal order of the points.

use super::contraction::Contraction;
use super::edges::Edges;
use super::registers::{Shape, from_first};
use super::rows::{Freedom, shared_loop};
use super::wishes::{self, Progress, Wish};
use crate::check;
use crate::cost::CostModel;
use crate::model::{Error, Options, Place, Result, Scop, Statement, StmtId, counter_mask};
use crate::schedule::{Carries, Loop, Row, Rows, Tree};
use indexmap::IndexMap;
use itertools::Itertools;

#[derive(Clone)]
struct State {
    edges: Edges,
    progress: IndexMap<StmtId, Progress>,
    /// The loops so far, without their bodies.
    outer: Vec<Loop>,
}

pub(super) struct Scheduler<'a> {
    pub scop: &'a Scop,
    pub cost: &'a CostModel,
    pub options: &'a Options,
    pub freedom: Freedom,
}

impl State {
    fn inside(&self, rows: &Rows, tile: i64) -> Result<State> {
        let mut progress = self.progress.clone();
        for (id, row) in rows {
            let own = &mut progress[id];
            match row.moves(own.fixed) {
                Some(counter) if tile == 1 => own.fixed |= 1 << counter,
                Some(counter) => own.tiles.push((counter, tile)),
                None => {}
            }
        }
        let outer = [&self.outer[..], &[Loop::new(rows.clone(), tile, Tree::Sequence(Vec::new()))]].concat();
        Ok(State { edges: self.edges.inside(rows, tile)?, progress, outer })
    }

    fn open_counters(&self, statement: &Statement) -> Vec<usize> {
        (0..statement.depth()).filter(|counter| self.progress[&statement.id].fixed >> counter & 1 == 0).collect()
    }
}

impl Scheduler<'_> {
    pub fn run(&self, edges: &Edges) -> Result<Tree> {
        let start =
            |statement: &Statement| Progress { fixed: self.cost.single_valued(statement.id), ..Default::default() };
        let progress: IndexMap<_, _> = self.scop.statements.iter().map(|s| (s.id, start(s))).collect();
        self.distribute(
            &progress.keys().copied().collect_vec(),
            &State { edges: edges.clone(), progress, outer: Vec::new() },
        )
    }

    fn distribute(&self, statements: &[StmtId], state: &State) -> Result<Tree> {
        let ties = self.ties(statements, state).into_iter().map(|(users, _)| users).collect_vec();
        let groups = state.edges.among(statements).components(statements, &ties);
        let parts = groups.iter().map(|group| {
            self.nest(
                group,
                &State {
                    edges: state.edges.among(group),
                    progress: state.progress.clone(),
                    outer: state.outer.clone(),
                },
            )
        });
        Ok(Tree::sequence(parts.collect::<Result<Vec<_>>>()?))
    }

    /// The users of each scalar that would need unbounded storage if they parted here, and the loops to blame.
    fn ties(&self, statements: &[StmtId], state: &State) -> Vec<(Vec<StmtId>, u32)> {
        let scalars = self.scop.array_ids().filter(|&id| matches!(self.scop.array(id).place, Place::Temporary(_)));
        let tie = |array| {
            let users = self.scop.users(array).filter(|user| statements.contains(&user.id)).collect_vec();
            let (_, access) = users.first()?.accesses().find(|(_, access)| access.array == array)?;
            let settled = |user: &&Statement| state.progress[&user.id].fixed | state.progress[&user.id].banded;
            let open = users.iter().fold(0, |open, user| open | !settled(user)) & ((1 << access.subscripts.len()) - 1);
            (open != 0 && users.len() > 1).then(|| (users.iter().map(|user| user.id).collect(), open))
        };
        scalars.filter_map(tie).collect()
    }

    fn nest(&self, group: &[StmtId], state: &State) -> Result<Tree> {
        let members = group.iter().map(|&id| self.scop.statement(id));
        let open = members.filter(|statement| !state.open_counters(statement).is_empty());
        let weight = |statement: &Statement| self.cost.weight(statement.id, state.progress[&statement.id].fixed);
        let leads = open.sorted_by(|a, b| weight(b).total_cmp(&weight(a))).collect_vec();
        if let ([only], []) = (group, leads.as_slice()) {
            return Ok(Tree::Leaf(*only));
        }
        for lead in leads {
            if let Some(special) = self
                .chunks(group, lead, state)?
                .map_or_else(|| self.contraction(group, lead, state), |tree| Ok(Some(tree)))?
            {
                return Ok(special);
            }
            let wish = wishes::for_statement(
                self.cost,
                self.options,
                lead,
                &state.progress[&lead.id],
                &self.own_edges(lead, state)?,
            )?;
            if let Some(tiled) = self.tiles(group, lead, &wish, state)? {
                return Ok(tiled);
            }
            for &counter in &wish.order {
                if let Some(rows) = self.rows(group, lead, counter, state)? {
                    return Ok(self.distribute(group, &state.inside(&rows, 1)?)?.inside(rows, 1));
                }
            }
        }
        Err(Error::Declined("no other order keeps its dependences".into()))
    }

    /// The group inside the loop over chunks by which its lead was split, if that is due and legal.
    fn chunks(&self, group: &[StmtId], lead: &Statement, state: &State) -> Result<Option<Tree>> {
        let is_new = |counter: &usize| state.progress[&lead.id].tiles.iter().all(|(tiled, _)| tiled != counter);
        let mut open = state.open_counters(lead).into_iter().filter(is_new);
        let Some((counter, size)) =
            open.find_map(|counter| Some((counter, self.scop.loops[lead.loops[counter].index()].chunk?)))
        else {
            return Ok(None);
        };
        let Some(rows) = self.rows(group, lead, counter, state)? else { return Ok(None) };
        let chunks = Loop { is_exact: true, ..Loop::new(rows, size, Tree::Sequence(Vec::new())) };
        let mut inner = State { edges: state.edges.inside_loop(&chunks)?, ..state.inside(&chunks.rows, size)? };
        inner.outer[state.outer.len()] = chunks.clone();
        // What is left beside the matrix kernel is a narrow panel, and needs no further tiles.
        group.iter().for_each(|id| inner.progress[id].banded = u32::MAX);
        Ok(Some(Loop { body: self.distribute(group, &inner)?, ..chunks }.into()))
    }

    /// The next step towards a block in registers for `lead`: a loop over a batch, tiles for its scalars, or the block.
    fn contraction(&self, group: &[StmtId], lead: &Statement, state: &State) -> Result<Option<Tree>> {
        /// Large, since each tile fills its stages anew, and a multiple of every block.
        const TILE: i64 = 576;
        const THREAD_TILE: i64 = 144;
        /// Without stages, a tile's scalars can stay on the stack.
        const SCALAR_BYTES: i64 = 3072;
        let (open, progress) = (state.open_counters(lead), &state.progress[&lead.id]);
        let open_mask = if self.options.uses_lanes() { counter_mask(open.iter().copied()) } else { 0 };
        let Some(found) = Contraction::recognize(self.scop, lead, open_mask)? else { return Ok(None) };
        let Some(shape) = Shape::new(&found, lead, self.cost) else { return Ok(None) };
        let (own, axes) = (state.edges.among(&[lead.id]), found.axes());
        for &counter in &axes {
            let rows = Rows::from([(lead.id, Row::new(lead.depth(), Some(counter)))]);
            if own.carried(&rows, &[lead.id])? != Carries::Nothing {
                return Ok(None);
            }
        }
        let has_threads = self.options.threading.is_wanted();
        let tile = |counter: usize| match (shape.is_tiled, counter == found.column) {
            (true, is_column) => {
                if has_threads && !is_column {
                    THREAD_TILE
                } else {
                    TILE
                }
            }
            (false, false) => shape.rows,
            (false, true) => {
                (SCALAR_BYTES / (shape.rows * shape.columns() * found.widest_bytes)).max(1) * shape.columns()
            }
        };
        let tied = self.ties(group, state).iter().fold(0, |all, (_, open)| all | open) & !progress.banded;
        let batch = open.iter().find(|counter| !axes.contains(counter) && !found.depths.contains(counter));
        let for_scalars =
            axes.iter().find(|&&counter| tied >> counter & 1 == 1).map(|&counter| (counter, tile(counter)));
        let Some((counter, size)) = batch.map(|&counter| (counter, 1)).or(for_scalars) else {
            let depth_tile = progress.tiles.iter().rfind(|(tiled, _)| found.depths.last() == Some(tiled));
            let tree = shape.tree(&found, lead, self.cost, (depth_tile.map(|&(_, size)| size), has_threads))?;
            let outer = state.outer.iter().collect_vec();
            return Ok((group.len() == 1 && check::objection(self.scop, &outer, &tree)?.is_none()).then_some(tree));
        };
        let Some(rows) = self.rows(group, lead, counter, state)? else { return Ok(None) };
        let rows = if size > 1 { from_first(rows, lead, counter)? } else { rows };
        let mut inner = state.inside(&rows, size)?;
        rows.iter().for_each(|(id, row)| inner.progress[id].banded |= counter_mask(row.counters()));
        Ok(Some(self.distribute(group, &inner)?.inside(rows, size)))
    }

    fn rows(&self, group: &[StmtId], lead: &Statement, counter: usize, state: &State) -> Result<Option<Rows>> {
        let row = Row::new(lead.depth(), Some(counter));
        shared_loop(self.scop, group, (lead, row), &state.edges, self.freedom, |id| state.progress[&id].fixed)
    }

    /// What the lead's loops are up against: its dependences on itself, and what each would carry as the innermost.
    fn own_edges(&self, lead: &Statement, state: &State) -> Result<wishes::Obstacles> {
        let open = state.open_counters(lead);
        let neighbours = state.edges.0.iter().flat_map(|edge| [edge.source, edge.sink]).chain([lead.id]).unique();
        let mates = neighbours.filter(|&id| self.scop.statement(id).loops == lead.loops);
        let mates = mates.sorted_by_key(|&id| self.scop.position(id)).collect_vec();
        let rows = |counter| mates.iter().map(|&id| (id, Row::new(lead.depth(), Some(counter)))).collect::<Rows>();
        let mut innermost = vec![Carries::Nothing; lead.depth()];
        for &counter in &open {
            let others = open.iter().filter(|&&other| other != counter).map(|&other| rows(other)).collect_vec();
            innermost[counter] = state.edges.carried_inside(&others, &rows(counter), &mates)?;
        }
        wishes::Obstacles::new(&state.edges.among(&[lead.id]), lead.depth(), innermost)
    }

    /// The group inside tile loops, if it needs or wants them at this level.
    fn tiles(&self, group: &[StmtId], lead: &Statement, wish: &Wish, state: &State) -> Result<Option<Tree>> {
        let progress = &state.progress[&lead.id];
        let tied = self.ties(group, state).iter().fold(0, |all, (_, open)| all | open) & !progress.fixed;
        let is_tied = |counter: &usize| tied >> counter & 1 == 1;
        // A scalar's loop can move inside the loops that the scalar lives across only if it is expanded, per tile.
        let must_expand = wish.order.iter().skip_while(|counter| is_tied(counter)).any(is_tied);
        let candidates =
            wish.order.iter().copied().filter(|c| progress.banded >> c & 1 == 0 && (tied == 0 || is_tied(c)));
        let candidates = candidates.collect_vec();
        if !must_expand && candidates.iter().all(|&counter| wish.tiles[counter].is_none()) {
            return Ok(None);
        }
        let mut band = Vec::new();
        for counter in candidates {
            band.extend(self.rows(group, lead, counter, state)?.map(|rows| (counter, rows)));
        }
        // A loop that others must wait for goes first by itself, and the rest are tiled inside it.
        let in_band = |counter: &usize| band.iter().any(|(member, _)| member == counter);
        let waits = |counter: &usize| progress.banded >> counter & 1 == 0 && (tied == 0 || is_tied(counter));
        let complete = wish.order.iter().filter(|counter| waits(counter)).all(in_band);
        if band.is_empty() || (!complete && !wish.order.last().is_some_and(in_band) && band.len() < 2) {
            return Ok(None);
        }
        let (mut inner, mut loops) = (state.clone(), Vec::new());
        for (counter, rows) in band {
            for (id, row) in &rows {
                inner.progress[id].banded |= counter_mask(row.counters());
            }
            let bounded = is_tied(&counter).then(|| wish.bounded_tile(counter, is_tied));
            if let Some(size) = wish.tiles[counter].or(bounded) {
                inner = inner.inside(&rows, size)?;
                loops.push((counter, rows, size));
            }
        }
        let positions = loops.iter().map(|(counter, ..)| *counter).sorted().collect_vec();
        for (counter, rows, outer) in loops.clone() {
            let size =
                positions.iter().position(|&each| each == counter).and_then(|at| self.options.inner_tiling.size(at));
            if let Some(size) = size.filter(|size| (2..outer).contains(size)) {
                inner = inner.inside(&rows, size)?;
                loops.push((counter, rows, size));
            }
        }
        let body = self.distribute(group, &inner)?;
        Ok(Some(loops.into_iter().rev().fold(body, |body, (_, rows, size)| body.inside(rows, size))))
    }
}
