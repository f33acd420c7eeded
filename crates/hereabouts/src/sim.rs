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

use crate::{Error, read_lens, read_mount, read_outlines};
use hereabouts_core::{Frame, Progress, Size};
use hereabouts_recordings::{write_frames, write_run};
pub use hereabouts_sim::*;
use std::path::{Path, PathBuf};

/// A drive as a user describes one, by names and files. [`simulate`] takes the parts themselves.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Simulation {
    /// `kitchen`, `flat`, `building`, or a glTF file.
    pub world: PathBuf,
    /// Sets the world, and the route unless that has its own seed.
    pub seed: u64,
    /// How many rooms a `building` has.
    pub room_count: usize,
    /// Outlines to label the frames with, in place of the world's own.
    pub rooms: Option<PathBuf>,
    /// The time of day.
    pub light: Light,
    /// Whether the furniture is shifted and turned.
    pub moved: bool,
    /// Where the robot goes.
    pub drive: Drive,
    /// A seed for another route through the same world.
    pub route: Option<u64>,
    /// How many frames. `None` lets the drive decide.
    pub frames: Option<usize>,
    /// Frames a second.
    pub rate: f64,
    /// How the robot's body moves.
    pub gait: Gait,
    /// Which poses it records.
    pub poses: PoseSource,
    /// The images' size.
    pub size: Size,
    /// The angle of view from left to right, in degrees.
    pub fov: f64,
    /// The camera's height in metres.
    pub height: f64,
    /// How far it looks down, in degrees.
    pub pitch: f64,
    /// The deviation of the images' noise, in grey levels.
    pub noise: f64,
    /// A ROS calibration, in place of `size` and `fov`.
    pub camera: Option<PathBuf>,
    /// A mount, in place of `height` and `pitch`.
    pub mount: Option<PathBuf>,
}

impl Default for Simulation {
    fn default() -> Self {
        let DriveOptions { drive, frames, rate_hz: rate, seed, gait, poses, noise } = DriveOptions::default();
        let RobotCamera { size, fov_degrees: fov, height_m: height, pitch_degrees: pitch } = RobotCamera::default();
        let (world, room_count) = ("flat".into(), World::BUILDING_ROOMS);
        let (rooms, light, moved, route, camera, mount) = Default::default();
        Self {
            world,
            seed,
            room_count,
            rooms,
            light,
            moved,
            drive,
            route,
            frames,
            rate,
            gait,
            poses,
            size,
            fov,
            height,
            pitch,
            noise,
            camera,
            mount,
        }
    }
}

impl Simulation {
    /// Builds the world and plans the drive.
    pub fn drive(&self) -> Result<Simulated, Error> {
        let Self { drive, frames, gait, poses, noise, size, .. } = *self;
        let simple = RobotCamera { size, fov_degrees: self.fov, height_m: self.height, pitch_degrees: self.pitch };
        let mut camera = simple.camera()?;
        if let Some(path) = &self.camera {
            camera.lens = read_lens(path)?.ok_or_else(|| Error::NoLens(path.clone()))?;
        }
        if let Some(path) = &self.mount {
            camera.mount = read_mount(path)?;
        }
        let seed = self.route.unwrap_or(self.seed);
        let options = DriveOptions { drive, frames, rate_hz: self.rate, seed, gait, poses, noise };
        Ok(simulate(&Scene::new(self.world()?, self.light), &camera, &options)?)
    }

    fn world(&self) -> Result<World, Error> {
        let mut world = match self.world.to_str() {
            Some("kitchen") => World::kitchen(self.seed),
            Some("flat") => World::flat(self.seed),
            Some("building") => World::building(self.room_count, self.seed)?,
            _ if !self.world.exists() => return Err(Error::UnknownWorld(self.world.clone())),
            _ => World::from_gltf(&self.world, self.seed)?,
        };
        if let Some(path) = &self.rooms {
            world = world.with_outlines(read_outlines(path)?);
        }
        Ok(if self.moved { world.with_furniture_moved() } else { world })
    }
}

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
