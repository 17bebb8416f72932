//! Finds out, in the guard, which bytes an indirect read will touch.
//!
//! ```text
//! for (j) for (i) y[i][j] += x[col[j]];      guard: for (j) { low = min(low, &x[col[j]]); high = max(...); }
//! ```
//!
//! The scan runs only the loops that the address depends on. It comes after the test that nothing overwrites the
//! indices, and evaluates no more than the source does.

use super::bounds::Bounds;
use super::generator::Generator;
use super::outline::{Action, Instance, Outline};
use super::overflow::check_for_overflow;
use super::places::Places;
use super::writer::Writer;
use crate::model::*;
use crate::program::Code;
use crate::schedule::Tree;

/// For each place where `gather` is evaluated, a model whose one statement computes its addresses.
pub(super) fn models(scop: &Scop, gather: &Gather) -> Result<Vec<Scop>> {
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
                let array = &scop.array(gather.writers[0]).mention;
                return Err(Error::Declined(format!(
                    "an indirect read may see what the loop stores to {array}; declare the pointers `restrict` if it cannot"
                )));
            }
            let mut model = Scop { statements: Vec::new(), ..scop.clone() };
            let array = ArrayId::new(model.arrays.len());
            model.arrays.push(Array::internal("address".into(), Place::Temporary(gather.pointer)));
            let sink = Access::plain(array, Vec::new(), gather.pointer, None);
            let statement = extracted(&mut model, user, operands[0], counters_used(user)?[operands[0].index()], sink);
            models.push(Scop { statements: vec![statement], ..model });
        }
    }
    Ok(models)
}

/// Code for the guard, which takes the instances of `scop` in their order and does `action` with each.
pub(super) fn code(scop: &Scop, options: &Options, target: Target, action: impl Fn(StmtId) -> Action) -> Result<Code> {
    let generator = Generator { scop, tree: &Tree::source(scop), checked: None, bounds: &Bounds::new(scop)? };
    let outline = generator.outline()?.map(&|node| match node {
        Outline::Instance(own) => Outline::Instance(Instance { action: action(own.statement), ..own }),
        other => other,
    });
    let places = Places::new(&generator, &outline, target)?;
    check_for_overflow(scop, &outline, &places)?;
    Ok(Writer::new(scop, &places, options, None).code(&outline))
}
