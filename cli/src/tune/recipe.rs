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

/// An interchange, then a tiling, then a last step. Loops go by their depth in the source, from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    /// From the outside in.
    pub order: Vec<usize>,
    /// By loop, so that a size follows its loop to a new position. 1 is no tiling.
    pub tiles: Vec<u32>,
    pub last: Last,
}

/// Where there are no sizes, the plugin chooses them for the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Last {
    /// 1 is no jam.
    Jam(u32),
    Lanes(Option<u32>),
    /// Its rows and columns.
    Block(Option<[u32; 2]>),
    /// A block, and the rows, columns and depths of its stages.
    Staged(Option<[u32; 2]>, Option<[u32; 3]>),
}

fn with_sizes(name: &str, sizes: Option<impl IntoIterator<Item = u32>>) -> String {
    sizes.map_or(name.to_owned(), |sizes| format!("{name}({})", sizes.into_iter().join(",")))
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
        match self.last {
            Last::Jam(1) => {}
            Last::Jam(count) => steps.push(format!("jam({count})")),
            Last::Lanes(width) => steps.push(with_sizes("lanes", width.map(Some))),
            Last::Block(cells) => steps.push(with_sizes("block", cells)),
            Last::Staged(cells, tiles) => steps.extend([with_sizes("block", cells), with_sizes("stage", tiles)]),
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
        let recipe = Recipe { order: vec![2, 0, 1], tiles: vec![8, 1, 64], last: Last::Jam(4) };
        let book = Book::from([("a.c:3".to_owned(), recipe)]);
        assert_eq!(file_text(&book), "polly-recipes 2\na.c:3: interchange(3,1,2) tile(64,8) jam(4)\n");
        assert!(Recipe { order: vec![0, 1], tiles: vec![1, 1], last: Last::Jam(1) }.steps().is_empty());
    }
}
