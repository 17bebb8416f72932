//! Builds and runs the user's program with given recipes.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant, SystemTime};
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::args::Args;
use super::remarks::Remarks;
use crate::process::{self, Ending, Finished};

/// Edits to every compiler command, whatever the build system: `^` prepends, `+` appends, `x` removes, and `#` keeps
/// the driver quiet about it. They give line tables, and diagnostics that can be read and do not stop the build.
const EDITS: &str = "# ^-gline-tables-only x-g0 x-w +-Rpass=polly +-Rpass-missed=polly +-Rpass-analysis=polly-recipes \
                     +-fno-color-diagnostics";
const CLANG_EDITS: &str = "+-Wpass-failed +-Wno-error=pass-failed +-Qunused-arguments";
const FLANG_EDITS: &str = "x-Werror";

/// Ends the search, as opposed to one candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Interrupted,
    Budget,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Stop::Interrupted => "interrupted",
            Stop::Budget => "the budget is spent",
        })
    }
}

impl std::error::Error for Stop {}

/// The inner error says what is wrong with the recipes; the outer one ends the search.
pub type Attempt<T> = Result<Result<T, String>>;

/// All that a candidate must leave unchanged.
pub struct Output {
    pub status: ExitStatus,
    stdout: Vec<u8>,
    /// `None` for a file that the run did not write.
    pub files: Vec<(PathBuf, Option<Vec<u8>>)>,
}

impl Output {
    pub fn difference(&self, other: &Output) -> Option<String> {
        if self.status != other.status {
            Some("the exit status".to_owned())
        } else if self.stdout != other.stdout {
            Some("the standard output".to_owned())
        } else {
            self.files.iter().zip(&other.files).find(|(a, b)| a != b).map(|((path, _), _)| path.display().to_string())
        }
    }
}

pub struct Run {
    pub output: Output,
    /// The time that the program reported, or else the time on the clock.
    pub seconds: f64,
    pub elapsed: Duration,
    /// The status and the end of the output.
    pub summary: String,
}

pub struct Project<'a> {
    args: &'a Args,
    _folder: TempDir,
    recipes: PathBuf,
    time: PathBuf,
    /// The recipes that the program is now built with, if that is known.
    built: Option<String>,
    pub build_limit: Duration,
    pub run_limit: Duration,
    pub deadline: Option<Instant>,
}

impl<'a> Project<'a> {
    pub fn new(args: &'a Args) -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let [recipes, time] = ["candidate.recipes", "time"].map(|name| path::absolute(folder.path().join(name)));
        let (recipes, time) = (recipes?, time?);
        let is_one_word = !recipes.to_string_lossy().contains(char::is_whitespace);
        ensure!(is_one_word, "POLLY_RS_OPTIONS cannot name {}; set TMPDIR to a path without spaces", recipes.display());
        let (build_limit, run_limit) = (Duration::MAX, args.timeout.unwrap_or(Duration::MAX));
        Ok(Project { args, _folder: folder, recipes, time, built: None, build_limit, run_limit, deadline: None })
    }

    pub fn is_built_with(&self, recipes: &str) -> bool {
        self.built.as_deref() == Some(recipes)
    }

    pub fn build(&mut self, recipes: &str) -> Attempt<Remarks> {
        self.built = None;
        fs::write(&self.recipes, recipes).context("cannot write a candidate")?;
        let mut command = shell(&self.args.build);
        let options = env::var("POLLY_RS_OPTIONS").unwrap_or_default();
        command.env("POLLY_RS_OPTIONS", format!("{options} -polly -polly-recipes={}", self.recipes.display()));
        command.env("CCC_OVERRIDE_OPTIONS", edits("CCC_OVERRIDE_OPTIONS", CLANG_EDITS));
        command.env("FCC_OVERRIDE_OPTIONS", edits("FCC_OVERRIDE_OPTIONS", FLANG_EDITS));
        // ccache sees neither these variables nor the file's contents.
        command.env("POLLY_RS_RECIPES", &self.recipes).env("CCACHE_DISABLE", "1");
        Ok(match self.execute(&mut command, self.build_limit)? {
            None => Err(format!("the build hangs: no end after {:.1?}", self.build_limit)),
            Some(finished) if !finished.status.success() => Err(format!("the build fails: {}", finished.failure())),
            Some(finished) => {
                self.built = Some(recipes.to_owned());
                Ok(Remarks::parse(&finished.log()))
            }
        })
    }

    pub fn run(&self) -> Attempt<Run> {
        for path in self.args.check_file.iter().chain([&self.time]) {
            mark_stale(path).with_context(|| format!("cannot set the time of {}", path.display()))?;
        }
        let Some(finished) = self.execute(shell(&self.args.run).env("POLLY_RS_TIME", &self.time), self.run_limit)?
        else {
            return Ok(Err(format!("the run hangs: no end after {:.1?}", self.run_limit)));
        };
        let seconds = match read_fresh(&self.time)? {
            None => finished.elapsed.as_secs_f64(),
            Some(bytes) => match String::from_utf8_lossy(&bytes).trim().parse::<f64>() {
                Ok(seconds) if seconds.is_finite() && seconds > 0.0 => seconds,
                _ => return Ok(Err("the run wrote no positive number to $POLLY_RS_TIME".to_owned())),
            },
        };
        let files =
            self.args.check_file.iter().map(|path| Ok((path.clone(), read_fresh(path)?))).collect::<Result<_>>()?;
        let (summary, elapsed) = (finished.failure(), finished.elapsed);
        let output = Output { status: finished.status, stdout: finished.stdout, files };
        Ok(Ok(Run { output, seconds, elapsed, summary }))
    }

    /// `None` if the command outlasts `limit`.
    fn execute(&self, command: &mut Command, limit: Duration) -> Result<Option<Finished>> {
        let left = self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        ensure!(!left.is_zero(), Stop::Budget);
        match process::run(command, limit.min(left)).context("cannot run a shell")? {
            Ending::Finished(finished) => Ok(Some(finished)),
            Ending::TimedOut if left < limit => Err(Stop::Budget.into()),
            Ending::TimedOut => Ok(None),
            Ending::Interrupted => Err(Stop::Interrupted.into()),
        }
    }
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(script);
    command
}

/// Ours, followed by the user's own.
fn edits(variable: &str, particular: &str) -> String {
    format!("{EDITS} {particular} {}", env::var(variable).unwrap_or_default().trim_start_matches('#'))
}

/// Without this, a candidate that writes nothing would pass on the file from the run before.
fn mark_stale(path: &Path) -> io::Result<()> {
    if path.is_file() { File::open(path)?.set_modified(SystemTime::UNIX_EPOCH) } else { Ok(()) }
}

fn read_fresh(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::metadata(path).and_then(|file| file.modified()) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(SystemTime::UNIX_EPOCH) => Ok(None),
        _ => fs::read(path).map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}
