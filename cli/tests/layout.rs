//! Checks the imports among the workspace's files: they form no circle, and the optimizer's folders keep their layers.
//!
//! A file imports the file that one of its paths names, in a `use`, inline or in a macro. A name that is taken from a
//! `mod.rs` or `lib.rs` imports that file, wherever it is defined. `mod child;` imports nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use itertools::Itertools;
use petgraph::algo::{astar, tarjan_scc};
use petgraph::graphmap::DiGraphMap;
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use walkdir::WalkDir;

/// The folders and files of `polyhedral/src`, and which others each may import. `*` is all of them.
const LAYERS: &[(&str, &[&str])] = &[
    ("model", &[]),
    ("dependence", &["model"]),
    ("schedule", &["model"]),
    ("program", &["model"]),
    ("check", &["model", "dependence", "schedule"]),
    ("rewrite", &["model", "dependence", "check"]),
    ("cost", &["model", "schedule"]),
    ("search", &["model", "dependence", "schedule", "program", "check", "rewrite", "cost"]),
    ("lower", &["model", "schedule", "check", "program"]),
    ("optimize", &["*"]),
    ("explain", &["*"]),
    ("lib", &["*"]),
];

/// For each file of a crate, by its path below the crate's root, the other files that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;
/// The names that lead from the crate's root to a module.
type ModulePath = Vec<String>;

/// Collects the imports of one file.
struct Reader<'a> {
    files: &'a BTreeMap<ModulePath, &'a str>,
    module: ModulePath,
    imported: BTreeSet<String>,
}

impl Reader<'_> {
    fn import(&mut self, path: &[String]) {
        let mut target = self.module.clone();
        for (position, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => target.clear(),
                "super" => drop(target.pop()),
                "self" => {}
                _ => {
                    target.push(name.clone());
                    // Any other start than a child module is another crate, or a name that a `use` has brought in.
                    if position == 0 && !self.files.contains_key(&target) {
                        return;
                    }
                }
            }
        }
        let file = (0..=target.len()).rev().find_map(|length| self.files.get(&target[..length]));
        self.imported.extend(file.map(|file| file.to_string()));
    }

    /// A name that stands alone is a variable, even if a module has it too.
    fn import_inline(&mut self, path: &[String]) {
        if path.len() > 1 {
            self.import(path);
        }
    }

    fn import_tree(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.import_tree(&with(&path.ident), &path.tree),
            syn::UseTree::Name(name) => self.import(&with(&name.ident)),
            syn::UseTree::Rename(rename) => self.import(&with(&rename.ident)),
            syn::UseTree::Glob(_) => self.import(prefix),
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.import_tree(prefix, item)),
        }
    }

    /// A macro's tokens have no syntax yet, so a path is any run of names joined by `::`.
    fn import_tokens(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Vec::new(), 0);
        for token in tokens {
            if matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':') {
                colons += 1;
                continue;
            }
            if std::mem::take(&mut colons) != 2 || !matches!(token, TokenTree::Ident(_)) {
                self.import_inline(&std::mem::take(&mut path));
            }
            match token {
                TokenTree::Ident(name) => path.push(name.to_string()),
                TokenTree::Group(group) => self.import_tokens(group.stream()),
                _ => {}
            }
        }
        self.import_inline(&path);
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.module.push(item.ident.to_string());
        visit::visit_item_mod(self, item);
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.import_inline(&path.segments.iter().map(|segment| segment.ident.to_string()).collect_vec());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.import_tokens(call.tokens.clone());
        visit::visit_macro(self, call);
    }

    /// `pub(in crate::a)` takes nothing from `a`.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn module_path(file: &str) -> ModulePath {
    match file {
        "lib.rs" | "main.rs" => Vec::new(),
        _ => file.trim_end_matches("/mod.rs").trim_end_matches(".rs").split('/').map(String::from).collect(),
    }
}

/// `sources` are the paths and texts of a crate's files.
fn imports(sources: &[(&str, &str)]) -> Imports {
    let files = sources.iter().map(|&(file, _)| (module_path(file), file)).collect();
    let read = |&(file, text): &(&str, &str)| {
        let mut reader = Reader { files: &files, module: module_path(file), imported: BTreeSet::new() };
        reader.visit_file(&syn::parse_file(text).unwrap_or_else(|error| panic!("{file}: {error}")));
        reader.imported.remove(file);
        (file.to_owned(), reader.imported)
    };
    sources.iter().map(read).collect()
}

fn imports_below(root: &Path) -> Imports {
    let paths = WalkDir::new(root).into_iter().map(|entry| entry.unwrap().into_path());
    let sources = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .map(|path| (path.strip_prefix(root).unwrap().display().to_string(), fs::read_to_string(&path).unwrap()))
        .collect_vec();
    imports(&sources.iter().map(|(file, text)| (file.as_str(), text.as_str())).collect_vec())
}

fn edges(imports: &Imports) -> impl Iterator<Item = (&str, &str)> {
    imports.iter().flat_map(|(file, others)| others.iter().map(move |other| (file.as_str(), other.as_str())))
}

/// One shortest circle for each group of files that all lead to one another.
fn circles(imports: &Imports) -> Vec<String> {
    let graph = DiGraphMap::<_, ()>::from_edges(edges(imports));
    let shortest = |group: Vec<&str>| {
        let steps = edges(imports).filter(|(from, to)| group.contains(from) && group.contains(to));
        let ways_back = steps.filter_map(|(from, to)| astar(&graph, to, |file| file == from, |_| 1, |_| 0));
        let (_, way) = ways_back.min()?;
        Some(format!("{} -> {}", way.join(" -> "), way[0]))
    };
    tarjan_scc(&graph).into_iter().filter_map(shortest).sorted().collect()
}

/// The files that `LAYERS` has no place for, and the imports that it forbids.
fn breaches(imports: &Imports) -> Vec<String> {
    fn layer(file: &str) -> &str {
        file.split(['/', '.']).next().unwrap_or(file)
    }
    let allowed = |file: &str| LAYERS.iter().find(|(name, _)| *name == layer(file)).map(|(_, others)| *others);
    let is_forbidden = |&(from, to): &(&str, &str)| {
        layer(from) != layer(to) && allowed(from).is_some_and(|others| others != ["*"] && !others.contains(&layer(to)))
    };
    let strays = imports.keys().filter(|file| allowed(file).is_none()).map(|file| format!("{file} is in no layer"));
    strays.chain(edges(imports).filter(is_forbidden).map(|(from, to)| format!("{from} may not import {to}"))).collect()
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

#[test]
fn no_crate_has_an_import_circle() {
    let manifest = fs::read_to_string(workspace().join("Cargo.toml")).unwrap();
    let (members, _) = manifest.split_once("members = [").and_then(|(_, rest)| rest.split_once(']')).unwrap();
    let of_member = |member: &str| {
        let found = circles(&imports_below(&workspace().join(member).join("src")));
        found.into_iter().map(|circle| format!("{member}/src: {circle}")).collect_vec()
    };
    let found = members.split('"').skip(1).step_by(2).flat_map(of_member).collect_vec();
    assert!(found.is_empty(), "import circles:\n{}", found.join("\n"));
}

#[test]
fn the_optimizer_keeps_its_layers() {
    let found = breaches(&imports_below(&workspace().join("polyhedral/src")));
    assert!(found.is_empty(), "in polyhedral/src:\n{}", found.join("\n"));
}

#[test]
fn a_circle_is_found_however_the_path_is_written() {
    let ways_back = [
        "use crate::a::A;",
        "use super::{a::{self}};",
        "use crate::a::*;",
        "use crate::a as other;",
        "fn f(_: Vec<super::a::A>) {}",
        "fn f() { assert!(crate::a::is_true()) }",
        "macro_rules! m { () => { $crate::a::A } }",
        "mod tests { use super::super::a::A; }",
    ];
    for text in ways_back {
        let sample = [("lib.rs", "mod a; mod b;"), ("a.rs", "use crate::b::B;"), ("b.rs", text)];
        assert_eq!(circles(&imports(&sample)), ["a.rs -> b.rs -> a.rs"], "{text}");
    }
}

#[test]
fn a_child_may_take_names_only_from_a_parent_that_takes_none_from_it() {
    let with_parent = |text| circles(&imports(&[("a/mod.rs", text), ("a/b.rs", "use super::Shared;")]));
    assert_eq!(with_parent("mod b; pub use b::B;"), ["a/b.rs -> a/mod.rs -> a/b.rs"]);
    assert_eq!(with_parent("mod b; fn f() { b::run() }"), ["a/b.rs -> a/mod.rs -> a/b.rs"]);
    assert_eq!(with_parent("mod b; fn f(b: u8) -> u8 { b } mod tests { use super::*; }"), [""; 0]);
}

#[test]
fn a_breach_of_the_layers_is_named() {
    let sample = [
        ("lib.rs", "pub use model::Scop;"),
        ("model/mod.rs", "use crate::cost::Cycles;"),
        ("cost/mod.rs", "use crate::model::Scop; use crate::Result;"),
        ("optimize.rs", "use crate::cost::Cycles;"),
        ("stray.rs", ""),
    ];
    let expected =
        ["stray.rs is in no layer", "cost/mod.rs may not import lib.rs", "model/mod.rs may not import cost/mod.rs"];
    assert_eq!(breaches(&imports(&sample)), expected);
}
