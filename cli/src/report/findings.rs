//! Groups remarks by file and place, and decides each place's fate.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use itertools::Itertools;

use super::description::Description;
use super::loops::{self, Loop};
use super::names;
use super::records::{Record, Remark};
use super::sources::{self, Folders};

const OPTIMIZED: &str = "optimized loop nest: ";

/// From the least to the most telling: a place has the greatest fate among its remarks.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    #[default]
    Note,
    /// Understood, and best left in its order.
    Kept,
    Missed,
    Optimized,
    /// A request was not carried out.
    Failed,
}

impl Fate {
    pub const ALL: [Fate; 5] = [Fate::Optimized, Fate::Missed, Fate::Kept, Fate::Failed, Fate::Note];

    fn of(remark: &Remark) -> Fate {
        match (remark.kind.as_str(), remark.name.as_str()) {
            ("Failure", _) => Fate::Failed,
            ("Passed", "Optimized" | "Lanes" | "Threads" | "Transformed" | "Specialized" | "Assignment") => {
                Fate::Optimized
            }
            ("Passed", _) if remark.message().starts_with(OPTIMIZED) => Fate::Optimized,
            ("Missed", "Unprofitable" | "Requested" | "AlreadyGood") => Fate::Kept,
            ("Missed", _) => Fate::Missed,
            _ => Fate::Note,
        }
    }

    /// Whether the user may have something to do.
    pub fn is_missed(self) -> bool {
        matches!(self, Fate::Missed | Fate::Failed)
    }

    pub fn label(self) -> &'static str {
        match self {
            Fate::Note => "noted",
            Fate::Kept => "left as written",
            Fate::Missed => "not optimized",
            Fate::Optimized => "optimized",
            Fate::Failed => "refused",
        }
    }
}

#[derive(PartialEq)]
pub struct Message {
    pub fate: Fate,
    pub text: String,
    pub advice: Option<String>,
    /// The line that a reason points to, if it is not the loop's own.
    pub cause: Option<usize>,
}

/// What became of the loop, or other code, at one line of one function.
#[derive(Default)]
pub struct Finding {
    pub column: usize,
    /// The first and the last line of the loop.
    pub lines: (usize, usize),
    /// Whether it is known to have no loop inside.
    pub is_single: bool,
    pub messages: Vec<Message>,
    pub descriptions: Vec<Description>,
}

impl Finding {
    pub fn fate(&self) -> Fate {
        self.messages.iter().map(|message| message.fate).max().unwrap_or_default()
    }

    /// The messages that decide its fate, those with advice first.
    pub fn verdicts(&self) -> impl Iterator<Item = &Message> {
        let fate = self.fate();
        self.messages
            .iter()
            .filter(move |message| message.fate == fate)
            .sorted_by_key(|message| message.advice.is_none())
    }

    pub fn covers(&self, line: usize) -> bool {
        (self.lines.0..=self.lines.1).contains(&line)
    }
}

/// A finding with a verdict, and where it is.
#[derive(Clone, Copy)]
pub struct Nest<'a> {
    /// In `Report::nests`.
    pub index: usize,
    pub file_index: usize,
    pub file: &'a File,
    pub line: usize,
    pub function: &'a str,
    pub finding: &'a Finding,
}

pub struct File {
    pub name: String,
    /// All the names that records have for it.
    pub spellings: BTreeSet<String>,
    /// Where it was found.
    pub path: Option<PathBuf>,
    /// Its lines, or why they cannot be shown.
    pub source: Result<Vec<String>, String>,
    /// By line and function. Line 0 stands for an unknown one.
    pub findings: BTreeMap<(usize, String), Finding>,
}

pub struct Report {
    pub files: Vec<File>,
    /// The loops of each function, with its symbol.
    pub loops: Vec<(String, Vec<Loop>)>,
}

impl File {
    pub fn count(&self, fate: Fate) -> usize {
        self.findings.values().filter(|finding| finding.fate() == fate).count()
    }
}

impl Report {
    /// In the order of the sources.
    pub fn nests(&self) -> Vec<Nest<'_>> {
        let mut nests = Vec::new();
        for (file_index, file) in self.files.iter().enumerate() {
            for ((line, function), finding) in file.findings.iter().filter(|(_, each)| each.fate() != Fate::Note) {
                nests.push(Nest { index: nests.len(), file_index, file, line: *line, function, finding });
            }
        }
        nests
    }

    /// How often each fate occurs, without those that do not.
    pub fn totals(&self) -> impl Iterator<Item = (Fate, usize)> {
        let total = |fate| (fate, self.files.iter().map(|file| file.count(fate)).sum());
        Fate::ALL.into_iter().map(total).filter(|&(_, count)| count > 0)
    }
}

/// Takes apart "loop nest at line 3 not optimized: REASON; ADVICE", and gives the line of the loop.
fn message(remark: &Remark, line: usize) -> (usize, Message) {
    let (fate, whole) = (Fate::of(remark), remark.message());
    let rejection = whole.strip_prefix("loop nest").and_then(|rest| rest.split_once(" not optimized: "));
    let Some((which, why)) = rejection else {
        let text = whole.strip_prefix(OPTIMIZED).unwrap_or(&whole);
        let text = if remark.pass == "loop-vectorize" { format!("LLVM: {text}") } else { text.to_owned() };
        return (line, Message { fate, text, advice: None, cause: None });
    };
    let nest = which.strip_prefix(" at line ").and_then(|number| number.parse().ok());
    let (text, advice) = why.rsplit_once("; ").map_or((why, None), |(text, advice)| (text, Some(advice.to_owned())));
    (nest.unwrap_or(line), Message { fate, text: text.to_owned(), advice, cause: nest.map(|_| line) })
}

/// What the records say of one file.
#[derive(Default)]
struct Draft {
    spellings: Vec<String>,
    findings: BTreeMap<(usize, String), Finding>,
}

pub fn gather(records: &[Record], folders: &Folders, warnings: &mut Vec<String>) -> Report {
    if !records.iter().flat_map(|record| &record.remarks).any(|remark| remark.pass.starts_with("polly")) {
        warnings.push(
            "no remark is from polly-rs: either there is no loop, or the compiler ran without -O2 and the flags that \
             `polly-rs flags` prints"
                .to_owned(),
        );
    }
    // One header has several names, and one name may stand for several files.
    let mut drafts: BTreeMap<Result<PathBuf, String>, Draft> = BTreeMap::new();
    let mut all_loops = Vec::new();
    for record in records {
        let loops = loops::of(record, warnings);
        let mut located = HashMap::new();
        for remark in record.remarks.iter().filter(|remark| remark.name != loops::EXTENT) {
            let (name, line, column) = remark.location.as_ref().map_or(("", 0, 0), |at| (&at.file, at.line, at.column));
            let (line, message) = message(remark, line);
            let path = located.entry(name).or_insert_with(|| sources::locate(name, folders, &record.folder));
            let draft = drafts.entry(path.clone().ok_or_else(|| name.to_owned())).or_default();
            add(&mut draft.spellings, name.to_owned());
            let finding = draft.findings.entry((line, names::function(&remark.function))).or_default();
            if let Some(extent) = loops.get(&remark.function).and_then(|loops| loops::at(loops, name, line)) {
                (finding.lines, finding.is_single) = extent;
            }
            if remark.name == "Description" {
                match Description::parse(&remark.message()) {
                    Ok(new) => add(&mut finding.descriptions, new),
                    Err(why) => {
                        warnings.push(format!("{}:{}: a description is left out: {why}", record.name, remark.start))
                    }
                }
                continue;
            }
            if finding.column == 0 && message.cause.is_none() {
                finding.column = column;
            }
            add(&mut finding.messages, message);
        }
        all_loops.extend(loops);
    }
    let files = drafts.into_iter().map(|(path, draft)| draft.finish(path.ok())).collect_vec();
    let hidden = files.iter().filter_map(|file| Some((file.source.as_ref().err()?, &file.name)));
    for (why, names) in hidden.into_group_map().into_iter().sorted() {
        let others = if names.len() > 1 { format!(" (and of {} more)", names.len() - 1) } else { String::new() };
        warnings.push(format!("the source of {}{others} is not shown: {why}", names[0]));
    }
    // A function in a header is in many records, and with LTO each is in the linker's too, perhaps in another shape.
    let loops = all_loops.into_iter().unique_by(|(symbol, loops)| (symbol.clone(), loops[0].file.clone()));
    Report { files, loops: loops.collect() }
}

impl Draft {
    fn finish(self, path: Option<PathBuf>) -> File {
        let Draft { spellings, mut findings } = self;
        let last_line = findings.keys().map(|(line, _)| *line).max().unwrap_or(0);
        let (name, source) = match spellings[0].as_str() {
            "" => ("(no location)", Err("the code was compiled without -g".to_owned())),
            name => (name, sources::lines(path.as_deref(), last_line).map_err(|why| format!("{why:#}"))),
        };
        for ((line, _), finding) in findings.iter_mut().filter(|(_, finding)| finding.lines == (0, 0)) {
            finding.lines = (*line, sources::block_end(source.as_deref().unwrap_or_default(), *line));
        }
        File { name: name.to_owned(), spellings: spellings.into_iter().collect(), path, source, findings }
    }
}

/// A function in a header is compiled, and remarked on, once for each file that uses it.
fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
