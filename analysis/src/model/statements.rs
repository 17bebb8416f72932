//! Makes the statements: one for each store, block copy and call that sets `errno`, and then those that compute
//! the scalars which the others turn out to need.

use super::bodies::Draft;
use super::builder::{Builder, Built, Task, expected};
use super::links::Input;
use super::operations::Role;
use super::scalars::resolve;
use crate::rejection::Reason;
use itertools::Itertools;
use polly_isl::Set;
use polly_llvm::{Block, Inst, Opcode, TypeKind};
use polly_polyhedral::model::*;

/// A region with more is declined, and its parts are tried.
pub const MAX_STATEMENTS: usize = 48;

/// Statements at one position: the source's own store first, then copies of it, then assignments to variables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Store,
    Copy,
    Assign(usize),
}

struct Placed {
    key: (usize, Turn),
    statement: Statement,
}

impl Builder<'_> {
    pub(super) fn statements(&mut self) -> Built<Vec<Statement>> {
        let mut placed = Vec::new();
        for (inst, role) in self.roles.clone() {
            match role {
                Role::Store | Role::Fill | Role::Copy { .. } => placed.push(self.store(inst, role)?),
                // The call happens even if nothing uses its result.
                Role::Math(_) => _ = self.copy(inst, self.region.depth(inst.block()), true),
                _ => {}
            }
        }
        for inst in self.find_live_outs() {
            let mut draft = self.draft_at(self.region.exit, self.region.end(self.region.exit));
            let (value, cell) = (self.node(&mut draft, inst.value())?, self.temporary(inst, 0, true));
            self.live_outs.push((inst, cell.array));
            placed.push(self.finish(draft, Turn::Store, Set::universe(0), None, &cell, value));
        }
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Define { inst, cell, after_store } => {
                    placed.push(self.define(inst, &cell, after_store, Turn::Copy)?)
                }
                Task::Variable(web) => placed.extend(self.assignments(web)?),
            }
            if placed.len() > 4 * MAX_STATEMENTS {
                return Err(Reason::Limit { what: "statements", limit: MAX_STATEMENTS }.into());
            }
        }
        let ordered = placed.into_iter().sorted_by_key(|placed| placed.key).enumerate();
        Ok(ordered.map(|(index, placed)| Statement { id: StmtId::new(index), ..placed.statement }).collect())
    }

    fn draft_at(&self, block: Block, position: usize) -> Draft {
        Draft::new(block, position, self.region.depth(block))
    }

    fn finish(
        &self,
        mut draft: Draft,
        turn: Turn,
        domain: Set,
        condition: Option<NodeId>,
        cell: &Access,
        value: NodeId,
    ) -> Placed {
        draft.body.condition = condition;
        draft.body.writes.push(Write { access: draft.access(cell), value });
        let loops = self.region.nest(draft.block).iter().map(|header| self.loop_ids[header]).collect();
        Placed {
            key: (draft.position, turn),
            statement: Statement { id: StmtId(0), loops, domain, body: draft.body.pruned() },
        }
    }

    fn store(&mut self, inst: Inst, role: Role) -> Built<Placed> {
        let (block, located) = (inst.block(), &self.located[&(inst, true)]);
        let (cell, domain) = (located.access.clone(), located.domain.clone());
        let depth = domain.dim(polly_isl::Dim::Out)?;
        let mut draft = Draft::new(block, self.region.position(inst), depth);
        if role != Role::Store {
            // Its loop may overwrite what the condition or the filler read.
            draft.position += 1;
        }
        let condition = self.predicate(&mut draft, block)?;
        let ty = self.types[cell.element.id.index()];
        let value = match (role, inst.operand(1).as_const_int()) {
            (Role::Store, _) => self.node(&mut draft, inst.operand(0))?,
            (Role::Fill, Some(0)) => self.input(&mut draft, Input::Value(ty.zero())),
            (Role::Fill, Some(byte)) if matches!(ty.kind(), TypeKind::Int(_)) => self.input(
                &mut draft,
                Input::Value(ty.const_int(i64::from_ne_bytes([byte as u8; 8]) >> (64 - 8 * cell.element.bytes))),
            ),
            (Role::Fill, _) => self.node(&mut draft, inst.operand(1))?,
            _ => draft.body.add(Node::Read(self.located[&(inst, false)].access.clone())),
        };
        draft.position = self.region.position(inst);
        let mut placed = self.finish(draft, Turn::Store, domain, condition, &cell, value);
        for _ in self.region.depth(block)..depth {
            placed.statement.loops.push(LoopId::new(self.loops.len()));
            self.loops.push(Loop { name: "block copy".into(), is_block_copy: true, ..Default::default() });
        }
        Ok(placed)
    }

    /// `cell = inst`, in the block of `inst`.
    fn define(&mut self, inst: Inst, cell: &Access, after_store: bool, turn: Turn) -> Built<Placed> {
        let block = inst.block();
        let position =
            if after_store || inst.opcode() == Opcode::Phi { self.settled(inst) } else { self.region.position(inst) };
        // What runs after a store must not take the stored cell for unchanged.
        let mut draft = self.draft_at(block, position + usize::from(after_store));
        let condition = self.predicate(&mut draft, block)?;
        let is_effect = matches!(self.roles[&inst], Role::Math(_));
        let value = match self.copies.get(&(inst, self.region.depth(block), false)).cloned() {
            // A call that sets `errno` is made once, into the temporary that its own statement asked for.
            Some(own) if is_effect && own.array != cell.array => draft.body.add(Node::Read(own)),
            _ => self.definition(&mut draft, inst, after_store)?,
        };
        let turn = if draft.body[value].sets_errno() { Turn::Store } else { turn };
        draft.position = position;
        let domain = expected(self.values.domain(block))?;
        Ok(self.finish(draft, turn, domain, condition, cell, value))
    }

    fn assignments(&mut self, web: usize) -> Built<Vec<Placed>> {
        let (cell, mut placed) = (self.variable(web), Vec::new());
        for member in self.webs.members(web).collect_vec() {
            if member.opcode() != Opcode::Phi {
                placed.push(self.define(member, &cell, self.home(member).is_some(), Turn::Assign(0))?);
                continue;
            }
            let (to, phis) = (member.block(), member.block().phis());
            let order = phis.iter().position(|&phi| phi == member).unwrap_or(0);
            for (operand, from) in self.region.incoming(member) {
                let position = if from == self.region.preheader { 0 } else { self.region.end(from) };
                let mut draft = self.draft_at(from, position);
                if self.stays(member, operand, &draft) {
                    continue;
                }
                // The phis of a block change all at once, but their statements run one after the other.
                let assigned = |phi: &&Inst| {
                    self.region
                        .incoming(**phi)
                        .iter()
                        .any(|&(own, edge)| edge == from && !self.stays(**phi, own, &draft))
                };
                let stale =
                    phis[..order].iter().filter(assigned).filter_map(|phi| self.webs.of.get(phi).copied()).collect();
                draft.stale_webs = stale;
                let condition = self.edge_predicate(&mut draft, from, to)?;
                let (value, domain) = (self.node(&mut draft, operand)?, expected(self.values.edge_domain(from, to))?);
                let turn = if from == self.region.preheader { Turn::Store } else { Turn::Assign(order) };
                placed.push(self.finish(draft, turn, domain, condition, &cell, value));
            }
        }
        Ok(placed)
    }

    /// Whether the variable of `phi` already holds `operand`.
    fn stays(&self, phi: Inst, operand: polly_llvm::Value, draft: &Draft) -> bool {
        let held = self.region.definition(resolve(self.region, operand)).filter(|&inst| self.is_held(inst, draft));
        held.is_some_and(|inst| self.webs.of.get(&inst) == self.webs.of.get(&phi))
    }

    /// The exit block's phis, and what else the code after the region uses.
    fn find_live_outs(&self) -> Vec<Inst> {
        let region = self.region;
        let is_used_after = |inst: &Inst| {
            inst.value()
                .users()
                .iter()
                .any(|user| region.definition(user.value()).is_none() && self.follows_exit(*user, *inst))
        };
        let reaches_exit = |inst: &Inst| inst.block() != region.exit && region.dominates(inst.block(), region.exit);
        region
            .all_instructions()
            .filter(|inst| inst.block() == region.exit || (reaches_exit(inst) && is_used_after(inst)))
            .collect()
    }

    /// Whether `user` can be reached from the region's exit without passing `inst` again.
    fn follows_exit(&self, user: Inst, inst: Inst) -> bool {
        let mut open = match user.opcode() {
            Opcode::Phi => {
                user.incoming().into_iter().filter(|(value, _)| *value == inst.value()).map(|(_, from)| from).collect()
            }
            _ => vec![user.block()],
        };
        let mut seen = std::collections::HashSet::new();
        while let Some(block) = open.pop() {
            if block == self.region.exit {
                return true;
            }
            if block != inst.block() && seen.insert(block) {
                open.extend(block.predecessors());
            }
        }
        false
    }
}
