//! LLVM's loop transformations. They take a loop by its header, want the function in loop-simplify and LCSSA form,
//! invalidate its analyses, and show the user no diagnostics. One that fails may still have changed the function.

use std::ptr;

use crate::ffi::{self, Sink};
use crate::handles::{Analyses, Block, Function, Handle, Ptr};

/// What LLVM knows about a loop. Zero stands for an unknown count.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LoopFacts {
    /// How often the header runs, if that is a constant.
    pub trip_count: u32,
    /// A constant bound on that.
    pub max_trip_count: u32,
    /// Divides the trip count.
    pub trip_multiple: u32,
    /// It is in simplified form, and has nothing convergent or otherwise impossible to duplicate.
    pub can_copy: bool,
    /// It has a floating-point reduction or induction that lacks `reassoc`.
    pub has_ordered_arithmetic: bool,
}

/// Mirrors LLVM's `LoopUnrollResult`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum Unrolled {
    /// Nothing was changed.
    No,
    /// The loop keeps its header.
    Partly,
    /// The loop is gone, and its header may be.
    Fully,
}

/// A remark that LLVM would have shown.
#[derive(Clone, Debug)]
pub struct Note {
    /// Its identifier in optimization records.
    pub name: String,
    /// Its text, without a location.
    pub message: String,
}

unsafe extern "C" {
    fn prs_rotate_loop(analyses: Analyses, header: Block, max_header_size: u32) -> Block;
    fn prs_loop_facts(analyses: Analyses, header: Block, out: &mut LoopFacts);
    fn prs_unroll_loop(
        analyses: Analyses,
        header: Block,
        count: u32,
        runtime: bool,
        remainder: &mut Ptr,
        notes: Sink,
    ) -> Unrolled;
    fn prs_unroll_and_jam_loop(analyses: Analyses, header: Block, count: u32, notes: Sink) -> Unrolled;
    fn prs_vectorize_loop(analyses: Analyses, header: Block, notes: Sink) -> bool;
    fn prs_distribute_loops(analyses: Analyses, function: Function, notes: Sink) -> bool;
}

impl Analyses {
    fn function_of_header(self, header: Block) -> Function {
        let function = header.function();
        assert!(self.loops(function).loop_of(header).is_some_and(|of| of.header() == header), "not a loop's header");
        function
    }

    fn edit<R>(self, function: Function, call: impl FnOnce(Sink) -> R) -> (R, Vec<Note>) {
        let (result, text) = ffi::with_text(call);
        self.invalidate(function);
        let notes = text.split('\0').filter_map(|note| note.split_once('\n'));
        (result, notes.map(|(name, message)| Note { name: name.into(), message: message.into() }).collect())
    }

    /// Asks ScalarEvolution about the loop with this header.
    pub fn loop_facts(self, header: Block) -> LoopFacts {
        self.function_of_header(header);
        let mut facts = LoopFacts::default();
        unsafe { prs_loop_facts(self, header, &mut facts) };
        facts
    }

    /// Moves the loop's test to its end, if it is not there yet. Returns the new header.
    pub fn rotate_loop(self, header: Block, max_header_size: u32) -> Block {
        self.edit(self.function_of_header(header), |_| unsafe { prs_rotate_loop(self, header, max_header_size) }).0
    }

    /// Also returns the header of the remainder loop. Without one, each copy of the body keeps its exit test.
    pub fn unroll_loop(self, header: Block, count: u32, with_remainder: bool) -> (Unrolled, Option<Block>) {
        assert!(count > 0);
        let mut remainder = ptr::null_mut();
        let (result, _) = self.edit(self.function_of_header(header), |notes| unsafe {
            prs_unroll_loop(self, header, count, with_remainder, &mut remainder, notes)
        });
        (result, Block::wrap(remainder))
    }

    /// Does nothing unless LLVM proves it safe. `count` must not exceed a known trip count.
    pub fn unroll_and_jam_loop(self, header: Block, count: u32) -> Unrolled {
        assert!(count > 0);
        let function = self.function_of_header(header);
        self.edit(function, |notes| unsafe { prs_unroll_and_jam_loop(self, header, count, notes) }).0
    }

    /// Vectorizes an innermost loop as its metadata says.
    pub fn vectorize_loop(self, header: Block) -> (bool, Vec<Note>) {
        self.edit(self.function_of_header(header), |notes| unsafe { prs_vectorize_loop(self, header, notes) })
    }

    /// Distributes each innermost loop whose metadata asks for it.
    pub fn distribute_loops(self, function: Function) -> (bool, Vec<Note>) {
        self.edit(function, |notes| unsafe { prs_distribute_loops(self, function, notes) })
    }
}
