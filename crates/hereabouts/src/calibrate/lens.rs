//! Fits a lens to map points that several images show. Each image's pose is fitted with it, and eliminated.

use hereabouts_core::{LENS_PARAMETERS, Lens, Pose, Tie};
use nalgebra::{Matrix2x3, Matrix6, Point3, SMatrix, SVector, Vector6};

const STEPS: usize = 12;
/// The error at which a tie counts half, as a share of the image's width.
const SCALE: f64 = 0.002;

type ByLens = SVector<f64, LENS_PARAMETERS>;

/// One image.
pub struct Shot {
    pub optical_from_map: Pose,
    pub ties: Vec<Tie>,
}

/// The lens that fits best, held toward `start` by these deviations. The shots' poses are left fitted to it.
pub fn fit(start: &Lens, deviations: [f64; LENS_PARAMETERS], shots: &mut [Shot]) -> Option<Lens> {
    let (mut lens, pull) = (*start, ByLens::from(deviations).map(|deviation| deviation.powi(-2)));
    for _ in 0..STEPS {
        let (mut matrix, mut gradient) = (SMatrix::from_diagonal(&pull), pull.component_mul(&lens.step_from(start)));
        let mut eliminated = Vec::new();
        for shot in &*shots {
            let (mut of_pose, mut between, mut by_pose) =
                (Matrix6::identity() * 1e-3, SMatrix::<f64, 6, LENS_PARAMETERS>::zeros(), Vector6::zeros());
            for tie in &shot.ties {
                let seen = shot.optical_from_map * Point3::from(tie.position);
                let projected = lens.project(seen.coords.xy() / seen.z);
                let miss = projected.pixel - nalgebra::Vector2::from(tie.pixel);
                let weight =
                    f64::from(seen.z > 0.0) / (1.0 + miss.norm_squared() / (SCALE * lens.size.width as f64).powi(2));
                let by_seen = projected.by_point
                    * Matrix2x3::new(1.0, 0.0, -seen.x / seen.z, 0.0, 1.0, -seen.y / seen.z)
                    / seen.z;
                let mut by_step = SMatrix::<f64, 2, 6>::zeros();
                by_step.fixed_columns_mut::<3>(0).copy_from(&by_seen);
                by_step.fixed_columns_mut::<3>(3).copy_from(&(by_seen * -seen.coords.cross_matrix()));
                of_pose += by_step.tr_mul(&by_step) * weight;
                between += by_step.tr_mul(&projected.by_lens) * weight;
                by_pose += by_step.tr_mul(&miss) * weight;
                matrix += projected.by_lens.tr_mul(&projected.by_lens) * weight;
                gradient += projected.by_lens.tr_mul(&miss) * weight;
            }
            let inverse = of_pose.cholesky()?.inverse();
            matrix -= between.tr_mul(&(inverse * between));
            gradient -= between.tr_mul(&(inverse * by_pose));
            eliminated.push((inverse * between, inverse * by_pose));
        }
        let step = -matrix.cholesky()?.solve(&gradient);
        lens = lens.stepped(&step);
        for (shot, (by_lens, own)) in shots.iter_mut().zip(eliminated) {
            let moved = -(by_lens * step + own);
            shot.optical_from_map = Pose::new(moved.xyz(), moved.fixed_rows::<3>(3).into()) * shot.optical_from_map;
        }
    }
    Lens::new(lens.size, lens.focal_px, lens.centre_px, lens.model, &lens.distortion[..lens.model.coefficients()]).ok()
}
