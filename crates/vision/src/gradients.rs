//! One pass over a smoothed plane that yields all that corners and descriptors need, on 2x2 blocks of pixels.

use crate::buffer::Buffer;
use crate::plane::{GREY_LEVEL, Plane, load_f32, load_i16};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

/// Gradient directions in a histogram.
pub const DIRECTIONS: usize = 8;
/// The side of a contrast cell, in blocks.
const CELL: usize = 4;
/// Values before the blurred products: a cache line of them, though one is read.
const SPARE: usize = 16;
/// What a squared gradient of one grey level counts in `response`: 4 pixels to a block, 16 from the blur.
pub const RESPONSE_UNIT: f32 = GREY_LEVEL * GREY_LEVEL * 64.0;

/// Maps at half the resolution of a padded plane.
#[derive(Default)]
pub struct Gradients {
    /// Blocks in a row.
    pub stride: usize,
    /// The structure tensor's smaller eigenvalue (Shi and Tomasi, 1994). The outermost two blocks hold nothing useful.
    pub response: Buffer<f32>,
    /// The strength of each direction, interleaved.
    pub directions: Buffer<[u16; DIRECTIONS]>,
    /// Gradient magnitudes, summed down each cell's rows.
    magnitudes: Buffer<i32>,
    /// The xx, xy and yy products of the latest three rows.
    products: Buffer<f32>,
    /// Those, blurred downward, between spare values.
    blurred: Buffer<f32>,
}

impl Gradients {
    #[simd]
    pub fn compute<S: Simd>(&mut self, simd: S, smooth: &Plane) {
        let (stride, rows) = (smooth.stride / 2, smooth.rows() / 2);
        self.stride = stride;
        self.response.set_len(stride * (rows + 1));
        self.directions.set_len(stride * rows);
        self.products.set_len(9 * stride);
        self.blurred.set_len(SPARE + 3 * stride + 1);
        self.magnitudes.set_len(stride * rows.div_ceil(CELL));
        self.magnitudes.fill(0);
        self.directions[..stride].fill([0; DIRECTIONS]);
        for row in 1..rows {
            self.measure_row(simd, smooth, row);
            if row >= 3 {
                self.respond_row(simd, row - 1);
            }
        }
    }

    /// The mean gradient magnitude in grey levels, over about 32x32 pixels around a block.
    pub fn contrast(&self, x: usize, y: usize) -> f32 {
        let left = x.saturating_sub(2 * CELL).min(self.stride - 4 * CELL);
        let top = ((y + CELL / 2) / CELL).saturating_sub(2).min(self.magnitudes.len() / self.stride - 4);
        let row_sum = |row: usize| self.magnitudes[row * self.stride + left..][..4 * CELL].iter().sum::<i32>();
        (top..top + 4).map(row_sum).sum::<i32>() as f32 / (GREY_LEVEL * (64 * CELL * CELL) as f32)
    }

    #[inline(always)]
    fn measure_row<S: Simd>(&mut self, simd: S, smooth: &Plane, row: usize) {
        let (stride, wide, lanes) = (self.stride, smooth.stride, S::i32s::LEN);
        let products = &mut self.products[row % 3 * 3 * stride..][..3 * stride];
        let magnitudes = &mut self.magnitudes[row / CELL * stride..][..stride];
        let directions: &mut [u16] = self.directions[row * stride..][..stride].as_flattened_mut();
        let pixels = &smooth.values[(2 * row - 1) * wide..][..4 * wide];
        for x in (0..stride).step_by(lanes) {
            let [(gx0, gy0), (gx1, gy1)] =
                [gradient(simd, pixels, wide + 2 * x, wide), gradient(simd, pixels, 2 * wide + 2 * x, wide)];
            let xx = gx0.pairwise_dot_product(gx0) + gx1.pairwise_dot_product(gx1);
            let xy = gx0.pairwise_dot_product(gy0) + gx1.pairwise_dot_product(gy1);
            let yy = gy0.pairwise_dot_product(gy0) + gy1.pairwise_dot_product(gy1);
            for (index, product) in [xx, xy, yy].into_iter().enumerate() {
                product.to_float::<S::f32s>().store_slice(&mut products[index * stride + x..][..lanes]);
            }

            let ((upper, upper_magnitude), (lower, lower_magnitude)) = (split::<S>(gx0, gy0), split::<S>(gx1, gy1));
            let total = &mut magnitudes[x..x + lanes];
            (S::i32s::from_slice(simd, total) + (upper_magnitude + lower_magnitude).pairwise_widening_add())
                .store_slice(total);

            let mut packed = [S::u32s::splat(simd, 0); DIRECTIONS / 2];
            for (pair, packed) in packed.iter_mut().enumerate() {
                // Each 32-bit lane is one block, and takes the sums of two directions.
                let a: S::u32s = (upper[2 * pair] + lower[2 * pair]).bitcast();
                let b: S::u32s = (upper[2 * pair + 1] + lower[2 * pair + 1]).bitcast();
                *packed = ((a + (a >> 16)) & 0xffff) | ((b + (b << 16)) & 0xffff_0000);
            }
            let ((a, b), (c, d)) = (packed[0].interleave(packed[2]), packed[1].interleave(packed[3]));
            let ((first, second), (third, fourth)) = (a.interleave(c), b.interleave(d));
            let out = directions[x * DIRECTIONS..][..lanes * DIRECTIONS].chunks_exact_mut(2 * lanes);
            for (blocks, out) in [first, second, third, fourth].into_iter().zip(out) {
                blocks.bitcast::<S::u16s>().store_slice(out);
            }
        }
    }

    #[inline(always)]
    fn respond_row<S: Simd>(&mut self, simd: S, row: usize) {
        let (stride, lanes) = (self.stride, S::f32s::LEN);
        let products = |row: usize| &self.products[row % 3 * 3 * stride..][..3 * stride];
        let (above, at, below) = (products(row - 1), products(row), products(row + 1));
        for (index, out) in self.blurred[SPARE..][..3 * stride].chunks_exact_mut(lanes).enumerate() {
            let x = index * lanes;
            (load_f32(simd, at, x).mul_add(2.0, load_f32(simd, above, x)) + load_f32(simd, below, x)).store_slice(out);
        }
        let blurred = &self.blurred[SPARE - 1..];
        for (index, out) in self.response[row * stride..][..stride].chunks_exact_mut(lanes).enumerate() {
            let x = index * lanes;
            let (xx, xy, yy) = (
                blur_across(simd, blurred, x),
                blur_across(simd, blurred, stride + x),
                blur_across(simd, blurred, 2 * stride + x),
            );
            smaller_eigenvalue(xx, xy, yy).store_slice(out);
        }
    }
}

#[inline(always)]
pub fn smaller_eigenvalue<S: Simd, V: SimdFloat<S, Element = f32>>(xx: V, xy: V, yy: V) -> V {
    let half_gap = (xx - yy) * 0.5;
    (xx + yy) * 0.5 - half_gap.mul_add(half_gap, xy * xy).sqrt()
}

/// [1 2 1] over the three values from `at` on.
#[inline(always)]
fn blur_across<S: Simd>(simd: S, values: &[f32], at: usize) -> S::f32s {
    let three = &values[at..at + S::f32s::LEN + 2];
    load_f32(simd, three, 1).mul_add(2.0, load_f32(simd, three, 0)) + load_f32(simd, three, 2)
}

#[inline(always)]
fn gradient<S: Simd>(simd: S, pixels: &[i16], at: usize, stride: usize) -> (S::i16s, S::i16s) {
    let across = load_i16(simd, pixels, at + 1) - load_i16(simd, pixels, at - 1);
    (across, load_i16(simd, pixels, at + stride) - load_i16(simd, pixels, at - stride))
}

/// Shares a gradient among the directions, and gives its magnitude. The largest projection stands in for the latter.
#[inline(always)]
fn split<S: Simd>(gx: S::i16s, gy: S::i16s) -> ([S::i16s; DIRECTIONS], S::i16s) {
    // 11/16 is near enough to the square root of a half; halving first keeps within 16 bits.
    let (rising, falling) = ((((gx + gy) >> 2) * 11) >> 2, (((gy - gx) >> 2) * 11) >> 2);
    let magnitude = gx.abs().max(gy.abs()).max(rising.abs().max(falling.abs()));
    // A direction takes what its projection exceeds 5/8 of the magnitude by: a lobe about 100 degrees wide.
    let floor = (magnitude * 5) >> 3;
    let mut shares = [floor; DIRECTIONS];
    for (direction, along) in [gx, rising, gy, falling].into_iter().enumerate() {
        (shares[direction], shares[direction + DIRECTIONS / 2]) = ((along - floor).max(0), (-floor - along).max(0));
    }
    (shares, magnitude)
}
