//! Tells the kinds of profile apart, and reads those with samples.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::perf::Samples;

#[derive(Default)]
pub struct Profiles {
    pub samples: Samples,
    /// A `.profdata` file. Its counters mean something only to the compiler.
    pub counts: Option<PathBuf>,
}

pub fn read(paths: &[PathBuf]) -> Result<Profiles> {
    let mut profiles = Profiles::default();
    for path in paths {
        let name = path.display();
        let cannot_read = || format!("cannot read {name}");
        let mut input: Box<dyn BufRead> = match path.as_os_str() == "-" {
            true => Box::new(io::stdin().lock()),
            false => Box::new(BufReader::new(File::open(path).with_context(cannot_read)?)),
        };
        match input.fill_buf().with_context(cannot_read)?.get(..8) {
            Some(b"PERFILE2") => run_perf(path, &mut profiles.samples)?,
            Some(b"\xfflprofi\x81") => {
                ensure!(paths.len() == 1, "{name} holds counts, which cannot be added to another profile");
                profiles.counts = Some(path.clone());
            }
            Some(b"\x81rforpl\xff") => {
                bail!("{name} is a raw profile; make a .profdata file of it with `llvm-profdata merge`")
            }
            _ => profiles.samples.read(&name.to_string(), text(input))?,
        }
    }
    Ok(profiles)
}

fn text(bytes: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes))
}

fn run_perf(data: &Path, samples: &mut Samples) -> Result<()> {
    let name = data.display();
    ensure!(data.is_file(), "{name} is perf's own data, but no file; pass it through `perf script`");
    let mut command = Command::new("perf");
    command.args(["script", "--no-inline", "-i"]).arg(data).stdout(Stdio::piped());
    let mut perf = command.spawn().with_context(|| format!("cannot run `perf script` to read {name}"))?;
    let output = perf.stdout.take().expect("it is piped");
    let outcome = samples.read(&format!("perf's text for {name}"), text(output));
    let status = perf.wait()?;
    // Perf ends by a signal if we stop reading, and then the cause is ours to tell.
    ensure!(status.success() || (status.code().is_none() && outcome.is_err()), "perf cannot read {name} ({status})");
    outcome
}
