//! A region's model, with the tables that lead back from its ids to the IR.

use super::lifetimes::Scoped;
use crate::fusion::MulAdd;
use crate::region::Region;
use crate::values::ParamSource;
use polly_llvm::{Block, Inst, Type, Value};
use polly_polyhedral::model::*;
use std::collections::HashMap;

/// What a [`Node::Input`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// A constant, or a value from before the region.
    Value(Value),
    /// A preloaded value, in its own type.
    Param(ParamId),
    /// An integer of this many bits, computed with wrapping.
    Polynomial(Invariant, u32),
}

/// How to generate the operation that an [`OpId`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Recipe {
    /// This instruction, with new operands.
    Clone(Inst),
    /// `start + step * iteration`, in the type of this phi.
    Induction(Inst),
    /// The multiply-add that ends in this instruction.
    MulAdd(Inst, MulAdd),
    /// This multiplication, in a form that nothing can be fused with.
    Product(Inst),
}

impl Recipe {
    /// The source's instruction.
    pub fn inst(self) -> Inst {
        let (Recipe::Clone(inst) | Recipe::Induction(inst) | Recipe::MulAdd(inst, _) | Recipe::Product(inst)) = self;
        inst
    }

    /// Whether both give the same result from the same operands. Only plain arithmetic is compared.
    pub(super) fn is_like(self, other: Recipe) -> bool {
        use polly_llvm::Opcode::*;
        let kind = |recipe: Recipe| {
            let inst = recipe.inst();
            let is_plain = match recipe {
                Recipe::Clone(_) => matches!(inst.opcode(), Add | Sub | Mul | FAdd | FSub | FMul | SExt | ZExt | FPExt),
                _ => !matches!(recipe, Recipe::Induction(_)),
            };
            let form = if let Recipe::MulAdd(_, form) = recipe { Some(form) } else { None };
            let flags = [Inst::has_nsw, Inst::has_nuw, Inst::is_nneg, Inst::allows_reassoc, Inst::allows_contract];
            is_plain
                .then(|| (std::mem::discriminant(&recipe), inst.opcode(), inst.ty(), form, flags.map(|has| has(inst))))
        };
        kind(self).is_some_and(|own| kind(other) == Some(own))
    }
}

/// A loop of the source.
#[derive(Clone, Copy, Debug)]
pub struct SourceLoop {
    /// Identifies the loop, and outlives LLVM's loop analysis.
    pub header: Block,
    /// The phi that equals the counter, or with `false` its negation.
    pub variable: Option<(Inst, bool)>,
}

/// A region's model, and what its ids stand for.
pub struct Model {
    /// The model proper, which knows nothing of LLVM.
    pub scop: Scop,
    /// The blocks that it describes.
    pub region: Region,
    /// By [`InputId`].
    pub inputs: Vec<Input>,
    /// By [`OpId`].
    pub recipes: Vec<Recipe>,
    /// By [`TypeId`].
    pub types: Vec<Type>,
    /// By [`ParamId`].
    pub params: Vec<ParamSource>,
    /// The instructions that the guard executes in the region's place.
    pub hoisted: HashMap<Inst, ParamId>,
    /// For a phi that never changes, the operand that stands for it.
    pub stand_ins: HashMap<Value, Value>,
    /// By [`LoopId`]. The loops of block copies come after these.
    pub loops: Vec<SourceLoop>,
    /// The values that are used after the region, and the temporaries that end up holding them.
    pub live_outs: Vec<(Inst, ArrayId)>,
    /// The local arrays that must be alive throughout the new code.
    pub scoped: Vec<Scoped>,
}
