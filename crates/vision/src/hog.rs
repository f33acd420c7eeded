//! A spatial pyramid of histograms of oriented gradients.

use crate::field::Field;
use crate::plane::load_f32;
use crate::reduce::Reducer;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use hereabouts_core::Image;

/// Orientations over half a turn.
const BINS: usize = 8;
const FINEST: usize = 8;
/// The histograms of 8x8, 4x4 and 2x2 blocks and of the whole image.
pub const HOG_WIDTH: usize = BINS * (64 + 16 + 4 + 1);
/// A block whose mean gradient is this weak, in grey levels, is mostly noise and is not raised to full length.
const NOISE_FLOOR: f32 = 0.5;

/// Computes the pyramid, keeping its working memory from one image to the next.
#[derive(Default)]
pub struct Hog {
    reducer: Reducer,
    grey: Field,
}

impl Hog {
    /// Each block's histogram, of at most unit length, finest blocks first and row by row.
    pub fn describe(&mut self, image: &Image) -> Vec<f32> {
        let mut cells = [[[0.0; BINS]; FINEST]; FINEST];
        if let Some(grey) = self.reducer.grey(image, Reducer::VGA) {
            dispatch!(Level::new(), simd => sum_cells(simd, grey, &mut self.grey, &mut cells));
        }
        let mut pyramid = Vec::with_capacity(HOG_WIDTH);
        for side in [1, 2, 4, FINEST] {
            let floor = NOISE_FLOOR * (self.grey.size.area().max(1) * side * side) as f32 / (FINEST * FINEST) as f32;
            for rows in cells.chunks(side) {
                for first in (0..FINEST).step_by(side) {
                    let block = rows.iter().flat_map(|row| &row[first..first + side]);
                    let sums: [f32; BINS] = std::array::from_fn(|bin| block.clone().map(|cell| cell[bin]).sum());
                    let length = sums.iter().fold(floor * floor, |squares, sum| squares + sum * sum).sqrt();
                    pyramid.extend(sums.map(|sum| sum / length));
                }
            }
        }
        pyramid
    }
}

#[simd]
fn sum_cells<S: Simd>(simd: S, image: &Image, grey: &mut Field, cells: &mut [[[f32; BINS]; FINEST]; FINEST]) {
    grey.fill_from(image);
    let (width, height, stride, lanes) = (grey.size.width, grey.size.height, grey.stride, S::f32s::LEN);
    // Bins are centred on the axes, where most edges indoors lie.
    let borders: [(f32, f32); BINS] =
        std::array::from_fn(|bin| ((bin as f32 + 0.5) * std::f32::consts::PI / BINS as f32).sin_cos());
    let (zero, mut columns) = (S::f32s::splat(simd, 0.0), [[0.0; 16]; BINS]);
    for (cell_y, cells) in cells.iter_mut().enumerate() {
        for left in (1..width.saturating_sub(1)).step_by(lanes) {
            // The magnitudes past each border, and all of them.
            let (mut past, mut all) = ([zero; BINS], zero);
            for y in (cell_y * height / FINEST).max(1)..((cell_y + 1) * height / FINEST).min(height - 1) {
                let at = y * stride + left;
                let across = load_f32(simd, &grey.values, at + 1) - load_f32(simd, &grey.values, at - 1);
                let down = load_f32(simd, &grey.values, at + stride) - load_f32(simd, &grey.values, at - stride);
                let magnitude = (across * across + down * down).sqrt();
                let (across, down) = (down.simd_lt(zero).select(-across, across), down.abs());
                all += magnitude;
                for (past, &(sin, cos)) in past.iter_mut().zip(&borders) {
                    *past += (down * cos).simd_gt(across * sin).select(magnitude, zero);
                }
            }
            for (bin, column) in columns.iter_mut().enumerate() {
                let before = if bin == 0 { all + past[BINS - 1] } else { past[bin - 1] };
                (before - past[bin]).max(zero).store_slice(&mut column[..lanes]);
            }
            for x in left..(left + lanes).min(width - 1) {
                for (sum, column) in cells[x * FINEST / width].iter_mut().zip(&columns) {
                    *sum += column[x - left];
                }
            }
        }
    }
}
