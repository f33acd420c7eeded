//! Why a command fails.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Library(#[from] hereabouts::Error),
    #[error(transparent)]
    Read(#[from] hereabouts::ReadError),
    #[error(transparent)]
    Experiment(#[from] hereabouts_experiments::ExperimentError),
    #[error("{}: the map and the report cannot be the same file", .0.display())]
    SameOutput(PathBuf),
    #[error("{}: {detail}, which does not fit the camera; give this camera's own calibration", .input.display())]
    StreamSize { input: PathBuf, detail: String },
    #[error(transparent)]
    Node(#[from] hereabouts_ros::NodeError),
    #[error("cannot catch Ctrl-C: {0}")]
    Signals(#[from] ctrlc::Error),
    #[error("{}: it exists, and will not be overwritten; choose another folder", .0.display())]
    Exists(PathBuf),
    #[error("--{0} does not apply with --extend: the map keeps its own method")]
    SettingWithExtend(&'static str),
    #[error("cannot write to standard output: {0}")]
    Output(#[from] std::io::Error),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("{}: this file is an input, so it will not be overwritten; choose another name", .0.display())]
    OutputIsInput(PathBuf),
}
