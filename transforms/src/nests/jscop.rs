//! Finds, reads and writes the JSCoP files of one function. `polly_polyhedral::explain::jscop` knows what is in them.

use super::planning::{Goal, Plan, catching, plan};
use itertools::Itertools;
use polly_analysis::detect::{Candidate, Search};
use polly_analysis::model::{Model, SourceLoop};
use polly_analysis::rejection::{Reason, Rejection};
use polly_analysis::target;
use polly_llvm::{Analyses, Block, Function, Location, Remark, RemarkKind};
use polly_polyhedral::explain::jscop::{self, Nest, Refusal, Source};
use polly_polyhedral::schedule::Tree;
use polly_polyhedral::{Error, Optimized, Options};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

type Planned<T> = Result<T, Rejection>;

/// A file that bears the function's name, and that no nest has taken yet.
struct File {
    path: PathBuf,
    /// `%ENTRY---%EXIT`
    region: String,
    /// Why the first nest that tried it did not take it.
    refusal: Option<Refusal>,
}

pub(super) struct Exchange<'a> {
    function: Function,
    options: &'a Options,
    goal: Goal,
    files: Vec<File>,
    has_files: bool,
    /// Taken before any nest changes, since new code renumbers the blocks.
    block_names: HashMap<Block, String>,
    header_names: Vec<String>,
}

impl<'a> Exchange<'a> {
    pub fn new(function: Function, options: &'a Options, goal: Goal) -> Self {
        let (files, block_names, header_names) = Default::default();
        let mut exchange = Exchange { function, options, goal, files, has_files: false, block_names, header_names };
        if options.jscop.import && goal == Goal::Optimize {
            match exchange.list_files() {
                Ok(files) => (exchange.has_files, exchange.files) = (!files.is_empty(), files),
                Err(why) => {
                    exchange.warn(None, format!("cannot read the JSCoP folder {}: {why}", exchange.folder().display()))
                }
            }
        }
        exchange
    }

    /// If so, only the nests that they describe change.
    pub fn has_files(&self) -> bool {
        self.has_files
    }

    fn exports(&self) -> bool {
        self.options.jscop.export && self.goal == Goal::Optimize
    }

    pub fn name_blocks(&mut self, scratch: Function, analyses: Analyses) {
        if self.has_files || self.exports() {
            let loops = analyses.loops(scratch).all();
            let exits = loops.iter().filter_map(|&each| polly_analysis::region::ordinary_exit(each));
            let blocks = loops.iter().map(|each| each.header()).chain(exits);
            self.block_names = blocks.map(|block| (block, block.value().operand_text())).collect();
            self.header_names = loops.iter().map(|each| self.block_names[&each.header()].clone()).collect();
        }
    }

    /// Plans one candidate, by its file if the function has files, and exports the outcome if that is wanted.
    pub fn plan(&mut self, search: &Search, candidate: &Candidate, analyses: Analyses) -> Planned<Plan> {
        let planned = match self.has_files {
            true => catching(|| self.import(search.model(candidate)?, candidate, analyses)),
            false => plan(search, candidate, analyses, self.options, self.goal),
        };
        let exported = catching(|| match &planned {
            _ if !self.exports() => Ok(()),
            Ok(Plan { model, optimized, .. }) => self.export(model, Some(optimized), candidate, analyses),
            Err(why) if why.reason == Reason::Stopped(Error::Unprofitable) => {
                self.export(&search.model(candidate)?, None, candidate, analyses)
            }
            Err(_) => Ok(()),
        });
        if let Err(why) = exported {
            self.warn(candidate.location, format!("loop nest not exported: {}", why.reason));
        }
        planned
    }

    pub fn report_unused_files(&self) {
        for file in &self.files {
            let why = file.refusal.as_ref().map_or("no loop nest here has a model".into(), Refusal::to_string);
            self.refuse(None, &file.path, &why);
        }
    }

    fn export(&self, model: &Model, optimized: Option<&Optimized>, at: &Candidate, analyses: Analyses) -> Planned<()> {
        let source = self.source(model, at);
        let path = self.folder().join(format!("{}___{}.jscop", self.function.name(), source.name));
        let target = target::target(model.region.preheader.function(), analyses, self.options);
        let text = Nest::new(&model.scop, source, self.options).and_then(|nest| nest.export(optimized, target));
        fs::write(&path, text?).map_err(|why| declined(format!("cannot write {}: {why}", path.display())))
    }

    fn import(&mut self, model: Model, candidate: &Candidate, analyses: Analyses) -> Planned<Plan> {
        let source = self.source(&model, candidate);
        let region = source.name.clone();
        let nest = Nest::new(&model.scop, source, self.options)?;
        let mut found = self.take_files(&nest, &region);
        if found.len() > 1 {
            let why = format!("several files describe this nest; put {region} in the name of the right one");
            found.iter().for_each(|(path, _)| self.refuse(candidate.location, path, &why));
            return Err(declined("several JSCoP files describe it".into()));
        }
        let (path, schedule) = found.pop().ok_or_else(|| declined("no JSCoP file describes it".into()))?;
        let target = target::target(model.region.preheader.function(), analyses, self.options);
        match schedule.and_then(|tree| Ok(nest.realize(tree, target)?)) {
            Ok(optimized) => Ok(Plan { model, optimized, file: Some(path) }),
            Err(why) => {
                self.refuse(candidate.location, &path, &why.to_string());
                Err(declined("its JSCoP file was refused".into()))
            }
        }
    }

    /// The file with the region's name, if it describes the nest. Else all that do and are named after no other loop.
    fn take_files(&mut self, nest: &Nest, region: &str) -> Vec<(PathBuf, Result<Tree, Refusal>)> {
        let entry = |region: &str| region.split("---").next().unwrap_or_default().to_owned();
        let mut found = Vec::new();
        self.files.sort_by_key(|file| file.region != region);
        for file in &mut self.files {
            let is_named = file.region == region;
            let is_of_another =
                entry(&file.region) != entry(region) && self.header_names.contains(&entry(&file.region));
            match read(&file.path).and_then(|text| nest.import(&text)) {
                Err(why) if !why.is_about_the_schedule() => {
                    file.refusal = file.refusal.take().filter(|_| !is_named).or(Some(why));
                }
                _ if is_of_another => {
                    file.refusal.get_or_insert(Refusal::Mismatch("the file is named after another loop".into()));
                }
                schedule => {
                    found.push((file.path.clone(), schedule));
                    if is_named {
                        break;
                    }
                }
            }
        }
        self.files.retain(|file| found.iter().all(|(path, _)| *path != file.path));
        found
    }

    fn source(&self, model: &Model, candidate: &Candidate) -> Source {
        let region = &model.region;
        let name = |block: Block| self.block_names.get(&block).cloned().unwrap_or_else(|| block.value().operand_text());
        let lines = region.all_instructions().filter_map(|inst| inst.location()).map(Location::line);
        let last_line = lines.max().unwrap_or(0);
        let start = |each: &SourceLoop| {
            let Some((phi, rises)) = each.variable else { return Some(0) };
            let (value, _) =
                region.incoming(phi).into_iter().find(|(_, from)| *from == region.entering(each.header))?;
            value.as_const_int()?.checked_mul(if rises { 1 } else { -1 })
        };
        let position = |inst: polly_llvm::Inst| region.definition(inst.value()).map_or(0, |inst| region.position(inst));
        Source {
            name: format!("{}---{}", name(candidate.headers[0]), name(region.exit)),
            location: candidate.location.map(|at| format!("{}:{}-{}", at.file(), at.line(), last_line.max(at.line()))),
            types: model.types.iter().map(ToString::to_string).collect(),
            positions: model.recipes.iter().map(|recipe| position(recipe.inst())).collect(),
            starts: model.loops.iter().map(start).collect(),
        }
    }

    fn folder(&self) -> &Path {
        Path::new(if self.options.jscop.folder.is_empty() { "." } else { &self.options.jscop.folder })
    }

    fn list_files(&self) -> io::Result<Vec<File>> {
        let postfix = &self.options.jscop.postfix;
        let suffix = if postfix.is_empty() { ".jscop".into() } else { format!(".jscop.{postfix}") };
        let prefix = format!("{}___%", self.function.name());
        let paths: Vec<PathBuf> = fs::read_dir(self.folder())?.map_ok(|entry| entry.path()).try_collect()?;
        let file = |path: PathBuf| {
            let region = format!("%{}", path.file_name()?.to_str()?.strip_prefix(&prefix)?.strip_suffix(&suffix)?);
            Some(File { path, region, refusal: None })
        };
        Ok(paths.into_iter().sorted().filter_map(file).collect())
    }

    fn refuse(&self, location: Option<Location>, path: &Path, why: &str) {
        self.warn(location, format!("{} not imported: {why}", path.display()));
    }

    fn warn(&self, location: Option<Location>, message: String) {
        self.function.emit(&Remark { kind: RemarkKind::Failure, pass: "polly", name: "Jscop", location, message });
    }
}

fn declined(why: String) -> Rejection {
    Error::Declined(why).into()
}

fn read(path: &Path) -> Result<String, Refusal> {
    // Opening a pipe would wait for ever.
    let text = fs::metadata(path).and_then(|about| match about.is_file() && about.len() <= jscop::MAX_BYTES {
        true => fs::read_to_string(path),
        false => Err(io::Error::other(format!("not a regular file of at most {} bytes", jscop::MAX_BYTES))),
    });
    text.map_err(|why| Refusal::Malformed(why.to_string()))
}
