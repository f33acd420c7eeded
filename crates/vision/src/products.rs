//! A matrix of bytes times a vector.

use crate::plane::load_i16;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

/// Replaces `products` with the dot product of `vector` and each row. `N` is a multiple of 64.
///
/// The sums are exact where they fit in 32 bits, and wrap where they do not.
pub fn dot_rows<const N: usize>(rows: &[[i8; N]], vector: &[i16; N], products: &mut Vec<i32>) {
    const { assert!(N.is_multiple_of(64)) };
    dot_flat_rows(rows.as_flattened(), vector, products);
}

/// As [`dot_rows`], for rows as wide as `vector`. Values past its last multiple of 64 may be ignored.
pub fn dot_flat_rows(rows: &[i8], vector: &[i16], products: &mut Vec<i32>) {
    products.clear();
    dispatch!(Level::new(), simd => dot_each(simd, rows, vector, products));
}

#[simd]
fn dot_each<S: Simd>(simd: S, rows: &[i8], vector: &[i16], products: &mut Vec<i32>) {
    let lanes = S::i8s::LEN;
    for row in rows.chunks_exact(vector.len().max(1)) {
        let mut sums = [S::i32s::splat(simd, 0); 2];
        for (bytes, values) in row.chunks_exact(lanes).zip(vector.chunks_exact(lanes)) {
            let (low, high) = S::i8s::from_slice(simd, bytes).widen();
            sums[0] += low.pairwise_dot_product(load_i16(simd, values, 0));
            sums[1] += high.pairwise_dot_product(load_i16(simd, values, lanes / 2));
        }
        products.push((sums[0] + sums[1]).reduce_sum());
    }
}
