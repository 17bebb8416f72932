//! The HTML page. `maud` escapes everything that is spliced in, and the page's policy forbids scripts and requests.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::description::Description;
use super::findings::{Fate, File, Finding, Report};
use super::markup::{class, counts, prose};
use super::ranking::Ranking;
use super::{overview, picture, sources};

/// Lines further than these from any finding are folded away.
const LINES_BEFORE: usize = 4;
const LINES_AFTER: usize = 14;
/// In a report with more nests than this, they are grouped and their descriptions start closed.
const MAX_OPEN: usize = 20;

/// What the profile says of a nest, by its file's index, its line and its function.
type Figures<'a> = HashMap<(usize, usize, &'a str), String>;

pub fn render(report: &Report, ranking: Option<&Ranking>, top: usize, warnings: &[String]) -> Markup {
    let nests = report.nests();
    let is_open = nests.len() <= MAX_OPEN;
    let figures = nests.iter().filter_map(|nest| {
        let (ranking, cost) = (ranking?, ranking?.of_nest(nest.index)?);
        let figure = format!("{} ({})", ranking.share(cost.weight), ranking.figure(cost));
        Some(((nest.file_index, nest.line, nest.function), figure))
    });
    let figures: Figures = figures.collect();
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
                header.title { h1 { "Loop report" } p.totals { (counts(report.totals())) } }
                @for warning in warnings { p.warning { (prose(warning)) } }
                @match ranking {
                    Some(ranking) => (overview::ranked(report, ranking, top)),
                    None if !is_open => p.minor { "To see which of these nests matter, give a profile with " code { "--profile" } "." },
                    None => {}
                }
                @if is_open { (overview::plain(report)) } @else { (overview::grouped(report)) }
                @for (index, file) in report.files.iter().enumerate() { (section(index, file, &figures, is_open)) }
            }
        }
    }
}

fn section(index: usize, file: &File, figures: &Figures, is_open: bool) -> Markup {
    let mut by_line: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for ((line, function), finding) in &file.findings {
        by_line.entry(*line).or_default().push((function, finding));
    }
    let messages = file.findings.values().flat_map(|finding| &finding.messages);
    let causes: HashSet<usize> = messages.filter_map(|message| message.cause).collect();
    let cards = |line: usize| {
        html! { @for (function, finding) in by_line.get(&line).into_iter().flatten() {
            (card(line, function, finding, figures.get(&(index, line, function.as_str())), is_open))
        } }
    };
    let row = |&(number, text): &(usize, &String)| {
        let fate = by_line.get(&number).and_then(|all| all.iter().map(|(_, finding)| finding.fate()).max());
        html! {
            div.line.(fate.map_or("", class)).cause[causes.contains(&number)] #(format!("f{index}-{number}")) data-line=(number) {
                code { (text) }
            }
        }
    };
    // An extent ends at the last instruction, before the closing lines.
    let last_line = |number: usize| {
        let extent = by_line.get(&number)?.iter().map(|(_, finding)| finding.lines.1).max()?;
        Some(extent.max(sources::block_end(file.source.as_ref().ok()?, number)))
    };
    let is_near = |number: usize| {
        causes.contains(&number)
            || by_line.range(number.saturating_sub(LINES_AFTER)..=number + LINES_BEFORE).next().is_some()
    };
    html! {
        section.listed #(format!("f{index}")) {
            header { h2 { (file.name) } a href="#" { "top" } }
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
                            @for part in paragraphs(run, last_line) {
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

/// Cuts a run of lines after each nest. `last_line` knows the end of a nest by its start.
fn paragraphs<'a>(
    mut run: &'a [(usize, &'a String)],
    last_line: impl Fn(usize) -> Option<usize>,
) -> Vec<&'a [(usize, &'a String)]> {
    let mut parts = Vec::new();
    while let Some(end) = run.iter().find_map(|&(number, _)| last_line(number)) {
        let (part, rest) = run.split_at(run.partition_point(|&(number, _)| number <= end));
        parts.push(part);
        run = rest;
    }
    parts.extend((!run.is_empty()).then_some(run));
    parts
}

fn card(line: usize, function: &str, finding: &Finding, figure: Option<&String>, is_open: bool) -> Markup {
    let fate = finding.fate();
    html! {
        article.card.(class(fate)) {
            header {
                span.badge { (fate.label()) } @if let Some(figure) = figure { " " b { (figure) } }
                @if line > 0 { " line " (line) } " in " code { (function) }
            }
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
