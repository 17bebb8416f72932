//! Transformations that the user names, applied to a schedule one at a time.
//!
//! ```text
//! for (i) { t = 0; for (j) t += a[j][i]; }     interchange(2, 1)
//!     =>   for (i) t[i] = 0;  for (j) for (i) t[i] += a[j][i];
//! ```
//!
//! Each is a plain edit of the tree, which first distributes the loops around a nest that is not perfect. It is
//! kept only if the checker finds that every dependence still runs forwards.

use super::contraction::Contraction;
use super::edges::Edges;
pub use super::registers::Request as BlockRequest;
use super::registers::Shape;
use super::threads::can_thread;
use crate::check::{self, Proved, Violation};
use crate::cost::CostModel;
use crate::model::{Result, Scop, StmtId, Target, counter_mask};
use crate::schedule::{Block, Carries, Edge, Loop, Row, Rows, Tree, in_full_groups, placement};
use indexmap::IndexMap;
use itertools::Itertools;
use polly_isl::{Dim, Set};

/// The most copies of a jammed statement.
const MAX_JAM: i64 = 64;

/// A transformation that the user asks of one loop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// With the next loop.
    Fuse,
    /// Runs it backwards.
    Reverse,
    /// Adds this multiple of the loop to the one just inside it.
    Skew(i64),
    /// The new order, as old depths from 0.
    Interchange(Vec<usize>),
    /// It and the loops inside it, by these sizes.
    Tile(Vec<i64>),
    /// Runs it on threads.
    Parallelize,
    /// Into as many loops as its dependences allow.
    Distribute,
    /// Unrolls it, and joins the copies of the loops inside it.
    Jam {
        /// For a loop that is jammed already, the copies multiply.
        factor: i64,
        /// The role `inner` goes to the loops directly inside it, and not to the innermost ones.
        names_next: bool,
    },
    /// Gives each contraction in it a block of registers.
    Block(BlockRequest),
}

/// Why a step is not taken.
#[derive(Clone, Debug)]
pub enum Refusal {
    /// The loops do not have the form that it needs.
    Shape(String),
    /// With the model that its statements belong to.
    Dependence(Violation, Box<Scop>),
}

/// What a loop of the result is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// Its own.
    pub label: usize,
    /// The label of the loop that it comes from, if it runs the same counter.
    pub from: Option<usize>,
    /// Its name among the step's followups, if it has one.
    pub role: Option<&'static str>,
    /// It is the innermost loop of the step's main result.
    pub is_innermost: bool,
}

/// A step that has been taken.
pub struct Applied {
    /// The new schedule.
    pub directed: Directed,
    /// What each new loop is.
    pub outcomes: Vec<Outcome>,
    /// The sizes that it came to, in words; empty if it has none of its own.
    pub how: String,
}

/// A model with a schedule in which every loop has a label. The source's loops are labelled by their ids.
#[derive(Clone, Debug)]
pub struct Directed {
    /// With the pieces that the steps have carved.
    pub scop: Proved,
    /// The schedule so far.
    pub tree: Tree,
    next_label: usize,
}

type Edited<T> = Result<std::result::Result<T, Refusal>>;

fn refuse<T>(why: &str) -> Edited<T> {
    Ok(Err(Refusal::Shape(why.into())))
}

fn depth(tree: &Tree) -> usize {
    match tree {
        Tree::Leaf(_) => 0,
        Tree::Sequence(parts) => parts.iter().map(depth).max().unwrap_or(0),
        Tree::Loop(inner) => 1 + depth(&inner.body),
    }
}

/// What runs before a perfect nest, its loops, and what runs after it.
struct Perfect {
    before: Vec<Tree>,
    loops: Vec<Loop>,
    after: Vec<Tree>,
}

/// Distributes `outer` so that it and the `levels - 1` loops of its deepest nest hold nothing else.
fn perfect(outer: &Loop, levels: usize) -> Option<Perfect> {
    if levels <= 1 {
        return Some(Perfect { before: Vec::new(), loops: vec![outer.clone()], after: Vec::new() });
    }
    let parts = outer.body.clone().into_parts();
    let main = parts.iter().position(|part| depth(part) == depth(&outer.body) && depth(part) > 0)?;
    let Tree::Loop(inner) = &parts[main] else { return None };
    let rest = perfect(inner, levels - 1)?;
    let wrapped = |parts: Vec<Tree>| {
        (!parts.is_empty()).then(|| outer.around(Tree::sequence(parts)).into()).into_iter().collect()
    };
    Some(Perfect {
        before: wrapped([&parts[..main], &rest.before].concat()),
        after: wrapped([&rest.after, &parts[main + 1..]].concat()),
        loops: [vec![outer.clone()], rest.loops].concat(),
    })
}

/// Collects a step's loops as it makes them.
struct Edit {
    scop: Proved,
    next_label: usize,
    outcomes: Vec<Outcome>,
    pieces: Vec<IndexMap<StmtId, StmtId>>,
    how: String,
}

impl Directed {
    /// The source's own order.
    pub fn new(scop: Proved) -> Directed {
        fn labelled(tree: Tree, scop: &Scop, depth: usize) -> Tree {
            Tree::sequence(tree.into_parts().into_iter().map(|part| match part {
                Tree::Loop(inner) => {
                    let label = inner.rows.keys().next().map(|&id| scop.statement(id).loops[depth].index());
                    Loop { label, body: labelled(inner.body, scop, depth + 1), ..*inner }.into()
                }
                leaf => leaf,
            }))
        }
        Directed { tree: labelled(Tree::source(&scop), &scop, 0), next_label: scop.loops.len(), scop }
    }

    /// The labels in use, each before those of the loops inside it.
    pub fn labels(&self) -> Vec<usize> {
        self.tree.loops().into_iter().filter_map(|inner| inner.label).collect()
    }

    /// The labels of the loops inside the one with `label`.
    pub fn labels_inside(&self, label: usize) -> Vec<usize> {
        let own = self.tree.loops().into_iter().filter(|each| each.label == Some(label));
        own.flat_map(|own| own.body.loops()).filter_map(|inner| inner.label).collect()
    }

    /// The result of `step` on the loop with `label`.
    pub fn apply(&self, label: usize, step: &Step, target: Target) -> Edited<Applied> {
        let (outcomes, pieces, how) = Default::default();
        let mut edit = Edit { scop: self.scop.clone(), next_label: self.next_label, outcomes, pieces, how };
        let tree = match edit.within(&self.tree, &[], label, step, target)? {
            Ok(tree) => tree,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let original =
            |id: StmtId| edit.pieces.iter().flatten().find(|(_, piece)| **piece == id).map_or(id, |(whole, _)| *whole);
        let tree = tree.with_rows_for(&original).map_loops(&|inner| {
            // The checker holds threads and the cells of a block to being independent, now and after every later step.
            let is_parallel = inner.is_threaded || inner.block.is_some_and(|block| block.edge == Edge::Masked);
            inner.carries = if is_parallel { Carries::Nothing } else { Carries::Cycle };
        });
        if let Some(violation) = check::violation(&edit.scop, &tree)? {
            return Ok(Err(Refusal::Dependence(violation, Box::new(Scop::clone(&edit.scop)))));
        }
        if tree.has_lanes()
            && let Some(objection) = check::objection(&edit.scop, &[], &Edges::of(&edit.scop)?.annotate(tree.clone())?)?
        {
            return refuse(&format!("that would make {objection}"));
        }
        let Edit { scop, next_label, outcomes, how, .. } = edit;
        Ok(Ok(Applied { directed: Directed { scop, tree, next_label }, outcomes, how }))
    }
}

impl Edit {
    /// `tree` with the step applied to the loop that has `label`.
    fn within(&mut self, tree: &Tree, outer: &[&Loop], label: usize, step: &Step, target: Target) -> Edited<Tree> {
        let mut parts = tree.clone().into_parts();
        let holds = |part: &Tree| part.loops().iter().any(|inner| inner.label == Some(label));
        let Some(at) = parts.iter().position(holds) else { return refuse("nothing in it has an effect") };
        let Tree::Loop(found) = parts[at].clone() else { return refuse("it is no loop") };
        let (end, edited) = match step {
            _ if found.label != Some(label) => {
                let body = self.within(&found.body, &[outer, &[&found]].concat(), label, step, target)?;
                (at, body.map(|body| Loop { body, ..(*found).clone() }.into()))
            }
            _ if parts[at].has_lanes() && *step != Step::Parallelize => {
                return refuse("it is part of a block, which only threads may follow");
            }
            Step::Block(wanted) => (at, self.block(&found, outer, wanted, target)?),
            Step::Fuse => {
                let next = parts.iter().skip(at + 1).position(|part| depth(part) > 0).map(|offset| at + 1 + offset);
                let Some(next) = next else { return refuse("no loop follows it directly") };
                (next, self.fuse(&found, &parts[at + 1..next], &parts[next])?)
            }
            Step::Distribute => (at, self.distribute(&found, outer)?),
            &Step::Jam { factor, names_next } => (at, self.jam(&found, outer, factor, names_next)?),
            _ => (at, self.reorder(&found, step, target)?),
        };
        Ok(edited.map(|edited| {
            parts.splice(at..=end, [edited]);
            Tree::sequence(parts)
        }))
    }

    /// Gives the loops of `tree` new labels. `role` is asked with each loop's depth and whether it is innermost.
    fn relabel(
        &mut self,
        tree: &Tree,
        level: usize,
        is_main: bool,
        role: &dyn Fn(usize, bool) -> Option<&'static str>,
    ) -> Tree {
        let parts = tree.clone().into_parts().into_iter().map(|part| match part {
            Tree::Loop(inner) => {
                let (label, is_innermost) = (self.next_label, depth(&inner.body) == 0);
                self.next_label += 1;
                let is_main_part = is_main && depth(&inner.body) + 1 == depth(tree);
                self.outcomes.push(Outcome {
                    label,
                    from: inner.label,
                    role: role(level, is_innermost),
                    is_innermost: is_innermost && is_main_part,
                });
                Loop { label: Some(label), body: self.relabel(&inner.body, level + 1, is_main_part, role), ..*inner }
                    .into()
            }
            other => other,
        });
        Tree::sequence(parts.collect_vec())
    }

    fn main_result(&mut self, tree: Tree, roles: &[(usize, &'static str)]) -> Tree {
        self.relabel(&tree, 0, true, &|level, _| roles.iter().find(|(at, _)| *at == level).map(|(_, role)| *role))
    }

    /// The steps that work on a perfect nest.
    fn reorder(&mut self, found: &Loop, step: &Step, target: Target) -> Edited<Tree> {
        let levels = match step {
            Step::Interchange(order) => order.len(),
            Step::Tile(sizes) => sizes.len(),
            Step::Skew(_) => 2,
            _ => 1,
        };
        let Some(Perfect { before, mut loops, after }) = perfect(found, levels) else {
            return refuse(&format!("it is not a nest of {levels} loops"));
        };
        let body = loops[levels - 1].body.clone();
        let roles: Vec<(usize, &'static str)> = match step {
            Step::Interchange(order) => {
                loops = order.iter().map(|&old| loops[old].clone()).collect();
                vec![(0, "interchanged")]
            }
            Step::Tile(sizes) => {
                let floor =
                    |(point, size): (&Loop, &i64)| Loop::new(point.rows.clone(), point.tile * size, body.clone());
                let floors = loops.iter().zip(sizes).filter(|(_, size)| **size > 1).map(floor).collect_vec();
                let roles =
                    [(floors.len(), "tile")].into_iter().chain((!floors.is_empty()).then_some((0, "floor"))).collect();
                loops = [floors, loops].concat();
                roles
            }
            Step::Skew(factor) if loops.iter().all(|each| each.tile == 1) => {
                let outer = loops[0].rows.clone();
                loops[1].rows.iter_mut().for_each(|(id, row)| *row = row.plus(&outer[id], *factor));
                vec![(0, "skewed")]
            }
            Step::Skew(_) => return refuse("it is a loop over tiles"),
            Step::Reverse => {
                // Tile `t` of `-row + tile - 1` is tile `-t` of `row`.
                let last = loops[0].tile - 1;
                loops[0].rows.values_mut().for_each(|row| {
                    *row = Row { constant: last, ..Row::new(row.coefficients.len(), None) }.plus(row, -1)
                });
                vec![(0, "reversed")]
            }
            _ => {
                if let Err(why) = can_thread(&self.scop, &found.body.statements(), target) {
                    return refuse(why);
                }
                loops[0].is_threaded = true;
                vec![(0, "parallel")]
            }
        };
        let nest = loops.iter().rev().fold(body, |body, outer| outer.around(body).into());
        let [before, after] = [before, after]
            .map(|side| side.iter().map(|part| self.relabel(part, 0, false, &|_, _| None)).collect_vec());
        Ok(Ok(Tree::sequence([before, vec![self.main_result(nest, &roles)], after].concat())))
    }

    /// Statements between the two loops move in front of both.
    fn fuse(&mut self, first: &Loop, between: &[Tree], second: &Tree) -> Edited<Tree> {
        let Tree::Loop(second) = second else { return refuse("no loop follows it directly") };
        if first.tile != second.tile || first.block != second.block {
            return refuse("the next loop has tiles of another size");
        }
        let rows = first.rows.clone().into_iter().chain(second.rows.clone()).collect();
        let fused = Loop { rows, body: Tree::sequence([first.body.clone(), second.body.clone()]), ..first.clone() };
        Ok(Ok(Tree::sequence(between.iter().cloned().chain([self.main_result(fused.into(), &[(0, "fused")])]))))
    }

    fn distribute(&mut self, found: &Loop, outer: &[&Loop]) -> Edited<Tree> {
        let statements = found.body.statements();
        if statements.len() < 2 {
            return refuse("it holds a single statement");
        }
        let all = Edges::of(&self.scop)?.among(&statements);
        let edges = outer.iter().try_fold(all, |edges, outer| edges.inside(&outer.rows, outer.tile))?;
        let mut groups = edges.components(&statements, &[]);
        if groups.len() == 1 {
            // Let the checker name a dependence that holds them together.
            groups = statements.iter().map(|&id| vec![id]).collect();
        }
        let mut parts = Vec::new();
        for group in groups {
            let role = if edges.carried(&found.rows, &group)? == Carries::Cycle { "sequential" } else { "coincident" };
            let part = Tree::from(found.clone()).renamed(&|id| group.contains(&id).then_some(id));
            parts.extend(part.map(|part| self.main_result(part, &[(0, role)])));
        }
        Ok(Ok(Tree::sequence(parts)))
    }

    /// Splits the loop so that each contraction has a nest of its own, and builds that anew.
    fn block(&mut self, found: &Loop, outer: &[&Loop], wanted: &BlockRequest, target: Target) -> Edited<Tree> {
        let whole = Tree::from(found.clone());
        let (cost, mut parts) = (CostModel::new(&self.scop, target)?, Vec::new());
        let levels = |id: StmtId| whole.shared_loops(&[id]);
        let deepest = whole.statements().into_iter().max_set_by_key(|&id| levels(id).len());
        for id in whole.statements() {
            let (statement, loops) = (self.scop.statement(id), levels(id));
            let counter = |each: &&Loop| each.rows[&id].as_counter().filter(|_| each.tile == 1 && each.is_plain());
            let Some(open) = loops.iter().map(counter).collect::<Option<Vec<_>>>() else {
                return refuse("it has loops that are tiled, jammed, reversed, skewed or on threads");
            };
            let mask = if deepest.contains(&id) { counter_mask(open.iter().copied()) } else { 0 };
            let Some(contraction) = Contraction::recognize(&self.scop, statement, mask)? else {
                parts.push(Err(id));
                continue;
            };
            let is_tied = |each: &&Loop| {
                each.block.is_some() || (each.tile == 1 && counter_mask(each.rows[&id].counters()) & mask != 0)
            };
            if outer.iter().any(is_tied) {
                return refuse("a loop around it is jammed or skewed");
            }
            let shape = match Shape::requested(&contraction, statement, &cost, wanted) {
                Ok(shape) => shape,
                Err(why) => return refuse(&why),
            };
            let cells = shape.tree(&contraction, statement, &cost, (None, false))?;
            let tiles = cells.loops().into_iter().filter(|each| each.tile > 1 && each.block.is_none());
            self.how = match tiles.map(|each| each.tile).collect_vec()[..] {
                [columns, depths, rows] => format!(", with stages for tiles of {rows} by {columns} by {depths}"),
                _ => String::new(),
            };
            self.how = format!("by {} rows and {} columns{}", shape.rows, shape.columns(), self.how);
            let is_batch =
                |counter: &usize| !contraction.axes().contains(counter) && !contraction.depths.contains(counter);
            let batch = loops.iter().zip(&open).rev().filter(|(_, counter)| is_batch(counter));
            parts.push(Ok(batch.fold(cells, |body, (each, _)| Loop { label: None, ..each.around(body) }.into())));
        }
        if parts.iter().all(std::result::Result::is_err) {
            return refuse("it has no sum whose operands neighbouring cells share, as a product or a filter has");
        }
        let runs = parts.chunk_by(|a, b| a.is_err() && b.is_err()).map(|run| match run {
            [Ok(blocked)] => Some(self.labelled_for_threads(blocked.clone())),
            _ => {
                let part = whole.renamed(&|id| run.iter().any(|own| own.as_ref().err() == Some(&id)).then_some(id))?;
                Some(self.relabel(&part, 0, false, &|_, _| None))
            }
        });
        Ok(Ok(Tree::sequence(runs.flatten().collect_vec())))
    }

    /// Gives the role `blocked` to the tiles of rows, which share a stage of columns, or else to the outermost loop.
    fn labelled_for_threads(&mut self, blocked: Tree) -> Tree {
        let loops = blocked.loops();
        let levels = depth(&loops[loops.iter().rposition(|each| !each.stages.is_empty()).unwrap_or(0)].body);
        let label = self.next_label;
        self.next_label += 1;
        self.outcomes.push(Outcome { label, from: None, role: Some("blocked"), is_innermost: false });
        blocked.map_loops(&|each| each.label = (depth(&each.body) == levels).then_some(label))
    }

    fn jam(&mut self, found: &Loop, outer: &[&Loop], factor: i64, names_next: bool) -> Edited<Tree> {
        if depth(&found.body) == 0 {
            return refuse("it has no inner loop");
        }
        if found.tile > 1 && found.block.is_none() {
            return refuse("it runs over tiles");
        }
        // What a second jam leaves over stays jammed as it was.
        let (known, copies) = (found.block, found.tile * factor);
        if copies > MAX_JAM {
            return refuse(&format!("more than {MAX_JAM} copies of its body would be too much code"));
        }
        self.how =
            if known.is_some() { format!("by {factor} more, to {copies} copies") } else { format!("by {factor}") };
        let members = found.rows.keys().map(|&id| self.scop.statement(id).clone()).collect_vec();
        let points = |rows: &Rows| {
            let all = members.iter().map(|member| placement(member, outer, &[rows]).range());
            all.reduce(|all, next| all.union(&next)).map_or(Set::empty(outer.len() + 1), |all| all.coalesce())
        };
        // With a constant first iteration, groups can start there and leave nothing over in front.
        let mut aligned = found.clone();
        if let Some(first) =
            points(&found.rows).dim_min_val(outer.len()).to_bound()?.and_then(|first| i64::try_from(first).ok())
        {
            aligned.rows.values_mut().for_each(|row| row.constant -= first.rem_euclid(copies));
        }
        let full = in_full_groups(&points(&aligned.rows), copies, known.is_some())?;
        let earlier = (0..outer.len())
            .fold(full.times(&Set::universe(outer.len() + 1)), |all, dim| all.equate(Dim::In, dim, Dim::Out, dim));
        let leading = earlier.order_lt(Dim::Out, outer.len(), Dim::In, outer.len()).range();
        let mut piece = |part: &Set| -> Result<Option<Tree>> {
            let parts = members
                .iter()
                .map(|member| (member.id, part.apply(&placement(member, outer, &[&aligned.rows]).reverse())));
            let pieces = self.scop.carve(&parts.collect_vec())?;
            let tree = Tree::from(aligned.clone()).renamed(&|id| pieces.get(&id).copied());
            self.pieces.push(pieces);
            Ok(tree)
        };
        let (main, prologue, epilogue) = (piece(&full)?, piece(&leading)?, piece(&Set::universe(outer.len() + 1))?);
        let Some(Tree::Loop(main)) = main else { return refuse("it never has that many iterations in a row") };
        let jammed = main.as_block(Block::jam(copies)).into();
        let role = |outer: &'static str, inner: &'static str| {
            move |level, is_innermost| if level == 0 { Some(outer) } else { Some(inner).filter(|_| is_innermost) }
        };
        let is_shallow = depth(&found.body) == 1;
        let jammed = self.relabel(&jammed, 0, true, &|level, is_innermost| {
            let is_inner = if names_next { level == 1 && (is_shallow || !is_innermost) } else { is_innermost };
            role("outer", "inner")(level, is_inner)
        });
        let [prologue, epilogue] = [prologue, epilogue]
            .map(|side| side.map(|side| self.relabel(&side, 0, false, &role("remainder_outer", "remainder_inner"))));
        Ok(Ok(Tree::sequence(prologue.into_iter().chain([jammed]).chain(epilogue))))
    }
}
