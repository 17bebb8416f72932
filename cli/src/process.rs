//! Runs a command that may hang. It gets a process group of its own, so that ending it ends its children too.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes SIGINT, SIGTERM and SIGHUP end the running command, which the terminal's signals do not reach.
pub fn catch_interrupts() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed))
}

pub enum Ending {
    Finished(Finished),
    TimedOut,
    Interrupted,
}

pub struct Finished {
    pub status: ExitStatus,
    pub elapsed: Duration,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Finished {
    /// Both streams, since build tools differ in where they put a compiler's diagnostics.
    pub fn log(&self) -> String {
        [&self.stdout, &self.stderr].map(|bytes| String::from_utf8_lossy(bytes)).join("\n")
    }

    /// The status and the last lines of output, for an error message.
    pub fn failure(&self) -> String {
        let log = self.log();
        let lines: Vec<_> = log.lines().filter(|line| !line.is_empty()).collect();
        let tail = lines[lines.len().saturating_sub(15)..].iter();
        tail.fold(self.status.to_string(), |text, line| text + "\n    " + line)
    }
}

pub fn run(command: &mut Command, limit: Duration) -> io::Result<Ending> {
    // Files, because a pipe stays open for as long as any stray grandchild lives.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).process_group(0);
    let start = Instant::now();
    let mut child = command.spawn()?;
    loop {
        if INTERRUPTED.load(Ordering::Relaxed) {
            return end_group(child).map(|()| Ending::Interrupted);
        }
        let status = child.try_wait()?;
        let elapsed = start.elapsed();
        match status {
            Some(status) => {
                let (stdout, stderr) = (contents(stdout)?, contents(stderr)?);
                return Ok(Ending::Finished(Finished { status, elapsed, stdout, stderr }));
            }
            None if elapsed >= limit => return end_group(child).map(|()| Ending::TimedOut),
            // Polling adds about a thousandth to the measured time.
            None => thread::sleep((elapsed / 1000).clamp(Duration::from_micros(100), Duration::from_millis(50))),
        }
    }
}

/// The leader has not been reaped yet, so its id cannot have passed to another group.
fn end_group(mut leader: Child) -> io::Result<()> {
    Command::new("/bin/sh").arg("-c").arg(format!("kill -s KILL -- -{}", leader.id())).output()?;
    leader.kill()?;
    leader.wait().map(drop)
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
