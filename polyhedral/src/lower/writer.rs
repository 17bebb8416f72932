//! A function under construction.

use super::frame::Frame;
use super::places::Places;
use crate::model::{Access, Options, ParamId, Scop, StmtId};
use crate::program::*;
use cranelift_entity::PrimaryMap;
use std::collections::HashMap;

pub(super) struct Writer<'a> {
    pub scop: &'a Scop,
    pub places: &'a Places,
    pub options: &'a Options,
    /// Its body is the block that is being written.
    pub function: Function,
    pub routines: PrimaryMap<RoutineId, Function>,
    /// In a routine, what it takes from outside.
    pub frame: Option<Frame>,
    values: usize,
    /// Cells that the current innermost loop keeps in variables.
    pub held: HashMap<(StmtId, Address), VariableId>,
    /// Parameters whose values have been tested.
    pub assumed: Vec<(ParamId, i64)>,
    /// The statements' conditions have been tested already.
    pub conditions_hold: bool,
    pub is_in_thread: bool,
    /// During a probe, whether every condition has held.
    pub probed: Option<VariableId>,
    /// Whether a square root has failed.
    pub failed_root: Option<VariableId>,
}

impl<'a> Writer<'a> {
    pub fn new(scop: &'a Scop, places: &'a Places, options: &'a Options, frame: Option<Frame>) -> Writer<'a> {
        let (function, routines, values, held, assumed, conditions_hold, is_in_thread, probed, failed_root) =
            Default::default();
        Writer {
            scop,
            places,
            options,
            function,
            routines,
            frame,
            values,
            held,
            assumed,
            conditions_hold,
            is_in_thread,
            probed,
            failed_root,
        }
    }

    pub fn push(&mut self, inst: Inst) {
        self.function.body.push(inst);
    }

    pub fn define(&mut self, compute: Compute) -> ValueId {
        let value = ValueId::new(self.values);
        self.values += 1;
        self.push(Inst::Let(value, compute));
        value
    }

    /// A new variable that starts with `value`.
    pub fn variable(&mut self, register: Register, value: ValueId) -> VariableId {
        let variable = self.function.variables.push(register);
        self.push(Inst::Set(variable, value));
        variable
    }

    pub fn flag(&mut self, value: bool) -> VariableId {
        let value = self.define(Compute::Flag(value));
        self.variable(Register::Flag, value)
    }

    /// Joins `test` to what `flag` holds.
    pub fn latch(&mut self, flag: VariableId, test: ValueId, join: fn([ValueId; 2]) -> Compute) {
        let so_far = self.define(Compute::Get(flag));
        let value = self.define(join([so_far, test]));
        self.push(Inst::Set(flag, value));
    }

    /// What `write` adds, as a block of its own.
    pub fn block<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Vec<Inst>, T) {
        let outside = std::mem::take(&mut self.function.body);
        let result = write(self);
        (std::mem::replace(&mut self.function.body, outside), result)
    }

    pub fn branch(&mut self, test: ValueId, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let blocks = [self.block(then).0, self.block(otherwise).0];
        self.push(Inst::If(test, blocks));
    }

    /// `test` is in this function's terms.
    pub fn either(&mut self, test: Expr, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        match test {
            Expr::Const(0) => otherwise(self),
            Expr::Const(_) => then(self),
            _ => {
                let test = self.define(Compute::Test(test));
                self.branch(test, then, otherwise);
            }
        }
    }

    fn with_assumptions(&self, expr: &Expr) -> Expr {
        self.assumed
            .iter()
            .fold(expr.clone(), |expr, &(param, value)| expr.replaced(&Expr::Param(param), &Expr::Const(value)))
    }

    /// An expression of the outline, in this function's terms.
    pub fn integer(&mut self, expr: &Expr) -> Expr {
        let expr = self.with_assumptions(expr);
        self.frame.as_mut().map_or(expr.clone(), |frame| frame.integer(&expr))
    }

    /// A statement's address for the instance at `coordinates`, in this function's terms.
    pub fn address(&mut self, address: &Address, coordinates: &[Expr]) -> Address {
        let address = address.map(|expr| self.with_assumptions(&expr.at(coordinates)));
        self.frame.as_mut().map_or(address.clone(), |frame| frame.address(&address))
    }

    pub fn depth(&self, in_outline: usize) -> usize {
        self.frame.as_ref().map_or(in_outline, |frame| frame.depth(in_outline))
    }

    /// The one cell of `access` at `address`. A routine knows nothing of the arrays and the lines that it serves.
    pub fn cell(&self, access: &Access, address: Address) -> Cells {
        let is_ours = self.places.temporaries.contains_key(&access.array);
        let alignment =
            if is_ours { (access.element.bytes as u32).next_power_of_two().min(16) } else { access.alignment };
        let (array, origin) = if self.frame.is_some() { (None, None) } else { (Some(access.array), access.origin) };
        Cells { address, element: access.element, lanes: 1, mask: None, alignment, array, origin }
    }
}
