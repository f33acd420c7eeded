//! The ROS lens models. A *point* is (x/z, y/z) in optical axes; a *pixel* counts from the top left pixel's centre.

use crate::Size;
use nalgebra::{Matrix2, SMatrix, SVector, Vector2};
use serde::{Deserialize, Serialize};

/// The values that calibration adjusts: log focal length, centre x and y, and the first two radial terms.
pub const LENS_PARAMETERS: usize = 5;

/// Rays more than 80 degrees off the axis are not used: their points run away to infinity.
const MAX_RADIUS: f64 = 5.67;

/// A distortion model, by its ROS name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LensModel {
    /// k1, k2, p1, p2, k3.
    PlumbBob,
    /// k1, k2, p1, p2, k3, k4, k5, k6.
    RationalPolynomial,
    /// A fisheye: k1, k2, k3, k4.
    Equidistant,
}

impl LensModel {
    /// The name in a ROS calibration.
    pub fn name(self) -> &'static str {
        match self {
            Self::PlumbBob => "plumb_bob",
            Self::RationalPolynomial => "rational_polynomial",
            Self::Equidistant => "equidistant",
        }
    }

    /// How many coefficients it has.
    pub fn coefficients(self) -> usize {
        match self {
            Self::PlumbBob => 5,
            Self::RationalPolynomial => 8,
            Self::Equidistant => 4,
        }
    }
}

/// Why numbers do not make a lens.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LensError {
    /// A value is NaN or infinite.
    #[error("the calibration holds a value that is not a finite number")]
    NotFinite,
    /// The image size is empty or too large.
    #[error("the calibration's image size is {0}")]
    Size(Size),
    /// A focal length is zero or negative.
    #[error("the focal length is {0} pixels, but must be positive")]
    Focal(f64),
    /// Non-zero coefficients lie past the model's last.
    #[error("{} has {} distortion coefficients, but {actual} were given", .model.name(), .model.coefficients())]
    Coefficients {
        /// The stated model.
        model: LensModel,
        /// How many were given.
        actual: usize,
    },
}

/// A camera's intrinsics.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lens {
    /// The image size that the other values are for.
    pub size: Size,
    /// fx and fy, in pixels.
    pub focal_px: [f64; 2],
    /// cx and cy.
    pub centre_px: [f64; 2],
    /// What `distortion` means.
    pub model: LensModel,
    /// The model's coefficients in ROS order, then zeros.
    pub distortion: [f64; 8],
}

/// A pixel, and how it moves.
pub struct Projected {
    /// Where the point lands.
    pub pixel: Vector2<f64>,
    /// Its derivative by the point.
    pub by_point: Matrix2<f64>,
    /// Its derivative by the step that [`Lens::stepped`] takes.
    pub by_lens: SMatrix<f64, 2, LENS_PARAMETERS>,
}

impl Lens {
    /// A checked lens. Missing coefficients are zero.
    pub fn new(
        size: Size,
        focal_px: [f64; 2],
        centre_px: [f64; 2],
        model: LensModel,
        coefficients: &[f64],
    ) -> Result<Self, LensError> {
        if !focal_px.iter().chain(&centre_px).chain(coefficients).all(|value| value.is_finite()) {
            return Err(LensError::NotFinite);
        }
        if !(1..=crate::Image::MAX_PIXELS).contains(&size.area()) {
            return Err(LensError::Size(size));
        }
        if let Some(&focal) = focal_px.iter().find(|&&focal| focal <= 0.0) {
            return Err(LensError::Focal(focal));
        }
        if coefficients.iter().skip(model.coefficients()).any(|&value| value != 0.0) {
            return Err(LensError::Coefficients { model, actual: coefficients.len() });
        }
        let distortion = std::array::from_fn(|index| coefficients.get(index).copied().unwrap_or(0.0));
        Ok(Self { size, focal_px, centre_px, model, distortion })
    }

    /// A lens with square pixels, centred, without distortion.
    pub fn pinhole(size: Size, focal_px: f64) -> Self {
        let centre_px = [size.width, size.height].map(|side| (side as f64 - 1.0) / 2.0);
        Self { size, focal_px: [focal_px; 2], centre_px, model: LensModel::PlumbBob, distortion: [0.0; 8] }
    }

    /// The same lens for the image scaled to `size`.
    pub fn resized(&self, size: Size) -> Self {
        if size == self.size {
            return *self;
        }
        let scale = [size.width as f64 / self.size.width as f64, size.height as f64 / self.size.height as f64];
        Self {
            size,
            focal_px: [0, 1].map(|axis| self.focal_px[axis] * scale[axis]),
            centre_px: [0, 1].map(|axis| (self.centre_px[axis] + 0.5) * scale[axis] - 0.5),
            ..*self
        }
    }

    /// The lens after a step in its [`LENS_PARAMETERS`]. The pixels keep their shape: planar motion cannot measure it.
    pub fn stepped(&self, step: &SVector<f64, LENS_PARAMETERS>) -> Self {
        let mut lens = *self;
        for axis in 0..2 {
            lens.focal_px[axis] *= step[0].exp();
            lens.centre_px[axis] += step[1 + axis];
            lens.distortion[axis] += step[3 + axis];
        }
        lens
    }

    /// The step that leads from `start` to this lens.
    pub fn step_from(&self, start: &Self) -> SVector<f64, LENS_PARAMETERS> {
        SVector::from([
            (self.focal_px[0] / start.focal_px[0]).ln(),
            self.centre_px[0] - start.centre_px[0],
            self.centre_px[1] - start.centre_px[1],
            self.distortion[0] - start.distortion[0],
            self.distortion[1] - start.distortion[1],
        ])
    }

    /// The pixel that sees `point`, with its derivatives.
    #[inline]
    pub fn project(&self, point: Vector2<f64>) -> Projected {
        let (x, y, r2) = (point.x, point.y, point.norm_squared());
        let [gain, slope, by_k1, by_k2] = self.radial(r2);
        let (p1, p2) = match self.model {
            LensModel::Equidistant => (0.0, 0.0),
            _ => (self.distortion[2], self.distortion[3]),
        };
        let [fx, fy] = self.focal_px;
        let u = fx * (x * gain + 2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x));
        let v = fy * (y * gain + 2.0 * p2 * x * y + p1 * (r2 + 2.0 * y * y));
        let cross = 2.0 * (x * y * slope + p1 * x + p2 * y);
        let along_x = gain + 2.0 * x * x * slope + 2.0 * p1 * y + 6.0 * p2 * x;
        let along_y = gain + 2.0 * y * y * slope + 2.0 * p2 * x + 6.0 * p1 * y;
        let (fx_x, fy_y) = (fx * x, fy * y);
        let by_lens = [[u, v], [1.0, 0.0], [0.0, 1.0], [fx_x * by_k1, fy_y * by_k1], [fx_x * by_k2, fy_y * by_k2]];
        Projected {
            pixel: Vector2::new(u + self.centre_px[0], v + self.centre_px[1]),
            by_point: Matrix2::new(fx * along_x, fx * cross, fy * cross, fy * along_y),
            by_lens: by_lens.into(),
        }
    }

    /// The point that `pixel` sees. `None` where the model folds over, or the ray is too far off the axis.
    #[inline]
    pub fn unproject(&self, pixel: Vector2<f64>) -> Option<Vector2<f64>> {
        let mut point = (pixel - Vector2::from(self.centre_px)).component_div(&Vector2::from(self.focal_px));
        for _ in 0..20 {
            let Projected { pixel: reached, by_point, .. } = self.project(point);
            if by_point.determinant() <= 0.0 || by_point.trace() <= 0.0 {
                return None;
            }
            let miss = pixel - reached;
            point += by_point.try_inverse()? * miss;
            // Newton's step squares the error, so the step just taken leaves far less than this.
            if miss.norm_squared() < 0.1 * 0.1 {
                return (point.norm_squared() < MAX_RADIUS * MAX_RADIUS).then_some(point);
            }
        }
        None
    }

    /// The radial gain at a squared radius, and its derivatives by that, by k1 and by k2.
    #[inline]
    fn radial(&self, r2: f64) -> [f64; 4] {
        if self.model == LensModel::Equidistant {
            let [k1, k2, k3, k4, ..] = self.distortion;
            let r2 = r2.max(1e-10);
            let angle = r2.sqrt().atan();
            let (a2, ratio) = (angle * angle, angle / r2.sqrt());
            let gain = ratio * (1.0 + a2 * (k1 + a2 * (k2 + a2 * (k3 + a2 * k4))));
            let by_angle = 1.0 + a2 * (3.0 * k1 + a2 * (5.0 * k2 + a2 * (7.0 * k3 + a2 * 9.0 * k4)));
            return [gain, (by_angle / (1.0 + r2) - gain) / (2.0 * r2), ratio * a2, ratio * a2 * a2];
        }
        let [k1, k2, _, _, k3, k4, k5, k6] = self.distortion;
        let divisor = (1.0 + r2 * (k4 + r2 * (k5 + r2 * k6))).recip();
        let gain = (1.0 + r2 * (k1 + r2 * (k2 + r2 * k3))) * divisor;
        let slope = k1 + r2 * (2.0 * k2 + r2 * 3.0 * k3) - gain * (k4 + r2 * (2.0 * k5 + r2 * 3.0 * k6));
        [gain, slope * divisor, r2 * divisor, r2 * r2 * divisor]
    }
}

impl std::fmt::Display for Lens {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let ([fx, fy], [cx, cy], terms) =
            (self.focal_px, self.centre_px, &self.distortion[..self.model.coefficients()]);
        write!(f, "{}, fx {fx:.1}, fy {fy:.1}, cx {cx:.1}, cy {cy:.1}, {} {terms:.4?}", self.size, self.model.name())
    }
}
