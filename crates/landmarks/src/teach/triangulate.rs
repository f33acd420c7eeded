//! Finds where each track's rays meet.

use super::bundle::{Bundle, Seen, Structure};
use super::least_squares::cauchy_weight;
use super::tracks::MIN_TRACK;
use crate::lists::Lists;
use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;

const DEPTH_M: std::ops::Range<f64> = 0.15..60.0;
/// The least spread of a landmark's rays: the sum of their squared angles from the mean, in radians.
const MIN_SPREAD: f64 = 1.5e-3;
const REWEIGHTINGS: usize = 4;
const TRACKS_A_TASK: usize = 512;

/// A keypoint's ray in the local frame.
struct Ray {
    seen: Seen,
    centre: Vector3<f64>,
    direction: Vector3<f64>,
    /// The angle that it may miss by.
    limit: f64,
}

impl Ray {
    /// The squared miss in units of the limit, and the distance along the ray.
    #[inline]
    fn miss(&self, position: &Vector3<f64>) -> (f64, f64) {
        let lever = position - self.centre;
        let depth = lever.dot(&self.direction);
        ((lever.norm_squared() - depth * depth) / (depth * self.limit).powi(2).max(1e-12), depth)
    }
}

/// The well-conditioned landmarks, each with the keypoints within `limit_px` of it, in pixels of their level.
pub fn triangulate(bundle: &Bundle, tracks: &Lists<Seen>, limit_px: f64) -> Structure {
    let (eyes, directions) = (bundle.eyes(), bundle.rays());
    let ray = |&seen: &Seen| {
        let (view, keypoint) = (seen.view(), seen.keypoint());
        let direction = eyes[view].optical_from_local.tr_mul(&directions[view][keypoint].cast());
        let scale = f64::from(bundle.views[view].keypoints[keypoint].scale);
        let limit = limit_px * scale / bundle.rig(view).camera.lens.focal_px[0];
        (direction != Vector3::zeros()).then(|| Ray {
            seen,
            centre: eyes[view].centre,
            direction: direction.normalize(),
            limit,
        })
    };
    let parts = (0..tracks.len()).into_par_iter().step_by(TRACKS_A_TASK).with_max_len(1).map(|first| {
        let (mut part, mut rays) = (Structure::default(), Vec::new());
        for index in first..tracks.len().min(first + TRACKS_A_TASK) {
            rays.clear();
            rays.extend(tracks[index].iter().filter_map(ray));
            if let Some(position) = meeting_point(&mut rays) {
                part.positions.push(position);
                part.tracks.push(rays.iter().map(|ray| ray.seen));
            }
        }
        part
    });
    let parts: Vec<Structure> = parts.collect();
    Structure {
        positions: parts.iter().flat_map(|part| &part.positions).copied().collect(),
        tracks: parts.iter().flat_map(|part| part.tracks.iter()).map(|track| track.iter().copied()).collect(),
    }
}

/// Leaves in `rays` those that agree with the point.
fn meeting_point(rays: &mut Vec<Ray>) -> Option<Vector3<f64>> {
    // Dividing by the depth turns a distance from the ray into an angle.
    let weight_at = |position: Vector3<f64>| {
        move |ray: &Ray| {
            let (miss, depth) = ray.miss(&position);
            cauchy_weight(miss, 0.5) / (depth.max(DEPTH_M.start) * ray.limit).powi(2)
        }
    };
    let mut position = midpoint(rays, |_| 1.0)?;
    for _ in 0..REWEIGHTINGS {
        position = midpoint(rays, weight_at(position))?;
    }
    rays.retain(|ray| matches!(ray.miss(&position), (miss, depth) if miss < 1.0 && DEPTH_M.contains(&depth)));
    // The spread is taken from the cameras' places and not from their rays, whose noise would pass for parallax.
    let sum: Vector3<f64> = rays.iter().map(|ray| (position - ray.centre).normalize()).sum();
    let spread = 2.0 * (rays.len() as f64 - sum.norm());
    if rays.len() < MIN_TRACK || spread < MIN_SPREAD {
        return None;
    }
    midpoint(rays, weight_at(position))
}

/// The point with the least weighted squared distance from the rays.
#[inline]
fn midpoint(rays: &[Ray], weight: impl Fn(&Ray) -> f64) -> Option<Vector3<f64>> {
    let (mut normal, mut target) = (Matrix3::zeros(), Vector3::zeros());
    for ray in rays {
        let across = (Matrix3::identity() - ray.direction * ray.direction.transpose()) * weight(ray);
        normal += across;
        target += across * ray.centre;
    }
    Some(normal.try_inverse()? * target)
}
