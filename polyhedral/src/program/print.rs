//! The final program as C-like text, for `print<polly-ast>`.

use super::{Ast, Buffer, Expr, Program, Purpose, Step};
use crate::model::Scop;
use itertools::Itertools;

impl Program {
    /// What the guard makes sure of, in a user's words.
    pub fn guard_summary(&self) -> Vec<&'static str> {
        let describe = |step: &Step| match step {
            Step::Require { purpose: Purpose::Size, .. } => Some("the sizes are large enough to gain"),
            Step::Require { purpose: Purpose::Limit | Purpose::Assumption, .. } => {
                Some("no bound or subscript wraps or leaves the nest early")
            }
            Step::Require { purpose: Purpose::Shape, .. } => Some("subscripts stay inside their rows"),
            Step::Require { purpose: Purpose::Overlap, .. } => Some("what is written overlaps nothing else"),
            Step::Inspect { .. } => Some("each written row is apart from all others"),
            Step::Scan { .. } => Some("indirect reads stay clear of what is written"),
            Step::Measure { .. } => Some("each row is long enough"),
            Step::Allocate { .. } => Some("a buffer can be allocated"),
            Step::Define { .. } | Step::Derive { .. } => None,
        };
        self.guard.iter().filter_map(describe).unique().collect()
    }

    pub fn display(&self, scop: &Scop) -> String {
        let mut lines = vec!["  guard:".to_owned()];
        lines.extend(self.guard.iter().filter_map(|step| step_text(step, scop)).map(|text| format!("    {text}")));
        for (array, buffer) in &self.buffers {
            let place = match buffer {
                Buffer::Register(_) => "in a register".to_owned(),
                Buffer::Stack { bytes } => format!("in {bytes} bytes of stack"),
                Buffer::Heap { offset, .. } => format!("on the heap at {}", offset.display(scop)),
            };
            lines.push(format!("  {} {place}", scop.array(*array).name));
        }
        ast_lines(&self.ast, scop, 1, &mut lines);
        lines.into_iter().map(|line| line + "\n").collect()
    }
}

fn step_text(step: &Step, scop: &Scop) -> Option<String> {
    let name = |param: &crate::model::ParamId| &scop.params[param.index()].name;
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
            let table = |(rows, _): &(super::RowSpans, bool)| {
                format!("{}[{} .. {}]", name(&rows.table), rows.first.display(scop), rows.last.display(scop))
            };
            format!("inspect rows: {}", rows.iter().map(table).join(", "))
        }
        Step::Scan { scop, .. } => {
            format!("scan the addresses of an indirect read, {} deep", scop.statements[0].depth())
        }
        Step::Measure { least, .. } => {
            format!("measure rows: at least {}", least.iter().map(|(_, least)| least.display(scop)).join(", "))
        }
        Step::Allocate { bytes } => format!("allocate {} bytes", bytes.display(scop)),
    })
}

fn ast_lines(ast: &Ast, scop: &Scop, level: usize, lines: &mut Vec<String>) {
    let indent = "  ".repeat(level);
    match ast {
        Ast::Block(parts) => parts.iter().for_each(|part| ast_lines(part, scop, level, lines)),
        Ast::For(inner) => {
            let (counter, first, last) = (inner.depth, inner.first.display(scop), inner.last.display(scop));
            let kind = match (inner.is_threaded, inner.is_parallel) {
                (true, _) => "parallel, on threads",
                (_, true) => "parallel",
                _ => "sequential",
            };
            let source = inner.source.map_or("", |id| &scop.loops[id.index()].name);
            let tiles = if inner.is_tile { "tiles of " } else { "" };
            let step = inner.step;
            lines.push(format!(
                "{indent}for (c{counter} = {first}; c{counter} <= {last}; c{counter} += {step})  // {kind}, {tiles}{source}"
            ));
            ast_lines(&inner.body, scop, level + 1, lines);
        }
        Ast::If { condition, then, otherwise } => {
            lines.push(format!("{indent}if ({})", condition.display(scop)));
            ast_lines(then, scop, level + 1, lines);
            if !matches!(&**otherwise, Ast::Block(parts) if parts.is_empty()) {
                lines.push(format!("{indent}else"));
                ast_lines(otherwise, scop, level + 1, lines);
            }
        }
        Ast::IfAlways { then, otherwise, .. } => {
            lines.push(format!("{indent}if (the statement's condition holds throughout)"));
            ast_lines(then, scop, level + 1, lines);
            lines.push(format!("{indent}else"));
            ast_lines(otherwise, scop, level + 1, lines);
        }
        Ast::Move(step) => {
            let line = format!("{indent}pack(S{});", step.statement.0);
            lines.extend(Some(line).filter(|line| lines.last() != Some(line)));
        }
        Ast::RegisterBlock(block) => {
            let (rows, columns, steps) = (block.blocking.rows, block.blocking.columns(), block.steps.display(scop));
            lines.push(format!("{indent}kernel(S{}, {rows} x {columns} cells, {steps} deep);", block.statement.0));
        }
        Ast::Instance { statement, coordinates } => {
            let counters = coordinates.iter().take(scop.statement(*statement).depth());
            lines.push(format!("{indent}S{}({});", statement.0, counters.map(|value| value.display(scop)).join(", ")));
        }
    }
}
