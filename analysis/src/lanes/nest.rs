//! Reads a loop: its counters, its cursors, and its loads and stores.

use super::access::Access;
use super::body::{Body, Table, incoming};
use super::cursors::{Cursor, cursor};
use super::forms::*;
use super::invariants::Invariants;
use super::reader::Reader;
use crate::graph::{Visited, reachable};
use itertools::Itertools;
use polly_llvm::{Inst, Opcode, TypeKind, Value};

/// A loop as far as it is understood before any question of dependence.
#[derive(Clone, Debug)]
pub struct Nest {
    /// Its control flow.
    pub body: Body,
    /// What the guard computes.
    pub invariants: Invariants,
    /// What its forms mean.
    pub symbols: Symbols,
    /// Each phi of a header that gains the same in every iteration, with that step.
    pub inductions: Table<Inst, Form>,
    /// By their phis.
    pub cursors: Table<Inst, Cursor>,
    /// The strides of some Fortran descriptors are taken to be one cell, which LLVM would not do.
    pub has_unit_strides: bool,
    /// In the body's order.
    pub accesses: Table<Inst, Access>,
}

/// The one pointer from outside the loop that `pointer` is an offset from, on all ways.
fn single_root(pointer: Value, body: &Body) -> Option<Value> {
    let sources = |value: Value| match value.as_inst().filter(|&inst| body.contains(inst)) {
        Some(inst) if inst.opcode() == Opcode::Phi => inst.operands(),
        Some(inst) if inst.opcode() == Opcode::Select => inst.operands()[1..].to_vec(),
        _ => value.gep_parts(body.exit.function().module()).map(|step| step.base).into_iter().collect(),
    };
    let roots = reachable([pointer], sources).into_iter().filter(|&value| sources(value).is_empty());
    roots.exactly_one().ok().filter(|root| root.as_inst().is_none_or(|inst| !body.contains(inst)))
}

fn access(inst: Inst, reader: &mut Reader, body: &Body, needs: &mut Vec<Form>) -> Option<Access> {
    let pointer = inst.pointer_operand()?;
    let reading = reader.read(pointer);
    let address = match reader.settle(&reading.needs) {
        Some(settled) => (needs.extend(settled), reading.form).1,
        None => Form::atom(reader.atom(pointer)),
    };
    let values = &reader.symbols.values;
    let of = |atom| if let Atom::Fixed(index) | Atom::Data(index) = atom { Some(values[index]) } else { None };
    let is_pointer = |value: &Value| matches!(value.ty().kind(), TypeKind::Pointer { .. });
    let nearest = address.atoms().filter_map(of).find(is_pointer).expect("an address starts from a pointer");
    let base = single_root(nearest, body).unwrap_or(nearest);
    let origin = Form::atom(reader.atom(base));
    let ty = if inst.opcode() == Opcode::Store { inst.operand(0).ty() } else { inst.ty() };
    let bytes = body.exit.function().module().store_size(ty) as i64;
    Some(Access { inst, base, offset: address.minus(&origin), origin, bytes, is_certain: false })
}

impl Nest {
    /// Also returns the fixed forms that must not be negative for all this to hold.
    pub(super) fn new(body: Body, invariants: Invariants) -> (Nest, Vec<Form>) {
        let mut reader = Reader::new(&body, &invariants);
        let mut needs = reader.count_trips();
        let mut inductions = Table::default();
        for phi in body.cycles.iter().flat_map(|cycle| cycle.header.phis()) {
            if let Some(step) = reader.step(phi)
                && let Some(settled) = reader.settle(&step.needs)
            {
                needs.extend(settled);
                inductions.insert(phi, step.form);
            }
        }
        let found = body.instructions().filter_map(|inst| Some((inst, access(inst, &mut reader, &body, &mut needs)?)));
        let (accesses, mut cursors) = (found.collect(), Table::default());
        for phi in body.cycles[0].header.phis() {
            let Some(found) = cursor(phi, &body, &accesses, &reader.symbols) else { continue };
            let (atom, start) = (reader.atom(phi.value()), reader.atom(incoming(phi, body.cycles[0].preheader)));
            reader.symbols.cursors.push((atom, Form::atom(start)));
            cursors.insert(phi, found);
        }
        let symbols = reader.symbols;
        let mut nest = Nest { body, invariants, symbols, inductions, cursors, has_unit_strides: false, accesses };
        for index in 0..nest.accesses.len() {
            nest.accesses[index].is_certain = nest.is_certain(nest.accesses[index].inst);
        }
        let units = nest.assume_unit_strides();
        nest.has_unit_strides = !units.is_empty();
        needs.extend(units);
        (nest, needs)
    }

    fn is_certain(&self, inst: Inst) -> bool {
        let is_exact = |cycle: usize| self.symbols.trips[cycle].as_ref().is_some_and(|trip| trip.is_exact);
        self.invariants.certain.contains(&inst.block()) && self.body.around(inst.block()).all(is_exact)
    }

    /// Takes the first stride of a Fortran descriptor to be the element's size, as it nearly always is.
    fn assume_unit_strides(&mut self) -> Vec<Form> {
        let is_first =
            |atom| matches!(atom, Atom::Fixed(index) if self.symbols.dimension(self.symbols.values[index]) == Some(0));
        let mut units: Table<Atom, Visited<i64>> = Table::default();
        for access in self.accesses.values() {
            for (atoms, factor) in access.offset.terms() {
                if let (&[stride, Atom::Counter(_)], 1) = (atoms, factor.abs())
                    && is_first(stride)
                {
                    units.entry(stride).or_default().insert(access.bytes);
                }
            }
        }
        // Several cells at different offsets with one stride are the components of a derived type.
        let is_whole = |stride: Atom| {
            let users = self.accesses.values().filter(|access| access.offset.atoms().contains(&stride));
            users.map(|access| access.offset.coefficient(&[])).all(|offset| offset == 0)
        };
        units.retain(|&stride, sizes| sizes.len() == 1 && is_whole(stride));
        let mut needs = Vec::new();
        for (stride, sizes) in units {
            let size = number(sizes[0]);
            self.accesses.values_mut().for_each(|access| access.offset = replaced(&access.offset, stride, &size));
            needs.extend([Form::atom(stride).minus(&size), size.minus(&Form::atom(stride))]);
        }
        needs
    }

    /// Lets the counters of the loops inside `cycle` run.
    pub(super) fn inside(&self, cycle: usize) -> impl Fn(Atom) -> bool + use<'_> {
        move |atom| match atom {
            Atom::Counter(inner) => inner != cycle && self.body.is_within(self.body.cycles[inner].header, cycle),
            _ => true,
        }
    }

    /// Whether `inst` is a phi of the lane loop that only hands a value on to the next iteration.
    pub(super) fn delays(&self, inst: Inst) -> bool {
        let body = &self.body;
        let users = |inst: Inst| inst.value().users().into_iter().filter(|&user| body.contains(user));
        inst.opcode() == Opcode::Phi
            && inst.block() == body.cycles[0].header
            && body
                .next(inst)
                .as_inst()
                .is_some_and(|next| body.contains(next) && !reachable([inst], users).contains(&next))
    }

    /// Whether `inst` is an access at a cursor.
    pub fn is_packed(&self, inst: Inst) -> bool {
        self.cursors.values().any(|cursor| cursor.accesses.contains(&inst))
    }

    /// Whether the guard makes this access, and not the loop.
    pub fn is_hoisted(&self, access: &Access) -> bool {
        self.invariants.hoisted.contains(&access.inst)
    }
}
