//! The options of `simulate`, and the drive that they describe.

use crate::settings::choice;
use clap::{ArgGroup, Args};
use hereabouts::sim::{Drive, Gait, Light, PoseSource, Simulated, Simulation};
use hereabouts::{Choice, Error, Size};
use std::path::PathBuf;

#[derive(Args)]
#[command(group(ArgGroup::new("target").required(true).args(["output", "teach"])))]
pub struct Simulate {
    /// kitchen, flat, building, or a .glb or .gltf file
    #[arg(default_value_os_t = Simulation::default().world)]
    world: PathBuf,
    /// The run folder to write: new or empty
    #[arg(long, short, value_name = "RUN")]
    pub output: Option<PathBuf>,
    /// Teach this map straight from the frames, and write no run
    #[arg(long, value_name = "MAP")]
    pub teach: Option<PathBuf>,
    /// Sets the world, and the route unless --route is given
    #[arg(long, default_value_t = Simulation::default().seed)]
    seed: u64,
    /// How many rooms the building has
    #[arg(long, value_name = "N", default_value_t = Simulation::default().room_count, help_heading = "World")]
    room_count: usize,
    /// Room outlines to label the frames with, in place of the world's own
    #[arg(long, value_name = "YAML", help_heading = "World")]
    rooms: Option<PathBuf>,
    /// The time of day
    #[arg(long, value_parser = choice::<Light>(), default_value = Light::default().name(), help_heading = "World")]
    light: Light,
    /// Shift and turn the furniture
    #[arg(long, help_heading = "World")]
    moved: bool,
    /// tour: to teach from; survey: a full turn every step; explore: at random; test: away from the survey
    #[arg(long, value_parser = choice::<Drive>(), default_value = Drive::default().name(), help_heading = "Robot")]
    drive: Drive,
    /// A seed for another route through the same world
    #[arg(long, value_name = "SEED", help_heading = "Robot")]
    route: Option<u64>,
    /// How many frames [default: as the drive needs]
    #[arg(long, value_name = "N", help_heading = "Robot")]
    frames: Option<usize>,
    /// Frames a second; the route and the speed stay the same
    #[arg(long, value_name = "HZ", default_value_t = Simulation::default().rate, help_heading = "Robot")]
    rate: f64,
    /// Walking rolls the camera and blurs the images
    #[arg(long, value_parser = choice::<Gait>(), default_value = Gait::default().name(), help_heading = "Robot")]
    gait: Gait,
    /// Record the true poses, or ones with a lidar stack's noise
    #[arg(long, value_parser = choice::<PoseSource>(), default_value = PoseSource::default().name(), help_heading = "Robot")]
    poses: PoseSource,
    /// The images' size
    #[arg(long, value_name = "WxH", value_parser = size, default_value_t = Simulation::default().size, help_heading = "Camera")]
    size: Size,
    /// The angle of view from left to right
    #[arg(long, value_name = "DEGREES", default_value_t = Simulation::default().fov, help_heading = "Camera")]
    fov: f64,
    /// The camera's height above the floor
    #[arg(long, value_name = "METRES", default_value_t = Simulation::default().height, help_heading = "Camera")]
    height: f64,
    /// How far the camera looks down
    #[arg(long, value_name = "DEGREES", default_value_t = Simulation::default().pitch, allow_negative_numbers = true, help_heading = "Camera")]
    pitch: f64,
    /// The deviation of the images' noise, in grey levels
    #[arg(long, value_name = "LEVELS", default_value_t = Simulation::default().noise, help_heading = "Camera")]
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

    pub fn drive(&self) -> Result<Simulated, Error> {
        let Self { seed, room_count, light, moved, drive, route, frames, rate, gait, poses, .. } = *self;
        let Self { size, fov, height, pitch, noise, .. } = *self;
        let (world, [rooms, camera, mount]) =
            (self.world.clone(), [&self.rooms, &self.camera, &self.mount].map(Clone::clone));
        Simulation {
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
        .drive()
    }
}

fn size(text: &str) -> Result<Size, &'static str> {
    let sides = text
        .split_once('x')
        .and_then(|(width, height)| Some(Size { width: width.parse().ok()?, height: height.parse().ok()? }));
    sides.ok_or("it must be a width and a height, such as 640x480")
}
