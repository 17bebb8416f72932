//! Analyses written in Rust, cached and invalidated by LLVM's pass manager.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use crate::ffi::{self, AnalysisVTable};
use crate::handles::{Analyses, Function, Ptr};

/// An analysis whose output is kept until its function changes in any way.
pub trait FunctionAnalysis: 'static {
    /// The name that `-debug-pass-manager` shows.
    const NAME: &'static str;
    /// What the pass manager keeps until the function is invalidated.
    type Output: 'static;

    /// May ask for other analyses, but not for itself on the same function.
    fn run(function: Function, analyses: Analyses) -> Self::Output;
}

/// What LLVM caches. A panic waits here until the C++ frames have returned.
type Outcome<A> = Result<Rc<<A as FunctionAnalysis>::Output>, Cell<Option<Box<dyn Any + Send>>>>;

extern "C" fn run<A: FunctionAnalysis>(function: Function, analyses: Analyses) -> Ptr {
    let outcome: Outcome<A> =
        catch_unwind(|| Rc::new(A::run(function, analyses))).map_err(|panic| Cell::new(Some(panic)));
    Box::into_raw(Box::new(outcome)).cast()
}

unsafe extern "C" fn release<A: FunctionAnalysis>(outcome: Ptr) {
    let outcome = unsafe { Box::from_raw(outcome.cast::<Outcome<A>>()) };
    // Nobody is left to hear of a panicking destructor, and it must not reach C++.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(outcome)));
}

/// The index of an analysis in the shim's pool of keys.
fn slot_of(analysis: TypeId) -> usize {
    static SLOTS: Mutex<Vec<TypeId>> = Mutex::new(Vec::new());
    let mut slots = SLOTS.lock().unwrap_or_else(PoisonError::into_inner);
    slots.iter().position(|&taken| taken == analysis).unwrap_or_else(|| {
        slots.push(analysis);
        slots.len() - 1
    })
}

impl Analyses {
    /// The cached output, computed if need be. A panic of the analysis continues from here.
    pub fn get<A: FunctionAnalysis>(self, function: Function) -> Rc<A::Output> {
        let table = AnalysisVTable { name: A::NAME.into(), run: run::<A>, drop: release::<A> };
        let outcome = unsafe { ffi::prs_rust_analysis(self, function, slot_of(TypeId::of::<A>()), &table) };
        match unsafe { outcome.cast::<Outcome<A>>().as_ref() }.expect("the shim's pool of analysis keys is too small") {
            Ok(output) => Rc::clone(output),
            Err(panic) => {
                resume_unwind(panic.take().unwrap_or_else(|| Box::new(format!("{} has failed before", A::NAME))))
            }
        }
    }
}
