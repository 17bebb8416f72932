//! Random functions on narrow integers, as text. Variables live in allocas until `mem2reg` makes the phis.

use proptest::prelude::*;

const VARIABLES: usize = 3;
const PREDICATES: [&str; 10] = ["slt", "sle", "sgt", "sge", "ne", "eq", "ult", "ule", "ugt", "uge"];

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// Anything that the interpreter runs.
    Any,
    /// Loops and branches on sums of parameters and counters, which do not wrap for small parameters.
    Affine,
}

/// `@f(a, b, p, q)`, with `a` and `b` of `bits` bits.
#[derive(Clone)]
pub struct Source {
    pub text: String,
    pub bits: u32,
    /// Whether `p` and `q` lack `noalias`.
    pub may_overlap: bool,
    pub passes: &'static str,
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "; after {}\n{}", self.passes, self.text)
    }
}

/// Choice 0 is the simplest everywhere, so shrinking the choices shrinks the function.
pub fn sources(family: Family) -> impl Strategy<Value = Source> {
    prop::collection::vec(any::<u8>(), 300).prop_map(move |choices| Writer::new(family, choices).function())
}

struct Writer {
    family: Family,
    choices: std::vec::IntoIter<u8>,
    bits: u32,
    text: String,
    names: usize,
    /// The counter and the exit of each loop around, outermost first.
    loops: Vec<(String, String)>,
    /// Results that are available here.
    results: Vec<String>,
}

impl Writer {
    fn new(family: Family, choices: Vec<u8>) -> Writer {
        let (choices, results) = (choices.into_iter(), vec!["%a".into(), "%b".into()]);
        Writer { family, choices, bits: 8, text: String::new(), names: 0, loops: Vec::new(), results }
    }

    fn below(&mut self, count: usize) -> usize {
        usize::from(self.choices.next().unwrap_or(0)) * count / 256
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// One of the first `affine` options, or of all.
    fn pick_within<T: Clone>(&mut self, affine: usize, options: &[T]) -> T {
        self.pick(if self.family == Family::Affine { &options[..affine] } else { options })
    }

    fn fresh<const N: usize>(&mut self, stems: [&str; N]) -> [String; N] {
        self.names += 1;
        stems.map(|stem| format!("{stem}{}", self.names))
    }

    fn line(&mut self, line: String) {
        self.text += &format!("  {line}\n");
    }

    fn define(&mut self, operation: String) -> String {
        let [name] = self.fresh(["%v"]);
        self.line(format!("{name} = {operation}"));
        name
    }

    fn start(&mut self, block: &str) {
        self.text += &format!("{block}:\n");
    }

    fn fall_into(&mut self, block: &str) {
        self.line(format!("br label %{block}"));
        self.start(block);
    }

    fn ty(&self) -> String {
        format!("i{}", self.bits)
    }

    fn constant(&mut self) -> String {
        let top = 1 << (self.bits - 1);
        self.pick_within(6, &[0, 1, 2, 3, -1, 5, -2, 4, 7, -3, top - 1, -top, top - 2]).to_string()
    }

    fn variable(&mut self) -> String {
        format!("%x{}", self.below(VARIABLES))
    }

    fn leaf(&mut self) -> String {
        match self.pick_within(4, &["constant", "result", "counter", "counter", "result", "variable"]) {
            "constant" => self.constant(),
            "counter" if !self.loops.is_empty() => self.pick(&self.loops.clone()).0,
            "variable" => {
                let variable = self.variable();
                self.define(format!("load {}, ptr {variable}", self.ty()))
            }
            _ => self.pick(&self.results.clone()),
        }
    }

    fn flags(&mut self) -> &'static str {
        self.pick_within(1, &["nsw", "", "nsw", "", "nsw", "nuw", "nuw nsw"])
    }

    fn integer(&mut self, depth: u32) -> String {
        let kinds =
            ["leaf", "sum", "leaf", "sum", "scale", "divide", "shift", "mask", "cast", "select", "extreme", "any"];
        let kind = if depth == 0 { "leaf" } else { self.pick_within(2, &kinds) };
        if kind == "leaf" {
            return self.leaf();
        }
        let (ty, left) = (self.ty(), self.integer(depth - 1));
        let operation = match kind {
            "sum" => {
                format!("{} {} {ty} {left}, {}", self.pick(&["add", "sub"]), self.flags(), self.integer(depth - 1))
            }
            "scale" => format!("mul {} {ty} {left}, {}", self.flags(), self.constant()),
            "divide" => {
                let operation = self.pick(&["sdiv", "udiv", "srem", "urem", "sdiv exact"]);
                format!("{operation} {ty} {left}, {}", self.pick(&[2, 3, 4, 5, -2, -3, 1, -1]))
            }
            "shift" => {
                let operation = self.pick(&["shl", "lshr", "ashr", "shl nsw", "shl nuw", "lshr", "ashr exact"]);
                format!("{operation} {ty} {left}, {}", self.pick(&[1, 2, 3, self.bits - 1]))
            }
            "mask" => {
                let operation = self.pick(&["and", "and", "or", "xor", "or disjoint"]);
                format!("{operation} {ty} {left}, {}", self.pick(&[1, 3, 7, -2, -4, -1, 6, -1 << (self.bits - 1)]))
            }
            "cast" => self.cast(&left),
            "select" => format!("select i1 {}, {ty} {left}, {ty} {}", self.condition(depth - 1), self.leaf()),
            "extreme" => match self.pick(&["smin", "smax", "umin", "umax", "abs"]) {
                "abs" => format!("call {ty} @llvm.abs.{ty}({ty} {left}, i1 {})", self.pick(&[false, true])),
                name => format!("call {ty} @llvm.{name}.{ty}({ty} {left}, {ty} {})", self.integer(depth - 1)),
            },
            _ => format!("{} {ty} {left}, {}", self.pick(&["mul", "mul nsw", "and", "or", "xor", "urem"]), self.leaf()),
        };
        self.define(operation)
    }

    /// Mostly a leaf: with much wrapping in one loop, the analysis runs out of budget and there is nothing to check.
    fn operand(&mut self) -> String {
        let depth = self.pick(&[0, 0, 1]);
        self.integer(depth)
    }

    fn test(&mut self) -> String {
        let depth = self.pick(&[0, 1]);
        self.condition(depth)
    }

    /// A way through a narrower or a wider type and back.
    fn cast(&mut self, value: &str) -> String {
        let (ty, extend) = (self.ty(), self.pick(&["sext", "zext", "sext", "zext", "zext nneg"]));
        let truncate = self.pick(&["trunc", "trunc", "trunc", "trunc nsw", "trunc nuw"]);
        if self.pick(&[true, false]) {
            let narrow = self.pick(&["i3", "i2", "i1"]);
            let cut = self.define(format!("{truncate} {ty} {value} to {narrow}"));
            return format!("{extend} {narrow} {cut} to {ty}");
        }
        let wide = self.define(format!("{extend} {ty} {value} to i12"));
        let operation = format!("{} i12 {wide}, {}", self.pick(&["add", "mul", "sdiv", "lshr"]), self.pick(&[1, 3, 9]));
        format!("{truncate} i12 {} to {ty}", self.define(operation))
    }

    fn condition(&mut self, depth: u32) -> String {
        let (predicate, left, right) = (self.pick_within(6, &PREDICATES), self.integer(depth), self.leaf());
        let comparison = self.define(format!("icmp {predicate} {} {left}, {right}", self.ty()));
        let operation = match self.pick(&["", "", "", "", "", "", "and", "or", "xor", "select"]) {
            "" => return comparison,
            "xor" => format!("xor i1 {comparison}, true"),
            "select" => format!("select i1 {comparison}, i1 {}, i1 false", self.condition(0)),
            logic => format!("{logic} i1 {comparison}, {}", self.condition(0)),
        };
        self.define(operation)
    }

    fn address(&mut self) -> String {
        let (index, extend) = (self.integer(1), self.pick(&["sext", "zext"]));
        let wide = self.define(format!("{extend} {} {index} to i64", self.ty()));
        let (element, base) = (self.pick(&["i8", "i16", "[3 x i8]"]), self.pick(&["%p", "%p", "%q"]));
        self.define(format!("getelementptr inbounds {element}, ptr {base}, i64 {wide}"))
    }

    fn assign(&mut self, value: &str) {
        let variable = self.variable();
        self.line(format!("store {} {value}, ptr {variable}", self.ty()));
    }

    fn statements(&mut self, depth: u32) {
        let available = self.results.len();
        for _ in 0..self.pick(&[1, 1, 2]) {
            self.statement(depth);
        }
        self.results.truncate(available);
    }

    fn statement(&mut self, depth: u32) {
        let ty = self.ty();
        let kinds = ["store", "loop", "if", "leave", "loop", "assign", "assign", "step", "load", "switch", "call"];
        match self.pick_within(5, &kinds) {
            "loop" if depth > 0 && self.loops.len() < 2 => self.counted_loop(depth - 1),
            "if" if depth > 0 => self.branch(depth - 1),
            "switch" if depth > 0 => self.switch(),
            "leave" if !self.loops.is_empty() => {
                let (condition, exit, [stay]) = (self.test(), self.pick(&self.loops.clone()).1, self.fresh(["stay"]));
                self.line(format!("br i1 {condition}, label %{exit}, label %{stay}"));
                self.start(&stay);
            }
            "assign" => {
                let value = self.integer(2);
                self.assign(&value);
                self.results.push(value);
            }
            "step" => {
                let (variable, flags, step) = (self.variable(), self.flags(), self.leaf());
                let old = self.define(format!("load {ty}, ptr {variable}"));
                let new = self.define(format!("add {flags} {ty} {old}, {step}"));
                self.line(format!("store {ty} {new}, ptr {variable}"));
            }
            "load" => {
                let address = self.address();
                let value = self.define(format!("load {ty}, ptr {address}, align 1"));
                self.results.push(value);
            }
            "call" => {
                let value = self.integer(1);
                self.line(format!("call void @observe({ty} {value})"));
            }
            _ => {
                let (address, mut value, mut stored) = (self.address(), self.leaf(), ty.clone());
                if self.below(4) == 3 {
                    (value, stored) = (self.define(format!("sext {ty} {value} to i16")), "i16".into());
                }
                self.line(format!("store {stored} {value}, ptr {address}, align 1"));
            }
        }
    }

    fn branch(&mut self, depth: u32) {
        let (condition, [then, otherwise, join]) = (self.test(), self.fresh(["then", "else", "join"]));
        self.line(format!("br i1 {condition}, label %{then}, label %{otherwise}"));
        self.start(&then);
        self.statements(depth);
        self.line(format!("br label %{join}"));
        self.start(&otherwise);
        if self.pick(&[false, true]) {
            self.statements(0);
        }
        self.fall_into(&join);
    }

    fn switch(&mut self) {
        let (ty, value, [case, join]) = (self.ty(), self.integer(1), self.fresh(["case", "join"]));
        let (first, second) = (self.pick(&[0, -1, 2]), self.pick(&[&case, &join]));
        self.line(format!("switch {ty} {value}, label %{join} [{ty} {first}, label %{case} {ty} 1, label %{second}]"));
        self.start(&case);
        self.statements(0);
        self.fall_into(&join);
    }

    /// The test stands before the body, or after it on the counter's old or new value.
    fn counted_loop(&mut self, depth: u32) {
        let (ty, start, bound, flags) = (self.ty(), self.operand(), self.operand(), self.flags());
        let step = match self.pick_within(5, &[1, 1, -1, 2, 3, 1, 1, 1, -1, -1, -2, -3, 4, 0]) {
            0 => self.leaf(),
            step => step.to_string(),
        };
        let towards = if step.starts_with('-') { ["sgt", "sge", "ugt", "ne"] } else { ["slt", "sle", "ult", "ne"] };
        let is_usual = self.pick_within(1, &[true, true, true, false]);
        let predicate = if is_usual { self.pick_within(2, &towards) } else { self.pick(&PREDICATES) };
        let [before, header, body, exit, counter, next] =
            self.fresh(["before", "header", "body", "exit", "%i", "%next"]);
        let [latch] = self.fresh(["latch"]);
        let tested = self.pick(&[None, Some(&next), Some(&counter)]);
        self.fall_into(&before);
        self.fall_into(&header);
        self.line(format!("{counter} = phi {ty} [{start}, %{before}], [{next}, %{latch}]"));
        let test = |writer: &mut Writer, value: &str, stay: &str| {
            let condition = writer.define(format!("icmp {predicate} {ty} {value}, {bound}"));
            writer.line(format!("br i1 {condition}, label %{stay}, label %{exit}"));
        };
        if tested.is_none() {
            test(self, &counter, &body);
            self.start(&body);
        }
        self.loops.push((counter.clone(), exit.clone()));
        self.statements(depth);
        self.loops.pop();
        self.fall_into(&latch);
        self.line(format!("{next} = add {flags} {ty} {counter}, {step}"));
        match tested {
            Some(value) => test(self, value, &header),
            None => self.line(format!("br label %{header}")),
        }
        self.start(&exit);
        if self.family == Family::Any {
            self.results.push(counter);
        }
    }

    fn function(mut self) -> Source {
        self.bits = self.pick_within(1, &[8, 4, 4, 4, 5, 5, 6, 7]);
        let (ty, may_overlap) = (self.ty(), self.pick(&[false, false, true]));
        let passes = self.pick(&["mem2reg", "mem2reg,loop-simplify,lcssa"]);
        let keeps_flags = self.pick_within(1, &[true, true, false]);
        let pointer = if may_overlap { "ptr" } else { "ptr noalias" };
        self.text = format!("declare void @observe({ty})\n");
        self.text += &format!("define {ty} @f({ty} %a, {ty} %b, {pointer} %p, {pointer} %q) {{\nentry:\n");
        for variable in 0..VARIABLES {
            let first = self.pick(&["0", "%a", "%b", "1"]);
            self.line(format!("%x{variable} = alloca {ty}\n  store {ty} {first}, ptr %x{variable}"));
        }
        for _ in 0..self.pick(&[0, 0, 1]) {
            self.statement(1);
        }
        let depth = self.pick(&[1, 0, 1, 2]);
        self.counted_loop(depth);
        let depth = self.pick(&[0, 0, 1]);
        self.statement(depth);
        let result = self.integer(1);
        self.line(format!("ret {ty} {result}\n}}"));
        // Without flags far more executions are defined, and everything may wrap.
        let dropped: &[&str] = if keeps_flags { &[] } else { &[" nsw", " nuw", " exact", " disjoint", " nneg"] };
        let text = dropped.iter().fold(self.text, |text, flag| text.replace(flag, ""));
        Source { text, bits: self.bits, may_overlap, passes }
    }
}
