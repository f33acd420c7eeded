//! ROS messages, their pictures, and the tree of transforms. Bags and the live node both use these.

pub mod messages;
mod pictures;
mod ros1_wire;
pub mod topics;
mod transforms;
mod wire;

pub use transforms::{Transforms, frame_name};
pub use wire::Wire;
