//! Groups remarks by file and place, and decides each place's fate.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::description::Description;
use super::records::{Record, Remark};
use super::sources;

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
            ("Passed", "Transformed" | "Specialized" | "Assignment") => Fate::Optimized,
            ("Passed", _) if remark.message().starts_with(OPTIMIZED) => Fate::Optimized,
            ("Missed", "Unprofitable" | "Requested") => Fate::Kept,
            ("Missed", _) => Fate::Missed,
            _ => Fate::Note,
        }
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
    pub messages: Vec<Message>,
    pub descriptions: Vec<Description>,
}

impl Finding {
    pub fn fate(&self) -> Fate {
        self.messages.iter().map(|message| message.fate).max().unwrap_or_default()
    }
}

pub struct File {
    pub name: String,
    /// Its lines, or why they cannot be shown.
    pub source: Result<Vec<String>, String>,
    /// By line and function. Line 0 stands for an unknown one.
    pub findings: BTreeMap<(usize, String), Finding>,
}

pub struct Report {
    pub files: Vec<File>,
    pub warnings: Vec<String>,
}

impl File {
    pub fn count(&self, fate: Fate) -> usize {
        self.findings.values().filter(|finding| finding.fate() == fate).count()
    }
}

impl Report {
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

/// The user's name for a function. What the plugin has moved to `NAME.polly` still belongs to `NAME`.
fn function(symbol: &str) -> String {
    let symbol = symbol.split_once(".polly").map_or(symbol, |(home, _)| home);
    let mangled = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    mangled.and_then(|name| name.demangle().ok()).unwrap_or_else(|| symbol.to_owned())
}

pub fn gather(records: Vec<Record>, source_dirs: &[PathBuf]) -> Report {
    // One header has several names, and one name may stand for several files.
    let mut places: BTreeMap<Result<PathBuf, String>, (String, BTreeMap<_, Finding>)> = BTreeMap::new();
    let mut warnings = Vec::new();
    if !records.iter().flat_map(|record| &record.remarks).any(|remark| remark.pass.starts_with("polly")) {
        warnings.push(
            "no remark is from polly-rs: either no loop is a candidate, or the compiler ran without -O2 \
                       and the flags that `polly-rs flags` prints"
                .to_owned(),
        );
    }
    for record in &records {
        let mut located = HashMap::new();
        for remark in &record.remarks {
            let (name, line, column) = remark.location.as_ref().map_or(("", 0, 0), |at| (&at.file, at.line, at.column));
            let path = located.entry(name).or_insert_with(|| sources::locate(name, source_dirs, &record.folder));
            let key = path.clone().ok_or_else(|| name.to_owned());
            let (_, findings) = places.entry(key).or_insert_with(|| (name.to_owned(), BTreeMap::new()));
            if remark.name == "Description" {
                match Description::parse(&remark.message()) {
                    Ok(new) => {
                        add(&mut findings.entry((line, function(&remark.function))).or_default().descriptions, new)
                    }
                    Err(why) => {
                        warnings.push(format!("{}:{}: a description is left out: {why}", record.name, remark.start))
                    }
                }
                continue;
            }
            let (line, message) = message(remark, line);
            let finding = findings.entry((line, function(&remark.function))).or_default();
            if finding.column == 0 && message.cause.is_none() {
                finding.column = column;
            }
            add(&mut finding.messages, message);
        }
    }
    let mut files = Vec::new();
    for (path, (name, findings)) in places {
        let last_line = findings.keys().map(|(line, _)| *line).max().unwrap_or(0);
        let (name, source) = match name.is_empty() {
            true => ("(no location)".to_owned(), Err("the code was compiled without -g".to_owned())),
            false => (name, sources::lines(path.as_deref().ok(), last_line).map_err(|why| format!("{why:#}"))),
        };
        warnings.extend(source.as_ref().err().map(|why| format!("the source of {name} is not shown: {why}")));
        files.push(File { name, source, findings });
    }
    Report { files, warnings }
}

/// A function in a header is compiled, and remarked on, once for each file that uses it.
fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
