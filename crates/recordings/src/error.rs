//! What can be wrong with an input file.

use hereabouts_core::LensError;
use std::path::{Path, PathBuf};

/// A file that cannot be used, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", .path.display())]
pub struct ReadError {
    /// The file or folder at fault.
    pub path: PathBuf,
    /// The cause.
    pub problem: Problem,
}

/// The cause of a [`ReadError`]. Lines count from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message is the variant's description.
pub enum Problem {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("{0}")]
    Syntax(String),
    #[error("{0}")]
    Lens(#[from] LensError),
    #[error("this is not a run: it holds no frames.csv, bag, data set or images, and no two folders of images")]
    NotARun,
    #[error("it has no camera: no topic holds Image or CompressedImage messages{0}")]
    NoCamera(String),
    #[error("it has several {what}: {candidates}; choose one with `--{option}`")]
    Choice { what: &'static str, candidates: String, option: &'static str },
    #[error("{0}")]
    Limit(String),
    #[error("{0}")]
    Units(String),
    #[error("it lists no frames")]
    NoFrames,
    #[error("the column `{column}` is missing; the header has {header}")]
    MissingColumn { column: &'static str, header: String },
    #[error("the column `{0}` appears twice")]
    RepeatedColumn(&'static str),
    #[error("line {line} has {actual} cells, but the header has {expected}")]
    RowLength { line: u64, actual: usize, expected: usize },
    #[error("line {line}: `{column}` is empty")]
    EmptyCell { line: u64, column: &'static str },
    #[error("line {line}: `{column}` is {value:?}, which is not a finite number")]
    NotANumber { line: u64, column: &'static str, value: String },
    #[error(
        "line {line}: `{column}` is {value:?}, but other numbers have decimal commas; use one mark, and none for thousands"
    )]
    MixedDecimals { line: u64, column: &'static str, value: String },
    #[error(
        "the rooms {0:?} and {1:?} differ only in letter case or a full stop; spell them alike, or more differently"
    )]
    RoomSpellings(String, String),
    #[error("`{key}` {fault}")]
    Value { key: String, fault: String },
}

impl Problem {
    pub(crate) fn too_many_frames() -> Self {
        Self::Limit(format!("it has more than {} frames, which is the limit", crate::MAX_FRAMES))
    }

    pub(crate) fn value(key: &str, fault: impl Into<String>) -> Self {
        Self::Value { key: key.into(), fault: fault.into() }
    }
}

/// Runs `read`, and blames `path` for its failure.
pub(crate) fn reading<T>(path: &Path, read: impl FnOnce() -> Result<T, Problem>) -> Result<T, ReadError> {
    read().map_err(|problem| ReadError { path: path.into(), problem })
}
