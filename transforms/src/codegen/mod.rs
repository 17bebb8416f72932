//! Generates a region's new code beside the old.
//!
//! ```text
//! preheader -> guard -+-> new loops -----------+-> exit
//!                     +-> the original loops --+
//! ```
//!
//! The original loops are not touched, apart from a mark. Values that are used after the region get a phi.

mod annotations;
mod expressions;
mod guard;
mod kernel;
mod loops;
pub(crate) mod runtime;
mod statements;
mod threads;

use annotations::Annotations;
use indexmap::IndexMap;
use polly_analysis::loop_metadata::Attributes;
use polly_analysis::model::{Model, Recipe, Scoped};
use polly_analysis::target;
use polly_llvm::{Analyses, Block, Builder, Context, Function, Inst, Module, Type, Value};
use polly_polyhedral::model::{ArrayId, Element, Node, OpClass, Scop, StmtId};
use polly_polyhedral::program::{Address, Buffer, Program};
use polly_polyhedral::{Optimized, Options, Threading};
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
    /// The widest vectors in it, or 0.
    pub vector_bits: i64,
    pub threaded: Vec<threads::ThreadedLoop>,
}

struct Emitter<'a> {
    model: &'a Model,
    scop: &'a Scop,
    program: &'a Program,
    function: Function,
    module: Module,
    context: Context,
    i64: Type,
    builder: Builder,
    annotations: Annotations,
    /// By parameter, once the guard has defined it: its value in its own type, and as a 64-bit number.
    params: Vec<Option<(Value, Value)>>,
    /// The counters of the enclosing generated loops, by depth.
    counters: Vec<Value>,
    buffers: IndexMap<ArrayId, Value>,
    /// Cells that the current innermost loop keeps in variables.
    held: HashMap<(StmtId, Address), Value>,
    /// Stack slots that become registers at the end.
    variables: Vec<Inst>,
    heap: Option<Value>,
    /// The first cache line in `heap`.
    aligned_heap: Option<Value>,
    threading: Threading,
    copies: Option<threads::Copies>,
    /// The builder is inside a threaded loop.
    is_in_thread: bool,
    /// During a scan, the variables for the lowest and the highest address.
    scanned: Option<[Value; 2]>,
    /// While the guard measures rows, what it asks of them.
    measured: Option<guard::Measured>,
    /// During a probe, the flag that says whether every condition has held.
    probed: Option<Value>,
    /// The statements' conditions have been tested already.
    conditions_hold: bool,
    marks_parallel_loops: bool,
    /// A flag that says whether a square root has failed, and one such call of the source.
    failed_root: Option<(Value, Inst)>,
    generated: Generated,
}

#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub options: &'a Options,
    /// The name of the function that the scratch copy stands for.
    pub name: &'a str,
    /// The attributes of the loops that the schedule labelled.
    pub labels: &'a [Attributes],
    /// Further steps will look for the new loops in this function.
    pub stays_in_place: bool,
}

pub(crate) fn generate(model: &Model, optimized: &Optimized, analyses: Analyses, setting: Setting) -> Generated {
    let (region, function) = (&model.region, model.region.preheader.function());
    let context = function.context();
    let mut emitter = Emitter {
        model,
        scop: &optimized.scop,
        program: &optimized.program,
        function,
        module: function.module(),
        context,
        i64: context.int(64),
        builder: Builder::new(context),
        annotations: Annotations::new(model, &optimized.scop, analyses, setting),
        params: vec![None; optimized.scop.params.len()],
        counters: Vec::new(),
        buffers: IndexMap::new(),
        held: HashMap::new(),
        variables: Vec::new(),
        heap: None,
        aligned_heap: None,
        threading: setting.options.threading,
        copies: None,
        is_in_thread: false,
        scanned: None,
        measured: None,
        probed: None,
        conditions_hold: false,
        marks_parallel_loops: setting.options.vectorizer != polly_polyhedral::options::Vectorizer::None,
        failed_root: None,
        generated: Generated::default(),
    };
    emitter.keep_alive(&model.scoped);
    let fallback = region.preheader.split_edge(region.blocks[0]);
    let start = emitter.block("guard");
    region.preheader.terminator().expect("a preheader ends in a branch").set_successor(0, start);
    emitter.builder.at_end(start);
    emitter.builder.set_location(emitter.annotations.location(None));

    emitter.generated.attributes.push("noinline".into());
    let may_move = !setting.stays_in_place && is_better_without_gathers(emitter.scop);
    if let Some(features) = target::features_without_gathers(function).filter(|_| may_move) {
        emitter.generated.attributes.push(format!("target-features={features}"));
        emitter.generated.movable = vec![start];
    }
    emitter.guard(fallback);
    emitter.place_buffers();
    if let Some(name) = setting.options.trace.then_some(setting.name) {
        let optimized_path = emitter.builder.block();
        emitter.trace(&format!("optimized {name}"));
        emitter.builder.before(fallback.terminator().expect("the fallback ends in a branch"));
        emitter.trace(&format!("fallback {name}"));
        emitter.builder.at_end(optimized_path);
    }
    emitter.declare_scopes();
    emitter.watch_square_roots();
    emitter.ast(&optimized.program.ast);
    polly_polyhedral::faults::panic_if_asked("emission");
    emitter.join();
    if let Some(&first) = emitter.generated.movable.first() {
        emitter.generated.movable = function.blocks().into_iter().skip_while(|&block| block != first).collect();
    }

    let (needed, known) = (emitter.generated.vector_bits, function.string_attribute("min-legal-vector-width"));
    // Without this x86 would split our vectors to the width that it prefers.
    if known.and_then(|bits| bits.parse().ok()).is_some_and(|bits: i64| bits < needed) {
        function.add_attribute(&format!("min-legal-vector-width={needed}"));
    }
    function.promote_allocas(&emitter.variables);
    analyses.invalidate(function);
    emitter.generated
}

/// LLVM would gather what jammed copies or a column read, which was measured to take twice as long as single loads.
/// A nest with indirect reads keeps the gathers that the source would have had.
fn is_better_without_gathers(scop: &Scop) -> bool {
    let mut nodes = scop.statements.iter().flat_map(|statement| statement.body.nodes());
    scop.statements.iter().any(|statement| statement.depth() > 1)
        && !nodes.any(|(_, node)| matches!(node, Node::Op(operation, _) if operation.class == OpClass::Gather))
}

impl Emitter<'_> {
    fn block(&self, name: &str) -> Block {
        self.function.append_block(&format!("polly.{name}"))
    }

    fn type_of(&self, element: Element) -> Type {
        self.model.types[element.id.index()]
    }

    fn variable(&mut self, ty: Type) -> Value {
        let slot = self.builder.entry_alloca(ty);
        self.variables.push(slot);
        slot.value()
    }

    fn place_buffers(&mut self) {
        let line = self.constant(runtime::ALIGNMENT);
        self.aligned_heap = self.heap.map(|block| {
            let address = self.builder.cast(polly_llvm::Opcode::PtrToInt, block, self.i64);
            let past = self.builder.binary(polly_llvm::Opcode::URem, address, line);
            self.builder.byte_offset(block, self.builder.binary(polly_llvm::Opcode::Sub, line, past))
        });
        for (&array, buffer) in &self.program.buffers {
            let place = match buffer {
                &Buffer::Register(element) => self.variable(self.type_of(element)),
                &Buffer::Stack { bytes } => {
                    let slot = self.builder.entry_alloca(self.context.int(8).array(bytes as u64));
                    slot.set_alignment(16);
                    self.builder.lifetime(slot.value(), true);
                    slot.value()
                }
                Buffer::Heap { offset, .. } => {
                    self.builder.byte_offset(self.aligned_heap.expect("the guard allocates"), self.wrapping(offset))
                }
            };
            self.buffers.insert(array, place);
        }
    }

    /// The markers stand on both paths, outside the code that may move to another function.
    fn keep_alive(&self, arrays: &[Scoped]) {
        let region = &self.model.region;
        self.builder.before(region.preheader.terminator().expect("a preheader ends in a branch"));
        arrays.iter().filter(|array| array.begins).for_each(|array| self.builder.lifetime(array.slot, true));
        self.builder.before(region.exit.instructions()[region.exit.phis().len()]);
        arrays.iter().filter(|array| array.ends).for_each(|array| self.builder.lifetime(array.slot, false));
    }

    fn watch_square_roots(&mut self) {
        let mut nodes = self.scop.statements.iter().flat_map(|statement| statement.body.nodes());
        let root = nodes
            .find_map(|(_, node)| if let Node::Op(op, _) = node { op.defers_errno().then_some(op.id) } else { None });
        if let Some(Recipe::Clone(call)) = root.map(|id| self.model.recipes[id.index()]) {
            let flag = self.variable(self.context.int(1));
            self.builder.store(self.context.int(1).zero(), flag, 1);
            self.failed_root = Some((flag, call));
        }
    }

    /// Ends the new code, and hands its results to the code after the region.
    fn join(&mut self) {
        self.builder.set_location(self.annotations.location(None));
        let result = |&(inst, array): &(Inst, ArrayId)| {
            let place = self.buffers.get(&array);
            (inst, place.map_or(inst.ty().poison(), |&place| self.builder.load(inst.ty(), place, 1).value()))
        };
        let results: Vec<(Inst, Value)> = self.model.live_outs.iter().map(result).collect();
        if let Some((flag, call)) = self.failed_root {
            let negative = self.builder.cast(polly_llvm::Opcode::SIToFP, self.constant(-1), call.ty());
            let has_failed = self.builder.load(self.context.int(1), flag, 1).value();
            self.when(has_failed, |emitter| emitter.builder.clone_with(call, &[negative]).drop_poison_flags());
        }
        if let Some(block) = self.heap {
            self.release(block);
        }
        for (array, _) in self.program.buffers.iter().filter(|(_, buffer)| matches!(buffer, Buffer::Stack { .. })) {
            self.builder.lifetime(self.buffers[array], false);
        }
        let (exit, last) = (self.model.region.exit, self.builder.block());
        self.builder.br(exit);
        let (phis, others): (Vec<_>, Vec<_>) = results.into_iter().partition(|(inst, _)| inst.block() == exit);
        phis.into_iter().for_each(|(phi, value)| phi.add_incoming(value, last));
        others.into_iter().for_each(|(inst, value)| self.function.repair_ssa(inst, value, last));
    }
}
