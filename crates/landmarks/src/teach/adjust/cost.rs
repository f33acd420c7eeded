//! What the adjustment lowers: reprojection errors, the drift from recorded poses, and the change to each camera.

use super::unknowns::RIG;
use crate::lists::Lists;
use crate::teach::bundle::{Bundle, Eye, Rig, Seen, difference};
use crate::teach::least_squares::cauchy_loss;
use hereabouts_core::{LENS_PARAMETERS, Projected};
use nalgebra::{SVector, Vector2, Vector3, Vector6};
use rayon::prelude::*;

/// A recorded pose this many deviations away pulls half as hard as it otherwise would, so that bad ones let go.
pub const DRIFT_SCALE: f64 = 6.0;
const NEAREST_M: f64 = 0.05;
/// What a keypoint counts as missing by when its landmark is behind the camera.
const BEHIND_PX: f64 = 100.0;

/// A landmark as one view sees it.
pub struct Reprojection {
    pub in_optical: Vector3<f64>,
    pub projected: Projected,
    /// From image pixels to those of the keypoint's level.
    pub weight: f64,
    /// In pixels of the keypoint's level.
    pub error: Vector2<f64>,
}

#[inline]
pub fn reproject(bundle: &Bundle, eyes: &[Eye], seen: Seen, position: &Vector3<f64>) -> Option<Reprojection> {
    let in_optical = eyes[seen.view()].sees(position);
    (in_optical.z > NEAREST_M).then(|| {
        let keypoint = bundle.views[seen.view()].keypoints[seen.keypoint()];
        let projected = bundle.rig(seen.view()).camera.lens.project(in_optical.xy() / in_optical.z);
        let weight = f64::from(keypoint.scale).recip();
        let error = (projected.pixel - Vector2::from(keypoint.pixel).cast()) * weight;
        Reprojection { in_optical, projected, weight, error }
    })
}

/// A view's drift, in deviations.
pub fn scaled_drift(bundle: &Bundle, view: usize) -> Vector6<f64> {
    bundle.drift(view).component_div(&bundle.rig(view).pose_deviations)
}

/// How far a rig's camera is from the expected one, and the inverse variance of each value.
pub fn rig_prior(rig: &Rig) -> (SVector<f64, RIG>, SVector<f64, RIG>) {
    let join = |lens: SVector<f64, LENS_PARAMETERS>, mount: Vector6<f64>| {
        SVector::<f64, RIG>::from_iterator(lens.iter().chain(&mount).copied())
    };
    let mount_change = difference(&rig.camera.mount.base_from_optical, &rig.expected.mount.base_from_optical);
    let change = join(rig.camera.lens.step_from(&rig.expected.lens), mount_change);
    (change, join(rig.lens_deviations, rig.mount_deviations).map(|deviation| deviation.powi(-2)))
}

pub fn total(bundle: &Bundle, tracks: &Lists<Seen>, positions: &[Vector3<f64>], scale_px: f64) -> f64 {
    let eyes = bundle.eyes();
    let landmarks = positions.par_iter().enumerate().map(|(landmark, position)| {
        let errors = tracks[landmark].iter().map(|&seen| reproject(bundle, &eyes, seen, position));
        errors
            .map(|seen| cauchy_loss(seen.map_or(BEHIND_PX * BEHIND_PX, |seen| seen.error.norm_squared()), scale_px))
            .sum()
    });
    let drifts = (0..eyes.len()).map(|view| cauchy_loss(scaled_drift(bundle, view).norm_squared(), DRIFT_SCALE));
    let rigs =
        bundle.rigs.iter().map(rig_prior).map(|(change, stiffness)| change.component_mul(&change).dot(&stiffness));
    // Summed in order, so that the result is the same on any number of threads.
    landmarks.collect::<Vec<f64>>().into_iter().chain(drifts).chain(rigs).sum()
}
