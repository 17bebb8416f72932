//! Turns the addresses of samples into functions and source lines.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::binary::Binary;
use super::perf::{Chain, Frame, Samples, Tally};
use crate::report::names;

/// An instruction that was running, or a call that had not returned.
pub struct Site {
    /// The function whose machine code it is in, or else the binary.
    pub function: String,
    /// Its line, then those of the calls through which it was inlined; or why none is known.
    pub lines: Result<Vec<(PathBuf, usize)>, String>,
}

/// The samples of one event.
pub struct Stacks {
    pub event: Option<String>,
    pub sites: Vec<Site>,
    /// Indices into `sites`, innermost first.
    pub chains: Vec<(Vec<usize>, Tally)>,
}

impl Stacks {
    /// The folders of the sampled sources, which flang's records do not name.
    pub fn folders(&self) -> Vec<PathBuf> {
        let files = self.sites.iter().flat_map(|site| site.lines.iter().flatten());
        files.filter_map(|(file, _)| file.parent()).unique().map(Path::to_owned).collect()
    }
}

/// By the paths that perf has printed.
type Binaries<'a> = BTreeMap<&'a str, Result<Binary, String>>;

/// `replacements` are read in place of the binaries of the same names.
pub fn resolve(samples: &Samples, replacements: &[PathBuf], warnings: &mut Vec<String>) -> Result<Option<Stacks>> {
    let count = |chains: &BTreeMap<Chain, Tally>| chains.values().map(|tally| tally.samples).sum::<u128>();
    let is_time = |event: &str| ["cycles", "cpu-cycles", "cpu-clock", "task-clock"].contains(&event);
    let Some((event, chains)) = samples.events.iter().max_by_key(|(event, chains)| (is_time(event), count(chains)))
    else {
        return Ok(None);
    };
    for other in samples.events.keys().filter(|other| *other != event) {
        warnings.push(format!("the samples of `{other}` are left out, since those of `{event}` are counted"));
    }
    let binaries = open(samples, replacements)?;
    let (mut sites, mut known) = (Vec::new(), HashMap::new());
    let mut resolve = |chain: &Chain| {
        // Perf shows inlined calls as further frames at the same address.
        let groups = chain.chunk_by(|&a, &b| samples.frames[a].address == samples.frames[b].address);
        let index = |(depth, group): (usize, &[usize])| {
            *known.entry((group.to_vec(), depth > 0)).or_insert_with(|| {
                sites.push(site(&group.iter().map(|&at| &samples.frames[at]).collect_vec(), depth > 0, &binaries));
                sites.len() - 1
            })
        };
        groups.enumerate().map(index).collect_vec()
    };
    let chains = chains.iter().map(|(chain, &tally)| (resolve(chain), tally)).collect();
    Ok(Some(Stacks { event: Some(event.clone()).filter(|event| !event.is_empty()), sites, chains }))
}

fn open<'a>(samples: &'a Samples, replacements: &[PathBuf]) -> Result<Binaries<'a>> {
    let mut binaries = Binaries::new();
    for path in samples.frames.iter().filter_map(|frame| frame.binary.as_deref()).unique() {
        let binary = match replacements.iter().find(|given| given.file_name() == Path::new(path).file_name()) {
            Some(given) => Ok(Binary::open(given).with_context(|| format!("cannot read {}", given.display()))?),
            None => Binary::open(Path::new(path))
                .map_err(|why| format!("{path} cannot be read: {why}; name a copy of it with --binary")),
        };
        binaries.insert(path, binary);
    }
    for given in replacements {
        let is_sampled = binaries.keys().any(|path| Path::new(path).file_name() == given.file_name());
        ensure!(is_sampled, "--binary names {}, but no sample is from a file of that name", given.display());
    }
    Ok(binaries)
}

/// The binary knows more than perf has printed: the whole symbol, whole paths, and what was inlined.
fn site(group: &[&Frame], is_caller: bool, binaries: &Binaries) -> Site {
    let frame = group[group.len() - 1];
    let printed = group.iter().filter_map(|frame| frame.line.as_ref()).map(|(file, line)| (file.into(), *line));
    let found = look_up(frame, is_caller, binaries).unwrap_or_else(|why| {
        let file = frame.binary.as_deref().and_then(|path| path.rsplit('/').next());
        // The kernel's many functions are of no interest one by one.
        let symbol = frame.symbol.as_deref().filter(|_| file != Some("[kernel.kallsyms]"));
        Site { function: names::function(symbol.or(file).unwrap_or("[unknown]")), lines: Err(why) }
    });
    let lines = found.lines.or_else(|why| Some(printed.collect_vec()).filter(|lines| !lines.is_empty()).ok_or(why));
    Site { function: found.function, lines }
}

fn look_up(frame: &Frame, is_caller: bool, binaries: &Binaries) -> Result<Site, String> {
    const FIELDS: &str = "the profile lacks offsets or binaries; run `perf script -F +symoff,+dso`";
    let (name, offset) = frame.symbol.as_deref().zip(frame.offset).ok_or(FIELDS)?;
    let search = |(path, binary): (&&str, &Result<Binary, String>)| {
        let binary = binary.as_ref()?;
        let symbol = binary.symbol(name, frame.address, offset);
        let symbol = symbol.ok_or_else(|| format!("{path} has changed since it was profiled; profile it again"))?;
        // A caller's address is that of the instruction after the call.
        let lines = Some(binary.lines(symbol, offset.saturating_sub(is_caller.into())));
        let lines = lines.filter(|lines| !lines.is_empty());
        let lines = lines.ok_or_else(|| format!("{path} has no line tables for them; compile with -g"));
        Ok(Site { function: names::function(&symbol.name), lines })
    };
    match frame.binary.as_deref().and_then(|path| binaries.get_key_value(path)) {
        Some(binary) => search(binary),
        // Perf takes a function for inlined, and names no binary, if its symbol is not its name in the debug data.
        None => binaries.iter().find_map(|binary| search(binary).ok()).ok_or_else(|| FIELDS.to_owned()),
    }
}
