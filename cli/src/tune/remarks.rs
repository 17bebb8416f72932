//! Reads the plugin's diagnostics in the output of a build.

use std::path::{Component, Path, PathBuf};

use itertools::Itertools;

use super::recipe::HEADER;

/// A nest that recipes can reach.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nest {
    /// As a recipe writes it.
    pub name: String,
    /// `file:line`, as diagnostics write it.
    pub place: String,
    pub depth: usize,
}

const FLANG_WARNING: &str = "-Wbackend-plugin";

struct Diagnostic {
    place: String,
    message: String,
    /// Such as `-Rpass=polly`.
    flag: String,
}

impl Diagnostic {
    /// From `file:line:column: severity: message [flag]`. flang puts the severity first in its warnings.
    fn parse(line: &str) -> Option<Diagnostic> {
        let (text, flag) = line.trim().strip_suffix(']')?.rsplit_once(" [")?;
        let (location, message) = ["remark: ", "warning: "].iter().find_map(|severity| text.split_once(severity))?;
        let (location, message) =
            if flag == FLANG_WARNING && location.is_empty() { split_location(message) } else { (location, message) };
        let place = location.trim_end_matches([':', ' ']).rsplit_once(':').map_or("", |(place, _column)| place);
        let diagnostic = Diagnostic { place: place.into(), message: message.into(), flag: flag.into() };
        (flag.contains("=polly") || diagnostic.is_refusal()).then_some(diagnostic)
    }

    fn is_refusal(&self) -> bool {
        self.flag.starts_with("-Wpass-failed") || self.flag == FLANG_WARNING
    }

    /// flang spells one file's path in more than one way.
    fn is_at(&self, place: &str) -> bool {
        let (ours, theirs) = (Path::new(&self.place), Path::new(place));
        !self.place.is_empty() && (ours.ends_with(theirs) || theirs.ends_with(ours))
    }
}

fn split_location(text: &str) -> (&str, &str) {
    text.split_once(": ").filter(|(location, _)| location.ends_with(|c: char| c.is_ascii_digit())).unwrap_or(("", text))
}

/// What the plugin said during one build.
pub struct Remarks(Vec<Diagnostic>);

/// A depth that no nest has, so that the plugin refuses a recipe that names it.
const NO_SUCH_LOOP: u32 = 99;

/// A file of recipes that changes nothing, but has each nest report its name and its depth.
pub fn probe(names: &[String]) -> String {
    names.iter().fold(HEADER.to_owned(), |text, name| format!("{text}{name}: interchange(1,{NO_SUCH_LOOP})\n"))
}

impl Remarks {
    pub fn parse(log: &str) -> Remarks {
        Remarks(log.lines().filter_map(Diagnostic::parse).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The nests that fit the model, whether or not `-polly` saw a gain. Sorted, as parallel builds print in any order.
    pub fn modelled_nests(&self, folder: &Path) -> Vec<String> {
        let fits = |each: &&Diagnostic| each.flag == "-Rpass=polly" || each.message.contains("expected to be faster");
        self.0.iter().filter(fits).filter_map(|each| name_of(&each.place, folder)).sorted().dedup().collect()
    }

    /// The answer to [`probe`] for one name: its nests, under names that need no line tables. The error is the
    /// plugin's reason, if it gave one.
    pub fn probed(&self, name: &str, folder: &Path) -> Result<Vec<Nest>, Option<String>> {
        let subject = format!("recipe '{name}' ");
        let answers = self.0.iter().filter(|each| each.message.starts_with(&subject)).collect_vec();
        // A file that is compiled in several ways may lack the function in some, where its name would draw a warning.
        let found = answers.iter().filter_map(|each| each.message.split_once(" is for the loop '"));
        let is_everywhere = found.map(|(_, name)| name).all_equal()
            && answers.iter().all(|each| !each.is_refusal() || each.message.contains(&format!("'{NO_SUCH_LOOP}'")));
        let nest = |each: &&Diagnostic| {
            let (lasting, depth) = each.message.split_once(" is for the loop '")?.1.rsplit_once("', of depth ")?;
            let in_file = lasting.split_once(':').filter(|(file, rest)| file.contains('.') && !rest.starts_with(':'));
            let name = match in_file {
                _ if name.rsplit_once(':').is_none_or(|(_, line)| line.parse::<u32>().is_err()) => name.to_owned(),
                Some((file, rest)) if is_everywhere => format!("{}:{rest}", end_of(file, folder)?),
                Some((_, rest)) => rest.to_owned(),
                None => lasting.to_owned(),
            };
            Some(Nest { name, place: each.place.clone(), depth: depth.parse().ok()? })
        };
        let nests = answers.iter().filter_map(nest).sorted_by_key(|nest| nest.depth);
        let nests = nests.unique_by(|nest| nest.name.clone()).collect_vec();
        if nests.is_empty() { Err(answers.first().map(|each| each.message.clone())) } else { Ok(nests) }
    }

    /// A request that failed here, other than those that fail without any recipe.
    pub fn new_refusal(&self, baseline: &Remarks) -> Option<&str> {
        let is_old =
            |new: &Diagnostic| baseline.0.iter().any(|old| old.place == new.place && old.message == new.message);
        self.0.iter().find(|each| each.is_refusal() && !is_old(each)).map(|each| each.message.as_str())
    }

    pub fn has_lanes(&self, nest: &Nest) -> bool {
        self.0
            .iter()
            .any(|each| each.flag == "-Rpass=polly" && each.message.contains("in lanes") && each.is_at(&nest.place))
    }

    pub fn has_transformed(&self, nest: &Nest) -> bool {
        self.0.iter().any(|each| each.flag == "-Rpass=polly-loop-transform" && each.is_at(&nest.place))
    }
}

fn name_of(place: &str, folder: &Path) -> Option<String> {
    let (file, line) = place.rsplit_once(':').filter(|(_, line)| line.parse().is_ok_and(|line: u32| line > 0))?;
    Some(format!("{}:{line}", end_of(file, folder)?))
}

/// Recipes match the end of a path, so this keeps the end that a recipe can spell and that holds in another checkout.
fn end_of(file: &str, folder: &Path) -> Option<String> {
    let path = Path::new(file);
    let is_plain =
        |part: &Component| matches!(part, Component::Normal(name) if !name.to_string_lossy().contains(['#', ':']));
    // flang drops the first slash of an absolute path.
    let absolute = Path::new("/").join(path);
    let parts = absolute.strip_prefix(folder).unwrap_or(path).components().rev().take_while(is_plain).collect_vec();
    let end: PathBuf = parts.iter().rev().collect();
    (!parts.is_empty()).then(|| end.display().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nests_come_from_the_plugins_remarks_alone() {
        let remarks = Remarks::parse(
            "/top/src/b.c:7:3: remark: optimized loop nest: tiled [-Rpass=polly]\n\
             ../a.c:2:3: remark: loop nest not optimized: no other order is expected to be faster [-Rpass-missed=polly]\n\
             /top/src/b.c:7:3: remark: optimized loop nest: tiled [-Rpass=polly]\n\
             a.c:9:3: remark: loop nest not optimized: it calls `g` [-Rpass-missed=polly]\n\
             a.c:20:3: remark: vectorized loop [-Rpass=loop-vectorize]\n\
             remark: optimized loop nest: tiled [-Rpass=polly]\n",
        );
        assert_eq!(remarks.modelled_nests(Path::new("/top")), ["a.c:2", "src/b.c:7"]);
    }

    #[test]
    fn a_line_gives_way_to_a_name_that_fits_every_build_of_its_file() {
        let found = |name: &str| {
            format!(
                "a.c:3:3: remark: recipe 'a.c:3' (r:2) is for the loop '{name}', of depth 2 [-Rpass-analysis=polly-recipes]\n"
            )
        };
        let names = |log: String| {
            let nests = Remarks::parse(&log).probed("a.c:3", Path::new("/top")).unwrap();
            nests.into_iter().map(|nest| nest.name).collect_vec()
        };
        let missing =
            "a.c:1:1: warning: recipe 'a.c:3' (r:2) not applied: no loop starts on that line [-Wpass-failed=polly]";
        assert_eq!(names(found("/top/a.c:n::f 1")), ["a.c:n::f 1"]);
        assert_eq!(names(found("n::f 1") + &found("n::f 1")), ["n::f 1"]);
        assert_eq!(names(found("a.c:sf 1") + &found("a.c:df 1")), ["sf 1", "df 1"]);
        assert_eq!(names(found("a.c:f 1") + missing), ["f 1"]);
    }

    #[test]
    fn a_refusal_counts_only_if_the_baseline_lacks_it() {
        let old = "a.c:2:3: warning: loop not vectorized [-Wpass-failed=transform-warning]\n";
        let new = format!("{old}a.c:5:3: warning: loop not tiled [-Wpass-failed=polly-loop-transform]\n");
        assert_eq!(Remarks::parse(old).new_refusal(&Remarks::parse(old)), None);
        assert_eq!(Remarks::parse(&new).new_refusal(&Remarks::parse(old)), Some("loop not tiled"));
    }
}
