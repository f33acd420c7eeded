//! The taught views that look most like a query, and the room that they suggest.

use super::places::keep_best;
use crate::model::LandmarkMap;
use hereabouts_core::Estimate;

const VIEWS: usize = 30;
/// With a prior, only views within this distance of it, plus three of its deviations, are considered.
const PRIOR_REACH_M: f64 = 3.0;
/// A view this much less alike than another has about a third of its vote for the room.
const VOTE_SOFTNESS: f64 = 0.05;

/// Cuts every view's likeness down to the best few, in falling order.
pub fn cut(map: &LandmarkMap, ranked: &mut Vec<(f32, usize)>, prior: Option<&Estimate>) {
    if let Some(prior) = prior {
        let centre = prior.map_from_base.translation.vector - map.origin;
        let reach = PRIOR_REACH_M + 3.0 * prior.covariance.fixed_view::<3, 3>(0, 0).trace().sqrt();
        ranked.retain(|&(_, view)| (map.views[view].centre.cast() - centre).norm() < reach);
    }
    keep_best(ranked, VIEWS);
}

/// Each room's share of the shortlist's votes.
pub fn room_scores(map: &LandmarkMap, shortlist: &[(f32, usize)]) -> Vec<f64> {
    let (mut scores, mut total) = (vec![0.0; map.rooms], 0.0);
    for &(likeness, view) in shortlist {
        let vote = (f64::from(likeness - shortlist[0].0) / VOTE_SOFTNESS).exp();
        total += vote;
        map.views[view].room.into_iter().for_each(|room| scores[room] += vote);
    }
    scores.iter().map(|score| score / f64::max(total, 1.0)).collect()
}
