//! Decides which fixes deserve to be answers.

use super::evidence::Evidence;
use super::fix::Fix;
use crate::model::LandmarkMap;
use hereabouts_core::{Estimate, Refusal, pose};
use nalgebra::{Matrix6, Translation3, Vector6};

/// Chance and small twins rarely reach this support, and repeating patterns rarely this conviction and purity.
const MIN_SUPPORT: f32 = 30.0;
const MIN_CONVICTION: f32 = 10.0;
const MIN_PURITY: f32 = 0.17;
/// Another pose with this share of the best one's support cannot be ruled out.
const RIVAL_SHARE: f32 = 0.6;
/// Inliers do not err independently: their landmarks come from the same few views, and one corner counts on several levels.
const VARIANCE_FACTOR: f64 = 6.0;
/// The most that an answer's own deviation may be, in metres and radians.
const MAX_DEVIATION: [f64; 2] = [0.2, 0.06];
/// Fixes closer than this, in metres and radians, are the same answer.
const SAME_POSE: (f64, f64) = (0.3, 0.1);

fn same_pose(a: &Fix, b: &Fix) -> bool {
    let (metres, radians) = pose::gap(&a.local_from_base, &b.local_from_base);
    metres < SAME_POSE.0 && radians < SAME_POSE.1
}

/// The best fix, followed by any that the image cannot tell from it.
pub fn judge(map: &LandmarkMap, mut fixes: Vec<Fix>) -> Result<Vec<Estimate>, Refusal> {
    fixes.sort_by(|a, b| b.evidence.support.total_cmp(&a.evidence.support));
    let (best, others) = fixes.split_first().ok_or(Refusal::Unrecognised)?;
    let Evidence { support, conviction, purity } = best.evidence;
    if support < MIN_SUPPORT || conviction < MIN_CONVICTION || purity < MIN_PURITY {
        return Err(Refusal::WeakMatch);
    }
    let deviation = |first: usize| (best.covariance.fixed_view::<3, 3>(first, first).trace() * VARIANCE_FACTOR).sqrt();
    if !(deviation(0) < MAX_DEVIATION[0] && deviation(3) < MAX_DEVIATION[1]) {
        return Err(Refusal::Uncertain);
    }
    let rivals =
        others.iter().filter(|other| !same_pose(best, other) && other.evidence.support > RIVAL_SHARE * support);
    Ok(std::iter::once(best).chain(rivals).map(|fix| estimate(map, fix)).collect())
}

fn estimate(map: &LandmarkMap, fix: &Fix) -> Estimate {
    let of_map = Vector6::from_fn(|axis, _| map.accuracy[axis / 3].powi(2));
    Estimate {
        map_from_base: Translation3::from(map.origin) * fix.local_from_base,
        covariance: fix.covariance * VARIANCE_FACTOR + Matrix6::from_diagonal(&of_map),
        inliers: fix.inliers,
    }
}
