//! The robot: where it goes, and what its sensors report.

mod drives;
mod path;
mod planner;
mod sensors;

pub use drives::{Drive, plan};
pub use sensors::{Gait, Odometer, PoseSource};

/// The time between frames.
pub const FRAME_S: f64 = 1.0 / 3.0;
