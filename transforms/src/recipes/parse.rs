//! The text of a file of recipes.

use std::ops::RangeInclusive;

use itertools::Itertools;
use polly_analysis::lanes::MAX_LANES;

use super::recipe::{Naming, Recipe, Selector, Step};

const MAGIC: &str = "polly-recipes";
const MAX_STEPS: usize = 32;
const MAX_SIZE: u32 = 1 << 20;
const FORMS: &str = "expected 'FUNCTION POSITION: STEPS' or 'FILE:LINE: STEPS'";
/// How each step is written.
const USAGE: [&str; 14] = [
    "fuse",
    "reverse",
    "skew(factor)",
    "interchange(loop,loop,...)",
    "tile(size,...)",
    "parallelize",
    "jam(count,...)",
    "block(rows,columns)",
    "stage(rows,columns,depths)",
    "lanes(width)",
    "distribute",
    "vectorize(width)",
    "interleave(count)",
    "unroll(count|full)",
];

#[derive(Debug, PartialEq, Eq)]
pub struct Error {
    pub line: usize,
    pub cause: String,
}

pub fn parse(text: &str) -> Result<(Naming, Vec<Recipe>), Error> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or_default().trim());
    let mut lines = (1..).zip(lines).filter(|(_, content)| !content.is_empty());
    let (line, first) = lines.next().unwrap_or((1, ""));
    let naming = header(first).map_err(|cause| Error { line, cause })?;
    let mut recipes: Vec<Recipe> = Vec::new();
    for (line, content) in lines {
        let (selector, steps) = recipe(content, naming).map_err(|cause| Error { line, cause })?;
        if let Some(earlier) = recipes.iter().find(|earlier| earlier.selector == selector) {
            return Err(Error { line, cause: format!("this loop already has a recipe, on line {}", earlier.line) });
        }
        recipes.push(Recipe { line, selector, steps });
    }
    Ok((naming, recipes))
}

fn quote(text: &str) -> String {
    format!("'{}'", text.escape_debug())
}

fn header(content: &str) -> Result<Naming, String> {
    match content.split_whitespace().collect_vec()[..] {
        [MAGIC, "1"] => Ok(Naming::Loose),
        [MAGIC, "2"] => Ok(Naming::ByDepth),
        [MAGIC, other] => Err(format!("format version {} is not supported, only 1 and 2", quote(other))),
        _ if content.contains('\0') => Err("the file is not UTF-8 text".to_owned()),
        _ => Err(format!("the file must start with its format version: '{MAGIC} 2'")),
    }
}

fn recipe(content: &str, naming: Naming) -> Result<(Selector, Vec<Step>), String> {
    let (place, list) = content.rsplit_once(':').ok_or(FORMS)?;
    Ok((selector(place.trim())?, steps(list.trim(), naming)?))
}

fn selector(text: &str) -> Result<Selector, String> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if let Some((file, line)) = text.rsplit_once(':').filter(|(file, line)| !file.is_empty() && is_number(line.trim()))
    {
        return Ok(Selector::Line { file: file.trim().to_owned(), line: number(line.trim(), "line", 1..=u32::MAX)? });
    }
    let (function, position) = text.rsplit_once(char::is_whitespace).ok_or(FORMS)?;
    let path: Option<_> = position.split('.').map(|part| part.parse().ok().filter(|&index| index > 0)).collect();
    let path =
        path.ok_or_else(|| format!("invalid position {}, expected numbers from 1, as in 2.1", quote(position)))?;
    // Colons also stand in `a::f`, `f[abi:cxx11]` and `-[Class method:]`.
    let is_file = |(file, rest): &(&str, &str)| {
        file.contains('.') && !file.contains(['[', '<']) && !rest.trim().is_empty() && !rest.starts_with(':')
    };
    let (file, function) = match function.split_once(':').filter(is_file) {
        Some((file, function)) => (Some(file.trim().to_owned()), function),
        None => (None, function),
    };
    Ok(Selector::Position { file, function: function.trim().to_owned(), path })
}

fn steps(mut rest: &str, naming: Naming) -> Result<Vec<Step>, String> {
    let mut steps = Vec::new();
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.find(|c: char| !is_name_part(c)).unwrap_or(rest.len()));
        if name.is_empty() {
            return Err(format!("expected a step at {}", quote(rest)));
        }
        let (arguments, after) = match after.trim_start().strip_prefix('(') {
            Some(inside) => {
                let closed = inside.split_once(')').filter(|(list, _)| !list.contains('('));
                closed.ok_or_else(|| format!("missing ')' after '{name}('"))?
            }
            None => ("", after),
        };
        let arguments =
            if arguments.trim().is_empty() { vec![] } else { arguments.split(',').map(str::trim).collect() };
        let next = step(name, &arguments, naming)?;
        may_follow(&steps, &next)?;
        steps.push(next);
        rest = after.trim_start();
    }
    match steps.len() {
        0 => Err("no steps after ':'".to_owned()),
        1..=MAX_STEPS => Ok(steps),
        _ => Err(format!("more than {MAX_STEPS} steps")),
    }
}

fn may_follow(steps: &[Step], next: &Step) -> Result<(), String> {
    match (steps.last(), next) {
        (Some(last @ (Step::Unroll(None) | Step::Lanes(_))), _) => Err(format!("{last} leaves no loop for {next}")),
        (Some(Step::Block(_)), Step::Stage(_)) | (_, Step::Parallelize) => Ok(()),
        _ if steps.iter().any(Step::is_block) => Err(format!("{next} must come before block and stage")),
        _ => Ok(()),
    }
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

fn step(name: &str, arguments: &[&str], naming: Naming) -> Result<Step, String> {
    let sizes = |what, least| arguments.iter().map(|size| number(size, what, least..=MAX_SIZE)).try_collect();
    Ok(match (name.to_lowercase().as_str(), arguments) {
        ("fuse", []) => Step::Fuse,
        ("reverse", []) => Step::Reverse,
        ("parallelize", []) => Step::Parallelize,
        ("distribute", []) => Step::Distribute,
        ("skew", [factor]) => {
            let parsed = factor.parse().ok().filter(|&factor: &i32| (1..=MAX_SIZE).contains(&factor.unsigned_abs()));
            let expected = format!("an integer from -{MAX_SIZE} to {MAX_SIZE} other than 0");
            Step::Skew(parsed.ok_or_else(|| format!("invalid skew factor {}, expected {expected}", quote(factor)))?)
        }
        ("interchange", [_, _, ..]) => {
            let is_no_depth =
                |name: &&&str| naming == Naming::ByDepth && !name.parse().is_ok_and(|depth: u32| depth > 0);
            if let Some(bad) = arguments.iter().find(is_no_depth) {
                return Err(format!("invalid loop {}, expected its depth in the nest, from 1", quote(bad)));
            }
            if let Some(bad) = arguments.iter().find(|name| name.is_empty() || !name.chars().all(is_name_part)) {
                return Err(format!("invalid loop {}, expected a variable or a number", quote(bad)));
            }
            if let Some(twice) = arguments.iter().duplicates().next() {
                return Err(format!("interchange names the loop {} twice", quote(twice)));
            }
            Step::Interchange(arguments.iter().map(|&name| name.to_owned()).collect())
        }
        ("tile", [_, ..]) => Step::Tile(sizes("tile size", 1)?),
        ("jam", [_, ..]) => Step::Jam(sizes("jam count", 2)?),
        ("block", [] | [_, _]) => Step::Block(sizes("block size", 1)?),
        ("stage", [] | [_, _, _]) => Step::Stage(sizes("stage size", 2)?),
        ("lanes", []) => Step::Lanes(None),
        ("lanes", [width]) => Step::Lanes(Some(power_of_two(width, "number of lanes", MAX_LANES)?)),
        ("vectorize", []) => Step::Vectorize(None),
        // LLVM's vectorizer silently ignores other values.
        ("vectorize", [width]) => Step::Vectorize(Some(power_of_two(width, "vector width", 64)?)),
        ("interleave", [count]) => Step::Interleave(power_of_two(count, "interleave count", 16)?),
        ("unroll", [count]) if count.eq_ignore_ascii_case("full") => Step::Unroll(None),
        ("unroll", [count]) => Step::Unroll(Some(number(count, "unroll count", 2..=MAX_SIZE)?)),
        (known, _) => {
            return Err(match USAGE.iter().find(|usage| usage.split('(').next() == Some(known)) {
                Some(usage) => format!("wrong number of arguments for {known}, expected '{usage}'"),
                None => format!("unknown step {}, expected one of {}", quote(name), USAGE.join(" ")),
            });
        }
    })
}

fn number(text: &str, what: &str, range: RangeInclusive<u32>) -> Result<u32, String> {
    text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        format!("invalid {what} {}, expected an integer from {} to {}", quote(text), range.start(), range.end())
    })
}

fn power_of_two(text: &str, what: &str, most: u32) -> Result<u32, String> {
    let parsed = text.parse().ok().filter(|&number: &u32| (2..=most).contains(&number) && number.is_power_of_two());
    parsed.ok_or_else(|| format!("invalid {what} {}, expected a power of two from 2 to {most}", quote(text)))
}
