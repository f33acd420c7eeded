//! A plane of floats, and separable filters over it.

use crate::plane::load_f32;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hereabouts_core::{Image, Size};

/// Vectors worked on together, so that their sums do not wait for one another.
const TOGETHER: usize = 4;
/// Rows are a multiple of this many values: as many as [`TOGETHER`] of the widest vectors hold.
const ROW_UNIT: usize = 16 * TOGETHER;

#[derive(Default)]
pub struct Field {
    pub size: Size,
    pub stride: usize,
    pub values: Vec<f32>,
}

impl Field {
    pub fn reshape(&mut self, size: Size) {
        (self.size, self.stride) = (size, size.width.next_multiple_of(ROW_UNIT));
        // A spare row lets a vector hang over the end.
        self.values.resize(self.stride * (size.height + 1), 0.0);
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.stride..][..self.size.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut [f32] {
        &mut self.values[y * self.stride..][..self.size.width]
    }

    /// Takes a grey image's levels.
    #[inline(always)]
    pub fn fill_from(&mut self, grey: &Image) {
        self.reshape(grey.size());
        for (y, row) in grey.pixels().chunks_exact(grey.size().width).enumerate() {
            for (value, &level) in self.row_mut(y).iter_mut().zip(row) {
                *value = f32::from(level);
            }
        }
    }

    /// Correlates `source` with one kernel across and one down, each of odd length. Edges are mirrored.
    #[simd]
    pub fn filter_from<S: Simd>(&mut self, simd: S, source: &Field, across: &[f32], down: &[f32]) {
        self.reshape(source.size);
        let (Size { width, height }, stride, reach) = (self.size, self.stride, across.len() / 2);
        let (mut padded, mut starts) = ([(); 2].map(|()| vec![0.0; stride + 2 * reach]), vec![0; down.len() + 1]);
        let (shifts, single) = (Vec::from_iter(0..across.len()), across.as_chunks::<1>().0);
        // Two rows at a time, which read nearly the same rows of the source.
        let paired =
            Vec::from_iter(down.iter().chain([&0.0]).zip([&0.0].into_iter().chain(down)).map(|(&a, &b)| [a, b]));
        for y in (0..height).step_by(2) {
            for (tap, start) in starts.iter_mut().enumerate() {
                *start = mirrored((y + tap) as isize - (down.len() / 2) as isize, height) * stride;
            }
            weighted_sums(
                simd,
                &source.values,
                &starts,
                &paired,
                padded.each_mut().map(|row| &mut row[reach..][..stride]),
            );
            for (padded, y) in padded.iter_mut().zip(y..height) {
                for outside in (-(reach as isize)..0).chain(width as isize..(width + reach) as isize) {
                    padded[(outside + reach as isize) as usize] = padded[reach + mirrored(outside, width)];
                }
                weighted_sums(simd, padded, &shifts, single, [&mut self.values[y * stride..][..stride]]);
            }
        }
    }
}

/// For each of `outs`, the sum of the rows of `values` that begin at `starts`, each times its weight.
#[inline(always)]
fn weighted_sums<S: Simd, const N: usize>(
    simd: S,
    values: &[f32],
    starts: &[usize],
    weights: &[[f32; N]],
    mut outs: [&mut [f32]; N],
) {
    let lanes = S::f32s::LEN;
    for left in (0..outs[0].len()).step_by(TOGETHER * lanes) {
        let mut sums = [[S::f32s::splat(simd, 0.0); TOGETHER]; N];
        for (&start, weights) in starts.iter().zip(weights) {
            let values = &values[start + left..][..TOGETHER * lanes];
            for vector in 0..TOGETHER {
                let value = load_f32(simd, values, vector * lanes);
                for (sums, &weight) in sums.iter_mut().zip(weights) {
                    sums[vector] = value.mul_add(weight, sums[vector]);
                }
            }
        }
        for (sums, out) in sums.into_iter().zip(&mut outs) {
            for (sum, out) in sums.into_iter().zip(out[left..][..TOGETHER * lanes].chunks_exact_mut(lanes)) {
                sum.store_slice(out);
            }
        }
    }
}

/// The index that one beyond an edge stands for. The edge itself is not repeated.
#[inline(always)]
fn mirrored(index: isize, length: usize) -> usize {
    let last = length as isize - 1;
    (last - (last - index.abs()).abs()).max(0) as usize
}

/// A Gaussian out to `reach` deviations, which sums to 1.
pub fn gaussian(deviation: f32, reach: f32) -> Vec<f32> {
    let radius = (2.0 * reach * deviation + 1.0).round() as i32 / 2;
    let weights = (-radius..=radius).map(|offset| (-0.5 * (offset as f32 / deviation).powi(2)).exp());
    let total: f32 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}
