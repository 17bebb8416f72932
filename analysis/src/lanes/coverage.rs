//! Which bytes a set of accesses is sure to touch, without a gap.

use super::access::Access;
use super::forms::*;
use super::nest::Nest;
use itertools::Itertools;

/// `a` and `b` as one span, if no gap is between them. Neither is shorter than `bytes`.
fn joined(a: &Span, b: &Span, bytes: i64) -> Option<Span> {
    let (first_end, last_start) = (a.start.plus(&number(bytes)), a.end.minus(&number(bytes)));
    let starts_inside = is_at_most(&a.start, &b.start) || is_at_most(&last_start, &b.start);
    let touches = is_at_most(&b.start, &a.end) || is_at_most(&b.start, &first_end);
    if starts_inside && (is_at_most(&b.end, &a.end) || is_at_most(&b.end, &first_end)) {
        Some(a.clone())
    } else {
        let reaches = is_at_most(&a.end, &b.end) || is_at_most(&last_start, &b.start);
        (starts_inside && touches && reaches).then(|| Span { start: a.start.clone(), end: b.end.clone() })
    }
}

fn join_all(spans: Vec<Span>, bytes: i64) -> Vec<Span> {
    let mut done: Vec<Span> = Vec::new();
    for mut span in spans {
        let either = |span: &Span, other: &Span| joined(other, span, bytes).or_else(|| joined(span, other, bytes));
        while let Some((at, both)) = done.iter().enumerate().find_map(|(at, other)| Some((at, either(&span, other)?))) {
            done.remove(at);
            span = both;
        }
        done.push(span);
    }
    done
}

/// `span` over all iterations of a loop that moves it by its own length.
fn swept(span: &Span, nest: &Nest, runs: &impl Fn(Atom) -> bool) -> Option<Span> {
    let length = span.length();
    span.start.atoms().filter(|&atom| runs(atom)).find_map(|atom| {
        let Atom::Counter(cycle) = atom else { return None };
        let ((stride, start), last) = (split(&span.start, atom)?, &nest.symbols.trips[cycle].as_ref()?.last);
        let is_even = !last.atoms().any(|atom| matches!(atom, Atom::Counter(_)) && runs(atom)) && is_fixed(&length);
        let way = length.times(last);
        let start = if stride == length { start } else { (stride.scale(-1) == length).then(|| start.minus(&way))? };
        is_even.then(|| Span { end: start.plus(&way).plus(&length), start })
    })
}

/// What the certain ones of `accesses`, which have one base and size, touch in one iteration of `cycle`.
pub(super) fn covered<'a>(accesses: impl IntoIterator<Item = &'a Access>, cycle: usize, nest: &Nest) -> Vec<Span> {
    let certain = accesses.into_iter().filter(|access| access.is_certain && !has_data(&access.offset)).collect_vec();
    let Some(bytes) = certain.first().map(|access| access.bytes) else { return Vec::new() };
    let runs = nest.inside(cycle);
    let cell = |access: &&Access| Span { start: access.offset.clone(), end: access.offset.plus(&number(bytes)) };
    let mut spans = certain.iter().map(cell).unique().collect_vec();
    loop {
        spans = join_all(spans, bytes);
        let next = spans.iter().map(|span| swept(span, nest, &runs).unwrap_or_else(|| span.clone())).collect_vec();
        if next == spans {
            let is_whole = |span: &Span| !span.start.atoms().any(|atom| matches!(atom, Atom::Counter(_)) && runs(atom));
            return spans.into_iter().filter(is_whole).collect();
        }
        spans = next;
    }
}

/// What must not be negative for `span` to lie in one of `cover`.
pub(super) fn within(span: &Span, cover: &[Span], nest: &Nest) -> Option<Vec<Form>> {
    let needs = |around: &Span| {
        let mut needs = Vec::new();
        for room in [span.start.minus(&around.start), around.end.minus(&span.end)] {
            let least = nest.symbols.lowest(&room, &every, &mut needs)?;
            needs.push(least);
        }
        needs.retain(|need| nest.symbols.range(need).0 < 0);
        (!needs.iter().any(|need| nest.symbols.is_hopeless(need))).then_some(needs)
    };
    cover.iter().filter_map(needs).min_by_key(Vec::len)
}
