//! Everything that can go wrong.

use hereabouts_core::{ArrayError, Size, TeachError};
use hereabouts_recordings::ReadError;
use std::path::PathBuf;

/// A failure. Its message names the file at fault and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message is the variant's description.
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Teach(#[from] TeachError),
    #[error(transparent)]
    Sim(#[from] hereabouts_sim::SimError),
    #[error("{}: {problem}", .path.display())]
    Map { path: PathBuf, problem: MapProblem },
    #[error("{}: cannot be written: {cause}", .path.display())]
    Write { path: PathBuf, cause: std::io::Error },
    #[error("{}: this is neither a glTF file nor a built-in world (kitchen, flat, building)", .0.display())]
    UnknownWorld(PathBuf),
    #[error("{}: the camera matrix is all zeros, so there is no lens to render with", .0.display())]
    NoLens(PathBuf),
    #[error("there is no method called {0:?}; the methods are: {all}", all = crate::method_names().join(", "))]
    UnknownMethod(String),
    #[error("this build lacks the method {method}; build it with `--features {feature}`")]
    NotBuilt { method: String, feature: &'static str },
    #[error("there is no run to teach from")]
    NoRuns,
    #[error("{run}: no image can be read; the first is {image}: {cause}")]
    NoImages { run: String, image: String, cause: String },
    #[error("{calibration}: the calibration is for {calibrated} images, but those of {run} are {actual}")]
    CalibrationSize { calibration: String, calibrated: Size, run: String, actual: Size },
    #[error("{run}: the images are {actual}, but the map's camera takes {taught}; give this camera's own calibration")]
    OtherCamera { run: String, actual: Size, taught: Size },
    #[error("{run}: a robot's poses and a hand-held camera's own poses cannot be used together")]
    MixedPoseKinds { run: String },
    #[error("{run}: there is nothing to compare with: no frame has a pose or a room: {why}")]
    NoTruth { run: String, why: String },
    #[error("a map made by the {0} method cannot be extended; teach it anew from all its runs")]
    CannotExtend(&'static str),
    #[error(
        "{run}: it cannot be placed in the map: only {fixed} of its {frames} frames are found there, and half are needed"
    )]
    NotPlaced { run: String, fixed: usize, frames: usize },
    #[error("{run}: the camera's calibration is off, which would bend the map: {fault}")]
    CameraOff { run: String, fault: String },
    #[error("{run}: the camera cannot be calibrated: {cause}")]
    Uncalibrated { run: String, cause: String },
    #[error("a map made by the {0} method has no points to export")]
    NothingToExport(&'static str),
}

/// Why a file does not open as a map.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message is the variant's description.
pub enum MapProblem {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("this is not a Hereabouts map")]
    Foreign,
    #[error("the map has format version {0}, but this build reads up to {max}; update Hereabouts", max = crate::FORMAT_VERSION)]
    Newer(u32),
    #[error("the map was made by the method {0:?}, which this build lacks; {cure}", cure = cure_for(.0))]
    UnknownMethod(String),
    #[error("the map is damaged: {0}")]
    Damaged(String),
    #[error("the map cannot be used: {0}")]
    Contents(#[from] ArrayError),
}

fn cure_for(method: &str) -> String {
    crate::methods::feature_for(method)
        .map_or("update Hereabouts".into(), |feature| format!("build it with `--features {feature}`"))
}
