//! Principal components, by subspace iteration from a random start (Halko, Martinsson and Tropp, 2011).

use crate::dense::Product;
use crate::product::{as_rows, dot_products, multiply_rows, product};
use faer::{Mat, Side};
use hereabouts_core::Random;
use rand::RngExt;

/// Directions searched beyond those wanted, which makes the last wanted ones accurate.
const SPARE: usize = 48;
const ITERATIONS: usize = 2;

/// The directions along which a set of vectors varies most.
pub struct Components {
    /// The vectors' mean.
    pub mean: Vec<f32>,
    /// Unit axes, the strongest first. Fewer than were asked for if the vectors span fewer.
    pub axes: Vec<Vec<f32>>,
    /// The standard deviation along each axis.
    pub deviations: Vec<f32>,
}

impl Components {
    /// A value of an axis divided by its deviation to the power `whitening`. Zero for an axis that was not found.
    pub fn whitened(&self, axis: usize, index: usize, whitening: f32) -> f32 {
        self.axes.get(axis).map_or(0.0, |values| values[index] * self.deviations[axis].powf(-whitening))
    }

    /// Shrinks centred vectors along each axis, so that the set varies there only as much as along the last.
    pub fn level(&self, vectors: &mut [f32]) {
        let Some(least) = self.deviations.last() else { return };
        let (axes, inner, columns) = (self.axes.concat(), self.axes.len(), self.mean.len());
        let mut excess = dot_products(vectors, &axes, columns);
        excess.iter_mut().zip(self.deviations.iter().cycle()).for_each(|(along, own)| *along *= 1.0 - least / own);
        let product =
            Product { rows: excess.len() / inner, inner, columns, transposed: [false; 2], scale: -1.0, adds: true };
        multiply_rows(product, &excess, &axes, vectors);
    }
}

/// Up to `count` components of vectors with `width` values each.
pub fn principal_components(mut vectors: Vec<f32>, width: usize, count: usize, random: &mut Random) -> Components {
    let rows = as_rows(&vectors, width).nrows();
    let mut mean = vec![0.0; width];
    if rows == 0 {
        return Components { mean, axes: Vec::new(), deviations: Vec::new() };
    }
    for vector in vectors.chunks_exact(width) {
        mean.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value / rows as f32);
    }
    for vector in vectors.chunks_exact_mut(width) {
        vector.iter_mut().zip(&mean).for_each(|(value, mean)| *value -= mean);
    }
    let data = as_rows(&vectors, width);

    let mut basis = Mat::from_fn(width, (count + SPARE).min(width).min(rows), |_, _| random.random_range(-1.0..1.0));
    for _ in 0..ITERATIONS {
        basis = product(data.transpose(), product(data, basis.as_ref()).as_ref()).qr().compute_thin_Q();
    }
    let reduced = product(data, basis.as_ref());
    let Ok(eigen) = product(reduced.transpose(), reduced.as_ref()).self_adjoint_eigen(Side::Lower) else {
        return Components { mean, axes: Vec::new(), deviations: Vec::new() };
    };
    let (energies, axes) = (eigen.S().column_vector(), product(basis.as_ref(), eigen.U()));
    // Eigenvalues come in rising order. Those near rounding error are no direction at all.
    let least = energies[energies.nrows() - 1] * 1e-6;
    let kept = (0..energies.nrows()).rev().take(count).filter(|&axis| energies[axis] > least.max(f32::MIN_POSITIVE));
    let (axes, deviations) =
        kept.map(|axis| (axes.col(axis).iter().copied().collect(), (energies[axis] / rows as f32).sqrt())).unzip();
    Components { mean, axes, deviations }
}

#[cfg(test)]
mod tests {
    use super::*;
    use hereabouts_core::seeded;

    #[test]
    fn finds_a_planted_plane_and_nothing_more() {
        let mut random = seeded(3);
        let vectors = (0..2000).flat_map(|_| {
            let (long, short): (f32, f32) = (random.random_range(-3.0..3.0), random.random_range(-1.0..1.0));
            [5.0 + 0.6 * long, 0.8 * long, short, 1.0]
        });
        let found = principal_components(vectors.collect(), 4, 3, &mut seeded(4));
        assert_eq!(found.axes.len(), 2);
        assert!((found.axes[0][0].abs() - 0.6).abs() < 0.01 && found.axes[1][2].abs() > 0.99);
        assert!((found.deviations[0] - 3f32.sqrt()).abs() < 0.06 && (found.mean[0] - 5.0).abs() < 0.1);

        // The long axis shrinks to a third; the short one, and what lies off the plane, stay.
        let mut vector = [1.8, 2.4, 2.0, 7.0];
        found.level(&mut vector);
        assert!(
            vector.iter().zip([0.6, 0.8, 2.0, 7.0]).all(|(found, wanted)| (found - wanted).abs() < 0.06),
            "{vector:?}"
        );
    }
}
