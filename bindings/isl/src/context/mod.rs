//! The per-thread isl context, its errors and its operation counter.

#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};

/// Why isl gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The phase, or an [`Allowance`] around it, has had its share of work.
    #[error("the budget of isl operations ran out")]
    OverBudget,
    /// An answer was asked for as a machine integer, and is none.
    #[error("a number does not fit in 64 bits")]
    TooLarge,
    /// A misuse or a fault of isl, with its message.
    #[error("isl failed: {0}")]
    Failed(String),
}

/// The answer to any question about an object, which may be a failed one.
pub type Result<T, E = Error> = std::result::Result<T, E>;

const ON_ERROR_CONTINUE: c_int = 1;
/// The units of arithmetic that come with each operation of a budget: see integers.c.
const WORK_PER_OPERATION: u64 = 64;
const ERROR_NONE: c_int = 0;

/// As in meter.h.
#[repr(C)]
#[derive(Clone, Copy)]
struct Meter {
    work: i64,
    operations: i64,
}

const UNLIMITED: Meter = Meter { work: i64::MAX, operations: i64::MAX };

unsafe extern "C" {
    fn isl_ctx_alloc() -> *mut c_void;
    fn isl_ctx_free(ctx: *mut c_void);
    fn isl_options_set_on_error(ctx: *mut c_void, value: c_int) -> c_int;
    fn isl_options_set_ast_build_atomic_upper_bound(ctx: *mut c_void, value: c_int) -> c_int;
    fn isl_options_set_ast_build_detect_min_max(ctx: *mut c_void, value: c_int) -> c_int;
    fn isl_ctx_last_error(ctx: *mut c_void) -> c_int;
    fn isl_ctx_last_error_msg(ctx: *mut c_void) -> *const c_char;
    fn isl_ctx_reset_error(ctx: *mut c_void);
    safe fn polly_isl_swap_meter(meter: Meter) -> Meter;
    safe fn polly_isl_is_spent() -> bool;
    safe fn polly_isl_free_spare_numbers();
    fn isl_version() -> *const c_char;
}

struct Context(*mut c_void);

impl Context {
    fn new() -> Self {
        // SAFETY: the options are set on the context that was just made.
        unsafe {
            let ctx = isl_ctx_alloc();
            assert!(!ctx.is_null(), "out of memory for an isl context");
            isl_options_set_on_error(ctx, ON_ERROR_CONTINUE);
            isl_options_set_ast_build_atomic_upper_bound(ctx, 1);
            isl_options_set_ast_build_detect_min_max(ctx, 1);
            Context(ctx)
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: isl keeps a context that objects still refer to.
        unsafe { isl_ctx_free(self.0) };
        polly_isl_free_spare_numbers();
    }
}

thread_local! {
    static CONTEXT: Context = Context::new();
    static SPENT: Cell<u64> = const { Cell::new(0) };
    /// The value of `SPENT` at which every phase that has a budget fails.
    static DEADLINE: Cell<u64> = const { Cell::new(u64::MAX) };
    static IN_PHASE: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn raw() -> *mut c_void {
    CONTEXT.with(|context| context.0)
}

/// Whether the current phase has used up its budget, after which no call into isl is started.
pub(crate) fn is_spent() -> bool {
    polly_isl_is_spent()
}

fn pending_error() -> Option<Error> {
    if is_spent() {
        return Some(Error::OverBudget);
    }
    // SAFETY: the context is live, and its message is null or a static string.
    unsafe {
        match isl_ctx_last_error(raw()) {
            ERROR_NONE => None,
            _ => {
                let message = isl_ctx_last_error_msg(raw());
                let text = if message.is_null() { c"unknown error" } else { CStr::from_ptr(message) };
                Some(Error::Failed(text.to_string_lossy().into_owned()))
            }
        }
    }
}

pub(crate) fn last_error() -> Error {
    pending_error().unwrap_or_else(|| Error::Failed("an object from a failed phase was used".into()))
}

/// Lifts the limit when a phase ends, by a panic too.
struct Phase {
    work: i64,
}

impl Drop for Phase {
    fn drop(&mut self) {
        IN_PHASE.set(false);
        SPENT.set(SPENT.get().saturating_add(self.work.abs_diff(polly_isl_swap_meter(UNLIMITED).work)));
        // SAFETY: the context is live.
        unsafe { isl_ctx_reset_error(raw()) }
    }
}

/// Runs `phase` with at most `operations` isl operations (0 for no limit). If anything in it failed, that
/// failure replaces its result. A phase inside another one spends the outer budget.
pub fn with_budget<T, E: From<Error>>(operations: u64, phase: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let _outermost = (!IN_PHASE.replace(true)).then(|| {
        let work = i64::try_from(operations.saturating_mul(WORK_PER_OPERATION)).ok().filter(|&work| work > 0);
        let allowed = DEADLINE.get().saturating_sub(SPENT.get());
        let work = work.map_or(i64::MAX, |work| work.min(allowed.try_into().unwrap_or(i64::MAX)));
        let operations = i64::try_from(operations).ok().filter(|&operations| operations > 0).unwrap_or(i64::MAX);
        polly_isl_swap_meter(Meter { work, operations });
        // SAFETY: the context is live.
        unsafe { isl_ctx_reset_error(raw()) };
        Phase { work }
    });
    let result = phase();
    pending_error().map_or(result, |error| Err(error.into()))
}

/// While it lives, all phases together may take only so much. A phase without a budget is exempt.
pub struct Allowance {
    outer: u64,
}

impl Allowance {
    /// 0 is no limit.
    pub fn new(operations: u64) -> Allowance {
        let work = if operations == 0 { u64::MAX } else { operations.saturating_mul(WORK_PER_OPERATION) };
        Allowance { outer: DEADLINE.replace(SPENT.get().saturating_add(work).min(DEADLINE.get())) }
    }

    /// Whether the allowances of this thread are used up, so that any phase with a budget would fail.
    pub fn is_spent() -> bool {
        SPENT.get() >= DEADLINE.get()
    }

    /// Counts work that is not isl's.
    pub fn charge(operations: u64) {
        SPENT.set(SPENT.get().saturating_add(operations.saturating_mul(WORK_PER_OPERATION)));
    }

    /// Takes back a part of what has been counted.
    pub fn refund(operations: u64) {
        SPENT.set(SPENT.get().saturating_sub(operations.saturating_mul(WORK_PER_OPERATION)));
    }

    /// What this thread has been charged so far.
    pub fn used() -> u64 {
        spent()
    }

    /// Runs `work` on an allowance of its own, so that it takes nothing from the work around it.
    pub fn aside<T>(operations: u64, work: impl FnOnce() -> T) -> T {
        let (_restored, spent) = (Allowance { outer: DEADLINE.replace(u64::MAX) }, SPENT.get());
        let _own = Allowance::new(operations);
        (work(), SPENT.set(spent)).0
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        DEADLINE.set(self.outer);
    }
}

/// The arithmetic of this thread's finished phases, in operations of a budget.
pub fn spent() -> u64 {
    SPENT.get() / WORK_PER_OPERATION
}

/// The version of the isl that was linked.
pub fn version() -> String {
    // SAFETY: isl returns a static string.
    unsafe { CStr::from_ptr(isl_version()) }.to_string_lossy().trim().to_owned()
}
