//! Which values and which ways through the body differ from lane to lane.

use super::body::Body;
use super::buffers::Buffer;
use super::carried::Carried;
use super::forms::{Atom, Form, LANE};
use super::nest::Nest;
use super::prices::is_square_root;
use super::waves::{COLUMNS, Wave};
use crate::graph::{Visited, value_operands};
use polly_llvm::{Block, Inst, Opcode, Value};

/// A value that is not *varying* is the same in all lanes that compute it, and stays a scalar.
#[derive(Clone, Debug, Default)]
pub struct Spread {
    varying: Visited<Value>,
    /// The blocks that lanes reach by different ways, or after different numbers of iterations.
    divergent: Visited<Block>,
}

impl Spread {
    pub(super) fn new(nest: &Nest, private: &[Buffer], carried: &Carried, wave: Option<&Wave>) -> Spread {
        let (body, mut spread) = (&nest.body, Spread::default());
        // A cursor stands for the place of the first live lane.
        let is_scalar = |inst: &Inst| carried.records.contains(inst) || nest.cursors.contains_key(inst);
        let phis = body.cycles[0].header.phis().into_iter().filter(|phi| !is_scalar(phi));
        spread.varying.extend(phis.chain(private.iter().flat_map(|buffer| buffer.members.clone())).map(Inst::value));
        if let Some(wave) = wave {
            spread
                .varying
                .extend(body.cycles[COLUMNS].header.phis().iter().chain(wave.links.keys()).map(|inst| inst.value()));
        }
        loop {
            let known = spread.varying.len() + spread.divergent.len();
            for &block in body.blocks.keys() {
                // The lanes of a wavefront are at different columns, but do as many as each other.
                if spread.diverges(block, body) && !(wave.is_some() && body.headed_by(block).is_some()) {
                    spread.divergent.insert(block);
                }
                for inst in block.instructions().into_iter().filter(|inst| !is_scalar(inst)) {
                    let is_blended = inst.opcode() == Opcode::Phi && body.blocks[&block].is_join;
                    if (is_blended && spread.divergent.contains(&block))
                        || (body.sets_errno(inst) && !is_square_root(inst))
                        || value_operands(inst).into_iter().any(|operand| spread.varies(operand))
                    {
                        spread.varying.insert(inst.value());
                    }
                }
            }
            if spread.varying.len() + spread.divergent.len() == known {
                return spread;
            }
        }
    }

    fn diverges(&self, block: Block, body: &Body) -> bool {
        let node = &body.blocks[&block];
        let (edges, top): (Vec<Block>, _) = match body.headed_by(block) {
            Some(0) => return false,
            Some(cycle) => (body.cycles[cycle].exits.iter().map(|(from, _)| *from).collect(), Some(block)),
            None => (node.entries.clone(), node.parent),
        };
        let loses_lanes =
            |from| body.ancestors(from).take_while(|&above| Some(above) != top).any(|at| self.narrows(at, body));
        edges.into_iter().any(|from| self.branch_varies(from, body) || loses_lanes(from))
    }

    /// Whether lanes may leave `block` by different edges. If one leaves the lane loop, the group is given up.
    pub fn branch_varies(&self, block: Block, body: &Body) -> bool {
        body.successors(block).len() > 1
            && block.terminator().and_then(Inst::condition).is_some_and(|test| self.varies(test))
    }

    /// Whether `block` may run with only some of the lanes that its parent had.
    pub fn narrows(&self, block: Block, body: &Body) -> bool {
        self.divergent.contains(&block) && (!body.blocks[&block].follows || body.headed_by(block).is_some())
    }

    /// Whether lanes come to `block` by different ways or at different times.
    pub fn is_divergent(&self, block: Block) -> bool {
        self.divergent.contains(&block)
    }

    /// Whether some lanes may be idle in `block`.
    pub fn is_masked(&self, block: Block, body: &Body) -> bool {
        body.ancestors(block).any(|above| self.narrows(above, body))
    }

    /// Whether `value` needs a vector.
    pub fn varies(&self, value: Value) -> bool {
        self.varying.contains(&value)
    }

    /// `form` as a part that is the same in all lanes but for a stride, that stride, and the part that is neither.
    pub fn parts(&self, form: &Form, nest: &Nest) -> [Form; 3] {
        let is_irregular = |atoms: &[Atom]| {
            atoms.iter().filter(|&&atom| atom == LANE).count() > 1
                || atoms
                    .iter()
                    .any(|atom| matches!(*atom, Atom::Data(index) if self.varies(nest.symbols.values[index])))
        };
        let regular = form.filter(|atoms| !is_irregular(atoms));
        let stride = super::forms::split(&regular, LANE).expect("squares are irregular").0;
        [regular, stride, form.filter(is_irregular)]
    }
}
