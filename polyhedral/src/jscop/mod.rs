//! JSCoP, the JSON format in which C++ Polly exchanges a region's model and schedule. See docs/jscop.md.
//!
//! ```text
//! "domain":   "[p_0] -> { Stmt0[i0, i1] : 0 <= i0 < p_0 and 0 <= i1 <= 99 }"
//! "schedule": "[p_0] -> { Stmt0[i0, i1] -> [floor((i1)/32), i0, i1] }"
//! ```
//!
//! Only the schedule is taken from a file, and it must pass the checker on our own model. The rest of the file
//! has to agree with that model, so that no edit goes unnoticed, but nothing relies on it.

mod file;
mod flat;
mod linear;
mod matching;
mod view;

use crate::cost::CostModel;
use crate::model::{Scop, Statement};
use crate::schedule::{self, Style, Tree};
use crate::{Error, Optimized, Options, Result, Target, checker, phase, simplify, summary};
use view::View;

/// The size of the largest file that is read.
pub const MAX_BYTES: u64 = 1 << 20;

/// What a file says about a region that its model does not know.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// `%ENTRY---%EXIT`
    pub name: String,
    pub location: Option<String>,
    /// As LLVM spells them, by `TypeId`.
    pub types: Vec<String>,
    /// The order of the instructions, by `OpId`.
    pub positions: Vec<usize>,
    /// The first value of each counter where that is a constant, by `LoopId`. Loops beyond these start at 0.
    pub starts: Vec<Option<i128>>,
}

/// Why a file is not imported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("malformed: {0}")]
    Malformed(String),
    /// The file is about another nest, or more than its schedules has been edited.
    #[error("it does not match the loop nest: {0}")]
    Mismatch(String),
    #[error("unsupported schedule: {0}")]
    Unsupported(String),
    #[error("illegal schedule: {0}")]
    Illegal(String),
    #[error(transparent)]
    Stopped(#[from] Error),
}

impl Refusal {
    /// Whether the file does describe the nest.
    pub fn is_about_the_schedule(&self) -> bool {
        matches!(self, Refusal::Unsupported(_) | Refusal::Illegal(_))
    }
}

impl From<polly_isl::Error> for Refusal {
    fn from(error: polly_isl::Error) -> Self {
        Refusal::Stopped(error.into())
    }
}

/// A region as files see it: simplified, but with its statements whole and in place.
pub struct Nest<'a> {
    scop: Scop,
    view: View,
    source: Source,
    options: &'a Options,
}

impl<'a> Nest<'a> {
    pub fn new(original: &Scop, source: Source, options: &'a Options) -> Result<Self> {
        let scop = phase("simplification", options.schedule_budget, || simplify::simplify(original, options))?;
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
            self.step(|| schedule::propose(scop, &schedule::Edges::of(scop)?, &CostModel::new(scop, target)?, options))
        };
        let shape = |statement: &Statement| (statement.id, statement.loops.clone());
        let text = optimized.and_then(|optimized| {
            let fits = optimized.scop.statements.iter().map(shape).eq(self.scop.statements.iter().map(shape));
            let own = if fits && !optimized.tree.has_kernel() { importable(&optimized.tree) } else { None };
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
        let mut optimized = crate::realize(self.scop.clone(), tree, self.options, target)?;
        optimized.changes = summary::changes(&optimized.scop, &optimized.tree, &optimized.program, false);
        Ok(optimized)
    }

    fn checked(&self, tree: Tree, schedules: &[matching::Schedule]) -> Result<Tree, Refusal> {
        if checker::violation(&self.scop, &tree)?.is_none() {
            return Ok(tree);
        }
        // The loops within a tile may rely on which instances share it.
        let blocked = tree.map_loops(&|each| each.style = if each.tile > 1 { Style::Block } else { Style::Plain });
        let Some(violation) = checker::violation(&self.scop, &blocked)? else { return Ok(blocked) };
        let name = |id| self.scop.position(id).map_or("", |at| &schedules[at].name);
        let (first, second) = (name(violation.first.0), name(violation.second.0));
        Err(Refusal::Illegal(format!("it does not keep a dependence from {first} to {second}")))
    }

    fn step<T, E: From<polly_isl::Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        polly_isl::with_budget(self.options.schedule_budget, work)
    }
}
