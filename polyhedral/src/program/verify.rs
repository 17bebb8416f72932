//! Checks that code is well formed, so that a fault of lowering costs a nest and not the build:
//!
//! - Each value is defined once, and used only after that in its block or in blocks inside it.
//! - Counters, variables, arguments and routines exist. A routine sees no parameter or buffer, and calls nothing.
//! - Operands agree in their lanes, tests are scalars, and only numbers form vectors in memory.

use super::code::*;
use super::expr::Expr;
use crate::model::Kind;
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

type Verdict<T = ()> = Result<T, String>;

struct Verifier<'a> {
    code: &'a Code,
    function: &'a Function,
    is_routine: bool,
    /// The values in sight, with their lanes.
    visible: HashMap<ValueId, u32>,
    defined: HashSet<ValueId>,
    counters: Vec<usize>,
}

fn require(holds: bool, complaint: &str) -> Verdict {
    holds.then_some(()).ok_or_else(|| complaint.into())
}

impl Code {
    /// The first fault, with the instruction that has it.
    pub fn verify(&self) -> Verdict {
        for (function, is_routine) in self.routines.values().map(|routine| (routine, true)).chain([(&self.main, false)])
        {
            let (visible, defined, counters) = Default::default();
            let mut verifier = Verifier { code: self, function, is_routine, visible, defined, counters };
            verifier.block(&function.body, None)?;
        }
        Ok(())
    }
}

impl Verifier<'_> {
    /// Returns the lanes of `result`.
    fn block(&mut self, body: &[Inst], result: Option<ValueId>) -> Verdict<u32> {
        for inst in body {
            let place = |why: String| format!("{why}, in `{}`", inst.to_string().lines().next().unwrap_or_default());
            self.inst(inst).map_err(place)?;
        }
        let lanes = result.map_or(Ok(1), |value| self.lanes(value));
        for inst in body {
            if let Inst::Let(value, _) = inst {
                self.visible.remove(value);
            }
        }
        lanes
    }

    fn lanes(&self, value: ValueId) -> Verdict<u32> {
        self.visible.get(&value).copied().ok_or_else(|| format!("{value} is not in sight"))
    }

    /// The lanes that all of `values` have.
    fn common(&self, values: &[ValueId]) -> Verdict<u32> {
        let lanes: Vec<u32> = values.iter().map(|&value| self.lanes(value)).try_collect()?;
        require(lanes.iter().all_equal(), "operands differ in their lanes")
            .map(|()| lanes.first().copied().unwrap_or(1))
    }

    fn scalars(&self, values: &[ValueId]) -> Verdict {
        require(self.common(values)? == 1, "a scalar is needed")
    }

    fn expr(&self, expr: &Expr) -> Verdict {
        expr.leaves().into_iter().try_for_each(|leaf| match leaf {
            Expr::Loop(depth) => require(self.counters.contains(depth), "a counter is outside its loop"),
            Expr::Param(_) => require(!self.is_routine, "a routine sees a parameter of the region"),
            Expr::Argument(at) => self.parameter(*at, Parameter::Integer),
            leaf => require(matches!(leaf, Expr::Const(_)), "a coordinate was not filled in"),
        })
    }

    fn parameter(&self, at: usize, kind: Parameter) -> Verdict {
        require(self.function.parameters.get(at) == Some(&kind), "there is no such argument")
    }

    fn address(&self, address: &Address) -> Verdict {
        match address.base {
            Base::Argument(at) => self.parameter(at, Parameter::Pointer),
            _ => require(!self.is_routine, "a routine sees memory that it was not given"),
        }?;
        address.expressions().try_for_each(|expr| self.expr(expr))
    }

    fn cells(&self, cells: &Cells) -> Verdict<u32> {
        require(cells.lanes == 1 || cells.element.kind != Kind::Other, "this type has no vectors")?;
        require(cells.lanes > 0 && cells.alignment.is_power_of_two(), "bad lanes or alignment")?;
        let mask = cells.mask.map(|mask| self.lanes(mask)).transpose()?;
        require(mask.is_none_or(|lanes| lanes == cells.lanes && lanes > 1), "the mask does not fit")?;
        self.address(&cells.address).map(|()| cells.lanes)
    }

    fn variable(&self, variable: VariableId) -> Verdict<u32> {
        match self.function.variables.get(variable).ok_or("there is no such variable")? {
            Register::Flag => Ok(1),
            Register::Lanes(_, lanes) => Ok(*lanes),
        }
    }

    fn call(&self, call: &Call) -> Verdict {
        let routine =
            self.code.routines.get(call.routine).filter(|_| !self.is_routine).ok_or("no such routine is in sight")?;
        let kind = |argument: &Argument| match argument {
            Argument::Integer(value) => self.expr(value).map(|()| Parameter::Integer),
            Argument::Pointer(address) => self.address(address).map(|()| Parameter::Pointer),
        };
        let given: Vec<Parameter> = call.arguments.iter().map(kind).try_collect()?;
        require(given == routine.parameters, "the call does not fit")
    }

    /// Returns the lanes of the result.
    fn compute(&mut self, compute: &Compute) -> Verdict<u32> {
        match compute {
            Compute::Input(_) | Compute::Flag(_) => Ok(1),
            Compute::Integer(value, _) | Compute::Test(value) => self.expr(value).map(|()| 1),
            Compute::Load(cells) => self.cells(cells),
            Compute::Get(variable) => self.variable(*variable),
            Compute::Apply(.., operands) => self.common(operands),
            Compute::And(operands) | Compute::Or(operands) => self.common(operands),
            Compute::Select(operands) => self.common(operands),
            Compute::IsNegative(value) | Compute::Fill(_, value) => self.lanes(*value),
            Compute::Choose(test, arms) => {
                self.scalars(&[*test])?;
                let (a, b) =
                    (self.block(&arms[0].body, Some(arms[0].value))?, self.block(&arms[1].body, Some(arms[1].value))?);
                require(a == b, "the arms differ in their lanes").map(|()| a)
            }
            Compute::Splat(value, lanes) => {
                self.scalars(&[*value]).and(require(*lanes > 1, "too few lanes")).map(|()| *lanes)
            }
            Compute::Build(values) => {
                self.scalars(values).and(require(values.len() > 1, "too few lanes")).map(|()| values.len() as u32)
            }
            Compute::Shuffle(vectors, picked) => {
                let lanes = self.common(vectors)?;
                require(lanes > 1 && picked.len() > 1 && picked.iter().all(|&lane| lane < 2 * lanes), "no such lane")?;
                Ok(picked.len() as u32)
            }
            Compute::Extract(vector, lane) => {
                require(self.lanes(*vector)? > 1, "a vector is needed").and(self.expr(lane)).map(|()| 1)
            }
            Compute::Mask { live, lanes, .. } => live.iter().try_for_each(|end| self.expr(end)).map(|()| *lanes),
        }
    }

    fn inst(&mut self, inst: &Inst) -> Verdict {
        match inst {
            Inst::Let(value, compute) => {
                let lanes = self.compute(compute)?;
                self.visible.insert(*value, lanes);
                require(self.defined.insert(*value), "a value is defined twice")
            }
            Inst::Store(value, cells) => require(self.lanes(*value)? == self.cells(cells)?, "the value does not fit"),
            Inst::Set(variable, value) => {
                require(self.lanes(*value)? == self.variable(*variable)?, "the value does not fit")
            }
            Inst::Prefetch(address) => self.address(address),
            Inst::For(inner) => {
                let team = inner.threads.iter().map(|threads| &threads.is_worthwhile);
                [&inner.first, &inner.last].into_iter().chain(team).try_for_each(|expr| self.expr(expr))?;
                require(inner.step > 0 && !self.counters.contains(&inner.depth), "a bad step, or a counter in use")?;
                self.counters.push(inner.depth);
                self.block(&inner.body, None)?;
                self.counters.pop();
                Ok(())
            }
            Inst::If(test, blocks) => {
                self.scalars(&[*test])?;
                blocks.iter().try_for_each(|body| self.block(body, None).map(drop))
            }
            Inst::Call(call) => self.call(call),
            Inst::Fail(_) => Ok(()),
            Inst::Describe(_, counter) => self.expr(counter),
            Inst::Note(address) => self.scalars(&[*address]),
            Inst::Require(length, least) => self.scalars(&[*length]).and(self.expr(least)),
        }
    }
}
