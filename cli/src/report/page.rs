//! The HTML page. `maud` escapes everything that is spliced in, and the page's policy forbids scripts and requests.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::description::Description;
use super::findings::{Fate, File, Finding, Report};
use super::picture;

/// Lines further than these from any finding are folded away.
const LINES_BEFORE: usize = 4;
const LINES_AFTER: usize = 14;
/// In a report with more findings than this, the descriptions start closed.
const MAX_OPEN: usize = 20;

fn class(fate: Fate) -> &'static str {
    match fate {
        Fate::Note => "note",
        Fate::Kept => "kept",
        Fate::Missed => "missed",
        Fate::Optimized => "optimized",
        Fate::Failed => "failed",
    }
}

pub fn render(report: &Report) -> Markup {
    let is_open = report.totals().filter(|&(fate, _)| fate != Fate::Note).map(|(_, n)| n).sum::<usize>() <= MAX_OPEN;
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "polly-rs loop report" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                (picture::arrowheads())
                h1 { "Loop report" }
                p.totals {
                    @for (fate, count) in report.totals() { span.badge.(class(fate)) { (count) " " (fate.label()) } " " }
                }
                @for warning in &report.warnings { p.warning { (warning) } }
                (overview(report))
                @for (index, file) in report.files.iter().enumerate() { (section(index, file, is_open)) }
            }
        }
    }
}

fn overview(report: &Report) -> Markup {
    html! {
        table.overview { @for (index, file) in report.files.iter().enumerate() {
            @for ((line, function), finding) in file.findings.iter().filter(|(_, each)| each.fate() != Fate::Note) {
                @let fate = finding.fate();
                @let anchor = if file.source.is_ok() && *line > 0 { format!("#f{index}-{line}") } else { format!("#f{index}") };
                tr {
                    td { a href=(anchor) { (file.name) ":" (line) } }
                    td { code { (function) } }
                    td { span.badge.(class(fate)) { (fate.label()) } }
                    td { @if let Some(first) = finding.messages.iter().find(|each| each.fate == fate) { (prose(&first.text)) } }
                }
            }
        } }
    }
}

fn section(index: usize, file: &File, is_open: bool) -> Markup {
    let mut by_line: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for ((line, function), finding) in &file.findings {
        by_line.entry(*line).or_default().push((function, finding));
    }
    let messages = file.findings.values().flat_map(|finding| &finding.messages);
    let causes: HashSet<usize> = messages.filter_map(|message| message.cause).collect();
    let cards = |line: usize| {
        html! { @for (function, finding) in by_line.get(&line).into_iter().flatten() { (card(line, function, finding, is_open)) } }
    };
    let row = |&(number, text): &(usize, &String)| {
        let fate = by_line.get(&number).and_then(|all| all.iter().map(|(_, finding)| finding.fate()).max());
        html! {
            div.line.(fate.map_or("", class)).cause[causes.contains(&number)] #(format!("f{index}-{number}")) data-line=(number) {
                code { (text) }
            }
        }
    };
    let is_near = |number: usize| {
        causes.contains(&number)
            || by_line.range(number.saturating_sub(LINES_AFTER)..=number + LINES_BEFORE).next().is_some()
    };
    html! {
        section #(format!("f{index}")) {
            h2 { (file.name) }
            @match &file.source {
                Err(why) => {
                    p.warning { "The source is not shown: " (why) }
                    @for line in by_line.keys() { (cards(*line)) }
                }
                Ok(lines) => {
                    (cards(0))
                    @let numbered = (1..).zip(lines).collect_vec();
                    @for run in numbered.chunk_by(|a, b| is_near(a.0) == is_near(b.0)) {
                        @let rows = html! { div.source { @for line in run { (row(line)) } } };
                        @if is_near(run[0].0) {
                            // Cards follow the nest, so that they do not cut it in two.
                            @for part in paragraphs(run, |number| by_line.contains_key(&number)) {
                                div.source { @for line in part { (row(line)) } }
                                @for (number, _) in part { (cards(*number)) }
                            }
                        } @else if run.len() <= LINES_BEFORE {
                            (rows)
                        } @else {
                            details.fold { summary { "lines " (run[0].0) " to " (run[run.len() - 1].0) } (rows) }
                        }
                    }
                }
            }
        }
    }
}

/// Cuts a run of lines after each marked line's block, which is told by its indentation.
fn paragraphs<'a>(
    mut run: &'a [(usize, &'a String)],
    is_marked: impl Fn(usize) -> bool,
) -> Vec<&'a [(usize, &'a String)]> {
    let indent = |text: &str| text.len() - text.trim_start().len();
    let mut parts = Vec::new();
    while let Some(start) = run.iter().position(|(number, _)| is_marked(*number)) {
        let outer = indent(run[start].1);
        let is_inside = |(_, text): &&(usize, &String)| {
            let closes = ["{", "}", "end", "END"].iter().any(|word| text.trim_start().starts_with(word));
            indent(text) > outer || (indent(text) == outer && closes)
        };
        let (part, rest) = run.split_at(start + 1 + run[start + 1..].iter().take_while(is_inside).count());
        parts.push(part);
        run = rest;
    }
    parts.extend((!run.is_empty()).then_some(run));
    parts
}

/// A message, with what it has in backquotes as code.
fn prose(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

fn card(line: usize, function: &str, finding: &Finding, is_open: bool) -> Markup {
    let fate = finding.fate();
    html! {
        article.card.(class(fate)) {
            header { span.badge { (fate.label()) } @if line > 0 { " line " (line) } " in " code { (function) } }
            @for message in &finding.messages {
                p.minor[message.fate == Fate::Note] {
                    @if let Some(cause) = message.cause { "Line " (cause) ": " }
                    (prose(&message.text))
                }
                @if let Some(advice) = &message.advice { p.advice { b { "Advice: " } (prose(advice)) } }
            }
            @for each in &finding.descriptions { (description(each, is_open)) }
        }
    }
}

fn description(description: &Description, is_open: bool) -> Markup {
    let listing = |title: &str, lines: &[String]| {
        html! { div.listing { h3 { (title) } pre { @for line in lines {
            @let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
            (code) i { (comment) } "\n"
        } } } }
    };
    html! {
        details open[is_open] {
            summary { "Loops before and after" }
            (listing("Before, as modelled", &description.before))
            (listing("After", &description.after))
        }
        @if !description.pictures.is_empty() {
            details open[is_open] {
                summary { "Iterations" }
                @for each in &description.pictures { (picture::figure(each)) }
            }
        }
        @if let Some(why) = &description.omitted { p.minor { "No picture: " (why) } }
    }
}
