//! The state of emission, and blocks and variables.

use super::annotations::Annotations;
use super::team::ThreadedLoop;
use indexmap::IndexMap;
use polly_analysis::model::Model;
use polly_llvm::{Block, Builder, Context, Function, Inst, Location, Module, Type, Value};
use polly_polyhedral::Threading;
use polly_polyhedral::model::{Element, InputId, Scop};
use polly_polyhedral::program::{BufferId, Expr, Op, Program, RoutineId, ValueId, VariableId};
use std::collections::HashMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct Generated {
    /// The new code calls the C library.
    pub calls_library: bool,
    /// The blocks that are better off in a function of their own, the first of them in front. Past a size test, they
    /// then take no registers from the original loops, which small sizes run.
    pub movable: Vec<Block>,
    /// What that function is to have.
    pub attributes: Vec<String>,
    /// Its addresses are to stay as they are.
    pub has_final_addresses: bool,
    /// The size of the routines that no earlier nest had needed.
    pub routine_instructions: usize,
    pub threaded: Vec<ThreadedLoop>,
}

impl Generated {
    /// For loops that were edited where they stand.
    pub fn in_place() -> Generated {
        Generated { has_final_addresses: true, ..Generated::default() }
    }
}

/// What the names in one function of the program stand for.
#[derive(Default)]
pub(super) struct Names {
    pub values: HashMap<ValueId, Value>,
    /// Each variable's slot and type.
    pub variables: HashMap<VariableId, (Value, Type)>,
    /// The counters of the enclosing generated loops, by depth.
    pub counters: HashMap<usize, Value>,
    pub arguments: Vec<Value>,
    /// In a routine, the inputs that it is given.
    pub inputs: HashMap<InputId, Value>,
    /// Each routine, with the inputs that it takes after its parameters.
    pub routines: HashMap<RoutineId, (Function, Vec<InputId>)>,
    /// The integer operations that are available at the builder's position.
    pub computed: IndexMap<(Op, Value, Value, bool), Value>,
    pub is_routine: bool,
}

/// The threads' copies of the private heap buffers. They follow the other buffers in the guard's block.
pub(super) struct Copies {
    pub team: Value,
    /// The offset of thread 0's buffers, and the bytes from there to thread 1's.
    pub start: Expr,
    pub stride: Expr,
    /// Where each buffer lies among those of one thread.
    pub offsets: Vec<(BufferId, Expr)>,
}

pub(super) struct Emitter<'a> {
    pub model: &'a Model,
    pub scop: &'a Scop,
    pub program: &'a Program,
    /// Where the builder is.
    pub function: Function,
    pub module: Module,
    pub context: Context,
    pub i64: Type,
    pub builder: Builder,
    pub annotations: Annotations,
    /// By parameter, once the guard has defined it: its value in its own type, and as a 64-bit number.
    pub params: Vec<Option<(Value, Value)>>,
    pub names: Names,
    pub buffers: IndexMap<BufferId, Value>,
    /// Stack slots of the current function that become registers at the end.
    pub slots: Vec<Inst>,
    pub heap: Option<Value>,
    /// The first cache line in `heap`.
    pub aligned_heap: Option<Value>,
    pub threading: Threading,
    pub copies: Option<Copies>,
    /// The way to the original loops.
    pub fallback: Block,
    /// During a scan, the variables for the lowest and the highest address.
    pub scanned: Vec<Value>,
    pub generated: Generated,
}

impl Emitter<'_> {
    pub fn block(&self, name: &str) -> Block {
        self.function.append_block(&format!("polly.{name}"))
    }

    pub fn type_of(&self, element: Element, lanes: u32) -> Type {
        let scalar = self.model.types[element.id.index()];
        if lanes > 1 { scalar.vector(lanes) } else { scalar }
    }

    pub fn slot(&mut self, ty: Type) -> Value {
        let slot = self.builder.entry_alloca(ty);
        self.slots.push(slot);
        slot.value()
    }

    /// A routine serves many lines of the source, and names none.
    pub fn locate(&self, location: Option<Location>) {
        self.builder.set_location(location.filter(|_| !self.names.is_routine));
    }

    /// For code that does not dominate what comes after it.
    pub fn aside<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.names.computed.len();
        let result = emit(self);
        self.names.computed.truncate(known);
        result
    }

    pub fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let (inside, after) = (self.block("then"), self.block("after"));
        self.builder.cond_br(condition, inside, after);
        self.builder.at_end(inside);
        self.aside(then);
        self.builder.br(after);
        self.builder.at_end(after);
    }

    /// Emits arm 0 for a true condition and arm 1 for a false one. Returns what each gave, and where it ended.
    pub fn branch<T>(&mut self, condition: Value, mut arm: impl FnMut(&mut Self, usize) -> T) -> [(T, Block); 2] {
        let (starts, after) = ([self.block("then"), self.block("else")], self.block("after"));
        self.builder.cond_br(condition, starts[0], starts[1]);
        let results = [0, 1].map(|at| {
            self.builder.at_end(starts[at]);
            (self.aside(|emitter| arm(emitter, at)), self.builder.br(after).block())
        });
        self.builder.at_end(after);
        results
    }
}
