//! `print<polly-values>`: what the value analysis answers about each block, loop and access of a function.

use std::collections::HashMap;

use polly_analysis::exact::{Dependence, Expression, Queries, Scope, Sign};
use polly_analysis::registered::{self, ValueAnalysis};
use polly_llvm::{
    Analyses, Block, Function, Inst, Location, Loop, LoopInfo, Scratch, TypeKind, Value, print_to_stdout,
};
use polly_polyhedral::Options;

/// Prints the answers, and returns that nothing changed.
pub fn values(function: Function, analyses: Analyses, options: &Options) -> bool {
    registered::configure(options);
    let scratch = function.has_promotable_allocas().then(|| Scratch::new(function, analyses)).flatten();
    let shown = scratch.as_ref().map_or(function, Scratch::function);
    if shown != function {
        // No more than this, so that the loops and conditions are still those of the source.
        analyses.run_passes(shown, "sroa<preserve-cfg>").expect("our own pipelines parse");
    }
    let queries = analyses.get::<ValueAnalysis>(shown);
    let report = Report { function: shown, queries: &queries, loops: analyses.loops(shown), names: names(shown) };
    print_to_stdout(&format!("function {}\n{}", function.name(), report.text()));
    false
}

/// Source names. The values of one variable are told apart as `i`, `i.1`, `i.2`.
fn names(function: Function) -> HashMap<Value, String> {
    let results = function.blocks().into_iter().flat_map(Block::instructions).map(Inst::value);
    let mut uses: HashMap<String, usize> = HashMap::new();
    let name = |value: Value| {
        let name = value.source_name()?;
        let earlier = *uses.entry(name.clone()).and_modify(|count| *count += 1).or_default();
        Some((value, if earlier == 0 { name } else { format!("{name}.{earlier}") }))
    };
    function.params().into_iter().chain(results).filter_map(name).collect()
}

fn line(location: Option<Location>) -> String {
    location.filter(|at| at.line() != 0).map(|at| format!(" (line {})", at.line())).unwrap_or_default()
}

fn label(block: Block) -> String {
    block.value().operand_text()
}

fn indented(lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

fn distance(bounds: &(Option<i128>, Option<i128>)) -> String {
    let end = |bound: Option<i128>| bound.map(|bound| bound.to_string()).unwrap_or_default();
    match *bounds {
        (None, None) => "*".to_owned(),
        (least, greatest) if least == greatest => end(least),
        (least, greatest) => format!("{}..{}", end(least), end(greatest)),
    }
}

struct Report<'a> {
    function: Function,
    queries: &'a Queries,
    loops: LoopInfo,
    names: HashMap<Value, String>,
}

impl Report<'_> {
    fn text(&self) -> String {
        let blocks = self.function.blocks().into_iter().flat_map(|block| self.block(block));
        let loops = self.loops.all().into_iter().flat_map(|shown| self.natural_loop(shown));
        let lines = blocks.chain(loops).chain(self.footprint(Scope::Function));
        indented(lines).map(|line| line + "\n").collect()
    }

    fn name(&self, value: Value) -> String {
        self.names.get(&value).cloned().or_else(|| value.source_name()).unwrap_or_else(|| value.operand_text())
    }

    fn show(&self, expression: &Expression) -> String {
        expression.display(&|leaf| match *leaf {
            Expression::Value(value, Sign::Signed) => self.name(value),
            Expression::Value(value, Sign::Unsigned) => format!("unsigned({})", self.name(value)),
            Expression::Iteration(header) => format!("#{}", label(header).trim_start_matches('%')),
            _ => unreachable!("only parameters and iterations have names"),
        })
    }

    fn answer(&self, expression: Option<Expression>) -> String {
        expression.map_or_else(|| "unknown".to_owned(), |known| self.show(&known))
    }

    fn block(&self, block: Block) -> Vec<String> {
        let runs = match self.queries.domain(Scope::Function, block) {
            Some(Expression::Constant(0)) => return vec![format!("block {}: never runs", label(block))],
            Some(Expression::Constant(_)) => "1".to_owned(),
            domain => self.answer(domain),
        };
        let results = block.instructions().into_iter().filter_map(|inst| self.result(inst));
        [format!("block {}: domain {runs}", label(block))].into_iter().chain(indented(results)).collect()
    }

    /// Nothing for an undecided condition, and for a result that is no integer.
    fn result(&self, inst: Inst) -> Option<String> {
        let (value, at) = (inst.value(), inst.block());
        let TypeKind::Int(bits) = inst.ty().kind() else { return None };
        let name = self.name(value);
        if bits == 1 {
            let holds = self.queries.holds(Scope::Function, value, at)?;
            return Some(format!("{name}{} {} holds", line(inst.location()), if holds { "always" } else { "never" }));
        }
        let formula = match self.queries.value(Scope::Function, value, at, Sign::Signed) {
            Some(Expression::Value(parameter, _)) if parameter == value => "is a parameter".to_owned(),
            formula => format!("= {}", self.answer(formula)),
        };
        let range = self.queries.range(Scope::Function, value, at, Sign::Signed);
        let range = range.map(|(least, greatest)| format!(", in [{least}, {greatest}]")).unwrap_or_default();
        Some(format!("{name} {formula}{range}"))
    }

    fn natural_loop(&self, shown: Loop) -> Vec<String> {
        let header = shown.header();
        let most = self.queries.max_trip_count(Scope::Function, header);
        let most = most.map(|most| format!(", at most {most}")).unwrap_or_default();
        let ends = if self.queries.may_be_infinite(Scope::Function, header) { "may be infinite" } else { "finite" };
        let count = self.answer(self.queries.trip_count(Scope::Function, header));
        let mut facts = vec![format!("trip count {count}{most}"), ends.to_owned()];
        facts.extend(self.footprint(Scope::Loop(header)));
        if shown.parent().is_none() {
            facts.extend(self.dependences(Scope::Loop(header)));
        }
        [format!("loop {}{}", label(header), line(shown.location()))].into_iter().chain(indented(facts)).collect()
    }

    fn footprint(&self, scope: Scope) -> Vec<String> {
        let footprint = self.queries.footprint(scope);
        let accesses = footprint.accesses.iter().map(|access| {
            let bytes = match &access.bytes {
                Some((first, end)) => format!("bytes [{}, {})", self.show(first), self.show(end)),
                None => "unknown bytes".to_owned(),
            };
            let verb = if access.is_write { "writes" } else { "reads" };
            format!("{verb} {}{}: {bytes}", self.name(access.base), line(access.inst.location()))
        });
        let opaque = footprint.opaque.iter().map(|inst| {
            let what = inst.callee().map_or_else(|| format!("{:?}", inst.opcode()).to_lowercase(), Function::name);
            format!("touches unknown memory in {what}{}", line(inst.location()))
        });
        accesses.chain(opaque).collect()
    }

    /// Each pair with a write, except those that are independent because their arrays differ.
    fn dependences(&self, scope: Scope) -> Vec<String> {
        let accesses = self.queries.footprint(scope).accesses;
        let mut lines = Vec::new();
        for (index, source) in accesses.iter().enumerate() {
            for sink in accesses[index..].iter().filter(|sink| source.is_write || sink.is_write) {
                let verdict = match self.queries.dependence(scope, source.inst, sink.inst) {
                    Dependence::None if source.base != sink.base => continue,
                    Dependence::None => "independent".to_owned(),
                    Dependence::Unknown => "may depend".to_owned(),
                    Dependence::Distances(bounds) => {
                        format!("distance ({})", bounds.iter().map(distance).collect::<Vec<_>>().join(", "))
                    }
                };
                let [source, sink] = [source, sink].map(|access| {
                    let kind = if access.is_write { "write" } else { "read" };
                    format!("{kind} {}{}", self.name(access.base), line(access.inst.location()))
                });
                lines.push(format!("{source} -> {sink}: {verdict}"));
            }
        }
        lines
    }
}
