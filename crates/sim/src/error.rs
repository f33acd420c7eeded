//! What the simulator refuses.

use std::path::PathBuf;

/// Why there is no world or no drive.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message is the variant's description.
pub enum SimError {
    #[error("{}: this cannot be read as glTF: {cause}", .path.display())]
    Gltf { path: PathBuf, cause: String },
    #[error(
        "{world}: there is no floor to drive on: it needs {needed_m2} m2 of level, open surface, in metres with Y up"
    )]
    NoFloor { world: String, needed_m2: f32 },
    #[error("{world}: the world is {side_m:.0} m across, but the limit is {limit_m} m; glTF's unit is the metre")]
    TooLarge { world: String, side_m: f32, limit_m: f32 },
    #[error("{setting} is {actual}, but must be from {least} to {most}")]
    OutOfRange { setting: &'static str, actual: f64, least: f64, most: f64 },
}

pub fn require(setting: &'static str, actual: f64, least: f64, most: f64) -> Result<(), SimError> {
    if (least..=most).contains(&actual) { Ok(()) } else { Err(SimError::OutOfRange { setting, actual, least, most }) }
}
