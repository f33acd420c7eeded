//! Solves a step's equations by preconditioned conjugate gradients.

use super::linearise::{Part, System};
use super::unknowns::Unknowns;
use hereabouts_core::LENS_PARAMETERS;
use nalgebra::{SMatrix, Vector3, Vector6};
use rayon::prelude::*;
use std::ops::AddAssign;

const MAX_ITERATIONS: usize = 200;
/// Solving stops when ten iterations together lower the cost by less than this. The cost counts squared deviations.
const LEAST_GAIN: f64 = 1.0;

impl System {
    /// The step of the views and rigs.
    pub fn solve(&self) -> Unknowns {
        let precondition = self.preconditioner();
        let mut step = self.blocks.gradient.zeros_like();
        let mut residual = self.push_back(|part, landmark| part.landmarks[landmark].gradient);
        residual.mix(1.0, -1.0, &self.blocks.gradient);
        let mut direction = precondition(&residual);
        let mut energy = residual.dot(&direction);
        let mut gains = Vec::new();
        while gains.len() < MAX_ITERATIONS
            && (gains.len() < 10 || gains.iter().rev().take(10).sum::<f64>() > LEAST_GAIN)
        {
            let response = self.multiply(&direction);
            let length = energy / direction.dot(&response);
            if !(length.is_finite() && length > 0.0) {
                break;
            }
            gains.push(length * energy);
            step.mix(1.0, length, &direction);
            residual.mix(1.0, -length, &response);
            let eased = precondition(&residual);
            let previous = std::mem::replace(&mut energy, residual.dot(&eased));
            direction.mix(energy / previous, 1.0, &eased);
        }
        step
    }

    /// The step of each landmark that goes with `step`.
    pub fn landmark_steps(&self, step: &Unknowns) -> Vec<Vector3<f64>> {
        let pull = self.pull(step);
        let steps = self.parts.par_iter().flat_map_iter(|part| {
            let landmarks = part.landmarks.iter().enumerate();
            landmarks.map(|(index, landmark)| -landmark.inverse * (landmark.gradient + pull(part, index)))
        });
        steps.collect()
    }

    /// The reduced matrix times `step`.
    fn multiply(&self, step: &Unknowns) -> Unknowns {
        let mut product = step.zeros_like();
        for (view, (blocks, &run)) in self.blocks.views.iter().zip(&self.run_of_view).enumerate() {
            product.views[view] = blocks.own * step.views[view] + blocks.with_rig * step.rigs[run];
            product.rigs[run] += blocks.with_rig.tr_mul(&step.views[view]);
        }
        for (run, block) in self.blocks.rigs.iter().enumerate() {
            product.rigs[run] += block * step.rigs[run];
        }
        product.mix(1.0, -1.0, &self.push_back(self.pull(step)));
        product
    }

    /// How `step` changes the gradient of a part's landmark.
    fn pull(&self, step: &Unknowns) -> impl Fn(&Part, usize) -> Vector3<f64> + Sync {
        // Turning about the origin, and not about each camera, takes the camera's place out of the inner loop.
        let about_origin = |(step, centre): (&Vector6<f64>, &Vector3<f64>)| {
            (step.xyz(), centre.cross(&step.xyz()) + step.fixed_rows::<3>(3))
        };
        let motions: Vec<_> = step.views.iter().zip(&self.centres).map(about_origin).collect();
        move |part, landmark| {
            let (position, mut pull) = (part.landmarks[landmark].position, Vector3::zeros());
            for slope in &part.slopes[landmark] {
                let ((turn, shift), slope) = (&motions[slope.view as usize], slope.by_landmark.cast::<f64>());
                pull += slope.transpose() * (slope * (position.cross(turn) - shift));
            }
            for (run, coupling) in &part.lenses[landmark] {
                pull += coupling * step.rigs[*run].fixed_rows::<LENS_PARAMETERS>(0);
            }
            pull
        }
    }

    /// How the gradient of the views and rigs changes when each landmark moves by its inverse times `pull`.
    fn push_back(&self, pull: impl Fn(&Part, usize) -> Vector3<f64> + Sync) -> Unknowns {
        let sums = self.parts.par_iter().map(|part| {
            let mut sum = self.blocks.gradient.zeros_like();
            for (index, landmark) in part.landmarks.iter().enumerate() {
                let movement = landmark.inverse * pull(part, index);
                for slope in &part.slopes[index] {
                    let by_landmark = slope.by_landmark.cast::<f64>();
                    let force = by_landmark.transpose() * (by_landmark * movement);
                    let torque = force.cross(&landmark.position);
                    sum.views[slope.view as usize] +=
                        Vector6::new(torque.x, torque.y, torque.z, -force.x, -force.y, -force.z);
                }
                for (run, coupling) in &part.lenses[index] {
                    sum.rigs[*run].fixed_rows_mut::<LENS_PARAMETERS>(0).add_assign(coupling.tr_mul(&movement));
                }
            }
            sum
        });
        let mut total = self.blocks.gradient.zeros_like();
        sums.collect::<Vec<_>>().iter().for_each(|sum| total.mix(1.0, 1.0, sum));
        for (sum, centre) in total.views.iter_mut().zip(&self.centres) {
            let about_camera = sum.fixed_rows::<3>(3).cross(centre);
            sum.fixed_rows_mut::<3>(0).add_assign(about_camera);
        }
        total
    }

    /// The inverses of the reduced matrix's diagonal blocks.
    fn preconditioner(&self) -> impl Fn(&Unknowns) -> Unknowns {
        fn inverse<const N: usize>(block: SMatrix<f64, N, N>) -> SMatrix<f64, N, N> {
            block.cholesky().map_or_else(SMatrix::zeros, |factor| factor.inverse())
        }
        let views: Vec<_> = self.blocks.views.iter().map(|blocks| inverse(blocks.own - blocks.eliminated)).collect();
        let mut rigs = self.blocks.rigs.clone();
        for part in &self.parts {
            for (landmark, lenses) in part.landmarks.iter().zip(part.lenses.iter()) {
                for (run, coupling) in lenses {
                    let eliminated = coupling.transpose() * landmark.inverse * coupling;
                    rigs[*run].fixed_view_mut::<LENS_PARAMETERS, LENS_PARAMETERS>(0, 0).add_assign(-eliminated);
                }
            }
        }
        let rigs: Vec<_> = rigs.into_iter().map(inverse).collect();
        move |residual| Unknowns {
            views: views.iter().zip(&residual.views).map(|(inverse, values)| inverse * values).collect(),
            rigs: rigs.iter().zip(&residual.rigs).map(|(inverse, values)| inverse * values).collect(),
        }
    }
}
