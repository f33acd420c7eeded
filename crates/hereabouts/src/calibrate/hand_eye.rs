//! Finds where on a robot a located frame sits, from how it moves when odometry says that the base does.

use hereabouts_core::{Pose, pose};
use nalgebra::{Matrix2x4, Matrix4, Vector4};

/// Pairs of frames are this far apart, in metres or radians: far enough to beat the fixes' noise, and too near for
/// odometry to drift.
const APART: std::ops::Range<f64> = 0.4..1.5;
const LEAST_PAIRS: usize = 10;
/// Without this much turning in all, in radians, the offset cannot be seen, and is left at zero.
const LEAST_TURN: f64 = 2.0;
/// A pair that misses by this many metres counts half, and most must miss by less than three times that.
const SCALE_M: f64 = 0.03;

/// `poses` pairs odometry's pose with a level frame's in the map, in order. Returns that frame's pose on the base.
pub fn base_from_located(poses: &[(Pose, Pose)]) -> Option<Pose> {
    let pair = |(index, first): (usize, &(Pose, Pose))| {
        let size = |other: &&(Pose, Pose)| matches!(pose::gap(&first.0, &other.0), (metres, radians) if metres.max(radians) > APART.start);
        let second = poses[index..].iter().take(200).find(size)?;
        let (by_odometry, located) = (first.0.inv_mul(&second.0), first.1.inv_mul(&second.1));
        (by_odometry.translation.vector.norm() < APART.end).then_some((by_odometry, located))
    };
    let pairs = Vec::from_iter(poses.iter().enumerate().filter_map(pair));
    let driven = pairs.iter().filter(|pair| pair.0.translation.vector.norm() > APART.start / 2.0).count();
    let turned: f64 = pairs.iter().map(|pair| pair.0.rotation.angle()).sum();
    (driven >= LEAST_PAIRS).then_some(())?;

    // With A odometry's step, B the frame's, and X = (R, t): (Ra - I) t + ta = R tb, which is linear in t, cos and sin.
    let rows = Vec::from_iter(pairs.iter().map(|(by_odometry, located)| {
        let ((sin, cos), way) = (pose::rpy(located)[2].sin_cos(), located.translation);
        (
            Matrix2x4::new(1.0 - cos, sin, way.x, -way.y, -sin, 1.0 - cos, way.y, way.x),
            by_odometry.translation.vector.xy(),
        )
    }));
    let (mut fit, hold) = (None::<Vector4<f64>>, if turned > LEAST_TURN { 1e-3 } else { 1e6 });
    for _ in 0..8 {
        let (mut normal, mut target) = (Matrix4::from_diagonal(&Vector4::new(hold, hold, 0.0, 0.0)), Vector4::zeros());
        for (row, way) in &rows {
            let weight = fit.map_or(1.0, |fit| (1.0 + (row * fit - way).norm_squared() / (SCALE_M * SCALE_M)).recip());
            normal += row.tr_mul(row) * weight;
            target += row.tr_mul(way) * weight;
        }
        fit = Some(normal.cholesky()?.solve(&target));
    }
    // The length of the cosine and sine is odometry's own error of scale.
    let (fit, scale) = (fit?, fit?.z.hypot(fit?.w));
    let agreeing = rows.iter().filter(|(row, way)| (row * fit - way).norm() < 3.0 * SCALE_M).count();
    (2 * agreeing > rows.len() && (0.8..1.25).contains(&scale))
        .then(|| pose::planar(fit.x / scale, fit.y / scale, fit.w.atan2(fit.z)))
}
