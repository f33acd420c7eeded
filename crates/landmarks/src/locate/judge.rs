//! Decides which fixes deserve to be answers.

use super::fix::Fix;
use crate::model::LandmarkMap;
use hereabouts_core::{Estimate, Refusal, pose};
use nalgebra::{Matrix6, Translation3, Vector6};

/// Less support than this is not weighed at all.
const MIN_SUPPORT: f32 = 8.0;
/// The least odds, as a logarithm, of a fix that is given.
const MIN_LOG_ODDS: f32 = 2.0;
/// Where the robot was expected, this much evidence will do.
const MIN_EXPECTED_SUPPORT: f32 = 12.0;
const MIN_EXPECTED_CONVICTION: f32 = 2.0;
/// Another pose with this share of the best one's support cannot be ruled out.
const RIVAL_SHARE: f32 = 0.6;
/// Inliers do not err independently: their landmarks come from the same few views, and one corner counts on several levels.
const VARIANCE_FACTOR: f64 = 6.0;
/// The most that an answer's own deviation may be, in metres and radians.
const MAX_DEVIATION: [f64; 2] = [0.2, 0.06];
/// Fixes closer than this, in metres and radians, are the same answer.
const SAME_POSE: (f64, f64) = (0.3, 0.1);

pub fn same_pose(a: &Fix, b: &Fix) -> bool {
    let (metres, radians) = pose::gap(&a.local_from_base, &b.local_from_base);
    metres < SAME_POSE.0 && radians < SAME_POSE.1
}

/// The best fix, followed by any that the image cannot tell from it. It leaves `fixes` sorted, best first.
pub fn judge(map: &LandmarkMap, fixes: &mut [Fix]) -> Result<Vec<Estimate>, Refusal> {
    fixes.sort_by(|a, b| b.evidence.support.total_cmp(&a.evidence.support));
    let best = fixes.first().ok_or(Refusal::Unrecognised)?;
    let same = || fixes.iter().filter(|other| same_pose(best, other));
    let blind_inliers = same().map(|fix| fix.blind_inliers).max().unwrap_or(0);
    if best.evidence.support < MIN_SUPPORT || !same().any(|fix| log_odds(fix, blind_inliers) >= MIN_LOG_ODDS) {
        return Err(Refusal::WeakMatch);
    }
    if !(deviation(best, 0) < MAX_DEVIATION[0] && deviation(best, 3) < MAX_DEVIATION[1]) {
        return Err(Refusal::Uncertain);
    }
    let mut distinct: Vec<&Fix> = Vec::new();
    for fix in fixes.iter().filter(|fix| fix.evidence.support > RIVAL_SHARE * best.evidence.support) {
        if !distinct.iter().any(|earlier| same_pose(earlier, fix)) {
            distinct.push(fix);
        }
    }
    Ok(distinct.into_iter().map(|fix| estimate(map, fix)).collect())
}

/// A fix where the robot was expected needs far less evidence: no twin is there, and chance seldom is.
pub fn judge_expected(map: &LandmarkMap, fix: &Fix) -> Option<Estimate> {
    (fix.evidence.support >= MIN_EXPECTED_SUPPORT && fix.evidence.conviction >= MIN_EXPECTED_CONVICTION)
        .then(|| estimate(map, fix))
}

/// The odds that a fix is right, by a logistic regression; `docs/architecture.md` says on what.
///
/// Two weights look backwards, and both are about what to expect. Matches that are very alike, or a pose right beside a
/// taught view, should find most of the landmarks. If they do not, only a part of the picture is the same: a twin.
fn log_odds(fix: &Fix, blind_inliers: usize) -> f32 {
    let evidence = &fix.evidence;
    4.93 + 1.24 * (evidence.conviction + 0.3).ln()
        + 1.42 * (blind_inliers as f32).ln()
        + 2.71 * (evidence.found_share + 0.005).ln()
        - 1.94 * (deviation(fix, 0) as f32).ln()
        - 19.99 * evidence.mean_similarity
        + 3.69 * (fix.nearest_view.min(2.5) + 0.2).ln()
}

/// Of the position, from axis 0, or of the rotation, from axis 3.
fn deviation(fix: &Fix, first: usize) -> f64 {
    (fix.covariance.fixed_view::<3, 3>(first, first).trace() * VARIANCE_FACTOR).sqrt()
}

pub fn estimate(map: &LandmarkMap, fix: &Fix) -> Estimate {
    let of_map = Vector6::from_fn(|axis, _| map.accuracy[axis / 3].powi(2));
    Estimate {
        map_from_base: Translation3::from(map.origin) * fix.local_from_base,
        covariance: fix.covariance * VARIANCE_FACTOR + Matrix6::from_diagonal(&of_map),
        inliers: fix.inliers.len(),
    }
}
