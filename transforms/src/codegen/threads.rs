//! Runs a loop's iterations on the OpenMP runtime.
//!
//! ```text
//! for i in first..=last        if there is little work: body(first, last, thread 0)
//!     S(i)                =>   else, on each thread t:  while (low, high) = next chunk: body(low, high, t)
//! ```
//!
//! This is legal because the loop carries no dependence, and each thread has its own copy of the temporaries that
//! live within one iteration. No operation changes, so the results are the same bits at any number of threads.
//!
//! The loop is first emitted in place, where it is a correct serial loop. Once the scratch copy is committed,
//! [`ThreadedLoop::outline`] makes it a function of its bounds and thread number.

use super::{Emitter, runtime};
use itertools::Itertools;
use polly_analysis::target::{Processor, threaded_processor};
use polly_llvm::{Block, Builder, Function, Inst, IntPredicate, Opcode, Value};
use polly_polyhedral::model::{ArrayId, Node, OpClass};
use polly_polyhedral::program::{Ast, Buffer, Expr, For, Op};
use polly_polyhedral::{Backend, Scheduling, Threading};
use std::collections::HashSet;

/// A run of fewer simple operations than this is over before a team has started.
const LEAST_WORK: i64 = 40_000;
/// Estimates of trip counts and of work stop here, so that their product fits in 64 bits.
const MOST_COUNTED: i64 = 1 << 30;

/// A loop that waits to be outlined.
#[derive(Clone, Debug)]
pub(crate) struct ThreadedLoop {
    /// Entered only through the first.
    blocks: Vec<Block>,
    /// The first and last iteration and the thread number, each behind a `freeze` so that it becomes an argument.
    share: [Value; 3],
    step: i64,
    is_worthwhile: Value,
    /// The most threads that may take part; 0 leaves it to the runtime.
    team: Value,
    threading: Threading,
}

/// The threads' copies of the private heap buffers. They follow the other buffers in the guard's block.
pub(super) struct Copies {
    pub team: Value,
    /// The offset of thread 0's buffers, and the bytes from there to thread 1's.
    pub start: Expr,
    pub stride: Expr,
    /// Where each buffer lies among those of one thread.
    pub offsets: Vec<(ArrayId, Expr)>,
}

impl Emitter<'_> {
    /// `None` if no heap buffer is private. `bytes` is the size of one copy of every buffer.
    pub(super) fn plan_copies(&mut self, bytes: &Expr) -> Option<Copies> {
        let on_heap = self.program.buffers.iter().filter_map(|(&array, buffer)| match buffer {
            Buffer::Heap { offset, is_private } => Some((array, offset, *is_private)),
            _ => None,
        });
        let ends = on_heap.clone().skip(1).map(|(_, offset, _)| offset).chain([bytes]);
        let (mut offsets, mut stride) = (Vec::new(), Expr::Const(0));
        for ((array, offset, _), end) in on_heap.zip(ends).filter(|((.., is_private), _)| *is_private) {
            offsets.push((array, stride.clone()));
            stride = stride.with(Op::Add, &end.with(Op::Sub, offset));
        }
        if offsets.is_empty() {
            return None;
        }
        let team = match self.threading.threads {
            0 => {
                self.generated.calls_library = true;
                self.builder
                    .call(helper(self.function, "polly_rs.max_threads", include_str!("threads/team.ll")), &[])
                    .value()
            }
            threads => self.constant(threads.into()),
        };
        Some(Copies { team, start: bytes.clone(), stride, offsets })
    }

    /// As [`Emitter::entered`], but on threads if the schedule says so and no loop around it is.
    pub(super) fn maybe_threaded(&mut self, inner: &For, first: Value, last: Value) {
        if !inner.is_threaded || self.is_in_thread {
            return self.entered(inner, first, last);
        }
        let mut is_worthwhile = self.builder.icmp(IntPredicate::SLT, first, last);
        if !self.threading.is_forced {
            let work = self.work_of_loop(inner);
            let is_enough = self.builder.icmp(IntPredicate::SGE, work, self.constant(LEAST_WORK));
            is_worthwhile = self.builder.binary(Opcode::And, is_worthwhile, is_enough);
        }
        let share @ [low, high, thread] = [first, last, self.constant(0)].map(|value| self.builder.freeze(value));
        let outside = self.buffers.clone();
        self.share_buffers(inner);

        let head = self.block("thread");
        self.builder.br(head);
        self.builder.at_end(head);
        self.privatize_buffers(inner, thread);
        self.is_in_thread = true;
        self.entered(inner, low, high);
        self.is_in_thread = false;
        let blocks = self.function.blocks().into_iter().skip_while(|&block| block != head).collect();
        let after = self.block("joined");
        self.builder.br(after);
        self.builder.at_end(after);
        self.buffers = outside;

        let threading = self.threading;
        let team = self.copies.as_ref().map_or(self.constant(threading.threads.into()), |copies| copies.team);
        self.generated.calls_library = true;
        self.generated.threaded.push(ThreadedLoop { blocks, share, step: inner.step, is_worthwhile, team, threading });
    }

    /// Keeps the temporaries that outlive an iteration in the calling thread's frame.
    fn share_buffers(&mut self, inner: &For) {
        let instances = inner.body.descendants().into_iter().filter_map(|node| match node {
            Ast::Instance { statement, .. } => Some(&self.program.statements[statement]),
            _ => None,
        });
        let written = instances.flat_map(|code| &code.body.writes).map(|write| write.access.array).collect_vec();
        for (array, buffer) in self.program.buffers.iter().filter(|(array, _)| !inner.private.contains(array)) {
            if matches!(buffer, Buffer::Stack { .. }) || written.contains(array) {
                // With a use out here, a slot is neither promoted to a register nor moved into the outlined loop.
                self.buffers[array] = self.builder.freeze(self.buffers[array]);
            }
        }
    }

    fn privatize_buffers(&mut self, inner: &For, thread: Value) {
        for array in &inner.private {
            if let Buffer::Register(element) = self.program.buffers[array] {
                let ty = self.type_of(element);
                self.buffers[array] = self.variable(ty);
                // Without this store, a conditional one would seem to reach the loop's next run.
                self.builder.store(ty.zero(), self.buffers[array], 1);
            }
        }
        let (Some(copies), Some(heap)) = (&self.copies, self.aligned_heap) else { return };
        let own = self.builder.byte_offset(heap, self.operate(Op::Mul, thread, self.wrapping(&copies.stride), false));
        for (array, offset) in copies.offsets.iter().filter(|(array, _)| inner.private.contains(array)) {
            self.buffers[array] = self.builder.byte_offset(own, self.wrapping(&copies.start.with(Op::Add, offset)));
        }
    }

    /// Roughly the simple operations in one run of a loop, taking its middle iteration as typical.
    fn work_of_loop(&mut self, inner: &For) -> Value {
        // The source may never get here, so the bounds may be poison.
        let [first, last] = [&inner.first, &inner.last].map(|bound| self.builder.freeze(self.wrapping(bound)));
        let span = self.operate(Op::Sub, last, first, false);
        let steps = self.operate(Op::FloorDiv, span, self.constant(inner.step), false);
        let trips = self.counted(self.operate(Op::Add, steps, self.constant(1), false));
        let middle = self.operate(Op::Add, first, self.operate(Op::FloorDiv, span, self.constant(2), false), false);
        self.counters.resize(self.counters.len().max(inner.depth + 1), middle);
        self.counters[inner.depth] = middle;
        let each = self.work(&inner.body);
        self.counted(self.operate(Op::Mul, trips, each, false))
    }

    fn work(&mut self, ast: &Ast) -> Value {
        match ast {
            Ast::For(inner) => self.work_of_loop(inner),
            Ast::Instance { statement, .. } => {
                let body = &self.program.statements[statement].body;
                let weights = body.nodes().map(|(_, node)| match node {
                    Node::Op(operation, _) if operation.class == OpClass::Call => 60,
                    Node::Op(operation, _) if operation.class == OpClass::Divide => 10,
                    _ => i64::from(!node.is_free()),
                });
                self.constant(weights.sum::<i64>() + body.writes.len() as i64)
            }
            Ast::RegisterBlock(block) => self.operate(
                Op::Mul,
                self.wrapping(&block.steps),
                self.constant(block.blocking.rows * block.blocking.vectors),
                false,
            ),
            _ => ast.children().into_iter().fold(self.constant(0), |sum, part| {
                let work = self.work(part);
                self.counted(self.operate(Op::Add, sum, work, false))
            }),
        }
    }

    fn counted(&self, amount: Value) -> Value {
        let amount = self.operate(Op::Max, amount, self.constant(0), false);
        self.operate(Op::Min, amount, self.constant(MOST_COUNTED), false)
    }
}

impl ThreadedLoop {
    /// Moves the loop to a function of its own, which it returns, and has the runtime call that.
    pub(crate) fn outline(&self) -> Option<Function> {
        let home = self.blocks[0].function();
        let inside: HashSet<Block> = self.blocks.iter().copied().collect();
        let mut users = self.blocks.iter().flat_map(|block| block.instructions()).flat_map(|inst| inst.value().users());
        // Threads could not hand back a value in a register. The loop is correct as it stands.
        if users.any(|user| !inside.contains(&user.block())) {
            return None;
        }
        let body = home.outline(&self.blocks)?;
        ["noinline", "nounwind"].iter().for_each(|attribute| body.add_attribute(attribute));
        let call = body.callers()[0];
        if call.arguments().iter().all(|argument| home.module().alloc_size(argument.ty()) > 0) {
            self.dispatch(call, body);
        }
        Some(body)
    }

    /// Replaces `call` by a choice between itself and the runtime.
    fn dispatch(&self, call: Inst, body: Function) {
        let (block, arguments) = (call.block(), call.arguments());
        let home = block.function();
        let (context, builder) = (home.context(), Builder::new(home.context()));
        let constant = |value| context.int(64).const_int(value);
        let mut bytes = 0;
        let place = |&argument: &Value| {
            let offset = bytes;
            bytes += home.module().alloc_size(argument.ty()).next_multiple_of(8);
            (argument, constant(offset as i64))
        };
        let packed = arguments.iter().filter(|argument| !self.share.contains(argument)).map(place).collect_vec();
        // No scratch copy protects `home` by now, so what could fail comes before the first edit.
        let run = helper(home, "polly_rs.run_on_threads", &runtime_source(self.threading));
        let thunk = self.thunk(body, &arguments, &packed).value();

        let after = block.split_edge(block.successors()[0]);
        let [team, alone] = ["polly.team", "polly.alone"].map(|name| home.append_block(name));
        builder.set_location(call.location());
        builder.at_end(alone);
        builder.call(body, &arguments);
        builder.br(after);

        builder.at_end(team);
        let pack = builder.entry_alloca(context.int(64).array(bytes / 8)).value();
        packed.iter().for_each(|&(value, offset)| _ = builder.store(value, builder.byte_offset(pack, offset), 8));
        builder.call(run, &[thunk, pack, self.share[0], self.share[1], constant(self.step), self.team]);
        builder.br(after);

        block.terminator().expect("a block ends in a branch").erase();
        call.erase();
        builder.at_end(block);
        builder.cond_br(self.is_worthwhile, team, alone);
    }

    /// Builds `void (ptr pack, i64 low, i64 high, i64 thread)`, which calls `body` for one chunk.
    fn thunk(&self, body: Function, arguments: &[Value], packed: &[(Value, Value)]) -> Function {
        let (context, builder) = (body.context(), Builder::new(body.context()));
        let ty = context.void().function(&[context.ptr(), context.int(64), context.int(64), context.int(64)]);
        let thunk = body.module().add_function(&format!("{}.chunk", body.name()), ty);
        thunk.set_internal();
        thunk.add_attribute("nounwind");
        thunk.copy_target_attributes_from(body);
        builder.at_end(thunk.append_block("start"));
        let params = thunk.params();
        let unpack = |argument: &Value| match packed.iter().find(|(value, _)| value == argument) {
            Some(&(value, offset)) => builder.load(value.ty(), builder.byte_offset(params[0], offset), 8).value(),
            None => params[1 + self.share.iter().position(|part| part == argument).expect("the rest is packed")],
        };
        builder.call(body, &arguments.iter().map(unpack).collect_vec());
        builder.ret(None);
        thunk
    }
}

/// As [`runtime::helper`], with what `source` needs to know about the calling thread and process.
fn helper(user: Function, name: &str, source: &str) -> Function {
    let environment = match threaded_processor(user).expect("other processors get no threads") {
        Processor::X86_64 => include_str!("threads/x86_64.ll"),
        Processor::AArch64 => include_str!("threads/aarch64.ll"),
    };
    let (module, triple) = (user.module(), user.module().triple());
    let fork = if triple.contains("windows") {
        "define internal i1 @polly_rs.may_use_threads() nounwind { ret i1 true }".to_owned()
    } else {
        let section = if triple.contains("apple") { "__DATA,__mod_init_func,mod_init_funcs" } else { ".init_array" };
        include_str!("threads/fork.ll").replace("CONSTRUCTORS", section)
    };
    let known = module.functions().len();
    let helper = runtime::helper(user, name, &[source, include_str!("threads/caller.ll"), environment, &fork].concat());
    for part in module.functions().into_iter().skip(known).filter(|&part| part != helper) {
        // These run even on a processor that lacks the instructions of `user`.
        if part.name().ends_with("_home") {
            ["target-cpu=", "target-features="].iter().for_each(|attribute| part.add_attribute(attribute));
        }
        // Another helper, perhaps for another processor, brings its own parts.
        runtime::retire_helper(part);
    }
    helper
}

/// The IR of `polly_rs.run_on_threads`, with its placeholders filled in.
fn runtime_source(threading: Threading) -> String {
    let backend = match threading.backend {
        Backend::Gnu => include_str!("threads/gnu.ll"),
        Backend::Llvm => include_str!("threads/llvm.ll"),
    };
    // The name in libgomp, its chunk argument, and the number in libomp.
    let (name, chunk, number) = match threading.scheduling {
        Scheduling::Static if threading.chunk_size == 0 => ("static", "i64 0,", "34"),
        Scheduling::Static => ("static", "i64 1,", "33"),
        Scheduling::Dynamic => ("dynamic", "i64 1,", "35"),
        Scheduling::Guided => ("guided", "i64 1,", "36"),
        Scheduling::Runtime => ("runtime", "", "37"),
    };
    [include_str!("threads/run.ll"), backend]
        .concat()
        .replace("CHUNK_SIZE", &threading.chunk_size.to_string())
        .replace("SCHEDULE_NAME", name)
        .replace("SCHEDULE_NUMBER", number)
        .replace("CHUNK_PARAMETER", if chunk.is_empty() { "" } else { "i64," })
        .replace("CHUNK_ARGUMENT", chunk)
}
