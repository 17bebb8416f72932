//! A file of recipes.

use polly_llvm::{Function, Location, Remark, RemarkKind};

use super::parse;
use super::recipe::{Naming, Recipe};

/// The recipes of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Book {
    pub(super) path: String,
    pub(super) naming: Naming,
    pub(super) recipes: Vec<Recipe>,
}

impl Book {
    /// The error is one line, which starts with the file's name.
    pub fn read(path: &str) -> Result<Book, String> {
        let bytes = std::fs::read(path).map_err(|error| format!("{path}: cannot read the recipes: {error}"))?;
        let (naming, recipes) = parse::parse(&String::from_utf8_lossy(&bytes))
            .map_err(|error| format!("{path}:{}: {}", error.line, error.cause))?;
        Ok(Book { path: path.to_owned(), naming, recipes })
    }

    /// As messages call one of its recipes.
    pub(super) fn title(&self, recipe: &Recipe) -> String {
        format!("recipe '{}' ({}:{})", recipe.selector, self.path, recipe.line)
    }

    pub(super) fn warn(&self, recipe: &Recipe, function: Function, location: Option<Location>, reason: &str) {
        let message = format!("{} not applied: {reason}", self.title(recipe));
        function.emit(&Remark { kind: RemarkKind::Failure, pass: "polly", name: "BadRecipe", location, message });
    }
}
