//! What a user may say of a run that it does not say itself.

use crate::datasets::tum;
use crate::error::reading;
use crate::{Problem, ReadError, read_floor_plan, read_lens, read_mount, read_outlines};
use hereabouts_core::{Calibration, PoseKind, Run};
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

pub(crate) const TABLE: &str = "frames.csv";
pub(crate) const CAMERA: &str = "camera.yaml";
pub(crate) const MOUNT: &str = "mount.yaml";
pub(crate) const ROOMS: &str = "rooms.yaml";
pub(crate) const FLOOR_PLAN: &str = "floor.yaml";
/// The names of the files in a run folder that describe the run.
pub const RUN_FILES: [&str; 5] = [TABLE, CAMERA, MOUNT, ROOMS, FLOOR_PLAN];

/// Files that take the place of a run's own, and choices among what a bag holds. None is needed as a rule.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunOptions {
    /// In place of `camera.yaml`, or of a bag's `CameraInfo`.
    pub camera: Option<PathBuf>,
    /// In place of `mount.yaml`, or of a bag's transforms from the base to the camera.
    pub mount: Option<PathBuf>,
    /// In place of `rooms.yaml`.
    pub rooms: Option<PathBuf>,
    /// In place of `floor.yaml`, or of a bag's `/map`.
    pub floor_plan: Option<PathBuf>,
    /// A TUM trajectory, in place of the run's own poses.
    pub trajectory: Option<PathBuf>,
    /// Seconds that are added to an image's stamp to find its pose. Without it, they are estimated.
    #[serde(rename = "time_offset")]
    pub time_offset_s: Option<f64>,
    /// A bag's topic of images.
    pub image_topic: Option<String>,
    /// A bag's topic of poses, in place of its transforms.
    pub pose_topic: Option<String>,
    /// The frame that poses are given in.
    pub map_frame: Option<String>,
    /// The frame that they are given for.
    pub base_frame: Option<String>,
}

impl RunOptions {
    /// The files that are named.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.camera, &self.mount, &self.rooms, &self.floor_plan, &self.trajectory].into_iter().flatten()
    }

    /// The lens and the mount that are named.
    pub fn calibration(&self) -> Result<Calibration, ReadError> {
        let lens = self.camera.as_deref().map(read_lens).transpose()?.flatten();
        Ok(Calibration { lens, mount: self.mount.as_deref().map(read_mount).transpose()? })
    }

    /// Gives the run the named files, or else those of its own folder.
    pub(crate) fn apply(&self, mut run: Run, folder: Option<&Path>) -> Result<Run, ReadError> {
        let choose = |given: &Option<PathBuf>, own: &str| {
            given.clone().or_else(|| Some(folder?.join(own)).filter(|path| path.exists()))
        };
        self.trajectory.iter().try_for_each(|path| tum::attach(&mut run, path))?;
        if let Some(path) = choose(&self.camera, CAMERA) {
            (run.calibration.lens, run.lens_source) = (read_lens(&path)?, path.display().to_string());
        }
        if let Some(path) = choose(&self.mount, MOUNT) {
            if run.pose_kind == PoseKind::Camera {
                return reading(&path, || {
                    Err(Problem::Syntax("a mount does not apply: the run's poses are the camera's own".into()))
                });
            }
            run.calibration.mount = Some(read_mount(&path)?);
        }
        run.outlines = choose(&self.rooms, ROOMS).map_or(Ok(Vec::new()), |path| read_outlines(&path))?;
        // macOS writes an accent as a letter of its own, which must not make a second room.
        let labels = run.frames.iter_mut().flat_map(|frame| &mut frame.room);
        for room in labels.chain(run.outlines.iter_mut().map(|outline| &mut outline.room)) {
            *room = room.nfc().collect();
        }
        if let Some(path) = choose(&self.floor_plan, FLOOR_PLAN) {
            run.floor_plan = Some(read_floor_plan(&path)?);
        }
        match self.time_offset_s {
            Some(_) if run.trajectory.is_none() => reading(Path::new(&run.name), || {
                Err(Problem::Syntax("a time offset does not apply: each of its images comes with its own pose".into()))
            }),
            Some(offset_s) => Ok(run.retimed(offset_s)),
            None => Ok(run),
        }
    }
}
