//! Routines, as internal functions that all the nests of a module share.

use super::emitter::{Emitter, Names};
use itertools::Itertools;
use polly_llvm::{Builder, Function, Value};
use polly_polyhedral::model::InputId;
use polly_polyhedral::program::{self, Argument, Call, Compute, Inst, Parameter};

const NAME: &str = "polly_rs.routine";
/// A routine's loads and stores stand for its caller's, and are checked as these are.
const INHERITED: [&str; 5] =
    ["sanitize_address", "sanitize_hwaddress", "sanitize_memory", "sanitize_memtag", "sanitize_thread"];

impl Emitter<'_> {
    /// The function for `routine`, and the inputs that it takes after its parameters.
    pub(super) fn routine(&mut self, routine: &program::Function) -> (Function, Vec<InputId>) {
        let input = |inst: &Inst| if let Inst::Let(_, Compute::Input(input)) = inst { Some(*input) } else { None };
        let inputs =
            routine.instructions().into_iter().filter_map(input).unique().map(|id| (id, self.input(id))).collect_vec();
        let (constants, passed): (Vec<_>, Vec<_>) = inputs.into_iter().partition(|(_, value)| value.is_constant());
        let own = routine
            .parameters
            .iter()
            .map(|&kind| if kind == Parameter::Integer { self.i64 } else { self.context.ptr() });
        let parameters = own.chain(passed.iter().map(|(_, value)| value.ty())).collect_vec();
        let function = self.module.add_function(NAME, self.context.void().function(&parameters));
        self.set_attributes(function, routine.vector_bits());

        let (arguments, passed) = (function.params(), passed.into_iter().map(|(id, _)| id).collect_vec());
        let inputs = passed
            .iter()
            .copied()
            .zip(arguments[routine.parameters.len()..].iter().copied())
            .chain(constants)
            .collect();
        let names =
            std::mem::replace(&mut self.names, Names { arguments, inputs, is_routine: true, ..Names::default() });
        let (builder, slots) =
            (std::mem::replace(&mut self.builder, Builder::new(self.context)), std::mem::take(&mut self.slots));
        let caller = std::mem::replace(&mut self.function, function);
        self.builder.at_end(self.block("start"));
        self.body(routine);
        self.builder.ret(None);
        function.promote_allocas(&self.slots);
        (self.function, self.builder, self.slots, self.names) = (caller, builder, slots, names);
        function.verify().expect("a routine is valid code");

        let mut earlier =
            self.module.functions().into_iter().filter(|&known| known != function && known.name().starts_with(NAME));
        if let Some(twin) = earlier.find(|known| known.is_equivalent_to(function)) {
            function.erase();
            return (twin, passed);
        }
        self.generated.routine_instructions += function.instruction_count();
        (function, passed)
    }

    fn set_attributes(&self, routine: Function, vector_bits: i64) {
        routine.set_internal();
        routine.copy_target_attributes_from(self.function);
        let inherited = INHERITED.into_iter().filter(|name| self.function.has_attribute(name));
        let own = self.generated.attributes.iter().map(String::as_str);
        inherited.chain(own).chain(["nounwind"]).for_each(|attribute| routine.add_attribute(attribute));
        // Without this x86 would split our vectors to the width that it prefers.
        routine.add_attribute(&format!("min-legal-vector-width={vector_bits}"));
    }

    pub(super) fn call(&mut self, call: &Call) {
        let (routine, inputs) = self.names.routines[&call.routine].clone();
        let own = |argument: &Argument| match argument {
            Argument::Integer(value) => self.wrapping(value),
            Argument::Pointer(address) => self.pointer(address),
        };
        let mut arguments: Vec<Value> = call.arguments.iter().map(own).collect();
        arguments.extend(inputs.into_iter().map(|input| self.input(input)));
        self.builder.call(routine, &arguments);
    }
}
