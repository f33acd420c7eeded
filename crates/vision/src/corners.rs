//! Picks the blocks that hold the best corners.

use crate::gradients::{Gradients, RESPONSE_UNIT};
use crate::plane::{PAD, load_f32};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hereabouts_core::Size;

/// The weakest corner: the root of its response, in grey levels across two pixels.
const WEAKEST: f32 = 1.1;
/// Added to the local contrast, in grey levels, so that noise on a plain wall does not rank high.
const CONTRAST_FLOOR: f32 = 2.0;
/// Blocks kept clear at the image's edge.
const MARGIN: usize = 3;

/// A block of the padded plane.
#[derive(Clone, Copy)]
pub struct Corner {
    pub x: u16,
    pub y: u16,
    score: f32,
}

/// Leaves up to `budget` corners in `corners`, in row order.
///
/// They are ranked against the contrast around them, so that dim and plain regions keep their share.
#[simd]
pub fn select<S: Simd>(simd: S, maps: &Gradients, size: Size, gain: f32, budget: usize, corners: &mut Vec<Corner>) {
    let (stride, lanes) = (maps.stride, S::f32s::LEN);
    let weakest = (WEAKEST / gain).powi(2) * RESPONSE_UNIT;
    let (first, end_x) = (PAD / 2 + MARGIN, (PAD + size.width) / 2 - MARGIN);
    corners.clear();
    for y in first..(PAD + size.height) / 2 - MARGIN {
        for x in (first..end_x).step_by(lanes) {
            let at = y * stride + x;
            let ([a, b, c], [d, e, f]) =
                (three(simd, &maps.response, at - stride), three(simd, &maps.response, at + stride));
            let [left, centre, right] = three(simd, &maps.response, at);
            // Of equal neighbours, the first in row order wins.
            let (before, after) = (a.max(b).max(c.max(left)).max(weakest), d.max(e).max(f.max(right)));
            let mut peaks = (centre.simd_gt(before) & centre.simd_ge(after)).to_bitmask();
            peaks &= (1 << (end_x - x).min(lanes)) - 1;
            while peaks != 0 {
                let x = x + peaks.trailing_zeros() as usize;
                corners.push(Corner { x: x as u16, y: y as u16, score: maps.response[y * stride + x] });
                peaks &= peaks - 1;
            }
        }
    }
    if corners.len() > budget {
        for corner in corners.iter_mut() {
            corner.score /= maps.contrast(corner.x.into(), corner.y.into()) + CONTRAST_FLOOR / gain;
        }
        keep_best(corners, budget);
    }
}

/// In their order. There are more than `budget`.
#[inline(always)]
fn keep_best(corners: &mut Vec<Corner>, budget: usize) {
    // Positive floats order as their bits do, and the place makes each rank differ.
    let rank =
        |corner: &Corner| u64::from(!corner.score.to_bits()) << 32 | u64::from(corner.y) << 16 | u64::from(corner.x);
    let (first_dropped, mut kept) = (*Vec::from_iter(corners.iter().map(rank)).select_nth_unstable(budget).1, 0);
    for index in 0..corners.len() {
        corners[kept] = corners[index];
        kept += usize::from(rank(&corners[index]) < first_dropped);
    }
    corners.truncate(kept);
}

/// The vectors that start just before `at`, at it, and just after.
#[inline(always)]
fn three<S: Simd>(simd: S, values: &[f32], at: usize) -> [S::f32s; 3] {
    let values = &values[at - 1..][..S::f32s::LEN + 2];
    [load_f32(simd, values, 0), load_f32(simd, values, 1), load_f32(simd, values, 2)]
}
