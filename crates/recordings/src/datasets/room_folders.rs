//! A folder with a folder of pictures for each room.

use crate::error::reading;
use crate::frames_table::check_room_spellings;
use crate::listing::{images_in, name_of, visible_entries};
use crate::{ImageFiles, ReadError};
use hereabouts_core::{Frame, Run};
use std::path::{Path, PathBuf};

/// How far below a room's folder pictures are sought. It also ends a loop of links.
const MAX_DEPTH: usize = 3;

/// `None` unless two or more of its folders hold pictures. Files beside those folders are ignored.
pub fn open(folder: &Path) -> Result<Option<Run>, ReadError> {
    let (mut frames, mut paths, mut rooms) = (Vec::new(), Vec::new(), 0);
    for room in visible_entries(folder)?.into_iter().filter(|path| path.is_dir()) {
        let pictures = pictures_under(&room, MAX_DEPTH)?;
        rooms += usize::from(!pictures.is_empty());
        frames.extend(pictures.iter().map(|path| Frame {
            image: path.strip_prefix(folder).unwrap_or(path).display().to_string(),
            room: Some(name_of(&room)),
            ..Frame::default()
        }));
        paths.extend(pictures);
    }
    reading(folder, || check_room_spellings(&frames))?;
    Ok((rooms >= 2).then(|| Run::new(folder.display().to_string(), frames, ImageFiles(paths))))
}

fn pictures_under(folder: &Path, depth: usize) -> Result<Vec<PathBuf>, ReadError> {
    let mut pictures = images_in(folder)?;
    for inner in visible_entries(folder)?.iter().filter(|path| depth > 0 && path.is_dir()) {
        pictures.extend(pictures_under(inner, depth - 1)?);
    }
    Ok(pictures)
}
