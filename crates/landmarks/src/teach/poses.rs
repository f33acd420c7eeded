//! What the recorded poses show without any image.

use crate::model::MAX_VIEWS;
use hereabouts_core::{FrameId, Lesson, Pose, Run, TeachError, pose, stats};
use nalgebra::Vector3;

/// A run needs this many usable frames.
const MIN_FRAMES: usize = 8;
/// A robot has moved if some frames lie this far from its median position: several times a lidar's jitter.
const MIN_TRAVEL_M: f64 = 0.2;
/// Frames further apart than this share too little, and poses in centimetres or millimetres look like this.
const MAX_USUAL_STEP_M: f64 = 5.0;

pub fn check(source: &Run) -> Result<(), TeachError> {
    let run = source.name.clone();
    let poses: Vec<&Pose> = source.frames.iter().filter_map(|frame| frame.map_from_base.as_ref()).collect();
    if poses.is_empty() {
        return Err(source.lacks_poses(crate::NAME));
    }
    require_frames(&run, poses.len())?;
    let middle = median_position(poses.iter().copied());
    if poses.iter().filter(|pose| (pose.translation.vector - middle).norm() > MIN_TRAVEL_M).count() < 3 {
        return Err(TeachError::NeverMoved { run, within_m: MIN_TRAVEL_M });
    }
    let steps = poses.windows(2).map(|pair| pose::gap(pair[0], pair[1]).0);
    if let Some(step) = stats::median(steps).filter(|&step| step > MAX_USUAL_STEP_M) {
        let evidence =
            format!("frames are typically {step:.0} m apart; they must be in driving order, with x and y in metres");
        return Err(TeachError::PosesDoNotFit { run, evidence });
    }
    Ok(())
}

/// Every frame that has a pose, as if its camera were fixed, in the order of the runs.
pub fn posed_frames(lesson: &Lesson) -> Result<Vec<(FrameId, Pose)>, TeachError> {
    let mut all = Vec::new();
    for (index, run) in lesson.runs.iter().enumerate() {
        let frames = run.frames.iter().enumerate();
        all.extend(frames.filter_map(|(frame, recorded)| {
            Some((FrameId { run: index, frame }, recorded.rigid_pose(run.calibration.mount)?))
        }));
        if all.len() > MAX_VIEWS {
            return Err(TeachError::TooManyFrames { run: run.name.clone(), actual: all.len(), limit: MAX_VIEWS });
        }
    }
    Ok(all)
}

pub fn require_frames(run: &str, actual: usize) -> Result<(), TeachError> {
    if actual < MIN_FRAMES {
        Err(TeachError::TooFewFrames { run: run.into(), actual, needed: MIN_FRAMES })
    } else {
        Ok(())
    }
}

pub fn median_position<'a>(poses: impl Iterator<Item = &'a Pose> + Clone) -> Vector3<f64> {
    Vector3::from_fn(|axis, _| stats::median(poses.clone().map(|pose| pose.translation.vector[axis])).unwrap_or(0.0))
}
