//! Where each parameter comes from.

use polly_llvm::{Inst, Value};
use polly_polyhedral::model::{Invariant, Param, ParamId};

/// How the guard gets a parameter's value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParamSource {
    /// Defined before the region, or computed in it from other parameters without a chance of trapping.
    Value(Value),
    /// A load or division in the region, which may only run where the source runs it.
    Hoisted {
        /// The source's instruction, which the guard copies.
        inst: Inst,
        /// For a load: the pointer, and the offset from it in bytes.
        address: Option<(ParamId, Invariant)>,
    },
    /// Computed from other parameters, with no counterpart in the IR.
    Derived,
}

/// A parameter of the model, with what ties it to the IR.
#[derive(Clone, Debug)]
pub struct ParamInfo {
    /// Its name and range, as the model has them.
    pub param: Param,
    /// Where its value comes from.
    pub source: ParamSource,
    /// The parameters that it is computed from.
    pub from: Vec<ParamId>,
    /// Hoisted loads that are assumed to give this same value.
    pub reloaded_as: Vec<ParamId>,
}

impl ParamInfo {
    /// `None` for a derived parameter.
    pub fn value(&self) -> Option<Value> {
        match self.source {
            ParamSource::Value(value) => Some(value),
            ParamSource::Hoisted { inst, .. } => Some(inst.value()),
            ParamSource::Derived => None,
        }
    }
}
