//! Robust least squares over a few parameters, with derivatives by differences.

use nalgebra::{SMatrix, SVector, Vector3};

/// The Cauchy loss of a squared error. An error of `scale` counts half as much as in plain least squares.
#[inline]
pub fn cauchy_loss(squared: f64, scale: f64) -> f64 {
    scale * scale * (squared / (scale * scale)).ln_1p()
}

/// The weight that makes a squared error stand in for [`cauchy_loss`] nearby.
#[inline]
pub fn cauchy_weight(squared: f64, scale: f64) -> f64 {
    (1.0 + squared / (scale * scale)).recip()
}

/// Lowers the Cauchy loss of `residuals` at scale 1, plus a pull of each parameter toward zero by its `deviation`.
///
/// Returns the parameters reached and their cost.
pub fn minimise<const N: usize>(
    deviations: SVector<f64, N>,
    steps: usize,
    residuals: impl Fn(&SVector<f64, N>) -> Vec<Vector3<f64>>,
) -> (SVector<f64, N>, f64) {
    const NUDGE: f64 = 1e-6;
    let stiffness = deviations.map(|deviation| deviation.powi(-2));
    let evaluate = |at: SVector<f64, N>| {
        let misses = residuals(&at);
        let loss: f64 = misses.iter().map(|miss| cauchy_loss(miss.norm_squared(), 1.0)).sum();
        (at, misses, loss + at.component_mul(&at).dot(&stiffness))
    };
    let (mut at, mut misses, mut cost) = evaluate(SVector::zeros());
    for _ in 0..steps {
        let nudged: [_; N] = std::array::from_fn(|index| {
            residuals(&(at + SVector::<f64, N>::from_fn(|row, _| if row == index { NUDGE } else { 0.0 })))
        });
        let (mut normal, mut gradient) =
            (SMatrix::<f64, N, N>::from_diagonal(&stiffness), at.component_mul(&stiffness));
        for (index, miss) in misses.iter().enumerate() {
            let slope = SMatrix::<f64, N, 3>::from_fn(|column, row| (nudged[column][index][row] - miss[row]) / NUDGE);
            let weighted = slope * cauchy_weight(miss.norm_squared(), 1.0);
            normal += weighted * slope.transpose();
            gradient += weighted * miss;
        }
        let Some(step) = normal.cholesky().map(|factor| factor.solve(&gradient)) else { break };
        // Reweighting understates the step, so a long one is tried first.
        let mut trials = [2.0, 1.0, 0.3, 0.1].into_iter().map(|length| evaluate(at - step * length));
        let Some(better) = trials.find(|trial| trial.2 < cost) else { break };
        let settled = better.2 > cost * (1.0 - 1e-4);
        (at, misses, cost) = better;
        if settled {
            break;
        }
    }
    (at, cost)
}
