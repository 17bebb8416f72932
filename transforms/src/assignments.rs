//! Does Fortran's assignments of numeric arrays by loops, where flang calls its run-time library.
//!
//! ```text
//! call _FortranAAssign(to, from)     =>     if (!assign(to, from)) call _FortranAAssign(to, from)
//! ```
//!
//! The library steps through a section cell by cell, and through a temporary if the two sides may overlap.
//! `assign.ll` says which cases need neither.

use crate::codegen::{helper, tracer};
use polly_analysis::graph::with_callers;
use polly_analysis::target::{errno_accessor, unsupported};
use polly_llvm::{Analyses, Builder, Function, Inst, Opcode, Remark, RemarkKind};
use polly_polyhedral::Options;

const LIBRARY: &str = "_FortranAAssign";
/// Marks a call that has its shortcut.
const MARK: &str = "polly.assign";

/// Returns whether the function changed.
pub fn run(function: Function, analyses: Analyses, options: &Options) -> bool {
    let is_wanted = options.reschedule && options.generates_code && options.post_optimizations;
    let library = function.module().function(LIBRARY).filter(|_| is_wanted && function.is_fortran());
    let Some(library) = library.filter(|_| unsupported(function).is_none() && errno_accessor(function).is_some())
    else {
        return false;
    };
    let is_open =
        |call: &Inst| call.opcode() == Opcode::Call && call.callee() == Some(library) && call.metadata(MARK).is_none();
    let calls: Vec<Inst> =
        function.blocks().into_iter().flat_map(|block| block.instructions()).filter(is_open).collect();
    let builder = Builder::new(function.context());
    for &call in &calls {
        let before = call.block();
        let slow = before.split_at(call);
        let after = slow.split_at(slow.instructions()[1]);
        before.terminator().expect("it was split").erase();
        builder.at_end(before);
        builder.set_location(call.location());
        let assign = helper(function, "polly_rs.assign", include_str!("assign.ll"));
        let fast = function.append_block("assigned");
        builder.cond_br(builder.call(assign, &call.arguments()[..2]).value(), fast, slow);
        builder.at_end(fast);
        if options.trace {
            builder.call(tracer(function, &format!("assigned {}", function.name())), &[]);
        }
        builder.br(after);
        call.set_metadata(MARK, Some(function.context().md_node(&[])));
        let message = "assigns arrays of numbers row by row, without the run-time library".into();
        function.emit(&Remark {
            kind: RemarkKind::Passed,
            pass: "polly",
            name: "Assignment",
            location: call.location(),
            message,
        });
    }
    if !calls.is_empty() {
        with_callers(function).into_iter().filter(|_| options.trace).for_each(Function::forget_effects);
        analyses.invalidate(function);
    }
    !calls.is_empty()
}
