//! The hereabouts command: arguments in, text out.

mod args;
mod commands;
mod failure;
mod progress;
mod simulate;
mod text;

use clap::Parser;
use failure::Failure;
use std::io::Write;
use std::process::ExitCode;

fn main() -> ExitCode {
    match commands::run(args::Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // A reader such as `head` has seen enough.
        Err(Failure::Output(cause)) if cause.kind() == std::io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            tell(format_args!("error: {failure}"));
            ExitCode::FAILURE
        }
    }
}

/// Writes one line to standard error. A closed one is no reason to stop.
fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{}", text::printable(&message.to_string()));
}
