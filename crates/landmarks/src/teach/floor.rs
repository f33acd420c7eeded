//! Finds how high the camera is, which a drive on a flat floor does not show, from the landmarks on that floor.

use super::bundle::{Bundle, Structure};
use hereabouts_core::{Lesson, PoseKind, RunFindings, stats};

/// Landmarks of one level surface lie within this of each other.
const LAYER_M: f64 = 0.05;
/// The floor holds at least this many of the landmarks below the camera, and this share.
const MIN_COUNT: usize = 30;
const MIN_SHARE: f64 = 0.04;
/// Reflections put some landmarks under the floor, but not more than this share.
const MAX_SHARE_BELOW: f64 = 0.1;
/// The depth of shorter tracks is too vague.
const MIN_TRACK: usize = 5;

/// Sets the height of the mounts if none was given, and returns how far that raises the whole map.
pub fn place_mounts(lesson: &Lesson, bundle: &Bundle, structure: &Structure, runs: &mut [RunFindings]) -> f64 {
    if lesson.pose_kind == PoseKind::Camera || runs.iter().any(|run| run.mount_height_known) {
        return 0.0;
    }
    let camera_z = stats::median(bundle.local_from_optical.iter().map(|pose| pose.translation.z)).unwrap_or(0.0);
    let sound = structure.positions.iter().zip(structure.tracks.iter()).filter(|(_, track)| track.len() >= MIN_TRACK);
    let below = sound.map(|(position, _)| position.z - camera_z).filter(|&z| z < -LAYER_M);
    let Some(floor_z) = lowest_layer(below.collect()) else { return 0.0 };
    for run in runs {
        run.camera.iter_mut().for_each(|camera| camera.mount.base_from_optical.translation.z -= floor_z);
        run.mount_height_known = true;
    }
    -floor_z
}

/// The height of the densest layer with next to nothing under it, if it stands out.
fn lowest_layer(mut heights: Vec<f64>) -> Option<f64> {
    heights.sort_by(f64::total_cmp);
    let layer_from = |first: usize| first..heights.partition_point(|&z| z < heights[first] + LAYER_M);
    let layer =
        (0..(MAX_SHARE_BELOW * heights.len() as f64) as usize).map(layer_from).max_by_key(|layer| layer.len())?;
    let floor_z = heights[layer.start + layer.len() / 2];
    let density_near = |z: f64| layer_from(heights.partition_point(|&other| other < z).min(heights.len() - 1)).len();
    let stands_out = 2 * layer.len() > 3 * density_near(floor_z + 2.0 * LAYER_M);
    (stands_out && layer.len() >= MIN_COUNT.max((MIN_SHARE * heights.len() as f64) as usize)).then_some(floor_z)
}
