//! Matrix products on all threads, split the same way whatever their number.

use crate::dense::Product;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};

/// A product is halved until it has fewer multiplications than this, or its sides are too short to halve.
const WORK_A_TASK: usize = 1 << 24;
const LEAST_SIDE: usize = 192;

pub fn product(left: MatRef<f32>, right: MatRef<f32>) -> Mat<f32> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    multiply(result.as_mut(), Accum::Replace, left, right, 1.0);
    result
}

/// The dot product of each row of `left` with each row of `right`, a row for each of the first.
pub fn dot_products(left: &[f32], right: &[f32], width: usize) -> Vec<f32> {
    let [rows, columns] = [left, right].map(|values| as_rows(values, width).nrows());
    let mut out = vec![0.0; rows * columns];
    let product = Product { rows, inner: width, columns, transposed: [false, true], scale: 1.0, adds: false };
    multiply_rows(product, left, right, &mut out);
    out
}

/// A product of matrices that are stored row by row at the start of their slices.
pub fn multiply_rows(product: Product, left: &[f32], right: &[f32], out: &mut [f32]) {
    let Product { rows, inner, columns, transposed, scale, adds } = product;
    let view = |values, rows: usize, columns: usize, transposed: bool| {
        let values: &[f32] = values;
        let stored = if transposed { MatRef::from_column_major_slice } else { MatRef::from_row_major_slice };
        stored(&values[..rows * columns], rows, columns)
    };
    let (left, right) = (view(left, rows, inner, transposed[0]), view(right, inner, columns, transposed[1]));
    // faer's kernels run down the columns of their result.
    let out = MatMut::from_column_major_slice_mut(&mut out[..rows * columns], columns, rows);
    multiply(out, if adds { Accum::Add } else { Accum::Replace }, right.transpose(), left.transpose(), scale);
}

fn multiply(out: MatMut<f32>, accumulate: Accum, left: MatRef<f32>, right: MatRef<f32>, scale: f32) {
    let (rows, columns) = out.shape();
    if rows * columns * left.ncols() < WORK_A_TASK || rows.max(columns) < 2 * LEAST_SIDE {
        return matmul(out, accumulate, left, right, scale, Par::Seq);
    }
    let half = (rows.max(columns) / 2).next_multiple_of(64);
    let (outs, lefts, rights) = match rows >= columns {
        true => (out.split_at_row_mut(half), left.split_at_row(half), (right, right)),
        false => (out.split_at_col_mut(half), (left, left), right.split_at_col(half)),
    };
    rayon::join(
        || multiply(outs.0, accumulate, lefts.0, rights.0, scale),
        || multiply(outs.1, accumulate, lefts.1, rights.1, scale),
    );
}

/// The vectors of a flat slice, as a matrix's rows.
pub fn as_rows(values: &[f32], width: usize) -> MatRef<'_, f32> {
    let rows = values.len().checked_div(width).unwrap_or(0);
    MatRef::from_row_major_slice(&values[..rows * width], rows, width)
}
