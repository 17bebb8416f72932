//! A file of recipes.

use super::parse;
use super::recipe::Recipe;

/// The recipes of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Book {
    pub(super) path: String,
    pub(super) recipes: Vec<Recipe>,
}

impl Book {
    /// The error is one line, which starts with the file's name.
    pub fn read(path: &str) -> Result<Book, String> {
        let bytes = std::fs::read(path).map_err(|error| format!("{path}: cannot read the recipes: {error}"))?;
        let recipes = parse::parse(&String::from_utf8_lossy(&bytes))
            .map_err(|error| format!("{path}:{}: {}", error.line, error.cause))?;
        Ok(Book { path: path.to_owned(), recipes })
    }
}
