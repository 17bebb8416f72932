//! Checks against a length that varies with the loop, such as that of a row in a vector of vectors.
//!
//! ```text
//! for (i) for (j) ... rows.at(i).at(j) ...      guard: for (i) if (rows[i].size() <= last j) fail;
//! ```
//!
//! The guard works out each length in the iteration where the source first does, in the source's order, and stops at
//! the first that the greatest index would reach. All earlier checks have then passed, so it reads nothing that the
//! source would not. No store may be able to change a length.

use super::aliasing::Witnesses;
use super::bodies::Draft;
use super::builder::{Builder, Built, expected};
use crate::rejection::Reason;
use crate::values::Limited;
use itertools::Itertools;
use polly_isl::{Map, PwAff};
use polly_polyhedral::model::counters_used;
use polly_polyhedral::model::*;

impl Builder<'_> {
    pub(super) fn length_checks(&mut self, witnesses: &Witnesses) -> Built<Vec<LengthCheck>> {
        let limited = self.values.limited.clone().into_iter().enumerate();
        limited.map(|(index, limited)| self.length_check(StmtId::new(index), &limited, witnesses)).collect()
    }

    fn length_check(&mut self, id: StmtId, limited: &Limited, witnesses: &Witnesses) -> Built<LengthCheck> {
        let (region, block) = (self.region, limited.block);
        let refusal = || {
            Reason::DataDependentExit("a length that it checks varies with the loop".into(), None).at(limited.compare)
        };
        let (depth, domain) = (region.depth(block), expected(self.values.domain(block))?);
        let mut draft = Draft::new(block, region.end(block), depth);
        let length = self.node(&mut draft, limited.length)?;
        if !draft.body.nodes().all(|(_, node)| self.is_fixed(node, witnesses)) {
            return Err(refusal());
        }
        let loops = region.nest(block).iter().map(|header| self.loop_ids[header]).collect();
        let statement = Statement { id, loops, domain: domain.clone(), body: draft.body };
        let used = counters_used(&statement)?[length.index()];
        let counters = (0..depth).filter(|dim| used >> dim & 1 == 1).map(|dim| PwAff::variable(depth, dim));
        let counters = counters.collect_vec();
        // With a length for every iteration, the guard would take as long as the loops.
        if region.headers().all(|header| region.depth(header) <= counters.len()) {
            return Err(refusal());
        }
        let first = Map::from_functions(depth, &counters).intersect_domain(&domain).reverse().lexmin().range();
        Ok(LengthCheck {
            statement: Statement { domain: first.coalesce(), ..statement },
            length,
            counters: counters.len(),
            index: expected(self.values.affine_terms(&limited.least, depth))?,
            domain,
        })
    }

    /// Whether the guard can evaluate `node` with no effect, and get what the source gets.
    fn is_fixed(&self, node: &Node, witnesses: &Witnesses) -> bool {
        match node {
            Node::Read(access) => {
                let is_flat = self.arrays[access.array.index()].layout().is_some_and(|layout| !layout.has_rows());
                let load = access.origin.map(|origin| self.recipes[origin.index()].inst());
                let site = load.and_then(|load| Some((load, self.located.get(&(load, false))?.base)));
                is_flat
                    && site.is_some_and(|(load, base)| {
                        self.writers(witnesses, base, load).is_empty() && !self.may_be_errno(base, load)
                    })
            }
            Node::Op(operation, _) => operation.class != OpClass::Gather && !node.sets_errno(),
            _ => true,
        }
    }
}
