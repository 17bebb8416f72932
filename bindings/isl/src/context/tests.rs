//! Failed objects, budgets and the repairs to isl.

use super::*;
use crate::handles::{PwAff, Set};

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
    assert_eq!([tidied.subtract(&expected).is_empty(), expected.subtract(&tidied).is_empty()], [Ok(true), Ok(true)]);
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
