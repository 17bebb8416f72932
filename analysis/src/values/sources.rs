//! Where each parameter comes from.

use polly_llvm::{Inst, Value};
use polly_polyhedral::model::{Invariant, Param, ParamId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParamSource {
    /// Defined before the region, or computed in it from other parameters without a chance of trapping.
    Value(Value),
    /// A load or division in the region, which may only run where the source runs it.
    Hoisted {
        inst: Inst,
        address: Option<(ParamId, Invariant)>,
    },
    Derived,
}

#[derive(Clone, Debug)]
pub struct ParamInfo {
    pub param: Param,
    pub source: ParamSource,
    /// The parameters that it is computed from.
    pub from: Vec<ParamId>,
    /// Hoisted loads that are assumed to give this same value.
    pub reloaded_as: Vec<ParamId>,
}

impl ParamInfo {
    pub fn value(&self) -> Option<Value> {
        match self.source {
            ParamSource::Value(value) => Some(value),
            ParamSource::Hoisted { inst, .. } => Some(inst.value()),
            ParamSource::Derived => None,
        }
    }
}
