//! Recipes: a text file that names loops and says how to transform them. They become loop metadata, and nothing else.

mod apply;
mod book;
mod chain;
mod held;
mod names;
mod parse;
mod recipe;
mod select;
#[cfg(test)]
mod tests;

pub use apply::attach;
pub use book::Book;
pub use held::Ledger;
