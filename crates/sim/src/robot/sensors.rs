//! What the robot believes of its pose, and how its body shakes the camera.

use hereabouts_core::{Pose, Random, pose};
use rand::RngExt;
use rand_distr::StandardNormal;
use std::f64::consts::TAU;

/// A lidar stack's jitter: on each axis, and in yaw.
const LIDAR_NOISE_M: f64 = 0.02;
const LIDAR_NOISE: f64 = 0.009;
/// The errors of the wheels' radius and spacing, and the slip in each step, as shares of the motion.
const WHEEL_ERROR: f64 = 0.015;
const SLIP: f64 = 0.02;
/// Radians that unequal wheels veer by in a metre.
const VEER: f64 = 0.008;
/// Strides, of two steps each, in a second.
const STRIDE_HZ: f64 = 0.85;

hereabouts_core::choices! {
    /// Which poses a run records.
    PoseSource {
        /// The truth, to score against.
        #[default]
        Exact = "exact",
        /// The truth with a lidar stack's noise, to teach from: 2 cm on each axis and half a degree.
        Lidar = "lidar",
    }
}

hereabouts_core::choices! {
    /// How the robot's body moves.
    Gait {
        /// On wheels: the camera is steady.
        #[default]
        Rolling = "rolling",
        /// As a walking humanoid: the camera rolls by 4 degrees, nods and bobs, and its motion blurs the images.
        Walking = "walking",
    }
}

impl PoseSource {
    pub(crate) fn report(self, truth: &Pose, random: &mut Random) -> Pose {
        match self {
            Self::Exact => *truth,
            Self::Lidar => {
                truth
                    * pose::planar(
                        normal(random, LIDAR_NOISE_M),
                        normal(random, LIDAR_NOISE_M),
                        normal(random, LIDAR_NOISE),
                    )
            }
        }
    }
}

impl Gait {
    /// The camera's departure from its mount at a time, in optical axes.
    pub(crate) fn sway(self, seconds: f64) -> Pose {
        let phase = TAU * STRIDE_HZ * seconds;
        match self {
            Self::Rolling => Pose::identity(),
            Self::Walking => pose::from_xyz_rpy(
                [0.0, 0.012 * (2.0 * phase).cos(), 0.0],
                [0.02 * (2.0 * phase).sin(), 0.0, 0.07 * phase.sin()],
            ),
        }
    }

    /// How long the shutter is open.
    pub(crate) fn shutter_s(self) -> f64 {
        match self {
            Self::Rolling => 0.0,
            Self::Walking => 0.015,
        }
    }
}

/// Wheel odometry, which starts at zero and drifts.
pub struct Odometer {
    odom_from_base: Pose,
    /// Lasting errors: of distance, of turns, and the veer.
    errors: [f64; 3],
}

impl Odometer {
    pub fn new(random: &mut Random) -> Self {
        Self {
            odom_from_base: Pose::identity(),
            errors: [WHEEL_ERROR, WHEEL_ERROR, VEER].map(|deviation| normal(random, deviation)),
        }
    }

    /// Its reading after the base moves by `step`, in the base's own axes.
    pub fn advance(&mut self, step: &Pose, random: &mut Random) -> Pose {
        let [distance_error, turn_error, veer] = self.errors;
        let way = step.translation.vector * (1.0 + distance_error + normal(random, SLIP));
        let turn =
            pose::rpy(step)[2] * (1.0 + turn_error + normal(random, SLIP)) + way.norm() * (veer + normal(random, VEER));
        self.odom_from_base *= pose::planar(way.x, way.y, turn);
        self.odom_from_base
    }
}

fn normal(random: &mut Random, deviation: f64) -> f64 {
    deviation * random.sample::<f64, _>(StandardNormal)
}
