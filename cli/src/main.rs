//! The `polly-rs` command. It drives compilers and never links LLVM, so it runs wherever it is installed.

mod doctor;
mod flags;
mod plugin;
mod process;
mod report;
mod tune;

use std::process::ExitCode;

use clap::Parser;

/// Set up, inspect and tune the polly-rs loop optimizer
#[derive(Parser)]
#[command(name = "polly-rs", version)]
enum Command {
    /// Print the compiler flags, for use as $(polly-rs flags)
    Flags(flags::Args),
    /// Check that a compiler works with the plugin
    Doctor(doctor::Args),
    /// Show what happened to each loop, and why
    Report(report::Args),
    /// Search for the recipes that make a program fastest
    Tune(tune::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Flags(args) => flags::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Report(args) => report::run(args),
        Command::Tune(args) => tune::run(args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("polly-rs: error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
