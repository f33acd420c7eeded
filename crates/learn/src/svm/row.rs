//! A sample's products with a machine's weights, whether it is dense or mostly zero.

use super::Sample;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// A vector with no more than one value in this many that is not zero is quicker to take value by value.
const SPARSE: usize = 12;

/// Aligned, since a store across two cache lines takes twice as long.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Block(pub [f32; 16]);

pub struct Row<'a> {
    pub class: usize,
    pub squared_length: f32,
    values: Values<'a>,
}

enum Values<'a> {
    Dense(&'a [f32]),
    /// Each with its place.
    Sparse(Vec<(usize, f32)>),
}

impl<'a> Row<'a> {
    pub fn new(&(vector, class): &Sample<'a>) -> Self {
        let values = match vector.iter().filter(|&&value| value != 0.0).count() * SPARSE <= vector.len() {
            true => Values::Sparse(vector.iter().copied().enumerate().filter(|&(_, value)| value != 0.0).collect()),
            false => Values::Dense(vector),
        };
        Self { class, squared_length: vector.iter().map(|value| value * value).sum(), values }
    }

    #[inline(always)]
    pub fn dot<S: Simd>(&self, simd: S, weights: &[Block]) -> f32 {
        let (blocks, rest) = match &self.values {
            Values::Sparse(values) => {
                return values.iter().map(|&(place, value)| weights[place / 16].0[place % 16] * value).sum();
            }
            Values::Dense(vector) => vector.as_chunks::<16>(),
        };
        let mut sums = [f32x16::splat(simd, 0.0); 4];
        for (Block(weights), values) in weights.iter().zip(blocks) {
            // Taking the sums in turn keeps each from waiting for the last.
            let sum = f32x16::load_array_ref(simd, weights).mul_add(f32x16::load_array_ref(simd, values), sums[0]);
            sums = [sums[1], sums[2], sums[3], sum];
        }
        let rest: f32 = weights[blocks.len()].0.iter().zip(rest).map(|(weight, value)| weight * value).sum();
        (sums[0] + sums[1] + (sums[2] + sums[3])).reduce_sum() + rest
    }

    /// Adds `step` times the sample.
    #[inline(always)]
    pub fn add_to<S: Simd>(&self, simd: S, step: f32, weights: &mut [Block]) {
        let (blocks, rest) = match &self.values {
            Values::Sparse(values) => {
                return values.iter().for_each(|&(place, value)| weights[place / 16].0[place % 16] += step * value);
            }
            Values::Dense(vector) => vector.as_chunks(),
        };
        for (Block(weights), values) in weights.iter_mut().zip(blocks) {
            f32x16::load_array_ref(simd, values)
                .mul_add(step, f32x16::load_array_ref(simd, weights))
                .store_slice(weights);
        }
        weights[blocks.len()].0.iter_mut().zip(rest).for_each(|(weight, value)| *weight += step * value);
    }
}
