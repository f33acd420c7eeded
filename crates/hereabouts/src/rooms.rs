//! Which room an answer is in.

use crate::RoomGuess;
use crate::site::Site;
use hereabouts_core::{Estimate, Outline};
use nalgebra::Vector3;

/// Labelled frames further away than this have no vote.
const LABEL_REACH_M: f64 = 3.0;
/// A labelled frame this much further away than the nearest has about a third of its vote.
const VOTE_SOFTNESS_M: f64 = 0.1;

/// By the outlines where one holds the pose, else by the labels of the frames taught nearby.
pub fn by_pose(site: &Site, estimate: &Estimate) -> Option<RoomGuess> {
    let position = estimate.map_from_base.translation.vector;
    if let Some((outline, distance)) = Outline::nearest(&site.outlines, position.xy().into()) {
        let deviation = ((estimate.covariance[(0, 0)] + estimate.covariance[(1, 1)]) / 2.0).sqrt();
        // The logistic curve with this slope is within 0.01 of the normal distribution.
        let confidence = (1.0 + (1.702 * distance / deviation).exp()).recip();
        return Some(RoomGuess { name: outline.room.clone(), confidence });
    }
    // Each room votes with its nearest frame, so that lingering in one does not pull its border outward.
    let mut nearest = vec![f64::INFINITY; site.rooms.len()];
    for waypoint in &site.route {
        if let Some(room) = waypoint.room {
            nearest[room] = nearest[room].min((Vector3::from(waypoint.position) - position).norm_squared());
        }
    }
    let vote = |metres: f64| if metres < LABEL_REACH_M { (-metres / VOTE_SOFTNESS_M).exp() } else { 0.0 };
    let votes: Vec<f64> = nearest.iter().map(|squared| vote(squared.sqrt())).collect();
    let total: f64 = votes.iter().sum();
    by_scores(site, &votes).map(|guess| RoomGuess { confidence: guess.confidence / total, ..guess })
}

/// The room with the highest score above zero.
pub fn by_scores(site: &Site, scores: &[f64]) -> Option<RoomGuess> {
    let (name, &confidence) =
        site.rooms.iter().zip(scores).filter(|(_, score)| **score > 0.0).max_by(|a, b| a.1.total_cmp(b.1))?;
    Some(RoomGuess { name: name.clone(), confidence })
}
