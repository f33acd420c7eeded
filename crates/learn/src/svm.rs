//! Linear support vector machines, one for each class against the rest, with the squared hinge loss. They are trained
//! by coordinate descent on the dual, with shrinking (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008).

use crate::dense::{Activation, Layer};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;
use hereabouts_core::seeded;
use rand::seq::SliceRandom;
use rayon::prelude::*;

/// Descent stops when the projected gradients span less than this.
const TOLERANCE: f32 = 0.1;
const MAX_PASSES: usize = 300;
/// Machines that visit the samples together, so that each is fetched from memory once for all of them.
const TOGETHER: usize = 8;

/// A vector and its class.
pub type Sample<'a> = (&'a [f32], usize);

/// A layer that scores each class, for each of the `costs` of error. Rising costs are quickest, since each starts from
/// the last. A class without samples scores about -1 everywhere.
pub fn linear_svms(samples: &[Sample], classes: usize, costs: &[f32]) -> Vec<Layer> {
    let width = samples.iter().map(|sample| sample.0.len()).max().unwrap_or(0);
    let squares = Vec::from_iter(samples.iter().map(|(vector, _)| vector.iter().map(|value| value * value).sum()));
    let mut machines = Vec::from_iter((0..classes).map(|class| Machine::new(class, width, samples.len())));
    let layer = |&cost: &f32| {
        machines.par_chunks_mut(TOGETHER).for_each(|machines| {
            dispatch!(Level::new(), simd => descend(simd, machines, samples, &squares, 0.5 / cost));
        });
        Layer {
            weights: (0..width * classes)
                .map(|index| machines[index % classes].weights[index / classes / 16].0[index / classes % 16])
                .collect(),
            biases: machines.iter().map(|machine| machine.bias).collect(),
            activation: Activation::Linear,
        }
    };
    costs.iter().map(layer).collect()
}

/// `squares` holds each sample's squared length.
#[simd]
fn descend<S: Simd>(simd: S, machines: &mut [Machine], samples: &[Sample], squares: &[f32], softness: f32) {
    let (mut order, random) = (Vec::from_iter(0..samples.len()), &mut seeded(0));
    let mut unsettled = Vec::from_iter(machines);
    unsettled.iter_mut().for_each(|machine| machine.recall_all());
    for _ in 0..MAX_PASSES {
        order.shuffle(random);
        for &index in &order {
            for machine in &mut unsettled {
                if machine.active[index] {
                    machine.visit(simd, index, samples[index], squares[index], softness);
                }
            }
        }
        unsettled.retain_mut(|machine| !machine.end_pass());
        if unsettled.is_empty() {
            return;
        }
    }
}

/// Aligned, since a store across two cache lines takes twice as long.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Block([f32; 16]);

/// The bias is the weight of one more input that is always 1.
struct Machine {
    class: usize,
    weights: Vec<Block>,
    bias: f32,
    duals: Vec<f32>,
    /// The samples that have not been set aside, and whether this pass began with all of them.
    active: Vec<bool>,
    is_whole: bool,
    /// The least and the greatest projected gradient of this pass, and the greatest of the last.
    span: [f32; 2],
    last_most: f32,
}

impl Machine {
    fn new(class: usize, width: usize, samples: usize) -> Self {
        let (weights, duals, active) =
            (vec![Block::default(); width / 16 + 1], vec![0.0; samples], vec![true; samples]);
        Self { class, weights, bias: 0.0, duals, active, is_whole: true, span: [0.0; 2], last_most: f32::INFINITY }
    }

    fn recall_all(&mut self) {
        self.active.fill(true);
        (self.is_whole, self.last_most) = (true, f32::INFINITY);
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, index: usize, (vector, label): Sample, square: f32, softness: f32) {
        let (dual, sign) = (self.duals[index], if label == self.class { 1.0 } else { -1.0 });
        let gradient = sign * (dot(simd, &self.weights, vector) + self.bias) - 1.0 + softness * dual;
        // A sample well beyond the margin is set aside until the rest have settled.
        self.active[index] = dual > 0.0 || gradient <= self.last_most;
        if dual > 0.0 || gradient < 0.0 {
            self.span = [self.span[0].min(gradient), self.span[1].max(gradient)];
            self.duals[index] = (dual - gradient / (square + 1.0 + softness)).max(0.0);
            let step = sign * (self.duals[index] - dual);
            self.bias += step;
            let (blocks, rest) = vector.as_chunks();
            for (Block(weights), values) in self.weights.iter_mut().zip(blocks) {
                f32x16::load_array_ref(simd, values)
                    .mul_add(step, f32x16::load_array_ref(simd, weights))
                    .store_slice(weights);
            }
            self.weights[blocks.len()].0.iter_mut().zip(rest).for_each(|(weight, value)| *weight += step * value);
        }
    }

    /// Whether it has settled.
    fn end_pass(&mut self) -> bool {
        let ([least, most], was_whole) = (std::mem::take(&mut self.span), std::mem::take(&mut self.is_whole));
        self.last_most = if most > 0.0 { most } else { f32::INFINITY };
        if most - least < TOLERANCE {
            self.recall_all();
        }
        was_whole && most - least < TOLERANCE
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, weights: &[Block], vector: &[f32]) -> f32 {
    let ((blocks, rest), mut sums) = (vector.as_chunks::<16>(), [f32x16::splat(simd, 0.0); 4]);
    for (Block(weights), values) in weights.iter().zip(blocks) {
        // Taking the sums in turn keeps each from waiting for the last.
        let sum = f32x16::load_array_ref(simd, weights).mul_add(f32x16::load_array_ref(simd, values), sums[0]);
        sums = [sums[1], sums[2], sums[3], sum];
    }
    let rest: f32 = weights[blocks.len()].0.iter().zip(rest).map(|(weight, value)| weight * value).sum();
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
