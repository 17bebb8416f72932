//! Runs a function one instruction at a time, and shows each block's end and each access to an observer.

use std::collections::{BTreeMap, HashMap, HashSet};

use polly_analysis::exact::{Expression, Sign};
use polly_llvm::{Block, Function, Inst, Loop, LoopInfo, Opcode, OwnedModule, Value};

use crate::generate::Source;
use crate::operations::{Bits, Operation, Outcome, Undefined, operation, width};

/// Enough for a lone 8-bit counter to come round.
const MAX_BLOCKS: usize = 1500;

/// The arguments `a`, `b`, `p` and `q`.
pub type Input = [i128; 4];

pub fn parse(source: &Source) -> (OwnedModule, Function) {
    let module = OwnedModule::parse(&source.text).unwrap();
    let function = module.module().function("f").unwrap();
    module.analyses().run_passes(function, source.passes).unwrap();
    (module, function)
}

/// Each pair of `numbers`.
pub fn inputs(source: &Source, numbers: &[i128]) -> Vec<Input> {
    let (p, apart) = (1 << 20, 1 << 30);
    let q = |a: i128, b: i128| if source.may_overlap { p + (a + b) % 3 } else { apart };
    numbers.iter().flat_map(|&a| numbers.iter().map(move |&b| [a, b, p, q(a, b)])).collect()
}

/// Every input at 4 bits; beyond that, those around zero and the ends of the type.
pub fn telling_inputs(source: &Source) -> Vec<Input> {
    let top = 1 << (source.bits - 1);
    match source.bits {
        4 => inputs(source, &Vec::from_iter(-top..top)),
        _ => inputs(source, &[-top, 1 - top, -5, -1, 0, 1, 2, 6, 11, top - 2, top - 1]),
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum End {
    Returned(Option<Bits>),
    /// The loop with this header came back to a state that it had been in.
    Cycles(Block),
    Undefined,
    TooLong,
}

pub enum Event {
    /// All of a block but its terminator has run.
    Ran(Block),
    /// Control has left the loop with this header.
    Left(Block),
    Touched {
        inst: Inst,
        address: i128,
        size: i128,
    },
}

#[derive(Default)]
pub struct State {
    /// The latest result of each value.
    results: HashMap<Value, Option<Bits>>,
    /// The finished iterations of each loop, by header.
    pub iterations: HashMap<Block, i128>,
    /// The bytes that were written.
    pub memory: BTreeMap<i128, Option<u8>>,
    /// The arguments of `@observe`.
    pub observed: Vec<Option<Bits>>,
    pub blocks_run: usize,
    memory_changes: usize,
}

impl State {
    fn bits(&self, value: Value) -> Option<Bits> {
        let constant = || value.as_const_int().map(|number| Bits::new(number, width(value.ty())));
        self.results.get(&value).copied().unwrap_or_else(constant)
    }

    /// `None` for poison, and for what has not run.
    pub fn read(&self, value: Value, sign: Sign) -> Option<i128> {
        self.bits(value).map(|bits| if matches!(sign, Sign::Signed) { bits.signed() } else { bits.unsigned as i128 })
    }

    pub fn evaluate(&self, expression: &Expression) -> Option<i128> {
        expression.evaluate(&|leaf| match *leaf {
            Expression::Value(value, sign) => self.read(value, sign),
            Expression::Iteration(header) => self.iterations.get(&header).copied(),
            _ => unreachable!(),
        })
    }

    pub fn byte(&self, address: i128) -> Option<u8> {
        self.memory.get(&address).copied().unwrap_or(Some((address * 37 % 251) as u8))
    }
}

enum Action {
    Compute(Operation),
    Address { constant: i128, scales: Vec<i128> },
    Load { width: u32 },
    Store { size: i128 },
    Observe,
}

struct Step {
    inst: Inst,
    operands: Vec<Value>,
    action: Action,
}

impl Step {
    fn new(inst: Inst) -> Step {
        let module = inst.block().function().module();
        let mut operands = if inst.opcode() == Opcode::Call { inst.arguments() } else { inst.operands() };
        let action = match inst.opcode() {
            Opcode::GetElementPtr => {
                let gep = inst.value().gep_parts(module).unwrap();
                operands = [gep.base].into_iter().chain(gep.terms.iter().map(|term| term.0)).collect();
                let scales = [1].into_iter().chain(gep.terms.iter().map(|term| term.1.into())).collect();
                Action::Address { constant: gep.constant.into(), scales }
            }
            Opcode::Load => Action::Load { width: width(inst.ty()) },
            Opcode::Store => Action::Store { size: module.store_size(operands[0].ty()).into() },
            Opcode::Call if inst.intrinsic_name().is_none() => Action::Observe,
            _ => Action::Compute(operation(inst)),
        };
        Step { inst, operands, action }
    }

    fn run(&self, state: &mut State, observe: &mut impl FnMut(&State, Event)) -> Outcome {
        let operands: Vec<_> = self.operands.iter().map(|&operand| state.bits(operand)).collect();
        let mut touch = |state: &State, pointer: Option<Bits>, size| {
            let address = pointer.ok_or(Undefined)?.signed();
            observe(state, Event::Touched { inst: self.inst, address, size });
            Ok(address)
        };
        match &self.action {
            Action::Compute(operation) => return operation(&operands),
            Action::Address { constant, scales } => {
                let terms = operands.iter().zip(scales).map(|(term, scale)| Some((*term)?.signed() * scale));
                return Ok(terms.sum::<Option<i128>>().map(|sum| Bits::new(sum + constant, 64)));
            }
            Action::Load { width } => {
                let address = touch(state, operands[0], 1)?;
                return Ok(state.byte(address).map(|byte| Bits::new(byte.into(), *width)));
            }
            Action::Store { size } => {
                let address = touch(state, operands[1], *size)?;
                for offset in 0..*size {
                    let byte = operands[0].map(|bits| (bits.unsigned >> (8 * offset)) as u8);
                    state.memory_changes += usize::from(state.memory.insert(address + offset, byte) != Some(byte));
                }
            }
            Action::Observe => state.observed.push(operands[0]),
        }
        Ok(None)
    }
}

/// The loops around a block, outermost first.
pub fn headers_around(loops: LoopInfo, block: Block) -> Vec<Block> {
    let inside_out = std::iter::successors(loops.loop_of(block), |inner| inner.parent());
    inside_out.map(Loop::header).collect::<Vec<_>>().into_iter().rev().collect()
}

struct Code {
    headers: Vec<Block>,
    phis: Vec<(Value, Vec<(Value, Block)>)>,
    steps: Vec<Step>,
    terminator: Inst,
}

pub struct Interpreter {
    function: Function,
    code: HashMap<Block, Code>,
}

impl Interpreter {
    pub fn new(function: Function, loops: LoopInfo) -> Interpreter {
        let decode = |block: Block| {
            let (instructions, phis) = (block.instructions(), block.phis());
            let steps = instructions[phis.len()..instructions.len() - 1].iter().copied().map(Step::new).collect();
            let phis = phis.into_iter().map(|phi| (phi.value(), phi.incoming())).collect();
            (
                block,
                Code { headers: headers_around(loops, block), phis, steps, terminator: block.terminator().unwrap() },
            )
        };
        Interpreter { function, code: function.blocks().into_iter().map(decode).collect() }
    }

    pub fn run(&self, input: Input, mut observe: impl FnMut(&State, Event)) -> (End, State) {
        let mut state = State::default();
        for (parameter, number) in self.function.params().into_iter().zip(input) {
            state.results.insert(parameter, Some(Bits::new(number, width(parameter.ty()))));
        }
        (self.follow(&mut state, &mut observe).unwrap_or(End::Undefined), state)
    }

    fn follow(&self, state: &mut State, observe: &mut impl FnMut(&State, Event)) -> Result<End, Undefined> {
        let (mut from, mut block) = (self.function.entry(), self.function.entry());
        let mut visited: HashMap<Block, HashSet<_>> = HashMap::new();
        while state.blocks_run < MAX_BLOCKS {
            state.blocks_run += 1;
            let (code, came_from) = (&self.code[&block], &self.code[&from].headers);
            for &left in came_from.iter().filter(|header| !code.headers.contains(header)) {
                observe(state, Event::Left(left));
            }
            let arriving = |incoming: &[(Value, Block)]| incoming.iter().find(|edge| edge.1 == from).unwrap().0;
            let values: Vec<_> = code.phis.iter().map(|(_, incoming)| state.bits(arriving(incoming))).collect();
            state.results.extend(code.phis.iter().map(|phi| phi.0).zip(values.iter().copied()));
            if code.headers.last() == Some(&block) {
                let visited = visited.entry(block).or_default();
                if !came_from.contains(&block) {
                    visited.clear();
                }
                state.iterations.insert(block, visited.len() as i128);
                if !visited.insert((values, state.memory_changes)) {
                    return Ok(End::Cycles(block));
                }
            }
            for step in &code.steps {
                let result = step.run(state, observe)?;
                state.results.insert(step.inst.value(), result);
            }
            observe(state, Event::Ran(block));
            if code.terminator.opcode() == Opcode::Return {
                return Ok(End::Returned(state.bits(code.terminator.operand(0))));
            }
            (from, block) = (block, successor(code.terminator, state)?);
        }
        Ok(End::TooLong)
    }
}

fn successor(terminator: Inst, state: &State) -> Result<Block, Undefined> {
    let successors = terminator.successors();
    if terminator.opcode() == Opcode::Switch {
        let tested = state.bits(terminator.operand(0)).ok_or(Undefined)?;
        let case = terminator.switch_cases().into_iter().find(|case| state.bits(case.0) == Some(tested));
        return Ok(case.map_or(successors[0], |case| case.1));
    }
    match terminator.condition() {
        Some(condition) => Ok(successors[usize::from(state.bits(condition).ok_or(Undefined)?.unsigned == 0)]),
        None => successors.first().copied().ok_or(Undefined),
    }
}
