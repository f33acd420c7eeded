//! What a folder holds, in the order in which people number things.

use crate::ReadError;
use crate::decode::has_image_extension;
use crate::error::reading;
use std::path::{Path, PathBuf};

/// Folders that file managers and network drives fill with thumbnails and copies.
const CLUTTER: [&str; 2] = ["__MACOSX", "@eaDir"];

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Sorted so that `9.jpg` comes before `10.jpg`.
pub fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let mut paths: Vec<PathBuf> =
        reading(folder, || Ok(folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?))?;
    paths.retain(|path| !name_of(path).starts_with('.') && !CLUTTER.contains(&name_of(path).as_str()));
    paths.sort_by_cached_key(|path| (numbered(&name_of(path)), path.clone()));
    Ok(paths)
}

pub fn images_in(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
    Ok(visible_entries(folder)?.into_iter().filter(|path| has_image_extension(path) && !path.is_dir()).collect())
}

/// The name with each whole number padded to one width. Digits after a point are a fraction, and sort as they are.
pub fn numbered(name: &str) -> Vec<u8> {
    let mut key = Vec::new();
    for part in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if part[0].is_ascii_digit() && !matches!(key[..], [.., b'0'..=b'9', b'.']) {
            key.extend(std::iter::repeat_n(b'0', 24usize.saturating_sub(part.len())));
        }
        key.extend(part);
    }
    key
}
