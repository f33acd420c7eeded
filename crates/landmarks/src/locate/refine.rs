//! Polishes a pose against matches.

use super::matches::Matches;
use super::p3p::OpticalFromLocal;
use fearless_simd::Simd;
use nalgebra::Rotation3;

const MAX_STEPS: usize = 6;

/// Robust Gauss-Newton steps over the matches within `limit_px`. `None` if they do not determine a pose.
#[inline(always)]
pub fn refine<S: Simd>(
    simd: S,
    matches: &Matches,
    mut pose: OpticalFromLocal,
    scale_px: f32,
    limit_px: f32,
) -> Option<OpticalFromLocal> {
    for _ in 0..MAX_STEPS {
        let normal = matches.normal(simd, &pose, scale_px, limit_px);
        let step = -normal.matrix.cholesky()?.solve(&normal.gradient);
        let turn = Rotation3::new(step.xyz());
        pose = OpticalFromLocal {
            rotation: turn * pose.rotation,
            translation: turn * pose.translation + step.fixed_rows::<3>(3),
        };
        // The cost falls by about this much, in squared pixels.
        if -step.dot(&normal.gradient) < 0.05 {
            break;
        }
    }
    pose.translation.iter().all(|value| value.is_finite()).then_some(pose)
}
