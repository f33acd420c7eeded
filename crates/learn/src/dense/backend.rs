//! The operations that training needs of a processor. Matrices are stored row by row.

use super::{Activation, Table};
use hereabouts_core::Corruption;
use std::ops::Range;

/// Why a device failed, in its own words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BackendError(pub String);

/// What training makes small, summed over a row's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// Half the squared error of a linear last layer, or the cross-entropy of a sigmoid one. Their gradients with
    /// respect to that layer's sums are the same: the output less the target.
    Matched,
    /// The absolute error of a linear last layer.
    Absolute,
}

/// How inputs are spoilt.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Noise {
    pub kind: Corruption,
    pub level: f32,
}

/// `out = scale * left * right`, added to what `out` holds if `adds`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Product {
    pub rows: usize,
    pub inner: usize,
    pub columns: usize,
    /// Whether the left and the right factor are stored transposed.
    pub transposed: [bool; 2],
    pub scale: f32,
    pub adds: bool,
}

/// One update by Adam (Kingma and Ba, 2015).
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    /// The learning rate, corrected for the moments' start at zero.
    pub rate: f32,
    /// What remains of each moment.
    pub keep: [f32; 2],
    /// Added to the second moment's root.
    pub floor: f32,
}

/// A processor and its memory. Operations on a `count` of values use the start of each buffer.
#[allow(missing_docs)]
pub trait Backend {
    type Floats;
    type Indices;
    type Rows<'a>;

    fn floats(&self, values: &[f32]) -> Result<Self::Floats, BackendError>;
    fn indices(&self, values: &[u32]) -> Result<Self::Indices, BackendError>;
    fn rows<'a>(&self, table: &'a Table) -> Result<Self::Rows<'a>, BackendError>;
    fn read(&self, floats: &Self::Floats) -> Result<Vec<f32>, BackendError>;

    /// Copies the rows that `order[part]` names.
    fn gather(
        &self,
        rows: &Self::Rows<'_>,
        order: &Self::Indices,
        part: Range<usize>,
        out: &mut Self::Floats,
    ) -> Result<(), BackendError>;
    /// The noise depends only on `key` and a value's place, so it is the same on any processor.
    fn corrupt(
        &self,
        noise: Noise,
        key: u32,
        count: usize,
        clean: &Self::Floats,
        out: &mut Self::Floats,
    ) -> Result<(), BackendError>;
    fn product(
        &self,
        product: Product,
        left: &Self::Floats,
        right: &Self::Floats,
        out: &mut Self::Floats,
    ) -> Result<(), BackendError>;
    /// Adds the biases to each row of `sums`, and replaces that with its activation. `slopes` gets the derivative.
    fn activate(
        &self,
        activation: Activation,
        count: usize,
        biases: &Self::Floats,
        sums: &mut Self::Floats,
        slopes: &mut Self::Floats,
    ) -> Result<(), BackendError>;
    /// The loss's gradient with respect to the last layer's sums.
    fn compare(
        &self,
        loss: Loss,
        count: usize,
        outputs: &Self::Floats,
        targets: &Self::Floats,
        out: &mut Self::Floats,
    ) -> Result<(), BackendError>;
    fn multiply(&self, count: usize, factors: &Self::Floats, out: &mut Self::Floats) -> Result<(), BackendError>;
    fn adam(
        &self,
        step: AdamStep,
        gradient: &Self::Floats,
        moments: &mut [Self::Floats; 2],
        values: &mut Self::Floats,
    ) -> Result<(), BackendError>;
}
