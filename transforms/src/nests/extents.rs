//! Records which lines each loop covers and how much it runs, so that `polly-rs report` can rank it by time.

use super::remarks::{RECORDED, is_generated, is_recorded};
use itertools::Itertools;
use polly_llvm::{Analyses, Function, Location, Loop, Remark, RemarkKind};

/// Must run before any loop is changed.
pub fn record(function: Function, analyses: Analyses) {
    if !is_recorded(function, RECORDED) || is_generated(function) {
        return;
    }
    for of in analyses.loops(function).all() {
        let Some(start) = of.location() else { continue };
        let (first, last) = lines(of, start);
        let work = of
            .blocks()
            .into_iter()
            .map(|block| analyses.profile_count(block).saturating_mul(block.instructions().len() as u64));
        let count = function.has_profile().then(|| work.fold(0, u64::saturating_add));
        let count = count.map(|count| format!(r#","count":{count}"#)).unwrap_or_default();
        let message = format!(r#"{{"lines":[{first},{last}],"depth":{}{count}}}"#, of.depth());
        let (kind, name) = (RemarkKind::Analysis, "Extent");
        function.emit(&Remark { kind, pass: RECORDED, name, location: Some(start), message });
    }
}

/// Inlined code counts as the line of its call.
fn lines(of: Loop, start: Location) -> (u32, u32) {
    let in_own_frame = |at: Location| {
        let mut frames = std::iter::successors(Some(at), |inner| inner.inlined_at());
        frames.find(|frame| frame.inlined_at() == start.inlined_at()).filter(|frame| frame.file() == start.file())
    };
    let lines = of.instructions().filter_map(|inst| inst.location()).unique().filter_map(in_own_frame);
    // Code that LLVM has sunk into the loop keeps its earlier line.
    (start.line(), lines.map(Location::line).fold(start.line(), u32::max))
}
