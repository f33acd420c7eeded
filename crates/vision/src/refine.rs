//! Places a corner to a fraction of a pixel, from the response at full resolution around its block.

use crate::corners::Corner;
use crate::gradients::smaller_eigenvalue;
use crate::plane::Plane;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x16};

/// Responses are computed on a square of this side: the block, and two pixels around it.
const SIDE: usize = 6;
/// Half of the binomial blur [1 6 15 20 15 6 1], from the centre out.
const BLUR: [f32; 4] = [20.0, 15.0, 6.0, 1.0];

/// The corner's x and y in the padded plane.
#[inline(always)]
pub fn position<S: Simd>(simd: S, smooth: &Plane, corner: Corner) -> [f32; 2] {
    let (left, top, stride) = (2 * usize::from(corner.x) - 2, 2 * usize::from(corner.y) - 2, smooth.stride);
    let patch = &smooth.values[(top - 4) * stride + left - 4..][..(SIDE + 7) * stride + 18];
    let [mut xx, mut xy, mut yy] = [[f32x16::splat(simd, 0.0); SIDE + 6]; 3];
    for row in 0..SIDE + 6 {
        let at = (row + 1) * stride + 1;
        let (gx, gy) = (difference(simd, patch, at, 1), difference(simd, patch, at, stride));
        (xx[row], xy[row], yy[row]) = (gx * gx, gx * gy, gy * gy);
    }
    let mut response = [[0.0; 8]; SIDE];
    for (pair, out) in response.chunks_exact_mut(2).enumerate() {
        smaller_eigenvalue(blur(&xx[2 * pair..]), blur(&xy[2 * pair..]), blur(&yy[2 * pair..]))
            .store_slice(out.as_flattened_mut());
    }

    // The low bits of each key carry the place, so that one maximum finds it without branches.
    let key = |index: usize| response[1 + index / 4][1 + index % 4].max(0.0).to_bits() & !15 | index as u32;
    let best = (0..16).map(key).fold(0, u32::max) as usize;
    let (x, y) = (1 + best % 4, 1 + best / 4 % 4);
    let across = peak_offset([response[y][x - 1], response[y][x], response[y][x + 1]]);
    let down = peak_offset([response[y - 1][x], response[y][x], response[y + 1][x]]);
    [(left + x) as f32 + across, (top + y) as f32 + down]
}

/// The values `step` after `at`, less those `step` before.
#[inline(always)]
fn difference<S: Simd>(simd: S, values: &[i16], at: usize, step: usize) -> f32x16<S> {
    let (low, high) = (i16x16::from_slice(simd, &values[at + step..][..16])
        - i16x16::from_slice(simd, &values[at - step..][..16]))
    .widen();
    low.combine(high).to_float()
}

#[inline(always)]
fn weigh<S: Simd>(taps: [f32x16<S>; 7]) -> f32x16<S> {
    let outer = (taps[1] + taps[5]).mul_add(BLUR[2], taps[0] + taps[6]);
    taps[3].mul_add(BLUR[0], (taps[2] + taps[4]).mul_add(BLUR[1], outer))
}

/// Blurs eight rows down to two, then those across. Each is half of the result, whose lane i is centred on lane i + 3.
#[inline(always)]
fn blur<S: Simd>(rows: &[f32x16<S>]) -> f32x16<S> {
    let two = [
        weigh([rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6]]),
        weigh([rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7]]),
    ];
    weigh([
        tap::<S, 0>(two),
        tap::<S, 1>(two),
        tap::<S, 2>(two),
        tap::<S, 3>(two),
        tap::<S, 4>(two),
        tap::<S, 5>(two),
        tap::<S, 6>(two),
    ])
}

/// Eight lanes of each row, from the `FIRST` on.
#[inline(always)]
fn tap<S: Simd, const FIRST: usize>([upper, lower]: [f32x16<S>; 2]) -> f32x16<S> {
    upper.slide::<FIRST>(upper).split().0.combine(lower.slide::<FIRST>(lower).split().0)
}

#[inline(always)]
fn peak_offset([before, at, after]: [f32; 3]) -> f32 {
    let (before, at, after) = (before.max(0.0).sqrt(), at.max(0.0).sqrt(), after.max(0.0).sqrt());
    (0.5 * (before - after) / (before - 2.0 * at + after).min(-1e-6)).clamp(-0.5, 0.5)
}
