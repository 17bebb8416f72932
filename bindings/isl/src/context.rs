//! The per-thread isl context, its errors and its operation counter.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};

/// Why isl gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the budget of isl operations ran out")]
    OverBudget,
    #[error("a number does not fit in 64 bits")]
    TooLarge,
    #[error("isl failed: {0}")]
    Failed(String),
}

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

    pub fn is_spent() -> bool {
        SPENT.get() >= DEADLINE.get()
    }

    /// Counts work that is not isl's.
    pub fn charge(operations: u64) {
        SPENT.set(SPENT.get().saturating_add(operations.saturating_mul(WORK_PER_OPERATION)));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Set;

    fn hard_question() -> Result<bool> {
        let set = Set::parse("[n] -> { [i, j] : 0 <= i < n and i <= 3j <= n and (i + j) % 5 = 2 }");
        set.lexmin().subtract(&set).is_empty()
    }

    #[test]
    fn every_budget_gives_the_answer_or_says_that_it_ran_out() {
        let answers: Vec<_> = (1..200).map(|step| with_budget(step * step, hard_question)).collect();
        assert!(answers.iter().all(|answer| matches!(answer, Ok(true) | Err(Error::OverBudget))), "{answers:?}");
        assert_eq!(answers.first(), Some(&Err(Error::OverBudget)));
        assert_eq!(answers.last(), Some(&Ok(true)));
    }

    #[test]
    fn arithmetic_is_right_on_both_sides_of_a_word() {
        use crate::PwAff;
        let edges =
            [0, 1, 6, (1 << 31) - 1, 1 << 31, 1 << 32, 3 << 40, (1 << 62) + 1, (1 << 63) - 1, 1 << 63, (1 << 63) + 2];
        let numbers = || edges.into_iter().flat_map(|edge: i128| [edge, -edge]);
        let value = |function: PwAff| function.max_val().to_bound().unwrap().unwrap();
        for (a, b) in numbers().flat_map(|a| numbers().map(move |b| (a, b))) {
            let (x, y) = (PwAff::constant(0, a), PwAff::constant(0, b));
            assert_eq!([value(x.add(&y)), value(x.sub(&y)), value(x.scale(b))], [a + b, a - b, a * b]);
            assert!(b <= 0 || value(x.scale(b).floor_div(b)) == a && value(x.floor_div(b)) == a.div_euclid(b));
        }
    }

    #[test]
    fn arithmetic_is_right_beyond_two_words() {
        use crate::PwAff;
        let edges = [3, 1 << 31, (1 << 63) + 2, 3 << 64, (5 << 96) + 1, i128::MAX];
        for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| [(a, b), (-a, b)])).flatten() {
            let (x, y) = (PwAff::constant(0, a), PwAff::constant(0, b));
            for same in [x.scale(b).scale(b).floor_div(b).floor_div(b), x.add(&y).add(&y).sub(&y.scale(2))] {
                assert_eq!(same.max_val().to_bound(), Ok(Some(a)), "{a} {b}");
            }
        }
    }

    #[test]
    fn coalescing_keeps_the_points() {
        // isl 0.25 gives more points than these.
        let set = Set::parse("{ [a] : 0 <= a <= 201; [a] : 0 <= a <= 457 and a % 256 <= 200 }");
        let expected = Set::parse("{ [a] : 0 <= a <= 201 or 256 <= a <= 456 }");
        let tidied = set.coalesce();
        assert_eq!(
            [tidied.subtract(&expected).is_empty(), expected.subtract(&tidied).is_empty()],
            [Ok(true), Ok(true)]
        );
    }

    #[test]
    fn a_facet_stays_as_it_is_around_an_empty_set() {
        unsafe extern "C" {
            fn isl_set_wrap_facet(set: *mut c_void, facet: *mut c_void, ridge: *mut c_void) -> *mut c_void;
        }
        // Two small numbers each, all zero: only the tag is set.
        let [mut facet, mut ridge] = [[1_u64; 2]; 2];
        let (facet, ridge, empty) = (facet.as_mut_ptr().cast(), ridge.as_mut_ptr().cast(), Set::empty(1));
        // SAFETY: the set is lent, and the rows have its width.
        assert_eq!(unsafe { isl_set_wrap_facet(empty.0, facet, ridge) }, facet);
    }

    #[test]
    fn basis_reduction_is_not_cut_short() {
        unsafe extern "C" {
            fn isl_set_copy(set: *mut c_void) -> *mut c_void;
            fn isl_set_simple_hull(set: *mut c_void) -> *mut c_void;
            fn isl_basic_set_reduced_basis(piece: *mut c_void) -> *mut c_void;
            fn isl_mat_free(matrix: *mut c_void) -> *mut c_void;
            fn isl_basic_set_free(piece: *mut c_void) -> *mut c_void;
        }
        // It holds the origin, so that no pivot comes before the reduction.
        let slab = Set::parse("{ [i, j, k] : -9 <= i, j, k <= 900 and -5 <= 97i - 89j + 13k <= 50 }");
        // SAFETY: the piece is made from a copy of the set, and is lent until it is freed.
        unsafe {
            let piece = isl_set_simple_hull(isl_set_copy(slab.0));
            // Beyond the grace of meter.c, where any other pivot fails.
            polly_isl_swap_meter(Meter { operations: -50_000, ..UNLIMITED });
            isl_mat_free(isl_basic_set_reduced_basis(piece));
            assert!(polly_isl_swap_meter(UNLIMITED).work < UNLIMITED.work);
            isl_basic_set_free(piece);
        }
        assert_eq!(pending_error(), None);
    }

    #[test]
    fn explaining_costs_an_allowance_nothing() {
        let _allowance = Allowance::new(2000);
        let answers = Allowance::aside(0, || (0..100).map(|_| with_budget(100_000, hard_question)).collect::<Vec<_>>());
        assert_eq!((&answers[99], Allowance::is_spent()), (&Ok(true), false));
    }

    #[test]
    fn phases_share_an_allowance() {
        let allowance = Allowance::new(2000);
        let answers: Vec<_> = (0..100).map(|_| with_budget(100_000, hard_question)).collect();
        assert_eq!((&answers[0], &answers[99]), (&Ok(true), &Err(Error::OverBudget)));
        drop(allowance);
        assert_eq!(with_budget(100_000, hard_question), Ok(true));
    }

    #[test]
    fn a_failure_that_nobody_asked_about_fails_the_phase() {
        let result = with_budget(0, || Ok::<_, Error>(Set::universe(1).intersect(&Set::universe(2))));
        assert!(matches!(result, Err(Error::Failed(_))));
        assert_eq!(with_budget(0, hard_question), Ok(true));
    }
}
