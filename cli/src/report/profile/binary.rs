//! Finds the source lines of a profile's frames in a binary.
//!
//! Perf's addresses depend on where the binary was loaded, and its names are demangled, short of parameters and
//! suffixes, and not unique. But a binary moves by whole pages, so a function's place in its page is known, and the
//! name has only to decide among the few functions that start at that place.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use addr2line::Loader;
use anyhow::{Result, anyhow};
use itertools::Itertools;
use object::{Object, ObjectSymbol, ReadCache, SymbolKind};

use crate::report::names;

/// The smallest page of any target.
const PAGE: u64 = 4096;
/// How many bytes before an instruction without a line are searched for one that has a line.
const LOOK_BACK: u64 = 512;

pub struct Symbol {
    pub name: String,
    address: u64,
    size: u64,
}

pub struct Binary {
    /// The functions, by their place in a page.
    symbols: HashMap<u64, Vec<Symbol>>,
    debug_info: Loader,
}

impl Binary {
    pub fn open(path: &Path) -> Result<Binary> {
        let cache = ReadCache::new(File::open(path)?);
        let file = object::File::parse(&cache)?;
        let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text).filter_map(|symbol| {
            Some(Symbol { name: symbol.name().ok()?.to_owned(), address: symbol.address(), size: symbol.size() })
        });
        let symbols = functions.into_group_map_by(|symbol| symbol.address % PAGE);
        Ok(Binary { symbols, debug_info: Loader::new(path).map_err(|error| anyhow!("{error}"))? })
    }

    /// The function that perf calls `name`, given an address that lies `offset` bytes into it.
    pub fn symbol(&self, name: &str, address: u64, offset: u64) -> Option<&Symbol> {
        let wanted = words(name).collect_vec();
        let likeness = |symbol: &Symbol| {
            let known = names::function(&symbol.name);
            let shared = wanted.iter().filter(|&&word| words(&known).contains(&word)).count();
            if symbol.name == name { usize::MAX } else { shared }
        };
        let candidates = self.symbols.get(&(address.wrapping_sub(offset) % PAGE))?.iter();
        let rated = candidates.filter(|symbol| offset <= symbol.size).map(|symbol| (likeness(symbol), symbol));
        // Demanglers differ in details.
        let best = rated.filter(|&(shared, _)| shared > wanted.len() / 2).max_set_by_key(|&(shared, _)| shared);
        best.into_iter().map(|(_, symbol)| symbol).unique_by(|symbol| symbol.address).exactly_one().ok()
    }

    /// The line of an instruction, then those of the calls through which it was inlined.
    pub fn lines(&self, symbol: &Symbol, offset: u64) -> Vec<(PathBuf, usize)> {
        let address = symbol.address.saturating_add(offset);
        let start = symbol.address.max(address.saturating_sub(LOOK_BACK));
        // Code that was merged or made up has line 0, and mostly belongs to the loop of the code before it.
        let rows = self.debug_info.find_location_range(start, address.saturating_add(1)).into_iter().flatten();
        let located =
            rows.filter(|(_, _, at)| at.line.is_some_and(|line| line > 0)).map(|(row, size, _)| row + size - 1);
        let probe = located.max().map_or(address, |end| end.min(address));
        let Ok(mut frames) = self.debug_info.find_frames(probe) else { return Vec::new() };
        let locations = std::iter::from_fn(|| frames.next().ok().flatten()).filter_map(|frame| frame.location);
        locations.filter_map(|at| Some((at.file?.into(), at.line.filter(|&line| line > 0)? as usize))).collect()
    }
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|each: char| !each.is_alphanumeric() && each != '_').filter(|word| !word.is_empty())
}
