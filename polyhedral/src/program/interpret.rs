//! Runs code one lane at a time. What values mean is left to a [`Host`].

use super::code::*;
use super::expr::Expr;
use crate::model::{InputId, OpId, ParamId};
use std::collections::HashMap;

/// The memory, the operations and the parameters that code runs on. Truth values are 0 and 1.
pub trait Host {
    /// An integer, or the address in a pointer.
    fn param(&self, param: ParamId) -> i64;
    /// The address of a buffer.
    fn buffer(&self, buffer: BufferId) -> i64;
    /// A value from outside the region.
    fn input(&self, input: InputId) -> u64;
    /// What an idle lane holds.
    fn filler(&self, filler: Filler) -> u64;
    /// One lane of an operation.
    fn apply(&mut self, operation: OpId, operands: &[u64]) -> u64;
    /// One lane of a load.
    fn load(&mut self, address: i64) -> u64;
    /// One lane of a store.
    fn store(&mut self, address: i64, value: u64);
}

/// Runs verified code, with its threads one after another. An error says what it did that it may not.
pub fn interpret(code: &Code, host: &mut impl Host) -> Result<(), String> {
    Frame::new(code, host, Vec::new()).block(&code.main.body)
}

type Lanes = Vec<u64>;

struct Frame<'a, H> {
    code: &'a Code,
    host: &'a mut H,
    arguments: Vec<i64>,
    counters: HashMap<usize, i64>,
    values: HashMap<ValueId, Lanes>,
    variables: HashMap<VariableId, Lanes>,
}

impl<'a, H: Host> Frame<'a, H> {
    fn new(code: &'a Code, host: &'a mut H, arguments: Vec<i64>) -> Self {
        let (counters, values, variables) = Default::default();
        Frame { code, host, arguments, counters, values, variables }
    }

    fn integer(&self, expr: &Expr) -> Result<i64, String> {
        let leaf = |leaf: &Expr| match leaf {
            Expr::Param(param) => Some(self.host.param(*param)),
            Expr::Loop(depth) => self.counters.get(depth).copied(),
            Expr::Argument(at) => self.arguments.get(*at).copied(),
            _ => None,
        };
        expr.value(&leaf).ok_or_else(|| format!("{expr} overflows"))
    }

    fn address(&mut self, address: &Address) -> Result<i64, String> {
        let base = match address.base {
            Base::Pointer(param) => self.host.param(param),
            Base::Buffer(buffer) => self.host.buffer(buffer),
            Base::Argument(at) => self.arguments[at],
        };
        let row = address.row.as_ref().map(|row| self.integer(row)).transpose()?;
        Ok(row.map_or(base, |row| self.host.load(base + row) as i64) + self.integer(&address.offset)?)
    }

    /// The address of each lane that is live.
    fn cells(&mut self, cells: &Cells) -> Result<Vec<Option<i64>>, String> {
        let first = self.address(&cells.address)?;
        let is_live = |lane: usize| cells.mask.is_none_or(|mask| self.values[&mask][lane] != 0);
        Ok((0..cells.lanes as usize)
            .map(|lane| is_live(lane).then(|| first + lane as i64 * cells.element.bytes))
            .collect())
    }

    fn call(&mut self, call: &Call) -> Result<(), String> {
        let mut arguments = Vec::new();
        for argument in &call.arguments {
            arguments.push(match argument {
                Argument::Integer(value) => self.integer(value)?,
                Argument::Pointer(address) => self.address(address)?,
            });
        }
        Frame::new(self.code, self.host, arguments).block(&self.code.routines[call.routine].body)
    }

    fn compute(&mut self, compute: &Compute) -> Result<Lanes, String> {
        let of = |value: &ValueId| &self.values[value];
        Ok(match compute {
            Compute::Input(input) => vec![self.host.input(*input)],
            Compute::Flag(value) => vec![(*value).into()],
            Compute::Integer(value, bits) => {
                vec![self.integer(value)? as u64 & (u64::MAX >> 64u32.saturating_sub(*bits))]
            }
            Compute::Test(value) => vec![(self.integer(value)? != 0).into()],
            Compute::Load(cells) => {
                self.cells(cells)?.into_iter().map(|at| at.map_or(0, |at| self.host.load(at))).collect()
            }
            Compute::Get(variable) => self.variables.get(variable).ok_or(format!("{variable} is not set"))?.clone(),
            Compute::Apply(operation, _, operands) => {
                let lanes = 0..operands.first().map_or(1, |first| of(first).len());
                let each: Vec<Lanes> =
                    lanes.map(|lane| operands.iter().map(|value| of(value)[lane]).collect()).collect();
                each.iter().map(|operands| self.host.apply(*operation, operands)).collect()
            }
            Compute::IsNegative(value) => of(value).iter().map(|&bits| (f64::from_bits(bits) < 0.0).into()).collect(),
            Compute::And([a, b]) => of(a).iter().zip(of(b)).map(|(a, b)| a & b).collect(),
            Compute::Or([a, b]) => of(a).iter().zip(of(b)).map(|(a, b)| a | b).collect(),
            Compute::Select([test, a, b]) => {
                of(test).iter().enumerate().map(|(lane, &test)| of(if test != 0 { a } else { b })[lane]).collect()
            }
            Compute::Choose(test, arms) => {
                let arm = &arms[usize::from(of(test)[0] == 0)];
                self.block(&arm.body)?;
                self.values[&arm.value].clone()
            }
            Compute::Splat(value, lanes) => vec![of(value)[0]; *lanes as usize],
            Compute::Build(values) => values.iter().map(|value| of(value)[0]).collect(),
            Compute::Shuffle([a, b], lanes) => {
                let both = [&of(a)[..], of(b)].concat();
                lanes.iter().map(|&lane| both[lane as usize]).collect()
            }
            Compute::Extract(vector, lane) => {
                vec![*of(vector).get(self.integer(lane)? as usize).ok_or("no such lane")?]
            }
            Compute::Mask { live: [first, last], lanes, .. } => {
                let live = self.integer(first)?..=self.integer(last)?;
                (0..*lanes).map(|lane| live.contains(&lane.into()).into()).collect()
            }
            Compute::Fill(filler, like) => vec![self.host.filler(*filler); of(like).len()],
        })
    }

    fn block(&mut self, body: &[Inst]) -> Result<(), String> {
        for inst in body {
            match inst {
                Inst::Let(value, compute) => {
                    let lanes = self.compute(compute)?;
                    self.values.insert(*value, lanes);
                }
                Inst::Store(value, cells) => {
                    for (at, &lane) in self.cells(cells)?.into_iter().zip(&self.values[value]) {
                        at.into_iter().for_each(|at| self.host.store(at, lane));
                    }
                }
                Inst::Set(variable, value) => _ = self.variables.insert(*variable, self.values[value].clone()),
                Inst::For(inner) => {
                    let (first, last) = (self.integer(&inner.first)?, self.integer(&inner.last)?);
                    if first > last {
                        return Err(format!("the loop over c{} is entered, though it is empty", inner.depth));
                    }
                    for counter in (first..=last).step_by(inner.step as usize) {
                        self.counters.insert(inner.depth, counter);
                        self.block(&inner.body)?;
                    }
                }
                Inst::If(test, blocks) => self.block(&blocks[usize::from(self.values[test][0] == 0)])?,
                Inst::Call(call) => self.call(call)?,
                Inst::Prefetch(_) | Inst::Describe(..) | Inst::Fail(_) => {}
                Inst::Note(_) | Inst::Require(..) => return Err("the guard's code is not interpreted".into()),
            }
        }
        Ok(())
    }
}
