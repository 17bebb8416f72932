//! The C interface behind `include/polly-rs/ValueAnalysis.h`, which declares the same types in `polly_rs::abi`.
//!
//! An answer is a run of [`Item`]s handed to the caller's function, so no memory changes owner. A change to a type
//! or to the items of an answer needs a new [`VERSION`].

use std::ffi::c_void;
use std::ptr;

use polly_analysis::exact::{Dependence, Expression, Footprint, Operator, Scope, Sign};
use polly_analysis::registered::{self, ValueAnalysis};
use polly_llvm::{Analyses, Block, Function, Inst, Value};

use super::chosen::chosen;
use crate::panics;

const VERSION: u32 = 1;

/// What is asked, and the items of its answer. An expression is its nodes, each before its operands.
#[derive(Clone, Copy)]
#[repr(u32)]
#[expect(dead_code, reason = "the caller makes these")]
enum Topic {
    /// An expression.
    Value,
    /// The least and the greatest value.
    Range,
    /// 0 or 1.
    Holds,
    /// An expression.
    Domain,
    /// An expression.
    TripCount,
    /// A number.
    MaxTripCount,
    /// 0 or 1.
    MayBeInfinite,
    /// For each access `Read` or `Write`, `Base`, and two expressions or `Unknown`; then each `Opaque`.
    Footprint,
    /// 0 for independence, or 1 and then two numbers or `Unknown`s for each loop.
    Dependence,
}

/// A field that the topic does not use is null.
#[repr(C)]
struct Question {
    topic: Topic,
    is_unsigned: bool,
    function: Function,
    analyses: Analyses,
    /// The header of the scope's loop; null for the function.
    scope: Nullable<Block>,
    /// Where a value is asked for, or the block or loop header asked about.
    block: Nullable<Block>,
    values: [Nullable<Value>; 2],
}

#[derive(Clone, Copy)]
#[repr(C)]
union Nullable<T: Copy> {
    handle: T,
    address: *const c_void,
}

impl<T: Copy> Nullable<T> {
    fn get(self) -> Option<T> {
        // SAFETY: a handle is a transparent wrapper of a pointer.
        unsafe { (!self.address.is_null()).then_some(self.handle) }
    }
}

#[derive(Clone, Copy)]
#[repr(u32)]
enum Tag {
    Constant,
    SignedValue,
    UnsignedValue,
    Iteration,
    Add,
    Sub,
    Mul,
    FloorDiv,
    FloorMod,
    Min,
    Max,
    Eq,
    Le,
    Lt,
    And,
    Or,
    Select,
    Unknown,
    Read,
    Write,
    Base,
    Opaque,
}

#[repr(C)]
struct Item {
    tag: Tag,
    /// A constant, or an operator's number of operands. The low half comes first.
    number: [u64; 2],
    value: Nullable<Value>,
}

impl Item {
    fn new(tag: Tag, number: i128) -> Item {
        Item { tag, number: [number as u64, (number >> 64) as u64], value: Nullable { address: ptr::null() } }
    }

    fn number(number: impl Into<Option<i128>>) -> Item {
        number.into().map_or(Item::new(Tag::Unknown, 0), |number| Item::new(Tag::Constant, number))
    }

    fn of(tag: Tag, handle: Value) -> Item {
        Item { value: Nullable { handle }, ..Item::new(tag, 0) }
    }
}

fn operator_tag(operator: &Operator) -> Tag {
    match operator {
        Operator::Add => Tag::Add,
        Operator::Sub => Tag::Sub,
        Operator::Mul => Tag::Mul,
        Operator::FloorDiv => Tag::FloorDiv,
        Operator::FloorMod => Tag::FloorMod,
        Operator::Min => Tag::Min,
        Operator::Max => Tag::Max,
        Operator::Eq => Tag::Eq,
        Operator::Le => Tag::Le,
        Operator::Lt => Tag::Lt,
        Operator::And => Tag::And,
        Operator::Or => Tag::Or,
    }
}

fn expression_items(expression: &Expression) -> Vec<Item> {
    let root = match expression {
        Expression::Constant(number) => Item::number(*number),
        Expression::Value(value, Sign::Signed) => Item::of(Tag::SignedValue, *value),
        Expression::Value(value, Sign::Unsigned) => Item::of(Tag::UnsignedValue, *value),
        Expression::Iteration(header) => Item::of(Tag::Iteration, header.value()),
        Expression::Apply(operator, _) => Item::new(operator_tag(operator), 2),
        Expression::Select(_) => Item::new(Tag::Select, 3),
    };
    [root].into_iter().chain(expression.operands().iter().flat_map(expression_items)).collect()
}

fn footprint_items(footprint: &Footprint) -> Vec<Item> {
    let mut items = Vec::new();
    for access in &footprint.accesses {
        items.push(Item::of(if access.is_write { Tag::Write } else { Tag::Read }, access.inst.value()));
        items.push(Item::of(Tag::Base, access.base));
        match &access.bytes {
            Some((first, end)) => items.extend([first, end].into_iter().flat_map(expression_items)),
            None => items.push(Item::number(None)),
        }
    }
    items.extend(footprint.opaque.iter().map(|inst| Item::of(Tag::Opaque, inst.value())));
    items
}

/// `None` for "unknown", which is also the answer about a block or instruction of another function.
fn answer(question: &Question) -> Option<Vec<Item>> {
    let &Question { function, analyses, .. } = question;
    let (scope, block, [first, second]) =
        (question.scope.get(), question.block.get(), question.values.map(Nullable::get));
    let homes = [first, second].map(|value| value.and_then(Value::as_inst).map(Inst::block));
    let mut blocks = [scope, block].into_iter().chain(homes).flatten();
    if function.is_declaration() || blocks.any(|block| block.function() != function) {
        return None;
    }
    registered::configure(&chosen());
    let queries = analyses.get::<ValueAnalysis>(function);
    let scope = scope.map_or(Scope::Function, Scope::Loop);
    let sign = if question.is_unsigned { Sign::Unsigned } else { Sign::Signed };
    let truth = |truth: bool| Item::number(i128::from(truth));
    Some(match question.topic {
        Topic::Value => expression_items(&queries.value(scope, first?, block?, sign)?),
        Topic::Range => <[i128; 2]>::from(queries.range(scope, first?, block?, sign)?).map(Item::number).into(),
        Topic::Holds => vec![truth(queries.holds(scope, first?, block?)?)],
        Topic::Domain => expression_items(&queries.domain(scope, block?)?),
        Topic::TripCount => expression_items(&queries.trip_count(scope, block?)?),
        Topic::MaxTripCount => vec![Item::number(i128::try_from(queries.max_trip_count(scope, block?)?).ok()?)],
        Topic::MayBeInfinite => vec![truth(queries.may_be_infinite(scope, block?))],
        Topic::Footprint => footprint_items(&queries.footprint(scope)),
        Topic::Dependence => match queries.dependence(scope, first?.as_inst()?, second?.as_inst()?) {
            Dependence::Unknown => return None,
            Dependence::None => vec![truth(false)],
            Dependence::Distances(bounds) => {
                let ends = bounds.into_iter().flat_map(|(least, greatest)| [least, greatest]);
                [truth(true)].into_iter().chain(ends.map(Item::number)).collect()
            }
        },
    })
}

type Receive = extern "C" fn(receiver: *mut c_void, items: *const Item, count: usize);
type Ask = extern "C" fn(&Question, Receive, receiver: *mut c_void);

/// Calls `receive` once, or not at all for "unknown". A panic is logged and counts as "unknown".
extern "C" fn ask(question: &Question, receive: Receive, receiver: *mut c_void) {
    if let Ok(Some(items)) = panics::catch(|| answer(question)) {
        receive(receiver, items.as_ptr(), items.len());
    }
}

/// The function that answers questions, or null if the caller's header is of another version.
#[unsafe(no_mangle)]
extern "C" fn polly_rs_value_analysis(version: u32) -> Option<Ask> {
    (version == VERSION).then_some(ask)
}
