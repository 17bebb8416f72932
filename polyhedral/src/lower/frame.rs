//! Turns what a routine needs from outside into its parameters.
//!
//! ```text
//! a + 8 * lda * (6 * c3 + c5) + 8 * (256 * c1 + c7)    =>    a0 + a1 * c0 + 8 * c2
//! ```
//!
//! What is left names nothing of the region, so nests that differ only in their sizes and pointers share the routine.

use crate::model::Op;
use crate::program::{Address, Argument, Base, Expr};
use indexmap::IndexSet;

pub(super) struct Frame {
    /// The depths of the routine's own loops. Their places here are their new depths.
    loops: IndexSet<usize>,
    pub arguments: IndexSet<Argument>,
}

impl Frame {
    pub fn new(loops: impl IntoIterator<Item = usize>) -> Frame {
        Frame { loops: loops.into_iter().collect(), arguments: IndexSet::new() }
    }

    pub fn depth(&self, outside: usize) -> usize {
        self.loops.get_index_of(&outside).expect("the loop is in the routine")
    }

    fn is_inside(&self, leaf: &Expr) -> bool {
        matches!(leaf, Expr::Loop(depth) if self.loops.contains(depth))
    }

    pub fn integer(&mut self, expr: &Expr) -> Expr {
        if !expr.leaves().into_iter().any(|leaf| self.is_inside(leaf)) {
            return match expr.simplified() {
                constant @ Expr::Const(_) => constant,
                value => Expr::Argument(self.arguments.insert_full(Argument::Integer(value)).0),
            };
        }
        let (fixed, varying) = self.split(expr);
        varying.with(Op::Add, &self.integer(&fixed))
    }

    /// The part of `expr` that the caller can compute, as it is, and the rest in the routine's terms.
    fn split(&mut self, expr: &Expr) -> (Expr, Expr) {
        let Some((fixed, terms)) = expr.split(&|leaf| self.is_inside(leaf)) else {
            return (Expr::Const(0), self.product(expr));
        };
        let term = |(part, factor): &(Expr, Expr)| self.integer(factor).with(Op::Mul, &self.product(part));
        (fixed, Expr::sum(terms.iter().map(term)))
    }

    fn product(&mut self, part: &Expr) -> Expr {
        match part {
            Expr::Loop(depth) if self.is_inside(part) => Expr::Loop(self.depth(*depth)),
            Expr::Binary(Op::Mul, a, b) => self.product(a).with(Op::Mul, &self.product(b)),
            Expr::Binary(op, a, b) => self.integer(a).with(*op, &self.integer(b)),
            Expr::Select(test, a, b) => self.integer(test).select(&self.integer(a), &self.integer(b)),
            fixed => self.integer(fixed),
        }
    }

    pub fn address(&mut self, address: &Address) -> Address {
        let (fixed, varying) = self.split(address.row.as_ref().unwrap_or(&address.offset));
        // Neighbours share a pointer.
        let distance = |(at, known): (usize, &Argument)| match known {
            Argument::Pointer(known) if known.base == address.base => {
                match fixed.with(Op::Sub, &known.offset).simplified() {
                    Expr::Const(distance @ -4096..=4096) => Some((at, distance)),
                    _ => None,
                }
            }
            _ => None,
        };
        let near = self.arguments.iter().enumerate().find_map(distance);
        let own = Argument::Pointer(Address { base: address.base, row: None, offset: fixed });
        let (at, distance) = near.unwrap_or_else(|| (self.arguments.insert_full(own).0, 0));
        let (base, first) = (Base::Argument(at), varying.offset(distance));
        match address.row {
            Some(_) => Address { base, row: Some(first), offset: self.integer(&address.offset) },
            None => Address { base, row: None, offset: first },
        }
    }
}
