//! Upright histograms of gradient directions on a 4x4 grid, pooled only where a keypoint needs them.

use crate::gradients::{DIRECTIONS, Gradients};
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, u16x16};
use std::sync::LazyLock;

/// Values in a [`Descriptor`].
pub const DESCRIPTOR_WIDTH: usize = CELLS * CELLS * DIRECTIONS;
/// The square roots of a histogram that sums to one, and so a unit vector.
pub type Descriptor = [f32; DESCRIPTOR_WIDTH];

const CELLS: usize = 4;
/// The distance between cells, in blocks.
const CELL_SPACING: f32 = 2.5;
/// The blocks that a descriptor reads, each way.
const WINDOW: usize = 12;
/// The blocks that a cell reads, and the first of them for each cell.
const TAPS: usize = 5;
const FIRST_TAP: [usize; CELLS] = [0, 2, 5, 7];
/// Steps of a block to which a keypoint's position is rounded.
const PHASES: usize = 16;
/// No bin may exceed this share of the histogram's length, so that one glaring edge does not drown the rest.
const CLIP: f32 = 0.2;

/// Each cell's weights at each phase: a parabola that reaches zero at the nearest block left out.
static WEIGHTS: LazyLock<[[[f32; TAPS]; CELLS]; PHASES]> = LazyLock::new(|| {
    std::array::from_fn(|phase| {
        std::array::from_fn(|cell| {
            let centre =
                (WINDOW / 2 - 1) as f32 + (phase as f32 + 0.5) / PHASES as f32 + (cell as f32 - 1.5) * CELL_SPACING;
            let weights: [f32; TAPS] =
                std::array::from_fn(|tap| (1.0 - (((FIRST_TAP[cell] + tap) as f32 - centre) / 2.25).powi(2)).max(0.0));
            weights.map(|weight| weight / weights.iter().sum::<f32>())
        })
    })
});

/// The bin that takes this one's value when the image's contrast is reversed.
pub fn opposite_bin(bin: usize) -> usize {
    bin ^ (DIRECTIONS / 2)
}

/// Describes the neighbourhood of a position in the padded plane.
#[inline(always)]
pub fn describe<S: Simd>(simd: S, maps: &Gradients, [x, y]: [f32; 2]) -> Descriptor {
    let ((left, across), (top, down)) = (window(x), window(y));

    let mut pooled = [[0.0; WINDOW * DIRECTIONS]; CELLS];
    let (blocks, mut rows) = (&maps.directions[top * maps.stride + left..], [&[][..]; WINDOW]);
    for (index, row) in rows.iter_mut().enumerate() {
        *row = blocks[index * maps.stride..][..WINDOW].as_flattened();
    }
    for at in (0..WINDOW * DIRECTIONS).step_by(16) {
        let mut values = [f32x16::splat(simd, 0.0); WINDOW];
        for (value, row) in values.iter_mut().zip(rows) {
            let (low, high) = u16x16::from_slice(simd, &row[at..at + 16]).widen();
            *value = low.combine(high).cast_signed().to_float();
        }
        for cell in 0..CELLS {
            let mut sum = f32x16::splat(simd, 0.0);
            for tap in 0..TAPS {
                sum = values[FIRST_TAP[cell] + tap].mul_add(down[cell][tap], sum);
            }
            sum.store_slice(&mut pooled[cell][at..at + 16]);
        }
    }

    let mut bins = [f32x16::splat(simd, 0.0); DESCRIPTOR_WIDTH / 16];
    let mut squares = f32x16::splat(simd, 1e-6);
    for (index, bins) in bins.iter_mut().enumerate() {
        let (row, cell) = (&pooled[index / 2], index % 2 * 2);
        *bins = pool_across(simd, row, cell, across).combine(pool_across(simd, row, cell + 1, across));
        squares = bins.mul_add(*bins, squares);
    }
    let limit = CLIP * squares.reduce_sum().sqrt();
    let mut total = f32x16::splat(simd, 1e-6);
    for bins in &mut bins {
        *bins = bins.min(limit);
        total += *bins;
    }
    let (scale, mut descriptor) = (total.reduce_sum().recip(), [0.0; DESCRIPTOR_WIDTH]);
    for (bins, out) in bins.into_iter().zip(descriptor.chunks_exact_mut(16)) {
        (bins * scale).sqrt().store_slice(out);
    }
    descriptor
}

/// Along one axis: the first block that is read, and each cell's weights.
#[inline(always)]
fn window(pixel: f32) -> (usize, &'static [[f32; TAPS]; CELLS]) {
    let steps = ((pixel - 0.5) * (PHASES / 2) as f32) as u32 as usize;
    (steps / PHASES + 1 - WINDOW / 2, &WEIGHTS[steps % PHASES])
}

#[inline(always)]
fn pool_across<S: Simd>(simd: S, row: &[f32], cell: usize, weights: &[[f32; TAPS]; CELLS]) -> f32x8<S> {
    let mut sum = f32x8::splat(simd, 0.0);
    for (tap, &weight) in weights[cell].iter().enumerate() {
        sum = f32x8::from_slice(simd, &row[(FIRST_TAP[cell] + tap) * DIRECTIONS..][..DIRECTIONS]).mul_add(weight, sum);
    }
    sum
}
