//! The part of a map that is the same for every method.

mod arrays;

use hereabouts_core::{Calibration, Camera, FloorPlan, Outline, PoseKind, Size, pose};
use serde::{Deserialize, Serialize};

/// What a map remembers of a run that it was taught from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaughtRun {
    /// The size of its images.
    pub image_size: Size,
    /// Its calibration as it was given.
    pub given: Calibration,
    /// Its camera as teaching found it, for methods that model one.
    pub camera: Option<Camera>,
    /// Whether the mount's height is above the floor. If not, it is 0 for want of a floor to measure from.
    pub mount_height_known: bool,
    /// All its frames.
    pub frames: usize,
    /// Those that were chosen to teach from.
    pub keyframes: Option<usize>,
    /// What was added to its images' stamps to find their poses.
    pub time_offset_s: Option<f64>,
    /// Those without a pose.
    pub without_pose: usize,
    /// Those skipped for their image.
    pub unreadable: usize,
    /// Those whose pose the images contradict.
    pub rejected_poses: usize,
    /// How far its poses typically lie from where the images put them, in metres and radians.
    pub pose_noise: Option<(f64, f64)>,
}

impl TaughtRun {
    /// The lens and the mount, and where each came from, as labels and plain words.
    pub fn calibration_lines(&self, kind: PoseKind) -> Vec<(&'static str, String)> {
        const FOUND: &str = "found from the images";
        let Some(Camera { lens, mount }) = self.camera else { return Vec::new() };
        let lens_note = match self.given.lens {
            Some(given) => {
                format!("refined: focal length by {:+.2}%", 100.0 * (lens.focal_px[0] / given.focal_px[0] - 1.0))
            }
            None => FOUND.into(),
        };
        let mount_note =
            match self.given.mount.map(|given| pose::gap(&given.base_from_optical, &mount.base_from_optical)) {
                Some((metres, radians)) => {
                    format!("refined: by {:.1} cm and {:.2} deg", 100.0 * metres, radians.to_degrees())
                }
                None if kind == PoseKind::Camera => format!("{FOUND}: the camera's offset from the recorded frame"),
                None if self.mount_height_known => FOUND.into(),
                None => format!("{FOUND}, but for its height: the floor shows too little detail"),
            };
        vec![("lens", lens.to_string()), ("", lens_note), ("mount", mount.describe(kind)), ("", mount_note)]
    }
}

/// A taught frame's position, and its room by index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    pub position: [f64; 3],
    pub room: Option<usize>,
}

/// The large parts are left out of its JSON, and stored as arrays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub pose_kind: PoseKind,
    pub runs: Vec<TaughtRun>,
    /// Sorted.
    pub rooms: Vec<String>,
    pub outlines: Vec<Outline>,
    #[serde(skip)]
    pub route: Vec<Waypoint>,
    #[serde(skip)]
    pub floor_plan: Option<FloorPlan>,
}
