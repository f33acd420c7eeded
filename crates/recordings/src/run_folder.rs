//! Opens what a user names as a run: a run folder, a 7-Scenes folder, a folder of images, or single images.

use crate::decode::has_image_extension;
use crate::error::reading;
use crate::{ImageFiles, Problem, ReadError, frames_table, seven_scenes};
use crate::{read_floor_plan, read_lens, read_mount, read_outlines};
use hereabouts_core::{Frame, PoseKind, Run};
use std::path::{Path, PathBuf};

pub(crate) const TABLE: &str = "frames.csv";
pub(crate) const CAMERA: &str = "camera.yaml";
pub(crate) const MOUNT: &str = "mount.yaml";
pub(crate) const ROOMS: &str = "rooms.yaml";
pub(crate) const FLOOR_PLAN: &str = "floor.yaml";

/// The names of the files in a run folder that describe the run.
pub const RUN_FILES: [&str; 5] = [TABLE, CAMERA, MOUNT, ROOMS, FLOOR_PLAN];

/// Files that take the place of a run's own.
#[derive(Clone, Debug, Default)]
pub struct Sidecars {
    /// In place of `camera.yaml`.
    pub camera: Option<PathBuf>,
    /// In place of `mount.yaml`.
    pub mount: Option<PathBuf>,
    /// In place of `rooms.yaml`.
    pub rooms: Option<PathBuf>,
    /// In place of `floor.yaml`.
    pub floor_plan: Option<PathBuf>,
}

impl Sidecars {
    /// The files that are named.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.camera, &self.mount, &self.rooms, &self.floor_plan].into_iter().flatten()
    }
}

/// Whether a path is of a kind that [`open_run`] takes.
pub fn is_run(path: &Path) -> bool {
    path.is_dir() || is_table(path) || has_image_extension(path)
}

fn is_table(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
}

/// Opens each path. Image files that follow one another make one run.
pub fn open_runs(paths: &[impl AsRef<Path>], sidecars: &Sidecars) -> Result<Vec<Run>, ReadError> {
    let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
    let is_image = |path: &Path| !path.is_dir() && has_image_extension(path);
    let groups = paths.chunk_by(|a, b| is_image(a) && is_image(b));
    groups
        .map(|group| if is_image(group[0]) { open_images(group, sidecars) } else { open_run(group[0], sidecars) })
        .collect()
}

/// Opens a folder, a frames table or one image. Images are not read until they are asked for.
pub fn open_run(path: impl AsRef<Path>, sidecars: &Sidecars) -> Result<Run, ReadError> {
    let path = path.as_ref();
    let own_table = path.join(TABLE);
    let (run, folder) = match reading(path, || Ok(path.metadata()?.is_dir()))? {
        true if own_table.exists() => (open_table(&own_table)?, path),
        true => (open_listing(path)?, path),
        false if is_table(path) => (open_table(path)?, path.parent().unwrap_or(path)),
        false if has_image_extension(path) => return open_images(&[path], sidecars),
        false => {
            return reading(path, || Err(Problem::Syntax("this is not a run folder, a .csv table or an image".into())));
        }
    };
    with_sidecars(run, Some(folder), sidecars)
}

fn open_table(table: &Path) -> Result<Run, ReadError> {
    let frames = reading(table, || frames_table::parse(&std::fs::read_to_string(table)?))?;
    let folder = table.with_file_name("");
    // Tables written on Windows have backslashes, and Windows takes either kind.
    let images = ImageFiles(frames.iter().map(|frame| folder.join(frame.image.replace('\\', "/"))).collect());
    Ok(Run::new(table.display().to_string(), frames, images))
}

fn open_images(paths: &[&Path], sidecars: &Sidecars) -> Result<Run, ReadError> {
    for path in paths {
        reading(path, || Ok(path.metadata()?))?;
    }
    let frames = paths.iter().map(|path| Frame { image: path.display().to_string(), ..Frame::default() }).collect();
    let images = ImageFiles(paths.iter().map(PathBuf::from).collect());
    with_sidecars(Run::new(paths[0].display().to_string(), frames, images), None, sidecars)
}

/// A folder without a table: its 7-Scenes frames if it has any, else all its images, by name.
fn open_listing(folder: &Path) -> Result<Run, ReadError> {
    let mut paths: Vec<PathBuf> =
        reading(folder, || Ok(folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?))?;
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    paths.retain(|path| has_image_extension(path) && !name(path).starts_with('.'));
    paths.sort();
    let hand_held = paths.iter().any(|path| seven_scenes::pose_path(path).is_some());
    paths.retain(|path| !hand_held || seven_scenes::pose_path(path).is_some());
    if paths.is_empty() {
        return reading(folder, || Err(Problem::NotARun));
    }
    let frames = paths.iter().map(|path| {
        let pose_path = seven_scenes::pose_path(path).filter(|path| path.exists());
        let map_from_base = pose_path.map(|path| seven_scenes::read_pose(&path)).transpose()?;
        Ok(Frame { image: name(path), map_from_base, ..Frame::default() })
    });
    let mut run = Run::new(folder.display().to_string(), frames.collect::<Result<_, _>>()?, ImageFiles(paths));
    if hand_held {
        run.pose_kind = PoseKind::Camera;
    }
    Ok(run)
}

fn with_sidecars(mut run: Run, folder: Option<&Path>, sidecars: &Sidecars) -> Result<Run, ReadError> {
    let choose = |given: &Option<PathBuf>, own: &str| {
        given.clone().or_else(|| Some(folder?.join(own)).filter(|path| path.exists()))
    };
    if let Some(path) = choose(&sidecars.camera, CAMERA) {
        (run.calibration.lens, run.lens_source) = (read_lens(&path)?, path.display().to_string());
    }
    if let Some(path) = choose(&sidecars.mount, MOUNT) {
        if run.pose_kind == PoseKind::Camera {
            return reading(&path, || {
                Err(Problem::Syntax("a mount does not apply: the run's poses are the camera's own".into()))
            });
        }
        run.calibration.mount = Some(read_mount(&path)?);
    }
    run.outlines = choose(&sidecars.rooms, ROOMS).map_or(Ok(Vec::new()), |path| read_outlines(&path))?;
    run.floor_plan = choose(&sidecars.floor_plan, FLOOR_PLAN).map(|path| read_floor_plan(&path)).transpose()?;
    Ok(run)
}
