//! The Hereabouts demo, and the experiments of the two papers that it implements.

mod autoencoder;
mod demo;
mod error;
mod findings;
mod folder;
mod room_drives;
mod rooms;

pub use autoencoder::reproduce_autoencoder;
pub use demo::{Demo, demo};
pub use error::ExperimentError;
pub use findings::{Findings, Protocol, Scale, Table};
pub use rooms::{RoomSources, reproduce_rooms};
