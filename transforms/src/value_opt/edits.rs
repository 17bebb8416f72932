//! Changes of single instructions, and the remarks on them.

use polly_analysis::exact::Sign;
use polly_llvm::{Builder, Inst, Location, Opcode, Remark, RemarkKind, TypeKind, Value};

pub(super) enum Edit {
    /// `loosened` must lose the flags that could make `by` poison where the instruction is not.
    Replace {
        by: Value,
        loosened: Vec<Inst>,
    },
    NoWrap(Sign),
    Unsigned(Opcode),
}

pub(super) struct Plan {
    /// Each comes after those of the instructions that dominate it.
    pub edits: Vec<(Inst, Edit)>,
    /// Where the planning stopped for lack of budget.
    pub stopped_at: Option<Inst>,
}

pub(super) fn remark(
    kind: RemarkKind,
    name: &'static str,
    location: Option<Location>,
    message: impl Into<String>,
) -> Remark {
    Remark { kind, pass: "polly-value-opt", name, location, message: message.into() }
}

pub(super) fn is_truth(inst: Inst) -> bool {
    inst.ty().kind() == TypeKind::Int(1)
}

impl Plan {
    pub fn folds_tests(&self) -> bool {
        self.edits.iter().any(|(inst, edit)| is_truth(*inst) && matches!(edit, Edit::Replace { .. }))
    }

    /// Returns whether there was anything to do. The instructions that are replaced stay behind, unused.
    pub fn apply(self, remarks: &mut Vec<Remark>) -> bool {
        let stop = "stopped simplifying values here: the compile-time budget for this function ran out";
        remarks.extend(self.stopped_at.map(|inst| remark(RemarkKind::Missed, "OverBudget", inst.location(), stop)));
        // Backwards, so that a value which has taken another's place is itself replaced afterwards.
        for (inst, edit) in self.edits.iter().rev() {
            match *edit {
                Edit::Replace { by, .. } => inst.value().replace_all_uses_with(by),
                Edit::NoWrap(sign) => inst.add_no_wrap(sign == Sign::Signed),
                Edit::Unsigned(opcode) => {
                    let builder = Builder::new(inst.ty().context());
                    builder.before(*inst);
                    builder.set_location(inst.location());
                    let new = builder.binary(opcode, inst.operand(0), inst.operand(1));
                    new.set_name(&inst.value().name());
                    inst.value().replace_all_uses_with(new);
                }
            }
        }
        for (inst, edit) in &self.edits {
            let (name, message) = match edit {
                Edit::Replace { by, loosened } => {
                    loosened.iter().for_each(|inst| inst.drop_poison_flags());
                    match by.as_const_int() {
                        Some(truth) if is_truth(*inst) => {
                            ("Folded", format!("removed a test that is always {}", truth != 0))
                        }
                        Some(number) => ("Constant", format!("replaced a computation that always gives {number}")),
                        None => ("Redundant", "removed a computation that equals an earlier value".into()),
                    }
                }
                Edit::NoWrap(_) => ("NoWrap", "proved that this arithmetic does not wrap".into()),
                Edit::Unsigned(_) => ("Unsigned", "made a division unsigned, as nothing in it is negative".into()),
            };
            remarks.push(remark(RemarkKind::Passed, name, inst.location(), message));
        }
        !self.edits.is_empty()
    }
}
