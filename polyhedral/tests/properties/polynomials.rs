//! Polynomial arithmetic agrees with arithmetic on the values.

use polly_polyhedral::Polynomial;
use proptest::collection::vec;
use proptest::prelude::*;

const ATOMS: usize = 4;

fn polynomial(degree: usize) -> impl Strategy<Value = Polynomial<usize>> {
    vec((vec(0..ATOMS, 0..=degree), -8..=8i128), 0..5).prop_map(Polynomial::from_iter)
}

fn point() -> impl Strategy<Value = Vec<i128>> {
    vec(-20..=20i128, ATOMS)
}

fn value(polynomial: &Polynomial<usize>, point: &[i128]) -> i128 {
    polynomial.terms().map(|(atoms, factor)| factor * atoms.iter().map(|&atom| point[atom]).product::<i128>()).sum()
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn operations_commute_with_evaluation(a in polynomial(3), b in polynomial(3), k in -5..=5i128, at in point()) {
        let (x, y) = (value(&a, &at), value(&b, &at));
        prop_assert_eq!(value(&a.plus(&b), &at), x + y);
        prop_assert_eq!(value(&a.minus(&b), &at), x - y);
        prop_assert_eq!(value(&a.times(&b), &at), x * y);
        prop_assert_eq!(value(&a.scale(k), &at), x * k);
    }

    #[test]
    fn equal_polynomials_have_one_form(a in polynomial(2), b in polynomial(2), c in polynomial(2)) {
        prop_assert!(a.minus(&a).is_zero());
        prop_assert_eq!(a.times(&b), b.times(&a));
        prop_assert_eq!(a.times(&b.plus(&c)), a.times(&b).plus(&a.times(&c)));
    }

    #[test]
    fn substitution_composes(a in polynomial(3), parts in vec(polynomial(2), ATOMS), at in point()) {
        let composed = a.substitute(|atom| Some(parts[atom].clone())).unwrap();
        let inner: Vec<i128> = parts.iter().map(|part| value(part, &at)).collect();
        prop_assert_eq!(value(&composed, &at), value(&a, &inner));
    }

    #[test]
    fn affine_division_is_an_identity(multiple in polynomial(2), divisor in polynomial(2), rest in polynomial(3)) {
        let dividend = multiple.times(&divisor).plus(&rest);
        let (quotient, remainder) = dividend.divide_affinely(&divisor);
        prop_assert!(quotient.degree() <= 1);
        prop_assert_eq!(quotient.times(&divisor).plus(&remainder), dividend);
    }

    #[test]
    fn affine_division_recovers_a_subscript(row in vec(-8..=8i128, 3), bytes in 1..=8i128, padding in -3..=3i128) {
        let subscript = Polynomial::from_iter([(vec![], row[0]), (vec![0], row[1]), (vec![1], row[2])]);
        let stride = Polynomial::atom(2).plus(&Polynomial::constant(padding)).scale(bytes);
        prop_assert_eq!(subscript.times(&stride).divide_affinely(&stride), (subscript, Polynomial::default()));
    }
}
