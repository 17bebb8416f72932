//! Makes a loop a function of its bounds and thread number, and has the OpenMP runtime call that.

use super::helpers;
use itertools::Itertools;
use polly_analysis::target::{Processor, threaded_processor};
use polly_llvm::{Block, Builder, Function, Inst, Value};
use polly_polyhedral::{Backend, Scheduling, Threading};
use std::collections::HashSet;

/// Marks the function of a threaded loop.
pub(crate) const ON_THREAD: &str = "polly-on-thread";

/// A loop that waits to be outlined.
#[derive(Clone, Debug)]
pub(crate) struct ThreadedLoop {
    /// Entered only through the first.
    pub blocks: Vec<Block>,
    /// The first and last iteration and the thread number, each behind a `freeze` so that it becomes an argument.
    pub share: [Value; 3],
    pub step: i64,
    pub is_worthwhile: Value,
    /// The most threads that may take part; 0 leaves it to the runtime.
    pub team: Value,
    pub threading: Threading,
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
        ["noinline", "nounwind", &format!("{ON_THREAD}=true")]
            .iter()
            .for_each(|attribute| body.add_attribute(attribute));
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

/// The size of the team that a loop would get where `builder` stands.
pub(crate) fn available_threads(builder: &Builder, threading: Threading) -> Value {
    let function = builder.block().function();
    let ask = helper(function, "polly_rs.max_threads", include_str!("threads/team.ll"));
    builder.call(ask, &[function.context().int(64).const_int(threading.threads.into())]).value()
}

/// As [`helpers::helper`], with what `source` needs to know about the calling thread and process.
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
    let helper = helpers::helper(user, name, &[source, include_str!("threads/caller.ll"), environment, &fork].concat());
    for part in module.functions().into_iter().skip(known).filter(|&part| part != helper) {
        // These run even on a processor that lacks the instructions of `user`.
        if part.name().ends_with("_home") {
            ["target-cpu=", "target-features="].iter().for_each(|attribute| part.add_attribute(attribute));
        }
        // Another helper, perhaps for another processor, brings its own parts.
        helpers::retire_helper(part);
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
    [include_str!("threads/run.ll"), include_str!("threads/team.ll"), backend]
        .concat()
        .replace("CHUNK_SIZE", &threading.chunk_size.to_string())
        .replace("SCHEDULE_NAME", name)
        .replace("SCHEDULE_NUMBER", number)
        .replace("CHUNK_PARAMETER", if chunk.is_empty() { "" } else { "i64," })
        .replace("CHUNK_ARGUMENT", chunk)
}
