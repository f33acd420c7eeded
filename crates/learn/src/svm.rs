//! Linear support vector machines, one for each class against the rest, with the squared hinge loss. They are trained
//! by coordinate descent on the dual, with shrinking (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008).

use crate::dense::{Activation, Layer};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use hereabouts_core::seeded;
use rand::seq::SliceRandom;
use rayon::prelude::*;

/// Descent stops when the projected gradients span less than this.
const TOLERANCE: f32 = 0.1;
const MAX_PASSES: usize = 300;

/// A vector and its class.
pub type Sample<'a> = (&'a [f32], usize);

/// A layer that scores each class, for each of the `costs` of error. Rising costs are quickest, since each starts from
/// the last. A class without samples scores about -1 everywhere.
pub fn linear_svms(samples: &[Sample], classes: usize, costs: &[f32]) -> Vec<Layer> {
    let width = samples.first().map_or(0, |sample| sample.0.len());
    let machines = (0..classes).into_par_iter().with_max_len(1).map(|class| {
        let mut machine = Machine { weights: vec![0.0; width], bias: 0.0, duals: vec![0.0; samples.len()] };
        let solve = |&cost: &f32| {
            dispatch!(Level::new(), simd => machine.descend(simd, samples, class, cost));
            (machine.weights.clone(), machine.bias)
        };
        Vec::from_iter(costs.iter().map(solve))
    });
    let machines: Vec<Vec<(Vec<f32>, f32)>> = machines.collect();
    let layer = |cost: usize| Layer {
        weights: (0..width * classes).map(|index| machines[index % classes][cost].0[index / classes]).collect(),
        biases: machines.iter().map(|machine| machine[cost].1).collect(),
        activation: Activation::Linear,
    };
    (0..costs.len()).map(layer).collect()
}

/// The bias is the weight of one more input that is always 1.
struct Machine {
    weights: Vec<f32>,
    bias: f32,
    duals: Vec<f32>,
}

impl Machine {
    #[simd]
    fn descend<S: Simd>(&mut self, simd: S, samples: &[Sample], class: usize, cost: f32) {
        let (softness, random) = (0.5 / cost, &mut seeded(class as u64));
        let (mut active, mut last_most) = (Vec::from_iter(0..samples.len()), f32::INFINITY);
        for _ in 0..MAX_PASSES {
            active.shuffle(random);
            let (mut least, mut most, mut kept) = (0.0f32, 0.0f32, 0);
            let was_whole = active.len() == samples.len();
            for place in 0..active.len() {
                let index = active[place];
                let ((vector, label), dual) = (samples[index], self.duals[index]);
                let sign = if label == class { 1.0 } else { -1.0 };
                let gradient = sign * (dot(simd, &self.weights, vector) + self.bias) - 1.0 + softness * dual;
                // A sample well beyond the margin is set aside until the rest have settled.
                if dual == 0.0 && gradient > last_most {
                    continue;
                }
                (active[kept], kept) = (index, kept + 1);
                if dual > 0.0 || gradient < 0.0 {
                    (least, most) = (least.min(gradient), most.max(gradient));
                    self.duals[index] = (dual - gradient / (dot(simd, vector, vector) + 1.0 + softness)).max(0.0);
                    let step = sign * (self.duals[index] - dual);
                    self.bias += step;
                    for (weight, value) in self.weights.iter_mut().zip(vector) {
                        *weight += step * value;
                    }
                }
            }
            active.truncate(kept);
            last_most = if most > 0.0 { most } else { f32::INFINITY };
            if most - least < TOLERANCE {
                if was_whole {
                    return;
                }
                (active, last_most) = (Vec::from_iter(0..samples.len()), f32::INFINITY);
            }
        }
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let (lanes, mut sums) = (S::f32s::LEN, [S::f32s::splat(simd, 0.0); 4]);
    let (lefts, rights) = (left.chunks_exact(4 * lanes), right.chunks_exact(4 * lanes));
    let rest: f32 = lefts.remainder().iter().zip(rights.remainder()).map(|(a, b)| a * b).sum();
    for (left, right) in lefts.zip(rights) {
        for (vector, sum) in sums.iter_mut().enumerate() {
            let part = vector * lanes..(vector + 1) * lanes;
            *sum =
                S::f32s::from_slice(simd, &left[part.clone()]).mul_add(S::f32s::from_slice(simd, &right[part]), *sum);
        }
    }
    (sums[0] + sums[1] + (sums[2] + sums[3])).reduce_sum() + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For the points -1 and 1, the loss is w²/2 + 2C(1 - w)², which is least at w = 4C / (1 + 4C).
    #[test]
    fn two_points_give_the_known_optimum() {
        let [left, right] = [-1.0, 1.0].map(|at| [[at].as_slice(), &[0.0; 70]].concat());
        for (layer, cost) in linear_svms(&[(&left, 0), (&right, 1)], 2, &[0.1, 10.0]).iter().zip([0.1, 10.0]) {
            let (scores, best) = (layer.apply(&right), 4.0 * cost / (1.0 + 4.0 * cost));
            assert!((scores[1] - best).abs() < 1e-4 && (scores[0] + best).abs() < 1e-4, "{scores:?}");
        }
    }
}
