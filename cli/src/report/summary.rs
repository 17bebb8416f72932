//! The report for a terminal, in a form that editors can jump from.

use itertools::Itertools;

use super::findings::{Fate, Message, Nest, Report};
use super::ranking::{self, Entry, Ranking};

/// Names and messages must not reach a terminal as escape sequences.
pub fn printable(text: &str) -> String {
    text.chars().map(|each| if each.is_control() { each.escape_default().to_string() } else { each.into() }).collect()
}

/// With a ranking, only the `top` hottest nests that were missed, and as many other things.
pub fn text(report: &Report, ranking: Option<&Ranking>, top: usize) -> String {
    let mut lines = ranking.map_or_else(|| every_nest(report), |ranking| hottest(report, ranking, top));
    let totals = report.totals().map(|(fate, count)| format!("{count} {}", fate.label())).join(", ");
    lines.push(if totals.is_empty() { "no loops to report".into() } else { totals });
    lines.iter().map(|line| printable(line) + "\n").collect()
}

fn every_nest(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for nest in report.nests() {
        lines.push(format!("{}: {} in {}", place(&nest), nest.finding.fate().label(), nest.function));
        lines.extend(nest.finding.messages.iter().filter(|message| message.fate != Fate::Note).flat_map(explanation));
    }
    lines
}

fn hottest(report: &Report, ranking: &Ranking, top: usize) -> Vec<String> {
    let entries = ranking.entries(report);
    let title = |entry: &Entry| {
        let (share, figure) = (ranking.share(entry.cost.weight), ranking.figure(entry.cost));
        let figures = format!("{share} ({figure}) {}", ranking::label(entry.fate));
        match entry.what {
            Ok(nest) => format!("{}: {figures} in {}", place(&nest), nest.function),
            Err(name) => format!("{name}: {figures}"),
        }
    };
    let (missed, others): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.is_missed());
    let shares = ranking::by_fate(&entries).into_iter();
    let shares = shares.map(|(fate, weight)| format!("{} {}", ranking.share(weight), ranking::label(fate))).join(", ");
    let none = if missed.is_empty() { " none" } else { "" };
    let mut lines = vec![ranking.legend(), shares, String::new(), format!("Hottest nests that were missed:{none}")];
    for entry in missed.into_iter().take(top) {
        lines.push(title(entry));
        lines.extend(entry.what.iter().flat_map(|nest| nest.finding.verdicts().take(1)).flat_map(explanation));
    }
    if !others.is_empty() {
        lines.extend([String::new(), "Hottest of the rest:".to_owned()]);
        lines.extend(others.into_iter().take(top).map(title));
    }
    lines.push(String::new());
    lines
}

fn place(nest: &Nest) -> String {
    let numbers = [nest.line, nest.finding.column].into_iter().take_while(|&number| number > 0);
    numbers.fold(nest.file.name.clone(), |place, number| format!("{place}:{number}"))
}

fn explanation(message: &Message) -> impl Iterator<Item = String> {
    let cause = message.cause.map(|line| format!("line {line}: ")).unwrap_or_default();
    let advice = message.advice.iter().map(|advice| format!("    advice: {advice}"));
    [format!("    {cause}{}", message.text)].into_iter().chain(advice)
}
