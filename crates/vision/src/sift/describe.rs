//! A keypoint's main directions and descriptors, from the gradients around it.

use super::SIFT_WIDTH;
use super::extrema::Extremum;
use crate::field::Field;
use crate::plane::load_f32;
use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use std::f32::consts::{SQRT_2, TAU};

const DIRECTIONS: usize = 36;
/// A direction with this share of the strongest one's votes gets a keypoint too.
const PEAK_SHARE: f32 = 0.8;
/// In keypoint scales: the deviation of the window for directions, and the side of one of the descriptor's cells.
const DIRECTION_WINDOW: f32 = 1.5;
const CELL: f32 = 3.0;
/// No value may keep more than this share of a descriptor's length.
const CAP: f32 = 0.2;
const WIDEST: usize = 16;

/// The gradients in a square around a keypoint, row by row. Those outside the image have no magnitude.
#[derive(Default)]
pub struct Patch {
    scale: f32,
    radius: usize,
    stride: usize,
    magnitudes: Vec<f32>,
    /// Directions as shares of a turn.
    turns: Vec<f32>,
}

impl Patch {
    #[simd]
    pub fn measure<S: Simd>(&mut self, simd: S, image: &Field, keypoint: &Extremum) {
        let radius = (CELL * keypoint.scale * SQRT_2 * 2.5).round() as usize;
        (self.scale, self.radius, self.stride) = (keypoint.scale, radius, 2 * radius + 1 + WIDEST);
        self.magnitudes.clear();
        self.magnitudes.resize(self.stride * (2 * radius + 1), 0.0);
        self.turns.resize(self.magnitudes.len(), 0.0);
        let [x, y] = keypoint.position.map(|value| value.round() as usize);
        let columns = x.saturating_sub(radius).max(1)..(x + radius + 1).min(image.size.width - 1);
        for row in y.saturating_sub(radius).max(1)..(y + radius + 1).min(image.size.height - 1) {
            let start = (row + radius - y) * self.stride + radius;
            for column in columns.clone().step_by(S::f32s::LEN) {
                let (at, to) = (row * image.stride + column, start + column - x);
                let right = load_f32(simd, &image.values, at + 1) - load_f32(simd, &image.values, at - 1);
                let up =
                    load_f32(simd, &image.values, at - image.stride) - load_f32(simd, &image.values, at + image.stride);
                (right * right + up * up).sqrt().store_slice(&mut self.magnitudes[to..to + S::f32s::LEN]);
                turn_of(simd, right, up).store_slice(&mut self.turns[to..to + S::f32s::LEN]);
            }
            self.magnitudes[start + columns.end - x..][..WIDEST].fill(0.0);
        }
    }

    /// The peaks of the histogram of directions, in radians.
    pub fn main_directions(&self) -> Vec<f32> {
        let reach = (3.0 * DIRECTION_WINDOW * self.scale).round() as usize;
        let (window, mut votes) = (window(reach, DIRECTION_WINDOW * self.scale), [0.0; DIRECTIONS + 1]);
        for (row, row_weight) in window[..=2 * reach].iter().enumerate() {
            let start = (self.radius - reach + row) * self.stride + self.radius - reach;
            for ((magnitude, turn), weight) in
                self.magnitudes[start..].iter().zip(&self.turns[start..]).zip(&window[..=2 * reach])
            {
                votes[((turn * DIRECTIONS as f32 + 0.5) as u8 as usize).min(DIRECTIONS)] +=
                    magnitude * weight * row_weight;
            }
        }
        votes[0] += votes[DIRECTIONS];
        let smooth: [f32; DIRECTIONS] = std::array::from_fn(|bin| {
            [1.0, 4.0, 6.0, 4.0, 1.0]
                .iter()
                .zip(bin + DIRECTIONS - 2..)
                .map(|(weight, bin)| weight * votes[bin % DIRECTIONS])
                .sum()
        });
        let least = PEAK_SHARE * smooth.iter().copied().fold(0.0, f32::max);
        let peak = |bin: usize| {
            let [before, here, after] = [DIRECTIONS - 1, 0, 1].map(|step| smooth[(bin + step) % DIRECTIONS]);
            let place = bin as f32 + 0.5 * (before - after) / (before - 2.0 * here + after);
            (here > before && here > after && here >= least).then(|| (place / DIRECTIONS as f32).rem_euclid(1.0) * TAU)
        };
        (0..DIRECTIONS).filter_map(peak).collect()
    }

    #[simd]
    pub fn describe<S: Simd>(&self, simd: S, angle: f32) -> [u8; SIFT_WIDTH] {
        let (lanes, side, cell_px) = (S::f32s::LEN, 2 * self.radius + 1, CELL * self.scale);
        let (sin, cos, window) = (angle.sin() / cell_px, angle.cos() / cell_px, window(self.radius, 2.0 * cell_px));
        let offsets = Vec::from_iter((0..side + WIDEST).map(|index| index as f32 - self.radius as f32));
        // For each sample's lower cell and direction, its shares of the eight bins around it. Spreading those to their
        // bins once at the end makes each sample one vector addition.
        let mut corners = [[0.0f32; 8]; 256];
        let (mut places, mut parts) = ([0.0; WIDEST], [[0.0; WIDEST]; 4]);
        for row in 0..side {
            for left in (0..side).step_by(lanes) {
                let (x, y, at) = (load_f32(simd, &offsets, left), offsets[row], row * self.stride + left);
                let (across, down) = (x * cos + (2.5 - y * sin), x * sin + (2.5 + y * cos));
                let mut inside =
                    (across - 2.5).abs().max((down - 2.5).abs()).simd_lt(S::f32s::splat(simd, 2.5)).to_bitmask();
                if inside == 0 {
                    continue;
                }
                let turn = load_f32(simd, &self.turns, at) - angle / TAU;
                let direction = ((turn - turn.floor()) * 8.0).min(S::f32s::splat(simd, 7.9999));
                let weight = load_f32(simd, &self.magnitudes, at) * load_f32(simd, &window, left) * window[row];
                ((down.floor() * 5.0 + across.floor()) * 8.0 + direction.floor()).store_slice(&mut places[..lanes]);
                for (part, values) in parts.iter_mut().zip([
                    weight,
                    down - down.floor(),
                    across - across.floor(),
                    direction - direction.floor(),
                ]) {
                    values.store_slice(&mut part[..lanes]);
                }
                while inside != 0 {
                    let lane = inside.trailing_zeros() as usize % WIDEST;
                    let sums = &mut corners[usize::from(places[lane] as u8)];
                    let mut shares = f32x8::splat(simd, parts[0][lane]);
                    for (part, lower) in parts[1..].iter().zip(LOWER) {
                        shares *= (f32x8::from_slice(simd, &lower) - part[lane]).abs();
                    }
                    (f32x8::from_slice(simd, sums) + shares).store_slice(sums);
                    inside &= inside - 1;
                }
            }
        }
        normalised(&corners)
    }
}

/// For down, across and direction: 1 for each of a sample's eight bins that lies below it on that axis.
const LOWER: [[f32; 8]; 3] = [
    [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0],
    [1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0],
    [1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0],
];

#[inline(always)]
fn normalised(corners: &[[f32; 8]; 256]) -> [u8; SIFT_WIDTH] {
    let bins: [f32; SIFT_WIDTH] = std::array::from_fn(|bin| {
        let (down, across, direction) = (bin / 32 + 1, bin / 8 % 4 + 1, bin % 8 + 8);
        let share = |corner: usize| {
            corners[((down - corner / 4) * 5 + across - corner / 2 % 2) * 8 + (direction - corner % 2) % 8][corner]
        };
        (0..8).map(share).sum()
    });
    let length = |bins: &[f32]| bins.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::EPSILON);
    let cap = CAP * length(&bins);
    let capped = bins.map(|value| value.min(cap));
    let scale = 512.0 / length(&capped);
    capped.map(|value| (value * scale + 0.5) as u8)
}

/// A Gaussian over `-reach..=reach`, then zeros for a vector to hang over.
fn window(reach: usize, deviation: f32) -> Vec<f32> {
    let weight = |index: usize| (-0.5 * ((index as f32 - reach as f32) / deviation).powi(2)).exp();
    (0..=2 * reach).map(weight).chain([0.0; WIDEST]).collect()
}

/// A vector's direction as a share of a turn, from 0 to 1. The arc tangent is Abramowitz and Stegun's 4.4.47.
#[inline(always)]
fn turn_of<S: Simd>(simd: S, x: S::f32s, y: S::f32s) -> S::f32s {
    let (zero, wide, high) = (S::f32s::splat(simd, 0.0), x.abs(), y.abs());
    let ratio = wide.min(high) / (wide.max(high) + f32::MIN_POSITIVE);
    let square = ratio * ratio;
    let series =
        (((square * 0.020_835_1 - 0.085_133) * square + 0.180_141) * square - 0.330_299_5) * square + 0.999_866;
    let turn = series * ratio * (1.0 / TAU);
    let turn = high.simd_gt(wide).select(-turn + 0.25, turn);
    let turn = x.simd_lt(zero).select(-turn + 0.5, turn);
    y.simd_lt(zero).select(-turn + 1.0, turn)
}
