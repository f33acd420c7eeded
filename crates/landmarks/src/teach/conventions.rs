//! Names the convention that a run's poses are really in, once they have failed to fit.

use super::calibrate::miss_if;
use super::views::Drive;
use hereabouts_core::{Lesson, Pose, PoseKind, TeachError, pose};
use nalgebra::Translation3;

type Rereading = fn(Pose) -> Pose;

/// Each with what to tell the user. Only the first applies to a hand-held camera.
const CONVENTIONS: [(Rereading, &str); 3] = [
    (
        |pose| pose.inverse(),
        "they would fit if inverted; give the robot's or the camera's pose in the map, not the map's in theirs",
    ),
    (
        |pose| pose::planar(pose.translation.x, pose.translation.y, -pose::rpy(&pose)[2]),
        "they would fit with the sign of yaw changed; yaw is anticlockwise from x",
    ),
    (
        |pose| pose::planar(pose.translation.x, -pose.translation.y, -pose::rpy(&pose)[2]),
        "they would fit with the signs of y and yaw changed; y is to the left of x, and yaw is anticlockwise",
    ),
];
/// Another reading must leave less than this share of the miss.
const CLEAR_SHARE: f64 = 0.6;

/// The error, with better evidence if it is of poses that another convention fits.
pub fn explain(error: TeachError, lesson: &Lesson, drive: &Drive) -> TeachError {
    let (TeachError::PosesDoNotFit { run, .. } | TeachError::NoOverlap { run }) = &error else { return error };
    let (index, map_from_local) =
        (lesson.runs.iter().position(|other| other.name == *run).unwrap_or(0), Translation3::from(drive.origin));
    let miss = |reread: Rereading| miss_if(lesson, &drive.views, index, |pose| reread(map_from_local * pose));
    let (as_given, tried) =
        (miss(|pose| pose).unwrap_or(f64::INFINITY), if lesson.pose_kind == PoseKind::Base { 3 } else { 1 });
    let fitting = CONVENTIONS[..tried].iter().filter_map(|&(reread, advice)| Some((miss(reread)?, advice)));
    match fitting.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|(miss, _)| *miss < CLEAR_SHARE * as_given) {
        Some((_, advice)) => TeachError::PosesDoNotFit { run: run.clone(), evidence: advice.into() },
        None => error,
    }
}
