//! The part of a map that is the same for every method.

mod arrays;

use hereabouts_core::{Calibration, Camera, FloorPlan, Outline, PoseKind, Size};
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
    /// Those without a pose.
    pub without_pose: usize,
    /// Those skipped for their image.
    pub unreadable: usize,
    /// Those whose pose the images contradict.
    pub rejected_poses: usize,
    /// How far its poses typically lie from where the images put them, in metres and radians.
    pub pose_noise: Option<(f64, f64)>,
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
