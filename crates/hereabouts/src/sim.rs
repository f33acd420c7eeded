//! The simulator: worlds, a robot that drives through them, and the runs that it records.
//!
//! ```
//! use hereabouts::sim::{Drive, DriveOptions, Light, RobotCamera, Scene, World, simulate};
//!
//! let scene = Scene::new(World::kitchen(0), Light::Day);
//! let options = DriveOptions { drive: Drive::Explore, frames: Some(150_000), ..DriveOptions::default() };
//! let run = simulate(&scene, &RobotCamera::default().camera()?, &options)?.run;
//! assert_eq!(run.frames.len(), 150_000); // Each is rendered when `teach` reads it.
//! # Ok::<(), hereabouts::Error>(())
//! ```

use crate::Error;
use hereabouts_core::{Frame, Progress};
use hereabouts_recordings::{write_frames, write_run};
pub use hereabouts_sim::*;
use std::path::Path;

/// Writes a drive into a new or empty folder. If its recorded poses are not the true ones, those go in `exact.csv`.
pub fn write_drive(drive: &Simulated, folder: impl AsRef<Path>, progress: &dyn Progress) -> Result<(), Error> {
    let folder = folder.as_ref();
    let exact = drive
        .run
        .frames
        .iter()
        .zip(&drive.truth)
        .map(|(frame, &pose)| Frame { map_from_base: Some(pose), ..frame.clone() });
    let exact: Vec<Frame> = exact.collect();
    write_run(&drive.run, folder, progress)
        .and_then(|()| if exact == drive.run.frames { Ok(()) } else { write_frames(&exact, &folder.join("exact.csv")) })
        .map_err(|cause| Error::Write { path: folder.into(), cause })
}
