//! The extrema of the difference of Gaussians, in space and scale.

use super::pyramid::{FIRST_BLUR, LAYERS, Octave};
use crate::plane::load_f32;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use nalgebra::{Matrix3, Vector3};

const BORDER: usize = 5;
/// In grey levels: the least difference that is looked at, and the least that is kept once it is interpolated.
const LEAST_SAMPLE: f32 = 1.0;
const LEAST_CONTRAST: f32 = 0.04 * 255.0 / LAYERS as f32;
/// The greatest ratio of the two curvatures. Beyond it lies an edge, along which nothing fixes the position.
const EDGE_RATIO: f32 = 10.0;
const MOVES: usize = 5;

/// Its position and scale are in its octave's pixels.
#[derive(Clone, Copy, PartialEq)]
pub struct Extremum {
    pub octave: usize,
    pub layer: usize,
    pub position: [f32; 2],
    pub scale: f32,
    pub response: f32,
}

#[simd]
pub fn find<S: Simd>(simd: S, octaves: &[Octave]) -> Vec<Extremum> {
    let mut found = Vec::new();
    for (number, octave) in octaves.iter().enumerate() {
        let (size, stride) = (octave[0].size, octave[0].stride);
        for y in BORDER..size.height - BORDER {
            for layer in 1..=LAYERS {
                for left in (0..size.width - BORDER).step_by(S::f32s::LEN) {
                    let mut lanes = candidates(simd, octave, layer, y * stride + left);
                    while lanes != 0 {
                        found.extend(settle(octave, number, [left + lanes.trailing_zeros() as usize, y, layer]));
                        lanes &= lanes - 1;
                    }
                }
            }
        }
    }
    found
}

/// A bit for each lane that is at least as far from zero as its 26 neighbours. Differences are cheaper to take anew
/// than to store, since most vectors fail within their own layer.
#[inline(always)]
fn candidates<S: Simd>(simd: S, octave: &Octave, layer: usize, at: usize) -> u64 {
    let centre = load_f32(simd, &octave[layer + 1].values, at) - load_f32(simd, &octave[layer].values, at);
    let (size, sign) = (centre.abs(), S::f32s::splat(simd, 1.0).copysign(centre));
    let mut alive = size.simd_gt(S::f32s::splat(simd, LEAST_SAMPLE));
    // The row's own neighbours rule out most lanes, and the layer's nearly all the rest.
    let stride = octave[0].stride;
    for layer in [layer, layer - 1, layer + 1] {
        for row in [at, at - stride, at + stride] {
            if !alive.any_true() {
                return 0;
            }
            let lower = &octave[layer].values[row - 1..][..S::f32s::LEN + 2];
            let upper = &octave[layer + 1].values[row - 1..][..S::f32s::LEN + 2];
            for x in 0..3 {
                alive &= size.simd_ge((load_f32(simd, upper, x) - load_f32(simd, lower, x)) * sign);
            }
        }
    }
    alive.to_bitmask()
}

/// Fits a quadratic around x, y and layer, and moves to the next sample while the fit's peak is nearer to that.
fn settle(octave: &Octave, number: usize, mut at: [usize; 3]) -> Option<Extremum> {
    let (size, stride) = (octave[0].size, octave[0].stride);
    let inside = [BORDER..size.width - BORDER, BORDER..size.height - BORDER, 1..LAYERS + 1];
    for _ in 0..MOVES {
        (0..3).all(|axis| inside[axis].contains(&at[axis])).then_some(())?;
        let sample = |step: Vector3<isize>| {
            let [x, y, layer] = [0, 1, 2].map(|axis| at[axis].wrapping_add_signed(step[axis]));
            octave[layer + 1].values[y * stride + x] - octave[layer].values[y * stride + x]
        };
        let (centre, unit) = (sample(Vector3::zeros()), |axis: usize| Vector3::ith(axis, 1));
        let slope = Vector3::from_fn(|axis, _| (sample(unit(axis)) - sample(-unit(axis))) / 2.0);
        let curvature = Matrix3::from_fn(|row, column| match (unit(row), unit(column)) {
            (a, _) if row == column => sample(a) + sample(-a) - 2.0 * centre,
            (a, b) => (sample(a + b) - sample(a - b) - sample(b - a) + sample(-a - b)) / 4.0,
        });
        let offset = -(curvature.try_inverse()? * slope);
        if offset.amax() >= 0.5 {
            at = [0, 1, 2].map(|axis| at[axis].saturating_add_signed(offset[axis].round() as isize));
            continue;
        }
        let (contrast, in_image) = ((centre + slope.dot(&offset) / 2.0).abs(), curvature.fixed_view::<2, 2>(0, 0));
        let pointed = in_image.trace().powi(2) * EDGE_RATIO < (EDGE_RATIO + 1.0).powi(2) * in_image.determinant();
        return (contrast >= LEAST_CONTRAST && pointed).then(|| Extremum {
            octave: number,
            layer: at[2],
            position: [at[0] as f32 + offset.x, at[1] as f32 + offset.y],
            scale: FIRST_BLUR * ((at[2] as f32 + offset.z) / LAYERS as f32).exp2(),
            response: contrast / 255.0,
        });
    }
    None
}
