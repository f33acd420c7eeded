//! Gives poses to frames that were recorded with odometry alone.
//!
//! The network's errors differ from one view to the next, but do not drift. Odometry drifts, but is good from one view
//! to the next. So odometry, pulled slowly toward the network's poses, is better than either, and can teach the network
//! the places between the surveyed spots.

use hereabouts_core::{Pose, pose};
use nalgebra::{Rotation2, Vector2};

/// The travel that a radian of turning counts for.
const TURN_M: f64 = 0.3;
/// Headings, and then positions, are averaged over this much travel each way.
const HEADING_REACH_M: f64 = 1.5;
const POSITION_REACH_M: f64 = 6.0;
/// A pose that misses the average by this much has half a vote.
const HEADING_SCALE: f64 = 0.08;
const POSITION_SCALE_M: f64 = 0.25;
/// A frame gets no pose unless the votes around it have this mean. They do not in a place that was never surveyed.
const LEAST_AGREEMENT: f64 = 0.4;
const REWEIGHTINGS: usize = 5;

/// A pose for each frame of one drive, where the two agree well enough.
pub fn fuse(odom_from_base: &[Pose], predicted: &[Pose]) -> Vec<Option<Pose>> {
    let steps = Vec::from_iter(
        (0..odom_from_base.len()).map(|frame| odom_from_base[frame.saturating_sub(1)].inv_mul(&odom_from_base[frame])),
    );
    let mut travelled = 0.0;
    let travel = Vec::from_iter(steps.iter().map(|step| {
        travelled += step.translation.vector.norm() + TURN_M * step.rotation.angle();
        travelled
    }));
    let yaw = |pose: &Pose| pose::rpy(pose)[2];
    let turns = predicted
        .iter()
        .zip(odom_from_base)
        .map(|(predicted, odom)| Rotation2::new(yaw(predicted) - yaw(odom)) * Vector2::x());
    let turns = smoothed(&Vec::from_iter(turns), &travel, HEADING_REACH_M, HEADING_SCALE);
    let headings =
        Vec::from_iter(turns.iter().zip(odom_from_base).map(|((turn, _), odom)| yaw(odom) + turn.y.atan2(turn.x)));

    let mut at = Vector2::zeros();
    let reckoned = Vec::from_iter(steps.iter().enumerate().map(|(frame, step)| {
        at += Rotation2::new(headings[frame.saturating_sub(1)]) * step.translation.vector.xy();
        at
    }));
    let shifts = Vec::from_iter(
        predicted.iter().zip(&reckoned).map(|(predicted, reckoned)| predicted.translation.vector.xy() - reckoned),
    );
    let shifts = smoothed(&shifts, &travel, POSITION_REACH_M, POSITION_SCALE_M);
    let fused = |frame: usize| {
        let position = reckoned[frame] + shifts[frame].0;
        (shifts[frame].1.min(turns[frame].1) >= LEAST_AGREEMENT)
            .then(|| pose::planar(position.x, position.y, headings[frame]))
    };
    (0..steps.len()).map(fused).collect()
}

/// For each value, the robust mean of those within `reach` of travel, and their mean vote.
fn smoothed(values: &[Vector2<f64>], travel: &[f64], reach: f64, scale: f64) -> Vec<(Vector2<f64>, f64)> {
    let mut means = Vec::<(Vector2<f64>, f64)>::new();
    for _ in 0..REWEIGHTINGS {
        let mut sums = vec![(Vector2::zeros(), 0.0)];
        for (index, value) in values.iter().enumerate() {
            let vote = means
                .get(index)
                .map_or(1.0, |(mean, _)| (1.0 + (value - mean).norm_squared() / (scale * scale)).recip());
            sums.push((sums[index].0 + value * vote, sums[index].1 + vote));
        }
        let mean_around = |&here: &f64| {
            let [first, end] = [here - reach, here + reach].map(|limit| travel.partition_point(|&other| other < limit));
            let votes = sums[end].1 - sums[first].1;
            ((sums[end].0 - sums[first].0) / votes, votes / (end - first) as f64)
        };
        means = travel.iter().map(mean_around).collect();
    }
    means
}

#[cfg(test)]
mod tests {
    use super::*;
    use hereabouts_core::seeded;
    use rand::RngExt;

    #[test]
    fn fused_poses_beat_both_sources_and_nonsense_gets_none() {
        let random = &mut seeded(1);
        let circle = |gain: f64| {
            Vec::from_iter((0..1500).scan(Pose::identity(), |at, _| {
                Some(*{
                    *at *= pose::planar(0.1, 0.0, 0.05 * gain);
                    at
                })
            }))
        };
        let (truth, odometry) = (circle(1.0), circle(1.02));
        let mut noisy = |most: f64| {
            let mut error = || random.random_range(-most..most);
            Vec::from_iter(truth.iter().map(|pose| pose * pose::planar(error(), error(), error() / 4.0)))
        };
        let errors = fuse(&odometry, &noisy(0.3))
            .into_iter()
            .zip(&truth)
            .map(|(fused, truth)| pose::gap(&fused.unwrap(), truth).0);
        assert!(errors.sum::<f64>() / 1500.0 < 0.05);
        assert!(fuse(&odometry, &noisy(3.0)).iter().all(Option::is_none));
    }
}
