//! The ROS 2 node of Hereabouts: a thin shell over [`hereabouts::Tracker`] that stands in for AMCL.
//!
//! It speaks DDS itself, so it needs no ROS install.

mod arguments;
mod feed;
mod health;
mod inputs;
mod latch;
mod localizer;
mod node;
mod outputs;
mod parameters;

pub use node::run;
pub use parameters::Parameters;

/// Why the node cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message is the variant's description.
pub enum NodeError {
    #[error("{0}")]
    Arguments(String),
    #[error("the map holds a hand-held camera's poses, but the node needs a robot's")]
    NotOnFloor,
    #[error("DDS failed: {0}")]
    Dds(String),
}

fn dds(cause: impl std::fmt::Debug) -> NodeError {
    NodeError::Dds(format!("{cause:?}"))
}
