//! Matrix products on all threads, split the same way whatever their number.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rayon::prelude::*;

const ROWS_A_TASK: usize = 256;

pub fn product(left: MatRef<f32>, right: MatRef<f32>) -> Mat<f32> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    let (mut rest, mut parts) = (result.as_mut(), Vec::new());
    while rest.nrows() > 0 {
        let rows = rest.nrows().min(ROWS_A_TASK);
        let (part, below) = rest.split_at_row_mut(rows);
        parts.push(part);
        rest = below;
    }
    parts.into_par_iter().enumerate().for_each(|(index, part)| {
        let left = left.subrows(index * ROWS_A_TASK, part.nrows());
        matmul(part, Accum::Replace, left, right, 1.0, Par::Seq);
    });
    result
}

/// The vectors of a flat slice, as a matrix's rows.
pub fn as_rows(values: &[f32], width: usize) -> MatRef<'_, f32> {
    let rows = values.len().checked_div(width).unwrap_or(0);
    MatRef::from_row_major_slice(&values[..rows * width], rows, width)
}
