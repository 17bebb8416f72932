//! Feeds records, sound and damaged, through the whole report.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::profile::perf::Samples;
use super::profile::{samples, stacks};
use super::records::parse;
use super::sources::Folders;
use super::{findings, page, summary};

const RECORD: &str = "--- !Passed\nPass: polly\nName: Optimized\nDebugLoc: { File: a.c, Line: 3, Column: 5 }\n\
    Function: _Z1fv\nArgs:\n  - String: 'optimized loop nest: tiled'\n...\n\
    --- !Missed\nPass: polly\nName: Call\nDebugLoc: { File: a.c, Line: 9, Column: 1 }\n\
    Function: g\nArgs:\n  - String: 'loop nest at line 7 not optimized: it calls `h`'\n...\n";

const PROFILE: &str = "a 1 [002] 2.5: 7 cycles:u: \n\t1c43 g+0x3 (/gone/a)\n  a.c:7\n\t1d00 main+0x9 (inlined)\n\n\
    a 1 2.6: 9 cycles:u: 55e5fc43 f+0x10 (/gone/a)\n  a.c:3\n";

type Damage = Vec<(Index, usize, String)>;

fn damage() -> impl Strategy<Value = Damage> {
    vec((any::<Index>(), 0..3usize, r"(?s:.)|[-:'&*!{}\[\n ()/]{0,3}|0|18446744073709551615"), 1..3)
}

fn damaged(text: &str, damage: Damage) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (at, length, with) in damage {
        let at = at.index(bytes.len());
        bytes.splice(at..bytes.len().min(at + length), with.into_bytes());
    }
    bytes
}

#[test]
fn a_record_that_is_cut_loses_no_remark_in_silence() {
    for end in 0..=RECORD.len() {
        if let Ok(record) = parse("record", &RECORD.as_bytes()[..end]) {
            assert_eq!(record.remarks.len(), RECORD[..end].matches("---").count(), "{}", &RECORD[..end]);
        }
    }
    assert_eq!(parse("record", RECORD.as_bytes()).unwrap().remarks.len(), 2);
}

#[test]
fn a_comment_after_the_name_of_a_pass_loses_no_remark() {
    let commented = RECORD.replace("Pass: polly", "Pass: polly # ours");
    assert_eq!(parse("record", commented.as_bytes()).unwrap().remarks.len(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_profile_gives_shares_that_add_up_or_an_error_with_its_name(damage in damage()) {
        let mut read = Samples::default();
        match read.read("profile", damaged(PROFILE, damage).as_slice()) {
            Ok(()) => {
                let records = [parse("record", RECORD.as_bytes()).unwrap()];
                let report = findings::gather(&records, &Folders::default(), &mut Vec::new());
                let stacks = stacks::resolve(&read, &[], &mut Vec::new()).unwrap().unwrap();
                let ranking = samples::rank(&stacks, &report, &mut Vec::new());
                let charged: u128 = ranking.entries(&report).iter().map(|entry| entry.cost.weight).sum();
                prop_assert_eq!(charged, stacks.chains.iter().map(|(_, tally)| tally.periods).sum::<u128>());
                let text = summary::text(&report, Some(&ranking), 1);
                prop_assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
            }
            Err(error) => prop_assert!(error.to_string().contains("profile"), "{error}"),
        }
    }

    #[test]
    fn a_damaged_record_gives_a_page_or_an_error_with_its_line(damage in damage()) {
        match parse("record", &damaged(RECORD, damage)) {
            Ok(record) => {
                let report = findings::gather(&[record], &Folders::default(), &mut Vec::new());
                prop_assert!(page::render(&report, None, 1, &[]).into_string().ends_with("</html>"));
                prop_assert!(!summary::text(&report, None, 1).contains(|c: char| c.is_control() && c != '\n'));
            }
            Err(error) => prop_assert!(error.to_string().starts_with("record:"), "{error}"),
        }
    }
}
