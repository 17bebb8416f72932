//! Reads LLVM's optimization records: a stream of YAML documents, each tagged with its kind of remark.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use crate::plugin;

/// The remarks of one file or compile command that a report can use.
pub struct Record {
    pub name: String,
    /// Where to start looking for sources.
    pub folder: PathBuf,
    pub remarks: Vec<Remark>,
    pub hot_spots: Vec<HotSpot>,
}

/// How often the code ran on which some other pass has remarked, under `-fprofile-use`.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct HotSpot {
    pub function: String,
    #[serde(rename = "DebugLoc")]
    pub location: Location,
    pub hotness: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Remark {
    /// The document's tag: `Passed`, `Missed`, `Analysis` or `Failure`.
    #[serde(skip)]
    pub kind: String,
    /// The line of the record at which it starts.
    #[serde(skip)]
    pub start: usize,
    pub pass: String,
    pub name: String,
    pub function: String,
    #[serde(rename = "DebugLoc")]
    pub location: Option<Location>,
    #[serde(default)]
    args: Vec<Argument>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

/// A piece of the message under a key of any name, perhaps with a location beside it.
type Argument = serde_json::Map<String, serde_json::Value>;

impl Remark {
    pub fn message(&self) -> String {
        let pieces = self.args.iter().flatten().filter(|(key, _)| *key != "DebugLoc");
        pieces.map(|(_, value)| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).collect()
    }
}

/// The record at `path`, or all those below it.
pub fn read(path: &Path) -> Result<Vec<Record>> {
    if !path.is_dir() {
        return Ok(vec![read_file(path)?]);
    }
    let mut records = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let entry = entry?;
        // Linkers write `a.opt.ld.yaml`, and with ThinLTO `a.opt.ld.yaml.thin.1.yaml`.
        let name = entry.file_name().to_string_lossy();
        if name.contains(".opt.") && name.ends_with(".yaml") && entry.path().is_file() {
            records.push(read_file(entry.path())?);
        }
    }
    ensure!(!records.is_empty(), "no *.opt.yaml below {}; compile with -fsave-optimization-record", path.display());
    Ok(records)
}

fn read_file(path: &Path) -> Result<Record> {
    let name = path.display().to_string();
    let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    Ok(Record { folder, ..parse(&name, &bytes)? })
}

/// Runs a compile command with the plugin. The record comes through a pipe, since each source would overwrite a file.
pub fn compile(command: &[String], plugin: Option<&Path>, profile: Option<&Path>) -> Result<Record> {
    let (compiler, arguments) = command.split_first().context("no compile command")?;
    let loads_plugin = arguments.iter().any(|word| word.starts_with("-fpass-plugin=") && word.contains("polly_rs"));
    let is_flang = Path::new(compiler).file_name().is_some_and(|name| name.to_string_lossy().contains("flang"));
    let flags_for = if is_flang { plugin::flang_flags } else { plugin::compiler_flags };
    let flags = if loads_plugin { Vec::new() } else { flags_for(&plugin::locate(plugin)?) };
    let output = Command::new(compiler)
        .args(arguments)
        .args(flags)
        .args(profile.map(|path| format!("-fprofile-use={}", path.display())))
        .args(["-fsave-optimization-record", "-foptimization-record-file=-"])
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {compiler}"))?;
    ensure!(output.status.success(), "{compiler} failed ({})", output.status);
    Ok(Record { folder: std::env::current_dir()?, ..parse(&format!("the output of {compiler}"), &output.stdout)? })
}

fn is_ours(pass: &str) -> bool {
    pass.starts_with("polly") || pass == "nest-description"
}

/// Documents are cut at their markers, because YAML's grammar would take a truncated one for complete, and because
/// most are from other passes and need no parsing.
pub(super) fn parse(name: &str, bytes: &[u8]) -> Result<Record> {
    ensure!(!bytes.starts_with(b"RMRK"), "{name} is a bitstream record; compile with -fsave-optimization-record=yaml");
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let cut_short = |start| anyhow!("{name}:{start}: this remark is cut short; compile again to get a whole record");
    let mut record = Record { name: name.into(), folder: PathBuf::new(), remarks: Vec::new(), hot_spots: Vec::new() };
    let mut open: Option<(usize, &str, Vec<&str>)> = None;
    for (number, line) in (1..).zip(text.lines().map(str::trim_end)) {
        match (line.strip_prefix("--- !"), &mut open) {
            (Some(_), Some((start, ..))) => return Err(cut_short(*start)),
            (Some(kind), None) => open = Some((number, kind, Vec::new())),
            (None, Some((start, kind, body))) if line == "..." => {
                document(kind, *start, body, &mut record)
                    .with_context(|| format!("{name}:{start}: this remark is malformed"))?;
                open = None;
            }
            (None, Some((.., body))) => body.push(line),
            (None, None) if line.is_empty() || line.trim_start().starts_with('#') => {}
            (None, None) => {
                bail!("{name}:{number}: not an optimization record: expected a line such as `--- !Passed`")
            }
        }
    }
    open.map_or(Ok(record), |(start, ..)| Err(cut_short(start)))
}

fn document(kind: &str, start: usize, body: &[&str], record: &mut Record) -> Result<()> {
    let field = |name: &str| body.iter().find_map(|line| line.strip_prefix(name));
    let pass = field("Pass:")
        .and_then(|value| value.split_whitespace().next())
        .context("it has no `Pass`")?
        .trim_matches(['\'', '"']);
    if is_ours(pass) || (kind, pass) == ("Passed", "loop-vectorize") {
        record.remarks.push(Remark { kind: kind.to_owned(), start, ..yaml(body)? });
    }
    // The hotness of our own remarks is that of their function's entry.
    if !is_ours(pass) && field("Hotness:").is_some() && field("DebugLoc:").is_some() {
        let arguments = body.iter().position(|line| *line == "Args:");
        record.hot_spots.push(yaml(&body[..arguments.unwrap_or(body.len())])?);
    }
    Ok(())
}

fn yaml<T: DeserializeOwned>(lines: &[&str]) -> Result<T> {
    serde_saphyr::from_str(&lines.join("\n")).map_err(|error| anyhow!("{}", error.without_snippet()))
}
