//! The parser and the verifier, on code that is wrong.

use polly_polyhedral::program::Code;
use proptest::prelude::*;
use proptest::sample::{Index, select};

const SOUND: &str = "\
routine0 (pointer integer) variables (<4 x float8.type0>) {
  v0 = mask 4 x 8 (0) (a1)
  v1 = load <4 x float8.type0> [a0 + (0)] align 8 if v0
  set x0 v1
  for c0 = 0 to a1 - 1 step 1 finished {
    v2 = x0
    v3 = apply op0(v1 v2)
    set x0 v3
  }
  v4 = x0
  store v4 <4 x float8.type0> [a0 + (0)] align 8 if v0
}
main () variables () {
  call routine0([p1 + (8 * p0)], min(p0, 3))
}
";

#[test]
fn code_prints_as_it_was_written() {
    let code: Code = SOUND.parse().unwrap();
    assert_eq!((code.verify(), code.to_string()), (Ok(()), SOUND.to_owned()));
}

#[test]
fn the_verifier_names_each_fault() {
    for (old, new, complaint) in [
        ("store v4", "store v3", "v3 is not in sight"),
        ("v4 = x0\n  store v4", "v2 = x0\n  store v2", "defined twice"),
        ("mask 4 x", "mask 2 x", "the mask does not fit"),
        ("v2 = x0", "v2 = true", "operands differ in their lanes"),
        ("(0) (a1)", "(0) (c0)", "a counter is outside its loop"),
        ("a1 - 1", "p0", "a routine sees a parameter"),
        (", min(p0, 3)", "", "the call does not fit"),
    ] {
        let why = SOUND.replace(old, new).parse::<Code>().unwrap().verify().unwrap_err();
        assert!(why.contains(complaint), "{new}: {why}");
    }
}

#[test]
fn the_parser_names_the_line() {
    let error = SOUND.replace("set x0 v3", "put x0 v3").parse::<Code>().unwrap_err();
    assert_eq!(error.to_string(), "line 8: cannot read `put x0 v3`");
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn edited_code_is_refused_or_prints_as_itself(
        at in any::<Index>(),
        length in 0..4usize,
        scrap in select(vec!["", "9", "-", "(", "}", " v1 ", "99999999999999999999", " ? 1 : "]),
    ) {
        let start = at.index(SOUND.len() - length);
        if let Ok(code) = [&SOUND[..start], scrap, &SOUND[start + length..]].concat().parse::<Code>() {
            let again: Code = code.to_string().parse().unwrap();
            prop_assert_eq!(again.verify(), code.verify());
            prop_assert_eq!(again, code);
        }
    }
}
