//! The guard and the new loops as C-like text, for `print<polly-ast>` and for reports.

use crate::lower::{Action, For, Outline, Spread};
use crate::model::{ParamId, Scop, Statement};
use crate::optimize::Optimized;
use crate::program::{Buffer, Expr, Inst, Purpose, RowSpans, Space, Step};
use itertools::Itertools;

/// Writes the instance of a statement that has these counters.
pub(super) type InstanceText<'a> = &'a dyn Fn(&Statement, &[Expr]) -> String;

/// The guard, the buffers and the loops, a line each.
pub fn listing(optimized: &Optimized) -> String {
    let (scop, program) = (optimized.checked.scop(), &optimized.lowered.program);
    let mut lines = vec!["guard:".to_owned()];
    lines.extend(program.guard.iter().filter_map(|step| step_text(step, scop)).map(|text| format!("  {text}")));
    let name = |buffer: &Buffer| buffer.array.map_or("panels", |array| &scop.array(array).name);
    lines.extend(program.buffers.values().map(|buffer| match &buffer.space {
        Space::Register(_) => format!("{} in a register", name(buffer)),
        Space::Stack(bytes) => format!("{} in {bytes} bytes of stack", name(buffer)),
        Space::Heap { offset, .. } => format!("{} on the heap at {}", name(buffer), offset.display(scop)),
    }));
    let call = |statement: &Statement, counters: &[Expr]| {
        format!("{}({});", statement.name(), counters.iter().map(|value| value.display(scop)).join(", "))
    };
    lines.extend(loops(&optimized.lowered.outline, scop, &call));
    lines.into_iter().fold(String::new(), |all, line| all + "  " + &line + "\n")
}

fn step_text(step: &Step, scop: &Scop) -> Option<String> {
    let name = |param: &ParamId| &scop.params[param.index()].name;
    Some(match step {
        Step::Define { param, .. } if scop.preloads.iter().all(|preload| preload.param != *param) => return None,
        Step::Define { param, when: Expr::Const(1) } => format!("preload {}", name(param)),
        Step::Define { param, when } => format!("preload {} if {}", name(param), when.display(scop)),
        Step::Derive { param, value } => format!("let {} = {}", name(param), value.display(scop)),
        Step::Require { test, purpose } => {
            let purpose = match purpose {
                Purpose::Size => "size",
                Purpose::Limit => "limit",
                Purpose::Assumption => "assume",
                Purpose::Shape => "shape",
                Purpose::Overlap => "no overlap",
            };
            format!("{purpose}: {}", test.display(scop))
        }
        Step::Inspect { rows, .. } => {
            let table = |(rows, _): &(RowSpans, bool)| {
                format!("{}[{} .. {}]", name(&rows.table), rows.first.display(scop), rows.last.display(scop))
            };
            format!("inspect rows: {}", rows.iter().map(table).join(", "))
        }
        Step::Scan { code, .. } => {
            let loops = code.main.instructions().into_iter().filter(|inst| matches!(inst, Inst::For(_)));
            format!("scan the addresses of an indirect read, {} deep", loops.count())
        }
        Step::Measure { least, .. } => {
            format!("measure rows: at least {}", least.iter().map(|least| least.display(scop)).join(", "))
        }
        Step::Allocate { bytes } => format!("allocate {} bytes", bytes.display(scop)),
    })
}

fn header(inner: &For, scop: &Scop) -> String {
    let (counter, first, last, step) = (inner.depth, inner.first.display(scop), inner.last.display(scop), inner.step);
    let kind = match (inner.spread, inner.threaded_at, inner.hints.is_parallel) {
        (Some(Spread { lanes: 1, copies, .. }), ..) => format!("{copies} copies"),
        (Some(Spread { lanes, copies, .. }), ..) => format!("{copies} x {lanes} lanes"),
        (_, Some(_), _) => "parallel, on threads".into(),
        (.., is_parallel) => if is_parallel { "parallel" } else { "sequential" }.into(),
    };
    let tiles = if inner.is_tile { "tiles of " } else { "" };
    let source = inner.hints.source.map_or(String::new(), |id| format!(", {tiles}{}", scop.loops[id.index()].name));
    format!("for (c{counter} = {first}; c{counter} <= {last}; c{counter} += {step})  // {kind}{source}")
}

/// The loops that only fill a stage would hide the rest, and take one line.
pub(super) fn loops(outline: &Outline, scop: &Scop, instance: InstanceText) -> Vec<String> {
    let under = |head: String, part: &Outline| {
        [head].into_iter().chain(loops(part, scop, instance).into_iter().map(|line| format!("  {line}"))).collect_vec()
    };
    let either = |test: &str, then: &Outline, otherwise: &Outline| {
        let otherwise = Some(under("else".into(), otherwise)).filter(|lines| lines.len() > 1);
        [under(format!("if ({test})"), then), otherwise.unwrap_or_default()].concat()
    };
    match outline {
        Outline::Sequence(parts) => parts.iter().flat_map(|part| loops(part, scop, instance)).collect(),
        Outline::For(inner) => under(header(inner, scop), &inner.body),
        Outline::If(test, arms) => either(&test.display(scop), &arms[0], &arms[1]),
        Outline::Unswitched(parts) => either("the statement's condition holds throughout", &parts[1], &parts[2]),
        Outline::Routine(body) => match body.instances().next().map(|own| (own.action, own.statement.0)) {
            Some((Action::Fill(_), statement)) => vec![format!("pack(S{statement});")],
            Some((Action::Staged, _)) => under("in registers, from the packed values:".into(), body),
            _ => under("in registers:".into(), body),
        },
        Outline::Instance(own) => {
            let statement = scop.statement(own.statement);
            vec![instance(statement, &own.coordinates[..statement.depth()])]
        }
    }
}
