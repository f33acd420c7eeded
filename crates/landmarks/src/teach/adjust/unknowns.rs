//! A value for each unknown but the landmarks.

use hereabouts_core::LENS_PARAMETERS;
use nalgebra::{SVector, Vector6};

/// A rig's unknowns: its lens, then its mount's rotation and translation.
pub const RIG: usize = LENS_PARAMETERS + 6;

#[derive(Clone)]
pub struct Unknowns {
    /// Each camera's rotation and translation, in local axes.
    pub views: Vec<Vector6<f64>>,
    pub rigs: Vec<SVector<f64, RIG>>,
}

impl Unknowns {
    pub fn zeros(views: usize, rigs: usize) -> Self {
        Self { views: vec![Vector6::zeros(); views], rigs: vec![SVector::zeros(); rigs] }
    }

    pub fn zeros_like(&self) -> Self {
        Self::zeros(self.views.len(), self.rigs.len())
    }

    pub fn dot(&self, other: &Self) -> f64 {
        let views = self.views.iter().zip(&other.views).map(|(a, b)| a.dot(b));
        views.chain(self.rigs.iter().zip(&other.rigs).map(|(a, b)| a.dot(b))).sum()
    }

    /// Becomes `own` times itself, plus `theirs` times `other`.
    pub fn mix(&mut self, own: f64, theirs: f64, other: &Self) {
        self.views.iter_mut().zip(&other.views).for_each(|(a, b)| *a = *a * own + b * theirs);
        self.rigs.iter_mut().zip(&other.rigs).for_each(|(a, b)| *a = *a * own + b * theirs);
    }
}
