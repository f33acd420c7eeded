//! Why an experiment stops.

use std::path::PathBuf;

/// A failure of the demo or of a paper's protocol.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)] // Each message is the variant's description.
pub enum ExperimentError {
    #[error(transparent)]
    Library(hereabouts::Error),
    #[error("{}: the folder holds other things than an earlier {name}; choose a new one", .folder.display())]
    FolderInUse { folder: PathBuf, name: &'static str },
    #[error("{0}")]
    Data(String),
}

impl<Cause: Into<hereabouts::Error>> From<Cause> for ExperimentError {
    fn from(cause: Cause) -> Self {
        Self::Library(cause.into())
    }
}
