//! Catches poses that are not in metres and radians.

use crate::Problem;
use hereabouts_core::{Pose, pose, stats};
use std::f64::consts::{PI, TAU};

/// No drive indoors spans this much, or keeps up this speed.
const MAX_EXTENT_M: f64 = 1000.0;
const MAX_SPEED: f64 = 15.0;
/// A step this long shows which way the robot went.
const LEAST_STEP_M: f64 = 0.05;

/// Fails if poses, with their times where they have any, look like centimetres or millimetres.
pub fn check_positions<'a>(poses: impl Iterator<Item = (Option<f64>, &'a Pose)>) -> Result<(), Problem> {
    let poses = Vec::from_iter(poses);
    let extent = stats::quantile(poses.iter().map(|(_, pose)| pose::gap(poses[0].1, pose).0), 0.75).unwrap_or(0.0);
    // Over half a second at least, or a fast source's jitter would pass for speed.
    let mut spaced = poses.clone();
    spaced.dedup_by(|later, earlier| {
        later.0.zip(earlier.0).is_some_and(|(later, earlier)| (later - earlier).abs() < 0.5)
    });
    let speeds =
        spaced.windows(2).filter_map(|pair| Some(pose::gap(pair[0].1, pair[1].1).0 / (pair[1].0? - pair[0].0?).abs()));
    let evidence = match stats::quantile(speeds, 0.75) {
        _ if extent > MAX_EXTENT_M => format!("span {extent:.0} m"),
        Some(speed) if speed > MAX_SPEED => format!("move at {speed:.0} m/s"),
        _ => return Ok(()),
    };
    Err(Problem::Units(format!("the positions {evidence}, so they look like millimetres or centimetres; give metres")))
}

/// Fails if the last of each x, y and heading looks like degrees. Radians that were never wrapped pass.
pub fn check_headings(column: &str, poses: &[[f64; 3]]) -> Result<(), Problem> {
    let most = poses.iter().map(|pose| pose[2].abs()).fold(0.0, f64::max);
    // How well a heading keeps to the way that the robot goes, forward or back.
    let fit = |radians_a_unit: f64| {
        let steps = poses.windows(2).map(|pair| (pair[1][0] - pair[0][0], pair[1][1] - pair[0][1], pair[0][2]));
        let slips = steps
            .filter(|(x, y, _)| x.hypot(*y) > LEAST_STEP_M)
            .map(|(x, y, heading)| 2.0 * (y.atan2(x) - heading * radians_a_unit));
        slips.map(f64::cos).sum::<f64>()
    };
    let smooth = stats::quantile(poses.windows(2).map(|pair| (pair[1][2] - pair[0][2]).abs()), 0.95)
        .is_some_and(|step| step < PI);
    if most <= TAU + 0.1 || smooth && fit(1.0) > fit(PI / 180.0) {
        return Ok(());
    }
    Err(Problem::Units(format!(
        "`{column}` reaches {most:.0}, so it looks like degrees; give radians, or name the column `{column}_deg`"
    )))
}
