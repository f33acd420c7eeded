//! The samples' products with the weights of a team of machines, which visit them together so that each is fetched from
//! memory once for all.
//!
//! For dense samples each machine has a run of blocks. For sparse ones each place has a block, with a lane for each
//! machine, so that one instruction takes a value to the whole team.

use super::Sample;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// Samples are sparse if no more than one value in this many is not zero.
const SPARSE: usize = 5;
/// Smaller than a block's sixteen lanes, so that more threads have work.
const DENSE_TEAM: usize = 8;

/// Aligned, since a store across two cache lines takes twice as long.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Block([f32; 16]);

pub struct Rows<'a> {
    pub width: usize,
    dense: &'a [Sample<'a>],
    /// Each sample's values that are not zero, with their places.
    sparse: Option<Vec<Vec<(u32, f32)>>>,
}

impl<'a> Rows<'a> {
    pub fn new(samples: &'a [Sample]) -> Self {
        let width = samples.iter().map(|sample| sample.0.len()).max().unwrap_or(0);
        let filled: usize = samples.iter().map(|sample| sample.0.iter().filter(|&&value| value != 0.0).count()).sum();
        let placed = |sample: &Sample| (0..).zip(sample.0.iter().copied()).filter(|&(_, value)| value != 0.0).collect();
        let sparse = (filled * SPARSE <= width * samples.len()).then(|| samples.iter().map(placed).collect());
        Self { width, dense: samples, sparse }
    }

    /// The machines in a team.
    pub fn team(&self) -> usize {
        if self.sparse.is_some() { 16 } else { DENSE_TEAM }
    }

    /// A team's first weights.
    pub fn zeros(&self) -> Vec<Block> {
        vec![Block::default(); if self.sparse.is_some() { self.width } else { DENSE_TEAM * self.run() }]
    }

    pub fn weight(&self, weights: &[Block], machine: usize, place: usize) -> f32 {
        match self.sparse {
            Some(_) => weights[place].0[machine],
            None => weights[machine * self.run() + place / 16].0[place % 16],
        }
    }

    fn run(&self) -> usize {
        self.width / 16 + 1
    }

    /// Each of `machines` is shown its product with a sample, and `step` says how much of the sample to add to it.
    #[inline(always)]
    pub fn visit<S: Simd>(
        &self,
        simd: S,
        sample: usize,
        weights: &mut [Block],
        machines: &[usize],
        mut step: impl FnMut(usize, f32) -> f32,
    ) {
        let Some(sparse) = &self.sparse else {
            for &machine in machines {
                let (vector, weights) = (self.dense[sample].0, &mut weights[machine * self.run()..]);
                let step = step(machine, dot(simd, vector, weights));
                if step != 0.0 {
                    add(simd, step, vector, weights);
                }
            }
            return;
        };
        let (mut sums, mut steps) = ([f32x16::splat(simd, 0.0); 2], [0.0; 16]);
        for &(place, value) in &sparse[sample] {
            sums = [sums[1], f32x16::load_array_ref(simd, &weights[place as usize].0).mul_add(value, sums[0])];
        }
        let products: [f32; 16] = (sums[0] + sums[1]).into();
        for &machine in machines {
            steps[machine] = step(machine, products[machine]);
        }
        let steps = f32x16::load_array_ref(simd, &steps);
        for &(place, value) in &sparse[sample] {
            let Block(weights) = &mut weights[place as usize];
            steps.mul_add(value, f32x16::load_array_ref(simd, weights)).store_slice(weights);
        }
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, vector: &[f32], weights: &[Block]) -> f32 {
    let ((blocks, rest), mut sums) = (vector.as_chunks::<16>(), [f32x16::splat(simd, 0.0); 4]);
    for (Block(weights), values) in weights.iter().zip(blocks) {
        // Taking the sums in turn keeps each from waiting for the last.
        let sum = f32x16::load_array_ref(simd, weights).mul_add(f32x16::load_array_ref(simd, values), sums[0]);
        sums = [sums[1], sums[2], sums[3], sum];
    }
    let rest: f32 = weights[blocks.len()].0.iter().zip(rest).map(|(weight, value)| weight * value).sum();
    (sums[0] + sums[1] + (sums[2] + sums[3])).reduce_sum() + rest
}

#[inline(always)]
fn add<S: Simd>(simd: S, step: f32, vector: &[f32], weights: &mut [Block]) {
    let (blocks, rest) = vector.as_chunks();
    for (Block(weights), values) in weights.iter_mut().zip(blocks) {
        f32x16::load_array_ref(simd, values).mul_add(step, f32x16::load_array_ref(simd, weights)).store_slice(weights);
    }
    weights[blocks.len()].0.iter_mut().zip(rest).for_each(|(weight, value)| *weight += step * value);
}
