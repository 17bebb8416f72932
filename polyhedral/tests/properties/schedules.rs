//! The checker against brute force, and the scheduler against both.

use crate::nests::{self, Nest};
use polly_polyhedral::check::{self, Proved};
use polly_polyhedral::model::Scop;
use polly_polyhedral::schedule::{Row, Tree};
use polly_polyhedral::search::Variant;
use polly_polyhedral::{Options, Target};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use std::cell::Cell;

const SIZE: i64 = 5;

/// One loop of a new order: a source counter, and whether it runs backwards.
type Direction = (usize, bool);

fn reordered_nest() -> impl Strategy<Value = (Nest, Vec<Direction>)> {
    (2..=3usize).prop_flat_map(|depth| {
        let permutation = Just(Vec::from_iter(0..depth)).prop_shuffle();
        let order = (permutation, vec(prop::bool::weighted(0.3), depth));
        (nests::perfect(depth), order.prop_map(|(counters, reversed)| counters.into_iter().zip(reversed).collect()))
    })
}

/// `body` inside one loop for each of `order`, outermost first.
fn wrap(scop: &Scop, body: Tree, order: &[Direction], tile: i64) -> Tree {
    order.iter().rev().fold(body, |body, &(counter, is_reversed)| {
        let mut row = Row::new(order.len(), Some(counter));
        row.coefficients[counter] = if is_reversed { -1 } else { 1 };
        body.inside(scop.statements.iter().map(|statement| (statement.id, row.clone())).collect(), tile)
    })
}

fn reordered(scop: &Scop, order: &[Direction]) -> Tree {
    wrap(scop, Tree::sequence(scop.statements.iter().map(|statement| Tree::Leaf(statement.id))), order, 1)
}

fn is_legal(nest: &Nest, scop: &Scop, tree: &Tree) -> bool {
    nest.run(tree, SIZE) == nest.run(&Tree::source(scop), SIZE)
}

fn is_accepted(scop: &Scop, tree: &Tree) -> bool {
    check::violation(scop, tree).unwrap().is_none()
}

#[test]
fn the_checker_accepts_exactly_the_legal_permutations_and_reversals() {
    let (accepted, refused) = (Cell::new(0), Cell::new(0));
    let outcome = TestRunner::new(crate::seeded(300)).run(&reordered_nest(), |(nest, order)| {
        let scop = nest.scop(Some(SIZE));
        let tree = reordered(&scop, &order);
        let verdict = is_accepted(&scop, &tree);
        prop_assert_eq!(verdict, is_legal(&nest, &scop, &tree));
        let count = if verdict { &accepted } else { &refused };
        count.set(count.get() + 1);
        Ok(())
    });
    outcome.unwrap();
    assert!(accepted.get() >= 30 && refused.get() >= 30, "{accepted:?} accepted, {refused:?} refused");
}

proptest! {
    #![proptest_config(crate::seeded(150))]

    #[test]
    fn the_checker_accepts_no_illegal_tiling((nest, order) in reordered_nest(), tile in 2..=3i64) {
        let scop = nest.scop(None);
        let tree = wrap(&scop, reordered(&scop, &order), &order, tile);
        prop_assert!(!is_accepted(&scop, &tree) || is_legal(&nest, &scop, &tree));
    }

    #[test]
    fn every_proposal_is_accepted_and_legal(nest in nests::imperfect(), tile in prop::option::of(2..=3u32)) {
        let scop = nest.scop(None);
        let options = Options { default_tile_size: tile, ..Options::default() };
        let variant = Variant::new(Proved::new(&scop).unwrap(), Target::default(), &options).unwrap();
        let tree = variant.propose(&options).unwrap();
        prop_assert!(is_accepted(&scop, &tree), "{tree:?}");
        prop_assert!(is_legal(&nest, &scop, &tree), "{tree:?}");
    }
}
