//! The taught views that look most like a query, and the room that they suggest.

use super::places::best_views;
use crate::model::LandmarkMap;
use std::ops::Range;

const VIEWS: usize = 30;
/// A view this much less alike than another has about a third of its vote for the room.
const VOTE_SOFTNESS: f64 = 0.05;

/// The best few of every view's likeness, in falling order.
pub fn of(ranked: &[(f32, usize)], hidden: &Range<usize>) -> Vec<(f32, usize)> {
    best_views(ranked.iter().copied(), VIEWS, |view| !hidden.contains(&view))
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
