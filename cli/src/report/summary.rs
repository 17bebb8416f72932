//! The report for a terminal, in a form that editors can jump from.

use itertools::Itertools;

use super::findings::{Fate, Report};

/// Names and messages must not reach a terminal as escape sequences.
pub fn printable(text: &str) -> String {
    text.chars().map(|each| if each.is_control() { each.escape_default().to_string() } else { each.into() }).collect()
}

pub fn text(report: &Report) -> String {
    let mut lines = Vec::new();
    for file in &report.files {
        for ((line, function), finding) in file.findings.iter().filter(|(_, finding)| finding.fate() != Fate::Note) {
            let place = [*line, finding.column].into_iter().take_while(|&n| n > 0).map(|n| format!(":{n}")).join("");
            lines.push(format!("{}{place}: {} in {function}", file.name, finding.fate().label()));
            for message in finding.messages.iter().filter(|message| message.fate != Fate::Note) {
                let cause = message.cause.map(|line| format!("line {line}: ")).unwrap_or_default();
                lines.push(format!("    {cause}{}", message.text));
                lines.extend(message.advice.iter().map(|advice| format!("    advice: {advice}")));
            }
        }
    }
    let totals = report.totals().map(|(fate, count)| format!("{count} {}", fate.label())).join(", ");
    lines.push(if totals.is_empty() { "no loops to report".into() } else { totals });
    lines.iter().map(|line| printable(line) + "\n").collect()
}
