//! Puts the guard and the new code in front of a region, and joins them to what follows it.

use super::annotations::Annotations;
use super::emitter::{Emitter, Generated, Names};
use super::setting::Setting;
use crate::divisions;
use indexmap::IndexMap;
use polly_analysis::model::{Model, Scoped};
use polly_analysis::target;
use polly_llvm::{Analyses, Builder, Inst, Opcode, Value};
use polly_polyhedral::Optimized;
use polly_polyhedral::model::{ArrayId, Node, OpClass, Scop};
use polly_polyhedral::program::{BUFFER_ALIGNMENT, Space};

pub(crate) fn generate(model: &Model, optimized: &Optimized, analyses: Analyses, setting: Setting) -> Generated {
    let (region, function) = (&model.region, model.region.preheader.function());
    let (context, scop, program) = (function.context(), optimized.checked.scop(), &optimized.lowered.program);
    let annotations = Annotations::new(model, scop, analyses, setting);
    let fallback = region.preheader.split_edge(region.blocks[0]);
    let mut emitter = Emitter {
        model,
        scop,
        program,
        function,
        module: function.module(),
        context,
        i64: context.int(64),
        builder: Builder::new(context),
        annotations,
        params: vec![None; scop.params.len()],
        names: Names::default(),
        buffers: IndexMap::new(),
        slots: Vec::new(),
        heap: None,
        aligned_heap: None,
        threading: setting.options.threading,
        copies: None,
        fallback,
        scanned: Vec::new(),
        generated: Generated { attributes: vec!["noinline".into()], ..Generated::default() },
    };
    emitter.keep_alive(&model.scoped);
    let start = emitter.block("guard");
    region.preheader.terminator().expect("a preheader ends in a branch").set_successor(0, start);
    emitter.builder.at_end(start);
    emitter.locate(emitter.annotations.location(None));

    let may_move = !setting.stays_in_place && is_better_without_gathers(scop);
    if let Some(features) = target::features_without_gathers(function).filter(|_| may_move) {
        emitter.generated.attributes.push(format!("target-features={features}"));
        emitter.generated.movable = vec![start];
    }
    divisions::watch(function, scop);
    emitter.guard(setting.least_team);
    emitter.place_buffers();
    if let Some(name) = setting.options.trace.then_some(setting.name) {
        let optimized_path = emitter.builder.block();
        emitter.trace(&format!("optimized {name}"));
        setting.least_team.into_iter().for_each(|_| emitter.trace(&format!("threaded {name}")));
        emitter.builder.before(fallback.terminator().expect("the fallback ends in a branch"));
        emitter.trace(&format!("fallback {name}"));
        emitter.builder.at_end(optimized_path);
    }
    emitter.declare_scopes();
    emitter.code(&program.code, Vec::new());
    polly_polyhedral::faults::panic_if_asked("emission");
    emitter.join();
    if let Some(&first) = emitter.generated.movable.first() {
        emitter.generated.movable = function.blocks().into_iter().skip_while(|&block| block != first).collect();
    }
    function.promote_allocas(&emitter.slots);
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
    fn place_buffers(&mut self) {
        let line = self.constant(BUFFER_ALIGNMENT);
        self.aligned_heap = self.heap.map(|block| {
            let past = self.builder.binary(Opcode::URem, self.builder.cast(Opcode::PtrToInt, block, self.i64), line);
            self.builder.byte_offset(block, self.builder.binary(Opcode::Sub, line, past))
        });
        for (id, buffer) in &self.program.buffers {
            let place = match &buffer.space {
                &Space::Register(element) => self.slot(self.type_of(element, 1)),
                &Space::Stack(bytes) => {
                    let slot = self.builder.entry_alloca(self.context.int(8).array(bytes as u64));
                    slot.set_alignment(16);
                    self.builder.lifetime(slot.value(), true);
                    slot.value()
                }
                Space::Heap { offset, .. } => {
                    let offset = self.wrapping(offset);
                    self.builder.byte_offset(self.aligned_heap.expect("the guard allocates"), offset)
                }
            };
            self.buffers.insert(id, place);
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

    /// The scopes hold for one run of the region. Declaring them makes LLVM renew them if it copies the code.
    fn declare_scopes(&self) {
        let declare = self.module.intrinsic("llvm.experimental.noalias.scope.decl", &[]);
        for scope in self.annotations.scopes() {
            self.builder.call(declare, &[self.context.metadata_value(self.context.md_node(&[scope]))]);
        }
    }

    /// Ends the new code, and hands its results to the code after the region.
    fn join(&mut self) {
        self.locate(self.annotations.location(None));
        let result = |&(inst, array): &(Inst, ArrayId)| {
            let place = self.program.buffers.iter().find(|(_, buffer)| buffer.array == Some(array));
            (
                inst,
                place.map_or(inst.ty().poison(), |(id, _)| self.builder.load(inst.ty(), self.buffers[&id], 1).value()),
            )
        };
        let results: Vec<(Inst, Value)> = self.model.live_outs.iter().map(result).collect();
        if let Some(block) = self.heap {
            self.release(block);
        }
        for (id, _) in self.program.buffers.iter().filter(|(_, buffer)| matches!(buffer.space, Space::Stack(_))) {
            self.builder.lifetime(self.buffers[&id], false);
        }
        let (exit, last) = (self.model.region.exit, self.builder.block());
        self.builder.br(exit);
        let (phis, others): (Vec<_>, Vec<_>) = results.into_iter().partition(|(inst, _)| inst.block() == exit);
        phis.into_iter().for_each(|(phi, value)| phi.add_incoming(value, last));
        others.into_iter().for_each(|(inst, value)| self.function.repair_ssa(inst, value, last));
    }
}
