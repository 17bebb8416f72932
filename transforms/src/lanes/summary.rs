//! What a remark says about a loop in lanes.

use itertools::Itertools;
use polly_analysis::lanes::Plan;

pub(crate) fn summary(plan: &Plan) -> String {
    [format!("ran {} iterations side by side in lanes", plan.shape.lanes)].into_iter().chain(features(plan)).join("; ")
}

/// What it takes, beyond plain vectors.
pub(crate) fn features(plan: &Plan) -> impl Iterator<Item = String> {
    let (layout, body) = (&plan.layout, &plan.layout.nest.body);
    let has_buffer = |is_stage: bool| layout.buffers.iter().any(|buffer| buffer.scope.is_some() == is_stage);
    let features = [
        (
            body.cycles[1..].iter().any(|cycle| layout.spread.is_divergent(cycle.header)),
            "inner loops go on until every lane is done",
        ),
        (layout.wave.is_some(), "each row runs behind the one above, as a wavefront"),
        (has_buffer(true), "rows are transposed"),
        (has_buffer(false), "each lane has its own scratch space"),
        (!layout.carried.serial.is_empty(), "what depends on earlier iterations runs in their order"),
        (!layout.nest.cursors.is_empty(), "cells that pass a test are packed or unpacked together"),
        (layout.is_search(), "groups that find nothing are skipped"),
        (!layout.tests.watches.is_empty(), "indirect reads are tested as they are made"),
    ];
    features.into_iter().filter(|feature| feature.0).map(|feature| feature.1.to_owned())
}
