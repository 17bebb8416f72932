//! Builds the expression graph for a value, as needed at some later point of the region.
//!
//! Whatever can be is recomputed at the point of use, loads included, so that few scalars tie statements
//! together. A value is kept in a temporary only if it cannot be: its cell or variable may have been overwritten
//! since, its loop is over, or computing it sets `errno`.

use super::builder::{Builder, Built, Task, expected};
use super::links::{Input, Recipe};
use super::operations::{self, Role};
use super::scalars::{resolve, sources};
use crate::fusion;
use crate::graph::value_operands;
use crate::rejection::{Reason, operation_name};
use crate::values::{as_invariant, width};
use itertools::Itertools;
use polly_isl::PwAff;
use polly_llvm::{Block, Inst, Opcode, TypeKind, Value};
use polly_polyhedral::model::*;
use std::collections::HashMap;

const MAX_NODES: usize = 1000;

/// A statement under construction, and where in the source it runs.
pub(super) struct Draft {
    pub body: Body,
    pub block: Block,
    pub position: usize,
    /// The number of its counters: one more than the block's for a block copy.
    pub depth: usize,
    /// Variables that assignments on the same edge have already overwritten.
    pub stale_webs: Vec<usize>,
    known: HashMap<Inst, NodeId>,
}

impl Draft {
    pub fn new(block: Block, position: usize, depth: usize) -> Draft {
        Draft { body: Body::default(), block, position, depth, stale_webs: Vec::new(), known: HashMap::new() }
    }

    pub fn access(&self, access: &Access) -> Access {
        Access {
            subscripts: access.subscripts.iter().map(|subscript| subscript.resized(self.depth)).collect(),
            ..*access
        }
    }

    fn read(&mut self, access: &Access) -> NodeId {
        let access = self.access(access);
        self.body.add(Node::Read(access))
    }
}

impl Builder<'_> {
    /// The last position that may run between a definition in `block` and a use in `user` at `position`.
    fn horizon(&self, block: Block, user: Block, position: usize) -> usize {
        let entered = self.region.nest(user).get(self.region.shared_depth(block, user));
        entered.map_or(position, |&header| self.region.loop_end(header))
    }

    /// Whether the region may write to the array of `access` after `since` and up to `horizon`, that excluded.
    fn is_overwritten(&self, access: &Access, since: Inst, horizon: usize) -> bool {
        let span = self.region.position(since) + 1..horizon;
        let mut writes =
            self.located.iter().filter(|((_, is_write), write)| *is_write && write.access.array == access.array);
        writes.any(|((write, _), _)| span.contains(&self.region.position(*write)))
    }

    /// The first store of `inst` in its own block. From there on the array holds the value as well.
    pub(super) fn home(&self, inst: Inst) -> Option<Inst> {
        let stores = inst
            .value()
            .users()
            .into_iter()
            .filter(|user| user.opcode() == Opcode::Store && user.operand(0) == inst.value())
            .filter(|store| store.metadata("nontemporal").is_none());
        let is_computed = !matches!(inst.opcode(), Opcode::Phi) && !matches!(self.roles[&inst], Role::Math(_));
        stores
            .filter(|store| store.block() == inst.block() && is_computed)
            .min_by_key(|&store| self.region.position(store))
    }

    /// The position at which `inst` is put in a variable or a temporary.
    pub(super) fn settled(&self, inst: Inst) -> usize {
        if inst.opcode() == Opcode::Phi {
            self.region.start(inst.block())
        } else {
            self.region.position(self.home(inst).unwrap_or(inst))
        }
    }

    /// Whether the variable of `member` holds its value at the draft's position.
    pub(super) fn is_held(&self, member: Inst, draft: &Draft) -> bool {
        let Some(&web) = self.webs.of.get(&member) else { return false };
        let (since, horizon) = (self.settled(member), self.horizon(member.block(), draft.block, draft.position));
        let moves_on =
            self.webs.members(web).any(|other| other != member && (since + 1..horizon).contains(&self.settled(other)));
        let is_in_scope = self.region.shared_depth(member.block(), draft.block) >= self.web_depth(web);
        since < draft.position && is_in_scope && !moves_on && !draft.stale_webs.contains(&web)
    }

    /// The number of loops that a variable does not outlive an iteration of.
    pub(super) fn web_depth(&self, web: usize) -> usize {
        let mut blocks = self.webs.members(web).map(|member| match self.region.is_header(member.block()) {
            true if member.opcode() == Opcode::Phi => self.region.entering(member.block()),
            _ => member.block(),
        });
        let first = blocks.next().expect("a web has a member");
        blocks.map(|other| self.region.shared_depth(first, other)).fold(self.region.depth(first), usize::min)
    }

    fn is_invariant_phi(&self, phi: Inst) -> bool {
        self.values.is_invariant_given(phi.value(), |need| self.assumptions.always_holds(need))
    }

    /// Whether a phi's value follows from the counters and parameters alone.
    pub(super) fn is_closed_form(&mut self, phi: Inst) -> bool {
        self.is_invariant_phi(phi)
            || self.values.recurrence(phi).is_ok_and(|recurrence| recurrence.step.needs.is_empty())
    }

    pub(super) fn node(&mut self, draft: &mut Draft, value: Value) -> Built {
        let value = resolve(self.region, value);
        let Some(inst) = self.region.definition(value) else { return Ok(self.input(draft, Input::Value(value))) };
        if let Some(&known) = draft.known.get(&inst) {
            return Ok(known);
        }
        if draft.known.len() > MAX_NODES || self.nesting > MAX_NODES / 4 {
            return Err(Reason::Limit { what: "operations in one statement", limit: MAX_NODES / 4 }.at(inst));
        }
        self.nesting += 1;
        let node = self.obtain(draft, inst);
        self.nesting -= 1;
        node.inspect(|&node| _ = draft.known.insert(inst, node))
    }

    fn obtain(&mut self, draft: &mut Draft, inst: Inst) -> Built {
        if let Some(param) = self.values.preloaded(inst) {
            return Ok(self.input(draft, Input::Param(param)));
        }
        if self.is_invariant_phi(inst) {
            return self.node(draft, self.values.stand_ins[&inst.value()]);
        }
        if self.is_held(inst, draft) && !self.kept_conditions.contains(&inst) {
            return Ok(draft.read(&self.variable(self.webs.of[&inst])));
        }
        let shared = self.region.shared_depth(inst.block(), draft.block);
        let horizon = self.horizon(inst.block(), draft.block, draft.position);
        let stored = self.home(inst).filter(|&store| self.region.position(store) < draft.position);
        let reread =
            stored.map(|store| (store, true)).or(self.located.contains_key(&(inst, false)).then_some((inst, false)));
        let is_lost = match reread {
            Some(site) => self.is_overwritten(&self.located[&site].access, site.0, horizon),
            None => {
                self.webs.of.contains_key(&inst)
                    && (inst.opcode() == Opcode::Phi || self.settled(inst) < draft.position)
            }
        };
        // Two copies of a `freeze` may each choose another value.
        let is_arbitrary = inst.opcode() == Opcode::Freeze
            && self.values.value(inst.value(), inst.block()).is_err()
            && !self.analyses.is_never_poison(self.function, inst.operand(0), inst);
        let is_kept =
            is_arbitrary || matches!(self.roles[&inst], Role::Math(_)) || self.kept_conditions.contains(&inst);
        if is_lost || is_kept || shared < self.region.depth(inst.block()) {
            let early = self.settled(inst) >= draft.position;
            return Ok(draft.read(&self.copy(inst, shared, early)));
        }
        match reread {
            Some(site) => Ok(draft.read(&self.located[&site].access)),
            None => self.compute(draft, inst),
        }
    }

    /// The node for `inst` right where it is defined, or with `after_store` where it has just been stored.
    pub(super) fn definition(&mut self, draft: &mut Draft, inst: Inst, after_store: bool) -> Built {
        match (self.webs.of.get(&inst), self.home(inst).filter(|_| after_store)) {
            (Some(&web), _) if inst.opcode() == Opcode::Phi => Ok(draft.read(&self.variable(web))),
            (_, Some(store)) => Ok(draft.read(&self.located[&(store, true)].access)),
            _ if self.located.contains_key(&(inst, false)) => Ok(draft.read(&self.located[&(inst, false)].access)),
            _ => self.compute(draft, inst),
        }
    }

    fn compute(&mut self, draft: &mut Draft, inst: Inst) -> Built {
        if inst.opcode() == Opcode::Phi {
            return self.induction(draft, inst);
        }
        if self.gathers.contains(&inst) {
            self.used_gathers.insert(inst);
        }
        let (recipe, operands) = match fusion::mul_add(inst, self.analyses) {
            Some((form, operands)) => (Recipe::MulAdd(inst, form), operands.into()),
            None if fusion::is_exposed_product(inst, self.analyses) => (Recipe::Product(inst), inst.operands()),
            None => (Recipe::Clone(inst), value_operands(inst)),
        };
        let operands = operands.into_iter().map(|operand| self.node(draft, operand)).try_collect()?;
        let errno = if matches!(self.roles[&inst], Role::Math(_)) { self.errno } else { Errno::Untouched };
        let is_storable = matches!(inst.ty().kind(), TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer { .. });
        let operation = Operation {
            id: self.recipe(recipe),
            likeness: self.likeness(recipe),
            name: if matches!(recipe, Recipe::MulAdd(..)) { "llvm.fmuladd".into() } else { operation_name(inst) },
            class: operations::class(inst),
            result: is_storable.then(|| self.element(inst.ty())),
            reducer: operations::reducer(inst),
            has_vector_form: operations::has_vector_form(inst),
            may_raise: operations::may_raise(inst),
            rejects_nan: operations::rejects_nan(inst),
            // A product that is rounded by itself knows nothing of the addend.
            silencers: if matches!(recipe, Recipe::MulAdd(_, form) if form.is_fused) { 0b111 } else { 0b011 },
            errno,
        };
        Ok(draft.body.add(Node::Op(operation, operands)))
    }

    /// `start + step * iteration`, in wrapping arithmetic, which needs no assumption.
    fn induction(&mut self, draft: &mut Draft, phi: Inst) -> Built {
        let (header, recurrence) = (phi.block(), expected(self.values.recurrence(phi))?);
        let bits = expected(width(phi.ty()))?;
        if let (_, Some((followed, rises))) = self.values.origin(header)
            && followed == phi
            && self.values.value(phi.value(), header).is_ok_and(|value| value.needs.is_empty())
        {
            let counter = PwAff::variable(draft.depth, self.region.depth(header) - 1);
            return Ok(draft.body.add(Node::Integer(if rises { counter } else { counter.neg() }, bits)));
        }
        let iteration = self.values.iteration(header);
        let iteration = Node::Integer(expected(self.values.affine(&iteration, draft.depth))?, bits);
        let step = self.values.used(as_invariant(&recurrence.step.poly).expect("a recurrence's step is invariant"));
        let operands = vec![
            self.node(draft, recurrence.start)?,
            self.input(draft, Input::Polynomial(step, bits)),
            draft.body.add(iteration),
        ];
        let operation = Operation {
            id: self.recipe(Recipe::Induction(phi)),
            likeness: self.recipe(Recipe::Induction(phi)),
            name: "induction".into(),
            class: OpClass::Simple,
            result: Some(self.element(phi.ty())),
            reducer: None,
            has_vector_form: false,
            may_raise: false,
            rejects_nan: false,
            silencers: 0,
            errno: Errno::Untouched,
        };
        Ok(draft.body.add(Node::Op(operation, operands)))
    }

    pub(super) fn input(&mut self, draft: &mut Draft, input: Input) -> NodeId {
        draft.body.add(Node::Input(InputId::new(self.inputs.insert_full(input).0)))
    }

    /// The cell of a variable. Its assignments are built once something reads it.
    pub(super) fn variable(&mut self, web: usize) -> Access {
        if let Some(known) = self.variables.get(&web) {
            return known.clone();
        }
        let member = self.webs.members(web).next().expect("a web has a member");
        let cell = self.temporary(member, self.web_depth(web), false);
        self.variables.insert(web, cell.clone());
        self.tasks.push(Task::Variable(web));
        cell
    }

    /// A temporary that gets the value of `inst`: where it is defined if `early`, or else once it has been stored.
    pub(super) fn copy(&mut self, inst: Inst, dims: usize, early: bool) -> Access {
        let after_store = !early && self.home(inst).is_some();
        if let Some(known) = self.copies.get(&(inst, dims, after_store)) {
            return known.clone();
        }
        let cell = self.temporary(inst, dims, false);
        self.copies.insert((inst, dims, after_store), cell.clone());
        self.tasks.push(Task::Define { inst, cell: cell.clone(), after_store });
        cell
    }

    /// The test of data under which `block` runs, if there is one.
    pub(super) fn predicate(&mut self, draft: &mut Draft, block: Block) -> Built<Option<NodeId>> {
        let Some(controller) = self.values.controller(block) else { return Ok(None) };
        let entries = self.region.entries(controller);
        let mut any: Option<NodeId> = None;
        for &from in &entries {
            let mut tests = Vec::new();
            if entries.len() > 1 {
                let arrival = expected(self.values.arrival(from, controller))?;
                if !arrival.plain_is_universe()? {
                    tests.push(draft.body.add(Node::Within(arrival.resized(draft.depth))));
                }
            }
            // An edge out of a loop is affine, and is taken if that loop was entered.
            let outside = self.region.nest(from).get(self.region.shared_depth(from, controller)).copied();
            tests.extend(match outside {
                Some(header) => self.predicate(draft, header)?,
                None => self.edge_predicate(draft, from, controller)?,
            });
            let (yes, no) = (draft.body.add(Node::Bool(true)), draft.body.add(Node::Bool(false)));
            let all =
                tests.into_iter().reduce(|first, then| draft.body.add(Node::Choose([first, then, no]))).unwrap_or(yes);
            any = Some(any.map_or(all, |earlier| draft.body.add(Node::Choose([earlier, yes, all]))));
        }
        Ok(any)
    }

    /// The test of data under which control goes from `from` to `to`, if there is one.
    pub(super) fn edge_predicate(&mut self, draft: &mut Draft, from: Block, to: Block) -> Built<Option<NodeId>> {
        let reached = self.predicate(draft, from)?;
        let Some(end) =
            from.terminator().filter(|_| self.region.blocks.contains(&from) && self.values.branches_on_data(from))
        else {
            return Ok(reached);
        };
        let tested = end
            .condition()
            .filter(|_| end.opcode() == Opcode::Br)
            .ok_or(Reason::Instruction("switch".into()).at(end))?;
        let mut taken = self.node(draft, tested)?;
        let (yes, no) = (draft.body.add(Node::Bool(true)), draft.body.add(Node::Bool(false)));
        if end.successors()[0] != to {
            taken = draft.body.add(Node::Choose([taken, no, yes]));
        }
        Ok(Some(reached.map_or(taken, |reached| draft.body.add(Node::Choose([reached, taken, no])))))
    }

    /// Whether one way from `block` assigns a variable that `tested` comes from, and other blocks follow before the
    /// ways meet. Those would make the test again, on the new value.
    fn is_reassigned_on_the_way(&self, tested: Inst, block: Block) -> bool {
        let region = self.region;
        let webs = sources(region, tested).iter().filter_map(|source| self.webs.of.get(source).copied()).collect_vec();
        let members = webs.into_iter().unique().flat_map(|web| self.webs.members(web));
        members.filter(|member| member.opcode() == Opcode::Phi && !region.is_header(member.block())).any(|phi| {
            let between = region.end(block)..region.start(phi.block()) - 1;
            region.incoming(phi).into_iter().any(|(_, from)| between.contains(&region.end(from)))
        })
    }

    /// The tests whose own branches overwrite what they read. Keeping the answer is cheaper than keeping that.
    pub(super) fn find_kept_conditions(&mut self) {
        let region = self.region;
        for &block in &region.blocks {
            let tested = block.terminator().and_then(Inst::condition).and_then(|tested| region.definition(tested));
            let Some(tested) = tested.filter(|_| block != region.exit && self.values.branches_on_data(block)) else {
                continue;
            };
            if self.is_reassigned_on_the_way(tested, block) {
                self.kept_conditions.insert(tested);
            }
            let join = region.blocks.iter().find(|&&later| region.twin(later) == Some(block));
            let Some(&join) = join.filter(|_| tested.opcode() != Opcode::Phi && tested.opcode() != Opcode::Load) else {
                continue;
            };
            let span = region.end(block)..region.start(join);
            let has_loop = region.headers().any(|header| span.contains(&region.start(header)));
            let stores = self
                .located
                .keys()
                .filter(|(inst, is_write)| *is_write && span.contains(&region.position(*inst)))
                .count();
            if !has_loop && (stores > 1 || !join.phis().is_empty()) {
                self.kept_conditions.insert(tested);
            }
        }
    }
}
