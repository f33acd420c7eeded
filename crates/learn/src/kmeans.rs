//! Clustering of directions.

use crate::dot_products;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use hereabouts_core::Random;
use rand::RngExt;
use rayon::prelude::*;

const ROUNDS: usize = 12;

/// `count` unit centres for unit vectors, by cosine. They repeat if there are fewer vectors, and are zero if none.
pub fn spherical_kmeans<const N: usize>(vectors: &[[f32; N]], count: usize, random: &mut Random) -> Vec<[f32; N]> {
    if vectors.is_empty() || count == 0 {
        return vec![[0.0; N]; count];
    }
    let mut centres: Vec<_> = (0..count).map(|_| vectors[random.random_range(0..vectors.len())]).collect();
    for _ in 0..ROUNDS {
        let nearest = vectors.par_chunks(256).flat_map_iter(|vectors| nearest_centres(vectors, &centres));
        let mut sums = vec![[0.0; N]; count];
        for (vector, centre) in vectors.iter().zip(nearest.collect::<Vec<_>>()) {
            sums[centre].iter_mut().zip(vector).for_each(|(sum, value)| *sum += value);
        }
        for (centre, sum) in centres.iter_mut().zip(sums) {
            let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
            // An empty cluster starts again somewhere else.
            *centre = if length > 0.0 {
                sum.map(|value| value / length)
            } else {
                vectors[random.random_range(0..vectors.len())]
            };
        }
    }
    centres
}

/// For each vector, the index of the centre with the greatest dot product. Empty without centres.
pub fn nearest_centres<const N: usize>(vectors: &[[f32; N]], centres: &[[f32; N]]) -> Vec<usize> {
    let products = dot_products(vectors.as_flattened(), centres.as_flattened(), N);
    let rows = products.chunks_exact(centres.len().max(1));
    rows.map(|row| dispatch!(Level::new(), simd => place_of_greatest(simd, row))).collect()
}

/// The first, among equals.
#[simd]
fn place_of_greatest<S: Simd>(simd: S, values: &[f32]) -> usize {
    let (lanes, mut greatest) = (S::f32s::LEN, S::f32s::splat(simd, f32::MIN));
    let rest = values.chunks_exact(lanes).remainder();
    for part in values.chunks_exact(lanes) {
        greatest = greatest.max(S::f32s::from_slice(simd, part));
    }
    let greatest = rest.iter().copied().fold(greatest.reduce_max(), f32::max);
    for (index, part) in values.chunks_exact(lanes).enumerate() {
        if let found @ 1.. = S::f32s::from_slice(simd, part).simd_eq(S::f32s::splat(simd, greatest)).to_bitmask() {
            return index * lanes + found.trailing_zeros() as usize;
        }
    }
    rest.iter().position(|&value| value == greatest).map_or(0, |place| values.len() - rest.len() + place)
}

#[cfg(test)]
mod tests {
    use super::*;
    use hereabouts_core::seeded;

    #[test]
    fn each_bundle_of_directions_gets_a_centre() {
        let mut random = seeded(5);
        let angles = (0..400).map(|index| (index % 2) as f32 * 2.0 + random.random_range(-0.3..0.3));
        let vectors: Vec<_> = angles.map(|angle| [angle.cos(), angle.sin()]).collect();
        let mut found: Vec<_> = spherical_kmeans(&vectors, 2, &mut random).iter().map(|[x, y]| y.atan2(*x)).collect();
        found.sort_by(f32::total_cmp);
        assert!(found[0].abs() < 0.05 && (found[1] - 2.0).abs() < 0.05, "{found:?}");
    }
}
