//! The final program as C-like text, for `print<polly-ast>` and for reports.

use super::expr::Translator;
use super::{Ast, Buffer, Expr, Plan, Program, Purpose, Step, loops};
use crate::model::{Scop, Statement};
use crate::schedule::Tree;
use crate::{Result, Target};
use indexmap::IndexMap;
use itertools::Itertools;
use polly_isl::PwAff;

/// Writes the instance of a statement that has these counters.
pub(crate) type InstanceText<'a> = &'a dyn Fn(&Statement, &[Expr]) -> String;

impl Ast {
    /// The loops of a schedule without kernels. They are only to be shown: they have no guard and no storage.
    pub(crate) fn for_display(scop: &Scop, tree: &Tree) -> Result<Ast> {
        let plan = Plan { scop, tree, storage: &IndexMap::new(), size_test: None, target: Target::default() };
        Ok(loops::generate(&plan)?.0)
    }

    pub(crate) fn listing(&self, scop: &Scop, instance: InstanceText) -> Vec<String> {
        let mut lines = Vec::new();
        ast_lines(self, scop, instance, 0, &mut lines);
        lines
    }
}

impl Expr {
    /// A function of a statement's counters, with any value where it is undefined.
    pub(crate) fn for_display(scop: &Scop, function: &PwAff) -> Result<Expr> {
        Translator { scop }.function(function)
    }
}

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
        let call = |statement: &Statement, counters: &[Expr]| {
            format!("{}({});", statement.name(), counters.iter().map(|value| value.display(scop)).join(", "))
        };
        ast_lines(&self.ast, scop, &call, 1, &mut lines);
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

fn ast_lines(ast: &Ast, scop: &Scop, instance: InstanceText, level: usize, lines: &mut Vec<String>) {
    let indent = "  ".repeat(level);
    match ast {
        Ast::Block(parts) => parts.iter().for_each(|part| ast_lines(part, scop, instance, level, lines)),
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
            ast_lines(&inner.body, scop, instance, level + 1, lines);
        }
        Ast::If { condition, then, otherwise } => {
            lines.push(format!("{indent}if ({})", condition.display(scop)));
            ast_lines(then, scop, instance, level + 1, lines);
            if !matches!(&**otherwise, Ast::Block(parts) if parts.is_empty()) {
                lines.push(format!("{indent}else"));
                ast_lines(otherwise, scop, instance, level + 1, lines);
            }
        }
        Ast::IfAlways { then, otherwise, .. } => {
            lines.push(format!("{indent}if (the statement's condition holds throughout)"));
            ast_lines(then, scop, instance, level + 1, lines);
            lines.push(format!("{indent}else"));
            ast_lines(otherwise, scop, instance, level + 1, lines);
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
            let statement = scop.statement(*statement);
            lines.push(indent + &instance(statement, &coordinates[..statement.depth()]));
        }
    }
}
