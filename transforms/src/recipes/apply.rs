//! Putting recipes on loops.
//!
//! Positions mean the source's loops, so recipes are attached before LLVM changes any, and [held](super::held) until
//! our passes run.

use std::collections::HashSet;

use itertools::Itertools;
use polly_analysis::loop_metadata::{Attributes, Mode, Transformation};
use polly_llvm::{Analyses, Function, Location, Loop, Remark, RemarkKind};

use super::book::Book;
use super::chain::{Chain, Levels};
use super::held::{self, Ledger};
use super::names::Names;
use super::recipe::{Naming, Recipe, Selector, Step};
use super::select;
use crate::loop_ids::set_attributes;

/// Of the remarks that say which loops the recipes have found.
const PASS: &str = "polly-recipes";
/// On each function that has been given its recipes.
const VISITED: &str = "polly-recipes";

/// Attaches the recipes throughout the module of `trigger`, unless that has been done. Only the whole module tells
/// whether a line has no loop. The requests then wait for the `ledger` to release them.
pub fn attach(book: &Book, trigger: Function, analyses: Analyses, ledger: &mut Ledger) -> bool {
    if trigger.has_attribute(VISITED) {
        return false;
    }
    let defined = trigger.module().functions().into_iter().filter(|function| !function.is_declaration());
    let (visited, fresh): (Vec<_>, Vec<_>) = defined.partition(|function| function.has_attribute(VISITED));
    let functions = fresh.into_iter().map(|function| (function, Names::of(function))).collect_vec();
    // flang does not say which file it compiles.
    let file = Some(trigger.module().source_file()).filter(|_| !trigger.is_fortran());
    let mut module = Attacher { book, analyses, ledger, trigger, file, functions, taken: HashSet::new() };
    if visited.is_empty() {
        module.require_line_tables();
    }
    for recipe in &book.recipes {
        match &recipe.selector {
            Selector::Position { file: Some(file), .. } if module.file.is_some() && !module.is_from(file) => {}
            Selector::Position { file, function, path } => {
                let must_exist = visited.is_empty() && file.as_ref().is_some_and(|file| module.is_from(file));
                module.by_position(recipe, function, path, must_exist);
            }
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

fn levels(roots: &[Loop], naming: Naming) -> Levels {
    let below = |loops: &Vec<Loop>| Some(loops.iter().flat_map(|each| each.sub_loops()).collect_vec());
    let rows = std::iter::successors(Some(roots.to_vec()), below).take_while(|loops| !loops.is_empty());
    let variables = |of: Loop| if naming == Naming::Loose { select::variables(of) } else { Vec::new() };
    rows.map(|loops| loops.into_iter().flat_map(variables).unique().collect()).collect()
}

struct Attacher<'a> {
    book: &'a Book,
    analyses: Analyses,
    ledger: &'a mut Ledger,
    /// It takes the warnings that concern no function.
    trigger: Function,
    /// What the module is compiled from.
    file: Option<String>,
    functions: Vec<(Function, Names)>,
    /// The loops that have a recipe's first step.
    taken: HashSet<Loop>,
}

impl Attacher<'_> {
    fn is_from(&self, wanted: &str) -> bool {
        self.file.as_ref().is_some_and(|file| select::is_same_file(file, wanted))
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
            self.book.warn(recipe, function, None, reason);
        }
    }

    fn by_position(&mut self, recipe: &Recipe, name: &str, path: &[u32], must_exist: bool) {
        let named = self.functions.iter().filter(|(_, names)| names.contains(name)).map(|&(function, _)| function);
        let found = named.map(|function| (function, select::at_position(function, self.analyses, path))).collect_vec();
        if found.is_empty() && must_exist {
            self.book.warn(recipe, self.trigger, None, "the file has no such function, or does not use it");
        }
        // Among overloads, it is enough that one has the loop.
        if let Some(&(function, _)) = found.first().filter(|_| found.iter().all(|(_, root)| root.is_none())) {
            let count = select::children(function, self.analyses, None).len();
            let plural = if count == 1 { "" } else { "s" };
            self.book.warn(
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
        let is_whole = |function: &Function| function.location().is_some() && self.is_from(file);
        if roots.is_empty()
            && let Some(function) = self.functions().find(spans_line).or_else(|| self.functions().find(is_whole))
        {
            self.book.warn(recipe, function, None, "no loop starts on that line");
        }
        for root in roots {
            self.apply(recipe, root);
        }
    }

    /// The name of a loop that needs no debug info, and fits as few others as it can.
    fn lasting_name(&self, of: Loop) -> Selector {
        let home = of.header().function();
        let own = Names::of(home);
        let start = |function: Function| function.location().map(|at| (at.file(), at.line()));
        let is_overload =
            |(other, names): &(Function, Names)| names.contains(own.plain()) && start(*other) != start(home);
        let function = if self.functions.iter().any(is_overload) { own.symbol() } else { own.plain() }.to_owned();
        let file = home.location().map(Location::file).filter(|file| self.is_from(file));
        Selector::Position { file, function, path: select::position(of, self.analyses) }
    }

    fn apply(&mut self, recipe: &Recipe, root: Loop) {
        let (function, location) = (root.header().function(), root.location());
        if function.remarks_enabled(RemarkKind::Analysis, PASS) {
            let (name, depth) = (self.lasting_name(root), levels(&[root], Naming::ByDepth).len());
            let message = format!("{} is for the loop '{name}', of depth {depth}", self.book.title(recipe));
            function.emit(&Remark { kind: RemarkKind::Analysis, pass: PASS, name: "Recipe", location, message });
        }
        if let Err(reason) = self.try_apply(recipe, root) {
            self.book.warn(recipe, function, location, &reason);
        }
    }

    fn try_apply(&mut self, recipe: &Recipe, root: Loop) -> Result<(), String> {
        let steps = &recipe.steps[..];
        let function = root.header().function();
        let context = function.context();
        let fused = steps.iter().filter(|&step| *step == Step::Fuse).count();
        let siblings = select::children(function, self.analyses, root.parent());
        let roots = siblings.into_iter().skip_while(|&each| each != root).take(1 + fused).collect_vec();
        let request = Chain::build(context, &levels(&roots, self.book.naming), steps)?;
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

        let makes_vectors = steps.iter().any(|step| step.is_block() || matches!(step, Step::Lanes(_)));
        for each in loops {
            let is_target = targets.contains(&each);
            let old = Attributes::of(each);
            // A recipe wins over the pragmas that would compete with it.
            let is_replaced = |&transformation: &Transformation| {
                let is_used = match transformation {
                    Transformation::Vectorize | Transformation::Unroll | Transformation::UnrollAndJam
                        if makes_vectors =>
                    {
                        true
                    }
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
            if let Some(index) = targets.iter().position(|&target| target == each) {
                new = new.with(self.ledger.hold(recipe, index, each, &request));
            }
            new = held::shielded(new, context);
            if new != old {
                // flang's loops have no ID to say where they start, and later blocks are a poor guide.
                new = new.with(each.location().map(Location::as_metadata));
                set_attributes(each, &new);
            }
        }
        Ok(())
    }
}
