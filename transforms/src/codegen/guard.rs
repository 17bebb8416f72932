//! The guard's code. Its arithmetic is checked wherever the parameters' ranges do not rule overflow out.

use super::emitter::Emitter;
use super::runtime::SPAN_BYTES;
use itertools::Itertools;
use polly_analysis::model::value_operands;
use polly_analysis::values::ParamSource;
use polly_llvm::{Inst, IntPredicate, Opcode, TypeKind, Value};
use polly_polyhedral::model::ParamId;
use polly_polyhedral::program::{Code, Expr, Op, Purpose, RowSpans, Span, Step, fits};
use std::collections::HashMap;

type Range = (i128, i128);

const ANY: Range = (i64::MIN as i128, i64::MAX as i128);

/// The guard is one straight line, so whatever it has computed stays available.
struct Guard {
    known: HashMap<Expr, (Value, Range)>,
    /// By parameter. A limit counts only once it has been tested.
    ranges: Vec<Range>,
    /// The overflow flags that no branch has looked at yet.
    overflows: Vec<Value>,
}

impl Emitter<'_> {
    /// Emits the guard, and leaves the builder where it has passed.
    pub(super) fn guard(&mut self, least_team: Option<u32>) {
        let ranges = self.scop.params.iter().map(|param| param.range).collect();
        let mut guard = Guard { known: HashMap::new(), ranges, overflows: Vec::new() };
        let is_size = |step: &Step| matches!(step, Step::Require { purpose: Purpose::Size, .. });
        let past_sizes = self.program.guard.iter().rposition(is_size).map_or(0, |last| last + 1);
        for (at, step) in self.program.guard.iter().map(Some).chain([None]).enumerate() {
            if let Some(least) = least_team.filter(|_| at == past_sizes) {
                let team = self.available_threads();
                self.require(&mut guard, self.builder.icmp(IntPredicate::SGE, team, self.constant(least.into())));
            }
            let Some(step) = step else { break };
            match step {
                Step::Define { param, when } => self.define(&mut guard, *param, when),
                Step::Derive { param, value } => {
                    let value = self.settled(&mut guard, value);
                    self.params[param.index()] = Some((value, value));
                }
                Step::Require { test, purpose } => {
                    let passes = self.checked(&mut guard, test).0;
                    let branch = self.require(&mut guard, self.is_true(passes));
                    if *purpose == Purpose::Size {
                        branch.set_branch_weights(&[1, 1]);
                        self.generated.movable = vec![self.builder.block()];
                    }
                    if let (Purpose::Limit, Expr::Binary(Op::Le, low, high)) = (purpose, test) {
                        match (&**low, &**high) {
                            (Expr::Const(low), Expr::Param(param)) => guard.ranges[param.index()].0 = (*low).into(),
                            (Expr::Param(param), Expr::Const(high)) => guard.ranges[param.index()].1 = (*high).into(),
                            _ => {}
                        }
                    }
                }
                Step::Inspect { rows, others } => self.inspect(&mut guard, rows, others),
                Step::Scan { code, bytes, written } => self.scan(&mut guard, code, *bytes, written),
                Step::Measure { code, least } => {
                    let least = least.iter().map(|least| self.settled(&mut guard, least)).collect();
                    self.aside(|emitter| emitter.code(code, least));
                }
                Step::Allocate { bytes } => {
                    self.copies = self.plan_copies();
                    self.heap = Some(self.allocated(&mut guard, bytes));
                }
            }
        }
        if self.fallback.predecessors().is_empty() {
            // Keep the original loops reachable for now: later nests may be looking at their blocks.
            self.require(&mut guard, self.context.int(1).const_int(1));
        }
    }

    fn require(&mut self, guard: &mut Guard, passes: Value) -> Inst {
        let (builder, no) = (&self.builder, self.context.int(1).zero());
        let passes = guard.overflows.drain(..).fold(passes, |passes, overflow| builder.select(overflow, no, passes));
        let next = self.block("guard");
        // Failure is not marked as rare: the original loops must be compiled as well as ever.
        let branch = builder.cond_br(passes, next, self.fallback);
        branch.set_branch_weights(&[15, 1]);
        builder.at_end(next);
        branch
    }

    /// A value that is known not to have overflowed.
    fn settled(&mut self, guard: &mut Guard, expr: &Expr) -> Value {
        let value = self.checked(guard, expr).0;
        if !guard.overflows.is_empty() {
            self.require(guard, self.context.int(1).const_int(1));
        }
        value
    }

    fn checked(&self, guard: &mut Guard, expr: &Expr) -> (Value, Range) {
        if let Some(&known) = guard.known.get(expr) {
            return known;
        }
        let result = match expr {
            Expr::Const(value) => return (self.constant(*value), ((*value).into(), (*value).into())),
            Expr::Param(param) => {
                return (
                    self.params[param.index()].expect("it is defined before its use").1,
                    guard.ranges[param.index()],
                );
            }
            Expr::Select(condition, then, otherwise) => {
                let [condition, (a, x), (b, y)] = [condition, then, otherwise].map(|part| self.checked(guard, part));
                (self.builder.select(self.is_true(condition.0), a, b), (x.0.min(y.0), x.1.max(y.1)))
            }
            Expr::Binary(op, a, b) => {
                let ((a, x), (b, y)) = (self.checked(guard, a), self.checked(guard, b));
                let range = op.range(x, y);
                if fits(range) { (self.operate(*op, a, b, true), range) } else { (self.flagged(guard, *op, a, b), ANY) }
            }
            Expr::Loop(_) | Expr::Coordinate(_) | Expr::Argument(_) => unreachable!("the guard is outside all loops"),
        };
        guard.known.insert(expr.clone(), result);
        result
    }

    fn flagged(&self, guard: &mut Guard, op: Op, a: Value, b: Value) -> Value {
        let name = match op {
            Op::Add => "llvm.sadd.with.overflow",
            Op::Sub => "llvm.ssub.with.overflow",
            _ => "llvm.smul.with.overflow",
        };
        let pair = self.builder.call(self.module.intrinsic(name, &[self.i64]), &[a, b]).value();
        guard.overflows.push(self.builder.extract_value(pair, 1));
        self.builder.extract_value(pair, 0)
    }

    fn define(&mut self, guard: &mut Guard, param: ParamId, when: &Expr) {
        let value = match self.model.params[param.index()] {
            ParamSource::Value(value) => self.invariant(value),
            ParamSource::Hoisted { inst, .. } if *when == Expr::Const(1) => self.again(inst),
            ParamSource::Hoisted { inst, .. } => {
                let is_reached = self.settled(guard, when);
                let (before, load, after) = (self.builder.block(), self.block("preload"), self.block("guard"));
                self.builder.cond_br(self.is_true(is_reached), load, after);
                self.builder.at_end(load);
                let loaded = self.again(inst);
                self.builder.br(after);
                self.builder.at_end(after);
                let merged = self.builder.phi(inst.ty());
                merged.add_incoming(loaded, load);
                merged.add_incoming(inst.ty().zero(), before);
                merged.value()
            }
            ParamSource::Derived => unreachable!("a derived parameter has a step of its own"),
        };
        // The source may never look at a value that the guard branches on, so it may be poison.
        let number = match value.ty().kind() {
            TypeKind::Pointer { .. } => self.builder.freeze(self.builder.cast(Opcode::PtrToInt, value, self.i64)),
            _ => self.builder.int_cast(self.builder.freeze(value), self.i64, true),
        };
        self.params[param.index()] = Some((value, number));
    }

    /// A value of the region that never changes, computed here from values that are available.
    fn invariant(&self, value: Value) -> Value {
        let Some(inst) = self.model.region.definition(value) else { return value };
        match (self.model.hoisted.get(&inst), self.model.stand_ins.get(&value)) {
            (Some(param), _) => self.params[param.index()].expect("a load is defined before what depends on it").0,
            (_, Some(&stand_in)) => self.invariant(stand_in),
            _ => self.again(inst),
        }
    }

    fn again(&self, inst: Inst) -> Value {
        let operands = value_operands(inst).into_iter().map(|operand| self.invariant(operand)).collect_vec();
        let copy = self.builder.clone_with(inst, &operands);
        copy.drop_poison_flags();
        copy.drop_ub_implying_attributes_and_metadata();
        ["range", "nonnull", "align", "alias.scope", "noalias", "llvm.access.group"]
            .iter()
            .for_each(|kind| copy.set_metadata(kind, None));
        copy.value()
    }

    fn allocated(&mut self, guard: &mut Guard, bytes: &Expr) -> Value {
        let mut bytes = self.settled(guard, bytes);
        if let Some(copies) = &self.copies {
            let stride = self.checked(guard, &copies.stride).0;
            let all = self.flagged(guard, Op::Mul, copies.team, stride);
            bytes = self.flagged(guard, Op::Add, bytes, all);
            self.require(guard, self.context.int(1).const_int(1));
        }
        let block = self.allocate(bytes);
        self.require(guard, self.builder.icmp(IntPredicate::NE, block, self.context.ptr().zero()));
        block
    }

    fn scan(&mut self, guard: &mut Guard, code: &Code, bytes: i64, written: &[Span]) {
        let ends = [i64::MAX, i64::MIN].map(|start| {
            let end = self.slot(self.i64);
            self.builder.store(self.constant(start), end, 1);
            end
        });
        self.scanned = ends.into();
        self.aside(|emitter| emitter.code(code, Vec::new()));
        let [low, high] = ends.map(|end| self.builder.load(self.i64, end, 1).value());
        for span in written {
            let last_clear = self.checked(guard, &span.begin.with(Op::Sub, &Expr::Const(bytes))).0;
            let below = self.operate(Op::Le, high, last_clear, true);
            let above = self.operate(Op::Le, self.checked(guard, &span.end).0, low, true);
            self.require(guard, self.is_true(self.operate(Op::Or, below, above, true)));
        }
    }

    /// Leaves for the original loops at once if this length is too small: the next one may not be there to read.
    pub(super) fn require_length(&mut self, length: Value, least: &Expr) {
        let least = self.exact(least);
        let length = self.builder.int_cast(self.builder.freeze(length), self.i64, true);
        let next = self.block("guard");
        self.builder.cond_br(self.builder.icmp(IntPredicate::SLE, least, length), next, self.fallback);
        self.builder.at_end(next);
    }

    /// Widens the scanned range to take in `address`.
    pub(super) fn note_address(&self, address: Value) {
        let address = self.builder.freeze(self.builder.cast(Opcode::PtrToInt, address, self.i64));
        for (&end, op) in self.scanned.iter().zip([Op::Min, Op::Max]) {
            self.builder.store(self.operate(op, self.builder.load(self.i64, end, 1).value(), address, true), end, 1);
        }
    }

    fn inspect(&mut self, guard: &mut Guard, rows: &[(RowSpans, bool)], others: &[(Span, bool)]) {
        let mut lists = Vec::new();
        let mut count = Expr::Const(others.len() as i64);
        for (RowSpans { table, offset, stride, first, last, span }, is_written) in rows {
            let length = last.with(Op::Sub, first).with(Op::Add, &Expr::Const(1));
            let start = offset.with(Op::Add, &Expr::Const(*stride).with(Op::Mul, first));
            let [start, number, begin, end] =
                [&start, &length, &span.begin, &span.end].map(|expr| self.settled(guard, expr));
            let table = self.builder.byte_offset(self.params[table.index()].expect("the table is defined").0, start);
            lists.push((table, self.constant(*stride), number, begin, end, *is_written));
            count = count.with(Op::Add, &length);
        }
        let spans = others
            .iter()
            .map(|(span, is_written)| (self.settled(guard, &span.begin), self.settled(guard, &span.end), *is_written));
        let spans = spans.collect_vec();
        let list = self.allocated(guard, &count.with(Op::Mul, &Expr::Const(SPAN_BYTES)));
        let are_apart = self.check_spans(list, &lists, &spans);
        self.release(list);
        self.require(guard, are_apart);
    }
}
