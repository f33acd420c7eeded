//! One guess at where the robot is: an extended Kalman filter over its pose.
//!
//! Errors are a shift along the map's axes and a turn about them, as in [`Estimate::covariance`].

use hereabouts_core::{Estimate, Pose, PoseKind, pose};
use nalgebra::{Matrix6, UnitQuaternion, Vector3, Vector6};

/// The 99.99th percentile of chi-squared with six degrees of freedom.
const GATE: f64 = 27.9;
/// A fix this near the prediction, in metres and radians, is of the same place, whatever the gate says: the wheels
/// slipped, or a stamp is off.
const SAME_PLACE: (f64, f64) = (0.4, 0.25);
/// A fix with fewer inliers is faint. Such fixes take about this long to pull the pose somewhere unexpected.
pub const CLEAR_INLIERS: usize = 200;
const INSISTENCE_S: f64 = 1.5;
/// A pose is lost once its deviation has grown by this much since the last fix, in metres or radians.
const LOST: [f64; 2] = [0.15, 0.055];
const HOPELESS: f64 = 8.0;
/// Successive fixes share much of their error, which no filter can average away. This share of a fix's covariance is
/// added to what is reported.
const SHARED_ERROR: f64 = 0.5;

/// Odometry's variances: in m² for each metre driven and radian turned, and in rad² for each of those.
const ODOMETRY_SHIFT: [f64; 2] = [0.02 * 0.02, 0.005 * 0.005];
const ODOMETRY_TURN: [f64; 2] = [0.015 * 0.015, 0.02 * 0.02];
/// Its errors of scale do not average out: shares of the whole way since the last fix.
const ODOMETRY_SCALE: f64 = 0.02;
/// Variances a second for what no sensor shows, such as a push, in m² and rad².
const UNSEEN: [f64; 2] = [0.015 * 0.015, 0.005 * 0.005];
/// Without odometry: the deviations of acceleration, in m/s² and rad/s².
const ACCELERATION: [f64; 2] = [1.0, 3.0];
/// A base's least deviations off the floor, in metres and radians. More are learned from how its fixes lean.
const LEAST_LEAN: [f64; 2] = [0.005, 0.003];

/// What happened since the last image.
#[derive(Clone, Copy)]
pub struct Step {
    pub seconds: f64,
    /// The base's motion in its own frame, if odometry saw it.
    pub odometry: Option<Pose>,
    /// Without odometry: the metres and radians by which the motion may differ from the last, whatever the time says.
    pub doubt: [f64; 2],
}

#[derive(Clone)]
pub struct Belief {
    kind: PoseKind,
    pose: Pose,
    covariance: Matrix6<f64>,
    /// The last fix's covariance, and this one's just after that.
    of_fix: Matrix6<f64>,
    settled: Matrix6<f64>,
    /// The pose then, and since then the seconds, the metres and the radians; and the images.
    fixed_at: Pose,
    since: [f64; 3],
    unfixed: u32,
    /// Along and about the base's axes.
    velocity: Vector6<f64>,
    /// The mean squares of the fixes' height and tilt.
    lean: [f64; 2],
    /// Fixes that bore it out, and fixes in a row that did not.
    pub support: u32,
    pub strikes: u32,
}

impl Belief {
    pub fn new(kind: PoseKind, fix: &Estimate) -> Self {
        let (pose, covariance) = (fix.map_from_base, fix.covariance);
        let (velocity, lean) = (Vector6::zeros(), [0.02f64.powi(2), 0.05f64.powi(2)]);
        Self {
            kind,
            pose,
            covariance,
            of_fix: covariance,
            settled: covariance,
            fixed_at: pose,
            since: [0.0; 3],
            unfixed: 0,
            velocity,
            lean,
            support: 1,
            strikes: 0,
        }
    }

    /// A guess from outside, which counts as so many fixes.
    pub fn hinted(kind: PoseKind, hint: &Estimate, support: u32) -> Self {
        Self { support, ..Self::new(kind, hint) }
    }

    pub fn estimate(&self, inliers: usize) -> Estimate {
        Estimate { map_from_base: self.pose, covariance: self.covariance + self.of_fix * SHARED_ERROR, inliers }
    }

    pub fn is_lost(&self) -> bool {
        self.has_spread(1.0)
    }

    /// Whether it is so vague that a fix which fits it says nothing for it.
    pub fn is_hopeless(&self) -> bool {
        self.unfixed > 1 && self.has_spread(HOPELESS)
    }

    fn has_spread(&self, times_lost: f64) -> bool {
        let grown = self.covariance - self.settled;
        let axes = if self.kind == PoseKind::Base { &[0, 1, 5][..] } else { &[0, 1, 2, 3, 4, 5] };
        axes.iter().any(|&axis| grown[(axis, axis)] > (times_lost * LOST[axis / 3]).powi(2))
    }

    pub fn predict(&mut self, step: Step) {
        self.unfixed = self.unfixed.saturating_add(1);
        let coasted = self.velocity * step.seconds;
        let motion = step.odometry.unwrap_or_else(|| Pose::new(coasted.xyz(), coasted.fixed_rows::<3>(3).into()));
        let (before, moved) =
            (self.since, [step.seconds.abs(), motion.translation.vector.norm(), motion.rotation.angle()]);
        self.since = std::array::from_fn(|kind| before[kind] + moved[kind]);
        let squares_grown = |kind: usize| self.since[kind].powi(2) - before[kind].powi(2);
        let noise = [0, 1].map(|kind| {
            let by_motion = [ODOMETRY_SHIFT, ODOMETRY_TURN][kind];
            UNSEEN[kind] * moved[0]
                + match step.odometry {
                    Some(_) => {
                        by_motion[0] * moved[1]
                            + by_motion[1] * moved[2]
                            + ODOMETRY_SCALE.powi(2) * squares_grown(1 + kind)
                    }
                    None => {
                        step.doubt[kind].powi(2)
                            + (ACCELERATION[kind] / 2.0).powi(2)
                                * (self.since[0].powi(4) - before[0].powi(4) + 0.01 * moved[0] * moved[0])
                    }
                }
        });
        if self.kind == PoseKind::Base {
            self.pose = pose::flattened(&self.pose);
        }
        // An error of heading swings the whole step.
        let mut by_error = Matrix6::identity();
        by_error.fixed_view_mut::<3, 3>(0, 3).copy_from(&-(self.pose * motion.translation.vector).cross_matrix());
        self.pose *= motion;
        self.pose.rotation.renormalize();
        self.covariance = by_error * self.covariance * by_error.transpose()
            + Matrix6::from_diagonal(&Vector6::from_fn(|axis, _| noise[axis / 3]));
        if self.kind == PoseKind::Base {
            // A base comes back to the floor, so how it leaned at the last image says nothing of the next.
            for axis in 2..5 {
                self.covariance.fill_row(axis, 0.0);
                self.covariance.fill_column(axis, 0.0);
                self.covariance[(axis, axis)] = 2.0 * self.lean[axis / 3] + LEAST_LEAN[axis / 3].powi(2);
            }
        }
    }

    /// How unlikely a fix is under this belief, if it is of the same place at all.
    pub fn surprise(&self, fix: &Estimate) -> Option<f64> {
        let (miss, (metres, radians)) = (self.miss(fix), pose::gap(&self.pose, &fix.map_from_base));
        let surprise = miss.dot(&(self.covariance + fix.covariance).cholesky()?.solve(&miss));
        (surprise < GATE || metres < SAME_PLACE.0 && radians < SAME_PLACE.1).then_some(surprise)
    }

    pub fn correct(&mut self, fix: &Estimate) {
        let miss = self.miss(fix);
        let mut noise = fix.covariance;
        if self.surprise(fix).is_none_or(|surprise| surprise > GATE) {
            // A clear fix shows that the prediction is off. A faint one may be off itself, so it must keep insisting.
            let is_faint = (1..CLEAR_INLIERS).contains(&fix.inliers);
            let blame = if is_faint { (self.since[0] / INSISTENCE_S).min(1.0) } else { 1.0 };
            self.covariance += miss * miss.transpose() * blame;
            noise += miss * miss.transpose() * (1.0 - blame);
        }
        let Some(sum) = (self.covariance + noise).cholesky() else { return };
        let gain = sum.solve(&self.covariance).transpose();
        let (shift, rest) = (gain * miss, Matrix6::identity() - gain);
        let turn = UnitQuaternion::new(shift.fixed_rows::<3>(3).into_owned());
        self.pose = Pose::from_parts((self.pose.translation.vector + shift.xyz()).into(), turn * self.pose.rotation);
        self.covariance = rest * self.covariance * rest.transpose() + gain * noise * gain.transpose();

        let level = |pose: &Pose| if self.kind == PoseKind::Base { pose::flattened(pose) } else { *pose };
        if self.since[0] > 1e-3 {
            // Over very short times the fixes' own noise would pass for speed.
            let (way, trust) = (level(&self.fixed_at).inv_mul(&level(&self.pose)), (self.since[0] / 0.2).min(1.0));
            self.velocity = self
                .velocity
                .lerp(&(stacked(way.translation.vector, way.rotation.scaled_axis()) / self.since[0]), trust);
        }
        let (height, tilt) = pose::gap(&level(&self.pose), &self.pose);
        self.lean = [(self.lean[0], height), (self.lean[1], tilt)].map(|(mean, now)| 0.9 * mean + 0.1 * now * now);
        (self.of_fix, self.settled, self.fixed_at, self.since) = (fix.covariance, self.covariance, self.pose, [0.0; 3]);
        if self.covariance.trace() * 10.0 < fix.covariance.trace() {
            // A vague fix adds next to nothing, and so shares next to none of its error.
            self.of_fix = self.covariance;
        }
        (self.support, self.strikes, self.unfixed) = (self.support.saturating_add(1), 0, 0);
    }

    fn miss(&self, fix: &Estimate) -> Vector6<f64> {
        let found = &fix.map_from_base;
        stacked(
            found.translation.vector - self.pose.translation.vector,
            (found.rotation / self.pose.rotation).scaled_axis(),
        )
    }
}

fn stacked(shift: Vector3<f64>, turn: Vector3<f64>) -> Vector6<f64> {
    Vector6::from_iterator(shift.iter().chain(&turn).copied())
}
