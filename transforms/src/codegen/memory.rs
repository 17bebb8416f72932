//! Loads and stores.

use super::emitter::Emitter;
use itertools::Itertools;
use polly_llvm::{Inst, Opcode, Value};
use polly_polyhedral::program::{Address, Base, Cells, Space};

impl Emitter<'_> {
    pub(super) fn pointer(&mut self, address: &Address) -> Value {
        let mut base = match address.base {
            Base::Pointer(param) => self.params[param.index()].expect("every base is defined").0,
            Base::Buffer(buffer) => self.buffers[&buffer],
            Base::Argument(at) => self.names.arguments[at],
        };
        if let Some(entry) = address.row.as_ref().map(|entry| self.wrapping(entry)) {
            let row = self.builder.load(self.context.ptr(), self.builder.byte_offset(base, entry), 1);
            if !self.names.is_routine {
                self.annotations.mark_access(row, None);
            }
            base = row.value();
        }
        let offset = self.wrapping(&address.offset);
        if offset.as_const_int() == Some(0) { base } else { self.builder.byte_offset(base, offset) }
    }

    /// Goes to the line of the source's load or store, and returns that.
    fn origin(&self, cells: &Cells) -> Option<Inst> {
        let origin = self.model.recipes[cells.origin?.index()].inst();
        origin.location().into_iter().for_each(|location| self.locate(Some(location)));
        Some(origin)
    }

    /// Gives a load or store what we know of its array, and what the source asks of it.
    fn annotate(&self, inst: Inst, cells: &Cells, origin: Option<Inst>) {
        let space = if let Base::Buffer(buffer) = cells.address.base {
            Some(&self.program.buffers[buffer].space)
        } else {
            None
        };
        if cells.array.is_some() && !matches!(space, Some(Space::Register(_))) {
            self.annotations.mark_access(inst, cells.array);
        }
        for (original, kind) in
            origin.filter(|_| space.is_none()).into_iter().cartesian_product(["nontemporal", "nosanitize"])
        {
            inst.set_metadata(kind, original.metadata(kind));
        }
    }

    pub(super) fn load(&mut self, cells: &Cells) -> Value {
        let (origin, pointer, ty) =
            (self.origin(cells), self.pointer(&cells.address), self.type_of(cells.element, cells.lanes));
        let load = match cells.mask {
            Some(mask) => self.builder.masked_load(ty, pointer, cells.alignment, self.value(mask)),
            None => self.builder.load(ty, pointer, cells.alignment),
        };
        self.annotate(load, cells, origin);
        let original = origin.filter(|origin| origin.opcode() == Opcode::Load && origin.ty() == ty);
        original
            .into_iter()
            .flat_map(Inst::debug_values)
            .for_each(|record| self.builder.debug_value(record, load.value()));
        load.value()
    }

    pub(super) fn store(&mut self, value: Value, cells: &Cells) {
        let (origin, pointer) = (self.origin(cells), self.pointer(&cells.address));
        let store = match cells.mask {
            Some(mask) => self.builder.masked_store(value, pointer, cells.alignment, self.value(mask)),
            None => self.builder.store(value, pointer, cells.alignment),
        };
        self.annotate(store, cells, origin);
    }

    pub(super) fn prefetch(&mut self, address: &Address) {
        let [for_reading, into_all_levels, as_data] = [0, 3, 1].map(|value| self.context.int(32).const_int(value));
        let pointer = self.pointer(address);
        self.builder.call(
            self.module.intrinsic("llvm.prefetch", &[pointer.ty()]),
            &[pointer, for_reading, into_all_levels, as_data],
        );
    }
}
