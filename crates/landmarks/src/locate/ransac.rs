//! Finds the pose that most matches agree on.

use super::matches::Matches;
use super::p3p::{self, OpticalFromLocal};
use super::refine::refine;
use super::stance::Stance;
use fearless_simd::Simd;
use fearless_simd_macros::simd;
use rand::RngExt;

/// How far an inlier may be from its landmark.
pub const LIMIT_PX: f32 = 4.0;
/// Fewer inliers than this are not worth following up.
pub const MIN_INLIERS: usize = 8;
const MIN_TRIALS: usize = 30;
const MAX_TRIALS: usize = 1000;
/// Sampling stops when this many all-inlier samples are expected to have been drawn.
const EXPECTED_HITS: f64 = 5.0;
/// A pose from three noisy points gets this much more room to lean and rise than a refined one.
const SLACK: f64 = 2.0;

/// `matches` come most distinct first, and samples are drawn from a growing head of them (Chum and Matas, 2005).
///
/// A pose with fewer than `wanted` inliers is of no use to the caller, which bounds the search.
#[simd]
pub fn best_pose<S: Simd>(
    simd: S,
    matches: &Matches,
    stance: &Stance,
    wanted: usize,
) -> Option<(OpticalFromLocal, usize)> {
    let wanted = wanted.max(MIN_INLIERS);
    if matches.len() < wanted {
        return None;
    }
    let trials_for = |inliers: usize| {
        ((EXPECTED_HITS * (matches.len() as f64 / inliers as f64).powi(3)) as usize).clamp(MIN_TRIALS, MAX_TRIALS)
    };
    // The same seed for every image: no answer depends on those before it.
    let mut random = hereabouts_core::seeded(0);
    let (mut best, mut best_raw, mut trials, mut trial) = (None::<(OpticalFromLocal, usize)>, 4, trials_for(wanted), 0);
    while trial < trials {
        trial += 1;
        let head = matches.len().min(12 + (trial * 16).isqrt() + trial * matches.len() / (2 * trials));
        let mut pick = || random.random_range(0..head as u32) as usize;
        let picks = [pick(), pick(), pick()];
        if picks[0] == picks[1] || picks[0] == picks[2] || picks[1] == picks[2] {
            continue;
        }
        let [a, b, c] = [matches.geometry(picks[0]), matches.geometry(picks[1]), matches.geometry(picks[2])];
        p3p::solve(&[a.0, b.0, c.0], &[a.1, b.1, c.1], |pose| {
            if !stance.allows(&pose, SLACK) {
                return;
            }
            let raw = matches.count_inliers(simd, &pose, 1.5 * LIMIT_PX);
            if raw <= best_raw {
                return;
            }
            best_raw = raw;
            if let Some(found) =
                polish(simd, matches, pose, stance).filter(|found| best.is_none_or(|best| found.1 > best.1))
            {
                (best, trials) = (Some(found), trials_for(found.1.max(wanted)));
            }
        });
    }
    best.filter(|&(_, inliers)| inliers >= MIN_INLIERS)
}

/// A rough pose refined, with its inliers, if a base could stand so.
#[inline(always)]
pub fn polish<S: Simd>(
    simd: S,
    matches: &Matches,
    rough: OpticalFromLocal,
    stance: &Stance,
) -> Option<(OpticalFromLocal, usize)> {
    let closer = refine(simd, matches, rough, LIMIT_PX, 3.0 * LIMIT_PX)?;
    let pose = refine(simd, matches, closer, LIMIT_PX / 2.0, LIMIT_PX)?;
    if stance.allows(&pose, SLACK) { Some((pose, matches.count_inliers(simd, &pose, LIMIT_PX))) } else { None }
}
