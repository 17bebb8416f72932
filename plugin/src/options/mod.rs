//! Parsing options, driven by one table.

mod table;
#[cfg(test)]
mod tests;

use polly_llvm::HostStorage;
use polly_polyhedral::Options;

pub use table::TABLE;

/// The environment variable for hosts that parse their command line before they load plugins.
pub const VARIABLE: &str = "POLLY_RS_OPTIONS";

/// The largest tile size. It keeps products of sizes far from overflow.
const MAX_SIZE: u32 = 1 << 20;

/// What an option accepts, and where the value goes. `None` is for options without effect.
pub enum Kind {
    Switch(Option<fn(&mut Options, bool)>),
    /// A number from 0.
    Count(Option<fn(&mut Options, u64)>),
    /// A number from 1.
    Size(Option<fn(&mut Options, u32)>),
    Sizes(Option<fn(&mut Options, Vec<u32>)>),
    Path(fn(&mut Options, String)),
    /// One of some words. The setter gets the word.
    Choice(&'static [&'static str], Option<fn(&mut Options, &'static str)>),
}

/// One row of the table.
pub struct Spec {
    /// Without the leading dash.
    pub name: &'static str,
    pub kind: Kind,
    /// How a built-in Polly stores its option of this name, for hosts that have parsed it before we are loaded.
    pub host: HostStorage,
    pub help: &'static str,
}

fn switch(value: &str) -> Option<bool> {
    match value {
        "" | "1" | "true" | "True" | "TRUE" => Some(true),
        "0" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

fn size(value: &str) -> Option<u32> {
    value.parse().ok().filter(|size| (1..=MAX_SIZE).contains(size))
}

fn store<T>(options: &mut Options, setter: Option<fn(&mut Options, T)>, value: Option<T>) -> Option<()> {
    value.map(|value| setter.map_or((), |set| set(options, value)))
}

impl Spec {
    /// Validates a value and stores it over any earlier one. The error names the value and what was expected.
    pub fn apply(&self, options: &mut Options, value: &str) -> Result<(), String> {
        let stored = match self.kind {
            Kind::Switch(set) => store(options, set, switch(value)),
            Kind::Count(set) => store(options, set, value.parse().ok()),
            Kind::Size(set) => store(options, set, size(value)),
            Kind::Sizes(set) => store(options, set, value.split(',').map(size).collect()),
            Kind::Path(set) => store(options, Some(set), (!value.is_empty()).then(|| value.to_owned())),
            Kind::Choice(words, set) => store(options, set, words.iter().copied().find(|&word| word == value)),
        };
        stored.ok_or_else(|| format!("invalid value '{}', expected {}", value.escape_debug(), self.expected()))
    }

    /// Puts the option's name before an error, in the words that LLVM's parser uses.
    pub fn blame(&self, message: &str) -> String {
        format!("for the --{} option: {message}", self.name)
    }

    fn expected(&self) -> String {
        match self.kind {
            Kind::Switch(_) => "0, 1, true or false".to_owned(),
            Kind::Count(_) => "an integer from 0".to_owned(),
            Kind::Size(_) => format!("an integer from 1 to {MAX_SIZE}"),
            Kind::Sizes(_) => format!("comma-separated integers from 1 to {MAX_SIZE}"),
            Kind::Path(_) => "the name of a file".to_owned(),
            Kind::Choice(words, _) => format!("one of {}", words.join(", ")),
        }
    }

    /// The placeholder in `--help`; empty for a switch.
    pub fn value_name(&self) -> &'static str {
        match self.kind {
            Kind::Switch(_) => "",
            Kind::Count(_) | Kind::Size(_) => "n",
            Kind::Sizes(_) => "n,...",
            Kind::Path(_) => "file",
            Kind::Choice(..) => "word",
        }
    }

    fn has_effect(&self) -> bool {
        use Kind::*;
        !matches!(self.kind, Switch(None) | Count(None) | Size(None) | Sizes(None) | Choice(_, None))
    }

    /// The line in `--help`.
    pub fn summary(&self) -> String {
        let words =
            if let Kind::Choice(words, _) = self.kind { format!(": {}", words.join(", ")) } else { String::new() };
        format!("{}{words}{}", self.help, if self.has_effect() { "" } else { " (no effect)" })
    }
}

/// Applies options written as on a command line. `-mllvm` is skipped, so that compiler flags can be pasted.
pub fn apply_words(options: &mut Options, text: &str) -> Result<(), String> {
    let mut words = text.split_whitespace().filter(|&word| word != "-mllvm");
    while let Some(word) = words.next() {
        let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let bare = name.strip_prefix("--").or(name.strip_prefix('-')).unwrap_or(name);
        let option =
            TABLE.iter().find(|option| option.name == bare).ok_or_else(|| format!("unknown option '{name}'"))?;
        let value = value.or_else(|| if matches!(option.kind, Kind::Switch(_)) { None } else { words.next() });
        option.apply(options, value.unwrap_or_default()).map_err(|message| option.blame(&message))?;
    }
    Ok(())
}
