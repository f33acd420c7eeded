//! An affine map to fewer dimensions.

use crate::product::as_rows;
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, Par};
use hereabouts_core::{ArrayError, Arrays};

const WEIGHTS: &str = "projection.weights";
const OFFSETS: &str = "projection.offsets";

/// Takes vectors of `IN` values to `OUT`: each output is an axis times the input, plus its offset.
#[derive(Clone, Debug, PartialEq)]
pub struct Projection<const IN: usize, const OUT: usize> {
    /// For each input, its weight in each output.
    pub weights: Box<[[f32; OUT]; IN]>,
    /// What the zero vector becomes.
    pub offsets: [f32; OUT],
}

impl<const IN: usize, const OUT: usize> Projection<IN, OUT> {
    /// The projection that takes `mean` to zero, with a weight for each input and output.
    pub fn centred(mean: &[f32], weight: impl Fn(usize, usize) -> f32) -> Self {
        let weights = Box::new(std::array::from_fn(|input| std::array::from_fn(|output| weight(input, output))));
        let offset =
            |output: usize| -mean.iter().zip(weights.iter()).map(|(mean, row)| mean * row[output]).sum::<f32>();
        Self { offsets: std::array::from_fn(offset), weights }
    }

    /// This projection, followed by `next`.
    pub fn then<const LAST: usize>(&self, next: &Projection<OUT, LAST>) -> Projection<IN, LAST> {
        let through = |values: &[f32; OUT], last: usize| {
            values.iter().zip(next.weights.iter()).map(|(value, row)| value * row[last]).sum::<f32>()
        };
        Projection {
            weights: Box::new(self.weights.each_ref().map(|row| std::array::from_fn(|last| through(row, last)))),
            offsets: std::array::from_fn(|last| through(&self.offsets, last) + next.offsets[last]),
        }
    }

    /// Stores it as `projection.weights` and `projection.offsets`.
    pub fn save(&self, arrays: &mut Arrays) {
        arrays.put(WEIGHTS, OUT, self.weights.as_flattened());
        arrays.put(OFFSETS, OUT, &self.offsets);
    }

    /// What [`Self::save`] stored.
    pub fn load(arrays: &Arrays) -> Result<Self, ArrayError> {
        let weights = arrays.rows(WEIGHTS, Some(IN))?.try_into().map_err(|_| ArrayError::Invalid(WEIGHTS.into()))?;
        Ok(Self { weights, offsets: arrays.row(OFFSETS)? })
    }

    /// Replaces `outputs` with the projections of `inputs`.
    pub fn apply(&self, inputs: &[[f32; IN]], outputs: &mut Vec<[f32; OUT]>) {
        outputs.clear();
        outputs.resize(inputs.len(), self.offsets);
        let result = MatMut::from_row_major_slice_mut(outputs.as_flattened_mut(), inputs.len(), OUT);
        let (inputs, weights) = (as_rows(inputs.as_flattened(), IN), as_rows(self.weights.as_flattened(), OUT));
        matmul(result.transpose_mut(), Accum::Add, weights.transpose(), inputs.transpose(), 1.0, Par::Seq);
    }
}
