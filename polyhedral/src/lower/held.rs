//! What a scalar innermost loop can do once instead of in every iteration, and what LLVM must not do to it.

use super::outline::{Action, For, Instance, Outline};
use super::writer::Writer;
use crate::model::{Access, Node, NodeId, ParamId, Slot, StmtId};
use crate::program::{Base, Cells, Expr, Space};
use itertools::Itertools;

/// A cell that a loop keeps in a variable.
pub(super) struct Held {
    pub statement: StmtId,
    pub cell: Cells,
    pub is_read: bool,
    pub is_written: bool,
}

impl Writer<'_> {
    fn moves(&self, instance: &Instance, slot: Slot, along: &For) -> bool {
        let address = &self.places.statements[&instance.statement].addresses[&slot];
        address.expressions().any(|expr| expr.at(&instance.coordinates).mentions(&along.counter()))
    }

    /// Whether a leaf of a statement's body may change along a loop, as far as its address or formula shows.
    fn changes(&self, instance: &Instance, (id, node): (NodeId, &Node), along: &For) -> bool {
        let integer = self.places.statements[&instance.statement].integers.get(&id);
        integer.is_some_and(|own| own.at(&instance.coordinates).mentions(&along.counter()))
            || (matches!(node, Node::Read(_)) && self.moves(instance, Slot::Read(id), along))
    }

    /// The cells that can be loaded before the loop and stored after it: those that every iteration touches.
    pub(super) fn held_cells(&mut self, inner: &For) -> Vec<Held> {
        let parts = if let Outline::Sequence(parts) = &inner.body { parts } else { std::slice::from_ref(&inner.body) };
        let sure = parts
            .iter()
            .filter_map(|part| if let Outline::Instance(own) = part { Some(own) } else { None })
            .collect_vec();
        // A statement that also runs under a condition might reach a held cell by an address of another form.
        let always_runs = |id: StmtId| {
            inner.body.instances().filter(|own| own.statement == id).count()
                == sure.iter().filter(|own| own.statement == id).count()
        };
        let (mut held, places): (Vec<Held>, _) = (Vec::new(), self.places);
        for instance in sure.iter().filter(|own| own.action == Action::Run && always_runs(own.statement)) {
            let (id, statement) = (instance.statement, self.scop.statement(instance.statement));
            let (evaluated, addresses) = (statement.body.always_evaluated(), &places.statements[&id].addresses);
            let located = statement
                .accesses()
                .map(|(slot, access)| (self.address(&addresses[&slot], &instance.coordinates), slot, access));
            let located = located.collect_vec();
            for (address, slot, access) in &located {
                let alike = located.iter().filter(|(other, ..)| other == address).collect_vec();
                let is_steady = |(_, slot, other): &&(_, Slot, &Access)| {
                    let is_sure = if let Slot::Read(node) = slot {
                        evaluated[node.index()]
                    } else {
                        statement.body.condition.is_none()
                    };
                    inner.steady.accesses.contains(&(id, *slot)) && is_sure && other.same_cell(access)
                };
                let in_register = matches!(address.base, Base::Buffer(own) if matches!(places.buffers[own].space, Space::Register(_)));
                let is_new = !held.iter().any(|known| known.statement == id && known.cell.address == *address);
                if !in_register && is_new && alike.iter().all(is_steady) && !self.moves(instance, *slot, inner) {
                    let has = |is_write| alike.iter().any(|(_, slot, _)| matches!(slot, Slot::Write(_)) == is_write);
                    held.push(Held {
                        statement: id,
                        cell: self.cell(access, address.clone()),
                        is_read: has(false),
                        is_written: has(true),
                    });
                }
            }
        }
        held
    }

    /// The loop's only instance and its condition, if that is the same in every iteration.
    pub(super) fn steady_condition<'b>(&self, inner: &'b For) -> Option<(&'b Instance, NodeId)> {
        let Outline::Instance(instance @ Instance { action: Action::Run, .. }) = &inner.body else { return None };
        let body = &self.scop.statement(instance.statement).body;
        let condition = body
            .condition
            .filter(|_| !self.conditions_hold && inner.steady.conditions.contains(&instance.statement))?;
        let needed = body.reach([condition], Node::operands);
        let is_steady = !body.nodes().any(|node| needed[node.0.index()] && self.changes(instance, node, inner));
        is_steady.then_some((instance, condition))
    }

    /// The strides for which a vector loop gets a version of its own, as LLVM would have given the source's.
    pub(super) fn likely_strides(&self, inner: &For) -> Vec<(ParamId, i64)> {
        let of_instance = |instance: &Instance| {
            let moving = self
                .scop
                .statement(instance.statement)
                .accesses()
                .filter(|(slot, _)| self.moves(instance, *slot, inner));
            moving.filter_map(|(_, access)| self.scop.likely_stride(access.array)).collect_vec()
        };
        inner
            .body
            .instances()
            .filter(|own| own.action == Action::Run)
            .flat_map(of_instance)
            .unique_by(|(param, _)| *param)
            .collect()
    }

    /// Whether a test that varies along a loop keeps an operation in `part` of it from raising an exception.
    pub(super) fn guards_exceptions(&self, part: &Outline, along: &For, is_tested: bool) -> bool {
        let Outline::Instance(instance) = part else {
            let varies = part.expressions().iter().any(|expr: &&Expr| expr.mentions(&along.counter()));
            return part.children().iter().any(|child| self.guards_exceptions(child, along, is_tested || varies));
        };
        let body = &self.scop.statement(instance.statement).body;
        let tested = body.reach(body.protecting_conditions(), Node::operands);
        instance.action == Action::Run
            && body.nodes().any(|(id, node)| match node {
                Node::Op(operation, _) => is_tested && operation.may_raise,
                _ => tested[id.index()] && self.changes(instance, (id, node), along),
            })
    }
}
