//! One option: what it accepts, and how its value is checked and stored.

use polly_llvm::HostStorage;
use polly_polyhedral::Options;
use std::ffi::OsString;

/// The largest tile size. It keeps products of sizes far from overflow.
pub(super) const MAX_SIZE: u32 = 1 << 20;

/// What an option accepts, and where the value goes. `None` is for options without effect.
pub enum Kind {
    Switch(Option<fn(&mut Options, bool)>),
    /// A number from 0.
    Count(Option<fn(&mut Options, u64)>),
    /// A number from 1.
    Size(Option<fn(&mut Options, u32)>),
    Sizes(Option<fn(&mut Options, Vec<u32>)>),
    Path(fn(&mut Options, String)),
    /// Comma-separated words, which add to those of earlier uses. The setter's error says what it expected.
    Words(fn(&mut Options, &str) -> Result<(), String>),
    /// These two have no effect.
    Integer,
    Text,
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
        let invalid = |expected: String| format!("invalid value '{}', expected {expected}", value.escape_debug());
        let stored = match self.kind {
            Kind::Words(add) => return value.split(',').try_for_each(|word| add(options, word)).map_err(invalid),
            Kind::Integer => value.parse::<i64>().ok().map(drop),
            Kind::Text => Some(()),
            Kind::Switch(set) => store(options, set, switch(value)),
            Kind::Count(set) => store(options, set, value.parse().ok()),
            Kind::Size(set) => store(options, set, size(value)),
            Kind::Sizes(set) => store(options, set, value.split(',').map(size).collect()),
            Kind::Path(set) => store(options, Some(set), (!value.is_empty()).then(|| value.to_owned())),
            Kind::Choice(words, set) => store(options, set, words.iter().copied().find(|&word| word == value)),
        };
        stored.ok_or_else(|| invalid(self.expected()))
    }

    /// Takes over what the host's option of this name was given. If its `value` could not be read, the host's
    /// `arguments` are searched.
    pub fn adopt(
        &self,
        options: &mut Options,
        value: &str,
        arguments: impl Iterator<Item = OsString>,
    ) -> Result<(), String> {
        if self.host != HostStorage::Unread {
            return self.apply(options, value).map_err(|message| self.blame(&message));
        }
        let arguments = arguments.map(|argument| argument.to_string_lossy().into_owned()).collect::<Vec<_>>();
        let mut words = option_words(arguments.iter().map(String::as_str));
        while let Some(word) = words.next() {
            if bare_name(word) == self.name {
                self.apply_word(options, word, &mut words)?;
            }
        }
        Ok(())
    }

    /// Applies `-name=value`, or `-name` with the next word.
    pub(super) fn apply_word<'a>(
        &self,
        options: &mut Options,
        word: &'a str,
        rest: &mut impl Iterator<Item = &'a str>,
    ) -> Result<(), String> {
        let value = word.split_once('=').map(|(_, value)| value);
        let value = value.or_else(|| if matches!(self.kind, Kind::Switch(_)) { None } else { rest.next() });
        self.apply(options, value.unwrap_or_default()).map_err(|message| self.blame(&message))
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
            Kind::Integer => "an integer".to_owned(),
            Kind::Words(_) | Kind::Text => "text".to_owned(),
            Kind::Path(_) => "the name of a file".to_owned(),
            Kind::Choice(words, _) => format!("one of {}", words.join(", ")),
        }
    }

    /// The placeholder in `--help`; empty for a switch.
    pub fn value_name(&self) -> &'static str {
        match self.kind {
            Kind::Switch(_) => "",
            Kind::Count(_) | Kind::Size(_) | Kind::Integer => "n",
            Kind::Words(_) => "text,...",
            Kind::Text => "text",
            Kind::Sizes(_) => "n,...",
            Kind::Path(_) => "file",
            Kind::Choice(..) => "word",
        }
    }

    pub(super) fn has_effect(&self) -> bool {
        use Kind::*;
        !matches!(self.kind, Switch(None) | Count(None) | Size(None) | Sizes(None) | Choice(_, None) | Integer | Text)
    }

    /// The line in `--help`.
    pub fn summary(&self) -> String {
        let words =
            if let Kind::Choice(words, _) = self.kind { format!(": {}", words.join(", ")) } else { String::new() };
        format!("{}{words}{}", self.help, if self.has_effect() { "" } else { " (no effect)" })
    }
}

/// Without what compilers and linkers put before an option for LLVM, so that their flags can be pasted.
pub(super) fn option_words<'a>(words: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let prefixes = ["-mllvm=", "--mllvm=", "-plugin-opt=", "--plugin-opt="];
    let bare = move |word: &'a str| prefixes.iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(word);
    words.filter(|word| !matches!(*word, "-mllvm" | "--mllvm")).map(bare)
}

pub(super) fn bare_name(word: &str) -> &str {
    let name = word.split_once('=').map_or(word, |(name, _)| name);
    name.strip_prefix("--").or(name.strip_prefix('-')).unwrap_or(name)
}
