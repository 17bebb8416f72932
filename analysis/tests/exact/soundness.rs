//! Every answer, in every scope, against every defined execution.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use polly_analysis::exact::{Access, Dependence, Expression, Queries, Scope, Sign};
use polly_llvm::{Block, Dominators, Function, Inst, LoopInfo, Opcode, TypeKind, Value};
use proptest::test_runner::TestRunner;

use crate::generate::{Family, Source, sources};
use crate::interpret::{End, Event, Interpreter, State, headers_around, parse, telling_inputs};
use crate::seeded;

/// A tenth of the default, to keep the test short.
const BUDGET: u64 = 20_000;
/// A function is asked no more after this many questions over budget, since each would pay for the same again.
const MAX_FAILURES: usize = 3;

/// For each query, how often it said something and how often it was asked.
#[derive(Default, Debug)]
struct Tally(BTreeMap<&'static str, (u32, u32)>);

impl Tally {
    fn count(&mut self, query: &'static str, is_informative: bool) {
        let (informative, asked) = self.0.entry(query).or_default();
        *informative += u32::from(is_informative);
        *asked += 1;
    }
}

enum Claim {
    Equals(Value, Sign, Expression),
    Within(Value, Sign, (i128, i128)),
    Runs(Expression),
}

struct LoopClaims {
    trip_count: Option<Expression>,
    max_trip_count: Option<u128>,
    may_be_infinite: bool,
}

/// What the analysis says in one scope.
struct Claims {
    header: Option<Block>,
    blocks: HashMap<Block, Vec<Claim>>,
    loops: HashMap<Block, LoopClaims>,
    accesses: Vec<Access>,
    /// The loops around each access that are in the scope.
    around: HashMap<Inst, Vec<Block>>,
    dependences: HashMap<(Inst, Inst), Dependence>,
}

/// Asks about a block's own integers, and about those of its dominator, on which its branch may have shed light.
fn block_claims(queries: &Queries, scope: Scope, at: Block, dominators: Dominators, tally: &mut Tally) -> Vec<Claim> {
    let domain = queries.domain(scope, at);
    tally.count("domain", domain.is_some());
    let mut claims = Vec::from_iter(domain.map(Claim::Runs));
    let results = [at].into_iter().chain(dominators.idom(at)).flat_map(Block::instructions).map(Inst::value);
    for value in results.chain(at.function().params().into_iter().take(1)) {
        if queries.failures() >= MAX_FAILURES {
            break;
        }
        let TypeKind::Int(bits) = value.ty().kind() else { continue };
        if bits == 1 {
            let holds = queries.holds(scope, value, at);
            tally.count("holds", holds.is_some());
            claims.extend(holds.map(|holds| Claim::Equals(value, Sign::Unsigned, Expression::Constant(holds.into()))));
            continue;
        }
        for sign in [Sign::Signed, Sign::Unsigned] {
            let (formula, range) = (queries.value(scope, value, at, sign), queries.range(scope, value, at, sign));
            tally.count("value", !matches!(formula, None | Some(Expression::Value(..))));
            tally.count("range", range.is_some_and(|(least, greatest)| greatest - least + 1 < 1 << bits));
            claims.extend(formula.map(|formula| Claim::Equals(value, sign, formula)));
            claims.extend(range.map(|range| Claim::Within(value, sign, range)));
        }
    }
    claims
}

impl Claims {
    fn new(queries: &Queries, function: Function, header: Option<Block>, forest: Forest, tally: &mut Tally) -> Claims {
        let (loops, dominators) = forest;
        let scope = header.map_or(Scope::Function, Scope::Loop);
        let blocks = header.map_or_else(|| function.blocks(), |header| loops.loop_of(header).unwrap().blocks());
        let may_ask = || queries.failures() < MAX_FAILURES;
        let asked = blocks.iter().take_while(|_| may_ask());
        let said = asked.map(|&at| (at, block_claims(queries, scope, at, dominators, tally))).collect();
        let mut claims = Claims {
            header,
            blocks: said,
            loops: HashMap::new(),
            accesses: Vec::new(),
            around: HashMap::new(),
            dependences: HashMap::new(),
        };
        if !may_ask() {
            return claims;
        }
        let footprint = queries.footprint(scope);
        claims.accesses = footprint.accesses;
        for inst in blocks.iter().flat_map(|block| block.instructions()) {
            let listed = claims.accesses.iter().find(|access| access.inst == inst).map(|access| access.is_write);
            match inst.opcode() {
                Opcode::Load | Opcode::Store => assert_eq!(listed, Some(inst.opcode() == Opcode::Store), "{inst}"),
                _ => assert!(!inst.may_write_memory() || footprint.opaque.contains(&inst), "{inst} is not listed"),
            }
        }
        for inner in loops.all().into_iter().map(|inner| inner.header()).filter(|inner| blocks.contains(inner)) {
            let said = LoopClaims {
                trip_count: queries.trip_count(scope, inner),
                max_trip_count: queries.max_trip_count(scope, inner),
                may_be_infinite: queries.may_be_infinite(scope, inner),
            };
            tally.count("trip_count", said.trip_count.is_some());
            tally.count("max_trip_count", said.max_trip_count.is_some());
            tally.count("may_be_infinite", !said.may_be_infinite);
            claims.loops.insert(inner, said);
        }
        for source in &claims.accesses {
            tally.count("footprint", source.bytes.is_some());
            let around = headers_around(loops, source.inst.block());
            claims.around.insert(source.inst, around.into_iter().filter(|outer| blocks.contains(outer)).collect());
            for sink in claims.accesses.iter().filter(|sink| source.is_write || sink.is_write) {
                let dependence = queries.dependence(scope, source.inst, sink.inst);
                tally.count("dependence", !matches!(dependence, Dependence::Unknown));
                claims.dependences.insert((source.inst, sink.inst), dependence);
            }
        }
        claims
    }
}

type Forest = (LoopInfo, Dominators);

/// Follows one execution, and fails on the first event that contradicts a claim.
struct Judge<'a> {
    claims: &'a Claims,
    /// Each running loop's trip count, as evaluated in its first iteration.
    trip_counts: HashMap<Block, Option<i128>>,
    /// For each byte and each access to it in this run of the scope, the least and greatest iteration of each loop.
    touches: HashMap<i128, HashMap<Inst, Vec<(i128, i128)>>>,
}

fn show(expression: &Expression) -> String {
    expression.display(&|leaf| match *leaf {
        Expression::Value(value, Sign::Signed) => value.operand_text(),
        Expression::Value(value, Sign::Unsigned) => format!("unsigned({})", value.operand_text()),
        Expression::Iteration(header) => format!("#{}", header.name()),
        _ => unreachable!(),
    })
}

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

impl Judge<'_> {
    fn see(&mut self, state: &State, event: &Event) -> Result<(), String> {
        match *event {
            Event::Ran(block) => self.ran(state, block).map_err(|error| format!("at {}: {error}", block.name())),
            Event::Left(header) => {
                if self.claims.header == Some(header) {
                    self.touches.clear();
                }
                let (said, runs) = (self.trip_counts.remove(&header).flatten(), state.iterations[&header] + 1);
                require!(said.is_none_or(|said| said == runs), "{} ran {runs} times, not {said:?}", header.name());
                Ok(())
            }
            Event::Touched { inst, address, size } => {
                let Some(access) = self.claims.accesses.iter().find(|access| access.inst == inst) else {
                    return Ok(());
                };
                if let Some((first, end)) = &access.bytes {
                    let offset = address - state.read(access.base, Sign::Signed).unwrap();
                    let is_inside = state.evaluate(first).is_none_or(|first| first <= offset)
                        && state.evaluate(end).is_none_or(|end| offset + size <= end);
                    require!(is_inside, "{inst} touches {offset}, outside [{}, {})", show(first), show(end));
                }
                (address..address + size).try_for_each(|byte| self.touched(state, inst, byte))
            }
        }
    }

    fn ran(&mut self, state: &State, block: Block) -> Result<(), String> {
        for claim in self.claims.blocks.get(&block).into_iter().flatten() {
            match claim {
                Claim::Runs(domain) => require!(state.evaluate(domain) != Some(0), "outside {}", show(domain)),
                Claim::Equals(value, sign, formula) => {
                    let Some((is, said)) = state.read(*value, *sign).zip(state.evaluate(formula)) else { continue };
                    require!(is == said, "{value} is {is}, not {said} = {}", show(formula));
                }
                Claim::Within(value, sign, (least, greatest)) => {
                    let Some(is) = state.read(*value, *sign) else { continue };
                    require!((*least..=*greatest).contains(&is), "{value} is {is}, outside [{least}, {greatest}]");
                }
            }
        }
        if let Some(said) = self.claims.loops.get(&block) {
            let runs = state.iterations[&block] as u128 + 1;
            require!(said.max_trip_count.is_none_or(|most| runs <= most), "{runs} runs exceed the greatest trip count");
            self.trip_counts.entry(block).or_insert_with(|| state.evaluate(said.trip_count.as_ref()?));
        }
        Ok(())
    }

    fn touched(&mut self, state: &State, inst: Inst, byte: i128) -> Result<(), String> {
        let Claims { around, dependences, .. } = self.claims;
        let now: Vec<i128> = around[&inst].iter().map(|header| state.iterations[header]).collect();
        let earlier = self.touches.entry(byte).or_default();
        for (&other, then) in earlier.iter() {
            let shared = around[&inst].iter().zip(&around[&other]).take_while(|(a, b)| a == b).count();
            for (pair, direction) in [((other, inst), 1), ((inst, other), -1)] {
                let is_allowed = match dependences.get(&pair) {
                    None | Some(Dependence::Unknown) => true,
                    Some(Dependence::None) => false,
                    Some(Dependence::Distances(bounds)) => {
                        let fits = |level: usize, then: i128| {
                            let (distance, (least, greatest)) = (direction * (now[level] - then), bounds[level]);
                            least.is_none_or(|least| least <= distance) && greatest.is_none_or(|most| distance <= most)
                        };
                        bounds.len() == shared && (0..shared).all(|at| fits(at, then[at].0) && fits(at, then[at].1))
                    }
                };
                require!(is_allowed, "{other} in {then:?} and {inst} in {now:?} touch one byte");
            }
        }
        let spans = earlier.entry(inst).or_insert_with(|| now.iter().map(|&at| (at, at)).collect());
        spans.iter_mut().zip(now).for_each(|(span, at)| *span = (span.0.min(at), span.1.max(at)));
        Ok(())
    }
}

fn check(source: &Source, tally: &mut Tally) {
    let (module, function) = parse(source);
    let analyses = module.analyses();
    let (queries, loops) = (Queries::new(function, analyses, BUDGET), analyses.loops(function));
    let scopes = [None].into_iter().chain(loops.all().into_iter().map(|scope| Some(scope.header())));
    let forest = (loops, analyses.dominators(function));
    let scopes: Vec<Claims> = scopes.map(|header| Claims::new(&queries, function, header, forest, tally)).collect();
    tally.count("function within budget", queries.failures() < MAX_FAILURES);
    let interpreter = Interpreter::new(function, loops);
    for input in telling_inputs(source) {
        // The analysis may assume that nothing undefined lies ahead, so a run that was cut short proves nothing.
        let (end, _) = interpreter.run(input, |_, _| ());
        let is_defined = !matches!(end, End::Undefined | End::TooLong);
        tally.count("execution", is_defined);
        for claims in scopes.iter().filter(|_| is_defined) {
            let fail = |error: String| {
                panic!("{error}\nin scope {:?} with {input:?}\n{function}", claims.header.map(Block::name))
            };
            let mut judge = Judge { claims, trip_counts: HashMap::new(), touches: HashMap::new() };
            interpreter.run(input, |state, event| judge.see(state, &event).unwrap_or_else(fail));
            if let End::Cycles(header) = end
                && claims.loops.get(&header).is_some_and(|said| !said.may_be_infinite)
            {
                fail(format!("{} never ends", header.name()));
            }
        }
    }
}

#[test]
fn answers_agree_with_execution() {
    let tally = Mutex::new(Tally::default());
    let outcome = TestRunner::new(seeded(40)).run(&sources(Family::Any), |source| {
        check(&source, &mut tally.lock().unwrap_or_else(|poisoned| poisoned.into_inner()));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    let Tally(counts) = tally.into_inner().unwrap();
    println!("informative answers, and questions: {counts:?}");
    for (query, (informative, asked)) in counts {
        // Many values take every value of their type, and most functions have a question that wraps too much.
        let least_percent = if matches!(query, "range" | "function within budget") { 20 } else { 40 };
        assert!(100 * informative >= least_percent * asked, "{query}: only {informative} of {asked}");
    }
}
