//! Linear support vector machines, one for each class against the rest, with the squared hinge loss. They are trained
//! by coordinate descent on the dual, with shrinking (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008).

mod rows;

use crate::dense::{Activation, Layer};
use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use hereabouts_core::seeded;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use rows::{Block, Rows};

/// Descent stops when the projected gradients span less than this.
const TOLERANCE: f32 = 0.1;
const MAX_PASSES: usize = 300;

/// A vector and its class.
pub type Sample<'a> = (&'a [f32], usize);

/// A layer that scores each class, for each of the `costs` of error. Rising costs are quickest, since each starts from
/// the last. A class without samples scores about -1 everywhere.
pub fn linear_svms(samples: &[Sample], classes: usize, costs: &[f32]) -> Vec<Layer> {
    let rows = Rows::new(samples);
    let point = |&(vector, class): &Sample| Point { class, squared_length: vector.iter().map(|x| x * x).sum() };
    let points: Vec<Point> = samples.par_iter().map(point).collect();
    let mut machines = Vec::from_iter((0..classes).map(|class| Machine::new(class, samples.len())));
    let (team, mut weights) = (rows.team(), vec![rows.zeros(); classes.div_ceil(rows.team())]);
    let layer = |&cost: &f32| {
        machines.par_chunks_mut(team).zip(&mut weights).for_each(|(machines, weights)| {
            dispatch!(Level::new(), simd => descend(simd, machines, weights, &rows, &points, 0.5 / cost));
        });
        let weight = |class: usize, place: usize| rows.weight(&weights[class / team], class % team, place);
        Layer {
            weights: (0..rows.width * classes).map(|index| weight(index % classes, index / classes)).collect(),
            biases: machines.iter().map(|machine| machine.bias).collect(),
            activation: Activation::Linear,
        }
    };
    costs.iter().map(layer).collect()
}

#[simd]
fn descend<S: Simd>(
    simd: S,
    team: &mut [Machine],
    weights: &mut [Block],
    rows: &Rows,
    points: &[Point],
    softness: f32,
) {
    let (mut order, random) = (Vec::from_iter(0..points.len()), &mut seeded(0));
    let mut unsettled = Vec::from_iter(0..team.len());
    let mut active = unsettled.clone();
    team.iter_mut().for_each(Machine::recall_all);
    for _ in 0..MAX_PASSES {
        order.shuffle(random);
        for &index in &order {
            active.clone_from(&unsettled);
            active.retain(|&machine| team[machine].active[index]);
            if !active.is_empty() {
                let step = |machine: usize, product| team[machine].step(index, &points[index], product, softness);
                rows.visit(simd, index, weights, &active, step);
            }
        }
        unsettled.retain(|&machine| !team[machine].end_pass());
        if unsettled.is_empty() {
            return;
        }
    }
}

/// What a machine needs to know of a sample, beside its product with the weights.
struct Point {
    class: usize,
    squared_length: f32,
}

/// The bias is the weight of one more input that is always 1.
struct Machine {
    class: usize,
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
    fn new(class: usize, samples: usize) -> Self {
        let (duals, active) = (vec![0.0; samples], vec![true; samples]);
        Self { class, bias: 0.0, duals, active, is_whole: true, span: [0.0; 2], last_most: f32::INFINITY }
    }

    fn recall_all(&mut self) {
        self.active.fill(true);
        (self.is_whole, self.last_most) = (true, f32::INFINITY);
    }

    /// How much of the sample to add to the weights.
    #[inline(always)]
    fn step(&mut self, index: usize, point: &Point, product: f32, softness: f32) -> f32 {
        let (dual, sign) = (self.duals[index], if point.class == self.class { 1.0 } else { -1.0 });
        let gradient = sign * (product + self.bias) - 1.0 + softness * dual;
        // A sample well beyond the margin is set aside until the rest have settled.
        self.active[index] = dual > 0.0 || gradient <= self.last_most;
        if dual == 0.0 && gradient >= 0.0 {
            return 0.0;
        }
        self.span = [self.span[0].min(gradient), self.span[1].max(gradient)];
        self.duals[index] = (dual - gradient / (point.squared_length + 1.0 + softness)).max(0.0);
        let step = sign * (self.duals[index] - dual);
        self.bias += step;
        step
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
    use rand::RngExt;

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

    #[test]
    fn sparse_and_dense_samples_give_the_same_machines_across_teams() {
        let random = &mut seeded(1);
        let dense = Vec::from_iter((0..60).map(|_| Vec::from_iter((0..21).map(|_| random.random_range(-1.0..1.0)))));
        let padded = Vec::from_iter(dense.iter().map(|vector| [vector, &[0.0; 200][..]].concat()));
        let [dense, sparse] = [dense, padded].map(|vectors: Vec<Vec<f32>>| {
            let samples = Vec::from_iter(vectors.iter().map(Vec::as_slice).zip((0..19).cycle()));
            linear_svms(&samples, 19, &[0.1]).remove(0).apply(&vectors[18])
        });
        assert!(dense.iter().zip(&sparse).all(|(a, b)| (a - b).abs() < 1e-3), "{dense:?} {sparse:?}");
        assert!(dense[..18].iter().all(|&score| score < dense[18]), "{dense:?}");
    }
}
