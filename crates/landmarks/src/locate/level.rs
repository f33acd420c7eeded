//! Finds the pose of a base that stands level on the floor, from two matches at a time.
//!
//! The camera's height and tilt are then known, so a landmark's own height says how far along its ray it lies. Two such
//! points fix the pose, and most wrong pairs are ruled out unscored because they lie the wrong distance apart. That
//! finds poses among far more wrong matches than three-point sampling can.

use super::matches::Matches;
use super::p3p::OpticalFromLocal;
use super::ransac::{LIMIT_PX, MIN_INLIERS, polish};
use super::stance::Stance;
use fearless_simd::Simd;
use fearless_simd_macros::simd;
use hereabouts_core::pose;
use nalgebra::{Rotation2, Vector2};

/// The most distinct matches that are paired, each with each.
const PAIRED: usize = 70;
/// A ray nearer than this to level, as a slope, gives no distance.
const LEAST_SLOPE: f64 = 0.04;
const LEAST_APART_M: f64 = 0.15;
/// The tilt, in radians, that two points' distance apart must allow for.
const TILT: f64 = 0.004;

/// The pose with the most inliers, and their number.
#[simd]
pub fn best_pose<S: Simd>(simd: S, matches: &Matches, stance: &Stance) -> Option<(OpticalFromLocal, usize)> {
    let base_from_optical = stance.level_mount()?;
    let camera = base_from_optical.translation.vector;
    // Each landmark's place from the base, its place in the map, and the error of the first.
    let placed = (0..matches.len()).filter_map(|index| {
        let (ray, position) = matches.geometry(index);
        let ray = base_from_optical * ray;
        let depth = (position.z - camera.z) / ray.z;
        (ray.z.abs() > LEAST_SLOPE && depth > 0.2)
            .then(|| ((camera + ray * depth).xy(), position.xy(), (depth * TILT + 0.01) / ray.z.abs()))
    });
    let points: Vec<(Vector2<f64>, Vector2<f64>, f64)> = placed.take(PAIRED).collect();
    let (mut best, mut best_raw) = (None::<(OpticalFromLocal, usize)>, 4);
    for (index, second) in points.iter().enumerate() {
        for first in &points[..index] {
            let (seen, known) = (second.0 - first.0, second.1 - first.1);
            if known.norm() < LEAST_APART_M
                || (seen.norm() - known.norm()).abs() > Vector2::new(first.2, second.2).norm().min(0.15 * known.norm())
            {
                continue;
            }
            let yaw = seen.perp(&known).atan2(seen.dot(&known));
            let surer = if first.2 < second.2 { first } else { second };
            let at = surer.1 - Rotation2::new(yaw) * surer.0;
            let guess = stance.optical_from_local(&pose::planar(at.x, at.y, yaw));
            let raw = matches.count_inliers(simd, &guess, 3.0 * LIMIT_PX);
            if raw > best_raw {
                best_raw = raw;
                best = polish(simd, matches, guess, stance)
                    .filter(|found| best.is_none_or(|best| found.1 > best.1))
                    .or(best);
            }
        }
    }
    best.filter(|&(_, inliers)| inliers >= MIN_INLIERS - 1)
}
