//! Linear support vector machines, one for each class against the rest, with the squared hinge loss. They are trained
//! by coordinate descent on the dual, with shrinking (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008).

mod row;

use crate::dense::{Activation, Layer};
use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use hereabouts_core::seeded;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use row::{Block, Row};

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
    let rows: Vec<Row> = samples.par_iter().map(Row::new).collect();
    let mut machines = Vec::from_iter((0..classes).map(|class| Machine::new(class, width, samples.len())));
    let layer = |&cost: &f32| {
        machines.par_chunks_mut(TOGETHER).for_each(|machines| {
            dispatch!(Level::new(), simd => descend(simd, machines, &rows, 0.5 / cost));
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

#[simd]
fn descend<S: Simd>(simd: S, machines: &mut [Machine], rows: &[Row], softness: f32) {
    let (mut order, random) = (Vec::from_iter(0..rows.len()), &mut seeded(0));
    let mut unsettled = Vec::from_iter(machines);
    unsettled.iter_mut().for_each(|machine| machine.recall_all());
    for _ in 0..MAX_PASSES {
        order.shuffle(random);
        for &index in &order {
            for machine in &mut unsettled {
                if machine.active[index] {
                    machine.visit(simd, index, &rows[index], softness);
                }
            }
        }
        unsettled.retain_mut(|machine| !machine.end_pass());
        if unsettled.is_empty() {
            return;
        }
    }
}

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
    fn visit<S: Simd>(&mut self, simd: S, index: usize, row: &Row, softness: f32) {
        let (dual, sign) = (self.duals[index], if row.class == self.class { 1.0 } else { -1.0 });
        let gradient = sign * (row.dot(simd, &self.weights) + self.bias) - 1.0 + softness * dual;
        // A sample well beyond the margin is set aside until the rest have settled.
        self.active[index] = dual > 0.0 || gradient <= self.last_most;
        if dual > 0.0 || gradient < 0.0 {
            self.span = [self.span[0].min(gradient), self.span[1].max(gradient)];
            self.duals[index] = (dual - gradient / (row.squared_length + 1.0 + softness)).max(0.0);
            let step = sign * (self.duals[index] - dual);
            self.bias += step;
            row.add_to(simd, step, &mut self.weights);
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

#[cfg(test)]
mod tests {
    use super::*;

    /// For the points -1 and 1, the loss is w²/2 + 2C(1 - w)², which is least at w = 4C / (1 + 4C).
    #[test]
    fn two_points_give_the_known_optimum() {
        // The same points along one axis, and along the diagonal of 71.
        for direction in [[[1.0].as_slice(), &[0.0; 70]].concat(), vec![71f32.sqrt().recip(); 71]] {
            let [left, right] = [-1.0, 1.0].map(|at| Vec::from_iter(direction.iter().map(|value| at * value)));
            for (layer, cost) in linear_svms(&[(&left, 0), (&right, 1)], 2, &[0.1, 10.0]).iter().zip([0.1, 10.0]) {
                let (scores, best) = (layer.apply(&right), 4.0 * cost / (1.0 + 4.0 * cost));
                assert!((scores[1] - best).abs() < 1e-4 && (scores[0] + best).abs() < 1e-4, "{scores:?}");
            }
        }
    }
}
