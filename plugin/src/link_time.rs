//! Carries a compile's options to the linker, to which no driver passes them.
//!
//! They travel as an attribute of each function, so a directory that was compiled with `-polly=0` stays as it is.

use polly_llvm::Function;
use polly_polyhedral::Options;

const ATTRIBUTE: &str = "polly.options";

pub fn record(function: Function, options: &Options) {
    // Files and printers have had their turn.
    let (recipes, jscop, prints) = Default::default();
    let options = Options { recipes, jscop, prints, ..options.clone() };
    let text = serde_json::to_string(&options).expect("options are plain data");
    function.add_attribute(&format!("{ATTRIBUTE}={text}"));
}

/// The linker's own options win, if they switch us on or off.
pub fn options(function: Function, of_linker: &Options) -> Option<Options> {
    if of_linker.is_switched {
        return of_linker.enabled.then(|| of_linker.clone());
    }
    serde_json::from_str(&function.string_attribute(ATTRIBUTE)?).ok()
}
