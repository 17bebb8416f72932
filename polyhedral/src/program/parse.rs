//! Reads the text that code prints as.

use super::code::*;
use super::expr::Expr;
use crate::model::{ArrayId, Element, InputId, Kind, LoopId, Op, OpId, ParamId, TypeId};
use std::rc::Rc;
use std::str::FromStr;
use winnow::ascii::{dec_int, dec_uint, multispace0};
use winnow::combinator::{alt, delimited, not, opt, preceded, repeat, separated, terminated};
use winnow::error::ContextError;
use winnow::token::one_of;
use winnow::{Parser, Result};

/// Text that is no code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: cannot read `{text}`")]
pub struct ParseError {
    /// Counted from 1.
    pub line: usize,
    /// The rest of that line.
    pub text: String,
}

trait Reads<'a, T>: Parser<&'a str, T, ContextError> {}
impl<'a, T, P: Parser<&'a str, T, ContextError>> Reads<'a, T> for P {}

fn sign<'a>(text: &'static str) -> impl Reads<'a, &'a str> {
    terminated(text, multispace0)
}

fn word<'a>(text: &'static str) -> impl Reads<'a, &'a str> {
    terminated(text, (not(one_of(|next: char| next.is_alphanumeric())), multispace0))
}

fn has<'a>(text: &'static str) -> impl Reads<'a, bool> {
    opt(word(text)).map(|found| found.is_some())
}

/// A number with `prefix` just before it.
fn numbered<'a>(prefix: &'static str) -> impl Reads<'a, u32> {
    delimited(prefix, dec_uint, multispace0)
}

fn list<'a, T>(item: impl Reads<'a, T>) -> impl Reads<'a, Vec<T>> {
    delimited(sign("("), repeat(0.., item), sign(")"))
}

fn value(text: &mut &str) -> Result<ValueId> {
    numbered("v").map(ValueId).parse_next(text)
}

fn integer(text: &mut &str) -> Result<i64> {
    terminated(dec_int, multispace0).parse_next(text)
}

fn enclosed(text: &mut &str) -> Result<Expr> {
    delimited(sign("("), expr, sign(")")).parse_next(text)
}

fn expr(text: &mut &str) -> Result<Expr> {
    let test = chain(text, 0)?;
    let arms = opt((sign("?"), expr, sign(":"), expr)).parse_next(text)?;
    Ok(arms.map_or(test.clone(), |(_, a, _, b)| Expr::Select(Rc::new(test), Rc::new(a), Rc::new(b))))
}

/// Operands joined by the signs that bind at least as tightly as `least`.
fn chain(text: &mut &str, least: u8) -> Result<Expr> {
    let mut left = operand(text)?;
    let next = |text: &str| Op::ALL.into_iter().map(|op| (op, op.spelling())).find(|(_, own)| text.starts_with(own.0));
    while let Some((op, (spelled, Some(binding)))) = next(text).filter(|(_, (_, binding))| *binding >= Some(least)) {
        sign(spelled).parse_next(text)?;
        left = Expr::Binary(op, Rc::new(left), Rc::new(chain(text, binding + 1)?));
    }
    Ok(left)
}

fn operand(text: &mut &str) -> Result<Expr> {
    let is_called = |op: &Op| matches!(op.spelling(), (name, None) if text.starts_with(name));
    if let Some(op) = Op::ALL.into_iter().find(is_called) {
        let (_, _, a, _, b, _) = (op.spelling().0, sign("("), expr, sign(","), expr, sign(")")).parse_next(text)?;
        return Ok(Expr::Binary(op, Rc::new(a), Rc::new(b)));
    }
    let at = |prefix| numbered(prefix).map(|at| at as usize);
    let param = numbered("p").map(|id| Expr::Param(ParamId(id)));
    alt((enclosed, integer.map(Expr::Const), param, at("c").map(Expr::Loop), at("a").map(Expr::Argument)))
        .parse_next(text)
}

fn address(text: &mut &str) -> Result<Address> {
    let base = alt((
        numbered("p").map(|id| Base::Pointer(ParamId(id))),
        numbered("buffer").map(|id| Base::Buffer(BufferId(id))),
        numbered("a").map(|at| Base::Argument(at as usize)),
    ));
    let parts = (base, opt(preceded(word("row"), enclosed)), preceded(sign("+"), enclosed));
    delimited(sign("["), parts, sign("]")).map(|(base, row, offset)| Address { base, row, offset }).parse_next(text)
}

fn lanes(text: &mut &str) -> Result<(Element, u32)> {
    let kind = alt(("int".value(Kind::Integer), "float".value(Kind::Float), "bytes".value(Kind::Other)));
    let (lanes, _, kind, bytes, id, _) =
        (numbered("<"), word("x"), kind, integer, numbered(".type"), sign(">")).parse_next(text)?;
    Ok((Element { id: TypeId(id), bytes, kind }, lanes))
}

fn cells(text: &mut &str) -> Result<Cells> {
    let ((element, lanes), address, _, alignment) = (lanes, address, word("align"), numbered("")).parse_next(text)?;
    let mask = opt(preceded(word("if"), value)).parse_next(text)?;
    let array = opt(preceded(word("of"), numbered("array").map(ArrayId))).parse_next(text)?;
    let origin = opt(preceded(word("from"), numbered("op").map(OpId))).parse_next(text)?;
    Ok(Cells { address, element, lanes, mask, alignment, array, origin })
}

fn call(text: &mut &str) -> Result<Call> {
    let arguments = separated(0.., alt((address.map(Argument::Pointer), expr.map(Argument::Integer))), sign(","));
    let (_, routine, arguments) =
        (word("call"), numbered("routine"), delimited(sign("("), arguments, sign(")"))).parse_next(text)?;
    Ok(Call { routine: RoutineId(routine), arguments })
}

/// Its instructions, and what it yields. A fault is reported at the instruction that has it.
fn block(text: &mut &str) -> Result<(Vec<Inst>, Option<ValueId>)> {
    sign("{").parse_next(text)?;
    let mut body = Vec::new();
    while !text.starts_with('}') && !text.starts_with("yield") {
        body.push(inst(text)?);
    }
    Ok((body, terminated(opt(preceded(word("yield"), value)), sign("}")).parse_next(text)?))
}

fn compute(text: &mut &str) -> Result<Compute> {
    let arm = || block.verify_map(|(body, value)| Some(Arm { body, value: value? }));
    let manner = alt((word("reordered").value(Manner::Reordered), word("quietly").value(Manner::Quietly)));
    let leaves = alt((
        numbered("input").map(|id| Compute::Input(InputId(id))),
        alt((word("true").value(true), word("false").value(false))).map(Compute::Flag),
        (word("integer"), numbered(""), enclosed).map(|(_, bits, value)| Compute::Integer(value, bits)),
        preceded(word("test"), enclosed).map(Compute::Test),
        preceded(word("load"), cells).map(Compute::Load),
        numbered("x").map(|id| Compute::Get(VariableId(id))),
    ));
    let vectors = alt((
        (word("splat"), value, numbered("")).map(|(_, value, lanes)| Compute::Splat(value, lanes)),
        preceded(word("build"), list(value)).map(Compute::Build),
        (word("shuffle"), value, value, list(numbered(""))).map(|(_, a, b, lanes)| Compute::Shuffle([a, b], lanes)),
        (word("extract"), value, enclosed).map(|(_, vector, lane)| Compute::Extract(vector, lane)),
        (word("mask"), numbered(""), word("x"), numbered(""), enclosed, enclosed)
            .map(|(_, lanes, _, bytes, first, last)| Compute::Mask { live: [first, last], lanes, bytes }),
        (alt((word("nan").value(Filler::Nan), word("one").value(Filler::One))), value)
            .map(|(filler, like)| Compute::Fill(filler, like)),
    ));
    alt((
        leaves,
        vectors,
        (word("apply"), opt(manner), numbered("op"), list(value))
            .map(|(_, manner, id, operands)| Compute::Apply(OpId(id), manner.unwrap_or(Manner::Exactly), operands)),
        preceded(word("negative"), value).map(Compute::IsNegative),
        (word("and"), value, value).map(|(_, a, b)| Compute::And([a, b])),
        (word("or"), value, value).map(|(_, a, b)| Compute::Or([a, b])),
        (word("select"), value, value, value).map(|(_, test, a, b)| Compute::Select([test, a, b])),
        (word("choose"), value, arm(), word("else"), arm())
            .map(|(_, test, a, _, b)| Compute::Choose(test, Box::new([a, b]))),
    ))
    .parse_next(text)
}

fn for_loop(text: &mut &str) -> Result<For> {
    let (depth, _, first, _, last, _, step) =
        (numbered("c"), sign("="), expr, word("to"), expr, word("step"), integer).parse_next(text)?;
    let heat = opt(alt((word("warm").value(Heat::Warm), word("finished").value(Heat::Finished)))).parse_next(text)?;
    let source = |before| preceded(word(before), numbered("loop").map(LoopId));
    let hints = Hints {
        heat: heat.unwrap_or_default(),
        is_parallel: has("parallel").parse_next(text)?,
        has_independent_accesses: has("independent").parse_next(text)?,
        is_protected: has("protected").parse_next(text)?,
        source: opt(source("as")).parse_next(text)?,
        label: opt(preceded(word("label"), numbered("").map(|label| label as usize))).parse_next(text)?,
        innermost_of: repeat(0.., source("holds")).parse_next(text)?,
    };
    let buffers = |before| preceded(word(before), list(numbered("buffer").map(BufferId)));
    let threads = opt((word("threads"), enclosed, buffers("private"), buffers("shared"))).parse_next(text)?;
    let threads = threads.map(|(_, is_worthwhile, private, shared)| Threads { is_worthwhile, private, shared });
    Ok(For { depth: depth as usize, first, last, step, hints, threads, body: block(text)?.0 })
}

fn inst(text: &mut &str) -> Result<Inst> {
    if has("for").parse_next(text)? {
        return Ok(Inst::For(Box::new(for_loop(text)?)));
    }
    if has("when").parse_next(text)? {
        let (test, then) = (value(text)?, block(text)?.0);
        let otherwise = if has("else").parse_next(text)? { block(text)?.0 } else { Vec::new() };
        return Ok(Inst::If(test, [then, otherwise]));
    }
    alt((
        (word("store"), value, cells).map(|(_, value, cells)| Inst::Store(value, cells)),
        (word("set"), numbered("x"), value).map(|(_, variable, value)| Inst::Set(VariableId(variable), value)),
        preceded(word("prefetch"), address).map(Inst::Prefetch),
        call.map(Inst::Call),
        preceded(word("fail"), numbered("op")).map(|id| Inst::Fail(OpId(id))),
        (word("describe"), numbered("loop"), enclosed)
            .map(|(_, source, counter)| Inst::Describe(LoopId(source), counter)),
        preceded(word("note"), value).map(Inst::Note),
        (word("require"), value, enclosed).map(|(_, length, least)| Inst::Require(length, least)),
        (value, sign("="), compute).map(|(value, _, compute)| Inst::Let(value, compute)),
    ))
    .parse_next(text)
}

fn function(text: &mut &str) -> Result<Function> {
    let parameter = alt((word("integer").value(Parameter::Integer), word("pointer").value(Parameter::Pointer)));
    let register = alt((word("flag").value(Register::Flag), lanes.map(|(of, count)| Register::Lanes(of, count))));
    let (parameters, _, variables, (body, _)) =
        (list(parameter), word("variables"), list(register), block).parse_next(text)?;
    Ok(Function { parameters, variables: variables.into_iter().collect(), body })
}

fn code(text: &mut &str) -> Result<Code> {
    let mut code = Code::default();
    multispace0.parse_next(text)?;
    while !has("main").parse_next(text)? {
        numbered("routine").verify(|&id| id as usize == code.routines.len()).parse_next(text)?;
        code.routines.push(function(text)?);
    }
    Ok(Code { main: function(text)?, ..code })
}

impl FromStr for Code {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Code, ParseError> {
        code.parse(text).map_err(|error| {
            let (before, after) = text.split_at(error.offset());
            ParseError { line: before.split('\n').count(), text: after.lines().next().unwrap_or_default().into() }
        })
    }
}
