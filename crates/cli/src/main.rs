//! The hereabouts command: arguments in, text out.

mod answers;
mod args;
mod commands;
mod console;
mod failure;
mod progress;
mod reproduce;
mod ros;
mod settings;
mod simulate;
mod text;

use clap::Parser;
use failure::Failure;
use std::io::Write;
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut words = Vec::from_iter(std::env::args_os());
    let first = words
        .iter()
        .position(|word| word == ros::ROS_ARGS)
        .filter(|&first| words[..first].iter().any(|word| word == "ros"));
    let ros_args =
        Vec::from_iter(words.drain(first.unwrap_or(words.len())..).map(|word| word.to_string_lossy().into_owned()));
    match commands::run(args::Cli::parse_from(words), &ros_args) {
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
