use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, subsequence};
use proptest::test_runner::RngSeed;

use super::recipe::{Recipe, Selector, Step};
use super::{chain, names};
use itertools::Itertools;

fn parse(text: &str) -> Result<Vec<Recipe>, super::parse::Error> {
    super::parse::parse(text).map(|(_, recipes)| recipes)
}

fn cause(line: &str) -> String {
    let error = parse(&format!("polly-recipes 1\n\n{line}\n")).unwrap_err();
    assert_eq!(error.line, 3);
    error.cause
}

#[test]
fn both_selectors_are_read() {
    let recipes = parse("polly-recipes 1\nns::f 2.1: tile( 8, 4 ) vectorize\nmy dir/a.c:12: unroll(full)").unwrap();
    assert_eq!(recipes[0].selector, Selector::Position { file: None, function: "ns::f".into(), path: vec![2, 1] });
    assert_eq!(recipes[0].steps, [Step::Tile(vec![8, 4]), Step::Vectorize(None)]);
    assert_eq!(recipes[1].selector, Selector::Line { file: "my dir/a.c".into(), line: 12 });
    assert_eq!((recipes[1].line, &recipes[1].steps[..]), (3, &[Step::Unroll(None)][..]));
}

#[test]
fn the_version_is_required() {
    for text in ["", "# nothing\n", "f 1: reverse\n"] {
        assert!(parse(text).unwrap_err().cause.contains("'polly-recipes 2'"));
    }
    assert!(parse("polly-recipes 3").unwrap_err().cause.contains("version '3' is not supported"));
}

#[test]
fn version_2_names_loops_by_depth_alone() {
    assert!(parse("polly-recipes 2\nf 1: interchange(2,1)").is_ok());
    assert!(parse("polly-recipes 2\nf 1: interchange(j,i)").unwrap_err().cause.contains("'j', expected its depth"));
}

#[test]
fn a_file_is_told_from_the_colons_in_a_name() {
    for (text, file, function) in [
        ("src/a.c:ns::f", Some("src/a.c"), "ns::f"),
        ("f.omp1", None, "f.omp1"),
        ("f[abi:cxx11]", None, "f[abi:cxx11]"),
        ("A<1.5>::f", None, "A<1.5>::f"),
    ] {
        let expected = Selector::Position { file: file.map(Into::into), function: function.into(), path: vec![1] };
        assert_eq!(parse(&format!("polly-recipes 2\n{text} 1: fuse")).unwrap()[0].selector, expected);
    }
}

#[test]
fn errors_name_their_cause() {
    for (line, expected) in [
        ("f 1 reverse", "expected 'FUNCTION POSITION: STEPS'"),
        ("f: reverse", "expected 'FUNCTION POSITION: STEPS'"),
        ("a.c:3 reverse", "or 'FILE:LINE: STEPS'"),
        ("f 1.0: reverse", "invalid position '1.0'"),
        ("a.c:0: reverse", "invalid line '0'"),
        ("f 1:", "no steps"),
        ("f 1: tlie(4)", "unknown step 'tlie'"),
        ("f 1: tile(4 jam(2)", "missing ')'"),
        ("f 1: tile(4,0)", "invalid tile size '0'"),
        ("f 1: tile", "expected 'tile(size,...)'"),
        ("f 1: reverse; fuse", "expected a step at '; fuse'"),
        ("f 1: skew(0)", "invalid skew factor"),
        ("f 1: vectorize(3)", "power of two"),
        ("f 1: interchange(i,i)", "'i' twice"),
        ("f 1: interchange(i,)", "invalid loop ''"),
        ("f 1: lanes(3)", "power of two from 2 to 32"),
        ("f 1: lanes reverse", "lanes leaves no loop for reverse"),
        ("f 1: block(4)", "expected 'block(rows,columns)'"),
        ("f 1: stage(8,8,1)", "invalid stage size '1'"),
        ("f 1: block parallelize jam(2)", "jam(2) must come before block and stage"),
        ("f 1: stage block", "block must come before"),
        ("f 1: unroll(full) reverse", "leaves no loop"),
        (&format!("f 1:{}", " reverse".repeat(33)), "more than 32 steps"),
    ] {
        assert!(cause(line).contains(expected), "{line}: {}", cause(line));
    }
    assert!(parse("polly-recipes 1\nf 1: fuse\nf 1: fuse").unwrap_err().cause.contains("on line 2"));
}

#[test]
fn names_follow_their_loops_through_interchanges() {
    let (levels, mut current) = (vec![vec![]; 3], vec![0, 1, 2]);
    let mut order = |a: &str, b: &str| chain::interchange(&[a.into(), b.into()], &levels, &mut current);
    assert_eq!(order("k", "j"), Ok(vec![1, 3, 2]));
    assert_eq!(order("3", "i"), Ok(vec![2, 1]));
    assert!(order("k", "j").unwrap_err().contains("already"));
    assert!(order("k", "3").unwrap_err().contains("twice"));
    assert!(order("l", "i").unwrap_err().contains("no loop 'l'"));
}

#[test]
fn source_names_lose_their_decoration() {
    assert_eq!(names::without_brackets("a::B<c<int>>::f[abi:x]<2>"), "a::B::f");
    assert_eq!(names::without_brackets("B<int>::operator[]"), "B::operator[]");
    assert_eq!(["_QMmPf", "gemm_", "_QQmain"].map(polly_analysis::names::fortran_name), ["m::f", "gemm", "main"]);
}

fn step() -> impl Strategy<Value = Step> {
    let names = ["i", "j", "row", "4"].map(String::from).to_vec();
    prop_oneof![
        proptest::sample::select(vec![Step::Fuse, Step::Reverse, Step::Parallelize, Step::Distribute]),
        prop_oneof![-9..0, 1..9].prop_map(Step::Skew),
        subsequence(names, 2..=4).prop_shuffle().prop_map(Step::Interchange),
        vec(1..999u32, 1..4).prop_map(Step::Tile),
        vec(2..99u32, 1..3).prop_map(Step::Jam),
        proptest::option::of((1..=6).prop_map(|power| 1u32 << power)).prop_map(Step::Vectorize),
        (1..=4).prop_map(|power| Step::Interleave(1u32 << power)),
        (2..99u32).prop_map(|count| Step::Unroll(Some(count))),
    ]
}

fn selector() -> impl Strategy<Value = Selector> {
    prop_oneof![
        (proptest::option::of("[a-z]{1,3}\\.c"), "([a-z]{1,3}::)?[a-z_][a-z0-9]{0,5}", vec(1..20u32, 1..4))
            .prop_map(|(file, function, path)| Selector::Position { file, function, path }),
        ("[a-z][a-z0-9/ ]{0,6}\\.c", 1..9999u32).prop_map(|(file, line)| Selector::Line { file, line }),
    ]
}

fn text_of(recipes: &[(Selector, Vec<Step>)]) -> String {
    let lines = recipes.iter().map(|(selector, steps)| format!("{selector}: {}\n", steps.iter().join(" ")));
    format!("polly-recipes 1\n{}", lines.format(""))
}

fn content(text: &str) -> Result<Vec<(Selector, Vec<Step>)>, super::parse::Error> {
    Ok(parse(text)?.into_iter().map(|recipe| (recipe.selector, recipe.steps)).collect())
}

fn seeded() -> ProptestConfig {
    let usual = ProptestConfig::default();
    let rng_seed = if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { usual.rng_seed };
    ProptestConfig { cases: 1000, rng_seed, failure_persistence: None, ..usual }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_file_is_refused_or_means_what_it_prints_as(
        recipes in vec((selector(), vec(step(), 1..4)), 1..3),
        damage in vec((any::<Index>(), 0..3usize, "[(),:.#+ \r\n\0-]{0,2}|0|4294967296|-2147483648|full|(?s:.)"), 1..3),
    ) {
        let mut text = text_of(&recipes).chars().collect_vec();
        for (at, length, with) in damage {
            let at = at.index(text.len());
            text.splice(at..text.len().min(at + length), with.chars());
        }
        let text = String::from_iter(text);
        match content(&text) {
            Ok(read) => prop_assert_eq!(content(&text_of(&read)), Ok(read)),
            Err(error) => {
                prop_assert!((1..=text.split(['\r', '\n']).count()).contains(&error.line));
                prop_assert!(!error.cause.contains(char::is_control), "{:?}", error.cause);
            }
        }
    }

    #[test]
    fn layout_does_not_matter(
        selector in selector(),
        steps in vec(step(), 1..6),
        mark in "\u{feff}?",
        end in "[ \t]{0,2}(#[ -~]{0,9})?\r?\n",
        gap in "[ \t]{1,3}",
    ) {
        let text = format!("{mark}{end}polly-recipes{gap}1{end}{end}{gap}{selector}:{}{end}", steps.iter().join(&gap));
        prop_assert_eq!(parse(&text), Ok(vec![Recipe { line: 4, selector, steps }]));
    }

    #[test]
    fn any_line_is_read_or_refused_in_one_line(line in "(f 1:|a.c:2:)?(tile|skew|unroll|[(),:. 0-9-]|[^\r\n]){0,12}") {
        if let Err(error) = parse(&format!("polly-recipes 1\n{line}")) {
            prop_assert_eq!(error.line, 2);
            prop_assert!(!error.cause.contains(char::is_control));
        }
    }
}
