//! A padded plane of 16-bit grey, and the kernels that fill, smooth and halve it.

use crate::buffer::Buffer;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hereabouts_core::{Image, Size};

/// Edge pixels repeated on each side, so that no kernel needs a special case at the border. Even.
pub const PAD: usize = 10;
/// What one grey level of the source counts after [`Plane::smooth_from`].
pub const GREY_LEVEL: f32 = 16.0;
/// The 16-bit lanes of the widest vector. Rows are a multiple of this.
const WIDEST: usize = 32;

/// The native vector of 16-bit values that starts at `at`.
#[inline(always)]
pub fn load_i16<S: Simd>(simd: S, values: &[i16], at: usize) -> S::i16s {
    S::i16s::from_slice(simd, &values[at..at + S::i16s::LEN])
}

/// The native vector of floats that starts at `at`.
#[inline(always)]
pub fn load_f32<S: Simd>(simd: S, values: &[f32], at: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[at..at + S::f32s::LEN])
}

/// [1 2 1] over the three values from `at` on.
#[inline(always)]
fn blur_across<S: Simd>(simd: S, values: &[i16], at: usize) -> S::i16s {
    let three = &values[at..at + S::i16s::LEN + 2];
    load_i16(simd, three, 0) + (load_i16(simd, three, 1) << 1) + load_i16(simd, three, 2)
}

/// Kernels run over `values` as one long row. What wraps around a row's end stays in the outermost padding.
#[derive(Default)]
pub struct Plane {
    /// The size without padding.
    pub size: Size,
    pub stride: usize,
    pub values: Buffer<i16>,
}

impl Plane {
    /// Rows, with padding. Even.
    pub fn rows(&self) -> usize {
        (self.size.height + 2 * PAD).next_multiple_of(2)
    }

    fn reshape(&mut self, size: Size) {
        self.size = size;
        self.stride = (size.width + 2 * PAD).next_multiple_of(WIDEST);
        // Spare rows let a vector hang over the end.
        self.values.set_len(self.stride * (self.rows() + 2));
    }

    fn row_mut(&mut self, y: usize) -> &mut [i16] {
        &mut self.values[(y + PAD) * self.stride + PAD..][..self.size.width]
    }

    #[inline(always)]
    fn repeat_edges(&mut self) {
        let (Size { width, height }, stride) = (self.size, self.stride);
        for row in self.values.chunks_exact_mut(stride).skip(PAD).take(height) {
            let (first, last) = (row[PAD], row[PAD + width - 1]);
            row[..PAD].fill(first);
            row[PAD + width..].fill(last);
        }
        for y in (0..PAD).chain(PAD + height..self.rows() + 2) {
            let edge = y.clamp(PAD, PAD + height - 1) * stride;
            self.values.copy_within(edge..edge + stride, y * stride);
        }
    }

    /// Takes a grey image's values as they are.
    #[simd]
    pub fn fill_from<S: Simd>(&mut self, _: S, grey: &Image) {
        self.reshape(grey.size());
        for (y, row) in grey.pixels().chunks_exact(grey.size().width).enumerate() {
            self.row_mut(y).iter_mut().zip(row).for_each(|(value, &pixel)| *value = pixel.into());
        }
        self.repeat_edges();
    }

    /// Becomes `source` blurred by [1 2 1] both ways: multiplied by 16, then shifted right by `shift` bits.
    #[simd]
    pub fn smooth_from<S: Simd>(&mut self, simd: S, source: &Plane, shift: u32) {
        self.reshape(source.size);
        let (stride, lanes) = (self.stride, S::i16s::LEN);
        let end = self.values.len() - 2 * stride;
        for (y, row) in self.values[2 * stride..end].chunks_exact_mut(stride).enumerate() {
            let rows = &source.values[(y + 1) * stride - 1..];
            let (above, at, below) =
                (&rows[..stride + 2], &rows[stride..][..stride + 2], &rows[2 * stride..][..stride + 2]);
            for (x, out) in (0..stride).step_by(lanes).zip(row.chunks_exact_mut(lanes)) {
                let sum = blur_across(simd, above, x) + (blur_across(simd, at, x) << 1) + blur_across(simd, below, x);
                // Sums of up to 16 bits wrap the sign, so the shift is unsigned.
                (sum.cast_unsigned() >> shift).cast_signed().store_slice(out);
            }
        }
        self.values.copy_within(2 * stride..3 * stride, 0);
        self.values.copy_within(2 * stride..3 * stride, stride);
        self.values.copy_within(end - stride..end, end);
    }

    /// Becomes `source` at two thirds of the size, by averaging over each new pixel's area.
    #[simd]
    pub fn reduce_from<S: Simd>(&mut self, _: S, source: &Plane) {
        self.reshape(Size { width: source.size.width / 3 * 2, height: source.size.height / 3 * 2 });
        for y in 0..self.size.height {
            let [whole, shared] = [y / 2 * 3 + y % 2 * 2, y / 2 * 3 + 1]
                .map(|row| source.values[(row + PAD) * source.stride + PAD..][..source.size.width].as_chunks::<3>().0);
            for ((out, whole), shared) in self.row_mut(y).as_chunks_mut::<2>().0.iter_mut().zip(whole).zip(shared) {
                let column = |x: usize| whole[x].wrapping_mul(2).wrapping_add(shared[x]) as u16;
                // 28/256 is near enough to a ninth.
                let mean = |x: usize| {
                    (column(x).wrapping_mul(2).wrapping_add(column(1)).wrapping_mul(28).wrapping_add(128) >> 8) as i16
                };
                *out = [mean(0), mean(2)];
            }
        }
        self.repeat_edges();
    }

    /// Becomes `source` at half the size, by averaging 2x2 blocks.
    #[simd]
    pub fn halve_from<S: Simd>(&mut self, simd: S, source: &Plane) {
        self.reshape(Size { width: source.size.width / 2, height: source.size.height / 2 });
        let (lanes, values) = (S::i16s::LEN, &source.values[..]);
        for y in 0..self.size.height {
            let (from, to) = ((2 * y + PAD) * source.stride + PAD, (y + PAD) * self.stride + PAD);
            for x in (0..self.size.width).step_by(lanes) {
                let (upper, lower) =
                    (&values[from + 2 * x..][..2 * lanes], &values[from + source.stride + 2 * x..][..2 * lanes]);
                let left = load_i16(simd, upper, 0) + load_i16(simd, lower, 0);
                let (even, odd) = left.deinterleave(load_i16(simd, upper, lanes) + load_i16(simd, lower, lanes));
                ((even + odd + 2) >> 2).store_slice(&mut self.values[to + x..][..lanes]);
            }
        }
        self.repeat_edges();
    }
}
