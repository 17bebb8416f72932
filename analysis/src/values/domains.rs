//! The iterations in which each block runs.
//!
//! A block's *path* says when control gets there from the header of its loop, and its *domain* adds the bounds of
//! the loops around it. A branch on data is taken to go both ways, and the blocks that it decides get a
//! *controller*. Side exits are taken never to happen, and loops to end: [`assumptions`](super::assumptions)
//! has the guard test both.

use super::state::Values;
use super::symbolic::{Answer, Condition, Poly, Symbolic, width};
use crate::rejection::{Cause, MAX_PIECES};
use itertools::Itertools;
use polly_isl::{Dim, Map, PwAff, Set};
use polly_llvm::{Block, Opcode};

fn tidy(set: &Set) -> Answer<Set> {
    let set = set.coalesce();
    if set.piece_count()? > MAX_PIECES { Err(Cause::Complex) } else { Ok(set) }
}

/// The iterations of the innermost of `depth` loops that come after one of `last`.
pub(crate) fn later_iterations(last: &Set, depth: usize) -> Set {
    let later =
        (0..depth - 1).fold(last.times(&Set::universe(depth)), |all, dim| all.equate(Dim::In, dim, Dim::Out, dim));
    later.order_lt(Dim::In, depth - 1, Dim::Out, depth - 1).range().coalesce()
}

impl Values<'_> {
    /// When the terminator of `from` goes to `to`, if that is affine.
    pub fn branch(&mut self, from: Block, to: Block) -> Answer<Condition> {
        let depth = self.region.depth(from);
        let end = from.terminator().ok_or(Cause::Branch(None))?;
        let successors = end.successors();
        let Some(tested) = end.condition().filter(|_| !successors.iter().all_equal()) else {
            return Ok(Condition { set: Set::universe(depth), needs: Vec::new() });
        };
        if end.opcode() == Opcode::Br {
            let condition = self.condition(tested, from)?;
            return Ok(if successors[0] == to { condition } else { condition.negated() });
        }
        let (bits, is_default) = (width(tested.ty())?, successors[0] == to);
        let number = self.value(tested, from)?.signed(bits);
        let mut cases = Condition { set: Set::empty(depth), needs: number.needs.clone() };
        for (case, _) in end.switch_cases().into_iter().filter(|(_, target)| (*target == to) != is_default) {
            let case = Symbolic::exactly(Poly::constant(case.as_const_int().ok_or(Cause::Type)?));
            cases.set = tidy(&cases.set.union(&self.equality(number.clone(), case, bits, from)?.set))?;
        }
        Ok(if is_default { cases.negated() } else { cases })
    }

    /// Whether data decides which way `block` goes within the region.
    pub fn branches_on_data(&mut self, block: Block) -> bool {
        let successors = self.region.successors(block);
        successors.len() > 1 && successors.into_iter().any(|next| self.branch(block, next).is_err())
    }

    /// The iterations in which control may go from `from` to `to`, given that it got to `from`.
    fn step(&mut self, from: Block, to: Block) -> Answer<Set> {
        let either_way = self.region.successors(from).len() == 1 || self.branches_on_data(from);
        if either_way { Ok(Set::universe(self.region.depth(from))) } else { Ok(self.branch(from, to)?.set) }
    }

    /// The nearest block, this one included, that is reached or not according to data. `None` if this block runs
    /// in all of its domain.
    pub fn controller(&mut self, block: Block) -> Option<Block> {
        if !self.region.blocks.contains(&block) {
            return None;
        }
        if let Some(&known) = self.control.controllers.get(&block) {
            return known;
        }
        let controller = match self.region.twin(block) {
            Some(twin) => self.controller(twin),
            None => {
                let entries = self.region.entries(block);
                let inherited =
                    entries.iter().map(|&from| (self.controller(from), self.branches_on_data(from))).collect_vec();
                match inherited.into_iter().all_equal_value() {
                    Ok((controller, false)) => controller,
                    Err(None) => None,
                    _ => Some(block),
                }
            }
        };
        self.control.controllers.insert(block, controller);
        controller
    }

    /// Whether affine conditions alone decide that control reaches `to` by way of `from`.
    pub(super) fn is_affine_edge(&mut self, from: Block, to: Block) -> bool {
        !self.branches_on_data(from) && self.controller(from) == self.controller(to) && self.controller(to) != Some(to)
    }

    fn path(&mut self, block: Block) -> Answer<Set> {
        let depth = self.region.depth(block);
        if self.region.is_header(block) || !self.region.blocks.contains(&block) {
            return Ok(Set::universe(depth));
        }
        if let Some(known) = self.control.paths.get(&block) {
            return known.clone();
        }
        let path = match self.region.twin(block) {
            Some(twin) => self.path(twin),
            None => self
                .region
                .entries(block)
                .into_iter()
                .try_fold(Set::empty(depth), |all, from| tidy(&all.union(&self.edge_path(from, block, depth)?))),
        };
        self.control.paths.insert(block, path.clone());
        path
    }

    /// When an iteration of the `depth` outermost loops around `from` takes the edge to `to`.
    pub(super) fn edge_path(&mut self, from: Block, to: Block, depth: usize) -> Answer<Set> {
        let region = self.region;
        let mut taken = self.path(from)?.intersect(&self.step(from, to)?);
        for &header in region.nest(from)[depth..].iter().rev() {
            let entered = self.path(region.entering(header))?;
            let members = region.blocks.iter().copied().filter(|&block| region.nest(block).contains(&header));
            let exits =
                members.flat_map(|block| region.successors(block)).filter(|&next| !region.nest(next).contains(&header));
            taken = match exits.count() {
                1 => entered,
                _ => self.iterations(header, &entered)?.0.intersect(&taken).resized(region.depth(header) - 1),
            };
        }
        tidy(&taken)
    }

    /// The iterations of a loop that is entered in `entered`, and the part of `entered` in which it never ends.
    pub(super) fn iterations(&mut self, header: Block, entered: &Set) -> Answer<(Set, Set)> {
        let (depth, origin) = (self.region.depth(header), self.origin(header).0);
        let mut repeats = Set::empty(depth);
        for latch in self.region.latches(header) {
            repeats = repeats.union(&self.edge_path(latch, header, depth)?);
        }
        let started = self.affine(&origin, depth)?.le_set(&PwAff::variable(depth, depth - 1));
        let known = self.context();
        let started = tidy(&started.intersect(&entered.resized(depth)).intersect_params(&known))?;
        let last = tidy(&started.subtract(&repeats))?;
        let too_late = later_iterations(&last, depth);
        let ends = last.resized(depth - 1).coalesce();
        let iterations = started.subtract(&too_late).intersect(&ends.resized(depth)).detect_equalities();
        Ok((tidy(&iterations.remove_redundancies())?, started.resized(depth - 1).subtract(&ends)))
    }

    /// The last value of a loop's counter. It means nothing where the loop is not entered.
    pub(super) fn last_iteration(&mut self, header: Block) -> Answer<Poly> {
        let (outer, entered) = (self.region.depth(header) - 1, self.path(self.region.entering(header))?);
        let iterations = self.iterations(header, &entered)?.0;
        let counter = |dim| PwAff::variable(outer + 1, dim);
        let around =
            Map::from_functions(outer + 1, &(0..outer).map(counter).collect_vec()).intersect_domain(&iterations);
        let last = around
            .reverse()
            .apply_range(&counter(outer).neg().to_map())
            .lexmin()
            .functions()?
            .swap_remove(0)
            .neg()
            .coalesce();
        match &last.pieces()?[..] {
            [(_, only)] if last.is_cst()? => Ok(Poly::constant(only.constant_val().to_i64()?.into())),
            [(_, only)] => self.piece(&only.to_pw_aff()),
            _ => self.piece(&last.union_add(&PwAff::constant(outer, 0).intersect_domain(&last.domain().complement()))),
        }
    }

    /// The points at which no loop around `block` is before its first iteration.
    pub(super) fn started(&mut self, block: Block) -> Answer<Set> {
        let depth = self.region.depth(block);
        self.region.nest(block).iter().enumerate().try_fold(Set::universe(depth), |all, (dim, &header)| {
            let origin = self.origin(header).0;
            Ok(all.intersect(&self.affine(&origin, depth)?.le_set(&PwAff::variable(depth, dim))))
        })
    }

    /// The iterations in which `block` runs, or may run if it has a controller.
    pub fn domain(&mut self, block: Block) -> Answer<Set> {
        if !self.region.blocks.contains(&block) {
            return Ok(Set::universe(0));
        }
        if let Some(known) = self.control.domains.get(&block) {
            return known.clone();
        }
        let domain = (|| match self.region.nest(block).last() {
            Some(&header) if header == block => {
                let entered = self.domain(self.region.entering(header))?;
                Ok(self.iterations(header, &entered)?.0)
            }
            Some(&header) => tidy(&self.domain(header)?.intersect(&self.path(block)?)),
            None => self.path(block),
        })();
        self.control.domains.insert(block, domain.clone());
        domain
    }

    /// The part of the domain of `from` in which control may go on to `to`.
    pub fn edge_domain(&mut self, from: Block, to: Block) -> Answer<Set> {
        if from == self.region.preheader {
            return Ok(Set::universe(0));
        }
        tidy(&self.domain(from)?.intersect(&self.step(from, to)?))
    }

    /// The iterations of the loops around `to` in which control may come to it from `from`.
    pub fn arrival(&mut self, from: Block, to: Block) -> Answer<Set> {
        self.edge_path(from, to, self.region.shared_depth(from, to))
    }
}
