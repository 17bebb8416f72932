//! Export and import for one region.

use super::refusal::Refusal;
use super::view::{Source, View};
use super::{file, flat, matching};
use crate::check::{self, Proved};
use crate::model::{Options, Result, Scop, Statement, Target, phase};
use crate::optimize::{Optimized, realize};
use crate::rewrite;
use crate::schedule::Tree;
use crate::search::Variant;

/// The size of the largest file that is read.
pub const MAX_BYTES: u64 = 1 << 20;

/// A region as files see it: simplified, but with its statements whole and in place.
pub struct Nest<'a> {
    scop: Proved,
    view: View,
    source: Source,
    options: &'a Options,
}

impl<'a> Nest<'a> {
    /// Simplifies `original`.
    pub fn new(original: &Scop, source: Source, options: &'a Options) -> Result<Self> {
        let scop = phase("simplification", options.schedule_budget, || rewrite::simplify(original, options))?;
        let view = phase("JSCoP", options.schedule_budget, || View::new(&scop, original, &source))?;
        Ok(Nest { scop, view, source, options })
    }

    /// The text of a file with this schedule.
    pub fn write(&self, tree: &Tree) -> Result<String> {
        self.step(|| file::write(&self.view, &self.source, flat::flatten(tree, &self.view)?))
    }

    /// The text of a file that imports again. It has the schedule of `optimized` if that is one of plain loops
    /// over the whole statements, else the best such schedule, else the source's order.
    pub fn export(&self, optimized: Option<&Optimized>, target: Target) -> Result<String> {
        let importable = |tree: &Tree| {
            let text = self.write(tree).ok()?;
            self.realize(self.import(&text).ok()?, target).ok().map(|_| text)
        };
        let plain = || {
            let (scop, options) = (&self.scop, &Options { matrix_kernels: false, ..self.options.clone() });
            self.step(|| Variant::new(scop.clone(), target, options)?.propose(options))
        };
        let shape = |statement: &Statement| (statement.id, statement.loops.clone());
        let text = optimized.and_then(|optimized| {
            let fits = optimized.checked.scop().statements.iter().map(shape).eq(self.scop.statements.iter().map(shape));
            let own = if fits && !optimized.checked.tree().has_lanes() {
                importable(&optimized.checked.tree().in_lockstep())
            } else {
                None
            };
            own.or_else(|| importable(&self.options.reschedule.then(plain)?.ok()?))
        });
        text.map_or_else(|| self.write(&Tree::source(&self.scop)), Ok)
    }

    /// The checked schedule in the text of a file. Any text gets an answer, within the budgets.
    pub fn import(&self, text: &str) -> Result<Tree, Refusal> {
        let file = file::read(text, self.options.schedule_budget)?;
        let schedules = self.step(|| matching::schedules(&file, &self.view))?;
        let is_too_hard = |refusal| match refusal {
            Refusal::Stopped(error) => Refusal::Unsupported(error.to_string()),
            other => other,
        };
        let tree = self.step(|| flat::unflatten(&schedules, &self.view)).map_err(is_too_hard)?;
        self.step(|| self.checked(tree, &schedules)).map_err(is_too_hard)
    }

    /// The program for an imported schedule.
    pub fn realize(&self, tree: Tree, target: Target) -> Result<Optimized> {
        realize(self.scop.clone(), tree, self.options, target)
    }

    fn checked(&self, tree: Tree, schedules: &[matching::Schedule]) -> Result<Tree, Refusal> {
        if check::violation(&self.scop, &tree)?.is_none() {
            return Ok(tree);
        }
        // The loops within a tile may rely on which instances share it.
        let blocked = tree.map_loops(&|each| each.is_exact = each.tile > 1);
        let Some(violation) = check::violation(&self.scop, &blocked)? else { return Ok(blocked) };
        let name = |id| self.scop.position(id).map_or("", |at| &schedules[at].name);
        let (first, second) = (name(violation.first.0), name(violation.second.0));
        Err(Refusal::Illegal(format!("it does not keep a dependence from {first} to {second}")))
    }

    fn step<T, E: From<polly_isl::Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        polly_isl::with_budget(self.options.schedule_budget, work)
    }
}
