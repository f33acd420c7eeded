//! Writes a file so that it holds either its old contents or all of the new.

use crate::Error;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use tempfile::NamedTempFile;

/// Writes to a temporary file beside `path`, then renames it. A link is followed; a device or pipe is written directly.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let fill = |file: &File| {
        let mut buffered = BufWriter::new(file);
        write(&mut buffered)?;
        buffered.flush()
    };
    blaming(path, || {
        if is_stream(path)? {
            return fill(&File::create(path)?);
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let temporary = temporary_beside(&target)?;
        fill(temporary.as_file())?;
        if let Ok(old) = target.metadata() {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        temporary.as_file().sync_all()?;
        temporary.persist(target)?;
        Ok(())
    })
}

/// Fails now if [`write_atomically`] would fail for want of a folder or a permission, before long work is wasted.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    blaming(path, || if is_stream(path)? { Ok(()) } else { temporary_beside(path).map(drop) })
}

fn blaming(path: &Path, work: impl FnOnce() -> io::Result<()>) -> Result<(), Error> {
    work().map_err(|cause| Error::Write { path: path.into(), cause })
}

fn is_stream(path: &Path) -> io::Result<bool> {
    if path.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { Ok(path.exists() && !path.is_file()) }
}

fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    // Created as any new file is, so that it gets the usual permissions and not a temporary file's private ones.
    tempfile::Builder::new().prefix(".hereabouts-").make_in(path.with_file_name(""), |path| File::create_new(path))
}
