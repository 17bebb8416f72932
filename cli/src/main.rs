//! The `polly-rs` command. It drives compilers and never links LLVM, so it runs wherever it is installed.

mod flags;
mod plugin;
mod report;

use std::process::ExitCode;

use clap::Parser;

/// Set up, inspect and tune the polly-rs loop optimizer
#[derive(Parser)]
#[command(name = "polly-rs", version)]
enum Command {
    /// Print the compiler flags, for use as $(polly-rs flags)
    Flags(flags::Args),
    /// Show what happened to each loop, and why
    Report(report::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Flags(args) => flags::run(args),
        Command::Report(args) => report::run(args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("polly-rs: error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
