//! The options of `simulate`, and the drive that they describe.

use crate::failure::Failure;
use crate::settings::one_of;
use clap::{ArgGroup, Args};
use hereabouts::sim::{self, Drive, DriveOptions, Gait, Light, PoseSource, RobotCamera, Scene, Simulated, World};
use hereabouts::{Error, Size};
use std::path::PathBuf;

const DRIVES: &[(&str, Drive)] =
    &[("tour", Drive::Tour), ("survey", Drive::Survey), ("explore", Drive::Explore), ("test", Drive::Test)];
const LIGHTS: &[(&str, Light)] = &[("day", Light::Day), ("dusk", Light::Dusk), ("night", Light::Night)];
const GAITS: &[(&str, Gait)] = &[("rolling", Gait::Rolling), ("walking", Gait::Walking)];
const POSES: &[(&str, PoseSource)] = &[("exact", PoseSource::Exact), ("lidar", PoseSource::Lidar)];

#[derive(Args)]
#[command(group(ArgGroup::new("target").required(true).args(["output", "teach"])))]
pub struct Simulate {
    /// kitchen, flat, building, or a .glb or .gltf file
    #[arg(default_value = "flat")]
    world: PathBuf,
    /// The run folder to write: new or empty
    #[arg(long, short, value_name = "RUN")]
    pub output: Option<PathBuf>,
    /// Teach this map straight from the frames, and write no run
    #[arg(long, value_name = "MAP")]
    pub teach: Option<PathBuf>,
    /// Sets the world, and the route unless --route is given
    #[arg(long, default_value_t = DriveOptions::default().seed)]
    seed: u64,
    /// How many rooms the building has
    #[arg(long, value_name = "N", default_value_t = World::BUILDING_ROOMS, help_heading = "World")]
    room_count: usize,
    /// Room outlines to label the frames with, in place of the world's own
    #[arg(long, value_name = "YAML", help_heading = "World")]
    rooms: Option<PathBuf>,
    /// The time of day
    #[arg(long, value_parser = one_of(LIGHTS), default_value = default_of(LIGHTS), help_heading = "World")]
    light: Light,
    /// Shift and turn the furniture
    #[arg(long, help_heading = "World")]
    moved: bool,
    /// tour: to teach from; survey: a full turn every step; explore: at random; test: away from the survey
    #[arg(long, value_parser = one_of(DRIVES), default_value = default_of(DRIVES), help_heading = "Robot")]
    drive: Drive,
    /// A seed for another route through the same world
    #[arg(long, value_name = "SEED", help_heading = "Robot")]
    route: Option<u64>,
    /// How many frames [default: as the drive needs]
    #[arg(long, value_name = "N", help_heading = "Robot")]
    frames: Option<usize>,
    /// Frames a second; the route and the speed stay the same
    #[arg(long, value_name = "HZ", default_value_t = DriveOptions::default().rate_hz, help_heading = "Robot")]
    rate: f64,
    /// Walking rolls the camera and blurs the images
    #[arg(long, value_parser = one_of(GAITS), default_value = default_of(GAITS), help_heading = "Robot")]
    gait: Gait,
    /// Record the true poses, or ones with a lidar stack's noise
    #[arg(long, value_parser = one_of(POSES), default_value = default_of(POSES), help_heading = "Robot")]
    poses: PoseSource,
    /// The images' size
    #[arg(long, value_name = "WxH", value_parser = size, default_value_t = RobotCamera::default().size, help_heading = "Camera")]
    size: Size,
    /// The angle of view from left to right
    #[arg(long, value_name = "DEGREES", default_value_t = RobotCamera::default().fov_degrees, help_heading = "Camera")]
    fov: f64,
    /// The camera's height above the floor
    #[arg(long, value_name = "METRES", default_value_t = RobotCamera::default().height_m, help_heading = "Camera")]
    height: f64,
    /// How far the camera looks down
    #[arg(long, value_name = "DEGREES", default_value_t = RobotCamera::default().pitch_degrees, allow_negative_numbers = true, help_heading = "Camera")]
    pitch: f64,
    /// The deviation of the images' noise, in grey levels
    #[arg(long, value_name = "LEVELS", default_value_t = DriveOptions::default().noise, help_heading = "Camera")]
    noise: f64,
    /// A ROS calibration to render with, in any lens model
    #[arg(long, value_name = "YAML", conflicts_with_all = ["size", "fov"], help_heading = "Camera")]
    camera: Option<PathBuf>,
    /// A mount to render from
    #[arg(long, value_name = "YAML", conflicts_with_all = ["height", "pitch"], help_heading = "Camera")]
    mount: Option<PathBuf>,
}

impl Simulate {
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.rooms, &self.camera, &self.mount].into_iter().flatten().chain([&self.world])
    }

    pub fn drive(&self) -> Result<Simulated, Failure> {
        let simple =
            RobotCamera { size: self.size, fov_degrees: self.fov, height_m: self.height, pitch_degrees: self.pitch };
        let mut camera = simple.camera().map_err(Error::from)?;
        if let Some(path) = &self.camera {
            camera.lens = hereabouts::read_lens(path)?.ok_or_else(|| Failure::Uncalibrated(path.clone()))?;
        }
        if let Some(path) = &self.mount {
            camera.mount = hereabouts::read_mount(path)?;
        }
        let Self { drive, frames, gait, poses, noise, .. } = *self;
        let options = DriveOptions {
            drive,
            frames,
            rate_hz: self.rate,
            seed: self.route.unwrap_or(self.seed),
            gait,
            poses,
            noise,
        };
        Ok(sim::simulate(&Scene::new(self.world()?, self.light), &camera, &options).map_err(Error::from)?)
    }

    fn world(&self) -> Result<World, Failure> {
        let world = match self.world.to_str() {
            Some("kitchen") => Ok(World::kitchen(self.seed)),
            Some("flat") => Ok(World::flat(self.seed)),
            Some("building") => World::building(self.room_count, self.seed),
            _ if !self.world.exists() => return Err(Failure::UnknownWorld(self.world.clone())),
            _ => World::from_gltf(&self.world, self.seed),
        };
        let mut world = world.map_err(Error::from)?;
        if let Some(path) = &self.rooms {
            world = world.with_outlines(hereabouts::read_outlines(path)?);
        }
        Ok(if self.moved { world.with_furniture_moved() } else { world })
    }
}

fn default_of<T: Default + PartialEq>(choices: &'static [(&'static str, T)]) -> &'static str {
    choices.iter().find(|choice| choice.1 == T::default()).map_or("", |choice| choice.0)
}

fn size(text: &str) -> Result<Size, &'static str> {
    let sides = text
        .split_once('x')
        .and_then(|(width, height)| Some(Size { width: width.parse().ok()?, height: height.parse().ok()? }));
    sides.ok_or("it must be a width and a height, such as 640x480")
}
