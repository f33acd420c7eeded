//! Bundle adjustment of poses, landmarks, lenses and mounts, with the recorded poses as priors.
//!
//! Landmarks are eliminated, and what remains is solved by conjugate gradients without ever being formed
//! (Agarwal et al., 2010), so time and memory grow with the number of keypoints and no faster.

mod cost;
mod linearise;
mod solve;
mod unknowns;

use super::bundle::{Bundle, Structure, stepped};
use hereabouts_core::LENS_PARAMETERS;
use linearise::System;

/// Takes one Gauss-Newton step, or as much of it as lowers the cost. Errors past `scale_px` count less and less.
pub fn step(bundle: &mut Bundle, structure: &mut Structure, scale_px: f64) {
    let system = System::new(bundle, structure, scale_px);
    let step = system.solve();
    let landmark_steps = system.landmark_steps(&step);
    let before = cost::total(bundle, &structure.tracks, &structure.positions, scale_px);
    for length in [1.0, 0.4, 0.1] {
        let mut moved = bundle.clone();
        for (pose, step) in moved.local_from_optical.iter_mut().zip(&step.views) {
            *pose = stepped(pose, &(step * length));
        }
        for (rig, step) in moved.rigs.iter_mut().zip(&step.rigs) {
            let (camera, step) = (&mut rig.camera, step * length);
            camera.lens = camera.lens.stepped(&step.fixed_rows::<LENS_PARAMETERS>(0).into());
            camera.mount.base_from_optical =
                stepped(&camera.mount.base_from_optical, &step.fixed_rows::<6>(LENS_PARAMETERS).into());
        }
        let positions: Vec<_> =
            structure.positions.iter().zip(&landmark_steps).map(|(at, step)| at + step * length).collect();
        let after = cost::total(&moved, &structure.tracks, &positions, scale_px);
        if after < before {
            (*bundle, structure.positions) = (moved, positions);
            return;
        }
    }
}
