//! The top of the page: where to look first.

use std::cmp::Reverse;

use itertools::Itertools;
use maud::{Markup, html};

use super::findings::{Fate, Nest, Report};
use super::markup::{class, counts, prose};
use super::ranking::{self, Entry, Ranking};

/// The most rows in the list of the rest.
const MAX_RANKED: usize = 100;

/// The `top` hottest nests that were missed, and after them the rest by its share.
pub fn ranked(report: &Report, ranking: &Ranking, top: usize) -> Markup {
    let entries = ranking.entries(report);
    let fates = ranking::by_fate(&entries);
    let mut others = entries.iter().collect_vec();
    let missed = others.extract_if(.., |entry| entry.is_missed()).take(top).collect_vec();
    let tone = |fate: Option<Fate>| fate.map_or("note", class);
    let row = |entry: &Entry| {
        let share =
            html! { td.share { b { (ranking.share(entry.cost.weight)) } div.minor { (ranking.figure(entry.cost)) } } };
        match entry.what {
            Ok(nest) => html! { tr { (share) (cells(&nest)) } },
            Err(name) => html! { tr {
                (share) td { code.function title=(name) { (name) } } td { span.badge.(tone(entry.fate)) { (ranking::label(entry.fate)) } }
            } },
        }
    };
    html! {
        div.bar aria-hidden="true" { @for &(fate, weight) in &fates {
            span.(tone(fate)) style=(format!("width: {:.2}%", ranking.percent(weight))) {}
        } }
        p.shares {
            @for &(fate, weight) in &fates { span.legend.(tone(fate)) { b { "■ " } (ranking.share(weight)) " " (ranking::label(fate)) } " " }
            br; span.minor { (ranking.legend()) }
        }
        section #missed {
            h2 { "Hottest nests that were missed" }
            @if missed.is_empty() { p.empty { "The profile shows none." } }
            table.overview { @for entry in missed { (row(entry)) } }
        }
        @if !others.is_empty() { section #rest {
            h2 { "Hottest of the rest" }
            @let (first, rest) = others.split_at(top.min(others.len()));
            table.overview { @for entry in first { (row(entry)) } }
            @if !rest.is_empty() { details.group {
                summary { "The next " (rest.len().min(MAX_RANKED)) }
                table.overview { @for entry in rest.iter().take(MAX_RANKED) { (row(entry)) } }
            } }
        } }
    }
}

/// Every nest in one table.
pub fn plain(report: &Report) -> Markup {
    let nests = report.nests();
    html! { @if !nests.is_empty() { section { (table(&nests)) } } }
}

/// For more nests than one table can show: those that were missed by their advice, and all by their file.
pub fn grouped(report: &Report) -> Markup {
    let nests = report.nests();
    let missed = nests.iter().copied().filter(|nest| nest.finding.fate().is_missed());
    let by_advice = missed.into_group_map_by(|nest| nest.finding.verdicts().find_map(|it| it.advice.as_deref()));
    let by_advice = by_advice.iter().sorted_by_key(|&(advice, nests)| (advice.is_none(), Reverse(nests.len()), advice));
    html! {
        @if by_advice.len() > 0 { section #advice {
            h2 { "Missed nests, by what to do" }
            @for (advice, nests) in by_advice { details.group {
                @let example = nests[0].finding.verdicts().next().filter(|_| advice.is_some());
                summary {
                    span.count { (nests.len()) } (prose(advice.unwrap_or("no advice")))
                    @if let Some(reason) = example { span.minor { " (for example, " (prose(&reason.text)) ")" } }
                }
                (table(nests))
            } }
        } }
        section #files {
            h2 { "All nests, by file" }
            @for nests in nests.chunk_by(|a, b| a.file_index == b.file_index) { details.group {
                @let fates = Fate::ALL.into_iter().map(|fate| (fate, nests[0].file.count(fate)));
                summary { span.file { (nests[0].file.name) } (counts(fates.filter(|&(fate, n)| fate != Fate::Note && n > 0))) }
                (table(nests))
            } }
        }
    }
}

fn table(nests: &[Nest]) -> Markup {
    html! { table.overview { @for nest in nests { tr { (cells(nest)) } } } }
}

fn cells(nest: &Nest) -> Markup {
    let (Nest { file_index, file, line, .. }, fate) = (*nest, nest.finding.fate());
    let anchor =
        if file.source.is_ok() && line > 0 { format!("#f{file_index}-{line}") } else { format!("#f{file_index}") };
    let name = file.name.rsplit('/').next().unwrap_or_default();
    html! {
        td { a href=(anchor) title=(file.name) { (name) ":" (line) } code.function title=(nest.function) { (nest.function) } }
        td { span.badge.(class(fate)) { (fate.label()) } " " @if let Some(first) = nest.finding.verdicts().next() {
            @if let Some(cause) = first.cause { "Line " (cause) ": " }
            (prose(&first.text))
            @if let Some(advice) = &first.advice { div.advice { b { "Advice: " } (prose(advice)) } }
            @let more = nest.finding.verdicts().count() - 1;
            @if more > 0 { div.minor { "and " (more) " more" } }
        } }
    }
}
