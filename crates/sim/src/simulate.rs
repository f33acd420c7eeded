//! Drives a robot through a scene, and makes a run of it.

use crate::error::require;
use crate::render::{Exposure, Optics, Renderer};
use crate::robot::{self, FRAME_S, Odometer};
use crate::world::Floor;
use crate::{Drive, Gait, PoseSource, Scene, SimError};
use hereabouts_core::{
    Calibration, Camera, Channels, Frame, Image, ImageError, ImageSource, Lens, Mount, Outline, Pose, Run, Size, pose,
    seeded,
};
use rand::RngExt;
use std::sync::{Arc, Mutex, PoisonError};

/// The robot is this much taller than its camera is high.
const HEADROOM_M: f64 = 0.1;
const MAX_FRAMES: usize = 2_000_000;
const MAX_PIXELS: usize = 3840 * 2160;

/// A simple way to describe a camera: a pinhole that looks forward from just ahead of the base's centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RobotCamera {
    /// The images' size.
    pub size: Size,
    /// The angle of view from left to right, in degrees.
    pub fov_degrees: f64,
    /// Above the floor.
    pub height_m: f64,
    /// How far it looks down, in degrees.
    pub pitch_degrees: f64,
}

impl Default for RobotCamera {
    fn default() -> Self {
        Self { size: Size { width: 640, height: 480 }, fov_degrees: 70.0, height_m: 0.8, pitch_degrees: 5.0 }
    }
}

impl RobotCamera {
    /// Its lens and mount.
    pub fn camera(&self) -> Result<Camera, SimError> {
        require("the angle of view in degrees", self.fov_degrees, 10.0, 140.0)?;
        require("the camera's pitch in degrees", self.pitch_degrees, -90.0, 90.0)?;
        Ok(Camera {
            lens: Lens::pinhole(self.size, self.size.width as f64 / 2.0 / (self.fov_degrees.to_radians() / 2.0).tan()),
            mount: Mount::from_xyz_rpy([0.1, 0.0, self.height_m], [0.0, self.pitch_degrees.to_radians(), 0.0]),
        })
    }
}

/// How the robot drives, and what it records.
#[derive(Clone, Debug, PartialEq)]
pub struct DriveOptions {
    /// Where it goes.
    pub drive: Drive,
    /// How many frames. `None` lets the drive decide.
    pub frames: Option<usize>,
    /// Frames a second. The route and the speed are the same at any rate.
    pub rate_hz: f64,
    /// Another seed gives another route, and other noise, in the same world.
    pub seed: u64,
    /// How its body moves.
    pub gait: Gait,
    /// Which poses it records.
    pub poses: PoseSource,
    /// The deviation of the images' noise, in grey levels.
    pub noise: f64,
}

impl Default for DriveOptions {
    fn default() -> Self {
        Self {
            drive: Drive::default(),
            frames: None,
            rate_hz: FRAME_S.recip(),
            seed: 0,
            gait: Gait::default(),
            poses: PoseSource::default(),
            noise: 1.0,
        }
    }
}

/// A drive's outcome.
pub struct Simulated {
    /// The run, with its calibration, floor plan and outlines. Each image is rendered when it is read, and not kept.
    pub run: Run,
    /// Each frame's exact pose, whatever the run records.
    pub truth: Vec<Pose>,
}

/// Plans a drive through a scene. The same arguments always give the same run.
pub fn simulate(scene: &Arc<Scene>, camera: &Camera, options: &DriveOptions) -> Result<Simulated, SimError> {
    let (world, size, height_m) = (&scene.world, camera.lens.size, camera.mount.base_from_optical.translation.z);
    require("the camera's height in metres", height_m, 0.05, 1.9)?;
    require("the images' shorter side", size.width.min(size.height) as f64, 8.0, 4096.0)?;
    require("the images' number of pixels", size.area() as f64, 1.0, MAX_PIXELS as f64)?;
    require("the noise in grey levels", options.noise, 0.0, 100.0)?;
    require("the number of frames", options.frames.unwrap_or(1) as f64, 1.0, MAX_FRAMES as f64)?;
    require("the frame rate", options.rate_hz, 0.1, 1000.0)?;
    let floor = Floor::new(world, 0.0, (height_m + HEADROOM_M) as f32);
    if floor.area_m2() < Floor::LEAST_M2 {
        return Err(SimError::NoFloor { world: world.name.clone(), needed_m2: Floor::LEAST_M2 });
    }
    let truth = route(&floor, options);
    require("the number of frames", truth.len() as f64, 0.0, MAX_FRAMES as f64)?;
    let random = &mut seeded(!options.seed.wrapping_mul(4).wrapping_add(options.drive as u64));
    let (mut odometer, mut frames, mut shots) = (Odometer::new(random), Vec::new(), Vec::new());
    for (index, map_from_base) in truth.iter().enumerate() {
        let (time, step) = (index as f64 / options.rate_hz, truth[index.saturating_sub(1)].inv_mul(map_from_base));
        frames.push(Frame {
            image: format!("images/{index:06}.jpg"),
            time: Some(time),
            map_from_base: Some(options.poses.report(map_from_base, random)),
            room: Outline::nearest(&world.outlines, map_from_base.translation.vector.xy().into())
                .map(|(outline, _)| outline.room.clone()),
            odom_from_base: Some(odometer.advance(&step, random)),
            mount: None,
        });
        let exposure =
            Exposure { noise: options.noise as f32, seed: random.random(), ..blur(camera, options, time, &step) };
        shots.push((map_from_base * camera.mount.base_from_optical * options.gait.sway(time), exposure));
    }
    let film = Film { scene: scene.clone(), optics: Optics::new(&camera.lens), shots, renderers: Mutex::default() };
    let run = Run {
        calibration: Calibration { lens: Some(camera.lens), mount: Some(camera.mount) },
        outlines: world.outlines.clone(),
        floor_plan: Some(floor.plan()),
        ..Run::new(format!("the simulated {}", world.name), frames, film)
    };
    Ok(Simulated { run, truth })
}

/// Each frame's pose. Drives are planned at one rate, and other rates fall between those stops.
fn route(floor: &Floor, options: &DriveOptions) -> Vec<Pose> {
    let stops_a_frame = FRAME_S.recip() / options.rate_hz;
    let needed = options.frames.map(|frames| ((frames - 1) as f64 * stops_a_frame).ceil() as usize + 1);
    let stops = robot::plan(floor, options.drive, needed, options.seed);
    let pose_at = |index: usize| {
        stops.get(index).map(|stop| pose::planar(stop.position.x.into(), stop.position.y.into(), stop.yaw.into()))
    };
    let between = |frame: usize| {
        let place = frame as f64 * stops_a_frame;
        let before = pose_at(place as usize)?;
        if place.fract() == 0.0 {
            Some(before)
        } else {
            Some(pose::between(&before, &pose_at(place as usize + 1)?, place.fract()))
        }
    };
    (0..options.frames.unwrap_or(MAX_FRAMES + 1)).map_while(between).collect()
}

/// The blur of the camera's turn while its shutter is open: the base's last `step`, and the body's sway.
fn blur(camera: &Camera, options: &DriveOptions, time: f64, step: &Pose) -> Exposure {
    let (gait, share) = (options.gait, options.gait.shutter_s() * options.rate_hz);
    let of_base = camera.mount.base_from_optical.inverse_transform_vector(&step.rotation.scaled_axis()) * share;
    let turn = of_base + gait.sway(time).inv_mul(&gait.sway(time + gait.shutter_s())).rotation.scaled_axis();
    let slide_px = glam::DVec2::new(-turn.y, turn.x) * camera.lens.focal_px[0];
    Exposure { slide_px: slide_px.as_vec2(), roll: -turn.z as f32, ..Exposure::default() }
}

struct Film {
    scene: Arc<Scene>,
    optics: Optics,
    /// Each frame's optical pose in the map.
    shots: Vec<(Pose, Exposure)>,
    /// Those not in use: at most one for each thread.
    renderers: Mutex<Vec<Renderer>>,
}

impl ImageSource for Film {
    fn read(&self, index: usize, _: Channels, image: &mut Image) -> Result<(), ImageError> {
        let (map_from_optical, exposure) =
            self.shots.get(index).ok_or_else(|| ImageError::Unreadable("the drive has no such frame".into()))?;
        let idle = || self.renderers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut renderer = idle().pop().unwrap_or_default();
        let outcome = renderer.render(&self.scene, &self.optics, map_from_optical, exposure, image);
        idle().push(renderer);
        outcome
    }
}
