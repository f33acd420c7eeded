//! Clustering of directions.

use crate::product::{as_rows, product};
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
        let nearest = vectors.par_chunks(1024).flat_map_iter(|vectors| {
            let cosines = product(as_rows(centres.as_flattened(), N), as_rows(vectors.as_flattened(), N).transpose());
            (0..vectors.len()).map(move |vector| {
                let ranked = cosines.col_as_slice(vector).iter().enumerate();
                ranked
                    .fold(
                        (0, f32::MIN),
                        |best, (centre, &cosine)| if cosine > best.1 { (centre, cosine) } else { best },
                    )
                    .0
            })
        });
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
