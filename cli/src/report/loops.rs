//! The loops of each function, from the remarks named `Extent`. `docs/report.md` defines their format.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::records::{Record, Remark};

pub const EXTENT: &str = "Extent";

pub struct Loop {
    /// As the record spells it.
    pub file: String,
    /// The line by which remarks name the loop.
    pub line: usize,
    pub lines: (usize, usize),
    pub depth: usize,
    /// Executed instructions, with those of inner loops.
    pub count: Option<u64>,
}

/// By the symbol of their function. Each loop is followed by those inside it.
pub type Loops = BTreeMap<String, Vec<Loop>>;

pub fn of(record: &Record, warnings: &mut Vec<String>) -> Loops {
    let mut loops = Loops::new();
    for remark in record.remarks.iter().filter(|remark| remark.name == EXTENT) {
        match parse(remark) {
            Ok(new) => loops.entry(remark.function.clone()).or_default().push(new),
            Err(why) => warnings.push(format!("{}:{}: an extent is left out: {why}", record.name, remark.start)),
        }
    }
    loops
}

/// The lines of the loops that start at a place, and whether they have no loops inside.
pub fn at(loops: &[Loop], file: &str, line: usize) -> Option<((usize, usize), bool)> {
    let here = loops.iter().enumerate().filter(|(_, each)| each.line == line && each.file == file);
    let extents = here.map(|(at, each)| (each.lines, loops.get(at + 1).is_none_or(|next| next.depth <= each.depth)));
    extents.reduce(|(a, is_single), (b, is_too)| ((a.0.min(b.0), a.1.max(b.1)), is_single && is_too))
}

fn parse(remark: &Remark) -> Result<Loop> {
    #[derive(Deserialize)]
    struct Extent {
        lines: (usize, usize),
        depth: usize,
        count: Option<u64>,
    }
    let Extent { lines: (first, last), depth, count } = serde_json::from_str(&remark.message())?;
    ensure!(first <= last, "it ends before it starts");
    let at = remark.location.as_ref().context("it has no location")?;
    Ok(Loop { file: at.file.clone(), line: at.line, lines: (first, last), depth, count })
}
