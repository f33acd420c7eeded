//! A two-number lens that spans pinholes and fisheyes, for the first rough calibration.

use hereabouts_core::{Lens, LensModel};
use nalgebra::{Matrix2, Vector2, Vector3};

/// A lens that sees further off its axis than this, in radians, is modelled as a fisheye.
const WIDEST_PLUMB_BOB: f64 = 0.96;

/// A change to a starting lens, by the division model (Fitzgibbon, 2001).
#[derive(Clone, Copy)]
pub struct RoughLens {
    /// The focal length, over the starting one.
    pub zoom: f64,
    /// 0 for a pinhole, and about -1/3 for an equidistant fisheye.
    pub bend: f64,
}

impl RoughLens {
    /// Beyond real lenses lie ones that squeeze all rays together, and so would fit any poses at all.
    pub fn within_reason(zoom: f64, bend: f64) -> Self {
        Self { zoom: zoom.clamp(0.2, 4.0), bend: bend.clamp(-0.45, 0.05) }
    }

    /// The unit ray of what the starting lens takes for `point`.
    #[inline]
    pub fn ray(&self, point: Vector2<f64>) -> Vector3<f64> {
        let point = point / self.zoom;
        point.push(1.0 + self.bend * point.norm_squared()).normalize()
    }

    /// `start` with its focal length changed.
    pub fn zoomed(&self, start: &Lens) -> Lens {
        Lens { focal_px: start.focal_px.map(|focal| focal * self.zoom), ..*start }
    }

    /// The ROS model closest to this change of a `pinhole`.
    pub fn to_lens(self, pinhole: &Lens) -> Lens {
        let corner = Vector2::from(pinhole.centre_px).norm() / pinhole.focal_px[0];
        let angle_at = |radius: f64| self.ray(Vector2::new(radius, 0.0)).z.acos();
        let model = if angle_at(corner) > WIDEST_PLUMB_BOB { LensModel::Equidistant } else { LensModel::PlumbBob };
        // Both models are radius = t (1 + k1 t^2 + k2 t^4), where t is the angle or its tangent.
        let (mut normal, mut target) = (Matrix2::identity() * 1e-12, Vector2::zeros());
        for radius in (1..=20).map(|step| corner * f64::from(step) / 20.0) {
            let t = if model == LensModel::Equidistant { angle_at(radius) } else { angle_at(radius).tan() };
            let powers = Vector2::new(t.powi(3), t.powi(5));
            normal += powers * powers.transpose();
            target += powers * (radius / self.zoom - t);
        }
        let mut lens = Lens { model, ..self.zoomed(pinhole) };
        lens.distortion[..2].copy_from_slice((normal.try_inverse().unwrap_or_default() * target).as_slice());
        lens
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use hereabouts_core::Size;

    #[test]
    fn the_fitted_model_sees_the_same_rays() {
        let pinhole = Lens::pinhole(Size { width: 640, height: 480 }, 640.0);
        for (zoom, bend, model) in [(0.8, -0.1, LensModel::PlumbBob), (0.5, -0.33, LensModel::Equidistant)] {
            let (rough, point) = (RoughLens { zoom, bend }, Vector2::new(0.4, 0.2));
            let (lens, ray) = (rough.to_lens(&pinhole), rough.ray(point));
            assert_eq!(lens.model, model);
            assert!((lens.project(ray.xy() / ray.z).pixel - pinhole.project(point).pixel).norm() < 0.5);
        }
    }
}
