//! Keeps the state of long training in a folder.

use crate::{map_file, write_atomically};
use hereabouts_core::{Arrays, Checkpoints, TeachError};
use std::fs::{self, File};
use std::path::PathBuf;

const EXTENSION: &str = "checkpoint";

/// A file for each state, in a folder that is made when the first is saved.
#[derive(Clone, Debug)]
pub struct CheckpointFolder(pub PathBuf);

impl CheckpointFolder {
    /// Removes the states, and the folder if that leaves it empty.
    pub fn clear(&self) {
        let paths = self.0.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        // What cannot be removed does no harm where it is.
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION)) {
            let _ = fs::remove_file(path);
        }
        let _ = fs::remove_dir(&self.0);
    }

    fn path(&self, key: u64) -> PathBuf {
        self.0.join(format!("{key:016x}.{EXTENSION}"))
    }
}

impl Checkpoints for CheckpointFolder {
    fn load(&self, key: u64) -> Option<Arrays> {
        Some(map_file::read(File::open(self.path(key)).ok()?).ok()?.1)
    }

    fn save(&self, key: u64, state: &dyn Fn() -> Arrays) -> Result<(), TeachError> {
        fs::create_dir_all(&self.0)
            .map_err(|cause| TeachError::Checkpoint(format!("{}: {cause}", self.0.display())))?;
        write_atomically(&self.path(key), |out| map_file::write(out, String::new(), &state()))
            .map_err(|error| TeachError::Checkpoint(error.to_string()))
    }
}
