//! Histograms of oriented uniform patterns (Fazl-Ersi and Tsotsos, 2012): local binary patterns of Gabor responses.

use crate::field::{Field, gaussian};
use crate::reduce::Reducer;
use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use hereabouts_core::{Image, Size};
use std::f32::consts::{PI, TAU};

const ORIENTATIONS: usize = 6;
/// The 58 patterns with at most two changes around their ring, and one bin for all others.
const PATTERNS: usize = 59;
const GRID: usize = 3;
/// The blocks of an image.
pub const HOUP_BLOCKS: usize = GRID * GRID;
/// The values for each block.
pub const HOUP_BLOCK_WIDTH: usize = ORIENTATIONS * PATTERNS;

/// The paper gives no Gabor parameters. These are ours, chosen on simulated validation drives.
const AREA: usize = 320 * 240;
const WAVELENGTH_PX: f32 = 6.0;
const DEVIATION_PX: f32 = 2.0;

/// Computes the histograms, keeping its working memory from one image to the next.
#[derive(Default)]
pub struct Houp {
    reducer: Reducer,
    fields: [Field; 3],
}

impl Houp {
    /// For each block, the share of its pixels with each pattern at each orientation.
    pub fn describe(&mut self, image: &Image) -> [[f32; HOUP_BLOCK_WIDTH]; HOUP_BLOCKS] {
        let mut blocks = [[0.0; _]; _];
        if let Some(grey) = self.reducer.grey(image, AREA) {
            dispatch!(Level::new(), simd => count_patterns(simd, grey, &mut self.fields, &mut blocks));
        }
        for histogram in blocks.iter_mut().flat_map(|block| block.chunks_exact_mut(PATTERNS)) {
            let total = histogram.iter().sum::<f32>().max(1.0);
            histogram.iter_mut().for_each(|count| *count /= total);
        }
        blocks
    }
}

#[simd]
fn count_patterns<S: Simd>(
    simd: S,
    image: &Image,
    fields: &mut [Field; 3],
    blocks: &mut [[f32; HOUP_BLOCK_WIDTH]; HOUP_BLOCKS],
) {
    let ([grey, response, other], Size { width, height }) = (fields, image.size());
    grey.fill_from(image);
    let (envelope, bin_of, mut codes) = (gaussian(DEVIATION_PX, 2.5), bins(), vec![0u8; width - 2]);
    for orientation in 0..ORIENTATIONS {
        // The odd filter, sin(u + v) under a round envelope, is the sum of two that are separable.
        let (down, across) = (orientation as f32 * PI / ORIENTATIONS as f32).sin_cos();
        let wave = |share: f32, phase: f32| {
            let angle =
                |index: usize| (index as f32 - (envelope.len() / 2) as f32) * share * TAU / WAVELENGTH_PX + phase;
            Vec::from_iter(envelope.iter().enumerate().map(|(index, weight)| weight * angle(index).sin()))
        };
        response.filter_from(simd, grey, &wave(across, 0.0), &wave(down, PI / 2.0));
        other.filter_from(simd, grey, &wave(across, PI / 2.0), &wave(down, 0.0));
        for (sum, part) in response.values.iter_mut().zip(&other.values) {
            *sum = (*sum + part).abs();
        }
        for y in 1..height - 1 {
            codes.fill(0);
            for (bit, [dx, dy]) in
                [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [0, 1]].into_iter().enumerate()
            {
                for ((code, centre), near) in
                    codes.iter_mut().zip(&response.row(y)[1..]).zip(&response.row(y + dy - 1)[dx..])
                {
                    *code |= u8::from(near > centre) << bit;
                }
            }
            for (column, codes) in codes.chunks(codes.len().div_ceil(GRID)).enumerate() {
                let histogram = &mut blocks[y * GRID / height * GRID + column][orientation * PATTERNS..][..PATTERNS];
                codes.iter().for_each(|&code| histogram[usize::from(bin_of[usize::from(code)])] += 1.0);
            }
        }
    }
}

fn bins() -> [u8; 256] {
    let mut uniform = 0;
    std::array::from_fn(|code| {
        let is_uniform = (code as u8 ^ (code as u8).rotate_left(1)).count_ones() <= 2;
        uniform += u8::from(is_uniform);
        if is_uniform { uniform - 1 } else { PATTERNS as u8 - 1 }
    })
}
