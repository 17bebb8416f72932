//! Offsets as polynomials, modulo the width of their type.

use super::graph::{NodeId, wrap};
use itertools::Itertools;
use num_integer::gcd;
use polly_llvm::Type;
use std::collections::BTreeMap;

const MAX_TERMS: usize = 12;
const MAX_DEGREE: usize = 3;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Sum {
    pub ty: Type,
    /// Each sorted list of factors with its coefficient, which is not zero. The empty list holds the constant.
    pub terms: BTreeMap<Vec<NodeId>, i64>,
}

impl Sum {
    pub fn new(ty: Type, terms: impl IntoIterator<Item = (Vec<NodeId>, i64)>) -> Sum {
        let mut merged = BTreeMap::new();
        for (factors, coefficient) in terms {
            let total: &mut i64 = merged.entry(factors).or_default();
            *total = wrap(total.wrapping_add(coefficient), ty);
        }
        merged.retain(|_, coefficient| *coefficient != 0);
        Sum { ty, terms: merged }
    }

    pub fn constant(ty: Type, value: i64) -> Sum {
        Sum::new(ty, [(vec![], value)])
    }

    pub fn atom(ty: Type, node: NodeId) -> Sum {
        Sum::new(ty, [(vec![node], 1)])
    }

    pub fn plus(&self, other: &Sum) -> Sum {
        Sum::new(self.ty, self.terms.clone().into_iter().chain(other.terms.clone()))
    }

    pub fn minus(&self, other: &Sum) -> Sum {
        self.plus(&other.scaled(-1))
    }

    pub fn scaled(&self, by: i64) -> Sum {
        Sum::new(self.ty, self.terms.iter().map(|(factors, value)| (factors.clone(), value.wrapping_mul(by))))
    }

    pub fn times(&self, other: &Sum) -> Sum {
        let pairs = self.terms.iter().cartesian_product(&other.terms);
        let product = |a: &[NodeId], b: &[NodeId]| a.iter().merge(b).copied().collect();
        Sum::new(self.ty, pairs.map(|((a, x), (b, y))| (product(a, b), x.wrapping_mul(*y))))
    }

    pub fn is_small(&self) -> bool {
        self.terms.len() <= MAX_TERMS && self.terms.keys().all(|factors| factors.len() <= MAX_DEGREE)
    }

    /// The terms that vary, and the constant.
    pub fn split(&self) -> (Sum, i64) {
        let mut varying = self.clone();
        let constant = varying.terms.remove(&[][..]).unwrap_or(0);
        (varying, constant)
    }

    /// The sum without the common divisor of its coefficients, and that divisor, which is negative if they all are.
    pub fn primitive(&self) -> (Sum, i64) {
        let divisor = self.terms.values().map(|value| value.unsigned_abs()).fold(0, gcd).max(1) as i64;
        let divisor = if self.terms.values().all(|&value| value < 0) { divisor.wrapping_neg() } else { divisor };
        let terms = self.terms.iter().map(|(factors, value)| (factors.clone(), value.wrapping_div(divisor)));
        (Sum::new(self.ty, terms), divisor)
    }
}
