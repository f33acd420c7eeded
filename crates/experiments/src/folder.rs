//! The folder that an experiment works in.

use crate::ExperimentError;
use hereabouts::sim::{Simulated, write_drive};
use hereabouts::{Error, Progress, Run, RunOptions, open_run};
use std::path::{Path, PathBuf};
use std::{fs, io};

pub struct Folder(pub PathBuf);

impl Folder {
    /// Makes the folder ready, unless it is someone else's. A marker file lets the same experiment use it again.
    pub fn claim(folder: &Path, name: &'static str) -> Result<Self, ExperimentError> {
        let marker = folder.join(format!(".hereabouts-{name}"));
        let used = writing(folder, fs::create_dir_all(folder).and_then(|()| folder.read_dir()))?.next().is_some();
        if used && !marker.exists() {
            return Err(ExperimentError::FolderInUse { folder: folder.into(), name });
        }
        writing(folder, fs::write(marker, "Hereabouts made this folder, and may replace what is in it.\n"))?;
        Ok(Self(folder.into()))
    }

    /// Removes a folder within this one, if it is there.
    pub fn remove(&self, name: &str) -> Result<(), Error> {
        let path = self.0.join(name);
        if path.exists() { writing(&path, fs::remove_dir_all(&path)) } else { Ok(()) }
    }

    /// The run of this name, which is driven and written first unless an earlier time finished that.
    pub fn run(
        &self,
        name: &str,
        drive: impl FnOnce() -> Result<Simulated, Error>,
        progress: &dyn Progress,
    ) -> Result<Run, Error> {
        let (path, unfinished) = (self.0.join(name), format!("{name}.part"));
        if !path.exists() {
            self.remove(&unfinished)?;
            write_drive(&drive()?, self.0.join(&unfinished), progress)?;
            writing(&path, fs::rename(self.0.join(unfinished), &path))?;
        }
        Ok(open_run(path, &RunOptions::default())?)
    }

    /// The bytes of this name, which are made and written first unless they are there.
    pub fn cached(
        &self,
        name: &str,
        make: impl FnOnce() -> Result<Vec<u8>, ExperimentError>,
    ) -> Result<Vec<u8>, ExperimentError> {
        let path = self.0.join(name);
        fs::read(&path).or_else(|_| {
            let bytes = make()?;
            hereabouts::write_atomically(&path, |out| out.write_all(&bytes))?;
            Ok(bytes)
        })
    }
}

pub fn writing<T>(path: &Path, outcome: io::Result<T>) -> Result<T, Error> {
    outcome.map_err(|cause| Error::Write { path: path.into(), cause })
}
