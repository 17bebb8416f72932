//! Small parts that the page's overview and its listings share.

use maud::{Markup, html};

use super::findings::Fate;

pub fn class(fate: Fate) -> &'static str {
    match fate {
        Fate::Note => "note",
        Fate::Kept => "kept",
        Fate::Missed => "missed",
        Fate::Optimized => "optimized",
        Fate::Failed => "failed",
    }
}

/// A message, with what it has in backquotes as code.
pub fn prose(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

pub fn counts(counts: impl Iterator<Item = (Fate, usize)>) -> Markup {
    html! { @for (fate, count) in counts { span.badge.(class(fate)) { (count) " " (fate.label()) } " " } }
}
