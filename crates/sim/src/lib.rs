//! A 3D simulator of rooms and a robot with a camera, for Hereabouts. It needs no display, GPU or download.
//!
//! A [`World`] is lit to make a [`Scene`]. A robot drives through that, which gives a [`Run`](hereabouts_core::Run)
//! whose images are rendered when they are read.

mod error;
mod grid;
mod render;
mod robot;
mod simulate;
mod world;

pub use error::SimError;
pub use render::{Light, Scene};
pub use robot::{Drive, Gait, PoseSource};
pub use simulate::{DriveOptions, RobotCamera, Simulated, simulate};
pub use world::World;
