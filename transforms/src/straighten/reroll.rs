//! Rolls up a body that LLVM or the author has unrolled, so that vectors need not be gathered from its copies.
//!
//! ```text
//! for (i < n) { s += a[i][0]; s += a[i][1]; s += a[i][2]; }     =>     for (t < 3 * n) s += a[0][t];
//! ```
//!
//! It is legal if the copies cover each row without a gap, and accesses that may meet keep their order.

use super::counted::{Counted, Frame};
use super::repeats::Repeats;
use polly_llvm::{Analyses, Builder, Inst, IntPredicate, Opcode};

/// With fewer cells no vector loop would run.
const LEAST_CELLS: i64 = 32;
/// So that the count of cells cannot overflow.
const MAX_ROWS: i64 = 1 << 48;

pub(super) fn run(counted: &Counted, repeats: &Repeats, analyses: Analyses, trace: &dyn Fn(&Builder)) -> Option<()> {
    let frame = Frame::open(counted, (LEAST_CELLS / repeats.count).max(2), analyses)?;
    let (builder, one) = (&frame.builder, frame.number(1));
    trace(builder);
    let is_modest = builder.icmp(IntPredicate::ULT, frame.last, frame.number(MAX_ROWS));
    let rows = builder.select(is_modest, builder.binary(Opcode::Add, frame.last, one), frame.number(MAX_ROWS));
    let last = builder.binary(Opcode::Sub, builder.binary_nsw(Opcode::Mul, rows, frame.number(repeats.count)), one);
    let start = |(access, _): (&Inst, _)| Some(frame.at(access.pointer_operand()?, frame.number(0)));
    let starts: Vec<_> = repeats.moving.iter().filter_map(start).collect();
    frame.copy(last, rows, &[], |copies, counter| {
        let own = |inst: Inst| copies.value(inst.value()).as_inst().expect("it was copied");
        // The copies may have promised different things of their operands.
        let body = copies.block(counted.latch).instructions();
        body.into_iter().filter(|inst| !inst.operands().contains(&counter)).for_each(Inst::drop_poison_flags);
        for ((&access, &bytes), start) in repeats.moving.iter().zip(starts) {
            let (access, is_store) = (own(access), access.opcode() == Opcode::Store);
            builder.before(access);
            let offset = builder.binary_nsw(Opcode::Mul, counter, frame.number(bytes));
            access.set_operand(usize::from(is_store), builder.byte_offset_inbounds(start, offset));
            access.set_alignment(access.alignment().min(bytes as u32));
            // A tag may name one field of the row, and a promise about rows says nothing of their cells.
            ["tbaa", "alias.scope", "noalias", "range", "llvm.access.group"]
                .iter()
                .for_each(|kind| access.set_metadata(kind, None));
        }
        repeats.repeated.iter().for_each(|&store| own(store).erase());
        for &(phi, last, first) in &repeats.sums {
            own(last).set_operand(0, own(phi).value());
            own(last).set_operand(1, copies.value(first));
        }
    });
    builder.br(frame.finish);
    frame.close();
    Some(())
}
