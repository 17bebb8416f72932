//! Walks over graphs that are given by a function.

use indexmap::IndexSet;
use std::hash::Hash;

/// `start` and all that `next` leads to from there, breadth first.
pub fn reachable<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(
    start: impl IntoIterator<Item = T>,
    mut next: impl FnMut(T) -> I,
) -> IndexSet<T> {
    let mut found: IndexSet<T> = start.into_iter().collect();
    let mut visited = 0;
    while let Some(&node) = found.get_index(visited) {
        found.extend(next(node));
        visited += 1;
    }
    found
}
