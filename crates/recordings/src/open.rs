//! Opens whatever a user names as a run. Images are not read until they are asked for.

use crate::datasets::{colmap, named_poses, room_folders, seven_scenes, tum};
use crate::decode::has_image_extension;
use crate::error::reading;
use crate::listing::{images_in, name_of};
use crate::options::TABLE;
use crate::{Bag, ImageFiles, Problem, ReadError, RunOptions, Video, frames_table};
use hereabouts_core::{Frame, Run};
use std::path::{Path, PathBuf};

/// Whether a path is of a kind that [`open_run`] takes.
pub fn is_run(path: &Path) -> bool {
    path.is_dir() || is_table(path) || has_image_extension(path) || Bag::is_at(path) || Video::is_at(path)
}

/// Whether [`open_run`] would take a path for a bag.
pub fn is_bag(path: &Path) -> bool {
    !path.join(TABLE).exists() && Bag::is_at(path)
}

fn is_table(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
}

/// Opens each path. Image files that follow one another make one run.
pub fn open_runs(paths: &[impl AsRef<Path>], options: &RunOptions) -> Result<Vec<Run>, ReadError> {
    let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
    let is_image = |path: &Path| !path.is_dir() && has_image_extension(path);
    let groups = paths.chunk_by(|a, b| is_image(a) && is_image(b));
    groups
        .map(|group| if is_image(group[0]) { open_images(group, options) } else { open_run(group[0], options) })
        .collect()
}

/// Opens a run folder, a table, a bag, a data set, a video, a folder of images or of rooms, or one image.
pub fn open_run(path: impl AsRef<Path>, options: &RunOptions) -> Result<Run, ReadError> {
    let path = path.as_ref();
    if Video::is_at(path) {
        return options.apply(Video::run(path)?, None);
    }
    let (run, folder) = match reading(path, || Ok(path.metadata()?.is_dir()))? {
        _ if is_bag(path) => return Bag::open(path)?.run(options),
        true => (open_folder(path, options)?, path),
        false if is_table(path) => (open_table(path)?, path.parent().unwrap_or(path)),
        false if has_image_extension(path) => return open_images(&[path], options),
        false => {
            return reading(path, || {
                Err(Problem::Syntax("this is not a run folder, a .csv table, a bag, a video or an image".into()))
            });
        }
    };
    options.apply(run, Some(folder))
}

impl Bag {
    /// One camera's frames, with their poses where the bag has any.
    pub fn run(&self, options: &RunOptions) -> Result<Run, ReadError> {
        options.apply(self.frames(options)?, Some(self.path()).filter(|path| path.is_dir()))
    }
}

fn open_folder(folder: &Path, options: &RunOptions) -> Result<Run, ReadError> {
    if folder.join(TABLE).exists() {
        return open_table(&folder.join(TABLE));
    }
    for layout in [seven_scenes::open, colmap::open, named_poses::open] {
        if let Some(run) = layout(folder)? {
            return Ok(run);
        }
    }
    let mut run = tum::open(folder)?.map_or_else(|| open_pictures(folder), Ok)?;
    if options.trajectory.is_none()
        && let Some(trajectory) = tum::trajectory_in(folder)?
    {
        tum::attach(&mut run, &trajectory)?;
    }
    Ok(run)
}

/// The folder's rooms; or else its own images, or those in its `images` or `rgb`.
fn open_pictures(folder: &Path) -> Result<Run, ReadError> {
    let inner = ["images", "rgb"].map(|name| folder.join(name)).into_iter().find(|inner| inner.is_dir());
    let own = images_in(folder)?;
    let paths =
        inner.map(|inner| images_in(&inner)).transpose()?.filter(|inner| inner.len() > own.len()).unwrap_or(own);
    let rooms = if paths.first().is_some_and(|path| path.parent() != Some(folder)) {
        None
    } else {
        room_folders::open(folder)?
    };
    match rooms.filter(|rooms| rooms.frames.len() > paths.len()) {
        Some(rooms) => Ok(rooms),
        None if paths.is_empty() => reading(folder, || Err(Problem::NotARun)),
        None => {
            let frames = paths.iter().map(|path| Frame { image: name_of(path), ..Frame::default() }).collect();
            Ok(Run::new(folder.display().to_string(), frames, ImageFiles(paths)))
        }
    }
}

fn open_table(table: &Path) -> Result<Run, ReadError> {
    let frames = reading(table, || frames_table::parse(&std::fs::read_to_string(table)?))?;
    let folder = table.with_file_name("");
    // Tables written on Windows have backslashes, and Windows takes either kind.
    let images = ImageFiles(frames.iter().map(|frame| folder.join(frame.image.replace('\\', "/"))).collect());
    Ok(Run::new(table.display().to_string(), frames, images))
}

fn open_images(paths: &[&Path], options: &RunOptions) -> Result<Run, ReadError> {
    for path in paths {
        reading(path, || Ok(path.metadata()?))?;
    }
    let frames = paths.iter().map(|path| Frame { image: path.display().to_string(), ..Frame::default() }).collect();
    let images = ImageFiles(paths.iter().map(PathBuf::from).collect());
    options.apply(Run::new(paths[0].display().to_string(), frames, images), None)
}
