//! Copies the blocks of a loop within its function.

use polly_analysis::graph::Visited;
use polly_analysis::lanes::Table;
use polly_llvm::{Block, Builder, Inst, Opcode, Value};

/// The counterparts of a loop's blocks and instructions.
pub(crate) struct Copies(Table<Value, Value>);

impl Copies {
    /// Copies `blocks`, whose values are used outside them only by the phis that they lead to. Those get edges from the
    /// copy too. Edges into the copy are left to the caller. `replaced` has what stands for values from outside.
    pub fn of(blocks: &[Block], replaced: Table<Value, Value>) -> Copies {
        let function = blocks[0].function();
        let (builder, mut copies) = (Builder::new(function.context()), Copies(replaced));
        copies.0.extend(blocks.iter().map(|block| (block.value(), function.append_block("copy").value())));
        let all = || blocks.iter().flat_map(|block| block.instructions());
        for inst in all() {
            builder.at_end(copies.block(inst.block()));
            let copy =
                if inst.opcode() == Opcode::Phi { builder.phi(inst.ty()) } else { builder.clone_with(inst, &[]) };
            copy.set_metadata("DIAssignID", None);
            copies.0.insert(inst.value(), copy.value());
        }
        for inst in all() {
            let copy = copies.value(inst.value()).as_inst().expect("it was copied");
            if inst.opcode() == Opcode::Phi {
                let inside = inst.incoming().into_iter().filter(|(_, from)| blocks.contains(from));
                inside.for_each(|(value, from)| copy.add_incoming(copies.value(value), copies.block(from)));
            } else {
                inst.operands()
                    .into_iter()
                    .enumerate()
                    .for_each(|(at, operand)| copy.set_operand(at, copies.value(operand)));
            }
        }
        let exits: Visited<Block> =
            blocks.iter().flat_map(|block| block.successors()).filter(|next| !blocks.contains(next)).collect();
        for phi in exits.into_iter().flat_map(Block::phis) {
            let inside = phi.incoming().into_iter().filter(|(_, from)| blocks.contains(from));
            inside.for_each(|(value, from)| phi.add_incoming(copies.value(value), copies.block(from)));
        }
        copies
    }

    /// A value from outside is its own counterpart.
    pub fn value(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    pub fn block(&self, block: Block) -> Block {
        self.value(block.value()).as_block().expect("a block stands for a block")
    }

    /// Gives the copy of `phi` an edge from outside.
    pub fn enter(&self, phi: Inst, value: Value, from: Block) {
        self.value(phi.value()).as_inst().expect("it was copied").add_incoming(value, from);
    }
}
