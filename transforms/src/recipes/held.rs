//! Keeps recipes safe from LLVM until our passes run, and tells of those whose loops did not last.
//!
//! A *held* recipe is wrapped in an attribute that LLVM does not know, in a nest that it may neither unroll nor peel.
//! Nothing keeps it from deleting a loop, or from turning one into `memset`.

use indexmap::IndexMap;
use itertools::Itertools;
use polly_analysis::loop_metadata::{Attributes, attribute};
use polly_llvm::{Analyses, Context, Function, Location, Loop, Metadata, Module};

use super::book::Book;
use super::recipe::Recipe;
use crate::canonical;
use crate::loop_ids::set_attributes;

/// Its operands are the attributes that the loop gets on release.
const HELD: &str = "polly.recipe";
/// Its operands are the loop's key in the ledger.
const KEY: &str = "polly.recipe.key";
/// Says that the loop's `disable_nonforced` is ours.
const SHIELD: &str = "polly.shield";
const NO_HEURISTICS: &str = "disable_nonforced";

/// The loops of one module that have been given a recipe.
#[derive(Default)]
pub struct Ledger {
    /// By the recipe's line, and the loop's number among those that take the first step: a function's symbol, and
    /// the place. Overloads and inlined copies share an entry, as it is enough that one of them lasts.
    expected: IndexMap<[i64; 2], (String, Option<Location>)>,
}

impl Ledger {
    /// The attributes by which `of` holds `request`.
    pub(super) fn hold(&mut self, recipe: &Recipe, index: usize, of: Loop, request: &[Metadata]) -> [Metadata; 2] {
        let (function, key) = (of.header().function(), [recipe.line as i64, index as i64]);
        if !function.is_spare() {
            self.expected.entry(key).or_insert_with(|| (function.name(), of.location()));
        }
        let context = function.context();
        let key = key.map(|number| context.int(32).const_int(number).into());
        [attribute(context, HELD, request), attribute(context, KEY, &key)]
    }

    /// Gives a front end's output the clean-up that a default pipeline would, so that the loops it removes are missed.
    pub fn simplify_raw(&self, module: Module, analyses: Analyses) {
        for function in self.expected.values().map(|(symbol, _)| symbol).unique().filter_map(|own| module.function(own))
        {
            if !function.has_attribute("optnone") {
                canonical::prepare(function, analyses, true);
            }
        }
    }

    /// Turns the held recipes of a function, inlined ones included, into requests. Returns whether there were any.
    pub fn release(&mut self, book: &Book, function: Function, analyses: Analyses) -> bool {
        self.report_losses(book, function, analyses);
        let mut changed = false;
        for each in analyses.loops(function).all() {
            let old = Attributes::of(each);
            if old.has(HELD) || old.has(SHIELD) {
                let is_ours =
                    |name: &str| [HELD, KEY, SHIELD].contains(&name) || (name == NO_HEURISTICS && old.has(SHIELD));
                set_attributes(each, &old.filter(|name| !is_ours(name)).with(old.operands(HELD)));
                changed = true;
            }
        }
        changed
    }

    /// Looks through the whole module of `trigger`, before the first release.
    fn report_losses(&mut self, book: &Book, trigger: Function, analyses: Analyses) {
        if self.expected.is_empty() {
            return;
        }
        let module = trigger.module();
        let defined = module.functions().into_iter().filter(|function| !function.is_declaration());
        for key in defined.flat_map(|each| analyses.loops(each).all()).filter_map(|of| Attributes::of(of).integers(KEY))
        {
            self.expected.retain(|own, _| own[..] != key);
        }
        for ([line, _], (symbol, location)) in self.expected.drain(..) {
            let recipe = book.recipes.iter().find(|recipe| recipe.line as i64 == line).expect("the book is the same");
            let home = module.function(&symbol).filter(|home| !home.is_declaration()).unwrap_or(trigger);
            let reason = "LLVM has removed its loop, as it does with one that has no effect, never repeats, or only \
                          fills or copies memory";
            book.warn(recipe, home, location, reason);
        }
    }
}

/// `attributes` for a loop in a nest with a held recipe.
pub(super) fn shielded(attributes: Attributes, context: Context) -> Attributes {
    match attributes.has(NO_HEURISTICS) {
        true => attributes,
        false => attributes.with([NO_HEURISTICS, SHIELD].map(|name| attribute(context, name, &[]))),
    }
}
