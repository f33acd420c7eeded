//! A bag's files, and reading one message back from them.

use super::contents::Contents;
use super::sqlite_file::Database;
use super::walk::{Chunk, Place, Walker, ZSTD_MAGIC, unpacked};
use super::{mcap_file, ros1_file};
use crate::Problem;
use crate::listing::name_of;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use tempfile::TempPath;

const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
/// Large enough for many small messages, and small enough that skipping an image reads little of it.
const BUFFER: usize = 16 * 1024;

/// A file's number and a chunk in it, with that chunk's unpacked bytes.
type Unpacked = ((usize, Chunk), Arc<Vec<u8>>);

#[derive(Default)]
pub struct Store {
    files: Vec<BagFile>,
    /// The chunks last used, oldest first: about one for each thread.
    chunks: Mutex<Vec<Unpacked>>,
}

struct BagFile {
    path: PathBuf,
    database: Option<Database>,
    /// A file that is compressed as a whole can only be read in order, so it is unpacked to here.
    _temporary: Option<TempPath>,
}

impl Store {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Looks through one more file. Damage past its start is a warning.
    pub fn add(&mut self, given: &Path, contents: &mut Contents) -> Result<(), Problem> {
        let temporary =
            start_of(File::open(given)?)?.starts_with(&ZSTD_MAGIC).then(|| unpack_file(given)).transpose()?;
        let path = temporary.as_deref().unwrap_or(given).to_owned();
        let (start, size, before) = (start_of(File::open(&path)?)?, path.metadata()?.len(), contents.messages());
        let (mut database, file) = (None, self.files.len());
        let mut walker = Walker::new(BufReader::with_capacity(BUFFER, File::open(&path)?), size, file, None);
        let outcome = match &start {
            start if start.starts_with(mcap::MAGIC) => mcap_file::scan(&mut walker, contents),
            start if start.starts_with(ros1_file::MAGIC) => ros1_file::scan(&mut walker, contents),
            start if start.starts_with(SQLITE_MAGIC) => database.insert(Database::open(&path)?).scan(file, contents),
            _ => return Err(not_a_bag()),
        };
        match outcome {
            Err(limit @ Problem::Limit(_)) => return Err(limit),
            Err(damage) => {
                let (name, whole) = (name_of(given), contents.messages() - before);
                contents.warnings.push(format!(
                    "{name} is cut off or damaged ({damage}); the {whole} whole messages before that are used"
                ));
            }
            Ok(()) => {}
        }
        self.files.push(BagFile { path, database, _temporary: temporary });
        Ok(())
    }

    /// Calls `take` with a message's bytes.
    pub fn read<T>(&self, place: Place, take: impl FnOnce(&[u8]) -> T) -> Result<T, Problem> {
        let file = &self.files[place.file];
        let read = |offset: u64, length: u64| {
            let (mut source, mut bytes) = (File::open(&file.path)?, Vec::with_capacity(length as usize));
            source.seek(SeekFrom::Start(offset))?;
            source.take(length).read_to_end(&mut bytes).map(|_| bytes)
        };
        let (bytes, start) = match (&file.database, place.chunk) {
            (Some(database), _) => (Arc::new(database.read(place.offset)?), 0),
            (None, None) => (Arc::new(read(place.offset, place.length)?), 0),
            (None, Some(chunk)) => (
                self.chunk((place.file, chunk), || Ok(chunk.unpack(&read(chunk.offset, chunk.length)?[..])?.0))?,
                place.offset,
            ),
        };
        let message = bytes
            .get(start as usize..(start + place.length) as usize)
            .ok_or_else(|| io::Error::from(io::ErrorKind::UnexpectedEof))?;
        Ok(take(&unpacked(message, usize::MAX)?))
    }

    fn chunk(
        &self,
        key: (usize, Chunk),
        unpack: impl FnOnce() -> Result<Vec<u8>, Problem>,
    ) -> Result<Arc<Vec<u8>>, Problem> {
        let held = || self.chunks.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, bytes)) = held().iter().find(|(other, _)| *other == key) {
            return Ok(bytes.clone());
        }
        let (bytes, mut held) = (Arc::new(unpack()?), held());
        if held.len() > rayon::current_num_threads() {
            held.remove(0);
        }
        held.push((key, bytes.clone()));
        Ok(bytes)
    }
}

fn not_a_bag() -> Problem {
    Problem::Syntax("it does not start as an MCAP file, an SQLite database or a ROS 1 bag does".into())
}

fn start_of(source: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    source.take(SQLITE_MAGIC.len() as u64).read_to_end(&mut start).map(|_| start)
}

/// What cannot be unpacked shows as a file that is cut off. Only a failure to write is an error.
fn unpack_file(path: &Path) -> Result<TempPath, Problem> {
    let start = start_of(zstd::Decoder::new(File::open(path)?)?).unwrap_or_default();
    if ![mcap::MAGIC, ros1_file::MAGIC, SQLITE_MAGIC].iter().any(|magic| start.starts_with(magic)) {
        return Err(not_a_bag());
    }
    let no_room = |cause| {
        Problem::Limit(format!("it cannot be unpacked into {}: {cause}; set TMPDIR", std::env::temp_dir().display()))
    };
    let mut temporary = tempfile::Builder::new().prefix("hereabouts-").tempfile().map_err(no_room)?;
    match io::copy(&mut zstd::Decoder::new(File::open(path)?)?, temporary.as_file_mut()) {
        Err(cause) if cause.raw_os_error().is_some() => Err(no_room(cause)),
        _ => Ok(temporary.into_temp_path()),
    }
}
