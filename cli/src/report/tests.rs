//! Feeds records, sound and damaged, through the whole report.

use std::path::PathBuf;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::records::{Record, parse};
use super::{findings, page, summary};

const RECORD: &str = "--- !Passed\nPass: polly\nName: Optimized\nDebugLoc: { File: a.c, Line: 3, Column: 5 }\n\
    Function: _Z1fv\nArgs:\n  - String: 'optimized loop nest: tiled'\n...\n\
    --- !Missed\nPass: polly\nName: Call\nDebugLoc: { File: a.c, Line: 9, Column: 1 }\n\
    Function: g\nArgs:\n  - String: 'loop nest at line 7 not optimized: it calls `h`'\n...\n";

#[test]
fn a_record_that_is_cut_loses_no_remark_in_silence() {
    for end in 0..=RECORD.len() {
        if let Ok(remarks) = parse("record", &RECORD.as_bytes()[..end]) {
            assert_eq!(remarks.len(), RECORD[..end].matches("---").count(), "{}", &RECORD[..end]);
        }
    }
    assert_eq!(parse("record", RECORD.as_bytes()).unwrap().len(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_record_gives_a_page_or_an_error_with_its_line(
        damage in vec((any::<Index>(), 0..3usize, r"(?s:.)|[-:'&*!{}\[\n ]{0,3}|0|18446744073709551615"
            .prop_map(String::into_bytes)), 1..3),
    ) {
        let mut bytes = RECORD.as_bytes().to_vec();
        for (at, length, with) in damage {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), with);
        }
        match parse("record", &bytes) {
            Ok(remarks) => {
                let record = Record { name: "record".into(), folder: PathBuf::new(), remarks };
                let report = findings::gather(vec![record], &[]);
                prop_assert!(page::render(&report).into_string().ends_with("</html>"));
                prop_assert!(!summary::text(&report).contains(|c: char| c.is_control() && c != '\n'));
            }
            Err(error) => prop_assert!(error.to_string().starts_with("record:"), "{error}"),
        }
    }
}
