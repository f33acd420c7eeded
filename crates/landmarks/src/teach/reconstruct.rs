//! Alternates triangulation and adjustment, each round stricter than the last.

use super::adjust;
use super::bundle::{Bundle, Seen, Structure};
use super::thin::thin;
use super::triangulate::triangulate;
use super::views;
use crate::lists::Lists;
use hereabouts_core::{Progress, stats};
use hereabouts_vision::working_size;

/// The landmarks a view gets in the adjustment. More cost time and change the poses little.
const QUOTA: usize = 250;
/// The first round's limit, as a multiple of the usual miss under the recorded poses, and at least in pixels.
const FIRST_LIMIT_FACTOR: f64 = 3.0;
const LEAST_FIRST_LIMIT_PX: f64 = 16.0;
const LAST_LIMIT_PX: f64 = 3.0;
const KEPT_LIMIT_PX: f64 = 2.0;
const ROUNDS: usize = 3;
const STEPS_A_ROUND: usize = 2;
/// The least noise that recorded poses are credited with: radians, then metres.
const LEAST_DEVIATIONS: [f64; 2] = [0.002, 0.005];

/// Adjusts `bundle`, and returns every landmark that fits it.
pub fn reconstruct(bundle: &mut Bundle, tracks: &Lists<Seen>, progress: &dyn Progress) -> Structure {
    progress.begin("Adjusting poses and landmarks", ROUNDS * STEPS_A_ROUND);
    let usual_px = bundle
        .rigs
        .iter()
        .map(|rig| rig.usual_miss * rig.camera.lens.resized(working_size(rig.camera.lens.size)).focal_px[0]);
    let first_px = usual_px.map(|usual| FIRST_LIMIT_FACTOR * usual).fold(LEAST_FIRST_LIMIT_PX, f64::max);
    for round in 0..ROUNDS {
        let limit_px = first_px * (LAST_LIMIT_PX / first_px).powf(round as f64 / (ROUNDS - 1) as f64);
        let mut structure = thin(bundle, &triangulate(bundle, tracks, limit_px), QUOTA, 0);
        for _ in 0..STEPS_A_ROUND {
            adjust::step(bundle, &mut structure, limit_px / 4.0);
            progress.step();
        }
        measure_pose_noise(bundle);
    }
    triangulate(bundle, tracks, KEPT_LIMIT_PX)
}

/// The images fix neighbouring poses far better than the records do, so how far those drift is their noise.
fn measure_pose_noise(bundle: &mut Bundle) {
    for run in 0..bundle.rigs.len() {
        let drifts: Vec<_> = views::of_run(bundle.views, run).map(|view| bundle.drift(view)).collect();
        for (axis, deviation) in bundle.rigs[run].pose_deviations.iter_mut().enumerate() {
            // 68% of normal values lie within one deviation.
            let measured = stats::quantile(drifts.iter().map(|drift| drift[axis].abs()), 0.68).unwrap_or(0.0);
            *deviation = measured.max(LEAST_DEVIATIONS[axis / 3]);
        }
    }
}
