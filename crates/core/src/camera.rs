//! A lens, and where it sits on the robot.

use crate::pose::{self, Pose};
use crate::{Lens, PoseKind};
use serde::{Deserialize, Serialize};

/// Where the camera sits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    /// The optical frame's pose in the frame that poses are given for.
    pub base_from_optical: Pose,
}

impl Mount {
    /// A mount as a URDF joint gives it: x forward, y left, z up; positive pitch looks down.
    pub fn from_xyz_rpy(xyz: [f64; 3], rpy: [f64; 3]) -> Self {
        Self { base_from_optical: pose::from_xyz_rpy(xyz, rpy) * pose::link_from_optical() }
    }

    /// The offset and the angles, all zero for a camera that sits at the posed frame and looks straight ahead.
    pub fn xyz_rpy(&self, kind: PoseKind) -> ([f64; 3], [f64; 3]) {
        let joint = match kind {
            PoseKind::Base => self.base_from_optical * pose::link_from_optical().inverse(),
            PoseKind::Camera => self.base_from_optical,
        };
        (joint.translation.vector.into(), pose::rpy(&joint))
    }

    /// [`Self::xyz_rpy`] as text.
    pub fn describe(&self, kind: PoseKind) -> String {
        let (xyz, rpy) = self.xyz_rpy(kind);
        format!("xyz {xyz:.3?} m, rpy {rpy:.4?} rad")
    }
}

/// What a run says of its camera. Teaching finds what is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The lens, if known.
    pub lens: Option<Lens>,
    /// The mount, if known.
    pub mount: Option<Mount>,
}

/// A fully known camera.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    /// Its intrinsics.
    pub lens: Lens,
    /// Where it sits.
    pub mount: Mount,
}
