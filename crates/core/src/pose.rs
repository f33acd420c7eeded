//! Rigid transforms. `a_from_b` takes a point in frame b to frame a, so it is also b's pose in a.

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};
use serde::{Deserialize, Serialize};

/// A rotation and a translation in metres.
pub type Pose = Isometry3<f64>;

/// Whose poses a run records. Answers are of the same frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PoseKind {
    /// A robot's base on the floor: x forward, y left, z up.
    Base,
    /// The camera's own optical frame, free in six degrees: x right, y down, z forward.
    Camera,
}

/// A pose on the floor.
pub fn planar(x: f64, y: f64, yaw: f64) -> Pose {
    from_xyz_rpy([x, y, 0.0], [0.0, 0.0, yaw])
}

/// A pose as a URDF joint gives it: roll about x, then pitch about the fixed y, then yaw about the fixed z.
pub fn from_xyz_rpy(xyz: [f64; 3], [roll, pitch, yaw]: [f64; 3]) -> Pose {
    Pose::from_parts(Vector3::from(xyz).into(), UnitQuaternion::from_euler_angles(roll, pitch, yaw))
}

/// Roll, pitch and yaw, as [`from_xyz_rpy`] takes them.
pub fn rpy(pose: &Pose) -> [f64; 3] {
    pose.rotation.euler_angles().into()
}

/// Turns optical axes (x right, y down, z forward) into a link's (x forward, y left, z up).
pub fn link_from_optical() -> Pose {
    Pose::from_parts(Default::default(), UnitQuaternion::new_unchecked(Quaternion::new(0.5, -0.5, 0.5, -0.5)))
}

/// The metres and the radians between two poses.
pub fn gap(a: &Pose, b: &Pose) -> (f64, f64) {
    ((a.translation.vector - b.translation.vector).norm(), a.rotation.angle_to(&b.rotation))
}

/// The pose that lies a `share` of the way from one to the other.
pub fn between(from: &Pose, to: &Pose, share: f64) -> Pose {
    let turn = UnitQuaternion::from_scaled_axis((from.rotation.inverse() * to.rotation).scaled_axis() * share);
    Pose::from_parts(from.translation.vector.lerp(&to.translation.vector, share).into(), from.rotation * turn)
}

/// The pose on the floor under this one, with the same heading.
pub fn flattened(pose: &Pose) -> Pose {
    planar(pose.translation.x, pose.translation.y, rpy(pose)[2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn optical_axes_are_right_down_forward() {
        let link = link_from_optical();
        assert!((link * Vector3::z() - Vector3::x()).norm() < 1e-12);
        assert!((link * Vector3::x() + Vector3::y()).norm() < 1e-12);
        assert!((link * Vector3::y() + Vector3::z()).norm() < 1e-12);
    }

    #[test]
    fn positive_pitch_looks_down_and_yaw_comes_last() {
        let forward = from_xyz_rpy([0.0; 3], [0.3, 0.2, std::f64::consts::FRAC_PI_2]) * Vector3::x();
        assert!((forward - Vector3::new(0.0, 0.2f64.cos(), -0.2f64.sin())).norm() < 1e-12);
    }
}
