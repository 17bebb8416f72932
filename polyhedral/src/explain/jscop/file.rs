//! The text of a file: JSON, with sets and maps in isl's notation.

use super::refusal::Refusal;
use super::view::{Source, View};
use crate::model::{Error, Result};
use itertools::Itertools;
use polly_isl::{Dim, Map, Set};
use serde::{Deserialize, Serialize};

/// isl's reader recurses and computes with numbers of any size, and its budget counts neither.
const MAX_LENGTH: usize = 4096;
const MAX_NESTING: i32 = 32;
const MAX_DIGITS: usize = 20;

/// Generic in its sets and maps, which are strings until isl has read them.
#[derive(Serialize, Deserialize)]
pub(super) struct File<S = Set, M = Map> {
    #[serde(default)]
    pub arrays: Vec<Array>,
    pub context: S,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    location: Option<String>,
    #[serde(default)]
    name: String,
    pub statements: Vec<Statement<S, M>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Array {
    pub name: String,
    pub sizes: Vec<String>,
    #[serde(rename = "type")]
    pub element: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Statement<S = Set, M = Map> {
    pub accesses: Vec<Access<M>>,
    pub domain: S,
    pub name: String,
    pub schedule: M,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Access<M> {
    pub kind: Kind,
    pub relation: M,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Read,
    Write,
}

impl<S, M> File<S, M> {
    /// The same file with each set and map converted.
    pub fn convert<T, N, E>(
        &self,
        set: impl Fn(&S) -> Result<T, E>,
        map: impl Fn(&M) -> Result<N, E>,
    ) -> Result<File<T, N>, E> {
        let access = |old: &Access<M>| Ok::<_, E>(Access { kind: old.kind, relation: map(&old.relation)? });
        let statement = |old: &Statement<S, M>| {
            let accesses = old.accesses.iter().map(access).try_collect()?;
            Ok(Statement { accesses, domain: set(&old.domain)?, name: old.name.clone(), schedule: map(&old.schedule)? })
        };
        Ok(File {
            arrays: self.arrays.clone(),
            context: set(&self.context)?,
            location: self.location.clone(),
            name: self.name.clone(),
            statements: self.statements.iter().map(statement).collect::<Result<_, E>>()?,
        })
    }
}

/// `schedules` has the text of each dimension for each statement.
pub(super) fn write(view: &View, source: &Source, schedules: Vec<Vec<String>>) -> Result<String> {
    let params = &view.params;
    let prefix = if params.is_empty() { String::new() } else { format!("[{}] -> ", params.join(", ")) };
    let array_name = |index: usize| format!("MemRef{index}");
    let statements = view.statements.iter().zip(schedules).enumerate().map(|(index, (statement, schedule))| {
        let name = format!("Stmt{index}");
        let accesses = statement.accesses.iter().map(|access| {
            let relation = access.relation.named(Dim::In, &name).named(Dim::Out, &array_name(access.array));
            let kind = if access.is_write { Kind::Write } else { Kind::Read };
            Access { kind, relation: relation.with_params(params).to_string() }
        });
        let counters = (0..statement.depth).map(|counter| format!("i{counter}")).join(", ");
        Statement {
            accesses: accesses.collect(),
            domain: statement.domain.named(&name).with_params(params).to_string(),
            schedule: format!("{prefix}{{ {name}[{counters}] -> [{}] }}", schedule.join(", ")),
            name,
        }
    });
    // C++ Polly wants all arrays or none, and a variable size just as LLVM prints it.
    let are_flat = view.arrays.iter().all(|array| array.dims <= 1);
    let arrays = view.arrays.iter().enumerate().filter(|(_, array)| are_flat && array.dims == 1);
    let arrays = arrays.map(|(index, array)| Array {
        name: array_name(index),
        sizes: vec!["*".into()],
        element: array.element.clone(),
    });
    let file = File {
        arrays: arrays.collect(),
        // C++ Polly believes a context unchecked, whereas our guard tests ours.
        context: format!("{prefix}{{  :  }}"),
        location: source.location.clone(),
        name: source.name.clone(),
        statements: statements.collect(),
    };
    serde_json::to_string_pretty(&file).map(|text| text + "\n").map_err(|why| Error::Internal(why.to_string()))
}

pub(super) fn read(text: &str, budget: u64) -> Result<File, Refusal> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let file: File<String, String> = serde_json::from_str(text).map_err(|why| Refusal::Malformed(why.to_string()))?;
    // isl's failure would replace the result of the phase, and with it the word on which string is at fault.
    let culprit = std::cell::RefCell::new(None);
    let checked = |text: &str, what: &str, parses: &dyn Fn() -> bool| {
        let flaw = flaw(text).or_else(|| (!parses()).then(|| format!("is not {what} in isl's notation")));
        let Some(flaw) = flaw else { return Ok(()) };
        let refusal = Refusal::Malformed(format!("{:?} {flaw}", text.chars().take(200).collect::<String>()));
        Err(culprit.borrow_mut().insert(refusal).clone())
    };
    let parsed = polly_isl::with_budget(budget, || {
        file.convert(
            |text| checked(text, "a set", &|| Set::parse(text).dim(Dim::Out).is_ok()).map(|()| Set::parse(text)),
            |text| checked(text, "a map", &|| Map::parse(text).dim(Dim::Out).is_ok()).map(|()| Map::parse(text)),
        )
    });
    parsed.map_err(|refusal| match refusal {
        Refusal::Stopped(Error::OverBudget(_)) => refusal,
        _ => culprit.take().unwrap_or(refusal),
    })
}

/// What keeps a string away from isl's reader.
fn flaw(text: &str) -> Option<String> {
    let is_known = |each: char| each.is_ascii_alphanumeric() || " \t\r\n_'[]{}()<>=!+-*/%,:;&|".contains(each);
    let step = |each| i32::from("([".contains(each)) - i32::from(")]".contains(each));
    let mut nesting = text.chars().scan(0, |depth, each| {
        *depth += step(each);
        Some(*depth)
    });
    let mut words = text.split(|each: char| !each.is_ascii_alphanumeric() && each != '_');
    if let Some(unknown) = text.chars().find(|&each| !is_known(each)) {
        Some(format!("has the character {unknown:?}"))
    } else if text.len() > MAX_LENGTH || nesting.any(|depth| depth > MAX_NESTING) {
        Some("is too long or too deeply nested".into())
    } else if text.split(|each: char| !each.is_ascii_digit()).any(|digits| digits.len() > MAX_DIGITS) {
        Some("has too large a number".into())
    } else if words.any(|word| ["rat", "nan", "infty"].contains(&word.to_lowercase().as_str())) {
        Some("is not about integers".into())
    } else {
        let rest = text.split_once('}').map(|(_, rest)| rest.trim());
        (rest != Some("")).then(|| "does not end with its closing brace".into())
    }
}
