//! Locates the frames that found little or no place in the map, to tell a bad pose from a plain wall.

use super::bundle::{Bundle, Structure};
use super::findings::{LEAST_BAD_DRIFT, landmark_counts};
use crate::locate::Locator;
use crate::model::LandmarkMap;
use hereabouts_core::{Answerer, Channels, FrameId, Image, Lesson, Query, RunFindings, pose};
use rayon::prelude::*;
use std::sync::Arc;

/// A view is suspect if fewer than one in this many keypoints became landmarks. Far ones fit even a bad position.
const WEAK_DIVISOR: usize = 6;

/// Adds to each run's rejected poses those that the finished map puts clearly elsewhere.
pub fn unplaced_frames(
    lesson: &Lesson,
    bundle: &Bundle,
    structure: &Structure,
    map: &Arc<LandmarkMap>,
    runs: &mut [RunFindings],
) {
    let counts = landmark_counts(bundle, structure);
    let unplaced =
        bundle.views.par_iter().zip(counts).filter(|&(view, count)| count < view.keypoints.len() / WEAK_DIVISOR);
    let start = || (Locator::new(map.clone()), Image::default());
    let contradicted = unplaced.map_init(start, |(locator, image), (view, _)| {
        lesson.read(view.id, Channels::Grey, image).ok()?;
        let query = Query { image, camera: runs[view.id.run].camera.as_ref(), mount_height_known: true, prior: None };
        let run = &lesson.runs[view.id.run];
        let recorded = run.frames[view.id.frame].rigid_pose(run.calibration.mount)?;
        let mut gaps =
            locator.answer(&query).candidates.ok()?.into_iter().map(|found| pose::gap(&found.map_from_base, &recorded));
        gaps.all(|(metres, radians)| metres > 2.0 * LEAST_BAD_DRIFT.0 || radians > 2.0 * LEAST_BAD_DRIFT.1)
            .then_some(view.id)
    });
    for FrameId { run, frame } in contradicted.flatten().collect::<Vec<_>>() {
        if let Err(place) = runs[run].rejected_poses.binary_search(&frame) {
            runs[run].rejected_poses.insert(place, frame);
        }
    }
}
