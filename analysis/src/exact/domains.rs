//! The iterations in which a block may run.
//!
//! Every set here holds all the iterations that really happen, and more where data decides or a limit is hit.

use super::conditions::at_least;
use super::flow::{Fact, Leaves, is_defined_in};
use super::operation::Operation;
use super::sign::Sign;
use super::translator::{MAX_PIECES, Translator};
use crate::values::{later_iterations, width};
use itertools::Itertools;
use polly_isl::{Dim, PwAff, Result, Set};
use polly_llvm::{Block, Inst, Loop, Value};

/// The intersection, without the sets that would make it too intricate.
fn narrowed(known: Set, by: &Set) -> Result<Set> {
    let both = known.intersect(by);
    let both = if both.piece_count()? > 1 { both.coalesce() } else { both };
    Ok(if both.piece_count()? > MAX_PIECES { known } else { both })
}

impl Translator {
    /// The iterations of `block`, by everything that is known.
    pub fn domain(&mut self, block: Block) -> Result<Set> {
        let (facts, started) = (self.flow.facts(None, block), self.started(block));
        let known = self.given(&facts, started, block)?;
        self.bounded(&known)
    }

    /// The iterations of `block`, by what bears on `values`.
    pub fn context_of(&mut self, values: &[Value], block: Block) -> Result<Set> {
        let about: Leaves = values.iter().flat_map(|&value| self.flow.node(value).leaves.clone()).collect();
        self.context(&about, block)
    }

    pub fn context(&mut self, about: &Leaves, block: Block) -> Result<Set> {
        let ((facts, linked), started) = (self.flow.relevant(block, about), self.started(block));
        let mut known = self.given(&facts, started, block)?;
        for (phi, own) in linked.iter().filter_map(|&leaf| self.flow.carried_by(leaf)).collect_vec() {
            let is_counter = matches!(self.flow.node(phi.value()).operation, Operation::Counter { .. });
            let is_param = !(is_counter && self.is_in_scope(own.header()));
            if is_param && own.contains(block) && !self.pending.contains(&own.header()) && width(phi.ty()).is_ok() {
                known = narrowed(known, &self.bounds_of_phi(phi, own)?.resized(self.depth(block)))?;
            }
        }
        self.bounded(&known)
    }

    fn started(&self, block: Block) -> Set {
        let depth = self.depth(block);
        let counts = |dim| PwAff::constant(depth, 0).le_set(&PwAff::variable(depth, dim));
        (0..depth).fold(Set::universe(depth), |all, dim| all.intersect(&counts(dim)))
    }

    fn given(&mut self, facts: &[Fact], known: Set, block: Block) -> Result<Set> {
        let depth = self.depth(block);
        facts.iter().try_fold(known, |known, &fact| narrowed(known, &self.fact(fact)?.resized(depth)))
    }

    /// The iterations of `from` in which control may go on to `to`, given that it has come by `top`.
    pub fn arrival(&mut self, top: Option<Block>, from: Block, to: Block) -> Result<Set> {
        let known = self.given(&self.flow.facts(top, from), Set::universe(self.depth(from)), from)?;
        narrowed(known, &self.edge(from, to)?)
    }

    fn fact(&mut self, fact: Fact) -> Result<Set> {
        if let Some(known) = self.facts.get(&fact) {
            return Ok(known.clone());
        }
        let set = match fact {
            Fact::Assumed(call) => self.outcomes(call.operand(0), call.block())?.holds,
            Fact::Reaches(block) => {
                let mut all = Set::empty(self.depth(block));
                for from in self.flow.entries(block) {
                    let arrival = self.arrival(self.flow.anchor(block), from, block)?;
                    all = all.union(&arrival.resized(self.shared_depth(from, block)).resized(self.depth(block)));
                }
                at_least(&all)?
            }
            // The values that decide about a loop's iterations must be translated without knowing these.
            Fact::Iterates(header) if !self.is_in_scope(header) || self.pending.contains(&header) => {
                return Ok(self.started(header));
            }
            Fact::Iterates(header) => self.pending(header, |this| this.iterations(header))?,
        };
        self.facts.insert(fact, set.clone());
        Ok(set)
    }

    /// A loop for which `work` fails stays pending, and so is not tried again.
    fn pending<T>(&mut self, header: Block, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.pending.insert(header);
        let result = work(self)?;
        self.pending.shift_remove(&header);
        Ok(result)
    }

    /// The iterations in which control may get to `latch` and go round again.
    fn repeats(&mut self, of: Loop, latch: Block) -> Result<Set> {
        let known = self.given(&self.flow.bounding_facts(of, latch), Set::universe(self.depth(latch)), latch)?;
        narrowed(known, &self.edge(latch, of.header())?)
    }

    /// Up to the first iteration that cannot be followed by another.
    fn iterations(&mut self, header: Block) -> Result<Set> {
        let (own, depth) = (self.flow.headed_by(header).expect("the block is a header"), self.depth(header));
        let entered = self.context(&self.flow.leaves(Fact::Iterates(header)), header)?;
        let mut repeats = Set::empty(depth);
        for latch in own.latches() {
            let again = self.repeats(own, latch)?.resized(depth);
            let is_steady = |name: &String| !self.param_named(name).is_some_and(|param| is_defined_in(param, own));
            repeats = repeats.union(&match again.param_names()?.iter().all(is_steady) {
                true => again,
                false => self.forgetting(&again, |param| is_defined_in(param, own))?,
            });
        }
        let last = entered.subtract(&repeats.coalesce()).coalesce();
        let later = later_iterations(&last, depth).gist(&entered);
        self.ends.insert(header, (entered.clone(), last));
        narrowed(entered, &later.complement())
    }

    pub fn may_be_infinite(&mut self, header: Block) -> Result<bool> {
        self.fact(Fact::Iterates(header))?;
        let Some((entered, last)) = self.ends.get(&header) else { return Ok(true) };
        let outer = self.depth(header) - 1;
        self.is_possible(&entered.resized(outer).subtract(&last.resized(outer)))
    }

    /// The iterations in which a loop may be left.
    pub fn last_iterations(&mut self, of: Loop) -> Result<Set> {
        let (mut last, depth) = (Set::empty(self.depth(of.header())), self.depth(of.header()));
        let iterations = self.fact(Fact::Iterates(of.header()))?;
        for from in of.blocks() {
            for to in from.successors().into_iter().unique().filter(|&to| !of.contains(to)) {
                last = last.union(&self.arrival(Some(of.header()), from, to)?.resized(depth).intersect(&iterations));
            }
        }
        Ok(self.forgetting(&last, |param| is_defined_in(param, of))?.coalesce())
    }

    /// What is known of a header's phi that is a parameter: it is a first value or one that came round, and it may
    /// never pass the first value in one direction.
    fn bounds_of_phi(&mut self, phi: Inst, own: Loop) -> Result<Set> {
        if let Some(known) = self.phi_bounds.get(&phi.value()) {
            return Ok(known.clone());
        }
        let bounds = self.pending(own.header(), |this| this.induction(phi, own))?;
        self.phi_bounds.insert(phi.value(), bounds.clone());
        Ok(bounds)
    }

    fn induction(&mut self, phi: Inst, own: Loop) -> Result<Set> {
        let (header, sign) = (own.header(), Sign::natural(phi.value()));
        let depth = self.depth(header);
        let outer = depth - usize::from(self.is_in_scope(header));
        let (again, first): (Vec<_>, Vec<_>) =
            self.flow.incoming(phi).into_iter().partition(|(_, from)| own.contains(*from));
        let start = first.into_iter().map(|(value, _)| value).all_equal_value().ok();
        let is_defined = |value: &Value| !value.is_undef_or_poison();
        let Some(start) = start.filter(is_defined).filter(|_| again.iter().map(|(next, _)| next).all(is_defined))
        else {
            return Ok(Set::universe(outer));
        };
        let (start, current) = (self.reading(start, header, sign)?.function, self.param(phi.value(), depth).function);
        let known = self.context_of(&[phi.value()], header)?;
        let mut sides = [start.le_set(&current), current.le_set(&start)];
        let mut reached = start.eq_set(&current);
        for (next, latch) in again {
            let inner = self.depth(latch);
            let (repeats, next) = (self.repeats(own, latch)?, self.reading(next, latch, sign)?.function);
            let next = next.intersect_domain(&repeats.intersect(&known.resized(inner)));
            let crossings = [next.lt_set(&start.resized(inner)), start.resized(inner).lt_set(&next)];
            for (side, crossing) in sides.iter_mut().zip(crossings) {
                if self.is_possible(&crossing.intersect(&side.resized(inner)))? {
                    *side = Set::universe(depth);
                }
            }
            let pairs = next.to_map().project_out(Dim::In, outer, inner - outer).pairs();
            let pairs = self.forgetting(&pairs, |param| is_defined_in(param, own))?;
            let is_current = PwAff::variable(outer + 1, outer).eq_set(&current.resized(outer + 1));
            reached = reached.union(&pairs.intersect(&is_current).resized(outer).resized(depth));
        }
        // A phi that is poison must not rule anything out. It can pass for its first value, if there is one.
        let bounds = sides.iter().fold(reached, |all, side| all.intersect(side));
        at_least(&bounds.union(&known.subtract(&start.domain())).resized(outer))
    }
}
