//! Reads the output of `perf script`. A sample is a header with one frame, or with a call chain below it:
//!
//! ```text
//! solver 4711 [002] 24.588: 250000 cycles:u:  55e52441fc43 relax+0x183 (/home/a/solver)
//!
//! solver 4711 [002] 24.589: 250000 cycles:u:
//!         1c43 relax+0x183 (/home/a/solver)
//!   grid.c:12
//!         1355 main+0x65 (/home/a/solver)
//!   main.c:40
//! ```
//!
//! `-F +srcline` adds the source lines, and `-F` can take away the header or any part of a frame but its address.

use std::collections::BTreeMap;
use std::io::BufRead;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexSet;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Frame {
    /// In memory, or in a call chain perhaps in the binary's file.
    pub address: u64,
    pub symbol: Option<String>,
    /// From the symbol's start.
    pub offset: Option<u64>,
    pub binary: Option<String>,
    pub line: Option<(String, usize)>,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub samples: u128,
    pub periods: u128,
}

/// Indices into `Samples::frames`, innermost first.
pub type Chain = Vec<usize>;

#[derive(Default)]
pub struct Samples {
    pub frames: IndexSet<Frame>,
    /// By the event's name, which is empty if it was not printed.
    pub events: BTreeMap<String, BTreeMap<Chain, Tally>>,
}

struct Sample {
    event: String,
    period: u64,
    frames: Vec<Frame>,
    /// Whether the frames stand on lines of their own.
    is_chain: bool,
}

impl Samples {
    pub fn read(&mut self, name: &str, input: impl BufRead) -> Result<()> {
        let mut open: Option<Sample> = None;
        let mut has_frames = false;
        for (number, whole) in (1..).zip(input.lines()) {
            let whole = whole.with_context(|| format!("cannot read {name}"))?;
            let line = whole.trim();
            if line.is_empty() {
                self.close(open.take());
            } else if line.starts_with('#') || line.contains("PERF_RECORD_") {
                continue;
            } else if let Some(sample) = header(line) {
                has_frames |= !sample.frames.is_empty();
                self.close(open.replace(sample));
            } else if let Some(frame) = frame(line) {
                has_frames = true;
                match &mut open {
                    Some(sample) if sample.is_chain => sample.frames.push(frame),
                    _ => {
                        let is_chain = whole.starts_with('\t');
                        let sample = Sample { event: String::new(), period: 1, frames: vec![frame], is_chain };
                        self.close(open.replace(sample));
                    }
                }
            } else if let Some(frame) = open.as_mut().and_then(|sample| sample.frames.last_mut())
                && whole.starts_with("  ")
            {
                frame.line = source_line(line);
            } else {
                bail!("{name}:{number}: not a line of `perf script`, and the file is neither perf.data nor .profdata");
            }
        }
        self.close(open);
        ensure!(has_frames, "{name} holds no samples with an address; use `perf record`, then plain `perf script`");
        Ok(())
    }

    fn close(&mut self, sample: Option<Sample>) {
        let Some(Sample { event, period, frames, .. }) = sample else { return };
        let chain = frames.into_iter().map(|frame| self.frames.insert_full(frame).0).collect();
        let tally = self.events.entry(event).or_default().entry(chain).or_default();
        tally.samples += 1;
        tally.periods += u128::from(period);
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// A header ends in the time, the event or both, each with a colon. The period stands before the event.
fn header(line: &str) -> Option<Sample> {
    let colon = line.find(": ").or_else(|| line.strip_suffix(':').map(str::len))?;
    let (mut head, mut rest) = (&line[..colon], line[colon + 1..].trim_start());
    let is_time = |word: &str| word.contains('.') && word.parse::<f64>().is_ok();
    let is_timed = is_time(head.rsplit(' ').next()?);
    if is_timed {
        (head, rest) = rest.split_once(": ").or_else(|| Some((rest.strip_suffix(':')?, ""))).unwrap_or(("", rest));
    }
    let mut words = head.split_whitespace().rev();
    let event = words.next().map(event_name).unwrap_or_default();
    // Without the time in between, a number may as well be the thread's.
    let period = words.next().filter(|_| is_timed).and_then(|word| word.parse().ok()).unwrap_or(1);
    let frames = Vec::from_iter(frame(rest.trim_start()));
    (is_timed || rest.is_empty() || !frames.is_empty()).then_some(Sample {
        event,
        period,
        is_chain: rest.is_empty(),
        frames,
    })
}

/// Leaves `cycles` of `cycles:u`, and of a hybrid processor's `cpu_core/cycles/P` and `cpu_atom/cycles/P`.
fn event_name(word: &str) -> String {
    let name = word.split('/').nth(1).filter(|name| !name.is_empty()).unwrap_or(word);
    name.split([':', '/', ',']).next().unwrap_or(name).to_owned()
}

fn frame(text: &str) -> Option<Frame> {
    let (address, rest) = first_word(text);
    let address = u64::from_str_radix(address, 16).ok()?;
    let rest = rest.strip_suffix(" (inlined)").unwrap_or(rest);
    // Both a C++ name and a path may hold spaces and brackets.
    let opening = rest.find("(/").or_else(|| rest.rfind("([")).filter(|_| rest.ends_with(')'));
    let (place, binary) =
        opening.map_or((rest, None), |at| (rest[..at].trim_end(), Some(&rest[at + 1..rest.len() - 1])));
    let (symbol, offset) = without_offset(place);
    let binary = binary.map(|path| without_offset(path).0.trim_end_matches(" (deleted)").to_owned());
    let symbol = Some(symbol.to_owned()).filter(|symbol| !["", "[unknown]"].contains(&symbol.as_str()));
    Some(Frame { address, symbol, offset, binary, line: None })
}

fn without_offset(text: &str) -> (&str, Option<u64>) {
    let split = text.rsplit_once("+0x").and_then(|(name, hex)| Some((name, Some(u64::from_str_radix(hex, 16).ok()?))));
    split.unwrap_or((text, None))
}

/// Where perf knows no line, it prints `??:0` or an address.
fn source_line(text: &str) -> Option<(String, usize)> {
    let (file, rest) = text.rsplit_once(':')?;
    Some((file.to_owned(), first_word(rest).0.parse().ok().filter(|&line| line > 0)?))
}
