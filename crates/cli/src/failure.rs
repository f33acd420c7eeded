//! Why a command fails.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Library(#[from] hereabouts::Error),
    #[error(transparent)]
    Read(#[from] hereabouts::ReadError),
    #[error("cannot write to standard output: {0}")]
    Output(#[from] std::io::Error),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("{}: this file is an input, so it will not be overwritten; choose another name", .0.display())]
    OutputIsInput(PathBuf),
}
