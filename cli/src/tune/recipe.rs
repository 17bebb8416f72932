//! The points of the search space, and their text.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;

pub const HEADER: &str = "polly-recipes 2\n";

/// Recipes by the name of their nest. The other nests are left to `-polly`, so the empty book is the baseline.
pub type Book = BTreeMap<String, Recipe>;

pub fn lines(book: &Book) -> impl Iterator<Item = String> {
    book.iter().map(|(nest, recipe)| format!("{nest}: {recipe}"))
}

pub fn file_text(book: &Book) -> String {
    lines(book).fold(HEADER.to_owned(), |text, line| text + &line + "\n")
}

/// An interchange, then a tiling, then a jam. Loops go by their depth in the source, from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    /// From the outside in.
    pub order: Vec<usize>,
    /// By loop, so that a size follows its loop to a new position. 1 is no tiling.
    pub tiles: Vec<u32>,
    /// 1 is no jam.
    pub jam: u32,
}

impl Recipe {
    /// Leaves out the steps that would do nothing, which the plugin refuses.
    pub fn steps(&self) -> Vec<String> {
        let mut steps = Vec::new();
        if !self.order.is_sorted() {
            steps.push(format!("interchange({})", self.order.iter().map(|each| each + 1).join(",")));
        }
        if let Some(last) = self.order.iter().rposition(|&each| self.tiles[each] > 1) {
            steps.push(format!("tile({})", self.order[..=last].iter().map(|&each| self.tiles[each]).join(",")));
        }
        if self.jam > 1 {
            steps.push(format!("jam({})", self.jam));
        }
        steps
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.steps().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_follow_their_loops() {
        let recipe = Recipe { order: vec![2, 0, 1], tiles: vec![8, 1, 64], jam: 4 };
        let book = Book::from([("a.c:3".to_owned(), recipe)]);
        assert_eq!(file_text(&book), "polly-recipes 2\na.c:3: interchange(3,1,2) tile(64,8) jam(4)\n");
        assert!(Recipe { order: vec![0, 1], tiles: vec![1, 1], jam: 1 }.steps().is_empty());
    }
}
