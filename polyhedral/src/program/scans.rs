//! Finds out, in the guard, which bytes an indirect read will touch.
//!
//! ```text
//! for (j) for (i) y[i][j] += x[col[j]];      guard: for (j) { low = min(low, &x[col[j]]); high = max(...); }
//! ```
//!
//! The scan runs only the loops that the address depends on. It comes after the test that nothing overwrites the
//! indices, and evaluates no more than the source does.

use super::{Plan, Program, Span, Step, loops, overflow, statements};
use crate::model::*;
use crate::schedule::Tree;
use crate::simplify::{counters_used, extracted};
use crate::{Error, Result};

/// For each place where `gather` is evaluated, a model whose one statement computes its addresses.
pub(crate) fn models(scop: &Scop, gather: &Gather) -> Result<Vec<Scop>> {
    let mut models = Vec::new();
    for user in &scop.statements {
        for (id, node) in user.body.nodes() {
            let Node::Op(operation, operands) = node else { continue };
            if operation.id != gather.operation {
                continue;
            }
            let needed = user.body.reach([operands[0]], Node::operands);
            let is_fixed = user.reads().all(|(read, access)| !needed[read.index()] || !scop.is_written(access.array));
            let has_effect = user.body.nodes().any(|(id, node)| needed[id.index()] && node.sets_errno());
            if !is_fixed || has_effect || !user.body.always_evaluated()[id.index()] {
                let array = &scop.array(gather.writers[0]).name;
                return Err(Error::Declined(format!(
                    "an indirect read may see what the loop stores to `{array}`; declare the pointers `restrict` if it cannot"
                )));
            }
            let mut model = Scop { statements: Vec::new(), ..scop.clone() };
            let array = ArrayId::new(model.arrays.len());
            model.arrays.push(Array {
                name: "address".into(),
                place: Place::Temporary(gather.pointer),
                live_out: false,
            });
            let sink = Access::plain(array, Vec::new(), gather.pointer, None);
            let statement = extracted(&mut model, user, operands[0], counters_used(user)?[operands[0].index()], sink);
            models.push(Scop { statements: vec![statement], ..model });
        }
    }
    Ok(models)
}

pub(super) fn step(plan: &Plan, scop: Scop, bytes: i64, written: Vec<Span>) -> Result<Step> {
    let program = lower(plan, &scop)?;
    Ok(Step::Scan { scop: Box::new(scop), program, bytes, written })
}

/// A program for the guard, which runs the statements of `scop` in their order.
pub(super) fn lower(plan: &Plan, scop: &Scop) -> Result<Box<Program>> {
    let (tree, storage) = (Tree::source(scop), Default::default());
    let own = Plan { scop, tree: &tree, storage: &storage, size_test: None, target: plan.target };
    let statements = statements::lower(&own, &Default::default())?;
    let program = Program { guard: Vec::new(), buffers: Default::default(), statements, ast: loops::generate(&own)?.0 };
    overflow::check_for_overflow(scop, &program)?;
    Ok(Box::new(program))
}
