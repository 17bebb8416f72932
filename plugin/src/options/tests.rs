use std::{env, fs};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::spec::{Kind, Spec};
use super::*;

fn parse(text: &str) -> Result<Options, String> {
    let mut options = Options::default();
    apply_words(&mut options, text).map(|()| options)
}

#[test]
fn values_reach_their_fields() {
    let options = parse("-mllvm -polly --polly-tiling=false -polly-tile-sizes=8,16 -polly-default-tile-size 4");
    let expected = Options {
        enabled: true,
        is_switched: true,
        tiling: false,
        tile_sizes: vec![8, 16],
        default_tile_size: Some(4),
        ..Options::default()
    };
    assert_eq!(options, Ok(expected));
}

#[test]
fn the_last_value_wins() {
    let options = parse("-polly -polly=0 -polly-tile-sizes=1,2 -polly-tile-sizes=3").unwrap();
    assert_eq!((options.enabled, options.tile_sizes), (false, vec![3]));
}

#[test]
fn options_without_effect_are_still_validated() {
    assert_eq!(parse("-polly-enable-mse -polly-opt-max-coefficient=-1"), Ok(Options::default()));
    assert_eq!(
        parse("-polly-vectorizer=yes").unwrap_err(),
        "for the --polly-vectorizer option: invalid value 'yes', expected one of none, stripmine, polly"
    );
}

#[test]
fn bad_values_are_refused() {
    for text in [
        "-polly=maybe",
        "-polly-only-func=(",
        "-polly-isl-arg=--schedule-nonsense",
        "-polly-optree-max-ops=many",
        "-polly-tile-sizes=",
        "-polly-tile-sizes=8,,8",
        "-polly-tile-sizes=8,0",
        "-polly-default-tile-size",
        "-polly-default-tile-size=-1",
        "-polly-default-tile-size=99999999999",
        "-polly-schedule-computeout=-1",
    ] {
        assert!(parse(text).unwrap_err().contains("invalid value"), "{text}");
    }
    assert_eq!(parse("-polly-nonsense=1").unwrap_err(), "unknown option '-polly-nonsense'");
}

#[test]
fn an_option_that_the_host_has_parsed_is_found_in_its_arguments() {
    let option = TABLE.iter().find(|option| option.name == "polly-ignore-func").unwrap();
    let arguments = "ld.lld -mllvm -polly-ignore-func=a,b a.o --plugin-opt=-polly-ignore-func=c -polly-ignore-func d";
    let mut options = Options::default();
    option.adopt(&mut options, "", arguments.split(' ').map(Into::into)).unwrap();
    assert_eq!(options.ignored_functions, ["a", "b", "c", "d"]);
}

#[test]
fn names_are_unique() {
    for (index, option) in TABLE.iter().enumerate() {
        assert!(TABLE[..index].iter().all(|earlier| earlier.name != option.name), "{}", option.name);
    }
}

/// An option with a value of about its kind, often at the edge of a range.
fn plausible_option() -> impl Strategy<Value = String> {
    const NUMBER: &str = "[0-9]{1,2}|-1|6553[56]|104857[67]|429496729[56]|1844674407370955161[56]";
    let with_effect = TABLE.iter().enumerate().filter(|(_, option)| option.has_effect()).map(|(index, _)| index);
    select(with_effect.collect::<Vec<_>>()).prop_flat_map(|index| {
        let Spec { name, kind, .. } = &TABLE[index];
        let value = match kind {
            Kind::Switch(_) => "0|1|true|false".boxed(),
            Kind::Count(_) | Kind::Size(_) | Kind::Integer => NUMBER.boxed(),
            Kind::Sizes(_) => vec(NUMBER, 1..3).prop_map(|sizes| sizes.join(",")).boxed(),
            Kind::Choice(words, _) => select(*words).prop_map(String::from).boxed(),
            Kind::Path(_) | Kind::Words(_) | Kind::Text => r#"[a-c=,"\\(){}*é\x01]{1,5}|--schedule-fuse=max"#.boxed(),
        };
        value.prop_map(move |value| format!("-{name}={value}"))
    })
}

/// What those of `words` that are valid add up to.
fn accepted(words: &[String]) -> Options {
    let valid = words.iter().filter(|word| parse(word).is_ok()).cloned();
    parse(&valid.collect::<Vec<_>>().join(" ")).expect("options that are valid alone are valid together")
}

fn damaged(text: &str, (at, length, with): (Index, usize, String)) -> String {
    let mut text: Vec<char> = text.chars().collect();
    let at = at.index(text.len());
    text.splice(at..text.len().min(at + length), with.chars());
    text.into_iter().collect()
}

fn seeded() -> ProptestConfig {
    let usual = ProptestConfig::default();
    let rng_seed = if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { usual.rng_seed };
    ProptestConfig { cases: 500, rng_seed, failure_persistence: None, ..usual }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damaged_options_are_read_or_refused_in_one_line(
        words in vec(plausible_option(), 1..3),
        damage in (any::<Index>(), 0..3usize, "[=, \n\0\x1b-]{0,2}| -mllvm |(?s:.)"),
    ) {
        if let Err(message) = parse(&damaged(&words.join(" "), damage)) {
            prop_assert!(message.starts_with("unknown option '") || message.starts_with("for the --polly"), "{message}");
            prop_assert!(!message.contains(char::is_control), "{message:?}");
        }
    }

    #[test]
    fn the_spelling_of_an_option_does_not_matter(word in plausible_option()) {
        for prefix in ["-", "-mllvm ", "-mllvm=", "--plugin-opt=", "\t"] {
            prop_assert_eq!(parse(&format!("{prefix}{word}")), parse(&word));
        }
    }

    #[test]
    fn options_reach_the_linker_unchanged(words in vec(plausible_option(), 0..12)) {
        let options = accepted(&words);
        let text = serde_json::to_string(&options).unwrap();
        prop_assert!(!text.contains('\0'));
        prop_assert_eq!(serde_json::from_str::<Options>(&text).unwrap(), options);
    }

    /// Bitcode may come from another version of the plugin, with other fields.
    #[test]
    fn the_linker_reads_options_with_fields_missing_or_added(words in vec(plausible_option(), 0..12), field: Index) {
        let json = |options| serde_json::to_value(options).unwrap();
        let mut expected = json(accepted(&words));
        let mut sent = expected.as_object().unwrap().clone();
        let name = sent.keys().nth(field.index(sent.len())).unwrap().clone();
        let value = sent.remove(&name).unwrap();
        sent.insert(format!("former_{name}"), value);
        expected[&name] = json(Options::default())[&name].take();
        prop_assert_eq!(json(serde_json::from_value(sent.into()).unwrap()), expected);
    }
}

/// Finds a default without a getter: it is the value that changes nothing, among those that the defaults contain.
fn default_of(option: &Spec) -> String {
    let defaults = format!("0 1 {:?}", Options::default());
    let parsed =
        |value| parse(&format!("-{}={value}", option.name)).map(|options| Options { is_switched: false, ..options });
    let changes_nothing = |value: &&'_ str| parsed(value.to_string()) == Ok(Options::default());
    let words: Vec<&str> = match option.kind {
        Kind::Choice(words, _) => words.to_vec(),
        _ => defaults.split(|c: char| !c.is_ascii_digit()).filter(|word| !word.is_empty()).collect(),
    };
    words.into_iter().find(changes_nothing).unwrap_or("unset").to_owned()
}

fn usage(option: &Spec) -> String {
    match option.kind {
        Kind::Switch(_) => format!("`-{}`", option.name),
        Kind::Choice(words, _) => format!("`-{}={}`", option.name, words.join("\\|")),
        _ => format!("`-{}=<{}>`", option.name, option.value_name()),
    }
}

fn reference() -> String {
    let mut text = String::from("\n## Reference\n\n| Option | Default | Meaning |\n|---|---|---|\n");
    for option in TABLE.iter().filter(|option| option.has_effect()) {
        text += &format!("| {} | {} | {} |\n", usage(option), default_of(option), option.help);
    }
    text += "\n## Accepted without effect\n\n| Why | Options |\n|---|---|\n";
    let idle: Vec<&Spec> = TABLE.iter().filter(|option| !option.has_effect()).collect();
    for group in idle.chunk_by(|a, b| a.help == b.help) {
        let names: Vec<String> = group.iter().map(|option| usage(option)).collect();
        text += &format!("| {} | {} |\n", group[0].help, names.join(", "));
    }
    text
}

#[test]
fn the_documentation_is_current() {
    const MARKER: &str = "<!-- The rest is generated: UPDATE_DOCS=1 cargo test -p polly-rs -->\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/options.md");
    let page = fs::read_to_string(path).unwrap();
    let (prose, tables) = page.split_once(MARKER).expect("docs/options.md has lost its marker");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, format!("{prose}{MARKER}{}", reference())).unwrap();
    } else {
        assert!(tables == reference(), "docs/options.md is stale: run UPDATE_DOCS=1 cargo test -p polly-rs");
    }
}
