//! Reading the file of `-polly-recipes`, and the places where its recipes enter the pipelines.

use std::cell::RefCell;
use std::rc::Rc;

use once_cell::sync::OnceCell;
use polly_llvm::{Analyses, Function, Level, PassBuilder, Position, exit_with_error};
use polly_polyhedral::Options;
use polly_transforms::recipes::{self, Book, Ledger};

/// The passes that carry requests out.
const CONSUMERS: [&str; 2] = ["polly", "polly-loop-transform"];

/// Reads the file once, however many pass builders the host makes. A bad file stops the host.
fn book(options: &Options) -> Option<&'static Book> {
    static BOOK: OnceCell<Book> = OnceCell::new();
    let path = options.recipes.as_ref()?;
    let stop = |message| exit_with_error(&format!("polly-rs: error: {message}"));
    Some(BOOK.get_or_init(|| Book::read(path).unwrap_or_else(stop)))
}

/// Must precede the registration of the passes that carry requests out.
pub fn register(builder: PassBuilder, options: &Options) {
    let Some(book) = book(options).filter(|_| options.enabled) else { return };
    let ledger = Rc::new(RefCell::new(Ledger::default()));
    let filled = Rc::clone(&ledger);
    builder.add_pass(Position::Start, "polly-attach-recipes", move |function, analyses, _| {
        recipes::attach(book, function, analyses, &mut filled.borrow_mut())
    });
    builder.add_pass(Position::OptimizerEarly, "polly-release-recipes", move |function, analyses, _| {
        ledger.borrow_mut().release(book, function, analyses)
    });
}

/// Does both at once for a pass named in `-passes=`. Returns whether the function changed.
pub fn before(pass: &str, function: Function, analyses: Analyses, options: &Options, level: Level) -> bool {
    let Some(book) = book(options).filter(|_| level == Level::Explicit && CONSUMERS.contains(&pass)) else {
        return false;
    };
    let mut ledger = Ledger::default();
    let attached = recipes::attach(book, function, analyses, &mut ledger);
    ledger.simplify_raw(function.module(), analyses);
    ledger.release(book, function, analyses) || attached
}
