//! Whether two rays can be of one point, given the motion between their cameras.

use hereabouts_core::Pose;
use nalgebra::{Matrix3, Vector3};

/// Nothing is expected nearer to the camera than this.
const NEAREST_M: f64 = 0.3;

/// The motion from a first camera's optical frame to a second's.
#[derive(Clone, Copy)]
pub struct Motion {
    pub rotation: Matrix3<f64>,
    pub translation: Vector3<f64>,
}

impl Motion {
    pub fn of(second_from_first: &Pose) -> Self {
        Self {
            rotation: second_from_first.rotation.to_rotation_matrix().into_inner(),
            translation: second_from_first.translation.vector,
        }
    }

    /// How far the second unit ray is from the nearest that could see the first ray's point. About radians.
    ///
    /// Unlike the distance to the epipolar line, this tells forward from backward and holds for a turn on the spot.
    #[inline]
    pub fn miss(&self, [first, second]: &[Vector3<f64>; 2]) -> Vector3<f64> {
        let far = self.rotation * first;
        let parallax = second.cross(&self.translation);
        let inverse_depth = -second.cross(&far).dot(&parallax) / (parallax.norm_squared() + 1e-12);
        (far + inverse_depth.clamp(0.0, NEAREST_M.recip()) * self.translation).normalize() - second
    }

    /// The median of [`Self::miss`] over some pairs of rays.
    pub fn usual_miss(&self, rays: impl Iterator<Item = [Vector3<f64>; 2]>) -> f64 {
        hereabouts_core::stats::median(rays.map(|rays| self.miss(&rays).norm())).unwrap_or(f64::INFINITY)
    }
}
