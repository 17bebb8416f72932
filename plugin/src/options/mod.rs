//! Parsing options, driven by one table.

mod isl;
mod spec;
mod table;
#[cfg(test)]
mod tests;

use polly_polyhedral::Options;

use spec::{bare_name, option_words};
pub use table::TABLE;

/// The environment variable for hosts that parse their command line before they load plugins.
pub const VARIABLE: &str = "POLLY_RS_OPTIONS";

/// Applies options written as on a command line.
pub fn apply_words(options: &mut Options, text: &str) -> Result<(), String> {
    let mut words = option_words(text.split_whitespace());
    while let Some(word) = words.next() {
        let name = bare_name(word);
        let option = TABLE
            .iter()
            .find(|option| option.name == name)
            .ok_or_else(|| format!("unknown option '-{}'", name.escape_debug()))?;
        option.apply_word(options, word, &mut words)?;
    }
    Ok(())
}
