//! The guard leaves out overflow checks where `Expr::range` gives bounds, so those must never be too narrow.

use polly_polyhedral::program::{Expr, Op};
use proptest::prelude::*;
use proptest::{collection::vec, sample::select};
use std::rc::Rc;

const COUNTERS: usize = 3;

fn integer() -> impl Strategy<Value = i64> {
    prop_oneof![6 => -9..=9i64, 2 => any::<i32>().prop_map(i64::from), 1 => select(vec![i64::MIN, 1 << 62, i64::MAX])]
}

fn expression() -> impl Strategy<Value = Expr> {
    use Op::*;
    let binary = |op, a, b| Expr::Binary(op, Rc::new(a), Rc::new(b));
    let leaf = prop_oneof![1 => integer().prop_map(Expr::Const), 3 => (0..COUNTERS).prop_map(Expr::Loop)];
    leaf.prop_recursive(4, 24, 3, move |inner| {
        let pair = |ops| (select(ops), inner.clone(), inner.clone()).prop_map(move |(op, a, b)| binary(op, a, b));
        let test = || pair(vec![Eq, Le, Lt]);
        prop_oneof![
            5 => pair(vec![Add, Sub, Mul, Min, Max]),
            2 => (select(vec![FloorDiv, FloorMod]), inner.clone(), 1..=9i64)
                .prop_map(move |(op, a, by)| binary(op, a, Expr::Const(by))),
            1 => (select(vec![And, Or]), test(), test()).prop_map(move |(op, a, b)| binary(op, a, b)),
            1 => (test(), inner.clone(), inner.clone())
                .prop_map(|(test, a, b)| Expr::Select(Rc::new(test), Rc::new(a), Rc::new(b))),
        ]
    })
}

/// `None` if any part overflows.
fn value(expr: &Expr, counters: &[i64]) -> Option<i64> {
    match expr {
        Expr::Const(constant) => Some(*constant),
        Expr::Loop(depth) => Some(counters[*depth]),
        Expr::Select(test, a, b) => {
            let (a, b) = (value(a, counters)?, value(b, counters)?);
            Some(if value(test, counters)? != 0 { a } else { b })
        }
        Expr::Binary(op, a, b) => {
            let (a, b) = (value(a, counters)?, value(b, counters)?);
            match op {
                Op::Add => a.checked_add(b),
                Op::Sub => a.checked_sub(b),
                Op::Mul => a.checked_mul(b),
                Op::FloorDiv => Some(a.div_euclid(b)),
                Op::FloorMod => Some(a.rem_euclid(b)),
                Op::Min => Some(a.min(b)),
                Op::Max => Some(a.max(b)),
                Op::Eq => Some((a == b).into()),
                Op::Le => Some((a <= b).into()),
                Op::Lt => Some((a < b).into()),
                Op::And => Some(a & b),
                Op::Or => Some(a | b),
            }
        }
        other => unreachable!("{other:?} is never generated"),
    }
}

/// For each counter: its least value, one in between, and its greatest.
fn samples() -> impl Strategy<Value = Vec<Vec<i64>>> {
    let sorted = |mut values: Vec<i64>| {
        values.sort_unstable();
        values
    };
    vec(vec(integer(), 3).prop_map(sorted), COUNTERS)
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn a_range_holds_every_value_and_rules_out_overflow(expr in expression(), samples in samples()) {
        let bounds = |leaf: &Expr| match leaf {
            Expr::Loop(depth) => (samples[*depth][0].into(), samples[*depth][2].into()),
            other => unreachable!("{other:?} is not a counter"),
        };
        let Some((low, high)) = expr.range(&bounds) else { return Ok(()) };
        for counters in itertools::Itertools::multi_cartesian_product(samples.iter().cloned()) {
            let found = value(&expr, &counters);
            prop_assert!(found.is_some_and(|found| (low..=high).contains(&found.into())), "{found:?} at {counters:?}");
        }
    }

    #[test]
    fn folding_keeps_the_value(expr in expression(), counters in vec(integer(), COUNTERS)) {
        if let Some(expected) = value(&expr, &counters) {
            prop_assert_eq!(value(&expr.at(&[]), &counters), Some(expected));
        }
    }
}
