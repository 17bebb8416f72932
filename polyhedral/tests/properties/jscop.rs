//! JSCoP files: what is written is read again, and no edit gets an illegal order through.

use crate::nests;
use polly_polyhedral::explain::jscop::{Nest, Refusal, Source};
use polly_polyhedral::schedule::Tree;
use polly_polyhedral::{Options, Steps, Target, optimize};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;
use std::cell::RefCell;
use std::collections::HashSet;

const SIZE: i64 = 5;

/// Each stands in for a character, or for a dimension of a schedule.
const SCRAPS: &[&str] = &[
    "",
    "0",
    "1",
    "-",
    "[",
    "]",
    "}",
    "\"",
    ",",
    ";",
    " : ",
    "i0",
    "-i0",
    "i1",
    "i0 + i1",
    "2i1, i0",
    "p_0 - i0",
    "q",
    "floor(i0/2), i0",
    "floor(i1/3), i1 mod 3",
    "min(i0, 2)",
    "i0/2",
    "99999999999999999999",
    "\\u0000",
    "é",
];

fn mutated(text: &str, at: Index, scrap: &str, is_in_schedule: bool) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let mut chosen: Vec<_> = lines.iter_mut().filter(|line| !is_in_schedule || line.contains("\"schedule\"")).collect();
    if !chosen.is_empty() {
        let line = at.get_mut(&mut chosen);
        let range = match line.rfind("-> [").filter(|_| is_in_schedule) {
            Some(start) => line[start..].find([',', ']']).map(|length| start + 4..start + length),
            None => line.char_indices().nth(at.index(4999) % (line.len() + 1)).map(|(at, old)| at..at + old.len_utf8()),
        };
        range.into_iter().for_each(|range| line.replace_range(range, scrap));
    }
    lines.join("\n")
}

#[test]
fn an_edited_file_is_refused_or_legal() {
    let outcomes = RefCell::new(HashSet::new());
    let edits = vec(vec((any::<Index>(), select(SCRAPS), any::<bool>()), 1..=2), 10);
    let outcome = TestRunner::new(crate::seeded(60)).run(&(nests::imperfect(), edits), |(loops, edits)| {
        let (scop, options) = (loops.scop(None), Options::default());
        let nest = Nest::new(&scop, Source::default(), &options).unwrap();
        let text = nest.export(None, Target::default()).unwrap();
        for edit in edits {
            let text = edit.into_iter().fold(text.clone(), |text, (at, scrap, place)| mutated(&text, at, scrap, place));
            let kind = match nest.import(&text) {
                // The simplifier has joined or dropped statements, which the interpreter cannot follow.
                Ok(tree) if tree.statements().len() != scop.statements.len() => continue,
                Ok(tree) => {
                    prop_assert_eq!(loops.run(&tree, SIZE), loops.run(&Tree::source(&scop), SIZE), "{}", text);
                    "imported"
                }
                Err(Refusal::Malformed(_)) => "malformed",
                Err(Refusal::Mismatch(_)) => "mismatch",
                Err(Refusal::Unsupported(_)) => "unsupported",
                Err(Refusal::Illegal(_)) => "illegal",
                Err(Refusal::Stopped(_)) => continue,
            };
            outcomes.borrow_mut().insert(kind);
        }
        Ok(())
    });
    outcome.unwrap();
    assert_eq!(outcomes.borrow().len(), 5, "{outcomes:?}");
}

proptest! {
    #![proptest_config(crate::seeded(30))]

    #[test]
    fn an_export_imports_as_the_same_schedule(loops in nests::imperfect(), tile in prop::option::of(2..=3u32)) {
        let (scop, target) = (loops.scop(None), Target::default());
        let options = Options { default_tile_size: tile, process_unprofitable: true, ..Options::default() };
        let optimized = optimize(&scop, &options, target, Steps::all(&options)).ok();
        let nest = Nest::new(&scop, Source::default(), &options).unwrap();
        let text = nest.export(optimized.as_ref(), target).unwrap();
        let tree = nest.import(&text).map_err(|why| TestCaseError::fail(format!("{why}\n{text}")))?;
        prop_assert_eq!(nest.write(&tree).unwrap(), text);
    }
}
