//! Decides which fixes deserve to be answers.

use super::fix::Fix;
use crate::model::LandmarkMap;
use hereabouts_core::{Estimate, Refusal, pose};
use nalgebra::{Matrix6, Translation3, Vector6};

/// Fixes closer than this, in metres and radians, are the same answer.
const SAME_POSE: (f64, f64) = (0.3, 0.1);

pub fn same_pose(a: &Fix, b: &Fix) -> bool {
    let (metres, radians) = pose::gap(&a.local_from_base, &b.local_from_base);
    metres < SAME_POSE.0 && radians < SAME_POSE.1
}

/// The best fix, followed by any that the image cannot tell from it.
pub fn judge(map: &LandmarkMap, mut fixes: Vec<Fix>) -> Result<Vec<Estimate>, Refusal> {
    fixes.sort_by_key(|fix| std::cmp::Reverse(fix.inliers));
    let (best, others) = fixes.split_first().ok_or(Refusal::Unrecognised)?;
    if best.support() < crate::knob("SUP", 20.0) as usize {
        return Err(Refusal::WeakMatch);
    }
    let rivals = others.iter().filter(|other| !same_pose(best, other) && other.support() as f64 > crate::knob("RIV", 0.8) * best.support() as f64);
    Ok(std::iter::once(best).chain(rivals).map(|fix| estimate(map, fix)).collect())
}

fn estimate(map: &LandmarkMap, fix: &Fix) -> Estimate {
    let of_map = Vector6::from_fn(|axis, _| map.accuracy[axis / 3].powi(2));
    Estimate {
        map_from_base: Translation3::from(map.origin) * fix.local_from_base,
        covariance: fix.covariance * crate::knob("INF", 6.0) + Matrix6::from_diagonal(&of_map),
        inliers: fix.inliers,
    }
}
