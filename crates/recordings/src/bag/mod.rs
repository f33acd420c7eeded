//! ROS 1 bags and rosbag2 recordings.
//!
//! One pass notes where each image lies and keeps the poses. It needs no index and no `metadata.yaml`, so a recording
//! that was cut off is read as far as it is whole. Images are read from the files when they are asked for.

mod camera;
mod contents;
mod mcap_file;
mod motion;
mod ros1_file;
mod run;
mod sqlite_file;
mod store;
mod walk;

pub use contents::Topic;

use crate::error::reading;
use crate::listing::{name_of, visible_entries};
use crate::{Problem, ReadError, RunOptions};
use contents::Contents;
use hereabouts_core::Run;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use store::Store;

/// A recording that has been looked through.
pub struct Bag {
    path: PathBuf,
    contents: Contents,
    store: Arc<Store>,
}

impl Bag {
    /// Whether a path is a bag's file, or a folder that holds some.
    pub fn is_at(path: &Path) -> bool {
        files_of(path).is_ok_and(|files| !files.is_empty())
    }

    /// Looks through a bag's file, or through all those in a folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let (path, mut contents, mut store) = (path.as_ref(), Contents::default(), Store::default());
        let (files, mut first_failure) = (files_of(path)?, None);
        for file in &files {
            if let Err(problem) = store.add(file, &mut contents) {
                contents.warnings.push(format!("{}: {problem}; it is left out", name_of(file)));
                first_failure.get_or_insert(ReadError { path: file.clone(), problem });
            }
        }
        match first_failure {
            Some(failure) if store.is_empty() || matches!(failure.problem, Problem::Limit(_)) => Err(failure),
            _ if files.is_empty() => reading(path, || Err(Problem::Syntax("this is not a bag".into()))),
            _ => Ok(Self { path: path.into(), contents: contents.finished(), store: Arc::new(store) }),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Its topics, by name.
    pub fn topics(&self) -> Vec<Topic> {
        let mut topics = Vec::from_iter(self.contents.streams.iter().map(contents::Stream::summary));
        topics.sort_by(|a, b| a.name.cmp(&b.name));
        topics
    }

    /// What was cut off, damaged or dropped.
    pub fn warnings(&self) -> &[String] {
        &self.contents.warnings
    }

    /// One camera's frames, with their poses where the bag has any.
    pub(crate) fn frames(&self, options: &RunOptions) -> Result<Run, ReadError> {
        reading(&self.path, || run::assemble(self, options))
    }
}

/// Playing a compressed file leaves an unpacked copy beside it, which must not count twice.
fn files_of(path: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let is_bag = |path: &Path| {
        let name = name_of(path).to_ascii_lowercase();
        let name = [".zstd", ".zst", ".active"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
        [".mcap", ".db3", ".bag"].iter().any(|ending| name.ends_with(ending)) && !path.is_dir()
    };
    let files = Vec::from_iter(
        if path.is_dir() { visible_entries(path)? } else { vec![path.into()] }.into_iter().filter(|path| is_bag(path)),
    );
    Ok(files.iter().filter(|file| !files.contains(&file.with_added_extension("zstd"))).cloned().collect())
}
