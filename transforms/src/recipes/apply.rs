//! Putting recipes on loops.
//!
//! Positions mean the source's loops, so recipes are attached before LLVM changes any. Until our passes run, they
//! are *held*: wrapped in an attribute that LLVM does not know, in a nest that it may neither unroll nor peel.

use std::collections::HashSet;

use itertools::Itertools;
use polly_analysis::loop_metadata::{Attributes, Mode, Transformation, attribute};
use polly_llvm::{Analyses, Function, Location, Loop, Metadata, Remark, RemarkKind};

use super::book::Book;
use super::chain::{Chain, Levels};
use super::recipe::{Recipe, Selector, Step};
use super::select::{self, Names};
use crate::loop_ids::set_attributes;

/// On each function that has been given its recipes.
const VISITED: &str = "polly-recipes";
/// Its operands are the attributes that the loop gets on release.
const HELD: &str = "polly.recipe";
/// Says that the loop's `disable_nonforced` is ours.
const SHIELD: &str = "polly.shield";
const NO_HEURISTICS: &str = "disable_nonforced";

/// Attaches the recipes throughout the module of `trigger`, unless that has been done. Only the whole module tells
/// whether a line has no loop. With `hold`, the requests wait for [`release`].
pub fn attach(book: &Book, trigger: Function, analyses: Analyses, hold: bool) -> bool {
    if trigger.has_attribute(VISITED) {
        return false;
    }
    let defined = trigger.module().functions().into_iter().filter(|function| !function.is_declaration());
    let (visited, fresh): (Vec<_>, Vec<_>) = defined.partition(|function| function.has_attribute(VISITED));
    let functions = fresh.into_iter().map(|function| (function, Names::of(function))).collect_vec();
    let mut module = Attacher { book, analyses, hold, functions, taken: HashSet::new() };
    if visited.is_empty() {
        module.require_line_tables();
    }
    for recipe in &book.recipes {
        match &recipe.selector {
            Selector::Position { function, path } => module.by_position(recipe, function, path),
            // Functions that appear later are outlined from loops that have had their recipes.
            Selector::Line { .. } if !visited.is_empty() => {}
            Selector::Line { file, line } => module.by_line(recipe, file, *line),
        }
    }
    for (function, _) in module.functions {
        function.add_attribute(VISITED);
    }
    true
}

/// Turns the held recipes of a function, inlined ones included, into requests.
pub fn release(function: Function, analyses: Analyses) -> bool {
    let mut changed = false;
    for each in analyses.loops(function).all() {
        let old = Attributes::of(each);
        if old.has(HELD) || old.has(SHIELD) {
            let is_ours = |name: &str| name == HELD || name == SHIELD || (name == NO_HEURISTICS && old.has(SHIELD));
            set_attributes(each, &old.filter(|name| !is_ours(name)).with(held(&old)));
            changed = true;
        }
    }
    changed
}

fn held(attributes: &Attributes) -> Vec<Metadata> {
    let others = attributes.filter(|name| name != HELD);
    let wrappers = attributes.nodes().iter().filter(|node| !others.nodes().contains(node));
    wrappers.flat_map(|node| node.operands().into_iter().skip(1).flatten()).collect()
}

fn levels(roots: &[Loop]) -> Levels {
    let below = |loops: &Vec<Loop>| Some(loops.iter().flat_map(|each| each.sub_loops()).collect_vec());
    let rows = std::iter::successors(Some(roots.to_vec()), below).take_while(|loops| !loops.is_empty());
    rows.map(|loops| loops.into_iter().flat_map(select::variables).unique().collect()).collect()
}

struct Attacher<'a> {
    book: &'a Book,
    analyses: Analyses,
    hold: bool,
    functions: Vec<(Function, Names)>,
    /// The loops that have a recipe's first step.
    taken: HashSet<Loop>,
}

impl Attacher<'_> {
    fn warn(&self, recipe: &Recipe, function: Function, location: Option<Location>, reason: &str) {
        let message =
            format!("recipe '{}' ({}:{}) not applied: {reason}", recipe.selector, self.book.path, recipe.line);
        function.emit(&Remark { kind: RemarkKind::Failure, pass: "polly", name: "BadRecipe", location, message });
    }

    fn functions(&self) -> impl Iterator<Item = Function> {
        self.functions.iter().map(|&(function, _)| function)
    }

    /// Warns once, in a module with loops and without locations.
    fn require_line_tables(&self) {
        let by_line = self.book.recipes.iter().find(|recipe| matches!(recipe.selector, Selector::Line { .. }));
        if let Some(recipe) = by_line
            && self.functions().all(|function| function.location().is_none())
            && let Some(function) = self.functions().find(|&each| !self.analyses.loops(each).top_level().is_empty())
        {
            let reason = "naming a loop by its line needs line tables; compile with -gline-tables-only or -g";
            self.warn(recipe, function, None, reason);
        }
    }

    fn by_position(&mut self, recipe: &Recipe, name: &str, path: &[u32]) {
        let named = self.functions.iter().filter(|(_, names)| names.contains(name)).map(|&(function, _)| function);
        let found = named.map(|function| (function, select::at_position(function, self.analyses, path))).collect_vec();
        // Among overloads, it is enough that one has the loop.
        if let Some(&(function, _)) = found.first().filter(|_| found.iter().all(|(_, root)| root.is_none())) {
            let count = select::children(function, self.analyses, None).len();
            let plural = if count == 1 { "" } else { "s" };
            self.warn(
                recipe,
                function,
                None,
                &format!("no such loop; the function has {count} outermost loop{plural}"),
            );
        }
        for root in found.into_iter().filter_map(|(_, root)| root) {
            self.apply(recipe, root);
        }
    }

    fn by_line(&mut self, recipe: &Recipe, file: &str, line: u32) {
        let roots = self.functions().flat_map(|each| select::on_line(each, self.analyses, file, line)).collect_vec();
        // A header's other functions may be missing from this module, so the line must lie within one that is here.
        let spans_line = |function: &Function| {
            let instructions = function.blocks().into_iter().flat_map(|block| block.instructions());
            let mut locations = instructions.filter_map(|inst| inst.location());
            function.location().is_some_and(|start| start.line() <= line && select::is_in_file(start, file))
                && locations.any(|at| at.line() >= line && select::is_in_file(at, file))
        };
        if roots.is_empty()
            && let Some(function) = self.functions().find(spans_line)
        {
            self.warn(recipe, function, None, "no loop starts on that line");
        }
        for root in roots {
            self.apply(recipe, root);
        }
    }

    fn apply(&mut self, recipe: &Recipe, root: Loop) {
        if let Err(reason) = self.try_apply(&recipe.steps, root) {
            self.warn(recipe, root.header().function(), root.location(), &reason);
        }
    }

    fn try_apply(&mut self, steps: &[Step], root: Loop) -> Result<(), String> {
        let function = root.header().function();
        let context = function.context();
        let fused = steps.iter().filter(|&step| *step == Step::Fuse).count();
        let siblings = select::children(function, self.analyses, root.parent());
        let roots = siblings.into_iter().skip_while(|&each| each != root).take(1 + fused).collect_vec();
        let request = Chain::build(context, &levels(&roots), steps)?;
        let loops = roots.into_iter().flat_map(Loop::nest).collect_vec();
        let targets = match steps {
            [first, ..] if first.is_inner() => {
                root.nest().into_iter().filter(|each| each.sub_loops().is_empty()).collect()
            }
            _ => vec![root],
        };
        if targets.iter().any(|target| self.taken.contains(target)) {
            return Err("an earlier recipe is for the same loop".to_owned());
        }
        self.taken.extend(&targets);

        for each in loops {
            let is_target = targets.contains(&each);
            let old = Attributes::of(each);
            // A recipe wins over the pragmas that would compete with it.
            let is_replaced = |&transformation: &Transformation| {
                let is_used = match transformation {
                    Transformation::Vectorize => steps.iter().any(Step::is_vector),
                    Transformation::Unroll => steps.iter().any(|step| matches!(step, Step::Unroll(_))),
                    Transformation::UnrollAndJam => steps.iter().any(|step| matches!(step, Step::Jam(_))),
                    Transformation::Distribute => steps.contains(&Step::Distribute),
                    _ => false,
                };
                is_target && old.mode(transformation) == Mode::Forced
                    || is_used && (is_target || !self.taken.contains(&each))
            };
            let mut new =
                Transformation::ALL.into_iter().filter(is_replaced).fold(old.clone(), |new, t| new.without(t));
            if is_target {
                new = new.with(if self.hold { vec![attribute(context, HELD, &request)] } else { request.clone() });
            }
            if self.hold && !new.has(NO_HEURISTICS) {
                new = new.with([NO_HEURISTICS, SHIELD].map(|name| attribute(context, name, &[])));
            }
            if new != old {
                // flang's loops have no ID to say where they start, and later blocks are a poor guide.
                new = new.with(each.location().map(Location::as_metadata));
                set_attributes(each, &new);
            }
        }
        Ok(())
    }
}
